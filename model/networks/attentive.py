"""The Attentive Reader (Hermann et al. 2015, Teaching Machines to Read and Comprehend).

With y the passage's BiLSTM outputs and u the question's final ones:
m = tanh(W_ym y + W_um u), s = softmax(w · m), r = y s, g = tanh(W_rg r + W_ug u).
"""

import paddle
from paddle import Tensor, nn

from model.networks.base import Sizes, Text
from model.networks.choosing import ChoiceSettings, ClozeNetwork, final_states
from model.networks.layers import BiLSTM, masked_softmax, word_mask


class Attentive(ClozeNetwork):
    def __init__(self, settings: ChoiceSettings, sizes: Sizes) -> None:
        hidden, both = settings.hidden_size, 2 * settings.hidden_size
        super().__init__(settings, sizes, both)
        self.passage_lstm = BiLSTM(self.width, hidden, settings.dropout, cell=settings.cell)
        self.question_lstm = BiLSTM(self.width, hidden, settings.dropout, cell=settings.cell)
        self.from_passage = nn.Linear(both, hidden, bias_attr=False)
        self.from_question = nn.Linear(both, hidden)
        self.score = nn.Linear(hidden, 1, bias_attr=False)
        self.joint = nn.Linear(2 * both, both)

    def read(self, question: Text, passage: Text) -> Tensor:
        words = self.passage_lstm(self.embed(passage), passage.lengths)
        asked = self.question_lstm(self.embed(question), question.lengths)
        whole = final_states(asked, question.lengths)
        found = self.look(words, word_mask(passage), asked, question.lengths)
        return paddle.tanh(self.joint(paddle.concat([found, whole], 2)))

    def look(self, words: Tensor, mask: Tensor, asked: Tensor, lengths: Tensor) -> Tensor:
        """r [B, 1, H], from the passage's `words` [B, P, H] and the question's [B, Q, H]."""
        query = self.from_question(final_states(asked, lengths))
        return self.attend(words, mask, self.from_passage(words) + query)

    def attend(self, words: Tensor, mask: Tensor, mixed: Tensor) -> Tensor:
        """y s [B, 1, H], where `mixed` is m before its tanh."""
        weights = masked_softmax(self.score(paddle.tanh(mixed)).squeeze(2), mask)
        return paddle.matmul(weights.unsqueeze(1), words)
