import json

import pytest
from click.testing import CliRunner

from serve.cli import main

MANUAL = (
    "# 保修\n\n屏幕的保修期是两年。\n\n电池的保修期是六个月。\n\n# 发票\n\n发票在订单页下载。\n"
)


@pytest.fixture
def manual(tmp_path):
    (tmp_path / "docs").mkdir()
    (file := tmp_path / "docs" / "手册.md").write_text(MANUAL, encoding="utf-8")
    return file


def chat(typed, *arguments):
    return CliRunner().invoke(main, ["chat", "--model", "fast", *map(str, arguments)], input=typed)


def replies(done):
    assert done.exit_code == 0, done.output
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_follow_up_leans_on_the_last_turn_until_a_new_start(manual):
    typed = "屏幕的保修期是多久？\n那电池呢？\n/NEW\n那电池呢？\n/quit\n发票在哪下载\n"
    _, second, third = replies(chat(typed, manual, "--json"))
    assert second["question"] == "电池的保修期是多久"
    assert "六个月" in second["answers"][0]["text"]
    assert third["question"] == "那电池呢？"


def test_people_see_how_a_turn_was_read_and_no_prompt_when_piped(manual, tmp_path):
    CliRunner().invoke(main, ["index", str(manual.parent), "--out", str(tmp_path / "index")])
    done = chat("屏幕的保修期是多久？\n那电池呢？", "--index", tmp_path / "index")
    assert done.stdout.count("(Read as: 电池的保修期是多久)\n") == done.stdout.count("Read as") == 1
    assert not done.stdout.startswith(">")


def test_lines_as_people_save_them(manual):
    clean = replies(chat("屏幕的保修期是多久？\n那电池呢？\n", manual, "--json"))
    saved = "\ufeff屏幕的保修期是多久？\r\n\r\n  那电池呢？ \r\n".encode()
    assert replies(chat(saved, manual, "--json")) == clean


def test_a_line_past_the_limit_does_not_end_the_conversation(manual):
    done = chat(f"屏幕的保修期是多久？\n{'长' * 20_001}\n那电池呢？\n", manual, "--json")
    assert replies(done)[1]["question"] == "电池的保修期是多久"
    assert "the limit is 20,000" in done.stderr


def test_the_language_model_is_asked_the_whole_question(manual, endpoint):
    endpoint.reply = {"text": "六个月。", "quotes": ["电池的保修期是六个月"]}
    llm = ["--llm", endpoint.url, "--llm-model", "small"]
    last = replies(chat("屏幕的保修期是多久？\n那电池呢？\n", manual, "--json", *llm))[-1]
    assert last["generated"]["text"] == "六个月。"
    assert "电池的保修期是多久" in str(endpoint.requests[-1])


def test_it_needs_files_or_an_index():
    done = chat("")
    assert done.exit_code == 1
    assert "give either files and folders" in done.stderr


def test_a_glossary_puts_the_question_in_the_documents_words(manual, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("电芯,电池\n", encoding="utf-8")
    (reply,) = replies(chat("电芯的保修期是多久\n", manual, "--json", "--glossary", terms))
    assert reply["question"] == "电池的保修期是多久"
    assert "cannot read the glossary" in chat("", manual, "--glossary", tmp_path / "no.csv").output
