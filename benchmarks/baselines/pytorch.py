"""The hierarchical network written plainly in eager PyTorch, padded or grouped by length.

The LSTMs run over the padding: on a CPU that is faster than packing, so it favours the baseline.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from dureader.cpu import keep_freed_memory
from dureader.extractors.spans.inputs import Example, Row, collate, group_rows, pad
from dureader.extractors.spans.vocabulary import CHARACTER_SLOTS

_MASKED = -1e4


class Hierarchical(nn.Module):
    def __init__(self, sizes: dict[str, int], settings: dict[str, Any]) -> None:
        super().__init__()
        hidden, dropout = settings["hidden_size"], settings["dropout"]
        h, width, features = 2 * hidden, sizes["word_size"], sizes["features"]
        self.words = nn.Embedding(sizes["words"], width).requires_grad_(False)
        self.characters = self.features = self.direct = None
        if sizes["characters"]:
            self.characters = nn.Embedding(sizes["characters"], sizes["character_size"])
            width += CHARACTER_SLOTS * sizes["character_size"]
        if features:
            maps = {
                text: nn.Linear(features, width, bias=False) for text in ("question", "passage")
            }
            self.features = nn.ModuleDict(maps)
        if settings.get("direct"):
            self.direct = nn.Conv1d(features, 2, 3, padding=1, bias=False)
        self.dropout = nn.Dropout(dropout)
        self.encoder = _lstm(width, hidden, layers=2, dropout=dropout)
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

    def forward(self, examples: Sequence[Example], rows: Sequence[Row]) -> Tensor:
        """Start and end logits [N, P, 2]. A question is encoded once for all its rows."""
        asking = sorted({row.example for row in rows})
        arrays = collate(examples, rows) | pad("question", [examples[e].question for e in asking])
        batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
        owners = torch.tensor([asking.index(row.example) for row in rows])
        question_mask, mask = (batch["question_words"] > 0)[owners], batch["passage_words"] > 0
        asked, detail = self._encode(batch, "question")[owners], self._encode(batch, "passage")
        length = detail.shape[1]
        aligned = _attend(detail @ asked.mT, question_mask, asked)
        whole = _attend(self.question_pool(asked).mT, question_mask, asked)
        mixed = torch.cat([detail, aligned, whole.expand_as(detail)], 2)

        x = self.convolution(
            functional.pad((mixed * mask[:, :, None]).mT, (0, max(4 - length, length % 2)))
        ).mT
        for gate, transform in zip(self.gates, self.transforms, strict=True):
            g = gate(x).sigmoid()
            x = transform(x).relu() * g + x * (1 - g)
        fragment = self.transposed(x.mT).mT[:, :length] + mixed

        modelled = self.dropout(self.modelling(torch.cat([detail, fragment], 2))[0])
        read = self.dropout(self.summary(mixed)[0])
        summary = self.summary_map(_attend(self.summary_pool(read).mT, mask, read))
        logits = self.output(torch.cat([modelled, summary.expand_as(modelled)], 2))
        if self.direct:
            logits = logits + self.direct(batch["passage_features"].mT).mT
        return logits.masked_fill(~mask[:, :, None], _MASKED)

    def _encode(self, batch: dict[str, Tensor], text: str) -> Tensor:
        x = self.words(batch[f"{text}_words"])
        if self.characters:
            x = torch.cat([x, self.characters(batch[f"{text}_characters"]).flatten(2)], 2)
        x = self.dropout(x)
        if self.features:
            x = x + self.features[text](batch[f"{text}_features"])
        return self.dropout(self.encoder(x)[0])


def build(network: dict[str, Any], weights: int, threads: int) -> Hierarchical:
    """With our allocator settings. `network` describes ours, which has `weights` numbers."""
    torch.set_num_threads(threads)
    keep_freed_memory()
    built = Hierarchical(network["sizes"], network["settings"])
    if (count := sum(parameter.numel() for parameter in built.parameters())) != weights:
        raise ValueError(f"the baseline has {count:,} weights and our network {weights:,}")
    return built


def all_rows(examples: Sequence[Example]) -> list[Row]:
    return [Row(e, p) for e, example in enumerate(examples) for p in range(len(example.passages))]


def loss(
    network: Hierarchical,
    examples: Sequence[Example],
    labels: Sequence[tuple[int, int, int]],
    grouped: bool,
) -> Tensor:
    """One softmax across each question's passages. A label is (passage, token start, token end)."""
    logits = {}
    for rows in group_rows(examples, False) if grouped else [all_rows(examples)]:
        logits.update(zip(rows, network(examples, rows), strict=True))
    total = torch.zeros([])
    for e, (example, (passage, start, end)) in enumerate(zip(examples, labels, strict=True)):
        own = [logits[Row(e, p)] for p in range(len(example.passages))]
        targets = sum(map(len, own[:passage])) + torch.tensor([start, end - 1])
        total = total + functional.cross_entropy(torch.cat(own).T, targets, reduction="sum")
    return total


def _lstm(width: int, hidden: int, layers: int = 1, dropout: float = 0) -> nn.LSTM:
    return nn.LSTM(width, hidden, layers, batch_first=True, dropout=dropout, bidirectional=True)


def _attend(scores: Tensor, mask: Tensor, values: Tensor) -> Tensor:
    return scores.masked_fill(~mask[:, None], _MASKED).softmax(2) @ values
