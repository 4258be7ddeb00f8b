"""How the text arrives chooses nothing; what a request's options do. Texts are model-written."""

from dataclasses import replace
from itertools import islice

import pytest

from dureader import InputError, Reader
from dureader.data.questions import read_questions
from dureader.documents import Document
from dureader.retrieval import Index
from dureader.scoring import rouge_l
from dureader.text.sentences import sentences

NOTICES = [
    {"text": "游泳馆每天早上六点开门。", "id": "a", "city": "苏州", "url": "https://example.com/a"},
    {"text": "游泳馆每天早上八点开门。", "id": "b", "city": "无锡"},
]


@pytest.fixture(scope="module")
def web_questions(shared):
    file = shared / "data/dureader-demo/devset/search.dev.json"
    return [one for one in islice(read_questions(file), 12) if one.answers]


def placed(result):
    answers = [(a.document, a.start, a.end, a.section, round(a.score, 6)) for a in result.answers]
    return answers, round(result.no_answer, 6), result.yesno, result.entity_answers


@pytest.mark.parametrize("length", ["auto", "long"])
def test_strings_mappings_files_and_a_filter_give_one_result(built_in, web_questions, length):
    for question in web_questions[:3]:
        titled = [replace(one, id=n) for n, one in enumerate(question.documents)]
        for pages in (titled, [replace(one, title=None) for one in titled]):
            mappings = [{"text": one.text, "title": one.title, "id": one.id} for one in pages]
            files = [replace(one, name=f"{one.id}.txt") for one in pages]
            ways = [(mappings, None), (files, None), (files, {"path": "*"})]
            ways += [([one.text for one in pages], None)] * (pages is not titled)
            first, *others = (
                placed(built_in.answer(question.text, given, length=length, where=where))
                for given, where in ways
            )
            assert first[0] and all(other == first for other in others)


def test_one_web_page_gets_a_long_answer_like_several(built_in, web_questions):
    scores = []
    for question in web_questions:
        pairs = {one[i : i + 2] for one in question.answers for i in range(len(one))}
        page = max(question.documents, key=lambda one: sum(pair in one.text for pair in pairs))
        [answer] = built_in.answer(question.text, [page], 1, length="long").answers
        scores.append(rouge_l(answer.display_text, question.answers))
    assert sum(scores) / len(scores) > 0.4


def test_a_long_answer_from_pages_leaves_out_other_models(built_in):
    pages = [
        "TR-215烤箱的功率是1200瓦，预热很快。",
        "TR-210烤箱的功率是900瓦。TR-220烤箱的功率是1500瓦。",
        "烤箱的功率越大，预热越快。",
    ]
    answers = built_in.answer("TR-210烤箱的功率是多少", pages, length="long").answers
    assert answers[0].text == "TR-210烤箱的功率是900瓦。"
    assert not any("1200" in one.text or "1500" in one.text for one in answers)


def test_the_threshold_decides_only_whether_it_abstains(built_in):
    def ask(threshold):
        return built_in.answer("游泳馆的门票多少钱", NOTICES[:1], threshold=threshold)

    found = 1 - ask(0.5).no_answer
    assert [ask(t).abstains for t in (0, found, found + 1e-6, 1)] == [False, False, True, True]
    assert ask(0).answers == ask(1).answers
    assert (ask(0).parts, ask(1).parts) == (ask(0).answers[:1], [])


@pytest.mark.parametrize("threshold", [-0.1, 50, "0.5", None, True, float("nan")])
def test_a_threshold_is_a_chance(threshold):
    with pytest.raises(InputError, match="'threshold' must be a number from 0 to 1"):
        Reader.load("lead").answer("几点开门", NOTICES, threshold=threshold)


def test_the_fields_of_a_mapping_filter_it_and_give_its_address(built_in):
    for reader in (built_in, Reader.load("lead")):
        found = [
            reader.answer("游泳馆几点开门", NOTICES, where={"city": c}) for c in ("苏州", "无锡")
        ]
        assert [[(a.document, a.url) for a in one.answers] for one in found] == [
            [(0, "https://example.com/a")],
            [(1, None)],
        ]
        assert [one.note for one in found] == [None, None]


def test_a_filter_that_matches_nothing_says_so(built_in):
    for reader in (built_in, Reader.load("lead")):
        result = reader.answer("游泳馆几点开门", NOTICES, where={"city": "常州"})
        assert result.abstains and not result.answers
        assert "No document matches" in result.note


def test_no_filter_widens_a_view():
    index = Index.of([Document("六点开门", id="hr/a"), Document("八点开门", id="public/b")])
    view = index.within({"path": "public/*"})
    assert [hit.id for hit in view.search("开门", where={"path": "*"})] == ["public/b"]
    assert view.retrieve("开门", where={"path": "hr/*"}) == []
    assert len(index.search("开门")) == 2


def test_a_data_sets_labels_never_reach_the_reader(web_questions):
    assert not any(one.fields for question in web_questions for one in question.documents)


def test_tick_boxes_belong_to_the_line_that_they_answer():
    text = "是否需要住宿？\n☑是 □否\n是否自驾\n□是 ☑否\n请签名。再交回。"
    assert [text[a:b] for a, b in sentences(text)] == [
        "是否需要住宿？\n☑是 □否",
        "是否自驾\n□是 ☑否",
        "请签名。",
        "再交回。",
    ]
