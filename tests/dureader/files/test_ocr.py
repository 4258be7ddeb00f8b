"""Scans are made by drawing PDFs, with the Chinese font that the browser's tests need too."""

import io
import socket
import sys
from functools import cache

import numpy as np
import pypdfium2
import pytest
from click.testing import CliRunner
from PIL import Image, ImageChops, ImageDraw, ImageOps
from reportlab.lib.utils import ImageReader

from dureader import InputError
from dureader.files import Limits, folders
from dureader.files.ocr.seals import without_seals
from dureader.retrieval import Index, build_index
from serve.cli import main
from tests.dureader.files.looking import grids, read
from tests.dureader.files.makers import MANUAL, drawn_pdf

TEXT = MANUAL[4]
ROWS = [["部件", "保修期"], ["加热管", "五年"], ["滤网", ""]]


@cache
def scan():
    def table(canvas):
        canvas.grid([72, 170, 270], [690, 668, 646, 624])
        for place, text in enumerate(text for row in ROWS for text in row):
            canvas.drawString(80 + 98 * (place % 2), 675 - 22 * (place // 2), text)

    page = pypdfium2.PdfDocument(drawn_pdf([TEXT[:20], TEXT[20:]], finish=table))[0]
    return page.render(scale=2, crop=(50, 600, 255, 70)).to_pil().convert("L")


def saved(image, kind="PNG", **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def partly_scanned():
    def draw(canvas):
        if canvas.getPageNumber() == 2:
            canvas.drawImage(ImageReader(scan()), 0, 0, 595, 842, preserveAspectRatio=True)

    return drawn_pdf([MANUAL[1]], [], finish=draw)


@pytest.mark.parametrize("angle", [1.5, 270])
def test_a_picture_gives_paragraphs_and_tables_offline(angle, monkeypatch):
    monkeypatch.delattr(socket, "getaddrinfo")
    turned = scan().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    source = read("a.JPG", saved(turned, "JPEG", quality=90), ocr=True)
    assert source.text.split("\n")[0] == TEXT
    assert grids(source) == [ROWS]


def test_ocr_reads_again_only_the_files_that_need_it(tmp_path):
    folder, index = tmp_path / "files", tmp_path / "index"
    folder.mkdir()
    (folder / "plain.pdf").write_bytes(drawn_pdf([MANUAL[0]]))
    (folder / "mixed.pdf").write_bytes(partly_scanned())
    (folder / "photo.png").write_bytes(saved(scan()))
    first = build_index([folder], index)
    assert [("mixed" in line, "--ocr" in line) for line in first.skipped] == [(1, 1), (0, 1)]
    result = CliRunner().invoke(main, ["index", str(folder), "--out", str(index), "--ocr"])
    assert "2 read, 1 unchanged, 0 removed, 0 skipped" in result.output
    for ocr in (True, False):
        assert build_index([folder], index, ocr=ocr).unchanged == 3
    hits = Index.load(index).search("加热管", 2)
    assert {(hit.id, hit.page) for hit in hits} == {("mixed.pdf", 2), ("photo.png", 1)}


def test_new_parsers_do_not_lose_what_ocr_has_read(tmp_path, monkeypatch):
    (tmp_path / "photo.png").write_bytes(saved(scan()))
    (tmp_path / "mixed.pdf").write_bytes(partly_scanned())
    paths, index = [tmp_path / "photo.png", tmp_path / "mixed.pdf"], tmp_path / "index"
    build_index(paths[:1], index, ocr=True)
    build_index(paths, index)
    monkeypatch.setattr(folders, "PARSER_VERSION", folders.PARSER_VERSION + 1)
    assert build_index(paths, index).read == 2
    assert [hit.id for hit in Index.load(index).search("加热管")] == ["photo.png"]


def test_too_many_pixels_or_pages_are_refused():
    limits = Limits(pixels=10_000, pages=2)
    pages = saved(
        Image.new("1", (9, 9)), "TIFF", save_all=True, append_images=[Image.new("1", (9, 9))] * 2
    )
    for name, data in [("a.png", saved(scan())), ("a.pdf", partly_scanned()), ("a.tif", pages)]:
        with pytest.raises(InputError, match=f"^{name}: .* is over the limit"):
            read(name, data, limits=limits, ocr=True)


@pytest.mark.parametrize("length", [5, 40, 500])
def test_a_damaged_picture_is_named(length):
    with pytest.raises(InputError, match=r"a\.png: the file is damaged"):
        read("a.png", saved(scan())[:length], ocr=True)


def test_a_missing_extra_is_named_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(InputError, match=r"pip install .*\[ocr\]"):
        build_index([tmp_path], tmp_path / "index", ocr=True)


@pytest.mark.parametrize("rim", ["ellipse", "rectangle"])
def test_text_under_a_red_seal_is_read(rim):
    page = scan().convert("RGB")
    seal = Image.new("RGB", page.size, "white")
    pen, ink = ImageDraw.Draw(seal), (225, 45, 55)
    getattr(pen, rim)((170, 20, 390, 240), outline=ink, width=7)
    pen.regular_polygon((280, 190, 42), 5, fill=ink)
    source = read("a.png", saved(ImageChops.multiply(page, seal)), ocr=True)
    assert source.text.startswith(TEXT)
    assert grids(source) == [ROWS]
    assert source.notes == ("the words of a red seal",)


def test_red_text_is_no_seal():
    red = np.asarray(ImageOps.colorize(scan(), (220, 30, 30), "white").crop((0, 0, 580, 130)))
    grey, is_sealed = without_seals(red)
    assert not is_sealed
    assert grey.min() < 100
