"""The smallest Word and PDF files around given content, so that any shape can be written."""

import io
import zipfile

_SENTENCE = "整机的保修期为两年，自购买之日起计算，人为损坏不在此列。"
_NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:m="urn:math"'
)
_LINKS = '<Relationships><Relationship Type="/{}" Target="{}"/></Relationships>'
_LIST = (
    '<w:abstractNum w:abstractNumId="1"><w:lvl w:ilvl="0"><w:start w:val="1"/>'
    '<w:numFmt w:val="chineseCounting"/><w:lvlText w:val="第%1条"/></w:lvl></w:abstractNum>'
    '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
)
_FONT = (
    "/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Subtype"
    "/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)>>>>]"
)

PARAGRAPH = (
    '<w:p><w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>'
    f'<w:r><w:rPr><w:b/><w:sz w:val="24"/></w:rPr><w:t>{_SENTENCE}</w:t></w:r></w:p>'
)
ROW = (
    '<w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/><w:vMerge/></w:tcPr><w:p/></w:tc>'
    f"<w:tc>{PARAGRAPH}</w:tc></w:tr>"
)
LINE = f"/C 10 Tf <{_SENTENCE.encode('utf-16-be').hex()}> Tj 0 -14 Td "
GRID = (
    "(12) Tj 90 0 Td (34) Tj -90 -20 Td " * 25
    + "ET "
    + "".join(f"{x} {695 - 20 * n} 90 20 re S " for n in range(25) for x in (60, 150))
    + "BT"
)


def docx(body: str) -> bytes:
    parts = {
        "_rels/.rels": _LINKS.format("officeDocument", "document.xml"),
        "_rels/document.xml.rels": _LINKS.format("numbering", "numbering.xml"),
        "document.xml": f"<w:document {_NAMESPACES}><w:body>{body}</w:body></w:document>",
        "numbering.xml": f"<w:numbering {_NAMESPACES}>{_LIST}</w:numbering>",
    }
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return stream.getvalue()


def pdf(operators: str, pages: int = 1) -> bytes:
    """Every page draws the same. PDFium finds the objects without a table of them."""
    content = f"BT /L 10 Tf 72 700 Td {operators} ET"
    fonts = f"/L<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/C<</Type/Font{_FONT}>>"
    kids = " ".join(f"{4 + page} 0 R" for page in range(pages))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {pages}/Kids[{kids}]/Resources<</Font<<{fonts}>>>>>>",
        f"<</Length {len(content.encode())}>>stream\n{content}\nendstream",
        *["<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 3 0 R>>"] * pages,
    ]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
