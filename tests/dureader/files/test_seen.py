"""What the author sees is what is read, in every format. The samples are model-written."""

import io

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate

from dureader.documents import Document
from dureader.files.structure import structured
from dureader.retrieval.passages import split
from dureader.text.clean import clean, display, excerpt, fold
from tests.dureader.files.looking import read
from tests.dureader.files.makers import FONT, MANUAL, drawn_pdf, saved


def word(before, marked, after, settings):
    document = docx.Document()
    paragraph = document.add_paragraph(before)
    run = f"<w:r {nsdecls('w')}><w:rPr>{settings}</w:rPr><w:t>{marked}</w:t></w:r>"
    paragraph._p.append(parse_xml(run))
    paragraph.add_run(after)
    return read("a.docx", saved(document))


def slides(before, marked, after, font=None, **settings):
    deck = pptx.Presentation()
    box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 900_000, 900_000)
    runs = [box.text_frame.paragraphs[0].add_run() for _ in range(3)]
    for run, text in zip(runs, (before, marked, after), strict=True):
        run.text = text
    runs[1].font.name = font
    runs[1]._r.get_or_add_rPr().attrib.update(settings)
    return read("a.pptx", saved(deck))


def pdf(markup):
    stream = io.BytesIO()
    look = ParagraphStyle("text", fontName=FONT, fontSize=12, leading=20, wordWrap="CJK")
    SimpleDocTemplate(stream).build([Paragraph(markup, look)])
    return read("a.pdf", stream.getvalue())


def tagged(name, opening, closing, head=""):
    return lambda before, text, after: read(name, f"{head}{before}{opening}{text}{closing}{after}")


STRUCK = {
    "word": lambda *texts: word(*texts, "<w:strike/>"),
    "word, twice": lambda *texts: word(*texts, "<w:dstrike/>"),
    "slides": lambda *texts: slides(*texts, strike="sngStrike"),
    "pdf": lambda *texts: pdf("{}<strike>{}</strike>{}".format(*texts)),
    "markdown": tagged("a.md", "~~", "~~"),
    "html": tagged("a.html", "<del>", "</del>"),
    "style": tagged("a.html", '<b style="text-decoration: line-through">', "</b>"),
    "class": tagged(
        "a.html", '<b class="was">', "</b>", "<style>.was{text-decoration:line-through}</style>"
    ),
}


@pytest.mark.parametrize("form", STRUCK)
@pytest.mark.parametrize(
    "texts",
    [("运费为", "18", "12元。"), ("限购", "5", "2件。"), ("会议改在", "周二上午", "周四举行。")],
)
def test_struck_out_text_is_marked_and_never_read(form, texts):
    before, old, after = texts
    text = STRUCK[form](*texts).text
    assert f"~~{old}~~{after}" in text
    assert clean(text).text == display(text) == before + after


@pytest.mark.parametrize("text", ["好的~~谢谢~~再见", "大约3~~5天，或者7~~9天"])
def test_typed_tildes_strike_nothing_out(text):
    assert display(text) == text


def test_no_passage_holds_half_of_what_is_struck_out():
    text = "甲方付款。" * 30 + " ~~" + "旧的条款。" * 20 + "~~" + "乙方交货。" * 30
    passages = list(split(structured(Document(text))))
    assert len(passages) > 1
    assert not any("旧" in display(passage.text) for passage in passages)


RAISED = {
    "word": lambda *texts: word(*texts, '<w:vertAlign w:val="superscript"/>'),
    "slides": lambda *texts: slides(*texts, baseline="30000"),
    "html": tagged("a.html", "<sup>", "</sup>"),
    **{
        f"pdf, {look}": lambda a, b, c, look=look: pdf(f"{a}<super {look}>{b}</super>{c}")
        for look in ('size="8"', 'size="12"', 'size="4.5"', 'size="7" rise="8"')
    },
}


@pytest.mark.parametrize("form", RAISED)
def test_raised_figures_are_kept_and_make_no_other_number(form):
    assert RAISED[form]("体积公式：V=a", "3", "").text == "体积公式：V=a³"
    assert RAISED[form]("浓度为10", "5", "个。").text == "浓度为10^5个。"


def test_folding_lowers_a_raised_digit_only_in_a_unit():
    assert fold("10⁵个，30M²") == "10⁵个,30m2"


TICKED = {
    "word": lambda *texts: word(*texts, '<w:rFonts w:ascii="Wingdings 2" w:hAnsi="Wingdings 2"/>'),
    "slides": lambda *texts: slides(*texts, font="Wingdings 2"),
    "html": tagged("a.html", '<font face="Wingdings 2">', "</font>"),
}


