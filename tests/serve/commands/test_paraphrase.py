import json

import pytest
from click.testing import CliRunner

from dureader.data.questions import read_questions
from serve.cli import main

# Model-written. The stand-in's English is the text between marks, and its Chinese has these edits.
EDITS = {"保修期为": "的质保期是", "按住电源键": "先按下电源按钮", "1937": "1973", "好": "很好很好"}
MANUAL = "你好。\n\n整机保修期为两年。\n按住电源键三秒即可开机。"
RECORDS = [
    {"question": "保修多久", "documents": ["两年前。", MANUAL], "answer_offsets": [[1, 11, 13]]},
    {"question": "怎么开机", "documents": [MANUAL], "answers": ["按住电源键三秒即可开机"]},
    {"question": "哪年建成", "documents": ["桥建于1937年。"], "answers": ["1937年"]},
    {"question": "谁", "documents": ["不必翻译。"]},
]


def translate(request):
    instruction, text = (message["content"] for message in request["messages"])
    if "English" in instruction:
        return f"EN({text})"
    for old, new in EDITS.items():
        text = text.replace(old, new)
    return text.removeprefix("EN(").removesuffix(")")


@pytest.fixture
def run(endpoint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.json").write_text("\n".join(map(json.dumps, RECORDS)))
    endpoint.reply = translate
    command = ["paraphrase", "train.json", "--llm", endpoint.url, "--llm-model", "m", "-o"]
    return lambda out="more.json": CliRunner().invoke(main, [*command, out])


def test_answers_are_found_again_in_their_own_paragraph_or_dropped(run, endpoint, tmp_path):
    done = run()
    assert "kept 2 of 4" in done.stderr
    assert "1 (answer_lost)" in done.stderr
    assert "1 (no_answer)" in done.stderr
    warranty, start = read_questions(tmp_path / "more.json")
    text = "你很好很好。\n\n整机的质保期是两年。\n先按下电源按钮三秒即可开机。"
    assert [one.text for one in warranty.documents] == ["两年前。", text]
    assert warranty.answer_offsets == ((1, 15, 17),)
    assert (warranty.text, warranty.answers, warranty.id) == ("保修多久", ("两年",), "1-paraphrase")
    assert start.answers == ("按下电源按钮三秒即可开机",)
    assert len(endpoint.requests) == 2 * 5  # Each distinct paragraph, there and back.
    assert not list(tmp_path.glob("*.replies"))


def test_after_a_refusal_nothing_is_sent_twice(run, endpoint, tmp_path):
    endpoint.reply = lambda request: 401 if len(endpoint.requests) > 3 else translate(request)
    done = run()
    assert (done.exit_code, "status 401" in done.stderr) == (1, True)
    assert not (tmp_path / "more.json").exists()
    endpoint.reply = translate
    assert run().exit_code == 0
    assert len(endpoint.requests) == 2 * 5 + 1


def test_nothing_is_sent_for_a_bad_file_and_no_users_file_is_replaced(run, endpoint, tmp_path):
    (tmp_path / "mine.json").write_text(json.dumps(RECORDS[0]))
    assert [run(out).exit_code for out in ("train.json", "mine.json")] == [1, 1]
    with (tmp_path / "train.json").open("a") as file:
        file.write('\n{"question": 1}')
    assert "line 5" in run().stderr
    assert not endpoint.requests
