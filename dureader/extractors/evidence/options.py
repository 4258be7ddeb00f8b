"""A passage that has been read: its best span, its best sentences, and its signals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dureader.documents import Kind
from dureader.extractors.evidence.subject import Subject
from dureader.extractors.evidence.tables import Lookup
from dureader.extractors.extents import best_run, qualified, sentences, unbroken
from dureader.extractors.heads import Head, logit, sigmoid, softmax
from dureader.reading.readings import Reading
from dureader.retrieval.passages import Passage, Range
from dureader.text.clean import fold

_MAX_SPAN_TOKENS = 80


@dataclass(frozen=True)
class Option:
    passage: Passage
    reading: Reading
    lookup: Lookup | None
    subject: Subject
    cell_head: Head

    @cached_property
    def tokens(self) -> np.ndarray:
        """Those of the reading that stand in the document. There must be some."""
        return np.flatnonzero(self.reading.offsets[:, 0] >= 0)

    @cached_property
    def offsets(self) -> np.ndarray:
        return self.reading.offsets[self.tokens]

    @cached_property
    def ends(self) -> tuple[np.ndarray, np.ndarray]:
        """Each token's chance of starting and of ending the span, if there is one here."""
        return softmax(self.reading.start[self.tokens]), softmax(self.reading.end[self.tokens])

    @cached_property
    def pieces(self) -> list[Range]:
        return [(at, at + len(text)) for text, at in self.passage.pieces if at is not None]

    @cached_property
    def _spans(self) -> np.ndarray:
        """[T, T]: the chance of each span that lies in one piece."""
        piece = np.searchsorted(sorted(end for _, end in self.pieces), self.offsets[:, 0], "right")
        distance = np.subtract.outer(*[np.arange(len(piece))] * 2).T
        legal = (piece[:, None] == piece) & (distance >= 0) & (distance < _MAX_SPAN_TOKENS)
        return np.outer(*self.ends) * legal

    @cached_property
    def _best_span(self) -> tuple[int, int]:
        return divmod(int(self._spans.argmax()), len(self.tokens))

    @cached_property
    def span(self) -> Range:
        """The short answer: in a table, the whole cell."""
        if self.passage.kind == Kind.ROW:
            return self.pieces[int(self.cell_chances.argmax())]
        first, last = self._best_span
        return int(self.offsets[first, 0]), int(self.offsets[last, 1])

    @cached_property
    def phrase(self) -> Range:
        """The short answer, as it is shown where the model itself chooses to be short."""
        if self.passage.kind == Kind.ROW:
            return self.span
        text = self.passage.document.text
        return qualified(text, *unbroken(text, *self.span))

    @cached_property
    def wording(self) -> str:
        return "".join(filter(str.isalnum, fold(self.passage.document.text[slice(*self.span)])))

    @cached_property
    def span_margin(self) -> float:
        """The log odds that some span answers."""
        reading, tokens = self.reading, self.tokens
        total = np.logaddexp.reduce(reading.start[tokens]) + np.logaddexp.reduce(
            reading.end[tokens]
        )
        return float(total - reading.null_start - reading.null_end) / 2

    def chances(self, units: Sequence[Range]) -> np.ndarray:
        """How likely each unit is to hold the answer, by the span's ends and the sentence head."""
        starts = self.offsets[:, 0]
        holds = np.array([(starts >= first) & (starts < last) for first, last in units])
        inside = holds @ sigmoid(self.reading.inside[self.tokens]) / holds.sum(axis=1).clip(min=1)
        trust = 0.3 + 0.4 * sigmoid(self.span_margin)
        marked = inside / max(inside.max(), 1e-9) ** 0.5 / max(inside.sum(), 1e-9) ** 0.5
        return trust * (holds @ sum(self.ends)) / 2 + (1 - trust) * marked

    @cached_property
    def run(self) -> tuple[Range, float]:
        """The best sentences, and the share of the chance that they hold."""
        text = self.passage.document.text
        pieces = [self.span] if self.passage.kind == Kind.ROW else self.pieces
        units = [unit for piece in pieces for unit in sentences(text, *piece)] or pieces
        chances = self.chances(units)
        start, end = best_run(units, chances)
        held = sum(c for (a, _), c in zip(units, chances, strict=True) if start <= a < end)
        return (start, end), held / max(chances.sum(), 1e-9)

    def _of_cells(self, name: str) -> np.ndarray:
        """A signal of the lookup for each piece."""
        if not (lookup := self.lookup):
            return np.zeros(len(self.pieces))
        places = (lookup.at(start) for start, _ in self.pieces)
        return np.array([0.0 if i is None else lookup.signals[name][i] for i in places])

    @cached_property
    def cell_signals(self) -> dict[str, np.ndarray]:
        return {
            "labelled": np.log(self._of_cells("chance") + 1e-4),
            "marked": np.log(self.chances(self.pieces) + 1e-3),
            "named": self._of_cells("named"),
            "size": np.log([end - start for start, end in self.pieces]),
        }

    @cached_property
    def cell_chances(self) -> np.ndarray:
        return softmax(self.cell_head(self.cell_signals))

    @cached_property
    def signals(self) -> dict[str, float]:
        """What the model makes of this passage alone."""
        reading, is_row = self.reading, self.passage.kind == Kind.ROW
        first, last = self._best_span
        chance = self.cell_chances.max() if is_row else self._spans[first, last]
        signals = {
            "relevance": reading.relevance,
            "answerable": reading.answerable,
            "span_margin": np.clip(self.span_margin, -10, 10),
            "span": logit(chance),
            "span_covers": logit(chance if is_row else self._spans[first:, : last + 1].sum()),
            "span_size": np.log(self.span[1] - self.span[0]),
            "inside": np.clip(reading.inside[self.tokens].max(), -10, 10),
            "size": np.log(self.passage.end - self.passage.start + 1),
            "row": is_row,
            **self.subject.signals(self.passage.searchable),
            "path_words": self.subject.signals(self.passage.path)["rare_words"],
            **dict.fromkeys(("labelled", "cell_coverage", "cell_crossing"), 0.0),
        }
        if is_row:
            best = self.cell_chances.argmax()
            signals["labelled"] = self.cell_signals["labelled"][best]
            for name in ("coverage", "crossing"):
                signals[f"cell_{name}"] = self._of_cells(name)[best]
        return {name: float(value) for name, value in signals.items()}
