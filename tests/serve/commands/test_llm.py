import json

import pytest
from click.testing import CliRunner

from dureader.answering.written.client import key_for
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
    assert "  十三天\\u001b[J。\n  > 婚假为13天\n" in ask(*llm).stdout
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


@pytest.mark.parametrize("own", ["", "the-key-of-this-endpoint"])
def test_no_variable_of_openais_reaches_another_endpoint(ask, endpoint, monkeypatch, own):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "secret")
    custom = "X-Team: secret\nAuthorization: Bearer secret\nUser-Agent: secret"
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", custom)
    monkeypatch.setenv("DUREADER_LLM_API_KEY", own)
    endpoint.reply = 401
    done = ask("--llm", endpoint.url, "--llm-model", "small")
    [headers] = endpoint.headers
    assert "secret" not in str(headers)
    assert headers["Authorization"] == f"Bearer {own or 'none'}"
    assert "DUREADER_LLM_API_KEY (OPENAI_API_KEY is sent only to OpenAI)" in done.stderr


def test_openais_key_is_chosen_only_for_its_own_address(monkeypatch):
    monkeypatch.delenv("DUREADER_LLM_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    assert key_for("https://api.openai.com/v1") == key_for("https://eu.api.openai.com") == "theirs"
    for url in (
        "http://api.openai.com/v1",
        "https://api.openai.com.example/v1",
        "https://api.openai.com@llm.example/v1",
    ):
        assert key_for(url) == ""
    monkeypatch.setenv("DUREADER_LLM_API_KEY", "ours")
    assert key_for("https://api.openai.com/v1") == "ours"
