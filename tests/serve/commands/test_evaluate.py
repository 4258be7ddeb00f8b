import gzip
import json
import zipfile

import pytest
from click.testing import CliRunner

from dureader.scoring import score_answers
from serve.cli import main

SEARCH = [
    {"question_id": 1, "question_type": "DESCRIPTION", "answers": ["先烧水，再下面"]},
    {"question_id": 2, "question_type": "YES_NO", "answers": ["可以带"], "yesno_answers": ["Yes"]},
]
ZHIDAO = [
    {
        "question_id": 3,
        "question_type": "ENTITY",
        "answers": ["是北京"],
        "entity_answers": [["北京"]],
    },
]
PREDICTIONS = [
    {"question_id": 1, "answers": ["先烧水,再下面"]},
    {"question_id": 2, "answers": ["可以"], "yesno_answers": ["Yes"]},
    {"question_id": 3, "answers": ["北京"], "entity_answers": [["北京", "上海"]]},
]
BOTH = ("search.dev.json", "zhidao.dev.json")
QAS = [
    {"id": "A", "question": "哪里？", "answers": [{"text": "北京市", "answer_start": 0}]},
    {"id": "B", "question": "哪年？", "answers": [{"text": 2008, "answer_start": 3}]},
]
SQUAD = {"data": [{"paragraphs": [{"context": "北京市2008", "qas": QAS}]}]}


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    def write(name, content):
        text = content if isinstance(content, str) else lines(content)
        (tmp_path / name).write_bytes(text.encode())
        return name

    monkeypatch.chdir(tmp_path)
    write("pred.json", PREDICTIONS)
    write("search.dev.json", SEARCH)
    write("zhidao.dev.json", ZHIDAO)
    write("squad.json", [SQUAD])
    return write


def run(*arguments):
    return CliRunner().invoke(main, ["evaluate", *arguments], catch_exceptions=False)


