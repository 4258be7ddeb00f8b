import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from dureader import InputError
from dureader.retrieval import Index, build_index, store


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "docs"
    (folder / "sub").mkdir(parents=True)
    write(folder / "a.txt", "咖啡机保修两年。")
    write(folder / "sub" / "b.md", "冰箱保修十年。")
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "index"


def write(path, text):
    path.write_text(text, encoding="utf-8")


def contents(index):
    return {passage.id: passage.text for passage in index.retrieve("保修", 50)}


def test_an_update_reads_only_what_changed_and_equals_a_fresh_index(docs, out, monkeypatch):
    write(docs / "gone.txt", "电视保修一年。")
    build_index([docs], out)
    before = Index.load(out)
    old = contents(before)
    (docs / "gone.txt").unlink()
    write(docs / "0.txt", "空调保修六年。")
    status = (docs / "a.txt").stat()
    write(docs / "a.txt", "咖啡机保修三年。")  # With the same size and date.
    os.utime(docs / "a.txt", ns=(status.st_atime_ns, status.st_mtime_ns))

    opened, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: opened.append(path) or read_bytes(path))
    update = build_index([docs], out)
    assert [path.name for path in opened if docs in path.parents] == ["0.txt", "a.txt"]
    assert (update.read, update.unchanged, update.removed, update.documents) == (2, 1, 1, 3)

    build_index([docs], out.with_name("fresh"))
    after, fresh = Index.load(out), Index.load(out.with_name("fresh"))
    assert contents(after) == contents(fresh)
    assert after.search("冰箱保修") == fresh.search("冰箱保修")
    assert contents(after)["a.txt"] == "咖啡机保修三年。"
    assert contents(before) == old


def test_an_index_keeps_its_retriever_until_told_otherwise(docs, out):
    def hits(retriever):
        build_index([docs], out, retriever)
        return Index.load(out).search("冰箱保修")

    tfidf = hits("tfidf")
    assert hits(None) == tfidf != hits("bm25")


def test_each_skipped_file_is_listed_with_its_reason(docs, out):
    for name in ("photo.jpg", "broken.pdf", "~$open.docx"):
        write(docs / name, "x")
    (docs / "link.txt").symlink_to("nowhere")
    (docs / "sub" / "loop").symlink_to(docs)
    os.mkfifo(docs / "pipe.txt")
    reasons = {
        "photo.jpg": "unknown file type",
        "broken.pdf": "damaged",
        "~$open.docx": "temporary",
        "link.txt": "broken link",
        "pipe.txt": "not a regular file",
    }
    for _ in range(2):
        skipped = build_index([docs], out).skipped
        assert len(skipped) == len(reasons)
        for name, reason in reasons.items():
            assert any(name in line and reason in line for line in skipped)
    assert set(contents(Index.load(out))) == {"a.txt", "sub/b.md"}


def test_files_of_one_name_stay_apart_and_one_file_counts_once(docs, out, tmp_path):
    other = tmp_path / "other"
    other.mkdir()
    write(other / "a.txt", "电视保修一年。")
    build_index([docs, other, docs / "a.txt", docs], out)
    assert set(contents(Index.load(out))) == {"a.txt", "sub/b.md", (other / "a.txt").as_posix()}


def test_an_index_inside_its_collection_is_not_indexed(docs):
    build_index([docs], docs / "index")
    update = build_index([docs], docs / "index")
    assert (update.unchanged, update.documents, update.skipped) == (2, 2, ())


def test_nothing_but_an_index_is_ever_replaced(docs, out, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    write(site / "index.json", "{}")
    build_index([docs], out)
    write(out / "notes.txt", "mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for target in (docs, docs / "a.txt", tmp_path, site, out):
        with pytest.raises(InputError):
            build_index([docs], target, "tfidf")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before


def test_a_missing_or_empty_collection_leaves_the_index(docs, out, tmp_path):
    build_index([docs], out)
    (tmp_path / "empty").mkdir()
    for name, cause in (("empty", "no text"), ("typo", "no such file")):
        with pytest.raises(InputError, match=cause):
            build_index([tmp_path / name], out)
    assert len(Index.load(out)) == 2


def test_a_second_writer_is_turned_away(docs, out):
    with FileLock(out.with_name(".index.lock")), pytest.raises(InputError, match="another process"):
        build_index([docs], out)


@pytest.mark.parametrize("name", ["shapes.npy", "text.npy", "files.json", "index.json"])
def test_a_damaged_index_is_reported_and_can_be_built_again(docs, out, name):
    build_index([docs], out)
    (out / name).write_bytes((out / name).read_bytes()[:-5])
    with pytest.raises(InputError, match="damaged"):
        Index.load(out)
    assert build_index([docs], out).read == 2
    assert len(Index.load(out)) == 2


def test_loading_during_a_swap_gives_one_whole_version(docs, out, monkeypatch):
    build_index([docs], out)
    read = store._read

    def swap_after_reading(*arguments):
        value = read(*arguments)
        monkeypatch.undo()
        (docs / "a.txt").rename(docs / "z.txt")
        build_index([docs], out)
        return value

    monkeypatch.setattr(store, "_read", swap_after_reading)
    assert contents(Index.load(out)) == {"z.txt": "咖啡机保修两年。", "sub/b.md": "冰箱保修十年。"}


KILLED = """
import os, signal, sys
from dureader.retrieval import build_index

docs, out, event, name = sys.argv[1:]

def die(happening, arguments):
    if happening == event and str(arguments[0]).endswith(name):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die)
build_index([docs], out, "tfidf")
"""


@pytest.mark.parametrize(
    "moment",
    [("open", ".partial/shapes.npy"), ("os.rename", "/.dureader.partial")],
    ids=["while writing", "before the swap"],
)
def test_a_kill_leaves_the_old_index_whole(docs, out, moment):
    build_index([docs], out)
    old = contents(Index.load(out))
    write(docs / "a.txt", "咖啡机保修三年。")
    process = subprocess.run([sys.executable, "-c", KILLED, docs, out, *moment], check=False)
    assert process.returncode == -signal.SIGKILL
    assert contents(Index.load(out)) == old
    assert build_index([docs], out).unchanged == 1
    assert contents(Index.load(out))["a.txt"] == "咖啡机保修三年。"
