"""A tiny encoder's ranker, fitted to the bundled sample and asked through `Reader`."""

import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dureader
from dureader import InputError, Reader
from dureader.data.predictions import best_text, predict
from dureader.data.questions import read_questions
from dureader.reading.encoder.model import Encoder
from dureader.extractors.heads import Head, Heads
from dureader.extractors.models import encoder_extractor
from dureader.extractors.pages.ranker import PageRanker
from dureader.reading.saved import RANKER
from dureader.scoring import rouge_l
from model.encoder.saving import new_encoder, save_encoder
from model.export.convert import export
from model.networks import network_settings
from model.pages.__main__ import assess
from model.pages.fit import fit_page_rankers, page_cases
from model.pages.lessons import page_lessons
from model.ranking.runs import RunSettings
from model.training.run import train
from preprocess.options import resolve_config

SAMPLE = Path(dureader.__file__).parent / "sample/trainset/search.train.json"
QUESTIONS = list(read_questions(SAMPLE))
SETTINGS = RunSettings(members=2, epochs=8)
# Model-written.
KETTLES = [
    {"title": "水壶的保养", "text": "倒入白醋和清水。烧开后静置一小时。再用清水冲净。"},
    {"title": "除垢的办法", "text": "柠檬酸可以除垢。放一勺，加水烧开。\n希望对你有帮助。"},
    {"text": "水壶用久了会有水垢。可以用白醋泡一晚。"},
]


