"""Strict and macro-enabled files, web systems' exports, and the formats that LibreOffice reads."""

import datetime
import io
import re
import shutil
import subprocess
import threading
import zipfile
from email.message import EmailMessage
from http.server import BaseHTTPRequestHandler, HTTPServer

import openpyxl
import psutil
import pytest

from dureader import InputError
from dureader.files import Limits
from dureader.files.archives import OLE_SIGNATURE
from tests.dureader.files.looking import grids, read
from tests.dureader.files.makers import saved, sheet
from tests.dureader.files.test_tables import as_html, as_slides, as_word
from tests.dureader.files.test_workbooks import STOCK, filtered, workbook

MODERN = {"docx": as_word(STOCK), "xlsx": sheet(".xlsx", STOCK), "pptx": as_slides(STOCK)}
needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")


def rewritten(data, pattern, replacement):
    stream, source = io.BytesIO(), zipfile.ZipFile(io.BytesIO(data))
    with zipfile.ZipFile(stream, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, re.sub(pattern, replacement, source.read(name)))
    assert any(re.search(pattern, source.read(name)) for name in source.namelist())
    return stream.getvalue()


def strict(data):
    usual = rb"schemas.openxmlformats.org/(\w+ml|officeDocument)/2006/"
    return rewritten(data, usual, rb"purl.oclc.org/ooxml/\1/")


@pytest.mark.parametrize("suffix", MODERN)
def test_strict_open_xml(suffix):
    assert grids(read(f"a.{suffix}", strict(MODERN[suffix]))) == [STOCK]


def test_strict_dates_are_shown_in_their_format():
    book = openpyxl.Workbook(iso_dates=True)
    book.active["A1"] = datetime.date(2023, 11, 2)
    book.active["A1"].number_format = 'm"月"d"日"'
    assert read("a.xlsx", strict(saved(book))).text == "11月2日"


@pytest.mark.parametrize(
    ("suffix", "kind"),
    [("docx", b"word.document"), ("xlsx", b"excel.sheet"), ("pptx", b"powerpoint.presentation")],
)
def test_macro_enabled_files(suffix, kind):
    main = b"vnd.ms-%s.macroEnabled.main" % kind
    data = rewritten(MODERN[suffix], rb"vnd\.openxmlformats[\w.-]+\.main", main)
    assert grids(read(f"a.{suffix[:3]}m", data)) == [STOCK]


def web_archive(page):
    message = EmailMessage()
    message["MIME-Version"] = "1.0"
    message.add_related(page, "html", cte="quoted-printable")
    return message.as_bytes()


def word_xml(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = "".join(
        f'<pkg:part pkg:name="/{name}"><pkg:xmlData>'
        f"{archive.read(name).decode().partition('?>')[2]}</pkg:xmlData></pkg:part>"
        for name in ("_rels/.rels", "word/document.xml")
    )
    return f'<pkg:package xmlns:pkg="urn:package">{parts}</pkg:package>'


TABS = "\r\n".join("\t".join(row) for row in STOCK)
EXPORTS = {
    "page.xls": as_html(STOCK).encode("gbk"),
    "page.doc": "\ufeff\n<html xmlns:w='urn:word'>" + as_html(STOCK),
    "tabs.xls": TABS.encode("utf-16"),
    "commas.xls": TABS.replace("\t", ",").replace("45", '="45"'),
    "archive.xls": web_archive(as_html(STOCK)),
    "archive.doc": web_archive(as_html(STOCK)),
    "xml.doc": word_xml(MODERN["docx"]),
    "renamed.wps": MODERN["docx"],
    "renamed.et": MODERN["xlsx"],
    "renamed.ppt": MODERN["pptx"],
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_read_by_what_it_holds(name, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert grids(read(name, EXPORTS[name])) == [STOCK]


def test_an_xml_spreadsheet():
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    document = read(
        "a.xls",
        f"""<?xml version="1.0" encoding="GBK"?><Workbook xmlns="{space}" xmlns:ss="{space}">
        <Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
        <Worksheet ss:Name="利率"><Table><Column ss:Index="2" ss:Hidden="1"/>
        <Row><Cell><Data ss:Type="String">活期</Data></Cell><Cell><Data>内部</Data></Cell>
          <Cell ss:StyleID="p"><Data ss:Type="Number">0.002</Data></Cell></Row>
        <Row><Cell><Data>定期</Data></Cell><Cell ss:Index="3"><Data><S>2%</S>1%</Data></Cell></Row>
        </Table></Worksheet></Workbook>""".encode("gbk"),
    )
    assert document.text == "利率\n活期 | 0.20%\n定期 | ~~2%~~1%"
    assert document.notes == ("hidden columns on 利率",)


def saved_by_libreoffice(folder, name, data, suffix):
    (folder / name).write_bytes(data)
    command = ["soffice", f"-env:UserInstallation={folder.as_uri()}/profile", "--convert-to"]
    subprocess.run([*command, suffix, name], cwd=folder, check=True, capture_output=True)
    return (folder / name).with_suffix(f".{suffix.partition(':')[0]}").read_bytes()


@needs_libreoffice
@pytest.mark.parametrize(
    ("modern", "old", "name"),
    [("docx", "doc", "a.wps"), ("docx", "rtf", "a.doc"), ("pptx", "ppt", "a.ppt")],
)
def test_old_formats(modern, old, name, tmp_path, monkeypatch):
    data = saved_by_libreoffice(tmp_path, f"a.{modern}", MODERN[modern], old)
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    assert grids(read(name, data)) == [STOCK]
    assert not list(home.iterdir())


@needs_libreoffice
def test_old_workbooks_keep_their_filtered_rows(tmp_path):
    data = saved_by_libreoffice(tmp_path, "a.xlsx", workbook(filtered), "xls")
    assert grids(read("a.xls", data)) == grids(read("a.et", data)) == [STOCK]


@needs_libreoffice
def test_a_linked_picture_is_not_fetched(tmp_path):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def parse_request(self):
            asked.append(self.raw_requestline)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = f'<p>Lamps<img src="http://127.0.0.1:{server.server_port}/a.png" width=9 height=9>'
        try:
            data = saved_by_libreoffice(tmp_path, "a.html", page.encode(), "doc:MS Word 97")
            asked.clear()
            text = read("a.doc", data).text
        finally:
            server.shutdown()
    assert (text, asked) == ("Lamps", [])


@needs_libreoffice
def test_a_damaged_old_file_is_not_read_as_text():
    with pytest.raises(InputError, match=r"^a\.doc: .*damaged or encrypted"):
        read("a.doc", OLE_SIGNATURE + b"words " * 200)


@pytest.mark.parametrize("name", ["a.doc", "a.wps", "a.et", "a.ppt", "a.dps"])
def test_without_libreoffice_the_message_says_what_to_do(name, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match=r"LibreOffice.*Install it, or save a copy as \.\w+x"):
        read(name, OLE_SIGNATURE + bytes(600))


def test_a_conversion_that_hangs_is_stopped_with_its_children(tmp_path, monkeypatch):
    script = f"#!/bin/sh\n{shutil.which('sleep')} 60 &\necho $! > {tmp_path}/pid\nwait\n"
    (tmp_path / "soffice").write_text(script)
    (tmp_path / "soffice").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="within the limit of 1 seconds"):
        read("a.doc", OLE_SIGNATURE, limits=Limits(seconds=1))
    child = int((tmp_path / "pid").read_text())
    left = [one for one in psutil.process_iter() if one.pid == child]
    assert all(one.status() == psutil.STATUS_ZOMBIE for one in psutil.wait_procs(left, 1)[1])
