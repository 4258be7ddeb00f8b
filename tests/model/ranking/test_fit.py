from dataclasses import replace
from pathlib import Path

import numpy as np
import paddle
import pytest

import dureader
from dureader import InputError, Reader
from dureader.data.predictions import submitted_text
from dureader.data.questions import read_questions
from dureader.extractors.runs.networks import RunInputs, run_logits
from dureader.extractors.runs.ranker import Ranker, rank_runs
from dureader.reading.saved import FAST
from dureader.reading.span.extractor import SpanExtractor
from dureader.scoring import rouge_l
from dureader.text.clean import display
from dureader.text.segment import segment
from model.export.convert import export
from model.fast.lessons import web_lessons
from model.ranking.cases import make_cases
from model.ranking.fit import fit_ranker
from model.ranking.runs import RunSettings
from model.training.run import train
from preprocess.options import resolve_config

SAMPLE = Path(dureader.__file__).parent / "sample/trainset/zhidao.train.json"


@pytest.fixture(scope="module")
def cases(tiny_export):
    lessons = web_lessons(list(read_questions(SAMPLE)))
    return list(make_cases(SpanExtractor.load(tiny_export), lessons))


@pytest.fixture(scope="module")
def ranker(cases):
    return fit_ranker(cases, RunSettings(members=2, epochs=15))


def test_a_runs_quality_is_the_scorers_rouge_l(cases):
    case = cases[0]
    question, runs = case.lesson.question, case.candidates.runs
    for run, quality in enumerate(case.run_qualities):
        document, start, end, _ = runs.span(run)
        text = question.documents[document].text
        answer = display(text[slice(*segment(text).char_span(start, end))])
        expected = rouge_l(submitted_text(question, answer), question.answers)
        assert quality == pytest.approx(expected, abs=0.03)


def test_the_ranker_fits_its_cases(cases, ranker):
    answered = [case for case in cases if case.answered]
    chosen = [c.run_qualities[rank_runs(ranker.runs, c.candidates).order[0]] for c in answered]
    assert np.mean(chosen) > 0.8 * np.mean([case.run_qualities.max() for case in answered])
    right = [(ranker.judge(case.candidates)[3] < 0.5) == case.answered for case in cases]
    assert np.mean(right) > 0.9


def test_numpy_and_paddle_give_the_same_logits(cases, ranker):
    inputs = cases[0].candidates.runs.inputs()
    weights = {name: paddle.to_tensor(value) for name, value in ranker.runs.items()}
    theirs = run_logits(weights, RunInputs(*map(paddle.to_tensor, inputs)), paddle.gather)
    np.testing.assert_allclose(run_logits(ranker.runs, inputs), theirs.numpy(), atol=1e-3)


def test_saving_keeps_the_judgement_and_damage_is_named(cases, ranker, tmp_path):
    ranker.save(tmp_path)
    candidates = cases[0].candidates
    assert Ranker.load(tmp_path).judge(candidates)[1:] == ranker.judge(candidates)[1:]
    (tmp_path / "ranker.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match=r"ranker\.safetensors is missing or damaged"):
        Ranker.load(tmp_path)


def test_lessons_never_use_another_questions_answers():
    questions = list(read_questions(SAMPLE))
    blinded = [questions[0], *(replace(one, answers=("无",)) for one in questions[1:])]
    first, second = ([x for x in web_lessons(one) if x.group == 0] for one in (questions, blinded))
    assert first == second != []


def test_one_setting_fine_tunes_the_builtin_network_and_ranker(tmp_path):
    settings = ["train.init=fast", "train.epochs=1", "train.threads=1"]
    [metrics] = train(resolve_config("dureader", None, settings), tmp_path / "run")
    assert metrics["rouge_l"] > 30
    export(tmp_path / "run", tmp_path / "export")
    before, after = Ranker.load(FAST), Ranker.load(tmp_path / "export")
    assert 0 < np.abs(after.runs["unit"] - before.runs["unit"]).max() < 0.1
    result = Reader.load(tmp_path / "export").answer("桥有多长？", ["这座桥全长186米。"])
    assert "186米" in result.answers[0].text
