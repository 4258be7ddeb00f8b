"""Turns ranked spans into distinct answers that slice the user's own text."""

from collections.abc import Iterable, Sequence

from dureader.documents import Document
from dureader.extractors.spans.decode import Span
from dureader.extractors.spans.material import Material
from dureader.records import Answer
from dureader.text.clean import display


def distinct_answers(
    spans: Iterable[Span], material: Material, documents: Sequence[Document], count: int
) -> list[Answer]:
    """The first `count` spans that neither repeat nor mostly overlap an earlier one."""
    answers: list[Answer] = []
    seen = set()
    for span in spans:
        words, document = material.documents[span.document], documents[span.document]
        start, end = words.char_span(span.token_start, span.token_end)
        if any(a.document == span.document and _mostly_overlap(a, start, end) for a in answers):
            continue
        wording = "".join(words.words[span.token_start : span.token_end])
        if wording in seen:
            continue
        seen.add(wording)
        # The context is the answer's sentences and one more on each side.
        bounds = words.sentence_bounds
        first = max(words.sentence_of[span.token_start] - 1, 0)
        last = min(words.sentence_of[span.token_end - 1] + 2, len(bounds) - 1)
        text = document.text[start:end]
        answers.append(
            Answer(
                text=text,
                score=min(max(span.score, 0.0), 1.0),
                document=span.document,
                start=start,
                end=end,
                context=document.text[slice(*words.char_span(bounds[first], bounds[last]))],
                display_text=display(text),
                id=document.id,
                title=document.title,
                page=document.page,
            )
        )
        if len(answers) == count:
            break
    return answers


def _mostly_overlap(answer: Answer, start: int, end: int) -> bool:
    shared = min(answer.end, end) - max(answer.start, start)
    return 2 * shared >= min(answer.end - answer.start, end - start)
