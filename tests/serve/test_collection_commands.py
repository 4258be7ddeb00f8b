import json
import os
import subprocess
import sys
from dataclasses import fields, replace

import pytest
from click.testing import CliRunner

from dureader.records import Answer, Computed, Result
from serve.cli import main
from serve.commands.ask import describe

TEXTS = {"a.txt": "冰箱应当远离热源。", "sub/b.txt": "😀咖啡机的保修期为两年。人为损坏除外。"}
QUESTION = "咖啡机的保修期是多久？"


@pytest.fixture(autouse=True)
def docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs" / "sub").mkdir(parents=True)
    for name, text in TEXTS.items():
        (tmp_path / "docs" / name).write_text(text, encoding="utf-8")
    (tmp_path / "docs" / "broken.pdf").write_bytes(b"%PDF-")
    return tmp_path / "docs"


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_index_then_search():
    built = run("index", "docs", "--out", "index")
    assert "2 read, 0 unchanged, 0 removed, 1 skipped" in built.stdout
    assert "Skipped broken.pdf: " in built.stderr
    [hit] = json.loads(run("search", QUESTION, "--index", "index", "--json").stdout)
    assert (hit["id"], hit["title"]) == ("sub/b.txt", "b")
    assert run("search", QUESTION, "--index", "index").stdout.split() == [
        f"{hit['score']:.2f}",
        "sub/b.txt",
    ]
    assert run("search", "长颈鹿", "--index", "index", "--json").stdout == "[]\n"


@pytest.mark.parametrize("where", [["docs"], ["--index", "index"]])
def test_ask_prints_the_result_s_fields(tiny_export, where):
    run("index", "docs", "--out", "index")
    asked = run("ask", QUESTION, *where, "--model", tiny_export, "--json", "--top-k", 9)
    result = json.loads(asked.stdout)
    assert list(result) == list(Result([]).public_fields())
    assert result["answers"]
    for answer in result["answers"]:
        assert list(answer) == [field.name for field in fields(Answer)]
        assert answer["text"] == TEXTS[answer["id"]][answer["start"] : answer["end"]]
        if where == ["docs"]:
            assert answer["id"] == list(TEXTS)[answer["document"]]
    assert ("Skipped broken.pdf" in asked.stderr) == (where == ["docs"])


def test_a_named_file_must_be_readable_and_may_be_in_any_encoding(tiny_export, docs):
    def answers(*arguments):
        output = run("ask", QUESTION, *arguments, "--model", tiny_export, "--json").stdout
        return [answer["text"] for answer in json.loads(output)["answers"]]

    assert "broken.pdf" in run("ask", QUESTION, "docs/a.txt", "docs/broken.pdf", code=1).stderr
    (docs / "old.txt").write_text(TEXTS["sub/b.txt"], encoding="gb18030")
    assert answers("docs/old.txt", "--encoding", "GB18030") == answers("docs/sub/b.txt") != []


def test_an_empty_file_gives_no_answer(tiny_export, docs):
    (docs / "empty.txt").touch()
    asked = run("ask", QUESTION, "docs/empty.txt", "--model", tiny_export)
    assert asked.stdout == "The documents do not answer this question.\n"
    assert "empty.txt: the file is empty" in asked.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", QUESTION], "either files"),
        (["ask", QUESTION, "docs", "--index", "docs"], "either files"),
        (["ask", " ", "docs"], "question is empty"),
        (["ask", QUESTION, "typo.txt"], "typo.txt: no such file"),
        (["ask", QUESTION, "docs", "--encoding", "gb"], "unknown encoding"),
        (["search", QUESTION, "--index", "docs"], "holds no dureader index"),
        (["index", "docs", "--out", "docs"], "not an index"),
    ],
)
def test_a_mistake_gets_one_message(arguments, cause):
    [message] = run(*arguments, code=1).stderr.splitlines()
    assert cause in message


def test_chinese_arguments_and_names_work_in_an_ascii_locale(docs):
    (docs / "sub" / "b.txt").rename(docs / "说明.txt")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    start = [sys.executable, "-c", "from serve.cli import main; main()"]
    build = ["index", "docs", "--out", "index", "--retriever", "tfidf"]
    subprocess.run([*start, *build], env=env, check=True)
    output = subprocess.check_output([*start, "search", QUESTION, "--index", "index"], env=env)
    assert output.decode().split()[1:] == ["说明.txt"]


BEST = Answer("<b>可以</b>", 0.8, 0, 0, 9, "", "可以", "手册.pdf", "手册", 3)
OTHER = replace(BEST, display_text="也许", score=0.1, id="a.html", title="常见\x1b问题", page=None)


def test_people_see_the_answer_first_then_verdict_entities_source_and_confidence():
    result = Result([BEST, OTHER], "Yes", 0.1, ("甲", "乙"), 0.9, parts=[BEST])
    assert describe(result, "").splitlines() == [
        "可以",
        "",
        "Verdict:    Yes (90%)",
        "Entities:   甲、乙",
        "Source:     手册.pdf, page 3",
        "Confidence: 80%",
        "",
        "Other candidates:",
        "  也许",
        "    a.html (常见\\u001b问题) (10%)",
    ]


def test_people_see_what_was_worked_out_and_each_part_with_its_source():
    parts, computed = [BEST, replace(OTHER, url="https://a.example/b")], Computed("sum", "7")
    result = Result([BEST], question="总数", parts=parts, computed=computed)
    assert describe(result, "总树").splitlines() == [
        "(Read as: 总数)",
        "7",
        "",
        "Worked out (sum) from:",
        "[1] 可以",
        "[2] 也许",
        "",
        "Source:     [1] 手册.pdf, page 3",
        "Source:     [2] a.html (常见\\u001b问题)",
        "Address:    [2] https://a.example/b",
        "Confidence: 10%",
    ]


def test_the_threshold_decides_and_a_filter_that_matches_nothing_is_said(tmp_path):
    (file := tmp_path / "a.txt").write_text("整机保修两年。", encoding="utf-8")

    def ask(*options):
        arguments = ["ask", "保修几年", str(file), "--model=fast", *options]
        return CliRunner().invoke(main, arguments).stdout

    assert "Confidence" in ask("--threshold=0")
    assert ask("--threshold=1").startswith("The documents do not answer")
    assert ask("--where=path=hr/*") == "No document matches the filter 'where'.\n"


def test_abstaining_is_said_first_and_gives_no_verdict():
    text = describe(Result([BEST], "Yes", 0.9), "")
    assert text.startswith("The documents do not answer this question. (90% likely)")
    assert "Verdict" not in text
