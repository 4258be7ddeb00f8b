"""What only a real socket shows: early refusals, overload, concurrency and shutdown."""

import http.client
import json
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import islice

import pytest
from click.testing import CliRunner

from serve.cli import main
from serve.web import limits

REQUEST = {"question": "滤芯多久更换", "documents": ["滤芯每六个月更换一次。"]}
BODY = json.dumps(REQUEST).encode()


def start_post(address, path, length, extra=""):
    connection = socket.create_connection(address, timeout=30)
    connection.sendall(f"POST {path} HTTP/1.1\r\nContent-Length: {length}\r\n{extra}\r\n".encode())
    return connection


def read_reply(connection):
    with connection:
        response = http.client.HTTPResponse(connection)
        response.begin()
        return response.status, json.load(response)


def wait_until_refused(address):
    for _ in range(600):
        try:
            socket.create_connection(address).close()
        except ConnectionError:
            return
        time.sleep(0.05)
    pytest.fail("the server still listens")


@pytest.mark.parametrize("extra", ["", "Expect: 100-continue\r\n"])
@pytest.mark.parametrize("path", ["/api/answer", "/page/extract", "/page/analysis"])
def test_a_body_past_the_limit_is_refused_before_it_is_sent(site, path, extra):
    limit = limits.body_bytes(path)
    status, body = read_reply(start_post(site.address, path, limit + 1, extra))
    assert status == 413
    assert body == {"error": f"the request's body is over the limit of {limit >> 20} MiB"}


def test_a_client_that_sends_first_still_reads_the_refusal(site):
    at_limit = BODY.ljust(limits.BODY_BYTES)
    assert site.call("/api/answer", at_limit).status == 200
    assert site.call("/api/answer", at_limit + b" ").status == 413
    assert site.call("/api/answer", iter([at_limit, at_limit])).status == 413  # Chunked.


def test_broken_http_gets_json(site):
    status, body = read_reply(start_post(site.address, "/api/answer", "many"))
    assert status == 400
    assert "Content-Length" in body["error"]


def test_sixteen_clients_get_the_answers_of_one(site):
    requests = [
        REQUEST | {"documents": [f"第{number}代滤芯每{number}个月更换一次。" * (1 + number % 5)]}
        for number in range(64)
    ]
    alone = [site.call("/api/answer", request).json for request in requests]
    with ThreadPoolExecutor(16) as clients:
        replies = list(clients.map(lambda request: site.call("/api/answer", request), requests))
    assert {reply.status for reply in replies} == {200}
    assert [reply.json for reply in replies] == alone


def test_overload_is_refused_while_health_answers_and_the_queue_is_served(site):
    capacity, excess = site.service.quick.capacity, 30
    with ThreadPoolExecutor(capacity + excess) as clients, site.stalled():
        calls = [clients.submit(site.call, "/api/answer", BODY) for _ in range(capacity + excess)]
        for call in islice(as_completed(calls, timeout=60), excess):
            assert (call.result().status, call.result().headers["Retry-After"]) == (503, "1")
        assert site.call("/healthz").status == 200
    assert sum(call.result().status == 200 for call in calls) == capacity


def test_shutdown_finishes_queued_requests_and_drops_idle_connections(start_site, reader):
    site = start_site(reader)
    idle = socket.create_connection(site.address, timeout=30)
    with site.stalled():
        queued = [start_post(site.address, "/api/answer", len(BODY)) for _ in range(4)]
        for connection in queued:
            connection.sendall(BODY)
        assert site.call("/healthz").status == 200  # So the earlier connections were accepted.
        site.server.stop()
        wait_until_refused(site.address)
        with idle:
            assert idle.recv(1) == b""
        assert site.thread.is_alive()
    assert [read_reply(connection)[0] for connection in queued] == [200] * 4
    site.thread.join(30)
    assert not site.thread.is_alive()


def test_the_command_serves_loopback_logs_no_text_and_ends_well_on_sigterm(tiny_export):
    command = [sys.executable, "-m", "serve", "--model", tiny_export, "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as process:
        try:
            found = re.search(r"http://(127\.0\.0\.1):(\d+)", process.stdout.readline())
            address = found[1], int(found[2])
            unfinished = start_post(address, "/api/answer", len(BODY))
            assert read_reply(start_post(address, "/api/answer", 0))[0] == 400
            process.send_signal(signal.SIGTERM)
            wait_until_refused(address)
            unfinished.sendall(BODY)
            assert read_reply(unfinished)[0] == 200
            assert process.wait(30) == 0
            assert process.stdout.read() == ""
        finally:
            process.kill()


def test_the_command_names_a_taken_port_and_a_missing_index(site, tiny_export, tmp_path):
    serve = ["serve", "--model", str(tiny_export), "--port"]
    taken = CliRunner().invoke(main, [*serve, str(site.address[1])])
    assert taken.exit_code == 1
    assert "Choose another --host or --port" in taken.stderr
    missing = CliRunner().invoke(main, [*serve, "0", "--index", str(tmp_path / "absent")])
    assert missing.exit_code == 1
    assert "absent" in missing.stderr