def report(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def both(*options):
    return report("pred.json", "search.dev.json", "zhidao.dev.json", *options)


def counts(parts):
    return {name: part["count"] for name, part in parts.items()}


def test_several_files_score_as_one_and_as_in_training():
    found = both()
    expected = score_answers(
        [record["answers"][0] for record in PREDICTIONS],
        [record["answers"] for record in SEARCH + ZHIDAO],
        squad=False,
    )
    assert {name: found[name] for name in expected} == expected
    assert found["scorer"] == "plain"
    assert counts(found["by_source"]) == {"search": 2, "zhidao": 1}
    assert counts(found["by_type"]) == {"DESCRIPTION": 1, "ENTITY": 1, "YES_NO": 1}


def test_the_table_has_a_row_for_each_part():
    result = run("pred.json", "search.dev.json", "zhidao.dev.json")
    rows = [" ".join(row.split()) for row in result.stdout.splitlines()]
    assert rows[0].startswith("scorer plain, task main; pred.json against search.dev.json, zhidao")
    assert rows[5].startswith("type DESCRIPTION 1 85.71 [85.7, 85.7]")
    assert len(rows) == 8


def test_answers_too_short_for_bleu_get_a_note():
    assert "2 of the 3 answers have under 4" in run("pred.json", *BOTH).stderr
    assert "under 4" not in run("pred.json", "search.dev.json").stderr


def test_two_prediction_files_are_compared_in_pairs(write):
    write("right.json", SEARCH + ZHIDAO)
    found, before = report("right.json", *BOTH, "--baseline", "pred.json"), both()
    gain = found["differences"]["rouge_l"]
    assert gain["gain"] == pytest.approx(100 - before["rouge_l"])
    assert 0 < gain["low"] < gain["gain"] < gain["high"]
    assert found["by_type"]["DESCRIPTION"]["differences"]["rouge_l"]["gain"] == pytest.approx(
        100 / 7
    )
    same = run("pred.json", *BOTH, "--baseline", "pred.json").stdout.splitlines()[3]
    assert same.split()[:5] == ["gain", "+0.00", "[+0.0,", "+0.0]", "p=1.000"]


def test_our_own_format_gives_em_and_f1_and_dureaders_does_not(write):
    write("guess.json", [{"question_id": 1, "answers": ["北京"]}])
    record = {"question": "哪里？", "answers": ["北京市"]}
    own = report("guess.json", write("own.json", [record | {"documents": ["在北京市。"]}]))
    assert (own["em"], own["f1"]) == pytest.approx((0, 80))
    pages = [record | {"documents": [{"paragraphs": ["在北京市。"]}]}]
    assert "f1" not in report("guess.json", write("pages.json", pages))


def test_options_reach_the_scorer():
    by_type = both("--scorer", "2019", "--alpha", "3", "--beta", "0")["by_type"]
    recalls = {"DESCRIPTION": 1, "YES_NO": 8 / 9, "ENTITY": 2 / 3}
    for name, recall in recalls.items():
        assert by_type[name]["rouge_l"] == pytest.approx(100 * 2.44 * recall / (recall + 1.44))
    assert counts(both("--task", "YES_NO")["by_label"]) == {"Yes": 1}
    assert both("--task", "entity")["entity_precision"] == 50


def test_archives_score_as_their_files(tmp_path):
    with zipfile.ZipFile("dev.zip", "w") as archive:
        archive.writestr("search/search.dev.json", lines(SEARCH))
        archive.writestr("search/Zhidao.dev.json", lines(ZHIDAO))
    (tmp_path / "zhidao.json.gz").write_bytes(gzip.compress(lines(ZHIDAO).encode()))
    assert report("pred.json", "dev.zip") == both()
    assert report("pred.json", "search.dev.json", "zhidao.json.gz") == both()


@pytest.mark.parametrize("options", [("--scorer", "2018"), ("--task", "all")])
def test_how_a_file_was_typed_changes_nothing(write, options):
    records = [
        record | {"question_id": str(record["question_id"]), "source": source}
        for record, source in zip(
            SEARCH + ZHIDAO, ["Search", "ＳＥＡＲＣＨ", " ZhiDao"], strict=True
        )
    ]
    text = lines(records).replace("YES_NO", "yes_no").replace('"Yes"', '"YES"')
    write("typed.json", "\ufeff" + text.replace('[["北京"]]', '["北京"]').replace("\n", "\r\n\r\n"))
    assert report("pred.json", "typed.json", *options) == both(*options)


def test_a_users_own_file_needs_only_answers(write):
    write("research.json", [{"answers": record["answers"]} for record in SEARCH + ZHIDAO])
    found = report("pred.json", "research.json")
    assert found["rouge_l"] == both()["rouge_l"]
    assert counts(found["by_source"]) == counts(found["by_type"]) == {"unknown": 3}


def test_ids_that_do_not_meet_are_reported(write):
    write("few.json", [PREDICTIONS[0], {"question_id": 9, "answers": [], "yesno_answers": "是"}])
    write("blank.json", [{"question_id": 4}])
    result = run("few.json", "search.dev.json", "blank.json", "--scorer", "2018", "--json")
    assert json.loads(result.stdout)["rouge_l"] == pytest.approx(100 * 6 / 7 / 2)
    assert result.stderr.splitlines() == [
        "Questions without a prediction, scored as unanswered: 1 (2)",
        "Predictions whose id no reference has, ignored: 1 (9)",
        "Questions without reference answers, left out: 1 (4)",
        "Predictions with a label other than Yes, No, Depends: 1 (9)",
    ]


@pytest.mark.parametrize(
    "predictions",
    [
        [{"A": "北京", "B": "2008"}],
        json.dumps({"A": "北京", "B": 2008}, indent=2),
        [{"question_id": "A", "answers": ["北京"]}, {"question_id": "B", "answers": ["2008"]}],
    ],
)
def test_squad_references_give_em_and_f1(write, predictions):
    found = report(write("spans.json", predictions), "squad.json")
    assert (found["em"], found["f1"], found["count"]) == pytest.approx((50, 90, 2))


def test_the_demo_is_scored_as_published(shared):
    dev = str(shared / "data/dureader-demo/devset/search.dev.json")
    found = report(dev, dev)
    assert (found["rouge_l"], counts(found["by_source"])) == (100, {"search": 99})


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (PREDICTIONS[:1] * 2, "bad search.dev.json", "bad, line 2: question 1 appears twice"),
        (SEARCH, "pred.json search.dev.json bad", "bad, line 1: question 1 appears twice"),
        ([{"question_id": 1, "answer": "甲"}], "bad squad.json", "line 1: the field 'answers'"),
        ([{"A": {"text": "甲"}}], "bad squad.json", "bad, id 'A': 'answers' must be"),
        ([{"answers": [], "yesno_answers": [1]}], "bad squad.json", "line 1: 'yesno_answers'"),
        ([{"answers": [], "entity_answers": [[[]]]}], "bad squad.json", "'entity_answers' must"),
        ('{"answers": ["甲"]}\n{"ans', "pred.json bad", "bad, line 2: not valid JSON"),
        ([{"question": "甲？"}], "pred.json bad", "no question has 'answers'"),
        (SEARCH, "pred.json bad squad.json", "only some are in SQuAD's format"),
        (SEARCH, "pred.json bad --task entity", "nothing to score"),
        (SEARCH, "pred.json bad --task best", "use one of main"),
        (SEARCH, "pred.json bad --task all --scorer 2018", "only the plain scorer"),
        (SEARCH, "pred.json bad --alpha 2", "gives no bonus"),
        (SEARCH, "pred.json bad --scorer 2018 --beta nan", "finite numbers"),
        ("\n", "bad squad.json", "bad holds no predictions"),
        ([{"answers": ["长" * 50_001]}], "bad squad.json", "line 1: an answer has 50,001 char"),
        ([{"answers": ["长" * 50_001]}], "pred.json bad", "over the limit of 50,000"),
        (SEARCH, "absent bad", "absent: no such file"),
    ],
)
def test_a_mistake_gets_one_message(write, content, arguments, message):
    write("bad", content)
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr.splitlines()[-1]


def test_arguments_the_wrong_way_round_are_noticed(write):
    write("data.json", [record | {"question": "怎么", "documents": []} for record in SEARCH])
    write("made.json", [SEARCH[1] | {"entity_answers": [[]]}])
    for data in ("data.json", "squad.json"):
        result = run(data, "made.json")
        assert (result.exit_code, "Give the predictions first" in result.stderr) == (1, True)
    assert "wrong way round" in run("data.json", "pred.json").stderr
    assert report("data.json", "data.json")["rouge_l"] == 100


def test_no_opinion_is_a_label_as_in_baidus_scorer(write):
    reference = SEARCH[1] | {"answers": ["可以", "不清楚"], "yesno_answers": ["Yes", "No_Opinion"]}
    found = report("pred.json", write("ref.json", [reference]), "--task", "yesno")
    assert (found["rouge_l"], counts(found["by_label"])) == (50, {"Yes": 1, "No_Opinion": 1})
