import ast
import os
import re
from pathlib import Path

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"  # Haystack reads it once, on import.

from haystack import Document, Pipeline
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.telemetry import _telemetry

from dureader import Reader
from dureader.haystack import DuReaderReader

QUESTION = "保修期是多久？"
DOCUMENTS = [
    Document(content="😀整机的保修期为两年。人为损坏除外。", meta={"title": "保修"}),
    Document(content="除垢是每月一次的工作。"),
]


def test_it_answers_in_a_pipeline_as_the_reader_does(tiny_export):
    assert _telemetry.telemetry is None
    store = InMemoryDocumentStore(bm25_tokenization_regex=r"\w")
    store.write_documents(DOCUMENTS)
    pipeline = Pipeline()
    pipeline.add_component("retriever", InMemoryBM25Retriever(store))
    pipeline.add_component("reader", DuReaderReader(tiny_export, top_k=2))
    pipeline.connect("retriever.documents", "reader.documents")
    output = pipeline.run({"query": QUESTION}, include_outputs_from={"retriever"})

    retrieved = output["retriever"]["documents"]
    documents = [{"text": d.content, "title": d.meta.get("title")} for d in retrieved]
    wanted = Reader.load(tiny_export).answer(QUESTION, documents, 2)
    answers = output["reader"]["answers"]
    assert answers
    assert [(a.data, a.score) for a in answers] == [(a.text, a.score) for a in wanted.answers]
    assert output["reader"]["no_answer"] == wanted.no_answer
    for answer in answers:
        span = answer.document_offset
        assert answer.document.content[span.start : span.end] == answer.data


def test_a_saved_pipeline_loads_with_its_settings(tiny_export):
    pipeline = Pipeline()
    pipeline.add_component("reader", DuReaderReader(tiny_export, top_k=1))
    loaded = Pipeline.loads(pipeline.dumps(), allowed_modules=["dureader.haystack"])
    inputs = {"query": QUESTION, "documents": DOCUMENTS}
    assert len(loaded.run(inputs)["reader"]["answers"]) == 1
    assert loaded.run(inputs) == pipeline.run(inputs)


def test_documents_without_text_keep_the_others_in_place(tiny_export):
    component = DuReaderReader(tiny_export)
    assert component.run(QUESTION, [])["answers"] == []
    [answer] = component.run(QUESTION, [Document(), DOCUMENTS[0]], top_k=1)["answers"]
    assert answer.document is DOCUMENTS[0]


def test_the_examples_in_the_docs_run(tiny_export, monkeypatch, capsys):
    reader = Reader.load(tiny_export)
    monkeypatch.setattr(Reader, "load", lambda *arguments, **options: reader)
    page = (Path(__file__).parents[2] / "docs" / "ecosystem.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    from_haystack, from_function = capsys.readouterr().out.splitlines()
    assert from_haystack.split()[0] in "整机的保修期为两年。"
    answer = ast.literal_eval(from_function)
    assert "整机的保修期为两年。"[answer["start"] : answer["end"]] == answer["answer"] != ""