@pytest.fixture(scope="module")
def folder(tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    settings = [f"model.pretrained={tiny_bert}", "model.frozen_layers=0"]
    config = resolve_config("encoder", None, settings)
    save_encoder(*new_encoder(network_settings(config)), "tiny", folder)
    return folder


@pytest.fixture(scope="module")
def encoder(folder):
    return Encoder.load(folder, threads=1)


@pytest.fixture(scope="module")
def cases(encoder):
    return list(page_cases(encoder, page_lessons(QUESTIONS)))


@pytest.fixture(scope="module")
def rankers(cases):
    return fit_page_rankers(cases, SETTINGS)


@pytest.fixture(scope="module")
def reader(folder, rankers):
    rankers[0].save(folder)
    return Reader.load(folder, threads=1)


def with_heads(encoder, ranker, **biases):
    heads = Heads(**{name: Head({"relevance": 0}, bias) for name, bias in biases.items()})
    return Reader("tiny", encoder_extractor(encoder, heads, ranker))


def mean_rouge(reader):
    return np.mean([rouge_l(best_text(q, r), q.answers) for q, r in predict(reader, QUESTIONS)])


def test_the_saved_ranker_answers_as_it_learnt_to(reader, encoder, cases):
    best = np.mean([c.run_qualities.max() for c in cases if c.lesson.run_weight == 1])
    assert mean_rouge(reader) > 0.8 * best > mean_rouge(with_heads(encoder, None))


def test_a_folds_ranker_owes_nothing_to_that_folds_answers(cases, rankers):
    changed = [replace(c, run_qualities=c.run_qualities[::-1]) if c.fold == 2 else c for c in cases]
    _, again = fit_page_rankers(changed, SETTINGS)
    same = [
        np.array_equal(a.probes, b.probes) and np.array_equal(a.runs["unit"], b.runs["unit"])
        for a, b in zip(rankers[1], again, strict=True)
    ]
    assert same == [False, False, True, False, False]


def test_the_figures_ask_each_question_of_its_own_folds_reader(reader):
    readers, demo = [Reader.load("fast")] * 4 + [reader], QUESTIONS[:10]
    pasted = {4: demo[0], 9: replace(demo[1], answers=())}
    pairs = (next(predict(readers[n % 5], [one])) for n, one in enumerate(demo))
    wanted = 100 * np.mean([rouge_l(best_text(q, r), q.answers) for q, r in pairs])
    first, *_ = assess(readers, demo, pasted)
    assert first.startswith(f"DuReader Search, 5-fold: ROUGE-L {wanted:.1f} (")


def test_auto_keeps_sure_evidence_and_short_never_meets_the_ranker(encoder, rankers):
    def agree(length, found):
        one, other = (with_heads(encoder, r, found=found) for r in (rankers[0], None))
        asked = "水壶怎么除垢", KETTLES
        return one.answer(*asked, length=length) == other.answer(*asked, length=length)

    assert agree("auto", 3) and agree("short", -3)
    assert not agree("auto", -3) and not agree("long", 3)


def test_the_explanation_is_of_the_answer(reader):
    for question in QUESTIONS[:5]:
        told = reader.explain(question.text, question.documents, length="long")
        [best, *rest], first = told.result.answers, told.considered[0]
        assert best.text == question.documents[best.document].text[best.start : best.end]
        assert all(one.score <= best.score <= 1 - told.result.no_answer for one in rest)
        assert first.document == best.document and first.start <= best.start < first.end
        assert sum(told.document_shares) == pytest.approx(1)
        chances = {
            (one.document, start): chance
            for one in told.passages
            for (start, _), chance in zip(one.offsets, one.start_probabilities, strict=True)
        }
        assert chances[best.document, best.start] > 0.2 * max(chances.values())
        for one in told.passages:
            assert np.shape(one.attention) == (len(one.offsets), len(told.question_words))
            np.testing.assert_allclose(np.sum(one.attention, axis=1), 1, atol=1e-4)


def test_the_verdict_is_the_encoders(encoder, rankers):
    def verdict(head):
        reader = Reader("tiny", encoder_extractor(encoder, Heads(verdict=head), rankers[0]))
        return reader.answer("白醋可以除垢吗", KETTLES, length="long").likeliest_verdict

    assert verdict(Head({"read": 1})) != verdict(Head({"read": -1}))


def test_no_passage_is_read_twice(folder, rankers, monkeypatch):
    encoder, rows = Encoder.load(folder, threads=1), Counter()
    read = encoder.read
    monkeypatch.setattr(encoder, "read", lambda q, own: rows.update(map(str, own)) or read(q, own))
    pages = [{"title": f"第{n}页", "text": f"水壶{n}可以用白醋除垢。" * 200} for n in range(5)]
    assert with_heads(encoder, rankers[0], found=-3).answer("水壶怎么除垢", pages).answers
    assert set(rows.values()) == {1} and 20 < len(rows) <= 30


@pytest.mark.parametrize(
    "documents", [["", ""], ["。", " "], ["", "白醋。"], ["😀", "<p></p>"], ["白醋。"] * 2]
)
def test_odd_pages_give_slices_or_nothing(reader, documents):
    result = reader.explain("怎么除垢", documents, length="long").result
    assert all(one.text == documents[one.document][one.start : one.end] for one in result.answers)
    assert bool(result.answers) or not any("白醋" in one for one in documents)


def test_fine_tuning_and_export_carry_the_ranker(reader, folder, facts, tmp_path):
    settings = [f"train.init={folder}", f"data.train={facts}", f"data.dev={facts}"]
    settings += ["train.epochs=1", "train.threads=1", "train.processes=1"]
    train(resolve_config("encoder", None, settings), tmp_path / "run")
    export(tmp_path / "run", tmp_path / "export")
    assert (tmp_path / "export" / RANKER).read_bytes() == (folder / RANKER).read_bytes()
    assert mean_rouge(Reader.load(tmp_path / "export")) > 0.9 * mean_rouge(reader)


def test_other_features_and_damage_are_named(reader, folder, rankers, tmp_path):
    shutil.copytree(folder, copy := tmp_path / "copy")
    replace(rankers[0], features=["unit rhyme", *rankers[0].features]).save(copy)
    with pytest.raises(InputError, match=r"other features .*\(unit rhyme\)"):
        Reader.load(copy).answer("水壶怎么除垢", KETTLES, length="long")
    (copy / RANKER).write_bytes(b"cut short")
    with pytest.raises(InputError, match=r"ranker\.safetensors is damaged"):
        PageRanker.load(copy)
