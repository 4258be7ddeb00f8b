import json

import numpy as np
import pytest
from click.testing import CliRunner

from dureader import Reader
from dureader.answering.scorer import Scorer
from dureader.reading.encoder.model import VERDICTS, Encoder
from dureader.reading.saved import CONFIDENCE, MEANING
from model.encoder.examples import NO_SPAN
from model.encoder.labelling import Labeller
from model.encoder.saving import load_encoder
from model.export.convert import export
from model.training.run import train
from model.weights import read_weights
from preprocess.options import resolve_config
from serve.cli import main

PRICES, CLOSED = "成人门票五十元，儿童免费。", "图书馆周一休息。"
# Model-written.
OWN = [
    {"question": "成人门票多少钱", "answers": ["五十元"]},
    {"question": "儿童免费", "answers": [PRICES], "yesno_answers": ["Yes"]},
    {"question": "周一开门", "answers": [CLOSED], "yesno_answers": ["No"], "documents": [CLOSED]},
    {"question": "会议在哪里举行", "answers": []},
]


def write(file, records):
    lines = (json.dumps({"documents": [PRICES], **record}) + "\n" for record in records)
    file.write_text("".join(lines), encoding="utf-8")
    return file


def configure(file, *settings):
    small = ["train.threads=1", "train.processes=1", "model.frozen_layers=0", "model.dropout=0"]
    return resolve_config("encoder", None, [f"data.train={file}", *small, *settings])


@pytest.fixture(scope="module")
def exported(tiny_bert, facts, tmp_path_factory):
    run = tmp_path_factory.mktemp("run")
    settings = [f"model.pretrained={tiny_bert}", f"data.dev={facts}", "train.epochs=1"]
    assert train(configure(facts, *settings), run)[0]["count"] == 6
    export(run, run / "export")
    Scorer().save(run / "export" / CONFIDENCE)
    return run / "export"


def test_a_run_answers_and_reports(exported):
    run = exported.parent
    assert Reader.load(run).answer("门票多少钱", [PRICES]).answers
    done = CliRunner().invoke(main, ["report", str(run), "--out", str(run / "report.html")])
    assert done.exit_code == 0, done.output


def test_fine_tuning_teaches_every_head_and_keeps_the_confidence(exported, tmp_path):
    settings = [f"train.init={exported}", "model.distil=0", "train.epochs=1"]
    settings += ["train.batch_size=8", "train.learning_rate=0.01"]
    train(configure(write(tmp_path / "own.json", OWN * 200), *settings), tmp_path / "run")
    export(tmp_path / "run", out := tmp_path / "export")
    assert (out / CONFIDENCE).read_bytes() == (exported / CONFIDENCE).read_bytes()
    encoder = Encoder.load(out, "int8")
    span, yes, no, none = (
        encoder.read(one["question"], [("", [(one.get("documents", [PRICES])[0], 0)])])[0]
        for one in OWN
    )
    assert (
        PRICES[span.offsets[span.start.argmax(), 0] : span.offsets[span.end.argmax(), 1]]
        == "五十元"
    )
    assert [VERDICTS[one.verdict.argmax()] for one in (yes, no)] == ["Yes", "No"]
    assert span.answerable > 0 > none.answerable


def test_the_papers_layers_are_put_on_a_trained_encoder_without_harm(exported, facts, tmp_path):
    settings = [f"train.init={exported}", "model.fragment=true", "model.summary=true"]
    train(configure(facts, *settings, "train.epochs=1", "train.learning_rate=1.0e-9"), tmp_path)
    before, after = (load_encoder(folder)[0] for folder in (exported, tmp_path / "best"))
    assert after.fragment is not None and after.summary is not None
    row = np.random.default_rng(0).integers(8, size=(2, 1, 12))
    np.testing.assert_allclose(after.run(*row)[0], before.run(*row)[0], atol=1e-5)


def test_the_built_in_model_is_fine_tuned_without_naming_its_preset(tmp_path):
    settings = [f"data.train={write(tmp_path / 'own.json', OWN[:1])}", "train.init=meaning"]
    settings += ["train.epochs=1", "train.threads=1", "train.processes=1"]
    options = [part for setting in settings for part in ("--set", setting)]
    done = CliRunner().invoke(main, ["train", "--out", str(tmp_path / "run"), *options])
    assert done.exit_code == 0, done.output
    before, after = read_weights(MEANING), read_weights(tmp_path / "run" / "best")
    assert np.array_equal(before["blocks.0.inner.weight"], after["blocks.0.inner.weight"])
    assert 0 < np.abs(before["output.weight"] - after["output.weight"]).max() < 1e-4


def test_a_preset_for_another_network_is_not_swapped_for_the_encoders(tmp_path):
    options = ["--config=dureader", "--set=train.init=meaning", f"--out={tmp_path / 'run'}"]
    done = CliRunner().invoke(main, ["train", *options])
    assert done.exit_code == 1
    assert "Give --config encoder, or no --config" in done.stderr
    assert not (tmp_path / "run").exists()


def test_each_question_is_labelled_or_counted(tmp_path):
    others = ["老人半价。", "门票是五十元。"]
    records = [
        {**OWN[0], "documents": [PRICES, *others]},
        *OWN[1:],
        {"question": "几点开门"},
        {"question": "几点开门", "answers": ["早上八点"]},
        {"question": "几点开门", "answers": [], "documents": [""]},
    ]
    labeller = Labeller(0.3)
    span, yes, _, none = labeller.examples([write(tmp_path / "own.json", records)])
    assert (span.rows[0].span, span.rows[0].evidence) == ((4, 7), ((0, len(PRICES)),))
    assert [row.pieces[0][0] for row in span.rows[1:]] == ["老人半价。"]
    assert (yes.rows[0].verdict, yes.rows[0].span) == ("Yes", NO_SPAN)
    assert [row.right for row in none.rows] == [False]
    report = labeller.report()
    assert (report["questions"], report["kept"], len(report["dropped"])) == (7, 4, 3)
