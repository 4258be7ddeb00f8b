"""Files on their way to the page and back: their limits, names and structure."""

import io
import random
import zipfile

import docx
import pytest
from reportlab.pdfgen.canvas import Canvas

from dureader.documents import Block, Kind
from dureader.files import extract
from serve.web import limits
from serve.web.page.uploads import PageDocument, _packed, extracted
from tests.dureader.files.test_properties import WRITERS, generated
from tests.serve.web.page.using import FEES, lines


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


@pytest.mark.parametrize("name", WRITERS)
def test_structure_survives_the_round_trip(name, tmp_path):
    for seed in range(2 if name.endswith(("x", "pdf")) else 15):
        content = WRITERS[name](generated(seed))
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / "upload").write_bytes(data)
        [wanted], [sent] = extract(name, data), extracted(name, tmp_path / "upload")
        back = PageDocument.model_validate(sent | {"pages": list(sent["pages"])}).source()
        assert list(back.blocks) == list(wanted.blocks)
        assert (back.text, back.pages, back.name) == (wanted.text, wanted.pages, wanted.name)


def test_whatever_is_extracted_can_be_asked(post, plain_site):
    record = {"text": "保修两年。", "title": "长" * 2000, "id": True, "date": "\ud800"}
    sent = post("extract", file=("a.jsonl", lines(record))).json["documents"]
    assert plain_site.call("/page/ask", {"question": "保修多久", "documents": sent}).status == 200
    assert post("extract", file=("a.json", b"[]")).json == {"error": "a.json: it holds no text"}


def test_the_later_version_answers_by_its_front_matter(post, plain_site):
    versions = [
        f"---\ndate: {year}-01-01\n---\n# 休假办法\n\n员工每年的带薪年假为{days}天。\n"
        for year, days in ((2021, 5), (2025, 8), (2023, 6))
    ]
    sent = [post("extract", file=("a.md", one.encode())).json["documents"][0] for one in versions]
    reply = plain_site.call("/page/ask", {"question": "带薪年假有几天？", "documents": sent})
    assert "8" in reply.json["answers"][0]["text"]


def test_altered_blocks_are_refused_or_answered_and_never_fail(plain_site):
    text = FEES + "\n第一条 货车按次收费。\n\n第二条 客车按月收费：\n\n1. 先登记\n2. 再缴费\n"
    [document], chance = extract("a.md", text.encode()), random.Random(0)
    statuses = set()
    for _ in range(150):
        blocks = [list(block) for block in document.blocks]
        at = chance.randrange(len(blocks))
        if chance.random() < 0.2:
            blocks.insert(chance.randrange(len(blocks)), blocks.pop(at))
        else:
            field = chance.randrange(len(Block._fields))
            near = blocks[at][field] + chance.choice([-1, 1])
            blocks[at][field] = chance.choice([near, chance.randrange(len(Kind)), 2**31 - 1])
        sent = {"text": document.text, "name": "a.md", "blocks": _packed(blocks)}
        question = chance.choice(["货车的夜间收费是多少？", "第二条", "客车怎么缴费"])
        reply = plain_site.call("/page/ask", {"question": question, "documents": [sent]})
        assert reply.status in (200, 422), blocks
        statuses.add(reply.status)
    assert statuses == {200, 422}


@pytest.mark.parametrize(
    "blocks",
    [
        "not base64",
        "AAAA",
        _packed([Block(Kind.PARAGRAPH, 0, 2)] * 2),
        _packed([Block(Kind.PARAGRAPH, 0, 3)]),
        _packed([Block(Kind.CELL, 0, 2)]),
        _packed([Block(Kind.TABLE, 0, 2)]),
    ],
    ids=["text", "cut", "overlapping", "past the end", "stray cell", "empty table"],
)
def test_damaged_blocks_are_refused(plain_site, blocks):
    sent = {"text": "甲乙", "name": "a.md", "blocks": blocks}
    reply = plain_site.call("/page/ask", {"question": "甲", "documents": [sent]})
    assert (reply.status, "blocks are damaged" in reply.json["error"]) == (422, True)
