"""The paper's network written plainly in eager PyTorch, on batches padded to the longest passage.

The LSTMs run over the padding: on a CPU that is faster than packing, so it favours the baseline.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dureader.cpu import cores, keep_freed_memory
from dureader.extractors.spans.inputs import Example

_MASKED = -1e4


class Hierarchical(nn.Module):
    def __init__(self, words: int, word_size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        h = 2 * hidden
        self.embedding = nn.Embedding(words, word_size).requires_grad_(False)
        self.dropout = nn.Dropout(dropout)
        self.encoder = _lstm(word_size, hidden, layers=2, dropout=dropout)
        self.question_pool = nn.Linear(h, 1, bias=False)
        self.convolution = nn.Conv1d(3 * h, 3 * h, 4, stride=2)
        self.gates = nn.ModuleList(nn.Linear(3 * h, 3 * h) for _ in range(3))
        self.transforms = nn.ModuleList(nn.Linear(3 * h, 3 * h) for _ in range(3))
        self.transposed = nn.ConvTranspose1d(3 * h, 3 * h, 4, stride=2)
        self.modelling = _lstm(4 * h, hidden)
        self.summary = _lstm(3 * h, hidden)
        self.summary_pool = nn.Linear(h, 1, bias=False)
        self.summary_map = nn.Linear(h, h, bias=False)
        self.output = nn.Linear(2 * h, 2, bias=False)

    def forward(self, questions: Tensor, passages: Tensor, owners: Tensor) -> Tensor:
        """Word ids [B, Q] and [N, P], with 0 for padding, to start and end logits [N, P, 2]."""
        question_mask, mask, length = (questions > 0)[owners], passages > 0, passages.shape[1]
        asked, detail = self._encode(questions)[owners], self._encode(passages)
        aligned = _attend(detail @ asked.mT, question_mask, asked)
        whole = _attend(self.question_pool(asked).mT, question_mask, asked)
        mixed = torch.cat([detail, aligned, whole.expand_as(detail)], 2)

        x = self.convolution(functional.pad((mixed * mask[:, :, None]).mT, (0, length % 2))).mT
        for gate, transform in zip(self.gates, self.transforms, strict=True):
            g = gate(x).sigmoid()
            x = transform(x).relu() * g + x * (1 - g)
        fragment = self.transposed(x.mT).mT[:, :length] + mixed

        modelled = self.dropout(self.modelling(torch.cat([detail, fragment], 2))[0])
        read = self.dropout(self.summary(mixed)[0])
        summary = self.summary_map(_attend(self.summary_pool(read).mT, mask, read))
        logits = self.output(torch.cat([modelled, summary.expand_as(modelled)], 2))
        return logits.masked_fill(~mask[:, :, None], _MASKED)

    def _encode(self, words: Tensor) -> Tensor:
        return self.dropout(self.encoder(self.dropout(self.embedding(words)))[0])


def build(words: int, word_size: int, hidden: int, dropout: float, weights: int) -> Hierarchical:
    """On all cores and with our allocator settings. `weights` is the count that ours has."""
    torch.set_num_threads(cores())
    keep_freed_memory()
    network = Hierarchical(words, word_size, hidden, dropout)
    if (count := sum(parameter.numel() for parameter in network.parameters())) != weights:
        raise ValueError(f"the baseline has {count:,} weights and our network {weights:,}")
    return network


def inputs(examples: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
    return (
        _pad([example.question.words for example in examples]),
        _pad([passage.words for example in examples for passage in example.passages]),
        torch.tensor([e for e, example in enumerate(examples) for _ in example.passages]),
    )


def loss(
    network: Hierarchical, examples: Sequence[Example], labels: Sequence[tuple[int, int, int]]
) -> Tensor:
    """One softmax across each question's passages. A label is (passage, token start, token end)."""
    logits = network(*inputs(examples))
    length = logits.shape[1]
    own = logits.flatten(0, 1).split([length * len(example.passages) for example in examples])
    joined = nn.utils.rnn.pad_sequence(list(own), batch_first=True, padding_value=_MASKED)
    targets = [(p * length + start, p * length + end - 1) for p, start, end in labels]
    return 2 * functional.cross_entropy(joined, torch.tensor(targets))


def _lstm(width: int, hidden: int, layers: int = 1, dropout: float = 0) -> nn.LSTM:
    return nn.LSTM(width, hidden, layers, batch_first=True, dropout=dropout, bidirectional=True)


def _attend(scores: Tensor, mask: Tensor, values: Tensor) -> Tensor:
    return scores.masked_fill(~mask[:, None], _MASKED).softmax(2) @ values


def _pad(texts: Sequence[np.ndarray]) -> Tensor:
    rows = [torch.tensor(text, dtype=torch.int64) for text in texts]
    return nn.utils.rnn.pad_sequence(rows, batch_first=True)
