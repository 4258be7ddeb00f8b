"""Files that are only unavailable keep their documents. Deleted ones lose them."""

import errno
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from reportlab.pdfgen.canvas import Canvas

from dureader import Reader
from dureader.retrieval import Index, build_index, origins
from serve.cli import main
from tests.conftest import snapshot

TEXTS = {
    "a/one.txt": "冰箱保修十年。",
    "b/two.txt": "电视保修一年。",
    "b/sub/three.txt": "空调保修六年。",
}
ALL = {"one.txt", "two.txt", "sub/three.txt"}


@pytest.fixture(autouse=True)
def built(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in TEXTS.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    index()


def index(*options):
    result = CliRunner().invoke(main, ["index", "a", "b", "--out", "index", *options])
    assert result.exit_code == 0, result.output
    return result


def ids():
    return {passage.document.id for passage in Index.load("index").passages()}


def refuse(patch, method, name, code=errno.EIO):
    real = getattr(Path, method)

    def refusing(path, **options):
        if path.name == name:
            raise OSError(code, os.strerror(code))
        return real(path, **options)

    patch.setattr(Path, method, refusing)


@pytest.mark.parametrize("left", ["missing", "empty", "littered"])
def test_a_root_that_is_away_is_kept_until_it_is_back(left):
    Path("b").rename("away")
    if left != "missing":
        Path("b").mkdir()
    if left == "littered":
        Path("b/.DS_Store").touch()
    Path("a/new.txt").write_text("风扇保修两年。", encoding="utf-8")
    for _ in range(2):
        result = index()
        assert "Kept 2 files" in result.stderr
        assert "0 removed" in result.stdout
        assert "2 unavailable" in result.stdout
        assert ids() == {*ALL, "new.txt"}
    shutil.rmtree("b", ignore_errors=True)
    Path("away").rename("b")
    Path("b/two.txt").unlink()
    assert "0 read, 3 unchanged, 1 removed" in index().stdout


def test_prune_drops_what_is_away():
    shutil.rmtree("b")
    assert "2 removed" in index("--prune").stdout
    assert ids() == {"one.txt"}


@pytest.mark.parametrize(
    ("method", "name"), [("read_bytes", "three.txt"), ("iterdir", "sub"), ("iterdir", "b")]
)
def test_what_cannot_be_read_for_the_moment_is_kept_and_read_later(method, name):
    Path("b/sub/three.txt").write_text("空调保修八年。", encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        refuse(patch, method, name)
        assert "sub/three.txt" in build_index(["a", "b"], "index").kept
        assert "六年" in Index.load("index").search("空调")[0].text
    assert build_index(["a", "b"], "index").kept == ()
    assert "八年" in Index.load("index").search("空调")[0].text


@pytest.mark.parametrize(
    ("method", "name"),
    [
        ("read_bytes", "three.txt"),
        ("iterdir", "sub"),
        ("stat", "sub"),
        ("iterdir", "b"),
        ("stat", "b"),
    ],
)
def test_what_is_no_longer_permitted_leaves(method, name):
    Path("b/sub/three.txt").chmod(0o600)
    with pytest.MonkeyPatch.context() as patch:  # Modes do not stop root, who may run the tests.
        refuse(patch, method, name, errno.EACCES)
        update = build_index(["a", "b"], "index")
    assert (update.kept, "Permission denied" in update.skipped[0]) == ((), True)
    assert ids() == ({"one.txt"} if name == "b" else {"one.txt", "two.txt"})


def test_a_file_that_is_given_a_password_or_is_emptied_leaves():
    def write_pdf(**options):
        canvas = Canvas("a/salaries.pdf", **options)
        canvas.drawString(72, 700, "The director earns 90,000 a year.")
        canvas.save()

    write_pdf()
    index()
    assert "salaries.pdf" in ids()
    write_pdf(encrypt="a password")
    Path("a/one.txt").write_text("")
    assert "2 removed" in index().stdout
    assert ids() == ALL - {"one.txt"}


@pytest.mark.parametrize("prune", [True, False])
@pytest.mark.parametrize("deleted", [True, False])
def test_the_last_file_leaves_too(deleted, prune):
    for name in TEXTS:
        Path(name).unlink() if deleted else Path(name).write_bytes(b"\0")
    for _ in range(2):
        assert "0 documents" in index(*["--prune"] * prune).stdout
    assert Index.load("index").search("冰箱保修") == []
    assert Reader.load("fast").answer("冰箱保修几年", Index.load("index")).abstains
    assert "十年".encode() not in b"".join(snapshot(Path("index")).values())
    Path("a/one.txt").write_text("冰箱保修九年。", encoding="utf-8")
    index()
    assert ids() == {"one.txt"}


@pytest.mark.parametrize("damaged", ["text.npy", "index.json", "files.json"])
def test_rebuilding_a_damaged_index_says_what_was_out_of_reach(damaged):
    Path("index", damaged).write_bytes(b"{")
    Path("b").rename("away")
    Path("b").mkdir()
    result = index()
    assert "is damaged, so it is built again from only the files that can be" in result.stderr
    if damaged != "files.json":
        assert re.search("Lost 2 files.*b is empty", result.stderr)
        assert "2 removed" in result.stdout
    assert ids() == {"one.txt"}


def test_a_link_whose_target_is_away_is_kept():
    Path("b/sub").rename("disk")
    Path("b/sub").symlink_to("../disk")
    index()
    Path("disk").rename("away")
    assert "sub is missing" in index().stderr
    assert ids() == ALL


def test_a_mount_point_inside_a_root_is_known_by_its_device(monkeypatch):
    def identity(path):
        return [-1, 2] if Path(path).name == "b" else real(path)

    real = origins._identity
    with monkeypatch.context() as patch:
        patch.setattr(origins, "_identity", identity)
        index()
    Path("b/sub/three.txt").unlink()
    assert "sub is not mounted" in index().stderr
    assert ids() == ALL


@pytest.mark.parametrize("remove", [Path.unlink, lambda file: shutil.rmtree(file.parent)])
def test_what_is_deleted_from_a_folder_that_is_there_leaves(remove):
    remove(Path("b/sub/three.txt"))
    assert index().stderr == ""
    assert ids() == {"one.txt", "two.txt"}


def test_a_root_that_is_no_longer_named_leaves_and_is_pointed_out():
    told = []
    assert build_index(["a"], "index", report=told.append).removed == 2
    [line] = told
    assert re.match("Removed 2 files from outside .*three.txt. To add to an index, give", line)


def test_a_namesake_does_not_take_the_place_of_a_file_that_is_away():
    Path("b/one.txt").write_text("烤箱保修三年。", encoding="utf-8")
    index()
    Path("a").rename("away")
    index()
    found = Index.load("index")
    assert [found.search(word)[0].id for word in ("冰箱", "烤箱")] == ["one.txt", "b/one.txt"]


def test_upgrading_keeps_what_an_empty_root_gave_to_the_first_format():
    stored = Path(__file__).parents[2] / "release" / "74701d3"
    shutil.rmtree("index")
    shutil.copytree(stored / "bm25", "index")
    before = ids()
    Path("notes").mkdir()
    assert len(build_index(["a", "notes"], "index").kept) == 3
    assert ids() == {*before, "one.txt"}
    assert json.loads(Path("index/index.json").read_bytes())["version"] == 2
    assert not Path("index/weights.npy").exists()
