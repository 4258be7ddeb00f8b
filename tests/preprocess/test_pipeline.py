import json
import multiprocessing

import numpy as np
import pytest
from click.testing import CliRunner

from dureader.data.questions import read_questions
from dureader.extractors.spans.features import feature_width
from dureader.extractors.spans.inputs import encode
from dureader.extractors.spans.material import analyse
from dureader.extractors.spans.vocabulary import Vocabulary
from dureader.extractors.spans.windows import choose_windows
from dureader.storage import read_json
from preprocess.options import resolve_config
from preprocess.pipeline import prepare
from preprocess.store import Store
from serve.cli import main

GOOD = {"question": "首都在哪", "documents": ["首都是北京。"], "answers": ["北京"]}
RECORDS = [
    GOOD,
    GOOD | {"answers": []},
    GOOD | {"answers": [" "]},
    GOOD | {"question": "<p> </p>"},
    GOOD | {"documents": [""]},
    GOOD | {"answers": ["完全无关"]},
    GOOD | {"documents": ["首都在哪里呢。", "北京"]},
]


def write(file, records):
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def test_every_dropped_question_is_counted_by_reason(tmp_path):
    data = write(tmp_path / "train.json", RECORDS * 20)
    settings = ["--set=reading.max_passages=1", "--set=vectors.method=random"]
    done = run("prepare", "--data", data, "--out", tmp_path, *settings)
    assert done.stdout.startswith("train: 20 of 140 questions labelled (dropped: 20 answer_not")
    assert read_json(tmp_path / "report.json")["train"]["dropped"] == {
        "answer_not_located": 20,
        "answer_outside_passages": 20,
        "empty_question": 20,
        "no_answers": 40,
        "no_text": 20,
    }
    lines = (tmp_path / "labels.train.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["question_id"] for line in lines] == list(range(1, 141))
    assert json.loads(lines[6])["answers"] == ["北京"]  # Located before passages are chosen.


def test_unanswered_questions_are_kept_to_train_no_answer(tmp_path):
    data = write(tmp_path / "train.json", RECORDS[:2])
    store = Store(
        prepare(resolve_config("dureader", data, ["reading.null_answer=true"]), tmp_path) / "train"
    )
    assert [store.labels(i) for i in range(len(store))] == [[(0, 2, 3, 1.0)], []]


def test_training_reads_exactly_what_answering_does(tmp_path):
    groups = "reading.features=[match, title, position, agreement, word_class]"
    config = resolve_config("dureader", None, [groups, "reading.characters=true"])
    cache = prepare(config, tmp_path)
    store, vocabulary = Store(cache / "dev"), Vocabulary.load(cache)
    questions = [question for file in config.data.dev for question in read_questions(file)]
    assert len(store) == len(questions)
    for i, question in enumerate(questions):
        material = analyse(question.text, question.documents, config.reading)
        passages = choose_windows(material, config.reading)
        expected = encode(material, passages, config.reading, vocabulary)
        np.testing.assert_equal(store.example(i), expected)
        assert store.sizes[i] == sum(passage.size for passage in passages)


def test_the_cache_packs_the_features_and_keeps_no_shard(tmp_path):
    config = resolve_config("dureader", None, [])
    cache = prepare(config, tmp_path)
    raw = Store(cache / "train").sizes.sum() * feature_width(config.reading.features)
    assert (cache / "train" / "packed.bin").stat().st_size < raw / 4
    assert not list(tmp_path.rglob("*.shard"))


def test_the_cache_follows_the_content_and_the_settings(tmp_path):
    def cache(name, records, *settings):
        data = write(tmp_path / name, records)
        return prepare(resolve_config("dureader", data, settings), tmp_path)

    first = cache("a.json", [GOOD])
    made = (first / "report.json").stat().st_mtime_ns
    assert cache("b.json", [GOOD], "train.seed=5") == first
    assert (first / "report.json").stat().st_mtime_ns == made
    assert cache("a.json", [GOOD], "labels.locator=paper") != first
    assert cache("a.json", [GOOD, GOOD]) != first
    assert read_json(tmp_path / "report.json")["train"]["questions"] == 2


def test_runs_may_fill_a_shared_cache_at_the_same_time(tmp_path):
    data = write(tmp_path / "train.json", [GOOD] * 200)
    config = resolve_config("dureader", data, [f"data.cache={tmp_path / 'cache'}"])
    runs = [multiprocessing.Process(target=prepare, args=(config, tmp_path / n)) for n in "abc"]
    for process in runs:
        process.start()
    for process in runs:
        process.join()
    assert [process.exitcode for process in runs] == [0, 0, 0]
    assert len(Store(prepare(config, tmp_path) / "train")) == 200


def test_a_broken_dev_line_stops_preparation_and_leaves_no_cache(tmp_path):
    write(tmp_path / "train.json", [GOOD])
    write(tmp_path / "dev.json", [GOOD] * 70 + [{"question": "谁"}])
    done = run("prepare", "--data", tmp_path, "--out", tmp_path / "out")
    assert done.exit_code == 1
    assert done.stderr == f"Error: {tmp_path}/dev.json, line 71: the field 'documents' is missing\n"
    assert not list(tmp_path.rglob("report.json"))


@pytest.mark.parametrize(("preset", "floor"), [("dureader", 85), ("paper", 82)])
def test_labels_of_the_demo_dev_set_are_worth_training_on(shared, tmp_path, preset, floor):
    dev = shared / "data" / "dureader-demo" / "devset" / "search.dev.json"
    prepare(resolve_config(preset, dev, []), tmp_path)
    scores = json.loads(run("evaluate", tmp_path / "labels.train.jsonl", dev, "--json").stdout)
    report = read_json(tmp_path / "report.json")["train"]
    assert scores["count"] == 99
    assert scores["rouge_l"] >= floor
    assert report["label_rouge_l"]["documents"] == pytest.approx(scores["rouge_l"])
