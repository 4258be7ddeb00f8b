import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader import InputError, Reader
from dureader.data.questions import read_questions
from dureader.extractors.spans.extractor import SpanExtractor
from dureader.text.clean import display
from preprocess.sources import SAMPLE
from tests.dureader.text.messy import messy_text

ASKED = [(q.text, q.documents) for q in read_questions(SAMPLE / "devset" / "zhidao.dev.json")]


@pytest.fixture(scope="module", params=["paddle", "fp32", "int8"])
def reader(request, tiny_run, tiny_export):
    if request.param == "paddle":
        return Reader.load(tiny_run, threads=1)
    return Reader.load(tiny_export, precision=request.param, threads=1)


@pytest.fixture(scope="module")
def exported(tiny_export):
    return Reader.load(tiny_export, threads=1)


def check(result, texts):
    scores = [answer.score for answer in result.answers]
    assert scores == sorted(scores, reverse=True)
    assert len({answer.text for answer in result.answers}) == len(scores)
    for answer in result.answers:
        assert answer.text == texts[answer.document][answer.start : answer.end]
        assert answer.display_text == display(answer.text) != ""
        assert answer.text in answer.context
        assert 0 <= answer.score <= 1


@given(question=messy_text, texts=st.lists(messy_text, max_size=4))
def test_answers_slice_the_users_own_text(exported, question, texts):
    result = exported.answer("谁" + question, texts, top_k=4)
    check(result, texts)
    assert bool(result.answers) == any(map(display, texts))


@pytest.mark.parametrize("documents", [[], [""], [" \n", "<p></p>", {"paragraphs": []}]])
def test_no_text_gives_no_answers(reader, documents):
    assert reader.answer("谁", documents).answers == []


@pytest.mark.parametrize(
    "texts",
    [
        ["北京"],
        ["首都是北京。"] * 5,
        [f"第{i}座城市很大。" for i in range(200)],
        ["", "北京。", ""],
    ],
    ids=["one word", "identical", "200", "some empty"],
)
def test_odd_sets_of_documents_are_answered(reader, texts):
    result = reader.answer("首都是哪座城市", texts)
    assert 1 <= len(result.answers) <= 3
    check(result, texts)


def test_an_answer_carries_its_documents_fields(exported):
    document = {"paragraphs": ["首都", "是北京"], "title": "城市", "id": 4, "page": 2}
    result = exported.answer("首都在哪", ["", document])
    check(result, ["", "首都\n是北京"])
    assert {(a.document, a.title, a.id, a.page) for a in result.answers} == {(1, "城市", 4, 2)}


def test_a_batch_changes_no_answer(reader):
    asked = [*ASKED, ("", ["北京"]), ("谁", []), ("谁", ["我"])]
    for pair, together in zip(asked, reader.answer_batch(asked, top_k=1), strict=True):
        alone = reader.answer(*pair, top_k=1).answers
        assert [a.text for a in alone] == [a.text for a in together.answers]
        scores = [a.score for a in together.answers]
        assert [a.score for a in alone] == pytest.approx(scores, rel=1e-4)


def test_threads_share_a_reader(reader):
    expected = [reader.answer(*pair) for pair in ASKED]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda pair: reader.answer(*pair), ASKED * 5)) == expected * 5


def test_an_explanation_accounts_for_all_the_probability(reader):
    explanation = reader.explain(*ASKED[0])
    assert explanation.result == reader.answer(*ASKED[0])
    assert sum(explanation.document_shares) == pytest.approx(1)
    for trace in explanation.passages:
        assert len(trace.offsets) == len(trace.start_probabilities) == len(trace.attention)
        assert len(trace.attention[0]) == len(explanation.question_words)
        assert sum(trace.attention[-1]) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((None, ["北京"]), "'question' must be a string"),
        (("谁", "北京"), "'documents' must be a list"),
        (("谁", ["北京", 3]), r"documents\[1\] must be"),
        (("谁", ["北京"], 0), "'top_k'"),
    ],
)
def test_bad_arguments_are_named(exported, arguments, cause):
    with pytest.raises(InputError, match=cause):
        exported.answer(*arguments)


def test_a_wrong_folder_or_precision_is_explained(tiny_run, tmp_path):
    with pytest.raises(InputError, match="no such model or run"):
        Reader.load(tmp_path / "nothing")
    with pytest.raises(InputError, match="neither a model nor a run"):
        Reader.load(tmp_path)
    with pytest.raises(InputError, match="has no int8 graph"):
        Reader.load(tiny_run, precision="int8")


@pytest.mark.parametrize("name", ["model.json", "vocabulary.json", "model.onnx", "graph.json"])
@pytest.mark.parametrize("content", ["{", "{}"])
def test_a_damaged_model_is_explained(tiny_run, tiny_export, tmp_path, name, content):
    shutil.copytree(tiny_run / "best" if "graph" in name else tiny_export, tmp_path / "copy")
    (tmp_path / "copy" / name).write_text(content)
    with pytest.raises(InputError, match=r"damaged|does not describe"):
        Reader.load(tmp_path / "copy")


BASE_INSTALL = """
import sys
sys.modules.update(dict.fromkeys(["paddle", "gensim", "numba", "onnx"]))
"""
CLI = "from serve.cli import main; main()"


def in_base_install(code, *arguments):
    """Run code without the training libraries, and with ASCII as the default encoding."""
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", BASE_INSTALL + code, *arguments]
    return subprocess.run(command, capture_output=True, env=os.environ | ascii_only, check=False)


def test_an_export_answers_without_paddle_or_gensim_under_the_c_locale(tiny_export, tmp_path):
    file = tmp_path / "questions.json"
    file.write_text('{"question": "哪个表情", "documents": ["😀"]}', encoding="utf-8")
    done = in_base_install(CLI, "predict", file, "--model", tiny_export)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["answers"] == ["😀"]


@pytest.mark.parametrize("module", ["model.train", "preprocess"])
def test_training_without_its_extra_says_what_to_install(module):
    done = in_base_install(f"import runpy; runpy.run_module('{module}', run_name='__main__')")
    assert done.returncode == 1
    assert b"pip install '.[train]'" in done.stderr
    assert b"Traceback" not in done.stderr


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_the_number_of_threads_changes_no_logit(tiny_export, precision):
    one, three = (SpanExtractor.load(tiny_export, precision, n) for n in (1, 3))
    for alone, shared in zip(one.extract(ASKED), three.extract(ASKED), strict=True):
        assert len(alone.logits) > 1
        for expected, found in zip(alone.logits, shared.logits, strict=True):
            assert found.start == pytest.approx(expected.start, abs=1e-5)
