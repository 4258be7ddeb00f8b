import json

import pytest
from click.testing import CliRunner

from dureader.written.client import key_for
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
    after = ask("--threshold", "0", *llm).stdout.removeprefix(ask("--threshold", "0").stdout)
    assert after.startswith(
        "\nWritten by the language model:\n  十三天\\u001b[J。\n  > 婚假为13天\n"
    )
    quote = json.loads(ask(*llm, "--json").stdout)["generated"]["quotes"][0]
    assert (quote["start"], quote["end"]) == (3, 9)


def test_the_written_answer_leads_where_the_reader_abstains(ask, endpoint):
    endpoint.reply = {"text": "可以歇13天。", "quotes": ["婚假为13天"]}
    llm = ["--llm", endpoint.url, "--llm-model", "small", "--llm-when", "unsure"]
    assert "do not answer" in ask("--threshold", "1").stdout
    shown = ask("--threshold", "1", *llm).stdout
    assert shown.startswith("可以歇13天。\n")
    assert "do not answer" not in shown


def test_an_endpoint_that_needs_a_field_of_its_own(ask, endpoint):
    refusal = 400, "parameter.enable_thinking must be set to false for non-streaming calls"
    answer = {"text": "可以歇13天。", "quotes": ["婚假为13天"]}
    endpoint.reply = lambda request: answer if request.get("enable_thinking") is False else refusal
    llm = ["--llm", endpoint.url, "--llm-model", "small"]
    assert "--llm-option enable_thinking=false" in ask(*llm).stderr
    fields = ["enable_thinking=False", "temperature=null", "max_tokens=99", 'a={"b": 1}', "c=d=e"]
    assert "可以歇13天" in ask(*llm, *(f"--llm-option={one}" for one in fields)).stdout
    _, sent = endpoint.requests
    assert (sent["max_tokens"], sent["a"], sent["c"]) == (99, {"b": 1}, "d=e")
    assert "temperature" not in sent


@pytest.mark.parametrize("field", ["enable_thinking", "=1", "stream=true", "a={b: 1}"])
def test_a_bad_field_is_refused(ask, endpoint, field):
    done = ask("--llm", endpoint.url, "--llm-model", "small", "--llm-option", field)
    assert (done.exit_code, endpoint.requests) == (2, [])
    assert "--llm-option" in done.stderr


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
