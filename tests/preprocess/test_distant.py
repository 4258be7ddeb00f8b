import json

import pytest
from click.testing import CliRunner

from benchmarks.retrieval import write_collection
from dureader import InputError
from dureader.data.questions import read_questions
from dureader.retrieval import Index, build_index
from preprocess.distant import DROP_REASONS, supervise
from serve.cli import main

TEXTS = [
    "电源线长12米。" + "——" * 40 + "。咖啡机于2012年上市，重3.12千克，整机保修12个月。",
    "上海的门店在每周一休息。",
    "热水器须每年清洗。" + "——" * 40 + "。红色。",
]
KEPT = {"question": "咖啡机保修几个月？", "answers": ["１２"]}
DROPPED = {
    "no_question": {"question": "", "answers": ["两年"]},
    "no_answer": {"question": "咖啡机多重？", "answers": [" "]},
    "nothing_retrieved": {"question": "冰箱？", "answers": ["两年"]},
    "answer_not_found": {"question": "咖啡机哪年上市？", "answer": "201"},
    "name_missing": {"question": "北京的门店哪天休息？", "answers": ["周一"]},
    "no_context": {"question": "热水器", "answers": ["红色"]},
}


@pytest.fixture
def folder(tmp_path):
    build_index([write_collection(tmp_path / "texts.jsonl", TEXTS)], tmp_path / "index")
    return tmp_path


def pairs_file(folder, *pairs):
    (folder / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    return folder / "pairs.jsonl"


def test_the_occurrence_among_the_question_s_words_is_labelled(folder):
    supervise(pairs_file(folder, KEPT), Index.load(folder / "index"), folder / "train.jsonl")
    [question] = read_questions(folder / "train.jsonl")
    [(document, start, end)] = question.answer_offsets
    assert (question.text, question.answers) == (KEPT["question"], ("１２",))
    assert question.documents[document].text[start - 2 : end + 2] == "保修12个月"


def test_the_command_counts_every_drop_by_reason(folder):
    assert DROPPED.keys() == DROP_REASONS.keys()
    arguments = [pairs_file(folder, *DROPPED.values(), KEPT), "--index", folder / "index"]
    result = CliRunner().invoke(main, ["supervise", *map(str, arguments), "-o", f"{folder}/out"])
    assert result.exit_code == 0, result.output
    assert "kept 1 of 7" in result.stderr
    for line, (reason, pair) in enumerate(DROPPED.items(), 1):
        assert f"Dropped 1 ({reason})" in result.stderr
        assert f"line {line}: dropped ({reason}): {pair['question']!r}" in result.stderr
    assert [question.id for question in read_questions(folder / "out")] == [7]


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([KEPT, {"question": "谁？"}], "line 2: the field 'answers' is missing"),
        ([KEPT, {"answers": ["甲"]}], "line 2: 'question'"),
        ([DROPPED["answer_not_found"]], "no pair could be labelled.*1 answer_not_found"),
    ],
)
def test_a_failure_leaves_the_old_output(folder, pairs, cause):
    supervise(pairs_file(folder, KEPT), Index.load(folder / "index"), folder / "out")
    old = (folder / "out").read_bytes()
    with pytest.raises(InputError, match=cause):
        supervise(pairs_file(folder, *pairs), Index.load(folder / "index"), folder / "out")
    assert (folder / "out").read_bytes() == old


def test_the_input_is_never_overwritten(folder):
    pairs = pairs_file(folder, KEPT)
    with pytest.raises(InputError, match="is the input"):
        supervise(pairs, Index.load(folder / "index"), pairs)
