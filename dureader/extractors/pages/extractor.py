"""Answers from ranked web pages with a run of sentences, unless the evidence is plain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from dureader.extractors.candidates import Candidate, Findings, Trace, Verdict
from dureader.reading.encoder.model import Encoder
from dureader.extractors.evidence.extractor import EvidenceExtractor
from dureader.extractors.evidence.verdicts import weigh_verdict
from dureader.extractors.evidence.weighing import Weighing
from dureader.extractors.heads import logit
from dureader.extractors.pages.ranker import Choice, PageRanker
from dureader.extractors.pages.survey import Survey, survey
from dureader.reading.span.extractor import placed
from dureader.records import PassageTrace
from dureader.retrieval.found import Found

# With `length` auto, evidence that is this likely to be right answers by itself. The ranker chooses
# better sentences from long pages, and as good ones from short texts, so sentences must be surer.
_SURE, _SURE_SENTENCES = 0.7, 0.9


@dataclass(frozen=True)
class PageExtractor:
    """For questions whose documents `are_web_pages`. No passage is read twice."""

    encoder: Encoder
    evidence: EvidenceExtractor
    ranker: PageRanker

    def extract(self, questions: Sequence[Found]) -> list[Findings]:
        return list(map(self._findings, questions))

    def _findings(self, found: Found) -> Findings:
        rounds = self.evidence.rounds_of(found)
        settled = self.evidence.settle(rounds)
        plain = partial(self.evidence.findings, settled)
        if settled is None or (found.query.length == "auto" and _is_sure(plain())):
            return plain()
        *_, weighing = settled, *rounds
        if (pages := survey_pages(self.encoder, found, weighing)) is None:
            return plain()
        choice = self.ranker.choose(pages)
        answered = self.ranker.answered.chance(choice.signals)
        best = answered * self.ranker.right.chance(choice.signals)
        candidates = _candidates(found, weighing, pages, choice, best)
        return Findings(candidates, 1 - answered, partial(_trace, weighing, pages, choice))


def survey_pages(encoder: Encoder, found: Found, weighing: Weighing) -> Survey | None:
    """Titles are read alone too, since they say what question a page is for."""
    documents = found.given or ()
    paths = {one.passage.number: one.passage for one in weighing.options}
    titles = {n: replace(one, section=()).path for n, one in paths.items() if one.document.title}
    readings = encoder.read(found.query.bare, [("", [(title, 0)]) for title in titles.values()])
    relevance = {n: reading.relevance for n, reading in zip(titles, readings, strict=True)}
    return survey(documents, weighing, [relevance.get(n) for n in range(len(documents))])


def _is_sure(findings: Findings) -> bool:
    bar = _SURE_SENTENCES if next(iter(findings.candidates)).method == "sentences" else _SURE
    return 1 - (findings.no_answer or 0.0) > bar


def _candidates(
    found: Found, weighing: Weighing, pages: Survey, choice: Choice, best: float
) -> Iterator[Candidate]:
    scores = best * choice.values / choice.values[0]
    spans = map(pages.runs.span, choice.order, scores)
    for one in placed(found, pages.material, ((span, "sentences") for span in spans)):
        polar = found.query.kind == "yesno"
        yield replace(one, verdict=partial(_verdict, weighing, one)) if polar else one


def _verdict(weighing: Weighing, answer: Candidate, worded: Verdict) -> Verdict:
    """That of the passage under the answer. If none was read, the answer supports no verdict."""
    under = [
        i
        for i, passage in enumerate(one.passage for one in weighing.options)
        if passage.number == answer.number
        and max(passage.start, answer.start) < min(passage.end, answer.end)
    ]
    index = max(under, key=lambda i: weighing.shares[i], default=weighing.order[0])
    option = weighing.options[index]
    share = float(logit(weighing.shares[index]))
    signals = replace(weighing, options=[option]).signals | {"share": share}
    verdict = weigh_verdict(weighing.heads.verdict, option.reading.verdict, signals, worded)
    return verdict if under else verdict._replace(score=0.0)


def _trace(weighing: Weighing, pages: Survey, choice: Choice) -> Trace:
    """Where the ranker expects the answer to start and end, in each unbroken stretch of units."""
    runs, asked, traces = pages.runs, weighing.best.reading.question_words, []
    opens, closes = (
        np.bincount(one, choice.chances, len(runs.sizes)) for one in (runs.first, runs.last)
    )
    for units in np.split(np.arange(len(runs.sizes)), np.flatnonzero(~runs.joined)[1:]):
        (number, *_), firsts, stops = runs.spans[units].T
        words, own = pages.material.documents[number], slice(firsts[0], stops[-1])
        starts, ends = np.zeros((2, own.stop - own.start))
        starts[firsts - own.start], ends[stops - 1 - own.start] = opens[units], closes[units]
        offsets = list(zip(words.starts[own].tolist(), words.ends[own].tolist(), strict=True))
        attention = _attention(weighing, number, words.starts[own], len(asked)).tolist()
        traces.append(PassageTrace(int(number), offsets, starts.tolist(), ends.tolist(), attention))
    return Trace([], asked, traces)


def _attention(weighing: Weighing, number: int, starts: np.ndarray, asked: int) -> np.ndarray:
    """That of the token in which each word starts. A word that was not read favours nothing."""
    attention = np.full((len(starts), asked), 1 / max(asked, 1))
    for option in (one for one in weighing.options if one.passage.number == number):
        first, last = option.offsets.T
        words, tokens = np.nonzero((first <= starts[:, None]) & (starts[:, None] < last))
        attention[words] = option.reading.attention[option.tokens[tokens]]
    return attention
