import os

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"  # Haystack reads it once, on import.

import docx
import pytest
from haystack import Document, Pipeline
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.components.writers import DocumentWriter
from haystack.dataclasses import ByteStream
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.telemetry import _telemetry

from dureader import Reader
from dureader.files import extract
from dureader.haystack import DuReaderConverter, DuReaderRanker, DuReaderReader
from tests.dureader.files.makers import drawn_pdf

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
        assert (
            answer.context[answer.context_offset.start : answer.context_offset.end] == answer.data
        )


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


MANUAL = (
    """---
team: 售后
tags: [家电, 保修]
---
# 洗衣机

整机保修期为三年。

# 冰箱

整机保修期为五年。

# 运费

<table><tr><th>区域</th><th>城市</th><th>首重</th><th>续重</th></tr>
<tr><td rowspan="2">华东</td><td>杭州</td><td>8元</td><td>2元</td></tr>
<tr><td>苏州</td><td>9元</td><td>3元</td></tr></table>

# 规定

第一条 """
    + "退换的商品应当保持完好。" * 30
)


def saved_and_loaded(pipeline):
    return Pipeline.loads(pipeline.dumps(), allowed_modules=["dureader.haystack"])


@pytest.mark.parametrize("unit", ["passage", "document"])
def test_files_go_through_a_store_and_keep_their_structure(tmp_path, caplog, unit):
    (tmp_path / "手册.md").write_text(MANUAL, encoding="utf-8")
    (tmp_path / "坏.pdf").write_bytes(b"%PDF")
    store = InMemoryDocumentStore(bm25_tokenization_regex=r"\w")
    indexing, asking = Pipeline(), Pipeline()
    indexing.add_component("files", DuReaderConverter(unit))
    indexing.add_component("writer", DocumentWriter(store))
    indexing.connect("files", "writer")
    saved_and_loaded(indexing).run({"sources": [tmp_path], "meta": {"shelf": 1}})
    assert "坏.pdf" in caplog.text
    (whole,) = extract("手册.md", MANUAL.encode())
    assert store.count_documents() == (1 if unit == "document" else 6)
    for one in store.filter_documents():
        assert one.content.endswith(whole.text[one.meta["start"] : one.meta["end"]])
        assert (one.meta["file_path"], one.meta["team"], one.meta["shelf"]) == (
            "手册.md",
            "售后",
            1,
        )
        assert all(isinstance(value, str | int) for value in one.meta.values())

    asking.add_component("retriever", InMemoryBM25Retriever(store))
    asking.add_component("ranker", DuReaderRanker(top_k=3))
    asking.add_component("reader", DuReaderReader())
    asking.connect("retriever.documents", "ranker.documents")
    asking.connect("ranker.documents", "reader.documents")
    asking = saved_and_loaded(asking)
    for query, wanted, section in [
        ("冰箱的保修期是多久", "五年", ["冰箱"]),
        ("华东苏州的续重是多少", "3元", ["运费", "续重"]),
    ]:
        output = asking.run({"query": query, "length": "short"})["reader"]
        best = output["answers"][0]
        assert (wanted in best.data, output["abstains"]) == (True, False)
        assert (best.meta["section"][0], best.meta["section"][-1]) == (section[0], section[-1])


def test_the_threshold_decides_whether_there_are_parts():
    reader = DuReaderReader("fast")
    shown, refused = (reader.run(QUESTION, DOCUMENTS, threshold=one) for one in (0, 1))
    assert shown["parts"] == shown["answers"][:1] != []
    assert (refused["abstains"], refused["parts"]) == (True, [])


def test_an_edited_text_loses_its_stored_structure():
    record = '{"id": 7, "text": "整机的保修期为两年。", "page": 3}'.encode()
    streams = [ByteStream(record, {"file_path": "记录.jsonl"})]
    (document,) = DuReaderConverter().run(streams)["documents"]
    edited = Document(content="新规：电池的保修期是九个月，自购买之日起计算。", meta=document.meta)
    (answer,) = DuReaderReader("fast").run(QUESTION, [edited], 1, "long")["answers"]
    assert answer.data == edited.content
    assert (answer.meta["answer_page_number"], document.meta["source_id"]) == (3, "7")


def test_files_of_one_name_get_ids_of_their_own(tmp_path):
    folders = [tmp_path / team for team in ("hr", "sales")]
    for folder in folders:
        folder.mkdir()
        (folder / "须知.txt").write_text(f"{folder.name}九点上班。", encoding="utf-8")
    files = [folder / "须知.txt" for folder in folders]
    streams = [ByteStream.from_file_path(one, meta={"file_path": str(one)}) for one in files]
    for sources in (folders, files, streams):
        documents = DuReaderConverter().run(sources)["documents"]
        assert [one.meta["source_id"] for one in documents] == ["须知.txt", "sales/须知.txt"]


def test_a_stream_without_a_name_is_known_by_its_type_or_its_contents(tmp_path):
    text, word = "台灯的保修期为三年。", docx.Document()
    word.add_paragraph(text)
    word.save(tmp_path / "a.docx")
    (tmp_path / "a.pdf").write_bytes(drawn_pdf([text]))
    (tmp_path / "a.txt").write_text(text, encoding="gb18030")
    streams = [ByteStream.from_file_path(file) for file in tmp_path.iterdir()]
    streams.append(ByteStream(f"<p>{text}</p>".encode(), mime_type="text/html"))
    documents = DuReaderConverter("document").run(streams)["documents"]
    assert [one.content.strip() for one in documents] == [text] * 4
    assert len({one.meta["source_id"] for one in documents}) == 4


def test_the_ranker_scores_any_number_of_documents_and_changes_none():
    others = [Document(content=f"仓库{number}存放零件。") for number in range(40)]
    documents = [*others, Document(), DOCUMENTS[0], DOCUMENTS[0]]
    ranker = DuReaderRanker("fast")
    ranked = ranker.run(QUESTION, documents, top_k=99)["documents"]
    assert [ranked[0].id, ranked[-1].content, len(ranked)] == [DOCUMENTS[0].id, None, 42]
    assert sum(one.score for one in ranked) == pytest.approx(1)
    assert all(one.score > 0 for one in ranked[:-1])
    assert {one.score for one in documents} == {None}
    assert ranker.run(QUESTION, [])["documents"] == []
