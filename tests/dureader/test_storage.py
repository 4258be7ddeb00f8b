import numpy as np
import pytest
from safetensors.numpy import load_file

from dureader import InputError
from dureader.storage import (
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