@pytest.mark.parametrize("form", TICKED)
@pytest.mark.parametrize(("stored", "sign"), [("R", "☑"), ("£", "□"), ("\uf052", "☑")])
def test_a_box_in_a_symbol_font_reads_as_it_is_drawn(form, stored, sign):
    assert TICKED[form]("配送：", stored, "自提").text == f"配送：{sign}自提"


def test_a_pdf_s_private_codes_are_read_by_their_font():
    from reportlab.pdfbase import pdfmetrics
    from reportlab.pdfbase.ttfonts import TTFont

    font = TTFont("boxes", "Vera.ttf")
    font.face.name = b"Wingdings2"
    font.face.charToGlyph[0xF052] = font.face.charToGlyph[ord("R")]
    pdfmetrics.registerFont(font)
    assert pdf('配送：<font name="boxes">\uf052</font>自提').text == "配送：☑自提"


def test_tick_boxes_of_forms_and_task_lists():
    page = '<p><input type="checkbox" checked>自提 <input type="checkbox">快递</p>'
    assert read("a.html", page).text == "☑自提 □快递"
    assert read("a.md", "- [x] 自提\n- [ ] 快递").text == "☑ 自提\n□ 快递"


def drawn(x, y, mode=0):
    def finish(canvas):
        canvas.drawString(x, y, "进价41元", mode=mode)

    return read("a.pdf", drawn_pdf(["售价75元。"], finish=finish))


def slide_with(change):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    shapes.add_textbox(0, 0, 900_000, 400_000).text = "售价75元。"
    box = shapes.add_textbox(0, 900_000, 900_000, 400_000)
    box.text = "进价41元"
    change(box)
    return read("a.pptx", saved(deck))


def word_shape():
    document = docx.Document()
    box = "<w:txbxContent><w:p><w:r><w:t>进价41元</w:t></w:r></w:p></w:txbxContent>"
    shape = f'<shape xmlns="urn:schemas-microsoft-com:vml" style="visibility:hidden">{box}</shape>'
    run = parse_xml(f"<w:r {nsdecls('w')}><w:pict>{shape}</w:pict></w:r>")
    document.add_paragraph("售价75元。")._p.append(run)
    return read("a.docx", saved(document))


SHEET = "<style>.cost { display: none } p#cost { visibility: hidden }</style>"
HIDDEN = {
    "word": lambda: word("售价75元。", "进价41元", "", "<w:vanish/>"),
    "word's shape": word_shape,
    "shape": lambda: slide_with(lambda box: box._element.nvSpPr.cNvPr.set("hidden", "1")),
    "beside the slide": lambda: slide_with(lambda box: setattr(box, "left", 20_000_000)),
    "right of the page": lambda: drawn(700, 740),
    "under the page": lambda: drawn(72, -60),
    "class": lambda: read("a.html", f'{SHEET}售价75元。<p class="cost">进价41元'),
    "id": lambda: read("a.html", f'{SHEET}售价75元。<p id="cost">进价41元'),
    "without ink": lambda: drawn(72, 600, mode=3),
    **{
        f"{name} {hiding}": lambda name=name, hiding=hiding: read(
            name, f"售价75元。<span {hiding}>进价41元</span>"
        )
        for name in ("a.html", "a.md")
        for hiding in ('style="visibility: hidden"', 'style="DISPLAY:none"')
    },
}


@pytest.mark.parametrize("form", HIDDEN)
def test_hidden_text_is_left_out_and_listed(form):
    document = HIDDEN[form]()
    assert document.text == "售价75元。"
    assert len(document.notes) == 1


@pytest.mark.parametrize(
    "switch", ["<style>.open .cost { display: block }</style>", '<script src="a.js"></script>']
)
def test_what_a_click_unfolds_is_read(switch):
    assert read("a.html", f'{SHEET}{switch}<p class="cost">七天内可退。').text == "七天内可退。"


@pytest.mark.parametrize("start", range(33, 39))
def test_a_stroke_may_start_anywhere_in_a_line_and_run_over_its_end(start):
    before, after = (MANUAL[2] * 2).replace("24", "二四")[:start], MANUAL[1]
    text = pdf(f"{before}<strike>{'旧的条款，' * 9}</strike>{after}").text
    assert "".join(display(text).split()) == before + after


def test_an_excerpt_of_pasted_html_has_its_list_s_numbers():
    text = '<ol start="3"><li>加水<ul><li>勿满</li></ul></li><li><p>通电</p></li></ol><p>完成'
    assert excerpt(text, text.index("加"), len(text)) == "3. 加水\n勿满\n4. 通电\n完成"
    assert excerpt(text, text.index("通"), text.index("</p>")) == "4. 通电"
    assert excerpt(text, text.index("水"), text.index("<ul>")) == "水"
