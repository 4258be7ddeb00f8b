import gc
import os
import random
import shutil
import signal
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
from filelock import FileLock

from dureader import InputError
from dureader.files import folders
from dureader.files.folders import read_paths
from dureader.query.parse import parse_query
from dureader.retrieval import Index, build_index, building, store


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
    for name in ("photo.jpg", "song.mp3", "broken.pdf", "~$open.docx"):
        write(docs / name, "x")
    (docs / "link.txt").symlink_to("nowhere")
    (docs / "sub" / "loop").symlink_to(docs)
    os.mkfifo(docs / "pipe.txt")
    reasons = {
        "photo.jpg": "--ocr",
        "song.mp3": "unknown file type",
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
    assert set(contents(Index.load(out))) == {"a.txt", "sub/b.md", "other/a.txt"}


def test_no_id_is_an_absolute_path(docs, out, tmp_path):
    twins = [tmp_path / team / "docs" for team in ("hr", "sales")]
    for file in (*(folder / "a.txt" for folder in twins), tmp_path / "alone.txt"):
        file.parent.mkdir(parents=True, exist_ok=True)
        write(file, "电视保修一年。")
    paths = [docs, *twins, tmp_path / "alone.txt"]
    build_index(paths, out)
    wanted = {"a.txt", "sub/b.md", "docs/a.txt", "sales/docs/a.txt", "alone.txt"}
    assert Index.load(out).names() == {one.id for one in read_paths(paths, None, print)} == wanted
    docs.rename(tmp_path / "away")
    build_index(paths, out)
    assert Index.load(out).names() == wanted


def test_new_parsers_read_every_file_again(docs, out, monkeypatch):
    build_index([docs], out)
    monkeypatch.setattr(folders, "PARSER_VERSION", folders.PARSER_VERSION + 1)
    assert [build_index([docs], out).read for _ in range(2)] == [2, 0]


def test_without_a_change_time_the_contents_decide(docs, out, monkeypatch):
    monkeypatch.setattr(building, "_HAS_CHANGE_TIME", False)
    build_index([docs], out)
    for text, read in (("咖啡机保修两年。", 0), ("咖啡机保修三年。", 1)):
        status = (docs / "a.txt").stat()
        write(docs / "a.txt", text)
        os.utime(docs / "a.txt", ns=(status.st_atime_ns, status.st_mtime_ns))
        assert build_index([docs], out).read == read


def test_folders_may_be_deeper_than_pythons_stack(docs, out):
    nested = [docs]
    for _ in range(sys.getrecursionlimit() + 20):
        nested.append(nested[-1] / "d")
        nested[-1].mkdir()
    write(file := nested[-1] / "c.txt", "电视保修一年。")
    try:
        assert build_index([docs], out).read == 3
    finally:  # pytest's own clean-up is recursive.
        file.unlink()
        for folder in nested[:0:-1]:
            folder.rmdir()


def test_a_loop_of_links_is_no_place_for_an_index(docs, out):
    out.symlink_to(out)
    for work in (lambda: build_index([docs], out / "inner"), lambda: Index.load(out)):
        with pytest.raises(InputError, match="loop of symbolic links"):
            work()


def test_an_index_inside_its_collection_is_not_indexed(docs):
    build_index([docs], docs / "index")
    update = build_index([docs], docs / "index")
    assert (update.unchanged, update.documents, update.skipped) == (2, 2, ())


def test_a_hit_has_its_best_passage(docs, out):
    write(docs / "c.md", "# 手册\n\n## 清洁\n\n每月除垢。\n\n## 运输\n\n不得倒置。")
    build_index([docs], out)
    hit, [whole] = Index.load(out).search("倒置")[0], read_paths([docs / "c.md"], None, print)
    assert (hit.text, hit.section) == ("不得倒置。", ("手册", "运输"))
    assert whole.text[hit.start : hit.end] == hit.text


def test_nothing_but_an_index_is_ever_replaced(docs, tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    write(site / "index.json", "{}")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for target in (docs, docs / "a.txt", tmp_path, site):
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


def cut(data):
    return data[:-5]


def flipped(data):
    return data[:-2] + bytes([data[-2] ^ 1]) + data[-1:]


@pytest.mark.parametrize("damage", [cut, flipped, lambda data: data.replace(b"{", b"(", 1), None])
def test_damage_to_any_file_is_found_at_load_and_the_index_can_be_built_again(docs, out, damage):
    build_index([docs], out)
    for file in [*out.glob("*.npy"), out / "files.json", *[out / "index.json"] * bool(damage)]:
        file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
        with pytest.raises(InputError, match=f"damaged.*{file.name}.*Build it again"):
            Index.load(out)
        assert build_index([docs], out).read == 2
    assert len(Index.load(out)) == 2


def test_a_first_format_index_with_a_cut_off_manifest_is_built_again(docs, out):
    shutil.copytree(Path(__file__).parents[2] / "release" / "74701d3" / "bm25", out)
    write(out / "index.json", '{"format": "dure')
    build_index([docs], out)
    assert len(Index.load(out)) == 2


def test_a_newer_format_is_neither_read_nor_replaced(docs, out):
    build_index([docs], out)
    write(out / "index.json", '{"format": "dureader index", "version": 3}')
    for work in (lambda: Index.load(out), lambda: build_index([docs], out)):
        with pytest.raises(InputError, match="Upgrade"):
            work()


def test_the_build_id_changes_only_with_the_index(docs, out):
    assert Index.current_build(out) is None
    build_index([docs], out)
    first = Index.load(out).build
    build_index([docs], out)
    assert Index.current_build(out) == first
    write(docs / "a.txt", "咖啡机保修三年。")
    build_index([docs], out)
    assert first != Index.current_build(out) == Index.load(out).build


def test_a_loaded_index_needs_no_file_and_is_freed_when_dropped(docs, out):
    build_index([docs], out)
    index = Index.load(out)
    for file in out.iterdir():
        file.write_bytes(b"")
    assert index.search("冰箱", where={"path": "sub/*"})[0].text == "冰箱保修十年。"
    held = [weakref.ref(index._corpus.text), weakref.ref(index._ranker._postings.passages)]
    gc.disable()
    try:
        del index
        assert [reference() for reference in held] == [None, None]
    finally:
        gc.enable()


def test_a_stored_index_gives_the_passages_of_its_documents(docs, out):
    lines = [
        "---",
        "year: 2024",
        "---",
        "# 总则",
        "第一条 " + "保修两年。" * 2000,
        "## 步骤",
        "依次：",
    ]
    lines += [f"{n}. {'拧紧螺丝' * 20}" for n in range(1, 9)]
    write(docs / "c.md", "\n".join([*lines, "", "|型号|功率|重量|", "|-|-|-|", "|甲|3|4|"]))
    build_index([docs], out)
    stored, given = Index.load(out), Index.of(read_paths([docs], None, print))
    assert list(stored.passages()) == list(given.passages())
    assert [p.searchable for p in stored.passages()] == [p.searchable for p in given.passages()]
    assert stored.search("甲的功率") == given.search("甲的功率")


def test_any_series_of_updates_equals_a_fresh_index(docs, out):
    draw = random.Random(0)
    for step in range(8):
        for name in draw.sample("cdefg", 2):
            lines = (
                "".join(draw.choices("保修期两年冰箱", k=90)) for _ in range(draw.randrange(9))
            )
            write(docs / f"{name}.txt", "\n".join(lines))
        build_index([docs], out)
        build_index([docs], out.with_name(f"fresh{step}"))
        updated, fresh = Index.load(out), Index.load(out.with_name(f"fresh{step}"))
        query = parse_query("冰箱的保修期")
        assert updated.find(query, 99) == fresh.find(query, 99)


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


def test_an_index_that_loads_at_the_second_try_is_freed_when_dropped(docs, out, monkeypatch):
    def fail_once(*_):
        monkeypatch.undo()
        raise FileNotFoundError

    build_index([docs], out)
    monkeypatch.setattr(store, "_read", fail_once)
    gc.disable()
    try:
        text = weakref.ref(store.load(out).corpus.text)
        assert text() is None
    finally:
        gc.enable()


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
