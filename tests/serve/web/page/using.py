"""What a visitor does on the page, and model-written texts to do it with."""

import json

from playwright.sync_api import expect
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

QUESTION = "滤芯多久更换一次"
TEXT = "先关闭阀门。净水器的滤芯每六个月更换一次。旧滤芯可以回收。"
FEES = """# 停车收费

| 车型 | 白天收费 | 夜间收费 |
|---|---|---|
| 轿车 | 5元 | 2元 |
| 货车 | 9元 | 4元 |
| 客车 | 12元 | 7元 |
"""
ABSTENTION = "这些文档没有回答这个问题。"


def lines(*records):
    return "\n".join(map(json.dumps, records)).encode()


def file(name, content):
    data = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def pdf(*pages):
    registerFont(UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(None)
    for page in pages:
        canvas.setFont("STSong-Light", 12)
        for number, line in enumerate(page.splitlines()):
            canvas.drawString(72, 700 - 40 * number, line)
        canvas.showPage()
    return canvas.getpdfdata()


def paste(page, *texts):
    for position, text in enumerate(texts):
        if position:
            page.click("#add-document")
        page.locator("#documents textarea").last.fill(text)


def pasted(page):
    return page.locator("#documents textarea").evaluate_all("all => all.map(one => one.value)")


def answered(page, action):
    """Does what makes the page ask, and gives the request and its reply once they are shown."""
    with page.expect_response("**/page/ask") as response:
        action()
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")
    return response.value.request.post_data_json, response.value.json()


def ask(page, question=QUESTION):
    page.fill("#question", question)
    return answered(page, lambda: page.press("#question", "Enter"))


def marked(page, candidate=0):
    """The source's text before the mark, and the mark's."""
    if page.locator("#candidates button").count():
        page.locator("#candidates button").nth(candidate).click()
    return page.eval_on_selector(
        "#source mark", "mark => [mark.previousSibling?.textContent ?? '', mark.textContent]"
    )


def figure(text):
    """A shown percentage as a fraction, good to 0.01."""
    return float(text.strip("<>%")) / 100


def analyse(page, predictions, *references):
    page.click("#analysis-tab")
    page.set_input_files("[name=predictions]", predictions)
    page.set_input_files("[name=references]", list(references))
    page.click("#analysis-form button")
