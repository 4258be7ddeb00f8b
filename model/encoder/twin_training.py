"""One pass of the twin over its examples, which goes on from its checkpoint."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from dureader.reading.encoder.tokens import Tokens
from dureader.storage import atomic_file
from model.encoder.batches import collate, encode
from model.encoder.examples import Example
from model.encoder.twin import Twin

_WARM_UP, _SAVE_EVERY, _GPU_PARTS = 50, 100, 3
# These start from nothing, so they learn faster.
_NEW, _NEW_RATE = ("marks.", "output.", "judgement."), 5


def fit_twin(
    twin: Twin,
    tokens: Tokens,
    examples: Sequence[Example],
    size: int,
    learning_rate: float,
    distil: float,
    checkpoint: Path,
) -> None:
    """Adam on `size` examples a step, in their order. The rate falls to 0 over the second half."""
    tuned = twin.tuned
    groups = [[v for k, v in tuned.items() if k.startswith(_NEW) == new] for new in (False, True)]
    adam = torch.optim.Adam([{"params": group} for group in groups], fused=True)
    steps, done = -(-len(examples) // size), _restore(checkpoint, twin, adam)
    parts = _GPU_PARTS if torch.cuda.is_available() else None
    for step in tqdm(range(done, steps), "Training", steps, False, initial=done, disable=None):
        rate = learning_rate * min((step + 1) / _WARM_UP, 1, 2 * (steps - step) / steps)
        adam.param_groups[0]["lr"], adam.param_groups[1]["lr"] = rate, _NEW_RATE * rate
        batch = [encode(tokens, example) for example in examples[step * size : (step + 1) * size]]
        adam.zero_grad()
        (twin.loss(collate(batch, parts), distil) / len(batch)).backward()
        torch.nn.utils.clip_grad_norm_(tuned.values(), 1.0)
        adam.step()
        if (step + 1) % _SAVE_EVERY == 0 or step + 1 == steps:
            moments = {f"{k}/{kind}": v for k in tuned for kind, v in adam.state[tuned[k]].items()}
            with atomic_file(checkpoint) as scratch:
                save_file(tuned | moments, scratch)


def _restore(checkpoint: Path, twin: Twin, adam: torch.optim.Adam) -> int:
    """Returns the number of steps that were taken."""
    if not checkpoint.exists():
        return 0
    saved = load_file(checkpoint)
    for name, tensor in twin.tuned.items():
        tensor.data.copy_(saved[name])
        for kind in ("step", "exp_avg", "exp_avg_sq"):
            adam.state[tensor][kind] = saved[f"{name}/{kind}"].to(tensor.device)
    return int(saved["output.weight/step"])
