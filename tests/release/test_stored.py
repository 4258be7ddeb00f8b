"""What users stored with the first release still opens, whole. `record.py` made `stored/`."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.numpy import load_file, save_file

from dureader import Reader
from dureader.reading.saved import FAST
from dureader.retrieval import Index, build_index
from model.training.run import resolved
from preprocess.config import Config, load_config, presets
from serve.cli import main
from tests.conftest import snapshot

STORED = Path(__file__).parent / "stored"


def lines(file):
    return [json.loads(line) for line in Path(file).read_text(encoding="utf-8").splitlines()]


ANSWERS = json.loads((STORED / "answers.json").read_bytes())
PRESETS = dict(lines(STORED / "presets.jsonl"))


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The stored configs name their data relative to this folder."""
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


def command(line):
    done = CliRunner().invoke(main, line.split())
    assert done.exit_code == 0, done.output


def assert_answers_as(model, recorded):
    reader = Reader.load(model, threads=1)
    for record, expected in zip(lines(STORED / "dev.json"), ANSWERS[recorded], strict=True):
        result = reader.answer(record["question"], record["documents"], 1)
        found = asdict(result.answers[0]) | {"no_answer": result.no_answer}
        for name, value in expected.items():
            assert found[name] == (pytest.approx(value, 1e-3) if type(value) is float else value)


@pytest.mark.parametrize("model", ANSWERS)
def test_a_model_or_baseline_answers_as_it_did_and_is_left_as_it_was(model, copy):
    assert_answers_as(model, model)
    assert snapshot(Path()) == snapshot(STORED)


def test_the_int8_graph_opens():
    reader = Reader.load(STORED / "export", precision="int8")
    assert reader.answer("谁", ["我"]).answers[0].text == "我"


def test_a_run_exports_over_its_earlier_export(copy):
    Path("export/notes.txt").write_text("mine")
    command("export run --out export --no-int8")
    assert_answers_as("export", "export")
    assert Path("export/notes.txt").read_text() == "mine"
    assert not Path("export/model.int8.onnx").exists()


def test_a_run_that_was_stopped_halfway_ends_as_an_unbroken_one_did(copy):
    before = lines("run/metrics.jsonl")
    command("train --config run/config.yaml --resume")
    *earlier, last = lines("run/metrics.jsonl")
    expected = json.loads(Path("unbroken.json").read_bytes())[-1]
    assert earlier == before
    for name in ("epoch", "train_loss", "dev_loss"):
        assert last[name] == pytest.approx(expected[name], rel=1e-3)
    assert_answers_as("run", "run")  # Its first epoch is still the best.
    assert Reader.load("run/last").answer("谁", ["我"]).answers
    command("report run")


def test_a_run_begun_from_builtin_resumes_from_the_network_now_called_fast(copy):
    outline = json.loads(Path("tuned/checkpoint.json").read_bytes())
    start = load_file(FAST / "weights.safetensors")
    state = {name: np.zeros(shape, np.float32) for name, shape in outline["shapes"].items()}
    for name in state:
        if name.startswith("weight/"):
            state[name] += start[name.removeprefix("weight/")]
    save_file(state, "tuned/checkpoint.safetensors", outline["metadata"])
    command("train --config tuned/config.yaml --resume")
    assert load_file("tuned/best/weights.safetensors").keys() == start.keys()
    result = Reader.load("tuned").answer("保修期是多久？", ["整机的保修期为两年。"])
    assert "两年" in result.answers[0].text


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_still_there_and_a_config_made_from_it_means_the_same(name):
    load_config(presets()[name])
    found = resolved(Config(**PRESETS[name])).model_dump(mode="json")
    assert stored_part(found, PRESETS[name]) == PRESETS[name]


def stored_part(found, stored):
    """A later release may add settings, at any depth."""
    if not isinstance(stored, dict):
        return found
    return {key: stored_part(found[key], value) for key, value in stored.items()}


@pytest.mark.parametrize("retriever", ["bm25", "tfidf"])
def test_an_index_answers_without_its_files_and_can_be_brought_up_to_date(retriever, copy):
    def assert_answers():
        index, reader = Index.load(retriever), Reader.load("fast")
        for question, answer, name, page in (
            ("整机的保修期是多久？", "两年", "保修.md", None),
            ("员工食堂在哪里？", "三号楼", "食堂.txt", None),
            ("班车几点出发？", "七点", "shuttle", 4),
            ("图书馆有多少藏书？", "十二萬", "records.jsonl#2", None),
        ):
            assert index.search(question)[0].id == name
            best = index.answer(reader, question).answers[0]
            assert (answer in best.text, best.id, best.page) == (True, name, page)
        return index

    Path("notes").rename("away")
    before = snapshot(Path(retriever))
    whole = "".join(passage.text for passage in assert_answers().retrieve("员工食堂的午餐"))
    assert all(line in whole for line in Path("away/食堂.txt").read_text("utf-8").split())
    assert snapshot(Path(retriever)) == before

    Path("away/新.txt").write_text("游泳池周一闭馆。", encoding="utf-8")
    build_index([Path("away").rename("notes")], retriever)
    assert assert_answers().search("游泳池")[0].id == "新.txt"
    assert json.loads(Path(retriever, "index.json").read_bytes())["retriever"] == retriever


def test_a_report_of_the_first_release_is_replaced(copy):
    manifest = {"format": "dureader report", "version": 1, "files": ["report.html", "old.svg"]}
    Path("report").mkdir()
    for name in ("tables.json", "report.html", "old.svg", "mine.svg"):
        Path("report", name).write_text(json.dumps(manifest))
    command("report run --out report")
    assert (Path("report/old.svg").exists(), Path("report/mine.svg").exists()) == (False, True)
