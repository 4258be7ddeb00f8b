"""How many rewordings a correction answers, and how many other questions it spoils.

`rewordings.jsonl` holds model-written rewordings of blind questions on the library, written from
the questions alone. The matcher was fitted on its dev split, and the reader's confidence on all the
blind questions, though not on these rewordings.
"""

import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import click

from benchmarks.harness import data_option
from dureader import Reader
from dureader.records import Result
from dureader.retrieval import Index, build_index
from model.recipes.corpora.blind import Labelled, LabelledCollection, library_questions
from serve.collection import Collection
from serve.corrections import matching
from serve.state import State

_LONGEST = 250


def is_right(library: LabelledCollection, labelled: Labelled, result: Result) -> bool:
    if result.abstains or not labelled.answers:
        return result.abstains and not labelled.answers
    parts = [one for one in result.parts if len("".join(one.display_text.split())) <= _LONGEST]
    return any(
        all(
            any(library.documents[p.document].text[p.start : p.end] in one.text for one in parts)
            for p in places
        )
        for places in labelled.answers
    )


def correction_of(library: LabelledCollection, labelled: Labelled) -> str:
    """What an admin would paste: the sentences that hold the first labelled answer."""
    sentences = []
    for place in labelled.answers[0]:
        text = library.documents[place.document].text
        start = max(text.rfind(mark, 0, place.start) for mark in "。\n") + 1
        end = re.compile("[。\n]").search(text, place.end - 1)
        whole = text[start : end and end.end()].strip()
        sentences.append(whole if len(whole) <= _LONGEST else text[place.start : place.end])
    return "\n".join(dict.fromkeys(sentences))


def measure(
    reader: Reader, library: LabelledCollection, collection: Collection, reworded: dict[str, str]
) -> Counter[str]:
    counts, index = Counter[str](), collection.view().index
    labels = {one.question: one for one in library.questions}
    asked = [labels[question] for question in reworded if question in labels]
    misses = [
        one for one in asked if not is_right(library, one, index.answer(reader, one.question))
    ]
    for one in misses:
        collection.view().correct(one.question, correction_of(library, one), None)
    entries = collection.view().entries()
    counts.update(asked=len(asked), corrected=len(misses))
    for one in misses:
        before = index.answer(reader, question := reworded[one.question])
        match = matching(reader, entries, question, before.question)
        counts["rewordings right before"] += is_right(library, one, before)
        counts["rewordings right after"] += is_right(library, one, match[1] if match else before)
    for one in (one for one in library.questions if one not in misses):
        counts["others"] += 1
        # A question that matches no correction keeps its answer, so it need not be read.
        if match := matching(reader, entries, one.question, one.question):
            was = is_right(library, one, index.answer(reader, one.question))
            now = is_right(library, one, match[1])
            counts.update({"others matched": 1, "others lost": was > now, "others won": now > was})
    return counts


@click.command()
@data_option
@click.option("--model", help="Default: the built-in model.")
@click.option("--split", type=click.Choice(["test", "dev"]), default="test", show_default=True)
def main(data: str, model: str | None, split: str) -> None:
    """Correct the misses among the split's questions, then ask their rewordings and all others."""
    lines = Path(__file__).with_name("rewordings.jsonl").read_text(encoding="utf-8").splitlines()
    reworded: dict[str, dict[str, str]] = {}
    for row in (row for row in map(json.loads, lines) if row["split"] == split):
        reworded.setdefault(row["collection"], {})[row["question"]] = row["rewording"]
    reader, total = Reader.load(model), Counter[str]()
    for library in library_questions(Path(data), Counter()):
        if library.name in reworded:
            with tempfile.TemporaryDirectory() as scratch, State(Path(scratch)) as state:
                build_index([Path(data, "library", library.name)], out := Path(scratch, "index"))
                collection = Collection(Index.load(out), state=state)
                counts = measure(reader, library, collection, reworded[library.name])
            total.update(counts)
            click.echo(f"{library.name}: {dict(counts)}")
    click.echo(f"All: {dict(total)}")


if __name__ == "__main__":
    main()
