import io
import json
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader import InputError, Reader
from dureader.files import Limits, answer_sources, extract
from dureader.files.folders import read_paths
from tests.dureader.files.looking import outline, read
from tests.dureader.files.makers import MANUAL, drawn_pdf, in_every_format, sheet, word

FILES = in_every_format(MANUAL)


def text_of(name, content, **options):
    [source] = extract(name, content.encode() if isinstance(content, str) else content, **options)
    return source.text


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_text(name):
    assert text_of(name, FILES[name]) == "\n".join(MANUAL)
    assert text_of(name.upper(), FILES[name]) == "\n".join(MANUAL)


def test_every_format_gives_the_same_answers(tiny_export):
    reader = Reader.load(tiny_export)
    seen = set()
    for name, data in FILES.items():
        result = answer_sources(reader, "保修期是多久？", extract(name, data))
        best = result.answers[0]
        assert (best.id, best.page) == (name, 1 if name.endswith(".pdf") else None)
        assert best.title == ("保修期是多久" if name.endswith(".html") else "manual")
        seen.add(tuple((a.text, a.start, a.end, a.score) for a in result.answers))
    assert len(seen) == 1


def test_an_answer_has_the_page_on_which_it_starts(tiny_export):
    pages = [["首次使用前请冲洗水箱。"], [], ["整机保修期为两年。"]]
    [source] = extract("a.pdf", drawn_pdf(*pages))
    answers = answer_sources(Reader.load(tiny_export), "保修期是多久？", [source], 20).answers
    assert answers
    for answer in answers:
        assert answer.text == source.text[answer.start : answer.end]
        assert answer.page == (3 if answer.start >= source.text.index("整机") else 1)


@pytest.mark.parametrize("name", ["manual.txt", "manual.md", "manual.html"])
def test_marks_line_ends_and_named_encodings_change_nothing(name):
    text, wanted = FILES[name].decode(), "\n".join(MANUAL)
    for line_end in ("\r\n", "\r"):
        assert text_of(name, "\ufeff" + text.replace("\n", line_end)) == wanted
    for encoding in ("gb18030", "utf-16"):
        assert text_of(name, text.encode(encoding), encoding=encoding) == wanted
        assert text_of(name, text.encode(encoding)) == wanted
        with pytest.raises(InputError, match=f"{name}: not UTF-8.*--encoding"):
            extract(name, text.encode(encoding), "utf-8")


TRADITIONAL = "本產品的整機保修期為兩年，人為損壞不在保修範圍之內。"


def test_a_folder_may_mix_encodings(tmp_path):
    texts = {"utf-8": MANUAL[2], "gbk": MANUAL[1], "utf-16": MANUAL[4], "big5": TRADITIONAL}
    texts["gb18030"] = "plain words " * 20_000 + MANUAL[2] + "𠮷"
    for encoding, text in texts.items():
        (tmp_path / f"{encoding}.txt").write_text(text, encoding)
    assert {one.title: one.text for one in read_paths([tmp_path], None, pytest.fail)} == texts


@pytest.mark.parametrize(
    ("text", "codec", "euro", "name"),
    [(TRADITIONAL + "3～5", "cp950", b"\xa3\xe1", "big5"), (MANUAL[2], "gbk", b"\x80", "gbk")],
)
def test_the_euro_sign_as_windows_saves_it(text, codec, euro, name):
    data = euro.join([text.encode(codec)] * 2)
    assert text_of("a.txt", data) == text_of("a.txt", data, encoding=name) == f"{text}€{text}"


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("<meta charset=big5>", "big5"),
        ("<meta http-equiv=Content-Type content='text/html; charset=gb2312'>", "gbk"),
        ("<?xml version='1.0' encoding='gbk'?>", "gbk"),
        ("<meta charset=gbk>", "utf-8"),
        ("<meta charset=utf-8>", "gbk"),
    ],
)
def test_a_page_that_declares_its_charset_rightly_or_not(head, encoding):
    assert text_of("a.html", f"{head}<p>{TRADITIONAL}".encode(encoding)) == TRADITIONAL


def test_a_record_may_be_a_question_with_its_answer():
    record = {"question": "怎么除垢", "answer": "1. 加水\n2. 开机", "team": "售后", "id": "q1"}
    document = read("faq.json", json.dumps([record]))
    assert outline(document) == ["# 怎么除垢", "- 1. 加水", "- 2. 开机"]
    assert (document.id, document.name, document.fields) == ("q1", "faq.json", {"team": "售后"})


