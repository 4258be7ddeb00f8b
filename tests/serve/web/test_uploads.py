"""The routes that take files: their limits, and that a name is never a path."""

import io
import json
import zipfile

import docx
import pytest
from reportlab.pdfgen.canvas import Canvas

from dureader.scoring import Scorer, evaluate, read_predictions, read_references
from serve.web import limits
from serve.web.app import create_app


@pytest.fixture(scope="module")
def post(site):
    client = create_app(site.service).test_client()

    def send(route, **fields):
        form = {
            field: (io.BytesIO(value[1]), value[0]) if isinstance(value, tuple) else value
            for field, value in fields.items()
        }
        return client.post(f"/page/{route}", data=form)

    return send


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def test_a_name_is_never_opened_or_written(post, tmp_path):
    own = tmp_path / "own.txt"
    own.write_text("服务器上的文字", encoding="utf-8")
    reply = post("extract", file=(str(own), "上传的文字".encode()))
    assert reply.json["documents"][0]["text"] == "上传的文字"
    assert post("extract", file=str(own)).json == {"error": "file: a file is required"}
    record = (str(own), lines({"question_id": 1, "answers": ["甲"]}))
    assert post("analysis", predictions=record, references=record).status_code == 200
    assert post("analysis", predictions=str(own), references=record).status_code == 422
    assert own.read_text(encoding="utf-8") == "服务器上的文字"


def test_too_many_pages(post):
    canvas = Canvas(None)
    for _ in range(limits.UPLOAD_PAGES + 1):
        canvas.showPage()
    reply = post("extract", file=("a.pdf", canvas.getpdfdata()))
    assert reply.status_code == 422
    assert "1,001 pages is over the limit" in reply.json["error"]


def test_too_large_when_unpacked(post):
    packed = io.BytesIO()
    docx.Document().save(packed)
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/padding.xml", bytes(limits.UNPACKED_BYTES))
    reply = post("extract", file=("a.docx", packed.getvalue()))
    assert reply.status_code == 422
    assert "unpacked size is over the limit" in reply.json["error"]


@pytest.mark.parametrize(
    "upload",
    [("a.txt", b"a" * (limits.CHARACTERS + 1)), ("a.jsonl", lines(*[{"text": "甲"}] * 201))],
    ids=["characters", "documents"],
)
def test_more_than_one_question_can_read(post, upload):
    reply = post("extract", file=upload)
    assert reply.status_code == 413
    assert "dureader index" in reply.json["error"]


@pytest.mark.parametrize("encoding", ["klingon", "hex", "a\0"])
def test_an_unknown_encoding(post, encoding):
    reply = post("extract", file=("a.txt", b"ab"), encoding=encoding)
    assert reply.status_code == 422
    assert "unknown encoding" in reply.json["error"]


@pytest.mark.parametrize("scorer", ["plain", "2018", "2019"])
def test_analysis_agrees_with_evaluate(post, tmp_path, scorer):
    verdict = {"question_id": 1, "question_type": "YES_NO", "yesno_answers": ["Yes"]}
    predictions, references = tmp_path / "p.json", tmp_path / "r.json"
    predictions.write_bytes(lines(verdict | {"answers": ["可以,能带"]}, {"answers": ["多余"]}))
    references.write_bytes(lines(verdict | {"answers": ["可以，放心带上"]}, {"answers": []}))
    report = evaluate(read_predictions(predictions), read_references(references), Scorer(scorer))
    reply = post(
        "analysis",
        predictions=("p.json", predictions.read_bytes()),
        references=("r.json", references.read_bytes()),
        scorer=scorer,
    ).json
    assert reply["totals"] == [["ROUGE-L", report["rouge_l"]], ["BLEU-4", report["bleu_4"]]]
    assert [row["rouge_l"] for row in reply["rows"]] == [pytest.approx(report["rouge_l"])]
    assert reply["unscored"] == 1


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (("预测.json", b'{"answers": []}\n{'), "预测.json, line 2: not valid JSON"),
        (("预测.json.gz", b""), "预测.json.gz: unpack"),
        (("预测.json", lines({"question_id": 9, "answers": []})), "预测.json: no 'question_id'"),
        (("预测.json", lines({"answers": ["a" * 200_000]})), "these answers are too long"),
    ],
    ids=["damaged", "archive", "other questions", "long"],
)
def test_analysis_names_the_upload_and_the_cause(post, predictions, message):
    references = ("r.json", lines({"answers": ["b" * 200_000]}))
    reply = post("analysis", predictions=predictions, references=references)
    assert reply.status_code == 422
    assert reply.json["error"].startswith(message)
