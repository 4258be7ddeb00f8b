"""ELMo (Peters et al., Deep Contextualized Word Representations), small enough for a CPU.

Two stacks of LSTMs, one for each direction, are trained to predict the next word and then frozen.
A reader takes γ Σ softmax(s)ⱼ hⱼ over their layers, and trains γ and s. We depart in the input,
which is a table of words where the paper convolves characters, and we have no projections.
"""

import paddle
from paddle import Tensor, nn
from paddle.nn import functional

from model.networks.cells import LSTM, words_at

_LAYERS = 2


class LanguageModel(nn.Layer):
    def __init__(self, words: int, size: int) -> None:
        super().__init__()
        self.words = nn.Embedding(words, size, weight_attr=nn.initializer.Normal(0, 0.4))
        self.ahead, self.back = (
            nn.LayerList([LSTM(size, size, directions=1) for _ in range(_LAYERS)]) for _ in range(2)
        )

    def forward(self, words: Tensor, lengths: Tensor) -> list[Tensor]:
        """The input and each layer, [N, L, 2 * size]. No half has seen the words beyond it."""
        ahead = self.words(words)
        back = _reversed(ahead, lengths)
        layers = [paddle.concat([ahead, ahead], 2)]
        for i in range(_LAYERS):
            ahead = ahead + self.ahead[i](ahead, lengths)
            back = back + self.back[i](back, lengths)
            layers.append(paddle.concat([ahead, _reversed(back, lengths)], 2))
        return layers


class Elmo(nn.Layer):
    def __init__(self, words: int, size: int) -> None:
        super().__init__()
        self.model = LanguageModel(words, size)
        for parameter in self.model.parameters():
            parameter.trainable = False
        zero, one = nn.initializer.Constant(0), nn.initializer.Constant(1)
        self.shares = self.create_parameter([_LAYERS + 1], default_initializer=zero)
        self.scale = self.create_parameter([1], default_initializer=one)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        """[N, L, 2 * size]."""
        layers = paddle.stack(self.model(words, lengths))
        weights = self.scale * functional.softmax(self.shares)
        mixed = paddle.matmul(weights.unsqueeze(0), layers.reshape([_LAYERS + 1, -1]))
        return mixed.reshape([paddle.shape(words)[0], paddle.shape(words)[1], layers.shape[3]])


def _reversed(x: Tensor, lengths: Tensor) -> Tensor:
    """[N, L, H] with each row's own words in reverse order."""
    places = paddle.arange(paddle.shape(x)[1], dtype="int64")
    return words_at(x, (lengths.unsqueeze(1) - 1 - places).clip(min=0))
