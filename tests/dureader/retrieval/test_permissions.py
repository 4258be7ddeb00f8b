"""An index is no more readable than its most private source."""

import os
from pathlib import Path

import pytest

from dureader.retrieval import build_index, store


@pytest.fixture(autouse=True)
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = os.umask(0o022)
    Path("notes/hr").mkdir(parents=True)
    for name in ("notes/menu.txt", "notes/hr/pay.txt"):
        Path(name).write_text("主管的月薪为两万元。", encoding="utf-8")
    yield
    os.umask(before)


def modes():
    build_index(["notes"], "index")
    return {file.stat().st_mode & 0o777 for file in Path("index").iterdir()}


@pytest.mark.parametrize("update", [False, True])
@pytest.mark.parametrize(
    ("path", "mode", "wanted"),
    [
        ("notes/hr/pay.txt", 0o444, 0o644),
        ("notes/hr/pay.txt", 0o600, 0o600),
        ("notes/hr/pay.txt", 0o640, 0o640),
        ("notes/hr/pay.txt", 0o604, 0o600),
        ("notes/hr", 0o700, 0o600),
        ("notes", 0o750, 0o640),
    ],
)
def test_the_most_private_file_or_folder_decides(path, mode, wanted, update):
    if update:
        assert modes() == {0o644}
    Path(path).chmod(mode)
    assert modes() == {wanted}


def test_another_group_gets_nothing(monkeypatch):
    Path("notes/hr/pay.txt").chmod(0o640)
    monkeypatch.setattr(os, "getegid", lambda: Path("notes").stat().st_gid + 1)
    assert modes() == {0o600}


def test_a_link_is_as_private_as_its_target():
    Path("notes/hr").rename("safe")
    Path("safe").chmod(0o700)
    Path("notes/pay.txt").symlink_to("../safe/pay.txt")
    assert modes() == {0o600}


@pytest.mark.parametrize("links", [True, False])
def test_an_update_keeps_a_narrower_mode(links, monkeypatch):
    def refuse(*_):
        raise PermissionError

    modes()
    Path("index/text.npy").chmod(0o640)
    Path("notes/menu.txt").write_text("周一吃面。", encoding="utf-8")
    if not links:
        monkeypatch.setattr(os, "link", refuse)
    assert modes() == {0o640}


def test_nobody_else_can_read_it_while_it_is_written(monkeypatch):
    seen, save = set(), store.np.save

    def watched(file, *arguments, **options):
        seen.add(file.parent.stat().st_mode & 0o777)
        save(file, *arguments, **options)

    monkeypatch.setattr(store.np, "save", watched)
    assert modes() == {0o644}
    assert (seen, Path("index").stat().st_mode & 0o777) == ({0o700}, 0o755)
