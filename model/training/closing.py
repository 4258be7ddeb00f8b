"""What a finished run says: its score, the trivial baseline's beside it, and what to do next."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dureader.extractors.baselines import BASELINES, Baseline
from dureader.reader import Reader
from dureader.reading.saved import CHOICES
from model.training.loop import best_epoch, scores_line, summary
from model.training.parallel import Group
from model.training.validation import score_dev
from preprocess.config import Config


def closing_lines(config: Config, out: Path, history: list[dict[str, Any]]) -> Iterator[str]:
    best, run = best_epoch(history), shlex.quote(str(out))
    yield f"Best, saved in {out}: {summary(best)}"
    if (out / "best" / CHOICES).exists():  # It gives no spans, so it has no lead and no server.
        yield f"To compare it: dureader report {run}"
        return
    if best.get("rouge_l") is not None:
        lead = score_dev(Reader("lead", Baseline(BASELINES["lead"])), config.data.dev, Group(), 0)
        yield f"The lead baseline, the first document's start: {scores_line(lead)}"
    yield f"To serve it: dureader serve --model {run}"
