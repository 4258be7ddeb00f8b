"""`dureader ask`: answer one question from files, folders or an index."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import click

from dureader.console import Command, notice
from dureader.errors import InputError
from dureader.files import answer_sources
from dureader.files.folders import read_paths
from dureader.reader import Reader
from dureader.records import Answer, Result
from dureader.retrieval.index import Index, search_order
from serve.commands.collection import encoding_option, json_option, source_line, typed
from serve.commands.options import reader_options


@click.command(cls=Command)
@click.argument("question", type=typed)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path), metavar="[PATH]...")
@click.option("--index", type=click.Path(path_type=Path), help="An index to answer from.")
@reader_options
@click.option("--top-k", type=click.IntRange(1), default=3, show_default=True, help="Answers.")
@encoding_option
@json_option
def command(
    question: str,
    paths: tuple[Path, ...],
    index: Path | None,
    model: Path | None,
    precision: str,
    top_k: int,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Answer QUESTION from files and folders, or from an index."""
    if not question.strip():
        raise InputError("the question is empty")
    if bool(paths) == (index is not None):
        raise InputError("give either files and folders to read, or --index DIR")
    if index is not None:
        result = Index.load(index).answer(Reader.load(model, precision=precision), question, top_k)
    else:
        sources = read_paths(paths, encoding, notice)
        # The reader takes order for search rank, which the order of file names is not.
        order = search_order(question, sources)
        ranked = [sources[position] for position in order]
        result = answer_sources(Reader.load(model, precision=precision), question, ranked, top_k)
        answers = [replace(answer, document=order[answer.document]) for answer in result.answers]
        result = replace(result, answers=answers)
    click.echo(json.dumps(asdict(result), ensure_ascii=False) if as_json else describe(result))


def describe(result: Result) -> str:
    """The result as people read it."""
    if result.abstains:
        lines = ["The documents do not answer this question."]
        if result.answers and result.no_answer is not None:
            lines[0] += f" ({result.no_answer:.0%} likely)"
        heading, others = "Closest text:", result.answers
    else:
        best, *others = result.answers
        lines = [best.display_text, ""]
        if result.yesno:
            lines.append(f"Verdict:    {result.yesno}")
        if result.entity_answers:
            lines.append(f"Entities:   {'、'.join(result.entity_answers)}")
        lines += [f"Source:     {_source(best)}", f"Confidence: {best.score:.0%}"]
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
