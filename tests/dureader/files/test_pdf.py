import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from dureader import InputError
from dureader.files import Limits, extract
from tests.dureader.files.makers import FONT, MANUAL, drawn_pdf, typeset_pdf


def read(data, **options):
    [source] = extract("a.pdf", data, **options)
    return source


def picture(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (900, 900), 200)), 50, 50, 400, 400)


@pytest.mark.parametrize("width", [360, 400, 450, 520, 595])
@pytest.mark.parametrize("style", [{"spaceAfter": 8}, {"firstLineIndent": 24}])
def test_paragraphs_survive_wrapping(width, style):
    assert read(typeset_pdf(MANUAL, (width, 842), **style)).text == "\n".join(MANUAL)


@pytest.mark.parametrize("length", [12, 16, 20, 25, 30])
def test_lines_cut_by_counting_characters_are_joined(length):
    text = MANUAL[2]
    lines = [text[start : start + length] for start in range(0, len(text), length)]
    assert read(drawn_pdf(lines)).text == text


@pytest.mark.parametrize(
    "lines",
    [
        MANUAL[:2] + MANUAL[3:],
        ["型号：家用全自动滴漏式咖啡机", "颜色：黑色", "产地：广东"],
        ["1.打开顶盖，向水箱注入适量的清水", "2.放入滤纸，再加入咖啡粉", "3.按下开关。"],
    ],
)
def test_lines_that_were_ended_on_purpose_stay_apart(lines):
    assert read(drawn_pdf(lines)).text == "\n".join(lines)


def test_english_words_keep_their_spaces_and_hyphens():
    lines = [
        "To start, connect the machine to your own Wi-",
        "Fi network, and then press the big",
        "button.",
    ]
    assert read(drawn_pdf(lines)).text == (
        "To start, connect the machine to your own Wi-Fi network, and then press the big button."
    )


def test_a_sentence_turns_the_page_past_running_heads_and_page_numbers():
    def furniture(canvas):
        canvas.drawString(72, 800, "用户手册")
        canvas.drawString(280, 30, f"第 {canvas.getPageNumber()} 页")

    text = MANUAL[2]
    source = read(drawn_pdf([text[:20], text[20:40]], [text[40:]], finish=furniture))
    assert source.text == text
    assert [source.page_at(offset) for offset in (0, 39, 40, len(text))] == [1, 1, 2, 2]


def test_table_rows_stay_apart():
    def table(canvas):
        for y, cells in ((700, ("功率", "900瓦，可调")), (682, ("容量", "两升，可拆"))):
            canvas.drawString(72, y, cells[0])
            canvas.drawString(250, y, cells[1])

    assert read(drawn_pdf([], finish=table)).text == "功率 | 900瓦，可调\n容量 | 两升，可拆"


def test_a_line_reads_from_left_to_right_whatever_was_drawn_first():
    def quoted(canvas):
        text = canvas.beginText()
        for x, piece in ((72, "称为「"), (132, "」。"), (108, "里君")):
            text.setTextOrigin(x, 700)
            text.textOut(piece)
        canvas.drawText(text)

    assert read(drawn_pdf([], finish=quoted)).text == "称为「里君」。"


@pytest.mark.parametrize("shown", [0, 90])
@pytest.mark.parametrize("drawn", [0, 90, 180, 270])
def test_a_turned_page_reads_as_any_other(shown, drawn):
    stream = io.BytesIO()
    canvas = Canvas(stream)
    canvas.setPageRotation(shown)
    canvas.translate(300, 300)
    canvas.rotate(drawn)
    canvas.setFont(FONT, 12)
    canvas.drawString(-180, 0, MANUAL[2][:30])
    canvas.drawString(-180, -18, MANUAL[2][30:])
    canvas.save()
    assert read(stream.getvalue()).text == MANUAL[2]


def test_scanned_pages_are_named():
    with pytest.raises(InputError, match=r"a\.pdf.*scanned.*OCR"):
        read(drawn_pdf([], finish=picture))
    assert read(drawn_pdf(["甲。"], [], ["乙。"], finish=picture)).scanned_pages == (2,)


def test_encrypted():
    with pytest.raises(InputError, match="encrypted"):
        read(drawn_pdf(["甲。"], encrypt="secret"))


def test_page_limit():
    data = drawn_pdf(["甲。"], ["乙。"])
    assert read(data, limits=Limits(pages=2)).text == "甲。\n乙。"
    with pytest.raises(InputError, match="2 pages is over the limit of 1"):
        read(data, limits=Limits(pages=1))


def test_the_unpacked_size_counts_drawing_but_not_pictures(monkeypatch):
    monkeypatch.setattr(rl_config, "useA85", 0)
    limits = Limits(unpacked_size=100_000)
    assert read(drawn_pdf(["甲。"], finish=picture), limits=limits).text == "甲。"
    swollen = drawn_pdf(["甲。"], finish=lambda canvas: canvas.addLiteral("q Q " * 50_000))
    assert len(swollen) < 10_000
    with pytest.raises(InputError, match="unpacked size"):
        read(swollen, limits=limits)


@pytest.mark.parametrize("limits", [Limits(characters=100), Limits(blocks=100)])
def test_too_much_text_or_drawing_is_refused(limits):
    def lines(canvas):
        for place in range(300):
            canvas.line(place, 0, place, 9)

    with pytest.raises(InputError, match="over the limit of 100"):
        read(drawn_pdf(*[MANUAL[:2]] * 3, finish=lines), limits=limits)


def test_threads_can_read_at_once():
    data = typeset_pdf(MANUAL)
    with ThreadPoolExecutor(8) as pool:
        assert {source.text for source in pool.map(read, [data] * 32)} == {"\n".join(MANUAL)}


def test_a_scan_s_invisible_text_layer_is_read():
    def scan(canvas):
        canvas.drawImage(ImageReader(Image.new("L", (90, 90), 200)), 0, 0, 595, 842)
        for number, line in enumerate(MANUAL[1::3]):
            canvas.drawString(72, 700 - 40 * number, line, mode=3)

    source = read(drawn_pdf([], finish=scan))
    assert (source.text.split(), source.notes) == (MANUAL[1::3], ())
