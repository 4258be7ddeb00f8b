import json

import pytest
from click.testing import CliRunner

from serve.cli import main

GOOD = '{"question_id": "b", "question": "首都在哪", "documents": ["<p>北京</p>"]}\n'


@pytest.fixture
def predict(tiny_export, tmp_path):
    def predict(text, *options):
        (tmp_path / "in.json").write_text(text, encoding="utf-8")
        arguments = ["predict", tmp_path / "in.json", "--model", tiny_export, *options]
        return CliRunner().invoke(main, [str(argument) for argument in arguments])

    return predict


def test_each_question_gets_a_line_in_order_even_without_text(predict):
    done = predict(GOOD * 40 + '{"question": "谁\\ud800", "documents": []}\n')
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(x["question_id"], x["answers"]) for x in lines] == [("b", ["北京"])] * 40 + [
        (41, [""])
    ]
    assert list(lines[0]) == [
        "question_id",
        "question_type",
        "answers",
        "yesno_answers",
        "entity_answers",
    ]


def test_nothing_that_comes_from_the_answer_reaches_a_prediction(predict, shared):
    file = shared / "data" / "dureader-demo" / "devset" / "search.dev.json"
    lines = file.read_text(encoding="utf-8").split("\n")[:25]
    bare = [
        {name: record[name] for name in ("question_id", "question_type", "question")}
        | {"documents": [{k: d[k] for k in ("title", "paragraphs")} for d in record["documents"]]}
        for record in map(json.loads, lines)
    ]
    assert all(name in lines[0] for name in ("is_selected", "most_related_para", "answer_spans"))
    published = predict("\n".join(lines)).stdout
    assert published.count("\n") == 25
    assert predict("\n".join(map(json.dumps, bare))).stdout == published


def test_a_broken_line_gives_one_message_and_no_predictions(predict, tmp_path):
    (tmp_path / "out.json").write_text("earlier")
    for options in ([], ["-o", tmp_path / "out.json"]):
        done = predict(GOOD * 40 + GOOD[:30], *options)
        assert (done.exit_code, done.stdout) == (1, "")
        [message] = done.stderr.splitlines()
        assert "in.json, line 41: not valid JSON" in message
    assert (tmp_path / "out.json").read_text() == "earlier"


def test_an_empty_file_is_refused(predict):
    done = predict("\n")
    assert done.exit_code == 1
    assert "in.json: no questions" in done.stderr


def test_the_input_is_not_overwritten(predict, tmp_path):
    assert "is the input file" in predict(GOOD, "-o", tmp_path / "in.json").stderr
    assert (tmp_path / "in.json").read_text(encoding="utf-8") == GOOD


def test_an_id_that_two_questions_share_is_pointed_out(predict):
    unnamed = GOOD.replace('"question_id": "b", ', "")
    assert "have the id 2" in predict(GOOD.replace('"b"', "2") + unnamed).stderr
    assert predict(GOOD + unnamed).stderr == ""


def test_references_that_look_like_predictions_are_not_replaced(predict, tmp_path):
    references, out = tmp_path / "references.json", tmp_path / "out.json"
    references.write_text(text := predict(GOOD).stdout, encoding="utf-8")
    assert "is in the way" in predict(GOOD * 2, "-o", references).stderr
    assert references.read_text(encoding="utf-8") == text
    assert [predict(GOOD, "-o", out).exit_code for _ in range(2)] == [0, 0]
    out.write_text(corrected := text.replace("北京", "北京市"), encoding="utf-8")
    assert "is in the way" in predict(GOOD, "-o", out).stderr
    assert out.read_text(encoding="utf-8") == corrected
