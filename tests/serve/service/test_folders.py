import io
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import docx
import httpx
import pytest

from serve.folders import FolderIndex
from serve.web.apart import Apart
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def builder():
    with closing(Apart(background=False)) as apart:
        yield apart


def texts(index):
    return [one.text for one in index.current.passages()]


def test_a_file_is_read_once_it_is_whole_and_a_damaged_one_harms_nothing(tmp_path, builder):
    (folder := tmp_path / "docs").mkdir()
    told = []
    index = FolderIndex([folder], tmp_path / "index", builder, told.append)
    (folder / "a.txt").write_text("押金为200元。", encoding="utf-8")
    for wanted in ([], ["押金为200元。"]):
        index.poll()
        assert texts(index) == wanted

    word, whole = docx.Document(), io.BytesIO()
    word.add_paragraph("班车七点发车。")
    word.save(whole)
    (folder / "b.docx").write_bytes(whole.getvalue()[:5000])
    for written in ("押金为3", "押金为30"):  # The damaged file is read while this one grows.
        (folder / "a.txt").write_text(written, encoding="utf-8")
        index.poll()
        assert texts(index) == ["押金为200元。"]
    (line,) = index.skipped
    assert (line[:14], told.count(line)) == ("Skipped b.docx", 1)

    (folder / "b.docx").write_bytes(whole.getvalue())
    (folder / "a.txt").unlink()
    index.poll()
    index.poll()
    assert (texts(index), index.skipped) == (["班车七点发车。"], [])

    folder.rename(tmp_path / "unmounted")
    index.poll()
    assert (texts(index), index.is_behind) == (["班车七点发车。"], True)


@contextmanager
def serving(*arguments):
    command = [sys.executable, "-m", "serve", *map(str, arguments), "--port=0", "--model=lead"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8", cwd=ROOT) as process:
        try:
            url = re.search(r"http://\S+", process.stderr.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield process, client
        finally:
            process.terminate()


def answer(client, question):
    reply = client.post("/api/answer", json={"question": question}).raise_for_status().json()
    return "".join(one["text"] for one in reply["parts"])


def test_one_command_serves_a_folder_and_follows_it(tmp_path):
    with serving(tmp_path) as (process, client):
        (tmp_path / "班车.txt").write_text("班车七点发车。", encoding="utf-8")
        assert any("七点" in answer(client, "班车几点") or time.sleep(0.1) for _ in range(600))
        assert client.get("/api/collections").json()["collections"][0]["files"] == ["班车.txt"]
        reply = client.post("/api/corrections", json={"question": "问", "answer": "答"})
        assert (reply.status_code, "--config" in reply.text) == (409, True)
        process.terminate()
        assert "Warning" not in process.stderr.read()
    assert process.returncode == 0


def test_a_correction_outlives_a_kill_and_a_new_index(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "班车.txt").write_text("班车七点发车。", encoding="utf-8")
    (file := tmp_path / "service.yaml").write_text("collections: {a: {paths: [docs]}}", "utf-8")
    with serving("--config", file) as (process, client):
        client.post(
            "/api/corrections", json={"question": "几点走", "answer": "七点"}
        ).raise_for_status()
        process.kill()
    (tmp_path / "state" / "indexes").rename(tmp_path / "old")
    with serving("--config", file) as (_, client):
        assert answer(client, "几点走") == "七点"
