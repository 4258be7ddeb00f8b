"""Reads the best passages in turn until one is clearly the answer, and says how sure it is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from dureader.documents import Kind
from dureader.extractors.candidates import Candidate, Findings, Method, Trace
from dureader.extractors.evidence.options import Option
from dureader.extractors.evidence.subject import Subject
from dureader.extractors.evidence.tables import Lookups, look_up_tables
from dureader.extractors.evidence.verdicts import weigh_verdict
from dureader.extractors.evidence.weighing import Weighing
from dureader.extractors.extents import COMFORTABLE
from dureader.extractors.heads import Heads
from dureader.reading.readings import Reading
from dureader.query.parse import Query
from dureader.records import Considered, PassageTrace
from dureader.retrieval.found import Found
from dureader.retrieval.passages import Passage, Range

Read = Callable[[Query, Sequence[Passage]], list[Reading]]

# In a rule or a manual, a phrase without its conditions misleads more often than in plain prose.
_SURE_IN_SECTION, _SURE_IN_PROSE, _SURE_CELL = 0.93, 0.7, 0.35
_CLEAR_SHARE, _CLEAR_CHANCE = 0.9, 0.85
# So little text is read in longer pieces, which keep a pronoun beside what it stands for.
_LITTLE, _LONG_PIECE = 1300, 620


@dataclass(frozen=True)
class EvidenceExtractor:
    read: Read
    heads: Heads
    rounds: tuple[int, ...]
    """How many passages have been read after each round. It may stop after any."""
    gives_verdicts: bool

    def extract(self, questions: Sequence[Found]) -> list[Findings]:
        return [self.findings(self.settle(self.rounds_of(found))) for found in questions]

    def rounds_of(self, found: Found) -> Iterator[Weighing]:
        """How things stand after each round, which is read only when it is drawn."""
        query = found.query
        passages, lookups = look_up_tables(query, _joined(found.passages))
        subject = Subject(query, [one.searchable for one in found.matches])
        options: list[Option] = []
        for first, stop in pairwise((0, *self.rounds)):
            if passages[first:stop] and (
                new := self._options(query, passages[first:stop], lookups, subject)
            ):
                options = options + new
                yield Weighing(
                    query, options, subject, self.heads, stop >= min(len(passages), self.rounds[-1])
                )

    def settle(self, rounds: Iterable[Weighing]) -> Weighing | None:
        """The first round with a clear winner, or the last. None if there was nothing to read."""
        weighing = None
        for weighing in rounds:
            if not weighing.is_last and self._is_clear(weighing):
                break
        return weighing

    def rerank(self, query: Query, passages: Sequence[Passage]) -> list[Passage]:
        """Best first, each scored by its share of the belief that it is the one that answers."""
        subject = Subject(query, [one.searchable for one in passages])
        if not (options := self._options(query, *look_up_tables(query, passages), subject)):
            return []
        weighing = Weighing(query, options, subject, self.heads)
        shares = weighing.shares / weighing.shares.sum()
        return [replace(options[i].passage, score=float(shares[i])) for i in weighing.order]

    def _options(
        self, query: Query, passages: Sequence[Passage], lookups: Lookups, subject: Subject
    ) -> list[Option]:
        return [
            Option(one, reading, lookups.get((one.number, one.reach[0])), subject, self.heads.cell)
            for one, reading in zip(passages, self.read(query, passages), strict=True)
            if (reading.offsets >= 0).any()
        ]

    def _is_clear(self, weighing: Weighing) -> bool:
        return weighing.shares.max() > _CLEAR_SHARE and weighing.found > _CLEAR_CHANCE

    def findings(self, weighing: Weighing | None) -> Findings:
        if weighing is None:
            return Findings(no_answer=1.0)
        found = weighing.found
        return Findings(self._candidates(weighing, found), 1 - found, partial(_trace, weighing))

    def _candidates(self, weighing: Weighing, found: float) -> Iterator[Candidate]:
        query, signals, top = weighing.query, weighing.signals, weighing.shares.max()
        span_chance = self.heads.span.chance(signals)
        ceiling = 1.0
        for index in weighing.order:
            option = weighing.options[index]
            passage, short = option.passage, _is_short(query, option, span_chance)
            method: Method = "cell" if passage.kind == Kind.ROW else "span"
            long, long_method = weighing.long_answer(option)
            if (
                long_method in ("steps", "entry")
                and query.length == "auto"
                and query.kind == "method"
            ):
                short = False
            span = option.phrase if query.length == "auto" else option.span
            (start, end), method = (span, method) if short else (long, long_method)
            chance = found * (span_chance if short else 1) * weighing.shares[index] / top
            ceiling = min(ceiling, chance)
            context = min(passage.start, long[0], start), max(passage.end, long[1], end)
            verdict = None
            if self.gives_verdicts:
                verdict = partial(
                    weigh_verdict, self.heads.verdict, option.reading.verdict, signals
                )
            section = partial(_section, option, (start, end), method)
            place = passage.document, passage.number, start, end
            yield Candidate(*place, ceiling, method, context, section, verdict)


def _is_short(query: Query, option: Option, chance: float) -> bool:
    if query.length != "auto":
        return query.length == "short"
    passage = option.passage
    sure = _SURE_IN_SECTION if passage.section or passage.article else _SURE_IN_PROSE
    sure = _SURE_CELL if passage.kind == Kind.ROW else sure
    size = option.span[1] - option.span[0]
    return query.kind != "yesno" and chance > sure and size <= COMFORTABLE


def _section(option: Option, answer: Range, method: Method) -> tuple[str, ...]:
    passage = option.passage
    if method == "cell" and option.lookup and (cell := option.lookup.at(answer[0])) is not None:
        return passage.section + option.lookup.labels(cell)
    inside = passage.article and answer[0] > passage.reach[0]
    return (*passage.section, str(passage.article)) if inside else passage.section


def _joined(passages: Sequence[Passage]) -> Sequence[Passage]:
    if sum(one.end - one.start for one in passages) > _LITTLE:
        return passages
    joined: list[Passage] = []
    for one in sorted(passages, key=lambda one: (one.number, one.start)):
        last = joined[-1] if joined else None
        if (
            last
            and (last.number, last.reach) == (one.number, one.reach)
            and one.kind != Kind.ROW
            and one.end - last.start <= _LONG_PIECE
        ):
            joined[-1] = replace(last, end=one.end, score=max(last.score, one.score))
        else:
            joined.append(one)
    return sorted(joined, key=lambda one: -one.score)


def _trace(weighing: Weighing) -> Trace:
    considered, passages, total = [], [], weighing.shares.sum()
    for index in weighing.order:
        option, share = weighing.options[index], float(weighing.shares[index] / total)
        one = option.passage
        considered.append(Considered(one.number, one.start, one.end, one.section, share))
        starts, ends = ((share * chances).tolist() for chances in option.ends)
        offsets = [(start, end) for start, end in option.offsets.tolist()]
        attention = option.reading.attention[option.tokens].tolist()
        passages.append(PassageTrace(one.number, offsets, starts, ends, attention))
    return Trace(considered, weighing.best.reading.question_words, passages)
