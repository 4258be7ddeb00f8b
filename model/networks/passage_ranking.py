"""Passage ranking (Tan et al., S-Net: From Answer Extraction to Answer Generation).

With rᵠ the pooled question and v the passage's modelling states: s = w · tanh(W v + W' rᵠ),
rᴾ = softmax(s) v, and the passage scores g = u · tanh(W'' [rᵠ; rᴾ]) under a loss of its own.
"""

import paddle
from paddle import Tensor, nn

from model.networks.layers import AttentionPool, masked_softmax


class PassageRanking(nn.Layer):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.pool = AttentionPool(width)
        self.from_word = nn.Linear(width, width, bias_attr=False)
        self.from_question = nn.Linear(width, width)
        self.attention = nn.Linear(width, 1, bias_attr=False)
        self.hidden = nn.Linear(2 * width, width)
        self.score = nn.Linear(width, 1, bias_attr=False)

    def forward(self, asked: Tensor, question_mask: Tensor, states: Tensor, mask: Tensor) -> Tensor:
        """From `asked` [N, Q, H] and `states` [N, P, H] to each passage's score, [N, 1]."""
        question = self.pool(asked, question_mask)
        scores = self.attention(paddle.tanh(self.from_word(states) + self.from_question(question)))
        passage = paddle.matmul(masked_softmax(scores.squeeze(2), mask).unsqueeze(1), states)
        joined = paddle.concat([question, passage], 2)
        return self.score(paddle.tanh(self.hidden(joined))).squeeze(2)
