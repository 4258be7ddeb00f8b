"""The encoder's training step in PyTorch, which has bfloat16 on a CPU where Paddle has none.

It takes the same weights and examples as model/networks/encoder.py and loss.py, and a test holds
the two to the same loss and gradients. It has no dropout, and not the paper's layers.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from model.encoder.batches import Batch

Part = Mapping[str, Tensor]
_TABLES = ("words", "positions", "segments", "marks")
# Each new shape costs a compilation of the product's kernel.
_TOKENS_A_STEP = 128


class Twin:
    def __init__(
        self, weights: Mapping[str, np.ndarray], heads: int, epsilon: float, frozen: int, half: bool
    ) -> None:
        """The `frozen` lowest layers do not train. With `half`, products are in bfloat16."""
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._heads, self._epsilon, self._frozen, self._half = heads, epsilon, frozen, half
        self._layers = sum(name.endswith("inner.weight") for name in weights)
        below = ["positions.", "segments.", "norm.", *(f"blocks.{i}." for i in range(frozen))]
        fixed = ("words.", *(below if frozen else ()))
        self._start = {
            name: torch.tensor(np.ascontiguousarray(_turned(name, value)), device=self._device)
            for name, value in weights.items()
        }
        self.tuned = {
            name: tensor.clone().requires_grad_()
            for name, tensor in self._start.items()
            if not name.startswith(fixed)
        }
        for name, tensor in self._start.items():
            if half and name.startswith("blocks.") and "norm" not in name:
                self._start[name] = tensor.bfloat16()

    def arrays(self, tensors: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
        """Tensors shaped like `tuned`, as Paddle lays them out."""
        return {k: _turned(k, v.detach().cpu().numpy()).copy() for k, v in tensors.items()}

    def loss(self, batch: Batch, distil: float) -> Tensor:
        """The sum over the examples."""
        parts = [{k: self._tensor(v) for k, v in part.items()} for part in batch.parts]
        weights = self._start | self.tuned
        below = self._blocks(weights, self._embed(weights, parts), parts, 0, self._frozen)
        outputs = self._heads_of(weights, below, parts)
        total = torch.stack([_row_losses(*pair) for pair in zip(parts, outputs, strict=True)]).sum()
        places, right, ranked = map(self._tensor, (batch.places, batch.right, batch.ranked))
        real, places = places >= 0, places.clamp(min=0)
        score = torch.cat([rows[:, 0] for _, rows in outputs])[places]
        every, wanted = (score.masked_fill(~mask, -1e4).logsumexp(1) for mask in (real, right))
        total = total + (every - wanted).sum()
        if distil and batch.ranked.any():
            drift = (score - self._teacher(batch, parts, below)[places]) ** 2
            total = total + distil * ((drift * real).sum(1) / real.sum(1) * ranked).sum()
        return total

    @torch.no_grad()
    def _teacher(self, batch: Batch, parts: list[dict[str, Tensor]], below: Tensor) -> Tensor:
        """The starting model's relevance of the rows that need it. It shares the frozen layers."""
        counts = [len(part["ids"]) for part in parts]
        owners, rows = np.repeat(np.arange(len(parts)), counts), batch.places[batch.ranked]
        needed = np.unique(owners[rows[rows >= 0]])
        chosen = [parts[i] for i in needed]
        if self._frozen:
            pieces = _apart(below, parts)
            below = _joined([pieces[i] for i in needed])
        else:
            below = self._embed(self._start, chosen)
        scores = torch.zeros(len(owners), device=self._device)
        found = torch.cat([rows[:, 0] for _, rows in self._heads_of(self._start, below, chosen)])
        scores[self._tensor(np.isin(owners, needed))] = found
        return scores

    def _embed(self, w: Part, parts: Sequence[Part]) -> Tensor:
        """All the parts' tokens in one row after another, [tokens, H]."""
        words, segments = (_joined([part[name] for part in parts]) for name in ("ids", "segments"))
        places = _joined([torch.ones_like(part["ids"]).cumsum(1) - 1 for part in parts])
        tables = {"words": words, "positions": places, "segments": segments}
        x = sum(functional.embedding(ids, w[f"{name}.weight"]) for name, ids in tables.items())
        return self._norm(w, "norm", x)

    def _blocks(self, w: Part, x: Tensor, parts: Sequence[Part], first: int, stop: int) -> Tensor:
        for number in range(first, stop):
            if number == self._layers // 2:
                segments = _joined([part["segments"] for part in parts])
                x = x + functional.embedding(segments, w["marks.weight"])
            name = f"blocks.{number}"
            with torch.autocast(self._device, torch.bfloat16, enabled=self._half):
                y = _linear(w, f"{name}.attention.output", self._attend(w, name, x, parts))
                x = self._norm(w, f"{name}.attention_norm", x + y)
                y = _linear(w, f"{name}.outer", functional.gelu(_linear(w, f"{name}.inner", x)))
                x = self._norm(w, f"{name}.norm", x + y)
        return x

    def _attend(self, w: Part, block: str, x: Tensor, parts: Sequence[Part]) -> Tensor:
        x = x.bfloat16() if self._half else x
        query, key, value = (
            _linear(w, f"{block}.attention.{n}", x) for n in ("query", "key", "value")
        )
        query = query * (x.shape[1] // self._heads) ** -0.5
        found = []
        for part, *three in zip(
            parts, *(_apart(y, parts) for y in (query, key, value)), strict=True
        ):
            q, k, v = (
                y.unflatten(2, (self._heads, -1)).transpose(1, 2).contiguous() for y in three
            )
            scores = q @ k.transpose(2, 3)
            if len(q) > 1:
                scores = scores.masked_fill(~part["mask"][:, None, None], -1e4)
            found.append((scores.softmax(-1) @ v).transpose(1, 2).flatten(2))
        return _joined(found)

    def _heads_of(
        self, w: Part, below: Tensor, parts: Sequence[Part]
    ) -> list[tuple[Tensor, Tensor]]:
        """For each part, its tokens' logits [N, L, 3] and its rows' [N, 6]."""
        x = self._blocks(w, below, parts, self._frozen, self._layers)
        first = torch.cat([states[:, 0] for states in _apart(x, parts)])
        relevance = _linear(w, "relevance", _linear(w, "pool", first).tanh())
        judged = _linear(w, "judgement", _linear(w, "judge", first).tanh())
        rows = torch.cat([relevance, judged], 1).split([len(part["ids"]) for part in parts])
        return list(zip(_apart(_linear(w, "output", x), parts), rows, strict=True))

    def _norm(self, w: Part, name: str, x: Tensor) -> Tensor:
        weight, bias = w[f"{name}.weight"], w[f"{name}.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias, self._epsilon)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)


def _row_losses(part: Part, outputs: tuple[Tensor, Tensor]) -> Tensor:
    tokens, rows = outputs
    binary = functional.binary_cross_entropy_with_logits
    ends = tokens[:, :, :2].masked_fill(~part["allowed"][:, :, None], -1e4)
    inside = binary(tokens[:, :, 2], part["inside"], reduction="none") * part["text"]
    losses = [
        functional.cross_entropy(ends, part["span"], reduction="none").mean(1),
        2 * inside.sum(1) / part["text"].sum(1).clamp(min=1),
        binary(rows[:, 1], part["right"], reduction="none"),
        functional.cross_entropy(rows[:, 2:], part["verdict"], reduction="none"),
    ]
    return (torch.stack(losses, 1) * part["weights"]).sum()


def _linear(w: Part, name: str, x: Tensor) -> Tensor:
    return functional.linear(x, w[f"{name}.weight"], w.get(f"{name}.bias"))


def _joined(parts: Sequence[Tensor]) -> Tensor:
    """[N, L, …] each to [tokens, …], filled up with zeros."""
    flat = [part.flatten(0, 1) for part in parts]
    filler = flat[0].new_zeros((-sum(map(len, flat)) % _TOKENS_A_STEP, *flat[0].shape[1:]))
    return torch.cat([*flat, filler])


def _apart(x: Tensor, parts: Sequence[Part]) -> list[Tensor]:
    sizes = [part["ids"].numel() for part in parts]
    pieces = x.split([*sizes, len(x) - sum(sizes)])
    return [y.unflatten(0, part["ids"].shape) for y, part in zip(pieces, parts, strict=False)]


def _turned(name: str, value: np.ndarray) -> np.ndarray:
    """PyTorch keeps a linear layer's matrix the other way round."""
    return value if name.startswith(_TABLES) else value.T
