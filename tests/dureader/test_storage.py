import os
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from dureader import InputError
from dureader.storage import (
    OutputFile,
    OutputFolder,
    atomic_file,
    atomic_folder,
    read_manifest,
    settled,
    write_arrays,
    write_manifest,
    write_text,
)


def test_a_failed_write_leaves_the_old_file_and_no_scraps(tmp_path):
    write_text(tmp_path / "file", "old")
    with pytest.raises(KeyboardInterrupt), atomic_file(tmp_path / "file") as scratch:
        scratch.write_text("ne")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_replacing_a_file_keeps_its_link_and_its_permissions(tmp_path):
    (tmp_path / "file").touch(0o600)
    (tmp_path / "link").symlink_to("file")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "file").read_text() == "new"
    assert (tmp_path / "file").stat().st_mode & 0o777 == 0o600


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    for name in ("first", "second"):
        with atomic_folder(tmp_path / "folder") as scratch:
            (scratch / name).touch()
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "folder") as scratch:
        (scratch / "third").touch()
        raise KeyboardInterrupt
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["folder", "second"]


def test_a_folder_is_found_after_a_death_between_the_two_renames(tmp_path):
    (tmp_path / ".folder.previous").mkdir()
    assert settled(tmp_path / "folder").is_dir()
    with atomic_folder(tmp_path / "folder"):
        pass
    assert list(tmp_path.iterdir()) == [settled(tmp_path / "folder")] == [tmp_path / "folder"]


def test_arrays_come_back_whatever_their_order_in_memory(tmp_path):
    table = np.arange(6).reshape(2, 3)
    arrays = {"transposed": table.T, "strided": table[:, ::2], "scalar": np.array(1.5)}
    write_arrays(tmp_path / "arrays", arrays)
    np.testing.assert_equal(load_file(tmp_path / "arrays"), arrays)


@pytest.mark.parametrize(
    ("kind", "version", "cause"), [("index", 2, "does not describe"), ("model", 1, "Upgrade")]
)
def test_another_kind_or_a_newer_version_is_refused(tmp_path, kind, version, cause):
    write_manifest(tmp_path / "manifest", "model", 2, {"name": "甲"})
    assert read_manifest(tmp_path / "manifest", "model", 3)["name"] == "甲"
    with pytest.raises(InputError, match=cause):
        read_manifest(tmp_path / "manifest", kind, version)


ALBUM = OutputFolder("an album", lambda folder: ["old"] if (folder / "old").exists() else [])
NUMBERS = OutputFile("a list of numbers")


def fill(folder, files):
    for name, text in files.items():
        write_text(folder / name, text)


def write(folder, files):
    with ALBUM.writing(folder) as scratch:
        fill(scratch, files)


def shown(folder):
    files = {f.relative_to(folder).as_posix(): f for f in folder.rglob("*") if f.is_file()}
    return {name: file.read_text() for name, file in files.items() if not name.startswith(".")}


def test_only_our_files_are_replaced_and_the_folder_stays_where_it_is(tmp_path, monkeypatch):
    write(tmp_path / "out", {"a": "1", "b": "1", "deep/c": "1", "gone/d": "1"})
    fill(tmp_path / "out", {"mine": "x", "deep/mine": "y"})
    monkeypatch.chdir(tmp_path / "out")
    write(Path(), {"a": "2"})
    assert shown(Path()) == {"a": "2", "mine": "x", "deep/mine": "y"}
    assert {path.name for path in Path().iterdir()} == {".written.json", "a", "mine", "deep"}


def test_a_folder_from_before_the_list_is_known_by_its_own_signs(tmp_path):
    fill(tmp_path, {"old": "1", "mine": "x"})
    write(tmp_path, {"a": "2"})
    assert shown(tmp_path) == {"a": "2", "mine": "x"}


def test_a_foreign_folder_another_kind_and_a_foreign_file_in_the_way_are_refused(tmp_path):
    fill(tmp_path / "foreign", {"mine": "x"})
    with pytest.raises(InputError, match="not empty and is not an album"):
        write(tmp_path / "foreign", {"a": "1"})
    write(tmp_path / "out", {"a": "1"})
    with pytest.raises(InputError, match="is not a diary"):
        OutputFolder("a diary").check(tmp_path / "out")
    fill(tmp_path / "out", {"b": "x"})
    with pytest.raises(InputError, match="b is in the way"):
        write(tmp_path / "out", {"a": "2", "b": "2"})
    assert shown(tmp_path) == {"foreign/mine": "x", "out/a": "1", "out/b": "x"} | {
        "out/.written.json": (tmp_path / "out" / ".written.json").read_text()
    }


@pytest.mark.parametrize("links", [True, False])
def test_a_stop_at_any_step_leaves_one_whole_version(tmp_path, monkeypatch, links):
    old, new, calls = {"a": "1", "b": "1"}, {"a": "2", "c": "2"}, []

    def stopping(name, step):
        function = getattr(os, name)

        def call(*arguments, **options):
            calls.append(name)
            if len(calls) >= step:  # Nothing works afterwards either, as after a kill.
                raise KeyboardInterrupt
            if name == "link" and not links:
                raise PermissionError
            return function(*arguments, **options)

        return call

    for step in count(1):
        write(out := tmp_path / str(step), old)
        fill(out, {"mine": "x"})
        calls.clear()
        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "unlink", "link"):
                patch.setattr(os, name, stopping(name, step))
            try:
                write(out, new)
                break
            except KeyboardInterrupt:
                pass
        assert (out / "mine").read_text() == "x"
        assert shown(settled(out)) | {"mine": "x"} in (old | {"mine": "x"}, new | {"mine": "x"})
        write(out, {"d": "3"})
        assert shown(out) == {"d": "3", "mine": "x"}
    assert step > 10


def test_a_file_is_replaced_only_if_it_is_empty_or_ours_and_no_input(tmp_path):
    file = tmp_path / "file"
    file.touch()
    for text in ("2\n", "3\n"):
        with NUMBERS.writing(file) as stream:
            stream.write(text)
        assert file.read_text() == text
    with pytest.raises(InputError, match="is not a diary"):
        OutputFile("a diary").check(file)
    os.link(file, tmp_path / "twin")
    with pytest.raises(InputError, match="is the input file"):
        NUMBERS.check(tmp_path / "twin", [file])
    for foreign in (b"4\n", b"\xff\xfe"):
        file.write_bytes(foreign)
        with pytest.raises(InputError, match="is not a list of numbers"):
            NUMBERS.check(file)
    with pytest.raises(InputError, match="in the way"):
        NUMBERS.check(tmp_path)


def test_a_full_disk_is_called_so(tmp_path):
    if not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    with pytest.raises(OSError, match=r"disk is full, so .*out"), ALBUM.writing(tmp_path / "out"):
        np.zeros(100_000).tofile("/dev/full")
    assert not list(tmp_path.iterdir())
