"""What all commands share: escaped output, and one message for each mistake."""

import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from serve.cli import main

NAME = "保修\x1b[2J\x9b1m\u202e.txt"


@pytest.fixture(autouse=True)
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").mkdir()
    text = "\x1b]0;标题\x07风扇\u202e的保修期为\x1b[31m三年\x9b0m。"
    Path("notes", NAME).write_text(text, encoding="utf-8")
    Path("notes", f"{NAME}.xyz").write_text("x")


def run(line):
    return CliRunner().invoke(main, line.split(), color=True, catch_exceptions=False)


def test_terminal_codes_in_names_and_text_are_never_printed_raw():
    ask = "ask 风扇的保修期是多久 notes --model fast --length long"
    search = "search 保修 --index i"
    for line in ("index notes --out i", ask, f"{ask} --json", search, f"{search} --json"):
        output = run(line).output
        assert "保修\\u001b[2J\\u009b1m\\u202e.txt" in output
        assert not re.search("[\x07\x1b\x9b\u202e]", output)
    assert run(ask).stdout.startswith("风扇\\u202e的保修期为三年。\n")
    assert json.loads(run(f"{search} --json").stdout)[0]["id"] == NAME
    assert "gone\\u001b" in run("index gone\x1b --out j").stderr


@pytest.mark.parametrize("command", ["mcp", "serve", "search 保修", "ask 保修"])
def test_a_second_index_is_refused(command):
    done = run(f"{command} --index a --index=b")
    assert done.exit_code == 2
    assert "'--index': it takes one path" in done.stderr


def test_lack_of_memory_gives_one_message(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(Path, "read_bytes", exhausted)
    done = run("index notes --out i")
    assert done.exit_code == 1
    assert done.stderr.startswith("Error: there is not enough memory")
