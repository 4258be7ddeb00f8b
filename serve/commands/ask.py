"""`dureader ask`: answer one question from files, folders or an index."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from dureader import pipeline
from dureader.console import Command, printable
from dureader.errors import InputError
from dureader.reader import Reader
from dureader.records import Answer, Length, Result
from dureader.rewriting.glossary import Glossary
from dureader.written.client import LanguageModel
from dureader.written.writing import written
from serve.commands.collection import (
    encoding_option,
    json_option,
    ocr_option,
    open_source,
    source_line,
    typed,
    where_option,
)
from serve.commands.llm import llm_options, show
from serve.commands.options import glossary_option, length_option, reader_options, threshold_option


def answer_options(top_k: int) -> Callable[..., Any]:
    """Where to answer from, and how. `chat` takes the same."""
    path = click.Path(path_type=Path)
    options: tuple[Callable[..., Any], ...] = (
        click.argument("paths", nargs=-1, type=path, metavar="[PATH]..."),
        click.option("--index", type=path, help="An index to answer from."),
        reader_options,
        click.option(
            "--top-k", type=click.IntRange(1), default=top_k, show_default=True, help="Answers."
        ),
        length_option(),
        threshold_option,
        glossary_option,
        where_option,
        llm_options,
        encoding_option,
        ocr_option,
        json_option,
    )
    return lambda function: reduce(lambda inner, option: option(inner), options[::-1], function)


@click.command(cls=Command)
@click.argument("question", type=typed)
@answer_options(top_k=3)
def command(
    question: str,
    paths: tuple[Path, ...],
    index: Path | None,
    model: Path | None,
    precision: str | None,
    top_k: int,
    length: Length,
    threshold: float,
    glossary: Glossary,
    where: dict[str, str],
    llm: LanguageModel | None,
    encoding: str | None,
    ocr: bool,
    as_json: bool,
) -> None:
    """Answer QUESTION from files and folders, or from an index."""
    if not question.strip():
        raise InputError("the question is empty")
    source = open_source(paths, index, encoding, ocr)
    reader = Reader.load(model, precision=precision)
    request = pipeline.Request(question, source, top_k, length, (), where, threshold, glossary)
    (outcome,) = reader.run([request])
    show(written(llm, outcome), describe(outcome.result, question), as_json)


def describe(result: Result, typed: str) -> str:
    """The result as people read it. `typed` is the question as they put it."""
    lines = [f"(Read as: {printable(result.question)})"] if result.question != typed else []
    if result.abstains:
        lines.append(result.note or "The documents do not answer this question.")
        if result.answers and result.no_answer is not None:
            lines[-1] += f" ({result.no_answer:.0%} likely)"
        heading, others = "Closest text:", result.answers
    else:
        parts, others = result.parts, [one for one in result.answers if one not in result.parts]
        marks = [f"[{n}] " for n in range(1, len(parts) + 1)] if parts[1:] else [""]
        if result.computed:
            lines += [result.computed.text, "", f"Worked out ({result.computed.operation}) from:"]
        lines += [*(mark + one.display_text for mark, one in zip(marks, parts, strict=True)), ""]
        if result.yesno:
            lines.append(f"Verdict:    {result.yesno} ({result.yesno_score:.0%})")
        if result.entity_answers:
            lines.append(f"Entities:   {'、'.join(result.entity_answers)}")
        for mark, one in zip(marks, parts, strict=True):
            lines.append(f"Source:     {mark}{_source(one)}")
            if one.section:
                lines.append(f"Section:    {mark}{printable(' > '.join(one.section))}")
            if one.url:
                lines.append(f"Address:    {mark}{printable(one.url)}")
        lines.append(f"Confidence: {min(one.score for one in parts):.0%}")
        heading = "Other candidates:"
    if others:
        lines += ["", heading]
    for answer in others:
        text = answer.display_text.replace("\n", " ")
        lines.append(f"  {text[:60]}{'…' * (len(text) > 60)}")
        lines.append(f"    {_source(answer)} ({answer.score:.0%})")
    return "\n".join(lines)


def _source(answer: Answer) -> str:
    return source_line(answer.id, answer.title, answer.page)
