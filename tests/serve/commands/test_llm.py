import json

import pytest
from click.testing import CliRunner

from serve.cli import main


@pytest.fixture
def ask(tmp_path, endpoint):
    file = tmp_path / "假期.txt"
    file.write_text("员工的婚假为13天。", encoding="utf-8")

    def run(*options):
        return CliRunner().invoke(main, ["ask", "婚假几天", str(file), "--model", "fast", *options])

    return run


def test_ask_shows_the_written_answer_and_its_quote(ask, endpoint):
    endpoint.reply = {"text": "十三天\x1b[J。", "quotes": ["婚假为13天"]}
    llm = ["--llm", endpoint.url, "--llm-model", "small"]
    assert "十三天" not in ask().stdout
    assert endpoint.requests == []
    assert "  十三天 [J。\n  > 婚假为13天\n" in ask(*llm).stdout
    quote = json.loads(ask(*llm, "--json").stdout)["generated"]["quotes"][0]
    assert (quote["start"], quote["end"]) == (3, 9)


def test_ask_still_answers_and_says_why_nothing_was_written(ask, endpoint):
    endpoint.reply = 429
    done = ask("--llm", endpoint.url, "--llm-model", "small")
    assert (done.exit_code, done.stdout) == (0, ask().stdout)
    assert "No written answer: the language model is limiting its rate" in done.stderr


def test_the_two_options_go_together(ask, endpoint):
    for half in (["--llm", endpoint.url], ["--llm-model", "small"]):
        assert "together" in ask(*half).stderr
