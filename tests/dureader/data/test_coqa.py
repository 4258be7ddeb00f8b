import json

import pytest
from click.testing import CliRunner

from dureader.data.questions import for_training, read_questions
from dureader.errors import InputError
from dureader.scoring.coqa import coqa_em, coqa_f1
from serve.cli import main

# Model-written.
STORY = "澄湖书店开在老城东街。店里养着一只叫团子的橘猫。书店周一不营业。会员每年交六十元。"
TURNS = [
    ("澄湖书店开在哪里", "老城东街", "澄湖书店开在老城东街"),
    ("店里养着什么？", "一只橘猫", "店里养着一只叫团子的橘猫"),
    ("它叫什么？", "团子", "叫团子的橘猫"),
    ("书店周一营业吗？", "no", "书店周一不营业"),
    ("老板姓什么？", "unknown", "unknown"),
]


def story(**changes):
    answers = [
        {
            "turn_id": turn,
            "input_text": answer,
            "span_text": rationale,
            "span_start": (start := STORY.find(rationale)),
            "span_end": start + len(rationale) if start >= 0 else -1,
        }
        for turn, (_, answer, rationale) in enumerate(TURNS, 1)
    ]
    questions = [{"turn_id": n, "input_text": turn[0]} for n, turn in enumerate(TURNS, 1)]
    fields = {"id": "s1", "source": "shop", "story": STORY, "questions": questions}
    return fields | {"answers": answers} | changes


def write(folder, *stories):
    file = folder / "coqa.json"
    file.write_text(json.dumps({"version": "1.0", "data": stories}, indent=1), encoding="utf-8")
    return file


def invoke(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def labels(file):
    return [[STORY[a:b] for _, a, b in one.answer_offsets] for one in read_questions(file)]


def test_a_turn_is_read_with_the_two_before_it(tmp_path):
    questions = list(read_questions(write(tmp_path, story())))
    assert questions[0].text == "澄湖书店开在哪里？"
    assert questions[3].text == "书店周一营业吗？ 它叫什么？团子。 店里养着什么？一只橘猫。"
    assert questions[3].turn == ("s1", 4)


@pytest.mark.parametrize("turn", range(len(TURNS)))
def test_neither_its_own_answer_nor_a_later_one_reaches_a_turn(tmp_path, turn):
    changed = story()
    for answer in changed["answers"][turn:]:
        answer["input_text"] = "别的"
    before, after = (list(read_questions(write(tmp_path, one))) for one in (story(), changed))
    assert (before[turn].text, before[turn].documents) == (after[turn].text, after[turn].documents)


def test_labels_lie_within_the_rationale(tmp_path):
    wanted = [["老城东街"], ["一只叫团子的橘猫"], ["团子"], ["书店周一不营业"], []]
    assert labels(write(tmp_path, story())) == wanted
    shifted = story()
    for answer in shifted["answers"]:
        answer["span_start"] += 3
    assert labels(write(tmp_path, shifted)) == wanted
    assert not any(for_training(one).answers for one in read_questions(write(tmp_path, story())))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"questions": [{"turn_id": 1}]}, r"data\[0\]: the field 'input_text' is missing"),
        ({"questions": [{"turn_id": 1, "input_text": "甲"}] * 2}, "'turn_id' must be"),
        ({"story": None}, "not in CoQA's layout"),
        ({"answers": ["甲"]}, "not in CoQA's layout"),
    ],
)
def test_a_misshapen_story_is_named(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        list(read_questions(write(tmp_path, story(**changes))))


@pytest.mark.parametrize(
    ("prediction", "references", "em", "f1"),
    [
        ("The white cat!", ["white cat"], 1, 1),
        ("cat white", ["a white cat"], 0, 1),
        ("橘猫。", ["一只橘猫"], 0, 2 / 3),
        ("A型", ["型"], 0, 2 / 3),
        ("no", ["不是。"], 1, 1),
        ("", ["the"], 1, 1),
        ("东街", ["东街", "西街", "北门"], 2 / 3, (0.5 + 1 + 1) / 3),
    ],
)
def test_known_scores(prediction, references, em, f1):
    assert coqa_em(prediction, references) == pytest.approx(em)
    assert coqa_f1(prediction, references) == pytest.approx(f1)


def test_evaluate_leaves_one_reference_out(tmp_path):
    others = [{"turn_id": turn, "input_text": "无关"} for turn in range(1, 6)]
    file, predictions = write(tmp_path, story(additional_answers={"0": others})), tmp_path / "p"
    records = [{"id": "s1", "turn_id": n, "answer": one[1]} for n, one in enumerate(TURNS, 1)]
    predictions.write_text(json.dumps(records[:4]), encoding="utf-8")
    report = json.loads(invoke("evaluate", predictions, file, "--json"))
    assert (report["count"], report["f1"], list(report["by_source"])) == (5, 40, ["shop"])
    assert "as in CoQA" in invoke("evaluate", predictions, file)


def test_predict_writes_coqas_array_and_may_replace_it(tmp_path):
    file, out = write(tmp_path, story()), tmp_path / "predictions.json"
    for _ in range(2):
        invoke("predict", file, "--model", "fast", "-o", out)
    records = json.loads(out.read_text(encoding="utf-8"))
    assert [record["turn_id"] for record in records] == [1, 2, 3, 4, 5]
    assert records[0] == {"id": "s1", "turn_id": 1, "answer": "老城东街"}
    assert records[3]["answer"] == "no"


def test_a_span_reader_trains_and_is_scored_as_evaluate_would(tmp_path, tiny_settings):
    file, run, out = write(tmp_path, story()), tmp_path / "run", tmp_path / "predictions.json"
    settings = [*tiny_settings, "train.epochs=1", "reading.null_answer=true"]
    settings += [f"data.{part}=[{file}]" for part in ("train", "dev")]
    options = [part for one in settings for part in ("--set", one)]
    invoke("train", "--out", run, *options)
    metrics = json.loads((run / "metrics.jsonl").read_text(encoding="utf-8"))
    invoke("predict", file, "--model", run, "-o", out)
    report = json.loads(invoke("evaluate", out, file, "--json"))
    assert (metrics["count"], metrics["f1"]) == (5, pytest.approx(report["f1"]))
