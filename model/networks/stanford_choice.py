"""The Stanford Attentive Reader's extension to multiple choice (Chen 2018, Neural Reading
Comprehension and Beyond, section 3.2.3).

A third BiLSTM encodes each option as a, and P(option) ∝ exp(aᵀ W o), with o as for cloze.
"""

from paddle import Tensor, nn

from model.networks.base import Sizes, Text
from model.networks.choosing import ChoiceNetwork, ChoiceSettings, final_states, match_logits
from model.networks.layers import BiLSTM
from model.networks.stanford_cloze import BilinearReading


class StanfordChoice(ChoiceNetwork):
    def __init__(self, settings: ChoiceSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        hidden = settings.hidden_size
        self.reading = BilinearReading(self.width, settings)
        self.option_lstm = BiLSTM(self.width, hidden, settings.dropout, cell=settings.cell)
        self.output = nn.Linear(2 * hidden, 2 * hidden)

    def forward(self, question: Text, passage: Text, candidates: Text) -> Tensor:
        found = self.reading(self.embed(question), self.embed(passage), question, passage)
        options = self.option_lstm(self.embed(candidates), candidates.lengths)
        return match_logits(self.output(found), final_states(options, candidates.lengths))
