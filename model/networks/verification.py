"""Answer verification (Wang et al., Multi-Passage Machine Reading Comprehension with Cross-Passage
Answer Verification).

Each word has a probability of lying in the answer, and a passage's candidate r is its words
weighted by that. It attends to the other passages' candidates, which gives r̃, and scores
g = w · [r; r̃; r∘r̃]. The content and the score each have a loss of their own.

We depart in two ways. r is a weighted mean of the encoded words, where the paper divides a sum of
word vectors by the passage's length. The content shapes r, but is not a factor of a span's score.
"""

import paddle
from paddle import Tensor, nn
from paddle.nn import functional

from model.networks.layers import masked_softmax


class Verification(nn.Layer):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.content = nn.Linear(width, width), nn.Linear(width, 1)
        self.score = nn.Linear(3 * width, 1, bias_attr=False)

    def forward(
        self, words: Tensor, states: Tensor, mask: Tensor, owners: Tensor
    ) -> tuple[Tensor, Tensor]:
        """From `words` and `states` [N, P, H] to scores [N, 1] and content logits [N, P]."""
        content = self.content(functional.relu(self.hidden(states))).squeeze(2)
        weights = functional.sigmoid(content) * mask.astype(content.dtype)
        weights = weights / (weights.sum(1, keepdim=True) + 1)  # No candidate gives r = 0.
        own = paddle.matmul(weights.unsqueeze(1), words).squeeze(1)  # [N, H]
        rows = paddle.arange(paddle.shape(owners)[0], dtype="int64")
        # As in the paper, a candidate's likeness to itself counts as 0.
        likeness = paddle.matmul(own, own, transpose_y=True)
        likeness = likeness * (1 - (rows.unsqueeze(1) == rows.unsqueeze(0)).astype(own.dtype))
        related = owners.unsqueeze(1) == owners.unsqueeze(0)
        support = paddle.matmul(masked_softmax(likeness, related), own)
        return self.score(paddle.concat([own, support, own * support], 1)), content
