"""The Stanford Attentive Reader (Chen et al. 2016, A Thorough Examination of the CNN/Daily Mail
Reading Comprehension Task), with LSTMs where the paper has GRUs.

With p the passage's BiLSTM outputs and q the question's final ones: α = softmax(qᵀ W p), and
o = Σ α p predicts the answer with no layer between.
"""

import paddle
from paddle import Tensor, nn

from model.networks.base import Sizes, Text
from model.networks.choosing import ChoiceSettings, ClozeNetwork, final_states
from model.networks.layers import BiLSTM, masked_softmax, word_mask


class StanfordCloze(ClozeNetwork):
    def __init__(self, settings: ChoiceSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes, 2 * settings.hidden_size)
        self.reading = BilinearReading(self.width, settings)

    def read(self, question: Text, passage: Text) -> Tensor:
        return self.reading(self.embed(question), self.embed(passage), question, passage)


class BilinearReading(nn.Layer):
    def __init__(self, width: int, settings: ChoiceSettings) -> None:
        super().__init__()
        hidden = settings.hidden_size
        self.passage_lstm = BiLSTM(width, hidden, settings.dropout, cell=settings.cell)
        self.question_lstm = BiLSTM(width, hidden, settings.dropout, cell=settings.cell)
        self.bilinear = nn.Linear(2 * hidden, 2 * hidden, bias_attr=False)

    def forward(self, asked: Tensor, read: Tensor, question: Text, passage: Text) -> Tensor:
        """o [B, 1, H], from the input vectors `asked` [B, Q, width] and `read` [B, P, width]."""
        words = self.passage_lstm(read, passage.lengths)
        whole = final_states(self.question_lstm(asked, question.lengths), question.lengths)
        scores = paddle.matmul(self.bilinear(whole), words, transpose_y=True)
        return paddle.matmul(masked_softmax(scores, word_mask(passage).unsqueeze(1)), words)
