"""Real servers on loopback, around a tiny real model."""

import http.client
import json
import threading
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import pytest

from dureader import Reader
from dureader.retrieval import Index, build_index
from serve.collection import Collection
from serve.web.app import create_app
from serve.web.lanes import WAITING
from serve.web.server import Server, listen
from serve.web.service import Service


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    json: dict


class Site:
    """A running server, and the plainest client: it sends a whole body before it reads."""

    def __init__(self, reader, index=None, writer=None, collections=(), **access):
        self.service = Service(
            reader, collections if index is None else [Collection(index)], writer
        )
        self.lanes = self.service.quick, self.service.batches, self.service.long
        listener = listen("127.0.0.1", 0)
        self.address = listener.getsockname()
        self.app = create_app(self.service, **access)
        self.server = Server(self.app, listener, self.service.capacity)
        self.url = self.server.url
        self.thread = threading.Thread(target=self.server.run, daemon=True)
        self.thread.start()

    def call(self, path, body=None, headers=None):
        connection = http.client.HTTPConnection(*self.address, timeout=120)
        data = json.dumps(body).encode() if isinstance(body, dict | list) else body
        try:
            connection.request("GET" if body is None else "POST", path, data, headers or {})
            response = connection.getresponse()
            return Reply(response.status, response.headers, json.load(response))
        finally:
            connection.close()

    @contextmanager
    def stalled(self, *lanes):
        """Keep every worker occupied, as long requests would, so that new ones wait."""
        release = threading.Event()
        for lane in lanes or self.lanes:
            for _ in range(lane.capacity - WAITING):
                lane._workers.submit(release.wait)
        try:
            yield
        finally:
            release.set()

    @contextmanager
    def full(self):
        """Take every place in the queues."""
        with ExitStack() as places:
            for lane in self.lanes:
                for _ in range(lane.capacity):
                    places.enter_context(lane.place())
            yield

    def close(self):
        self.server.stop()
        self.thread.join()
        self.service.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


@pytest.fixture(scope="session")
def reader(tiny_export):
    return Reader.load(tiny_export, threads=1)


@pytest.fixture(scope="session")
def start_site():
    return Site


@pytest.fixture(scope="session")
def site(reader):
    with Site(reader) as running:
        yield running


@pytest.fixture(scope="session")
def manual():
    """A file long enough that its last passage starts far from its first character."""
    filler = "".join(f"第{number}号附录😀记录𠮷日常巡检。\n" for number in range(300))
    return filler + "净水器的滤芯每六个月更换一次。\n"


@pytest.fixture(scope="session")
def index(manual, tmp_path_factory):
    folder, out = tmp_path_factory.mktemp("collection"), tmp_path_factory.mktemp("out") / "index"
    (folder / "净水器.txt").write_text(manual, encoding="utf-8")
    (folder / "台灯.txt").write_text("台灯有三档亮度。", encoding="utf-8")
    build_index([folder], out)
    return Index.load(out)


@pytest.fixture(scope="session")
def indexed_site(reader, index):
    with Site(reader, index) as running:
        yield running
