"""No request can hold up the others, and work that nobody waits for is dropped."""

import json
import os
import socket
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest
from flask import request
from werkzeug.exceptions import InternalServerError, RequestEntityTooLarge

from benchmarks.posts import REQUESTS
from dureader import InputError
from dureader.query.parse import parse_query
from dureader.written.client import LanguageModel
from serve.web import limits, server
from serve.web.lanes import WAITING
from serve.web.service import WORKERS

SMALL = {"question": "滤芯多久更换", "documents": ["滤芯每六个月更换一次。"]}
LONG = SMALL | {"documents": ["日常巡检。\n" * 1600 + "滤芯每六个月更换一次。"]}


def send(site, body, path="/api/answer"):
    data = json.dumps(body).encode()
    connection = socket.create_connection(site.address, timeout=60)
    connection.sendall(
        f"POST {path} HTTP/1.1\r\nContent-Length: {len(data)}\r\n\r\n".encode() + data
    )
    return connection


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def waiting(lane):
    return lane.capacity - lane._places._value


@pytest.fixture
def own_site(start_site, reader):
    """A server with one more route, whose work takes ten minutes."""
    with start_site(reader) as site:
        site.app.add_url_rule(
            "/sleep",
            "sleep",
            lambda: {"slept": site.service.run_apart(time.sleep, request.get_json(force=True))},
            methods=["POST"],
        )
        yield site


def test_a_small_question_passes_long_texts_and_batches(site, reader):
    service = site.service
    with ThreadPoolExecutor(2) as clients, site.stalled(service.long, service.batches):
        long = clients.submit(site.call, "/api/answer", LONG)
        batch = clients.submit(site.call, "/api/batch", {"questions": [SMALL, LONG]})
        until(lambda: waiting(service.long) == waiting(service.batches) == 1)
        small = site.call("/api/answer", SMALL).json
        assert not (long.done() or batch.done())
    assert long.result().json == json.loads(json.dumps(reader.answer(**LONG).public_fields()))
    assert batch.result().json["results"] == [small, long.result().json]


def test_long_work_has_a_process_of_its_own_which_may_fail(site, monkeypatch):
    run = site.service.run_apart
    first = psutil.Process(run(os.getpid))
    assert first.pid != os.getpid()
    assert first.nice() > psutil.Process().nice() or first.nice() == 19
    with pytest.raises(InputError, match="'question' must be a string"):
        run(parse_query, 7)
    with pytest.raises(InternalServerError, match="its log says where"):
        run(int, "秘密")
    assert run(os.getpid) == first.pid
    with pytest.raises(InternalServerError, match="crashed"):
        run(os._exit, 1)
    second = psutil.Process(run(os.getpid))
    monkeypatch.setattr(limits, "WORK_SECONDS", 0)
    with pytest.raises(RequestEntityTooLarge, match="seconds of work"):
        run(time.sleep, 600)
    assert not second.is_running()


@pytest.mark.parametrize(
    ("path", "body"), [("/api/answer", SMALL), ("/api/batch", {"questions": [SMALL] * 2})]
)
def test_queued_work_is_dropped_when_its_client_has_gone(site, monkeypatch, path, body):
    asked, run = [], site.service.reader.run
    monkeypatch.setattr(site.service.reader, "run", lambda one: asked.append(one) or run(one))
    with site.stalled():
        with send(site, body, path):
            until(lambda: any(map(waiting, site.lanes)))
        until(lambda: not any(map(waiting, site.lanes)))
    assert site.call(path, body).status == 200
    assert len(asked) == len(body.get("questions", [body]))


def test_running_work_is_killed_when_its_client_has_gone(own_site):
    worker = psutil.Process(own_site.service.run_apart(os.getpid))
    with send(own_site, 600, "/sleep"):
        until(lambda: waiting(own_site.service.long))
    until(lambda: not worker.is_running())


def test_stopping_drops_what_outlasts_its_grace(own_site, monkeypatch):
    monkeypatch.setattr(server, "GRACE_SECONDS", 0.2)
    worker = psutil.Process(own_site.service.run_apart(os.getpid))
    with ExitStack() as stack:
        clients = [stack.enter_context(send(own_site, 600, "/sleep")) for _ in range(10)]
        until(lambda: waiting(own_site.service.long) == 10)
        own_site.server.stop()
        assert [client.recv(1) for client in clients] == [b""] * 10
    until(lambda: not (own_site.thread.is_alive() or worker.is_running()))


