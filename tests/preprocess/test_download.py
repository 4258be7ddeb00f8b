"""Downloads from a server that each test starts on the loopback interface."""

import hashlib
import io
import stat
import subprocess
import sys
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from dureader.errors import InputError
from preprocess.download import DATA_SETS, DataSet, Remote, download, unpack
from preprocess.download.fetch import checksum
from serve.commands import download as download_command

BODY = bytes(range(256)) * 40


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append(self.headers["Range"])
        site.on_request()
        if self.path not in site.files:
            return self.send_error(404)
        body, start = site.files[self.path], 0
        if self.headers["Range"] and site.honours_range:
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-")) + site.skew
            if start >= len(body):
                return self.send_error(416)
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        else:
            self.send_response(200)
        if site.states_length:
            self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        return self.wfile.write(body[start:][: site.cuts.pop(0) if site.cuts else None])

    def log_message(self, *args):
        pass


class Site(HTTPServer):
    """`cuts` lists how many bytes the next responses send before the connection drops."""

    honours_range = states_length = True
    skew = 0

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.requests, self.cuts = {}, [], []
        self.on_request = lambda: None

    def publish(self, body=BODY, name="train.json", **fields):
        self.files[f"/{name}"] = body
        url = f"http://127.0.0.1:{self.server_port}/{name}"
        remote = Remote(url, name, hashlib.md5(body).hexdigest(), "md5", **fields)
        return DataSet("local", "Research only.", (remote,))

    def publish_zip(self, members):
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, body in members.items():
                archive.writestr(name, body)
        return self.publish(stream.getvalue(), "raw.zip", root="raw")


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Site() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "set"


def contents(folder):
    files = [
        path for path in folder.rglob("[!.]*") if path.is_file() and path.name != "download.json"
    ]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def leave_part(out, body):
    (out.parent / ".set.download").mkdir()
    (out.parent / ".set.download/train.json").write_bytes(body)


def test_an_archive_becomes_the_training_layout_once(site, out):
    wanted = {"trainset/search.train.json": BODY, "devset/zhidao.dev.json": b"{}"}
    members = {"raw/": b"", "__MACOSX/raw/._x": b"x"} | {f"raw/{n}": b for n, b in wanted.items()}
    data_set = site.publish_zip(members)
    out.mkdir()
    assert download(data_set, out)
    assert contents(out) == wanted
    assert list(out.parent.iterdir()) == [out]
    assert not download(data_set, out)
    assert len(site.requests) == 1


def test_dropped_connections_resume_for_as_long_as_bytes_arrive(site, out):
    site.cuts = [1000] * 5
    download(site.publish(), out)
    assert site.requests == [None, *(f"bytes={n}000-" for n in range(1, 6))]
    assert contents(out) == {"train.json": BODY}


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_failed_run_leaves_no_folder_and_the_next_finishes(site, out, honours_range):
    site.honours_range, site.cuts = honours_range, [3000, 0, 0, 0] if honours_range else [3000] * 4
    with pytest.raises(InputError, match=r"closed early.*same command to resume"):
        download(site.publish(), out)
    assert not out.exists()
    download(site.publish(), out)
    assert site.requests[4:] == ["bytes=3000-"]
    assert contents(out) == {"train.json": BODY}


@pytest.mark.parametrize(
    ("part", "requests"),
    [(BODY, []), (b"x" * 10, ["bytes=10-", None]), (b"x" * 20000, ["bytes=20000-", None])],
    ids=["whole", "damaged", "too long"],
)
def test_an_earlier_part_is_used_only_if_it_is_right(site, out, part, requests):
    leave_part(out, part)
    download(site.publish(), out)
    assert site.requests == requests
    assert contents(out) == {"train.json": BODY}


def test_a_range_may_start_early_but_leave_no_gap(site, out):
    leave_part(out, BODY[:100])
    site.skew = 7
    with pytest.raises(InputError, match="asked for bytes from 100"):
        download(site.publish(), out)
    site.skew, site.requests = -7, []
    download(site.publish(), out)
    assert (contents(out), site.requests) == ({"train.json": BODY}, ["bytes=100-"])


def test_a_wrong_checksum_is_discarded(site, out):
    data_set = site.publish()
    site.files["/train.json"] = b"<html>Sign in to use this network</html>"
    with pytest.raises(InputError, match=f"not {data_set.files[0].checksum}"):
        download(data_set, out)
    assert not out.exists()
    assert not any(contents(out.parent).values())


