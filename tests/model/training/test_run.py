import json
import pickle

import numpy as np
import paddle
import pytest
from click.testing import CliRunner

from dureader import InputError, Reader
from dureader.data.predictions import punctuated
from dureader.data.questions import read_questions
from dureader.scoring import rouge_l
from model.export.convert import export
from model.saving import load_network
from model.training.checkpoint import load_checkpoint
from model.training.run import train
from preprocess.config import load_config
from preprocess.sources import SAMPLE
from serve.cli import main
from tests.conftest import TINY
from tests.model.training.runs import (
    assert_same_state,
    largest_difference,
    learning_curve,
    tiny_config,
    weights,
)

DEV = sorted((SAMPLE / "devset").iterdir())


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def test_the_command_repeats_a_seeded_run_and_calls_the_sample_a_sample(
    tiny_run, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    done = run("train", "--config=configs/hierarchical.yaml", *(f"--set={value}" for value in TINY))
    assert done.exit_code == 0, done.output
    assert all(
        word in done.stdout for word in ("ROUGE-L", "BLEU-4", "plain scorer", "model-written")
    )
    out = tmp_path / "runs" / "hierarchical"
    assert largest_difference(weights(out), weights(tiny_run)) == 0
    assert learning_curve(out) == learning_curve(tiny_run)


def test_the_main_command_prints_what_evaluate_gives_for_it_and_for_the_lead(tmp_path):
    dev, out = tmp_path / "dev.json", tmp_path / "my run"
    dev.write_bytes(b"".join(file.read_bytes() for file in DEV))
    done = run("train", "--out", out, *(f"--set={value}" for value in TINY))
    *_, best, lead, serve, _ = done.stdout.splitlines()
    for line, model in ((best, out), (lead, "lead")):
        run("predict", dev, "--model", model, "-o", tmp_path / "answers.json")
        scores = json.loads(run("evaluate", tmp_path / "answers.json", dev, "--json").stdout)
        assert f"ROUGE-L {scores['rouge_l']:.2f}, BLEU-4 {scores['bleu_4']:.2f} (12 dev" in line
    assert serve == f"To serve it: dureader serve --model '{out}'"
    first, last = learning_curve(out)
    assert last["dev_loss"] < first["dev_loss"]


def test_metrics_have_the_promised_fields(tiny_run):
    lines = (tiny_run / "metrics.jsonl").read_text().splitlines()
    promised = "train_loss dev_loss rouge_l bleu_4 questions_per_second words_per_second"
    for epoch, metrics in zip((1, 2), map(json.loads, lines), strict=True):
        assert metrics["epoch"] == epoch
        assert all(metrics[name] > 0 for name in promised.split())


def test_saved_files_have_ordinary_permissions(tiny_run, tiny_export, tmp_path):
    (tmp_path / "file").touch()
    ordinary = (tmp_path / "file").stat().st_mode
    files = [f for folder in (tiny_run, tiny_export) for f in folder.rglob("[!.]*") if f.is_file()]
    assert {file.stat().st_mode for file in files} == {ordinary}


def test_loading_never_unpickles(tiny_run, tiny_export, monkeypatch):
    def refuse(*arguments, **options):
        raise AssertionError("something was unpickled")

    for name in ("load", "loads", "Unpickler", "_Unpickler"):
        monkeypatch.setattr(pickle, name, refuse)
    for folder in (tiny_run, tiny_export):
        assert Reader.load(folder).answer("谁", ["我"]).answers
    assert load_network(tiny_export).sizes == load_network(tiny_run / "best").sizes
    assert load_checkpoint(tiny_run)[0].step == 4
    for file in (*tiny_run.glob("best/*"), *tiny_export.iterdir()):
        assert file.suffix in {".json", ".safetensors", ".onnx", ".pdiparams"}


def test_several_passes_make_the_update_of_one(tmp_path):
    settings = ["model.dropout=0", "train.epochs=1", "train.batch_size=4"]
    settings += [f"data.train={DEV[0]}", f"data.cache={tmp_path / 'cache'}"]
    for words in (1, 10**6):
        train(tiny_config(*settings, f"train.words_per_pass={words}"), tmp_path / str(words))
    assert_same_state(tmp_path / "1", tmp_path / "1000000")
    assert learning_curve(tmp_path / "1")[0]["rouge_l"] is None  # There was no dev set.


@pytest.fixture(scope="module")
def beyond_the_paper(tmp_path_factory):
    """Every switch on, fitted to six questions and to the same six over unrelated documents."""
    folder = tmp_path_factory.mktemp("beyond") / "数据 1.0"
    folder.mkdir()
    records = [json.loads(line) for line in DEV[0].read_text(encoding="utf-8").splitlines()]
    records += [{"question": record["question"], "documents": ["别的。"]} for record in records]
    (folder / "train.json").write_text("\n".join(map(json.dumps, records)))
    config = tiny_config(
        f"data.train={folder / 'train.json'}",
        "reading.features=[match, title, position, agreement, word_class]",
        *("reading.characters=true", "reading.null_answer=true", "vectors.character_size=4"),
        *("model.narrow=true", "model.across_documents=true", "model.dropout=0"),
        *("model.tune_words=true", "model.tune_characters=true", "vectors.min_count=1"),
        *("train.references=all", "train.risk_weight=1", "train.average=0.5", "train.l2=0"),
        *("train.schedule=linear", "train.clip_norm=5", "train.learning_rate=0.03"),
        *("train.epochs=1", "train.batch_size=4"),
    )
    train(config.replace("data", train=config.data.train * 16), folder / "run")
    return folder / "run"


def test_a_reader_with_every_switch_learns_to_answer_and_to_abstain(beyond_the_paper, tmp_path):
    export(beyond_the_paper, tmp_path / "export")
    for folder in (beyond_the_paper, tmp_path / "export"):
        reader, scores = Reader.load(folder, threads=1), []
        for question in read_questions(DEV[0]):
            result = reader.answer(question.text, question.documents)
            assert result.no_answer < 0.5 < reader.answer(question.text, ["别的。"]).no_answer
            scores.append(rouge_l(punctuated(result.answers[0].display_text), question.answers))
        assert np.mean(scores) > 0.8


def test_the_average_is_saved_and_the_live_weights_train_on(beyond_the_paper):
    _, state = load_checkpoint(beyond_the_paper)
    saved = weights(beyond_the_paper)
    assert largest_difference(saved, {name: state[f"average/{name}"] for name in saved}) == 0
    assert 0 < largest_difference(saved, {name: state[f"weight/{name}"] for name in saved}) < 0.03


def test_fine_tuning_keeps_the_models_network_and_reading(beyond_the_paper, tmp_path, capsys):
    settings = [f"train.init={beyond_the_paper}", "train.learning_rate=1e-6", "train.epochs=1"]
    settings.append(f"data.train={DEV[1]}")
    with pytest.raises(InputError, match=r"--set model.hidden_size=3: .* fixes model.hidden_size"):
        train(load_config("dureader", [*settings, "model.hidden_size=3"]), tmp_path)
    train(load_config("dureader", [*settings, "train.threads=1"]), tmp_path)
    assert 0 < largest_difference(weights(tmp_path), weights(beyond_the_paper)) < 1e-5
    assert load_config(tmp_path / "config.yaml").reading.null_answer
    assert "so the model will hardly change" in capsys.readouterr().err


def test_the_full_preset_trains(tmp_path):
    settings = [*TINY, "train.epochs=1", "vectors.characters_from=null", f"data.train={DEV[1]}"]
    [metrics] = train(load_config("full", settings), tmp_path)
    assert 0 < metrics["train_loss"] < 20


def test_the_paper_preset_trains_on_squad_format_and_reports_f1(tmp_path):
    qas = [{"id": "A", "question": "首都在哪", "answers": [{"text": "北京", "answer_start": 3}]}]
    squad = json.dumps({"data": [{"paragraphs": [{"context": "首都是北京。", "qas": qas}]}]})
    for name in ("train.json", "dev.json"):
        (tmp_path / name).write_text(squad)
    settings = [f"--set={value}" for value in (*TINY, "train.epochs=1", "vectors.method=glove")]
    done = run("train", "--config=paper", "--data", tmp_path, "--out", tmp_path / "run", *settings)
    assert done.exit_code == 0, done.output
    assert {"em", "f1", "rouge_l"} <= learning_curve(tmp_path / "run")[0].keys()
    assert "model-written" not in done.output


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("model.hiden_size=3", "--set model.hiden_size=3: unknown key model.hiden_size"),
        ("model.name=nothing", "model.name is 'nothing'; use one of"),
        ("train.init=nowhere", "nowhere: no such model or run"),
        ("train.device=gpu", "Paddle sees 0 GPUs"),
    ],
)
def test_a_mistake_stops_the_run_before_anything_is_written(tmp_path, setting, cause):
    if "gpu" in setting and paddle.device.cuda.device_count():
        pytest.skip("this machine has a GPU")
    done = run("train", "--out", tmp_path / "run", "--set", setting)
    assert done.exit_code == 1
    assert cause in done.stderr.splitlines()[-1]
    assert not (tmp_path / "run").exists()


def test_data_without_a_usable_label_is_refused_with_the_reasons(tmp_path):
    (tmp_path / "train.json").write_text('{"question": "who", "documents": ["me"]}')
    with pytest.raises(InputError, match=r"nothing to train on.*1 no_answers"):
        train(tiny_config(f"data.train={tmp_path / 'train.json'}"), tmp_path / "run")


def test_a_dev_set_without_answers_is_said_to_be_unscored(tmp_path, capsys):
    record = {"question": "首都在哪", "documents": ["首都是北京。"], "answer_offsets": [[0, 3, 5]]}
    file = tmp_path / "both.json"
    file.write_text(json.dumps(record))
    config = tiny_config(f"data.train={file}", f"data.dev={file}", "train.epochs=1")
    [metrics] = train(config, tmp_path / "run")
    assert metrics["rouge_l"] is None
    assert "No dev question has 'answers'" in capsys.readouterr().err