@pytest.fixture
def small_site(start_site, reader, monkeypatch):
    """With few connections, since both their ends count against this process's limit on files."""
    monkeypatch.setattr(server, "_CONNECTIONS", 40)
    with start_site(reader) as site:
        yield site


def test_health_answers_while_connections_stall(small_site):
    site = small_site
    with site.stalled(), ExitStack() as stack:
        working = send(site, SMALL)
        until(lambda: waiting(site.service.quick))
        for number in range(120):
            stalled = stack.enter_context(socket.create_connection(site.address, timeout=60))
            stalled.sendall(
                b"POST /api/answer HTTP/1.1\r\nContent-Length: 9\r\n\r\n"[: number % 60]
            )
        assert site.call("/healthz").status == 200
    with working:
        assert working.recv(12) == b"HTTP/1.1 200"


def test_large_bodies_wait_only_up_to_a_total_size(site, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_BYTES", 3 << 19)
    padded = json.dumps(SMALL).encode().ljust(1 << 20)
    with ThreadPoolExecutor(1) as client, site.stalled():
        first = client.submit(site.call, "/api/answer", padded)
        until(lambda: waiting(site.service.quick))
        assert site.call("/api/answer", padded).status == 503
    assert first.result().status == site.call("/api/answer", padded).status == 200


@pytest.mark.parametrize("name", REQUESTS)
def test_a_small_request_of_each_benchmarked_shape_is_answered(indexed_site, name):
    post = REQUESTS[name](0.001)
    reply = indexed_site.call(post.path, post.body, {"Content-Type": post.kind})
    assert reply.status == 200, reply.json


def test_a_body_of_empty_objects_is_refused_before_it_is_parsed(site):
    post = REQUESTS["answer, empty objects"](1)
    tracemalloc.start()
    try:
        assert site.call(post.path, post.body).status == 413
        assert tracemalloc.get_traced_memory()[1] < 2.5 * len(post.body)
    finally:
        tracemalloc.stop()


def test_only_a_request_that_asks_reaches_the_language_model(start_site, built_in, site, endpoint):
    endpoint.reply = {"question": "滤芯", "text": "每6个月。", "quotes": ["每六个月更换一次"]}
    asking = {"generate": True}
    with start_site(built_in, writer=LanguageModel(endpoint.url, "small")) as writing:
        plain = writing.call("/api/answer", SMALL).json
        assert (plain["generated"], plain["generation_error"], endpoint.requests) == (
            None,
            None,
            [],
        )
        questions = [SMALL | asking, SMALL, LONG | asking]
        results = writing.call("/api/batch", {"questions": questions}).json["results"]
    assert (results[1], len(endpoint.requests)) == (plain, 3)  # The long one is restated.
    for question, result in zip(questions[::2], results[::2], strict=True):
        (quote,) = result["generated"]["quotes"]
        assert question["documents"][0][quote["start"] : quote["end"]] == "每六个月更换一次"
    without = site.call("/api/answer", SMALL | asking).json
    assert without["answers"]
    assert without["generation_error"].startswith("not_configured: ")


@pytest.mark.parametrize(("when", "generate"), [("always", "unsure"), ("unsure", True)])
def test_a_sure_question_stays_here_and_a_fault_is_logged(
    start_site, built_in, endpoint, caplog, when, generate
):
    endpoint.reply = 404
    with start_site(built_in, writer=LanguageModel(endpoint.url, "small", when=when)) as site:
        sure = site.call("/api/answer", SMALL | {"generate": generate}).json
        assert (sure["generated"], sure["generation_error"], endpoint.requests) == (None, None, [])
        unsure = site.call(
            "/api/answer", SMALL | {"generate": generate, "question": "谁是校长"}
        ).json
    assert unsure["generation_error"].startswith("refused: ")
    assert "status 404; check --llm-model" in caplog.text
    assert "校长" not in caplog.text


def test_a_language_model_that_hangs_holds_no_worker(start_site, reader, endpoint):
    endpoint.reply = endpoint.HANG
    with start_site(reader, writer=LanguageModel(endpoint.url, "small", 600)) as site:
        with ExitStack() as stack:
            for _ in range(WAITING):
                stack.enter_context(send(site, SMALL | {"generate": True}))
            until(lambda: site.service._writing._value == 0 and len(endpoint.requests) > WORKERS)
            assert site.call("/api/answer", SMALL).json["answers"]
            extra = site.call("/api/answer", SMALL | {"generate": True}).json
            assert extra["answers"]
            assert extra["generation_error"].startswith("busy: ")
        until(lambda: site.service._writing._value == WAITING)
