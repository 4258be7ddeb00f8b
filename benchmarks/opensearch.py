"""Our Haystack components on a real OpenSearch, beside our own index on the same questions.

It needs `pip install opensearch-haystack`, and a server of its own, such as conda-forge's:

    micromamba create -p ./opensearch -c conda-forge opensearch
    OPENSEARCH_JAVA_OPTS="-Xms512m -Xmx512m" micromamba run -p ./opensearch \\
        opensearch -Ediscovery.type=single-node -Enetwork.host=127.0.0.1
"""

import logging
import tempfile
import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from benchmarks.harness import data_option
from dureader import Reader
from dureader.checking import Check, Quote, read_checks, run_checks
from dureader.haystack import DuReaderConverter, DuReaderReader, opensearch_options
from dureader.query.history import parse_history
from dureader.retrieval import Index, build_index

_RETRIEVED = {"document": 10, "passage": 20}


def through_opensearch(
    url: str, folder: Path, checks: Sequence[Check], model: str | None, unit: str
) -> Iterator[bool]:
    """Whether each question is answered rightly, or rightly refused."""
    from haystack_integrations.components.retrievers.opensearch import OpenSearchBM25Retriever
    from haystack_integrations.document_stores.opensearch import OpenSearchDocumentStore
    from opensearchpy import OpenSearch

    name = f"dureader-benchmark-{uuid.uuid4().hex}"
    store = OpenSearchDocumentStore(hosts=url, index=name, timeout=300, **opensearch_options())
    retriever = OpenSearchBM25Retriever(document_store=store, top_k=_RETRIEVED[unit])
    reader = DuReaderReader(model, top_k=1)
    try:
        store.write_documents(DuReaderConverter(unit).run([folder])["documents"])
        for check in checks:
            # A follow-up may not name its subject, so the turn before it is searched for too.
            before = [turn.question for turn in parse_history(check.history)[-1:]]
            found = retriever.run("\n".join([*before, check.question]))["documents"]
            output = reader.run(check.question, found, history=list(check.history))
            quotes = [
                Quote(one.meta["display_text"], meta["source_id"], meta["file_path"])
                for one in output["parts" if check.all_of else "answers"]
                for meta in [one.document.meta]
            ]
            yield not check.is_answerable if output["abstains"] else check.accepts(quotes)
    finally:
        OpenSearch(url, timeout=300).indices.delete(index=name, ignore_unavailable=True)


@click.command()
@click.argument("url")
@data_option
@click.option("--model", help="Default: the built-in model.")
@click.option("--unit", type=click.Choice(list(_RETRIEVED)), default="document", show_default=True)
def main(url: str, data: str, model: str | None, unit: str) -> None:
    """Ask the four collections' questions of the server at URL. Its indexes are then deleted."""
    logging.getLogger("dureader.haystack").setLevel(logging.ERROR)  # It lists every skipped menu.
    reader, total = Reader.load(model), Counter[str]()
    for file in sorted(Path(data, "collections").glob("*.questions.jsonl")):
        folder, checks = file.with_name(file.name.split(".")[0]), read_checks(file)
        theirs = list(through_opensearch(url, folder, checks, model, unit))
        with tempfile.TemporaryDirectory() as scratch:
            build_index([folder], out := Path(scratch, "index"))
            ours = [one.miss is None for one in run_checks(reader, Index.load(out), checks)]
        counts = {"questions": len(checks), "our index": sum(ours), "OpenSearch": sum(theirs)}
        total.update(counts)
        click.echo(f"{folder.name}: {counts}")
    click.echo(f"Right, or rightly refused: {dict(total)}")


if __name__ == "__main__":
    main()
