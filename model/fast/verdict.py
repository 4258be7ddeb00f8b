"""`python -m model.fast.verdict`: fits the weights of the yes/no cues by softmax regression."""

import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from dureader.answering.verdict.claim import parse_claim
from dureader.answering.verdict.yesno import WEIGHTS, inputs
from dureader.records import VERDICTS
from dureader.storage import write_text
from dureader.text.clean import fold

_EXAMPLES = Path(__file__).parent.parent / "builtin/data/yesno.train.jsonl"
_PENALTY = 0.3
# People mostly ask about what turns out to be so, more often than the examples do.
_PRIOR = (0.55, 0.33, 0.12)


def fit_weights() -> dict[str, list[float]]:
    examples = list(map(json.loads, _EXAMPLES.read_text(encoding="utf-8").splitlines()))
    rows = [inputs(parse_claim(one["question"]), fold(one["evidence"])) for one in examples]
    x = np.array([list(row.values()) for row in rows])
    wanted = np.array([[one["verdict"] == verdict for verdict in VERDICTS] for one in examples])

    def loss(flat: np.ndarray) -> float:
        weights = flat.reshape(-1, len(VERDICTS))
        return _PENALTY * np.square(weights[1:]).sum() - log_softmax(x @ weights, 1)[wanted].sum()

    found = minimize(loss, np.zeros(x.shape[1] * len(VERDICTS))).x.reshape(-1, len(VERDICTS))
    found[0] += np.log(_PRIOR / wanted.mean(axis=0))
    return dict(zip(rows[0], found.round(2).tolist(), strict=True))


if __name__ == "__main__":
    lines = (f' "{name}": {row}' for name, row in fit_weights().items())
    write_text(WEIGHTS, "{\n" + ",\n".join(lines) + "\n}\n")
