import numpy as np
import paddle
import pytest

from dureader import InputError, Reader
from dureader.answering.runs.network import RunInputs, run_logits
from dureader.answering.runs.ranker import RunRanker, probed
from dureader.data.predictions import submitted_text
from dureader.data.questions import read_questions
from dureader.reading.saved import FAST, RANKER
from dureader.scoring import rouge_l
from dureader.text.clean import display
from dureader.text.segment import segment
from model.export.convert import export
from model.ranking.examples import run_example
from model.ranking.fit import fit_rankers
from model.ranking.runs import RunSettings
from model.training.run import train
from preprocess.options import resolve_config
from preprocess.sources import SAMPLE

QUESTIONS = [q for q in read_questions(SAMPLE / "trainset/zhidao.train.json") if q.answers]


@pytest.fixture(scope="module")
def examples(built_in):
    return [run_example(built_in.model, one, fold=n % 3) for n, one in enumerate(QUESTIONS)]


@pytest.fixture(scope="module")
def ranker(examples):
    return fit_rankers(examples, RunSettings(members=2, epochs=20), [set()])[0]


def runs_of(example, ranker):
    return probed(example.runs, example.states, ranker.probes)


def test_a_runs_quality_is_the_scorers_rouge_l(examples):
    question, runs = QUESTIONS[0], examples[0].runs
    for first, last, quality in zip(runs.first, runs.last, examples[0].qualities, strict=True):
        (document, start, _), end = runs.spans[first], runs.spans[last, 2]
        text = question.documents[document].text
        answer = display(text[slice(*segment(text).char_span(start, end))])
        expected = rouge_l(submitted_text(question, answer), question.answers)
        assert quality == pytest.approx(expected, abs=0.03)


def test_the_ranker_fits_its_examples(examples, ranker):
    chosen = [one.qualities[ranker.rank(runs_of(one, ranker))[0][0]] for one in examples]
    assert np.mean(chosen) > 0.8 * np.mean([one.qualities.max() for one in examples])


def test_numpy_and_paddle_give_the_same_logits(examples, ranker):
    inputs = runs_of(examples[0], ranker).inputs(ranker.unit_names, ranker.run_names)
    weights = {name: paddle.to_tensor(value) for name, value in ranker.weights.items()}
    theirs = run_logits(weights, RunInputs(*map(paddle.to_tensor, inputs)), paddle.gather)
    np.testing.assert_allclose(run_logits(ranker.weights, inputs), theirs.numpy(), atol=1e-3)


def test_saving_keeps_the_ranking_and_damage_is_named(examples, ranker, tmp_path):
    ranker.save(file := tmp_path / RANKER)
    runs = runs_of(examples[0], ranker)
    np.testing.assert_array_equal(RunRanker.load(file).rank(runs), ranker.rank(runs))
    file.write_bytes(b"cut short")
    with pytest.raises(InputError, match=r"ranker\.safetensors is missing or damaged"):
        RunRanker.load(file)


def test_one_setting_fine_tunes_the_built_in_network_and_ranker(tmp_path):
    settings = ["train.init=fast", "train.epochs=1", "train.threads=1"]
    [metrics] = train(resolve_config("dureader", None, settings), tmp_path / "run")
    assert metrics["rouge_l"] > 30
    export(tmp_path / "run", tmp_path / "export")
    before, after = (RunRanker.load(one / RANKER).weights for one in (FAST, tmp_path / "export"))
    assert 0 < np.abs(after["unit"] - before["unit"]).max() < 0.1
    result = Reader.load(tmp_path / "export").answer("桥有多长？", ["这座桥全长186米。"])
    assert "186米" in result.answers[0].text
