"""A linear path from a word's features to its logits, beside a deep network.

A few hundred weights can be learnt from a hundred questions, where millions cannot. They start at
zero, and train at `train.direct_rate`.
"""

import paddle
from paddle import Tensor, nn

from model.networks.base import Text
from model.networks.layers import word_mask, zero_padding


class Direct(nn.Layer):
    def __init__(self, features: int) -> None:
        super().__init__()
        zeros = nn.initializer.Constant(0)
        self.map = nn.Linear(features, 6, zeros, bias_attr=False)

    def forward(self, passage: Text) -> Tensor:
        """Start and end logits [N, P, 2], from each word and the one on either side of it."""
        scores = zero_padding(self.map(passage.features), word_mask(passage))
        edge = paddle.zeros([paddle.shape(scores)[0], 1, 6], scores.dtype)
        before, own, after = paddle.concat([edge, scores, edge], 1).chunk(3, axis=2)
        return before[:, :-2] + own[:, 1:-1] + after[:, 2:]
