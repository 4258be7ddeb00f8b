"""What users stored with each release still opens, whole. `record.py` made the folders here."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from dureader import Reader
from dureader.files.folders import PARSER_VERSION
from dureader.reading.saved import BUILT_IN
from dureader.retrieval import Index, build_index
from model.training.run import resolved
from model.weights import read_weights
from preprocess.config import Config, load_config, presets
from serve.cli import main
from tests.conftest import snapshot

HERE = Path(__file__).parent
RELEASES = FIRST, SECOND = "74701d3", "804bc49"
MODELS = ["run", "export", "jieba", "lead", "selected_paragraph", "sliding_window"]


def only(release):
    return pytest.mark.parametrize("release", [release], indirect=True)


@pytest.fixture(params=RELEASES)
def release(request, tmp_path, monkeypatch):
    """Work in a copy of a release's folder. Its configs name their data relative to it."""
    monkeypatch.chdir(shutil.copytree(HERE / request.param, tmp_path / "stored"))
    return request.param


def read(file):
    return json.loads(Path(file).read_bytes())


def lines(file):
    return [json.loads(line) for line in Path(file).read_text(encoding="utf-8").splitlines()]


def command(line):
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def results(model, file="dev.json", precision=None, **options):
    reader = Reader.load(model, precision=precision, threads=1)
    return [reader.answer(one["question"], one["documents"], 1, **options) for one in lines(file)]


def texts(*arguments, **options):
    return [result.answers[0].text for result in results(*arguments, **options)]


def assert_answers_as_recorded(model):
    for result, expected in zip(results(model), read("answers.json")[model], strict=True):
        found = asdict(result.answers[0]) | {"no_answer": result.no_answer}
        for name, value in expected.items():
            assert found[name] == (pytest.approx(value, 1e-3) if type(value) is float else value)


# Models that were trained from scratch


@pytest.mark.parametrize("model", MODELS)
def test_a_model_or_baseline_answers_as_it_did_and_is_left_as_it_was(model, release):
    assert_answers_as_recorded(model)
    assert snapshot(Path()) == snapshot(HERE / release)


def test_the_int8_graph_opens(release):
    assert Reader.load("export", precision="int8").answer("谁", ["我"]).answers[0].text == "我"


def test_a_run_exports_over_its_earlier_export(release):
    Path("export/notes.txt").write_text("mine")
    command("export run --out export --no-int8")
    assert_answers_as_recorded("export")
    assert Path("export/notes.txt").read_text() == "mine"
    assert not Path("export/model.int8.onnx").exists()


def test_a_run_that_was_stopped_halfway_ends_as_an_unbroken_one_did(release):
    before = lines("run/metrics.jsonl")
    command("train --out run --resume")
    *earlier, last = lines("run/metrics.jsonl")
    assert earlier == before
    for name in ("epoch", "train_loss", "dev_loss"):
        assert last[name] == pytest.approx(read("unbroken.json")[-1][name], rel=1e-3)
    assert Reader.load("run/last").answer("谁", ["我"]).answers
    command("report run")


# Models that were fine-tuned from a built-in one


def test_a_model_from_fast_still_answers_with_its_own_ranker(release):
    """The code around the ranker has changed, so only some answers are exactly as they were."""

    def as_recorded():
        return len(set(texts(model, length="long")) & set(read("from_fast.json")))

    model = "from_fast_export"
    assert as_recorded() >= 2
    assert snapshot(Path()) == snapshot(HERE / release)
    with safe_open(ranker := f"{model}/ranker.safetensors", "numpy") as opened:
        arrays, metadata = load_file(ranker), opened.metadata()
    save_file({name: -array for name, array in arrays.items()}, ranker, metadata)
    assert as_recorded() < 2


def assert_knows_the_facts(model, precision=None):
    found = texts(model, "facts.json", precision, length="short")
    assert [[text] for text in found] == [fact["answers"] for fact in lines("facts.json")]


