"""Runs the encoder on passages, whether it is an ONNX graph or a live network."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import overload

import numpy as np

from dureader.cpu import cores
from dureader.reading.encoder.graphs import Graph, load_graphs
from dureader.reading.encoder.tokens import Cut, Layout, Row, Tokens, Window
from dureader.reading.readings import Reading
from dureader.reading.saved import ModelInfo

VERDICTS = ("Yes", "No", "Depends", None)
"""The order of `Reading.verdict`. None: the passage takes no side."""


class Encoder:
    """May be shared by many threads. No row's reading depends on the rows beside it."""

    def __init__(
        self, tokens: Tokens, graph: Graph, workers: int = 1, screen: Graph | None = None
    ) -> None:
        """Several `workers` each take whole rows. The caller's own thread is one of them."""
        self.tokens, self.workers, self._graph, self._screen = tokens, workers, graph, screen
        self._pool = ThreadPoolExecutor(workers - 1, "encoder") if workers > 1 else None

    @classmethod
    def load(cls, folder: Path, precision: str = "fp32", threads: int | None = None) -> "Encoder":
        """Opens a saved encoder, with one worker for each core unless `threads` is given."""
        tokens = Tokens.load(folder, ModelInfo.load(folder).positions or 0)
        graph, screen = load_graphs(folder, precision)
        return cls(tokens, graph, threads or cores(), screen)

    @overload
    def read(self, question: str, rows: Sequence[Row]) -> list[Reading]: ...

    @overload
    def read(
        self, question: str, rows: Sequence[Row], keep: int | None
    ) -> list[Reading | None]: ...

    def read(
        self, question: str, rows: Sequence[Row], keep: int | None = None
    ) -> Sequence[Reading | None]:
        """Returns one reading for each row, or None for a row that `keep` left out.

        A row is `(passage.path, passage.pieces)`. However long it is, all of it is read.
        With `keep`, the lower layers screen every row, and only the best so many are read in full.
        The rows should come best first, as a search ranks them: that order counts beside the
        screen's logit, and alone decides for a model that has no screen.

        Example:
            rows = [("须知", [("每天九点开馆。", 0)]), ("须知", [("周一闭馆。", 7)])]
            opening, dropped = Encoder.load(MEANING, "int8").read("几点开门", rows, keep=1)
        """
        asked = self.tokens.short(question)
        laid = [self.tokens.lay_out(asked, row) for row in (rows if self._screen else rows[:keep])]
        if self._screen and keep is not None and keep < len(rows):
            screened = [max(one[0] for one in row) for row in self._run(self._screen, laid)]
            # As a prior, the chance that the row in place n is right falls as 1/√n.
            merits = np.ravel(screened) - np.log1p(np.arange(len(rows))) / 2
            chosen = np.argsort(-merits, kind="stable")[:keep].tolist()
        else:
            chosen = list(range(len(laid)))
        outputs = dict(zip(chosen, self._run(self._graph, [laid[i] for i in chosen]), strict=True))
        return [
            _reading(asked, laid[i], outputs[i]) if i in outputs else None for i in range(len(rows))
        ]

    def _run(self, graph: Graph, layouts: Sequence[Layout]) -> list[list[list[np.ndarray]]]:
        """The graph's outputs for each window of each row."""

        def one(layout: Layout) -> list[list[np.ndarray]]:
            outputs = (graph(w.ids[None], w.segments[None]) for w in layout.windows)
            return [[array[0] for array in arrays] for arrays in outputs]

        if self._pool is None:
            return list(map(one, layouts))
        # The longest go first, so that the cores finish together.
        order = sorted(range(len(layouts)), key=lambda i: -len(layouts[i].offsets))
        offered = {i: self._pool.submit(one, layouts[i]) for i in order}
        # The caller takes each row that the pool has not, so it never waits behind others' rows.
        own = {i: one(layouts[i]) for i in order if offered[i].cancel()}
        return [own[i] if i in own else offered[i].result() for i in range(len(layouts))]


def _reading(question: Cut, layout: Layout, outputs: list[list[np.ndarray]]) -> Reading:
    """The window likeliest to answer speaks for the row, and for the tokens that it shares."""
    ranked: list[tuple[Window, list[np.ndarray]]] = sorted(
        zip(layout.windows, outputs, strict=True), key=lambda pair: pair[1][1][1]
    )
    best_tokens, row, best_states = ranked[-1][1]
    null = best_tokens[0]
    logits = np.empty((len(layout.offsets), 3), np.float32)
    read = np.empty((len(layout.offsets), best_states.shape[1]), np.float32)
    for window, (tokens, _, states) in ranked:
        own = slice(window.at, window.at + window.stop - window.first)
        # Start and end logits mean something only beside their own window's null.
        logits[window.first : window.stop] = tokens[own] + (null - tokens[0]) * (1, 1, 0)
        read[window.first : window.stop] = states[own]
    return Reading(
        offsets=layout.offsets,
        start=logits[:, 0],
        end=logits[:, 1],
        null_start=float(null[0]),
        null_end=float(null[1]),
        inside=logits[:, 2],
        relevance=max(float(output[1][0]) for output in outputs),
        answerable=float(row[1]),
        verdict=row[2:6],
        question_words=question.words,
        attention=_likeness(read, best_states[1 : 1 + len(question.ids)]),
        states=read,
        screen=max(float(output[1][6]) for output in outputs) if len(row) > 6 else 0.0,
    )


def _likeness(read: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """How like each of the question's tokens a token ends up, from last states [T, H], [Q, H].

    A text's last states are nearly all one vector, so each side is taken from its own mean.
    """
    read, asked = (states - states.sum(0) / max(len(states), 1) for states in (read, asked))
    sizes = np.outer(np.linalg.norm(read, axis=1), np.linalg.norm(asked, axis=1))
    scores = 4 * read @ asked.T / (sizes + 1e-6)
    weights = np.exp(scores - scores.max(1, keepdims=True, initial=-np.inf))
    return weights / weights.sum(1, keepdims=True)
