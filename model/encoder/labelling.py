"""Makes examples from users' own questions, in any of the formats that training reads."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz

from dureader.data.entries import read_entries
from dureader.data.questions import for_training, parse_question
from dureader.errors import InputError
from dureader.files.structure import structured
from dureader.records import VERDICTS, Question, TextSpan
from dureader.scoring import rouge_l
from dureader.scoring.answers import parse_labels
from dureader.text.clean import fold
from dureader.text.segment import segment
from model.encoder.examples import SUFFIX, Example, read_examples
from model.encoder.questions import Asked, ExampleMaker, sentences_around, with_cut
from preprocess.labels.rouge import RougeLocator

_RIVALS, _SHORT_ANSWER, _CUT_SHARE = 3, 40, 0.3
# Several documents often give the same answer. A passage this like a reference is no rival.
_ALSO_RIGHT = 70


class Labeller:
    """An empty list of `answers` says that the documents hold none."""

    def __init__(self, min_rouge_l: float) -> None:
        self._min_rouge_l, self._random = min_rouge_l, random.Random(0)
        self._dropped: Counter[str] = Counter()
        self._qualities: list[float] = []
        self._kept = 0

    def examples(self, files: Sequence[Path]) -> Iterator[Example]:
        """A file that holds examples already is taken as it is."""
        for file in files:
            for example in read_examples(file) if file.suffix == SUFFIX else self._label(file):
                self._kept += 1
                yield example

    def _label(self, file: Path) -> Iterator[Example]:
        for entry in read_entries(file):
            question, fields = for_training(parse_question(entry)), entry.fields()
            try:
                verdict = next(
                    (v for v in parse_labels(fields.get("yesno_answers")) if v in VERDICTS), None
                )
            except InputError as error:
                raise entry.error(str(error)) from error
            if fields.get("answers") is None and not question.answer_offsets:
                self._dropped["without answers"] += 1
            elif example := self._example(question, verdict):
                yield example

    def report(self) -> dict[str, Any]:
        """As preparation reports for the other readers. Every passage of a document is read."""
        quality = 100 * sum(self._qualities) / max(len(self._qualities), 1)
        return {
            "questions": self._kept + self._dropped.total(),
            "kept": self._kept,
            "dropped": dict(sorted(self._dropped.items())),
            "label_rouge_l": {"documents": quality, "passages": quality},
        }

    def _example(self, question: Question, verdict: str | None) -> Example | None:
        asked = Asked(question.text, (), answerable=False)
        if question.answers or question.answer_offsets:
            span, quality = _locate(question)
            self._qualities.append(quality)
            if span is None or quality < self._min_rouge_l:
                self._dropped["whose answer is not in the documents"] += 1
                return None
            text = question.documents[span.document].text
            evidence = sentences_around(text, span)
            brief = span.char_end - span.char_start <= _SHORT_ANSWER and span != evidence
            answer = span if question.squad or (brief and not verdict) else None
            asked = Asked(question.text, (evidence,), answer, verdict=verdict)
        maker = ExampleMaker([structured(one) for one in question.documents], self._random)
        rivals = [
            one
            for one in maker.rivals(asked)
            if all(
                fuzz.partial_ratio(fold(a), fold(one.text)) < _ALSO_RIGHT for a in question.answers
            )
        ]
        if (example := maker.example(asked, rivals[:_RIVALS])) is None:
            self._dropped["with no passage to learn from"] += 1
            return None
        return with_cut(example, self._random) if self._random.random() < _CUT_SHARE else example


def _locate(question: Question) -> tuple[TextSpan | None, float]:
    """The span that is most like the references, with its ROUGE-L."""
    if question.answer_offsets:
        return question.answer_offsets[0], 1.0
    texts = [segment(document.text) for document in question.documents]
    references = [words for answer in question.answers if (words := segment(answer).words)]
    locator, joined = RougeLocator([one.words for one in texts]), [*map("".join, references)]
    found = [
        (TextSpan(d, *texts[d].char_span(a, b)), rouge_l("".join(texts[d].words[a:b]), joined))
        for words in references
        for d, a, b in locator.locate(words)
    ]
    return max(found, key=lambda pair: pair[1], default=(None, 0.0))
