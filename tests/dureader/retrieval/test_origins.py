"""Files that are only unavailable keep their documents. Deleted ones lose them."""

import errno
import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from dureader.retrieval import Index, build_index, origins
from serve.cli import main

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


def refuse(patch, method, name):
    real = getattr(Path, method)

    def refusing(path):
        if path.name == name:
            raise OSError(errno.EIO, "Input/output error")
        return real(path)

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


def test_a_file_that_is_half_written_is_kept_and_one_that_is_emptied_is_not():
    Path("a/faq.json").write_text('[{"id": "q", "text": "保修"}]', encoding="utf-8")
    index()
    Path("a/faq.json").write_text('[{"id": "q", "te', encoding="utf-8")
    Path("a/one.txt").write_text("")
    assert "Kept as last read (--prune drops it): faq.json" in index().stderr
    assert ids() == ALL - {"one.txt"} | {"q"}
    index("--prune")
    assert ids() == ALL - {"one.txt"}


def test_a_link_whose_target_is_away_is_kept():
    Path("b/sub").rename("disk")
    Path("b/sub").symlink_to("../disk")
    index()
    Path("disk").rename("away")
    assert "sub is missing" in index().stderr
    assert ids() == ALL


def test_a_mount_point_inside_a_root_is_known_by_its_device(monkeypatch):
    def device(path):
        return -1 if Path(path).name == "b" else real(path)

    real = origins._device
    with monkeypatch.context() as patch:
        patch.setattr(origins, "_device", device)
        index()
    Path("b/sub/three.txt").unlink()
    assert "sub is not mounted" in index().stderr
    assert ids() == ALL


@pytest.mark.parametrize("remove", [Path.unlink, lambda file: shutil.rmtree(file.parent)])
def test_what_is_deleted_from_a_folder_that_is_there_leaves(remove):
    remove(Path("b/sub/three.txt"))
    assert index().stderr == ""
    assert ids() == {"one.txt", "two.txt"}


def test_a_root_that_is_no_longer_named_leaves():
    shutil.rmtree("b")
    assert build_index(["a"], "index").removed == 2


def test_a_namesake_does_not_take_the_place_of_a_file_that_is_away():
    Path("b/one.txt").write_text("烤箱保修三年。", encoding="utf-8")
    index()
    Path("a").rename("away")
    index()
    found = Index.load("index")
    assert [found.search(word)[0].id for word in ("冰箱", "烤箱")] == ["one.txt", "b/one.txt"]


def test_upgrading_keeps_what_an_empty_root_gave_to_the_first_format():
    stored = Path(__file__).parents[2] / "release" / "stored"
    shutil.rmtree("index")
    shutil.copytree(stored / "bm25", "index")
    before = ids()
    Path("notes").mkdir()
    assert len(build_index(["a", "notes"], "index").kept) == 3
    assert ids() == {*before, "one.txt"}
    assert json.loads(Path("index/index.json").read_bytes())["version"] == 2
    assert not Path("index/weights.npy").exists()
