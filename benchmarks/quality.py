"""How often a built-in model is right on real documents, asked through files and an index."""

import html
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from benchmarks.harness import data_option
from dureader import Reader
from dureader.checking import calibration_error, read_checks, run_checks, squeezed, tally
from dureader.data.predictions import best_text
from dureader.data.questions import read_questions
from dureader.files import answer_sources, extract
from dureader.predicting import predict
from dureader.retrieval import Index, build_index
from dureader.scoring import score_answers
from dureader.storage import read_json


def collections(reader: Reader, data: Path, scratch: Path, count: int | None) -> Iterator[str]:
    """Questions that were written from the text of four real collections."""
    return _checked(reader, data, scratch, count, "questions")


def blind(reader: Reader, data: Path, scratch: Path, count: int | None) -> Iterator[str]:
    """Questions that were written before those collections were opened."""
    return _checked(reader, data, scratch, count, "blind")


def compound(reader: Reader, data: Path, scratch: Path, count: int | None) -> Iterator[str]:
    """Questions whose answers stand in several places."""
    return _checked(reader, data, scratch, count, "compound")


def _checked(
    reader: Reader, data: Path, scratch: Path, count: int | None, kind: str
) -> Iterator[str]:
    marks = []
    for file in sorted((data / "collections").glob(f"*.{kind}.jsonl")):
        name = file.name.split(".")[0]
        build_index([file.with_name(name)], scratch / name)
        marks += run_checks(reader, Index.load(scratch / name), read_checks(file)[:count])
    yield f"All: {tally(marks)}"
    for kind in sorted({str(one.check.kind) for one in marks}):
        yield f"  {kind}: {tally([one for one in marks if one.check.kind == kind])}"
    yield f"Misses: {dict(Counter(one.miss for one in marks if one.miss))}"
    scored = [(one.first.score, one.holds) for one in marks if one.first]
    yield f"Calibration error: {calibration_error(*zip(*scored, strict=True)):.3f} of {len(scored)}"


def tables(reader: Reader, data: Path, scratch: Path, count: int | None) -> Iterator[str]:
    """IM-TQA dev's one-cell questions, each with its table as HTML that marks no label."""
    asked, first, shown = list(_table_questions(data, False))[:count], 0, 0
    for question, page, cells in asked:
        result = answer_sources(reader, question, extract("table.html", page.encode()), 1)
        right = any(squeezed(one.display_text) in cells for one in result.answers)
        first, shown = first + right, shown + (right and not result.abstains)
    yield f"The cell comes first for {first} of {len(asked)}, and is shown for {shown}"


def several_cells(reader: Reader, data: Path, scratch: Path, count: int | None) -> Iterator[str]:
    """IM-TQA dev's questions with several answer cells. Cells are compared by their text."""
    asked, exact, complete, shown = list(_table_questions(data, True))[:count], 0, 0, 0
    for question, page, cells in asked:
        result = answer_sources(reader, question, extract("table.html", page.encode()), 1)
        parts = {squeezed(one.display_text) for one in result.parts}
        exact += parts == cells
        complete += bool(parts) and all(any(cell in one for one in parts) for cell in cells)
        shown += bool(parts)
    yield f"Of {len(asked)}, {shown} are shown, {complete} hold every cell and {exact} only those"


def _table_questions(data: Path, several: bool) -> Iterator[tuple[str, str, set[str]]]:
    """Each question, with its table as HTML and the texts of its answer cells."""
    stored = {one["table_id"]: one for one in read_json(data / "imtqa/dev_tables.json")}
    for one in read_json(data / "imtqa/dev_questions.json"):
        table, cells = stored[one["table_id"]], one["answer_cell_list"]
        if cells and (len(cells) > 1) == several:
            texts = {squeezed(str(table["chinese_cell_value_list"][n])) for n in cells}
            yield one["chinese_question"], table_html(table), texts


def table_html(table: dict[str, Any]) -> str:
    grid, seen, rows = table["cell_ID_matrix"], set(), []
    for line in grid:
        cells = []
        for cell in (cell for cell in line if cell not in seen):
            seen.add(cell)
            spans = f'rowspan="{sum(cell in row for row in grid)}" colspan="{line.count(cell)}"'
            cells.append(
                f"<td {spans}>{html.escape(str(table['chinese_cell_value_list'][cell]))}</td>"
            )
        rows.append(f"<tr>{''.join(cells)}</tr>")
    return f"<table>{''.join(rows)}</table>"


def cmrc(reader: Reader, data: Path, scratch: Path, count: int | None) -> Iterator[str]:
    """CMRC 2018 dev, each question with its own passage."""
    questions = _sample(list(read_questions(data / "cmrc2018/dev.json")), count)
    texts = [best_text(*pair) for pair in predict(reader, questions)]
    yield _f1(texts, questions)


def cmrc_files(reader: Reader, data: Path, scratch: Path, count: int | None) -> Iterator[str]:
    """CMRC 2018 dev's passages as numbered text files in an index, at the default length."""
    questions = list(read_questions(data / "cmrc2018/dev.json"))
    (scratch / "files").mkdir()
    for number, text in enumerate(dict.fromkeys(one.documents[0].text for one in questions)):
        (scratch / "files" / f"{number}.txt").write_text(text, encoding="utf-8")
    build_index([scratch / "files"], scratch / "index")
    index, questions = Index.load(scratch / "index"), _sample(questions, count or 300)
    for name, marks in (("With question marks", ""), ("Without", "？?")):
        results = (index.answer(reader, one.text.rstrip(marks), 1) for one in questions)
        yield f"{name}: {_f1(list(map(best_text, questions, results)), questions)}"


def _sample(questions: list[Any], count: int | None) -> list[Any]:
    return random.Random(0).sample(questions, count) if count else questions


def _f1(texts: list[str], questions: list[Any]) -> str:
    scores = score_answers(texts, [one.answers for one in questions], squad=True)
    return f"F1 {scores['f1']:.1f}, EM {scores['em']:.1f}, {scores['count']} questions"


PARTS = {
    part.__name__: part
    for part in (blind, collections, compound, tables, several_cells, cmrc, cmrc_files)
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@data_option
@click.option("--model", help="Default: the built-in model.")
@click.option("--precision", type=click.Choice(["fp32", "int8"]))
@click.option("--count", type=click.IntRange(1), help="Ask only this many questions of each set.")
def main(
    parts: tuple[str, ...], data: str, model: str | None, precision: str | None, count: int | None
) -> None:
    """Score a model on four real collections, on IM-TQA's tables and on CMRC 2018 dev."""
    reader = Reader.load(model, precision=precision)
    for name in parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            for line in PARTS[name](reader, Path(data), Path(scratch), count):
                click.echo(f"{name}: {line}")


if __name__ == "__main__":
    main()
