"""The manual against the code: its links, the names that it lists, and its examples."""

import json
import re
import shutil
from dataclasses import fields
from pathlib import Path

import click
import pytest

from dureader import Answer, Explanation, Reader, Result
from dureader.checking import read_checks
from dureader.files import SUFFIXES, Limits
from model.networks import NETWORKS
from preprocess.config import Config, presets
from serve.cli import COMMANDS, main
from serve.config import read_config
from serve.web.app import create_app
from serve.web.service import Service

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    return [code for kind, code in FENCE.findall(read(name)) if kind == language]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}


def unlisted(names, page):
    return [name for name in names if f"`{name}`" not in read(page)]


def options(name):
    command = main.get_command(click.Context(main), name)
    return {flag for one in command.params for flag in one.opts if flag.startswith("-")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)(.*?)\)", FENCE.sub("", read(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_code_names_only_pages_that_exist():
    folders = ("dureader", "preprocess", "model", "serve", "configs", "benchmarks")
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.*")]
    texts = [read(file) for file in files if file.suffix in (".py", ".yaml")]
    named = {page for text in texts for page in re.findall(r"\bdocs/\w+\.md", text)}
    assert named and [page for page in named if not (ROOT / page).exists()] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_listed_with_its_options(name):
    row = re.search(rf"^\|[^|]*`{name}\b[^|]*\|(.*)", read("docs/api.md"), re.MULTILINE)[1]
    own = options(name)
    shortened = {"--llm…" if flag.startswith("--llm") else flag for flag in own}
    assert set(re.findall("`(-.*?)`", row)) == shortened
    assert all(flag in read("docs/ask.md") for flag in own if flag.startswith("--llm"))


def test_the_commands_shown_take_those_options():
    shown = "".join(code for page in PAGES for code in blocks(page, "sh"))
    calls = re.findall(r"\bdureader (\w+)([^#\n]*)", shown)
    assert calls
    for name, rest in calls:
        assert set(re.findall(r"(?<= )-[-\w]+", rest)) <= options(name), name + rest


def test_fields_formats_and_settings_are_listed():
    record = [*Result([]).public_fields(), *(f.name for f in fields(Answer) + fields(Explanation))]
    assert unlisted(record, "docs/api.md") == []
    assert unlisted([*SUFFIXES, *(one.name for one in fields(Limits))], "docs/files.md") == []
    settings = {key for section in Config().model_dump().values() for key in section}
    settings |= {key for network in NETWORKS.values() for key in network.schema.model_fields}
    assert unlisted([*settings - {"architecture"}, *presets()], "docs/train.md") == []


def test_routes_are_listed():
    service = Service(Reader.load("lead"))
    rules = [rule.rule for rule in create_app(service).url_map.iter_rules()]
    service.close()
    public = [re.sub("<.*>", "ID", one) for one in rules if not re.match("/(page|static)/", one)]
    assert [one for one in public if f"{one}`" not in read("docs/serve.md")] == []


def test_both_readmes_give_the_test_command_that_ci_runs():
    command = re.search(r"^(python3 -m venv .*pytest) ", read(".ci/run"), re.MULTILINE)[1]
    assert command in read("README.md") and command in read("README.zh.md")


def test_the_sample_config_and_questions_are_valid(tmp_path, monkeypatch):
    monkeypatch.setenv("STAFF_KEY", "one")
    monkeypatch.setenv("ADMIN_KEY", "another")
    (config := tmp_path / "service.yaml").write_text(*blocks("docs/serve.md", "yaml"), "utf-8")
    (checks := tmp_path / "checks.jsonl").write_text(*blocks("docs/ask.md", "json"), "utf-8")
    assert [key.admin for key in read_config(config).keys] == [False, True]
    assert [one.is_answerable for one in read_checks(checks)] == [True, True, True, False]


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("README.md", "1937年 12 17\n"),
        ("docs/ask.md", ".*两年.* manual.txt .*三、售后服务.*\n.*两年.*\n"),
        ("docs/files.md", ".*两年.*\n"),
        ("docs/score.md", "100.0 100.0\n"),
    ],
)
def test_python_examples_run(page, printed, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    monkeypatch.chdir(tmp_path)
    for name, answer in (("dev", "整机保修两年"), ("new", "整机保修两年"), ("old", "不详")):
        Path(f"{name}.json").write_text(json.dumps({"question_id": 1, "answers": [answer]}))
    exec("\n".join(blocks(page, "python")), {})
    assert re.fullmatch(printed, capsys.readouterr().out)
