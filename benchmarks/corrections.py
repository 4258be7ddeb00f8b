"""How many rewordings a correction answers, and how many other questions it spoils.

`rewordings.jsonl` holds model-written rewordings of blind questions on the library, written from
the questions alone. The matcher was fitted on its dev split, and the reader's confidence on all the
blind questions, though not on these rewordings.
"""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from benchmarks.harness import data_option
from dureader import Reader
from dureader.loading import Model
from dureader.reading.readings import Network
from dureader.records import Result
from dureader.retrieval import Index, build_index
from model.fitting import fit_chance
from model.recipes.corpora.blind import Labelled, LabelledCollection, Place, library_questions
from serve.collection import Collection
from serve.corrections import matching
from serve.rewordings import Asked, features
from serve.state import State

_LONGEST, _PENALTY = 250, 0.3
_REWORDING_WEIGHT = 3
"""Each question here has one rewording, where a log would hold several."""


def holds_answer(library: LabelledCollection, labelled: Labelled, texts: list[str]) -> bool:
    def is_held(place: Place) -> bool:
        wanted = library.documents[place.document].text[place.start : place.end]
        return any(wanted in text for text in texts)

    return any(all(map(is_held, places)) for places in labelled.answers)


def is_right(library: LabelledCollection, labelled: Labelled, result: Result) -> bool:
    if result.abstains or not labelled.answers:
        return result.abstains and not labelled.answers
    parts = (one for one in result.parts if len("".join(one.display_text.split())) <= _LONGEST)
    return holds_answer(library, labelled, [one.text for one in parts])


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


def pairs(
    network: Network, library: LabelledCollection, reworded: dict[str, str]
) -> Iterator[tuple[dict[str, float], bool]]:
    """Each correction with its rewording, and with the near questions that it does not answer."""
    asked = {one.question: Asked(one.question) for one in library.questions}
    for old in (one for one in library.questions if one.question in reworded):
        text = correction_of(library, old)
        others = (one for one in library.questions if not holds_answer(library, one, [text]))
        rewording = Asked(reworded[old.question])
        for new in (rewording, *(asked[one.question] for one in others if one is not old)):
            for row in features(network, {asked[old.question]: text}, new, 1).values():
                yield row, new is rewording


@click.command()
@data_option
@click.option("--model", help="Default: the built-in model.")
@click.option("--fit", is_flag=True, help="Print the matcher's weights, fitted on the dev split.")
def main(data: str, model: str | None, fit: bool) -> None:
    """Correct the misses among the test questions, then ask their rewordings and all others."""
    lines = Path(__file__).with_name("rewordings.jsonl").read_text(encoding="utf-8").splitlines()
    reworded: dict[str, dict[str, str]] = {}
    for row in (row for row in map(json.loads, lines) if (row["split"] == "dev") == fit):
        reworded.setdefault(row["collection"], {})[row["question"]] = row["rewording"]
    reader, total = Reader.load(model), Counter[str]()
    libraries = library_questions(Path(data), Counter(), only=reworded)
    if fit and isinstance(reader.model, Model):
        network = reader.model.network
        found = (pair for one in libraries for pair in pairs(network, one, reworded[one.name]))
        rows, labels = zip(*found, strict=True)
        weights = [_REWORDING_WEIGHT if label else 1 for label in labels]
        click.echo(fit_chance(rows, labels, _PENALTY, weights=weights))
        return
    for library in libraries:
        with tempfile.TemporaryDirectory() as scratch, State(Path(scratch)) as state:
            build_index([Path(data, "library", library.name)], out := Path(scratch, "index"))
            collection = Collection(Index.load(out), state=state)
            counts = measure(reader, library, collection, reworded[library.name])
        total.update(counts)
        click.echo(f"{library.name}: {dict(counts)}")
    click.echo(f"All: {dict(total)}")


if __name__ == "__main__":
    main()
