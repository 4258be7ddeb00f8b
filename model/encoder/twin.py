"""The encoder's training step in PyTorch, for a GPU that Paddle has no build for.

It takes the same weights and batches as model/networks/encoder.py and loss.py, and a test holds
the two to the same loss and gradients.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from model.encoder.batches import Batch, Example, collate

Weights = Mapping[str, np.ndarray]
_PARTS = 3
_FROZEN = "words.weight"


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    learning_rate: float
    distil: float
    seed: int


class Twin:
    def __init__(self, weights: Weights, heads: int, epsilon: float, dropout: float = 0) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.half = self.device == "cuda"
        """Whether products are taken in bfloat16."""
        self.tensors = {
            name: torch.tensor(value, device=self.device, requires_grad=name != _FROZEN)
            for name, value in weights.items()
        }
        self._heads, self._epsilon, self._dropout = heads, epsilon, dropout
        self._layers = len({name.split(".")[1] for name in weights if name.startswith("blocks.")})

    def weights(self) -> dict[str, np.ndarray]:
        return {name: value.detach().cpu().numpy().copy() for name, value in self.tensors.items()}

    def forward(self, part: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """The tokens' logits [N, L, 3] and the rows' [N, 6]."""
        w, drop = self.tensors, self._dropout * torch.is_grad_enabled()
        rows, length = part["ids"].shape
        with torch.autocast(self.device, torch.bfloat16, enabled=self.half):
            x = w[_FROZEN][part["ids"]] + w["positions.weight"][:length]
            x = x + functional.embedding(part["segments"], w["segments.weight"])
            x = functional.dropout(self._norm("norm", x), drop)
            for block in (f"blocks.{number}" for number in range(self._layers)):
                query, key, value = (
                    self._linear(f"{block}.attention.{name}", x)
                    .view(rows, length, self._heads, -1)
                    .transpose(1, 2)
                    for name in ("query", "key", "value")
                )
                mask = part["mask"][:, None, None]
                y = functional.scaled_dot_product_attention(query, key, value, mask, drop)
                y = self._linear(f"{block}.attention.output", y.transpose(1, 2).flatten(2))
                x = self._norm(f"{block}.attention_norm", x + functional.dropout(y, drop))
                y = functional.gelu(self._linear(f"{block}.inner", x))
                y = self._linear(f"{block}.outer", y)
                x = self._norm(f"{block}.norm", x + functional.dropout(y, drop))
        relevance = self._linear("relevance", self._linear("pool", x[:, 0]).tanh())
        judged = self._linear("judgement", self._linear("judge", x[:, 0]).tanh())
        return self._linear("output", x), torch.cat([relevance, judged], 1)

    def loss(self, batch: Batch, teacher: np.ndarray, distil: float) -> Tensor:
        """The sum over the lessons. `teacher` [B, K] is the starting model's relevance."""
        total, scores = torch.zeros((), device=self.device), []
        binary = functional.binary_cross_entropy_with_logits
        parts = [self._tensors(part) for part in batch.parts]
        ranking = self._tensors({"places": batch.places, "right": batch.right, "teacher": teacher})
        for part in parts:
            tokens, rows = self.forward(part)
            ends = tokens[:, :, :2].masked_fill(~part["allowed"][:, :, None], -1e4)
            inside = binary(tokens[:, :, 2], part["inside"], reduction="none") * part["text"]
            losses = [
                functional.cross_entropy(ends, part["span"], reduction="none").mean(1),
                2 * inside.sum(1) / part["text"].sum(1).clamp(min=1),
                binary(rows[:, 1], part["right"], reduction="none"),
                functional.cross_entropy(rows[:, 2:], part["verdict"], reduction="none"),
            ]
            total = total + (torch.stack(losses, 1) * part["weights"]).sum()
            scores.append(rows[:, 0])
        real = ranking["places"] >= 0
        score = torch.cat(scores)[ranking["places"].clamp(min=0)]
        every, right = (score.masked_fill(~m, -1e4).logsumexp(1) for m in (real, ranking["right"]))
        drift = ((score - ranking["teacher"]) ** 2 * real).sum(1) / real.sum(1)
        return total + (every - right + distil * drift).sum()

    @torch.no_grad()
    def outputs(self, lessons: Sequence[Sequence[Example]]) -> Iterator[list[list[np.ndarray]]]:
        """For each lesson and each of its rows, the logits of the tokens and of the row."""
        for first in range(0, len(lessons), 128):
            batch, found = collate(lessons[first : first + 128], _PARTS), []
            for part in batch.parts:
                tokens, rows = (one.cpu().numpy() for one in self.forward(self._tensors(part)))
                found += [
                    [t[:n], r] for t, r, n in zip(tokens, rows, part["mask"].sum(1), strict=True)
                ]
            yield from ([found[i] for i in places if i >= 0] for places in batch.places)

    def relevance(self, lessons: Sequence[Sequence[Example]]) -> np.ndarray:
        """[lessons, K], with zeros for the rows that a lesson lacks."""
        table = np.zeros((len(lessons), max(map(len, lessons))), np.float32)
        for line, rows in zip(table, self.outputs(lessons), strict=True):
            line[: len(rows)] = [row[0] for _, row in rows]
        return table

    def fit(
        self, lessons: Sequence[Sequence[Example]], teacher: np.ndarray, schedule: Schedule
    ) -> Iterator[float]:
        """Adam, warming up over a tenth of the steps and then falling to zero. Yields each
        epoch's mean loss."""
        torch.manual_seed(schedule.seed)
        tuned = [tensor for tensor in self.tensors.values() if tensor.requires_grad]
        optimiser, size = torch.optim.Adam(tuned, fused=True), schedule.batch_size
        step, steps = 0, schedule.epochs * -(-len(lessons) // size)
        for epoch in range(schedule.epochs):
            order = np.random.default_rng([schedule.seed, epoch]).permutation(len(lessons))
            total = torch.zeros((), device=self.device)
            for chosen in np.split(order, range(size, len(order), size)):
                share = min((step + 1) / max(steps // 10, 1), (steps - step) / (0.9 * steps))
                optimiser.param_groups[0]["lr"] = schedule.learning_rate * min(share, 1)
                batch = collate([lessons[i] for i in chosen], _PARTS)
                loss = self.loss(batch, teacher[chosen, : batch.places.shape[1]], schedule.distil)
                optimiser.zero_grad()
                (loss / len(chosen)).backward()
                torch.nn.utils.clip_grad_norm_(tuned, 1.0)
                optimiser.step()
                step, total = step + 1, total + loss.detach()
            yield float(total) / len(lessons)

    def _tensors(self, arrays: Mapping[str, np.ndarray]) -> dict[str, Tensor]:
        return {
            k: torch.from_numpy(v).to(self.device, non_blocking=True) for k, v in arrays.items()
        }

    def _linear(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self.tensors[f"{name}.weight"], self.tensors.get(f"{name}.bias")
        return functional.linear(x, weight.T, bias)

    def _norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias, self._epsilon)
