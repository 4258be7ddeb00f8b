"""A running server follows its index."""

import gc
import os
import shutil
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from dureader.retrieval import build_index
from serve import live
from serve.collection import Collection
from serve.live import LiveIndex
from serve.web.app import create_app
from serve.web.service import Service


@pytest.fixture
def build(tmp_path):
    def of(years, out=tmp_path / "index"):
        file = tmp_path / "保修.txt"
        file.write_text(f"整机的保修期为{years}年。", encoding="utf-8")
        os.utime(file, (years, years))
        build_index([file], out)
        return out

    return of


def text(index):
    return index.current.search("保修期")[0].text


@pytest.mark.parametrize("name", ["index.json", "text.npy"])
def test_a_damaged_build_is_told_once_and_taken_when_it_is_whole(build, name):
    told = []
    index = LiveIndex(build(1), told.append)
    file = build(2) / name
    whole = file.read_bytes()
    for size in (9, 9, 12):
        file.write_bytes(whole[:size])
        index.refresh()
    assert "1年" in text(index)
    assert len(told) == 1
    assert told[0].startswith("Keeping the index that is loaded")
    assert "damaged" in told[0]
    file.write_bytes(whole)
    index.refresh()
    assert "2年" in text(index)


def test_an_index_may_be_deleted_or_linked_elsewhere(build, tmp_path):
    link = tmp_path / "current"
    link.symlink_to(build(1))
    index = LiveIndex(link, lambda _: None)
    shutil.rmtree(link.resolve())
    index.refresh()
    assert "1年" in text(index)
    link.unlink()
    link.symlink_to(build(2, tmp_path / "next"))
    index.refresh()
    assert "2年" in text(index)


def test_clients_see_whole_builds_and_old_ones_are_freed(build, built_in, monkeypatch):
    monkeypatch.setattr(live, "POLL_SECONDS", 0.01)
    done, old = threading.Event(), []
    with LiveIndex(build(1), lambda _: None) as index, ThreadPoolExecutor(4) as clients:
        app = create_app(Service(built_in, [Collection(index)]))

        def client():
            seen, last = [], False
            while not last:
                last = done.is_set()
                batch = {"questions": [{"question": "保修期多久", "length": "long"}] * 2}
                first, second = app.test_client().post("/api/batch", json=batch).json["results"]
                assert first == second
                seen.append(first["answers"][0]["text"])
            return seen

        running = [clients.submit(client) for _ in range(4)]
        try:
            for years in range(2, 6):
                old.append(weakref.ref(index.current))
                build(years)
                assert any(f"{years}年" in text(index) or time.sleep(0.01) for _ in range(3000))
        finally:
            done.set()
    for seen in (one.result() for one in running):
        assert seen == sorted(seen)
        assert "5年" in seen[-1]
    gc.collect()
    assert [one() for one in old] == [None] * 4
