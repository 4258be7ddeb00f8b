import socket
import threading

import pytest

from dureader import InputError
from dureader.written.client import LanguageModel
from dureader.written.failures import NotWritten

OURS = {"response_format", "temperature", "max_tokens"}


def fields_sent(endpoint, calls):
    """The optional fields of each request that so many calls make."""
    model = LanguageModel(endpoint.url, "small")
    for _ in range(calls):
        job = model.start(lambda: model.ask([{"role": "user", "content": "你好"}], {"a": 1}))
        assert job.result() == "好"
    assert model.calls == len(endpoint.requests)
    return [one.keys() - {"model", "messages"} for one in endpoint.requests]


@pytest.mark.parametrize("said", ["try again", "'max_tokens' is too large for this prompt"])
def test_one_refusal_changes_no_later_call(endpoint, said):
    endpoint.reply = lambda _: "好" if endpoint.requests[1:] else (400, said)
    first, retry, later = fields_sent(endpoint, 2)
    assert (first, len(retry), later) == (OURS, 2, OURS)


def test_an_endpoint_that_names_a_schema_as_the_fault_keeps_the_other_fields(endpoint):
    refusal = 400, "This response_format type is unavailable now"
    endpoint.reply = lambda request: refusal if "response_format" in request else "好"
    assert fields_sent(endpoint, 2) == [OURS, *[{"temperature", "max_tokens"}] * 2]


def test_the_cap_takes_the_name_that_the_endpoint_asks_for(endpoint):
    refusal = 400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    endpoint.reply = lambda request: refusal if "max_tokens" in request else "好"
    renamed = {"response_format", "temperature", "max_completion_tokens"}
    assert fields_sent(endpoint, 2) == [OURS, renamed, renamed]


def test_an_endpoint_that_takes_no_field_is_still_answered(endpoint):
    endpoint.reply = lambda request: 422 if OURS & request.keys() else "好"
    assert fields_sent(endpoint, 1)[-1] == set()


def test_a_call_goes_through_a_socks_proxy(monkeypatch):
    greetings = []

    def hang_up(proxy):
        with proxy.accept()[0] as connection:
            greetings.append(connection.recv(1))

    with socket.create_server(("127.0.0.1", 0)) as proxy:
        threading.Thread(target=hang_up, args=[proxy], daemon=True).start()
        for name in ("all_proxy", "http_proxy"):
            monkeypatch.setenv(name, f"socks5://127.0.0.1:{proxy.getsockname()[1]}")
        with pytest.raises(NotWritten, match="unreachable"):
            LanguageModel("http://llm.invalid/v1", "small").complete([])
    assert greetings == [b"\x05"]


def test_a_proxy_that_cannot_be_used_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("all_proxy", "socks4://me:secret@127.0.0.1:1")
    with pytest.raises(InputError, match="ALL_PROXY") as raised:
        LanguageModel("http://llm.invalid/v1", "small")
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("url", ["localhost:8080", "ftp://localhost", "http://", "http://[::1:x"])
def test_a_bad_address(url):
    with pytest.raises(InputError, match="--llm must be an http"):
        LanguageModel(url, "small")
