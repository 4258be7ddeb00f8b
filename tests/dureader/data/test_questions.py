import gzip
import json
import zipfile

import pytest

from dureader import InputError
from dureader.data.predictions import prediction_line, punctuated
from dureader.data.questions import read_questions
from dureader.documents import Document
from dureader.records import Question

RECORDS = [
    {
        "question_id": 7,
        "question": "鲸是鱼吗",
        "question_type": "YES_NO",
        "documents": [{"title": "鲸", "paragraphs": ["不是。", "它用肺\u2028呼吸😀"]}],
        "answers": ["不是"],
    },
    {"question": "首都在哪", "documents": ["北京"]},
]
QUESTIONS = [
    Question(
        7,
        "鲸是鱼吗",
        (Document("不是。\n它用肺\u2028呼吸😀", "鲸"),),
        "YES_NO",
        ("不是",),
        length="long",
    ),
    Question(2, "首都在哪", (Document("北京"),)),
]
FIRST, SECOND = (json.dumps(record, ensure_ascii=False) for record in RECORDS)
CLEAN = f"{FIRST}\n{SECOND}\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="questions.json"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_questions(tmp_path / name))

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.strip(),
        "\ufeff" + CLEAN,
        f"\ufeff{FIRST}\n\ufeff{SECOND}",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        f"\n \n{FIRST}\n\n\t\n{SECOND}\n\n",
        CLEAN.replace("YES_NO", "yes_no"),
        CLEAN.replace("YES_NO", "Yes/No"),
        CLEAN.replace('["不是"]', '"不是"'),
        CLEAN.replace(": 7", ": 7.0"),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
    ],
    ids=lambda content: "",
)
def test_ways_of_saving_a_file_change_nothing(read, content):
    assert read(content) == QUESTIONS


def test_archives_are_read_in_place(read, tmp_path):
    assert read(gzip.compress(CLEAN.encode()), "questions.json.GZ") == QUESTIONS
    with zipfile.ZipFile(tmp_path / "q.zip", "w") as archive:
        archive.writestr("q.json", CLEAN)
        archive.writestr("__MACOSX/._q.json", b"\xff")
    assert list(read_questions(tmp_path / "q.zip")) == QUESTIONS
    with pytest.raises(InputError, match=r"cut\.gz: the archive is damaged or cut short"):
        read(gzip.compress(CLEAN.encode())[:-20], "cut.gz")


def test_a_string_id_is_written_back_as_it_came(read):
    question = read(FIRST.replace(": 7", ': "007"'))[0]
    assert json.loads(prediction_line(question, "不是", "No")) == {
        "question_id": "007",
        "question_type": "YES_NO",
        "answers": ["不是"],
        "yesno_answers": ["No"],
        "entity_answers": [[]],
    }


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (SECOND[:-5], "not valid JSON"),
        ("[" * 100_000, "not readable JSON"),
        ("3", "expected a JSON object"),
        ('{"documents": []}', "the field 'question' is missing"),
        ('{"question": "谁"}', "the field 'documents' is missing"),
        ('{"question": 1, "documents": []}', "'question' must be a string"),
        ('{"question": "谁", "documents": "他"}', "'documents' must be a list"),
        ('{"question": "谁", "documents": [{}]}', "documents[0] needs 'text' or 'paragraphs'"),
        (FIRST.replace('"不是。"', "1"), "documents[0].paragraphs must be a list of strings"),
        (FIRST.replace("YES_NO", "WHY"), "'question_type' is 'WHY'"),
        (FIRST.replace(": 7", ": [7]"), "'question_id' must be a string or an integer"),
        (FIRST.replace('["不是"]', "[{}]"), "'answers' must be a list of strings"),
        (SECOND[:-1] + ', "answer_offsets": [[0, 0, 3]]}', "'answer_offsets' holds [0, 0, 3]"),
        (SECOND.encode("gbk"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named_with_its_file_and_cause(read, line, cause):
    with pytest.raises(InputError) as caught:
        read(f"{FIRST}\n\n".encode() + (line.encode() if isinstance(line, str) else line))
    assert f"questions.json, line 3: {cause}" in str(caught.value)


def squad(*qas):
    return {"version": "1", "data": [{"paragraphs": [{"context": "2008北京，北京", "qas": qas}]}]}


@pytest.mark.parametrize("indent", [None, 1])
def test_squad_offsets_move_to_the_nearest_real_occurrence(read, indent):
    answers = [("北京", 6), ("北京", -1), (2008, 0), ("上海", 0)]
    item = {
        "id": "A",
        "question": "哪",
        "answers": [{"text": t, "answer_start": s} for t, s in answers],
    }
    [question] = read(json.dumps(squad(item), indent=indent))
    assert question.squad
    assert question.answers == ("北京", "北京", "2008", "上海")
    assert question.answer_offsets == ((0, 7, 9), (0, 4, 6), (0, 0, 4))


@pytest.mark.parametrize("written", [float, str])
def test_a_whole_number_may_be_written_with_a_point_or_as_text(read, written):
    item = {"question": "哪", "answers": [{"text": "北京", "answer_start": written(7)}]}
    assert read(json.dumps(squad(item)))[0].answer_offsets == ((0, 7, 9),)

    document = {"text": "在北京", "id": written(5), "page": written(3)}
    record = {"question": "哪", "documents": [document], "answer_offsets": [[0, written(1), 3]]}
    [question] = read(json.dumps(record))
    assert question.answer_offsets == ((0, 1, 3),)
    assert (str(question.documents[0].id), question.documents[0].page) == ("5", 3)


def test_a_missing_squad_field_is_named_with_its_place(read):
    with pytest.raises(InputError, match=r"data\[0\].paragraphs\[0\].*'question' is missing"):
        read(json.dumps(squad({"id": "A"})))


@pytest.mark.parametrize(
    ("text", "submitted"),
    [
        ("是的,8:30开,共1,000元;见下!!", "是的，8:30开，共1,000元；见下！！"),
        ("选A,或B(可选);按Ctrl+C, 用f(x),好", "选A，或B(可选)；按Ctrl+C， 用f(x)，好"),
        *((code, code) for code in ("a+(b)?", "正则a+(b)?表示", "运行 exit();", "a ? b : c")),
    ],
)
def test_predictions_take_chinese_punctuation_only_beside_chinese(text, submitted):
    assert punctuated(text) == submitted


def test_records_without_ids_are_numbered_through_a_whole_archive(tmp_path):
    line = '{"question": "谁", "documents": []}\n'
    with zipfile.ZipFile(tmp_path / "q.zip", "w") as archive:
        archive.writestr("a.json", line * 2)
        archive.writestr("b.json", f"[{line}]")
    assert [question.id for question in read_questions(tmp_path / "q.zip")] == [1, 2, 3]


def test_a_file_that_ends_inside_a_character_is_called_cut_short(read):
    with pytest.raises(InputError, match="line 2: the file is cut short"):
        read(f'{FIRST}\n{{"question": "谁'.encode()[:-1])