def test_a_missing_file_keeps_those_already_fetched(site, out):
    first, second = site.publish(), site.publish(b"dev", "devset/dev.json")
    both = replace(first, files=first.files + second.files)
    del site.files["/devset/dev.json"]
    with pytest.raises(InputError, match=r"dev\.json.*404"):
        download(both, out)
    assert not out.exists()
    site.files = {"/devset/dev.json": b"dev"}
    download(both, out)
    assert contents(out) == {"train.json": BODY, "devset/dev.json": b"dev"}


@pytest.mark.parametrize("states_length", [True, False])
def test_a_response_past_the_limit_is_refused(site, out, states_length):
    site.states_length = states_length
    with pytest.raises(InputError, match="over 10,239 bytes"):
        download(site.publish(max_bytes=len(BODY) - 1), out)
    assert download(site.publish(max_bytes=len(BODY)), out)


@pytest.mark.parametrize("name", ["../x", "raw/../../x", "raw\\..\\..\\x", "C:x", "{}/x"])
def test_a_member_cannot_leave_the_folder(site, out, name):
    data_set = site.publish_zip({"raw/fine": b"1", name.format(out.parent): b"2"})
    with pytest.raises(InputError, match="outside the folder"):
        download(data_set, out)
    assert list(contents(out.parent)) == [".set.download/raw.zip"]


def test_a_link_is_refused(site, out):
    link = zipfile.ZipInfo("raw/trainset")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(InputError, match="is a link"):
        download(site.publish_zip({link: b".."}), out)


@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", len(BODY)), ("MAX_MEMBERS", 1)])
def test_an_archive_past_the_limits_is_refused(site, out, monkeypatch, limit, value):
    monkeypatch.setattr(unpack, limit, value)
    with pytest.raises(InputError, match="20,480 bytes in 2 members"):
        download(site.publish_zip({"raw/a": BODY, "raw/b": BODY}), out)


def test_a_full_disk_keeps_the_archive(site, out, monkeypatch):
    data_set = site.publish_zip({"raw/a": BODY})
    with monkeypatch.context() as patch:
        patch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=5))
        with pytest.raises(InputError, match="has 5 free"):
            download(data_set, out)
    assert download(data_set, out)
    assert len(site.requests) == 1


def test_a_file_that_is_no_zip_is_named(site, out):
    with pytest.raises(InputError, match=r"raw\.zip cannot be unpacked"):
        download(site.publish(BODY, "raw.zip", root="raw"), out)


def test_a_users_files_are_never_replaced(site, out):
    out.mkdir()
    site.on_request = lambda: (out / "notes.txt").write_bytes(b"mine")
    for _ in ("written during the download", "there from the start"):
        with pytest.raises(InputError, match="is not empty"):
            download(site.publish(), out)
    assert (contents(out), len(site.requests)) == ({"notes.txt": b"mine"}, 1)


def test_a_changed_download_is_not_taken_for_whole(site, out):
    download(site.publish(), out)
    (out / "train.json").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"train\.json is missing or changed"):
        download(site.publish(), out)


def test_the_command_shows_the_terms_and_prints_the_folder(site, tmp_path, monkeypatch):
    local = replace(DATA_SETS["dureader"], files=site.publish().files)
    monkeypatch.setattr(download_command, "DATA_SETS", {"dureader": local})
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(download_command.command, ["DuReader"])
    assert "non-commercial research" in result.stderr
    assert "only Apache-2.0, but the archive comes with an agreement" in result.stderr
    assert contents(tmp_path / result.stdout.strip()) == {"train.json": BODY}
    assert (tmp_path / "data/dureader/download.json").is_file()


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("dureader-demo", ["trainset/search.train", "devset/search.dev", "testset/search.test"]),
        ("cmrc2018", ["dev", "trial"]),
        ("drcd", ["dev"]),
        ("stard", ["queries"]),
        ("imtqa", ["dev_questions", "dev_tables", "train_questions", "train_tables"]),
    ],
)
def test_checksums_and_names_are_those_of_the_published_files(shared, name, files):
    remotes = {remote.name: remote for remote in DATA_SETS[name].files}
    for file in files:
        remote = remotes[f"{file}.json"]
        assert checksum(shared / "data" / name / remote.name, remote.algorithm) == remote.checksum


def test_the_command_needs_no_training_library():
    code = "import sys, serve.commands.download; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"paddle", "gensim", "numba", "yaml"} & set(loaded)
