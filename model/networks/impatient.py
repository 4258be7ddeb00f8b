"""The Impatient Reader (Hermann et al. 2015, Teaching Machines to Read and Comprehend).

The Attentive Reader, except that it looks over the passage again at each question word i:
m(i) = tanh(W_dm y + W_rm r(i-1) + W_qm y_q(i)), r(i) = y s(i) + tanh(W_rr r(i-1)), r(0) = 0.
"""

import paddle
from paddle import Tensor, nn

from model.networks.attentive import Attentive
from model.networks.base import Sizes
from model.networks.choosing import ChoiceSettings


class Impatient(Attentive):
    def __init__(self, settings: ChoiceSettings, sizes: Sizes) -> None:
        super().__init__(settings, sizes)
        hidden, both = settings.hidden_size, 2 * settings.hidden_size
        self.from_found = nn.Linear(both, hidden, bias_attr=False)
        self.carry = nn.Linear(both, both, bias_attr=False)

    def look(self, words: Tensor, mask: Tensor, asked: Tensor, lengths: Tensor) -> Tensor:
        keys, found = self.from_passage(words), paddle.zeros_like(words[:, :1])
        for i, query in enumerate(self.from_question(asked).split(asked.shape[1], axis=1)):
            seen = self.attend(words, mask, keys + (query + self.from_found(found)))
            real = (lengths > i).astype(found.dtype).reshape([-1, 1, 1])
            found = found + real * (seen + paddle.tanh(self.carry(found)) - found)
        return found