@only(SECOND)
@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_a_model_from_meaning_still_gives_what_it_learnt(release, precision):
    assert_knows_the_facts("from_meaning_export", precision)
    for length in ("auto", "long"):
        for result in results("from_meaning_export", "dev.json", precision, length=length):
            assert 0 <= result.answers[0].score <= 1 and 0 <= result.no_answer <= 1
    assert snapshot(Path()) == snapshot(HERE / release)


@pytest.mark.parametrize(
    ("release", "run"),
    [(FIRST, "from_fast"), (SECOND, "from_fast"), (SECOND, "from_meaning")],
    indirect=["release"],
)
def test_a_fine_tuning_run_resumes_and_exports_without_the_model_that_it_began_from(release, run):
    before = lines(f"{run}/metrics.jsonl")
    assert "stands in for it" in command(f"train --out {run} --resume")
    assert lines(f"{run}/metrics.jsonl")[:-1] == before
    command(f"export {run}/last --out {run}_export --no-int8")
    assert all(texts(f"{run}_export", length="long"))
    if run == "from_meaning":
        assert_knows_the_facts(f"{run}_export")


@pytest.mark.parametrize(
    ("release", "name"),
    [(FIRST, "fast"), (SECOND, "fast"), (SECOND, "meaning")],
    indirect=["release"],
)
def test_a_run_in_its_first_epoch_from_a_built_in_model_resumes(release, name):
    """Its checkpoint is filled with the shipped weights. If those are new, it starts again."""
    run = f"begun_from_{name}"
    outline, shipped = read(f"{run}/checkpoint.json"), read_weights(BUILT_IN[name])
    state = {key: np.zeros(shape, np.float32) for key, shape in outline["shapes"].items()}
    for key, value in shipped.items():
        if outline["shapes"].get(f"weight/{key}") == list(value.shape):
            state[f"weight/{key}"] = value
    save_file(state, f"{run}/checkpoint.safetensors", outline["metadata"])
    command(f"train --config {run}/config.yaml --resume")
    assert load_file(f"{run}/best/weights.safetensors").keys() == shipped.keys()
    result = Reader.load(run).answer("保修期是多久？", ["整机的保修期为两年。"])
    assert "两年" in result.answers[0].text


# Configs and reports


def test_each_preset_is_still_there_and_a_config_made_from_it_means_the_same(release):
    for name, stored in lines("presets.jsonl"):
        load_config(presets()[name])
        assert stored_part(resolved(Config(**stored)).model_dump(mode="json"), stored) == stored


def stored_part(found, stored):
    """A later release may add settings, at any depth."""
    if not isinstance(stored, dict):
        return found
    return {key: stored_part(found[key], value) for key, value in stored.items()}


@only(FIRST)
def test_a_report_without_a_list_of_its_files_is_replaced(release):
    manifest = {"format": "dureader report", "version": 1, "files": ["report.html", "old.svg"]}
    Path("report").mkdir()
    for name in ("tables.json", "report.html", "old.svg", "mine.svg"):
        Path("report", name).write_text(json.dumps(manifest))
    command("report run --out report")
    assert (Path("report/old.svg").exists(), Path("report/mine.svg").exists()) == (False, True)


# Indexes


@pytest.mark.parametrize("retriever", ["bm25", "tfidf"])
def test_an_index_answers_without_its_files_and_can_be_brought_up_to_date(retriever, release):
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
    assert read(f"{retriever}/index.json")["retriever"] == retriever


@only(SECOND)
def test_an_index_keeps_its_tables_articles_and_fields(release):
    index, reader = Index.load("bm25"), Reader.load()
    cell = index.answer(reader, "省内续重的运费是多少", length="short").answers[0]
    assert (cell.text, tuple(cell.section[-3:])) == ("3元", ("省内", "续重", "运费"))
    assert "保价" in index.answer(reader, "第一条规定了什么").answers[0].text
    assert [hit.id for hit in index.search("保修或运费", where={"team": "物流"})] == ["运费.md"]


@only(SECOND)
def test_the_next_update_of_an_index_reads_its_files_with_the_new_parsers(release):
    assert all(entry["stamp"][0] < PARSER_VERSION for entry in read("bm25/files.json").values())
