"""Every command that writes replaces only what the product wrote."""

import errno
import json
import os
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner

from preprocess.download import DATA_SETS, Remote
from preprocess.download.fetch import checksum
from serve.cli import main
from tests.conftest import TINY, snapshot

SETTINGS = " ".join(f"--set={value}" for value in TINY) + " --data={inputs}"
# The arguments before the output, and what a second run adds so that it has something to write.
COMMANDS = {
    "export": ("export {run} --no-int8 --out {out}", ""),
    "train": (
        f"train {SETTINGS} --set=train.epochs=1 --out {{out}}",
        "--resume --set=train.epochs=2",
    ),
    "prepare": (f"prepare {SETTINGS} --out {{out}}", "--set=labels.locator=paper"),
    "report": ("report {inputs}/lead --out {out}", ""),
    "experiment": ("experiment {inputs}/set.yaml --data={inputs} --out {out}", ""),
    "download": ("download drcd --out {out}", ""),
    "index": ("index {inputs}/text.txt --out {out}", "--retriever=tfidf"),
    "predict": ("predict {inputs}/dev.json --model=lead -o {out}/file", ""),
    "supervise": ("supervise {inputs}/dev.json --index={inputs}/index -o {out}/file", ""),
    "cloze": ("cloze {inputs}/text.txt --nouns -o {out}/file", "--seed=1"),
}
TEXT = "那只狐狸跑进了森林。老虎也在找那只狐狸。"
ADDED = {".git/HEAD": b"ref: main\n", "notes.txt": b"mine\n", ".draft.partial": b"mine\n"}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    record = {"question": "狐狸跑进了哪里", "documents": [TEXT], "answers": ["森林"]}
    config = {"data": {"dev": str(folder / "dev.json")}, "model": {"name": "lead"}}
    files = dict.fromkeys(("train.json", "dev.json"), json.dumps(record))
    files |= {"text.txt": TEXT, "set.yaml": "groups: [{runs: [{name: lead}]}]"}
    files |= {"lead/config.yaml": json.dumps(config)}
    fill(folder, {name: text.encode() for name, text in files.items()})
    CliRunner().invoke(main, ["index", str(folder / "text.txt"), "--out", str(folder / "index")])
    return folder


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def disk_full(descriptor):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize("name", COMMANDS)
def test_no_foreign_byte_changes_and_the_earlier_output_stays_whole(
    name, inputs, tmp_path, monkeypatch, request
):
    places = {"inputs": inputs, "run": name == "export" and request.getfixturevalue("tiny_run")}
    file = inputs / "train.json"
    remote = Remote(file.as_uri(), "train.json", checksum(file, "git blob id"))
    monkeypatch.setitem(DATA_SETS, "drcd", replace(DATA_SETS["drcd"], files=(remote,)))

    def run(out, again=False):
        if name == "download":  # Fetched already, so that no server is needed.
            fill(out.with_name(f".{out.name}.download"), {file.name: file.read_bytes()})
        words = " ".join(COMMANDS[name][: 1 + again]).split()
        return CliRunner().invoke(main, [word.format(out=out, **places) for word in words])

    def assert_refused(done, cause=""):
        assert (done.exit_code, type(done.exception)) == (1, SystemExit), done.output
        assert cause in done.stderr

    done = run(out := tmp_path / "out")
    assert done.exit_code == 0, done.output
    made = [path for path in snapshot(out) if not path.startswith(("cache/", ".shared/"))]
    assert made

    # Onto a user's folder, where a file of theirs has the name of one of ours.
    for path in made:
        for again in (False, True):
            fill(foreign := tmp_path / "foreign", files := {**ADDED, path: b"my: own\n"})
            assert_refused(run(foreign, again))
            assert snapshot(foreign) == files
            shutil.rmtree(foreign)

    # Onto its own output with files added, first with a failure halfway.
    added = {
        f"{folder}/{path}".lstrip("/"): content
        for folder in {"", *(path.rpartition("/")[0] for path in made)}
        for path, content in ADDED.items()
    }
    fill(out, added)
    before = snapshot(out)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", disk_full)
        assert_refused(run(tmp_path / "new" if name == "download" else out, True), "disk is full")
    assert {path: found for path, found in snapshot(out).items() if path in before} == before
    assert not (tmp_path / "new").exists()

    done = run(out, again=True)
    assert done.exit_code == 0, done.output
    after = snapshot(out)
    assert {path: after.get(path) for path in added} == added
    assert after.keys() >= set(made)
    assert [path for path in after if "partial" in path and path not in added] == []


def test_cloze_does_not_read_its_own_output_back(tmp_path):
    fill(tmp_path, {"text.txt": TEXT.encode()})
    for _ in range(2):
        arguments = ["cloze", str(tmp_path), "--nouns", "-o", str(tmp_path / "made.txt")]
        assert "2 questions from 1 texts" in CliRunner().invoke(main, arguments).stderr
