import json

import pytest
from click.testing import CliRunner

from dureader.retrieval import build_index
from serve.cli import main
from tests.language_model import prompt

RULES = """第一条 图书馆每天八点开馆。
第二条 每位读者最多借阅１２ 册图书。
第三条 逾期每册每日缴纳两角。"""
ARTICLE = {"question": "第二条规定了什么", "kind": "article"}
LINES = [
    ARTICLE | {"answers": ["十二册", "12册"], "files": ["./rules/借阅.txt"]},
    ARTICLE | {"answers": ["12册"], "max_length": 5},
    ARTICLE | {"answers": ["两角"]},
    ARTICLE | {"answers": ["12册"], "files": ["食堂.txt"]},
    {"question": "第九条规定了什么", "answers": ["八点"], "verdict": "yes"},
    {"question": "第九条规定了什么", "answers": [], "kind": "absent"},
    {"question": "第一条规定了什么", "answers": [], "kind": "absent"},
]


@pytest.fixture
def check(tmp_path):
    (tmp_path / "docs" / "rules").mkdir(parents=True)
    (tmp_path / "docs" / "rules" / "借阅.txt").write_text(RULES, encoding="utf-8")
    build_index([tmp_path / "docs"], tmp_path / "index")

    def run(lines, *options):
        file = tmp_path / "questions.jsonl"
        file.write_text("\r\n\r\n".join(map(json.dumps, lines)), encoding="utf-8-sig")
        arguments = ["check", str(file), "--index", str(tmp_path / "index"), "--model", "fast"]
        return CliRunner().invoke(main, [*arguments, *options])

    return run


def test_each_rule_of_a_right_answer_counts(check):
    done = check(LINES, "--json")
    report = json.loads(done.stdout)
    assert report["overall"] == {
        "answerable": 5,
        "right": 1,
        "shown": 5,
        "unanswerable": 2,
        "refused": 1,
        "verdicts": 1,
        "verdicts_given": 0,
        "verdicts_right": 0,
    }
    assert report["by_kind"]["article"]["answerable"] == 4
    causes = ["wrong place", "not retrieved", "not retrieved", "refused", "not refused"]
    assert [miss["cause"] for miss in report["misses"]] == causes
    assert "食堂.txt is in 'files' but not in the index" in done.stderr


def test_written_answers_are_marked_by_their_quotes(check, endpoint):
    quotes = {
        "啥时候能进": "每天八点开馆",
        "晚还罚多少": "每位读者",
        "有食堂吗": "图书馆",
        "能借多少": "不限",
    }
    wanted = [["八点"], ["两角"], [], ["12册"]]
    lines = [
        {"question": question, "answers": answers, "files": ["rules/借阅.txt"]}
        for question, answers in zip(quotes, wanted, strict=True)
    ]

    def reply(request):  # It serves as the restated question, and as the answer.
        quote = quotes[prompt(request)["question"]]
        return {"question": "图书馆", "text": "见引文", "quotes": [quote]}

    endpoint.reply = reply
    options = ["--threshold", "1", "--llm", endpoint.url, "--llm-model", "small"]
    report = json.loads(check(lines, *options, "--json").stdout)
    assert (report["overall"]["right"], report["overall"]["shown"]) == (1, 3)
    assert [miss["cause"] for miss in report["misses"]][:2] == ["wrong place", "not refused"]
    assert report["llm"] == {
        "model": "small",
        "calls": len(endpoint.requests),
        "asked": 4,
        "written": 3,
        "right": 1,
        "not_written": {"quote_not_found": 1},
    }
    assert "quotes are right: 33% (1/3)" in check(lines, *options).stdout


def test_people_see_shares_with_their_counts(check):
    (row,) = (line for line in check(LINES).stdout.splitlines() if line.startswith("All"))
    assert " ".join(row.split()) == "All 20% (1/5) 20% (1/5) 50% (1/2) 0% (0/1) -"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ([], "no questions"),
        ([{"question": "几点开馆"}], "line 1: 'answers'"),
        ([LINES[0], {"question": " ", "answers": []}], "line 3: 'question'"),
        ([LINES[0] | {"verdict": "Perhaps"}], "Yes, No, Depends"),
    ],
)
def test_a_bad_line_is_named_before_any_work(check, lines, cause):
    done = check(lines)
    assert (done.exit_code, done.stdout) == (1, "")
    assert cause in done.stderr


def test_questions_are_read_with_the_glossary(check, tmp_path):
    (terms := tmp_path / "terms.csv").write_text("拖着不还,逾期\n", encoding="utf-8")
    lines = [{"question": "拖着不还", "answers": ["两角"]}]
    without, given = (
        json.loads(check(lines, "--json", "--threshold", "0", *options).stdout)["overall"]["right"]
        for options in ([], ["--glossary", str(terms)])
    )
    assert (without, given) == (0, 1)