@pytest.mark.parametrize("limits", [Limits(characters=900), Limits(blocks=900)])
@pytest.mark.parametrize(
    "suffix", [".txt", ".md", ".html", ".jsonl", ".csv", ".tsv", ".xlsx", ".xls"]
)
def test_too_much_text_is_refused(suffix, limits):
    def file(count):
        lines = {".txt": "好好好\n", ".md": "- 好好好\n", ".html": "<p>好好好"}
        lines[".jsonl"] = '{"text": "好好好"}\n'
        return (lines[suffix] * count) if suffix in lines else sheet(suffix, [["好好好"]] * count)

    assert read(f"a{suffix}", file(1), limits=limits).text.strip() == "好好好"
    with pytest.raises(InputError, match=f"^a{suffix}: .*over the limit of 900"):
        read(f"a{suffix}", file(2000), limits=limits)


def test_json_lines_give_one_source_each():
    records = [{"id": 7, "title": "题", "text": "甲", "page": 4}, {"paragraphs": ["乙", "丙"]}]
    lines = "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records)
    first, second = extract("faq.jsonl", lines.encode("gb18030"), "gb18030")
    assert (first.id, first.title, first.text, first.page_at(0)) == (7, "题", "甲", 4)
    assert (second.id, second.text, second.page_at(0)) == ("faq.jsonl#2", "乙\n丙", None)


def zipped(**members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


BAD = [
    ("a.pages", b"x", "unknown file type '.pages'"),
    ("a.txt", b"", "empty"),
    ("a.txt", bytes(range(32)), "not text"),
    ("a.html", b"<script>app()</script>", "no text"),
    ("a.docx", word([]), "no text"),
    ("a.docx", FILES["manual.docx"][:3000], "damaged"),
    ("a.docx", zipped(other="x"), "no Word document"),
    ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "Word file is enc"),
    ("a.xlsx", word(["甲"]), "no Excel document"),
    ("a.xls", sheet(".xls", [["甲"]])[:900], "damaged"),
    ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ("a.pptx", word(["甲"]), "no PowerPoint document"),
    ("a.jsonl", b'{"question": "a"}', "line 1: record needs .*'answer'"),
    ("a.pdf", FILES["manual.pdf"][:500], "damaged"),
    ("a.jsonl", b'{"text": "a"}\n{"text"', "line 2: not valid JSON"),
    ("a.jsonl", b'{"text": "a"}\n{"body": "b"}', "line 2: record needs 'text'"),
]


@pytest.mark.parametrize(("name", "data", "cause"), BAD, ids=[case[2] for case in BAD])
def test_a_bad_file_gets_its_name_and_the_cause(name, data, cause):
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        extract(name, data)


@pytest.mark.parametrize("encoding", ["gb1803", "hex", "\0"])
def test_unknown_encoding(encoding):
    with pytest.raises(InputError, match="unknown encoding"):
        extract("a.txt", b"a", encoding)


def test_limits_admit_their_own_value_and_no_more():
    assert text_of("a.txt", b"abc", limits=Limits(size=3)) == "abc"
    with pytest.raises(InputError, match="size limit of 3"):
        extract("a.txt", b"abcd", limits=Limits(size=3))
    data = FILES["manual.docx"]
    size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    assert extract("a.docx", data, limits=Limits(unpacked_size=size))
    with pytest.raises(InputError, match="unpacked size"):
        extract("a.docx", data, limits=Limits(unpacked_size=size - 1))


@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.binary(max_size=8), st.integers(0, 40))
def test_a_damaged_file_is_read_or_refused_by_name(name, where, added, removed):
    at = int(where * len(FILES[name]))
    try:
        assert text_of(name, FILES[name][:at] + added + FILES[name][at + removed :]).strip()
    except InputError as error:
        assert str(error).startswith(name)


def test_asking_imports_no_library_that_it_does_not_use():
    code = (
        "import sys, serve.commands.ask, dureader.files as files; files.extract('a.txt', b'a');"
        "print(*{'bm25s', 'docx', 'lxml', 'markdown_it', 'pypdfium2'} & set(sys.modules), end='.')"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"."
