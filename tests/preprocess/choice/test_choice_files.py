import json
from collections import Counter

import pytest

from dureader.errors import InputError
from preprocess.choice import read_choice_questions
from preprocess.choice.cloze import read_cloze

STORY = "1 ||| 老虎 追 狐狸 。\n2 ||| 狐狸 跑 进 森林 。\n"
CLOZE = STORY + "3 ||| XXXXX 跑 了 。 ||| 狐狸\n"
ITEM = {"question": "谁跑了？", "choice": ["老虎", "那只狐狸"], "answer": "那只狐狸"}


def read(tmp_path, content, name="set.txt"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_choice_questions(tmp_path / name)


def c3(**changes):
    return json.dumps([[["老虎追狐狸。", "狐狸跑了。"], [ITEM | changes], "1"]], ensure_ascii=False)


def test_the_candidates_are_the_passages_nouns_whatever_the_answer(tmp_path):
    [item] = read(tmp_path, CLOZE)
    assert item.question == ["xxxxx", "跑", "了", "。"]
    assert (item.candidates, item.label) == ([["老虎"], ["狐狸"], ["森林"]], 1)
    [other] = read(tmp_path, CLOZE.replace("||| 狐狸\n", "||| 兔子\n"))
    assert (other.candidates, other.label) == (item.candidates, None)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLOZE.replace("\n", "\r\n"),
        CLOZE.replace("\n", "\n\n").rstrip(),
        CLOZE.replace(" ||| ", "|||").replace("XXXXX ", "xxxxx"),
        CLOZE.replace("|||", "｜｜｜").replace(" ", "\u3000"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, text):
    assert read(tmp_path, text) == read(tmp_path, CLOZE)


def test_answers_may_stand_in_a_file_beside_the_questions(tmp_path):
    text = STORY + "<qid_0> ||| XXXXX 跑 了 。\n"
    with pytest.raises(InputError, match=r"set\.answer, which is missing"):
        read(tmp_path, text, "set.doc_query")
    (tmp_path / "set.answer").write_text("<qid_0> ||| 狐狸\n", encoding="utf-8")
    assert read(tmp_path, text, "set.doc_query") == read(tmp_path, CLOZE)
    with pytest.raises(InputError, match=r"line 3: set\.answer has no line for <qid_7>"):
        read(tmp_path, text.replace("qid_0", "qid_7"), "set.doc_query")


def test_an_empty_query_is_skipped_aloud(tmp_path, capsys):
    assert read(tmp_path, STORY + "3 |||  ||| 狐狸\n" + CLOZE) == read(tmp_path, CLOZE)
    assert "line 3: the query is empty" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no questions"),
        ("老虎追狐狸。", "line 1: expected 'NUMBER"),
        ("甲 ||| 老虎", "line 1: a line must start with its number"),
        (STORY, "last passage has no query"),
        (STORY + CLOZE, "line 3: a new passage starts"),
        (CLOZE.replace("XXXXX", "它"), "line 3: the query needs one blank"),
        (CLOZE.replace("||| 狐狸\n", "|||\n"), "line 3: the answer must be one word"),
        ("1 ||| XXXXX ||| 狐狸", "no passage"),
        (CLOZE.encode("gb18030"), "line 1: not UTF-8"),
    ],
)
def test_a_broken_cloze_file_names_its_fault(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_shortening_keeps_the_blank_and_drops_candidates_that_are_cut(tmp_path):
    text = STORY + "3 ||| 狐狸 和 XXXXX 是 朋友\n4 ||| 狐狸 和 XXXXX 是 朋友 ||| 老虎\n"
    short = read(tmp_path, text)[0].shortened(5, 3)
    assert (short.passage[2], short.question) == ("xxxxx", ["和", "xxxxx", "是"])
    assert (short.candidates, short.label) == ([["狐狸"], ["朋友"]], None)


def test_multiple_choice(tmp_path):
    [item] = read(tmp_path, "\ufeff" + c3(), "set.JSON")
    assert "".join(item.passage) == "老虎追狐狸。狐狸跑了。"
    assert (["".join(option) for option in item.candidates], item.label) == (ITEM["choice"], 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"data": []}', "a JSON list of"),
        ('{"question": 1}\n{"question": 2}', "a JSON list of"),
        ('[["文", [], "1"]]', "record 1: a multiple-choice file"),
        (c3(answer="B"), "record 1, question 1: the answer 'B' is not one of"),
        (c3(choice="老虎"), "record 1, question 1: expected"),
        (c3(question=" "), "is empty"),
        (c3().encode("gb18030"), "UTF-8"),
    ],
)
def test_a_broken_multiple_choice_file_names_its_fault(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, "set.json")


def test_the_published_files(shared):
    counts = {"cloze.valid.doc_query": 2000, "cft.test.auto": 2706, "cft.test.human": 1953}
    assert {name: len(list(read_cloze(shared / "data/cloze" / name))) for name in counts} == counts
    dev = read_choice_questions(shared / "data/c3/c3-m-dev.json")
    assert Counter(len(item.candidates) for item in dev) == {4: 1669, 3: 152, 2: 170}
    assert Counter(item.label for item in dev) == {0: 527, 1: 524, 2: 501, 3: 439}
