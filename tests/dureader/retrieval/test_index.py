import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.retrieval import write_collection
from dureader import InputError, Reader
from dureader.data.questions import read_questions
from dureader.files import extract
from dureader.retrieval import Index, build_index
from dureader.retrieval.ranking import RETRIEVERS
from tests.dureader.files.makers import MANUAL, drawn_pdf

FILLER = "这一段讲的是别的事情，与问题没有任何关系。"


def index_of(folder, texts, retriever=None):
    build_index([write_collection(folder / "texts.jsonl", texts)], folder / "index", retriever)
    return Index.load(folder / "index")


@pytest.mark.parametrize("retriever", RETRIEVERS)
def test_small_and_odd_collections(tmp_path, retriever):
    index = index_of(tmp_path, ["<p>电脑型号是X100。</p>"], retriever)
    for question in ("電腦", "ｘ 100", "电脑\ud800😀"):
        assert [hit.id for hit in index.search(question, 50)] == [0]
    for question in ("冰箱", "？", "p"):
        assert index.search(question) == index.retrieve(question) == []
    assert index_of(tmp_path, ["……", ""], retriever).search("电脑") == []


def test_a_long_file_is_listed_once_and_crowds_out_no_other(tmp_path):
    index = index_of(tmp_path, ["除垢，除垢。" * 5000, FILLER * 9 + "除垢。", FILLER])
    assert [hit.id for hit in index.search("除垢", 2)] == [0, 1]


def test_equal_scores_keep_the_collection_order(tmp_path):
    assert [hit.id for hit in index_of(tmp_path, ["除垢"] * 50).search("除垢", 3)] == [0, 1, 2]


def test_a_title_is_searched_and_a_lone_surrogate_is_stored(tmp_path):
    record = {"id": "a\ud800", "title": "咖啡机", "text": "保修\ud800两年。"}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    build_index([tmp_path / "a.jsonl"], tmp_path / "index")
    [passage] = Index.load(tmp_path / "index").retrieve("咖啡机")
    assert (passage.id, passage.text) == (record["id"], record["text"])


def test_retrieved_passages_bring_their_neighbours_and_never_overlap(tmp_path):
    text = FILLER * 200 + "除垢。" + FILLER * 30 + "除垢。" + FILLER * 200 + "除垢用白醋。"
    last, middle = index_of(tmp_path, [FILLER, text, FILLER]).retrieve("除垢用白醋")
    assert last.text.endswith("白醋。")
    assert middle.text.count("除垢") == 2
    assert FILLER * 10 + "除垢。" + FILLER * 30 + "除垢。" + FILLER * 10 in middle.text
    assert 0 < middle.start < middle.start + len(middle.text) < last.start
    for passage in (last, middle):
        assert text[passage.start :].startswith(passage.text)


def test_answers_are_placed_in_the_whole_file(tmp_path, tiny_export):
    data = drawn_pdf(*[[FILLER] * 30] * 8, [MANUAL[4]])
    (tmp_path / "docs" / "sub").mkdir(parents=True)
    (tmp_path / "docs" / "sub" / "manual.pdf").write_bytes(data)
    build_index([tmp_path / "docs"], tmp_path / "index")
    index, reader = Index.load(tmp_path / "index"), Reader.load(tiny_export)
    [source] = extract("manual.pdf", data)
    assert index.retrieve("白醋", 1)[0].start > 0
    answers = index.answer(reader, "白醋", 5).answers
    assert answers
    for answer in answers:
        assert answer.text == source.text[answer.start : answer.end]
        assert (answer.id, answer.title) == ("sub/manual.pdf", "manual")
        assert answer.page == source.page_at(answer.start) > 2
    assert index.answer(reader, "冰箱").abstains


def test_threads_share_an_index(tmp_path):
    index, questions = index_of(tmp_path, MANUAL), ["保修期", "除垢", "水箱"] * 30
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(index.search, questions)) == list(map(index.search, questions))


@pytest.mark.parametrize(
    ("question", "top_k", "field"),
    [(" ", 1, "question"), (None, 1, "question"), ("水", 0, "top_k")],
)
def test_bad_arguments_are_named(tmp_path, question, top_k, field):
    with pytest.raises(InputError, match=field):
        index_of(tmp_path, MANUAL).search(question, top_k)


def test_recall_on_cmrc_dev(tmp_path, shared):
    splits = [list(read_questions(path)) for path in sorted(shared.glob("data/cmrc2018/*.json"))]
    contexts = list(dict.fromkeys(q.documents[0].text for split in splits for q in split))
    index, dev = index_of(tmp_path, contexts), splits[0]
    found = [q.documents[0].text in [contexts[hit.id] for hit in index.search(q.text)] for q in dev]
    assert len(found) == 3219
    assert sum(found) / len(found) >= 0.95
