"""The page in Chromium by keyboard, on a phone, in English, and with markup in every field."""

import pytest
from playwright.sync_api import expect

from dureader import Reader
from tests.serve.web.page.using import (
    FEES,
    QUESTION,
    TEXT,
    analyse,
    ask,
    file,
    lines,
    marked,
    paste,
)

SCRIPT = "<script>alert(1)</script><svg onload=alert(2)>\"'><img src=x onerror=alert(3)>{name}$&"
# The words and figures that lie on two lines, and the elements whose text is cut off.
BROKEN = """() => {
  const broken = [], range = new Range();
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\b[A-Za-z\\d.]{2,20}\\b%?/g)) {
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const mayBreak = texts.currentNode.parentNode.closest(".name, #candidates, .opening");
      if (range.getClientRects().length > 1 && !mayBreak) broken.push(word[0]);
    }
  }
  const boxes = [...document.querySelectorAll("html, .name, .attention")];
  const cut = boxes.filter((one) => one.scrollWidth > one.clientWidth);
  return [...broken, ...cut.map((one) => one.className || one.tagName)];
}"""


def test_the_keyboard_alone_asks_and_explains(visit):
    page = visit()

    def tab_to(selector, key):
        for _ in range(30):
            page.keyboard.press(key)
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"{key} never reaches {selector}")

    expect(page.locator("#question")).to_be_focused()
    page.keyboard.insert_text(QUESTION)
    tab_to("textarea", "Tab")
    page.keyboard.insert_text(f"{TEXT}\n\n# 保养\n\n滤芯每周冲洗一次。")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#answer")).to_be_visible()
    tab_to("#source-tab", "Shift+Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#explanation .words")).to_be_visible()
    tab_to("#candidates button:last-child", "Shift+Tab")
    page.keyboard.press("Space")
    expect(page.locator("#candidates button").last).to_have_attribute("aria-pressed", "true")


def test_english_keeps_the_result_and_survives_a_reload(visit):
    page = visit()
    paste(page, TEXT)
    ask(page)
    before = marked(page)
    page.click("#language")
    expect(page.locator("html")).to_have_attribute("lang", "en")
    expect(page.locator("#source .name")).to_have_text("Document 1")
    assert marked(page) == before
    page.reload()
    expect(page.get_by_role("textbox", name="Question")).to_be_visible()


@pytest.mark.parametrize("query", ["", "?lang=en"])
def test_a_phone_breaks_no_word_cuts_no_name_and_needs_no_hover(visit, query):
    page = visit(query=query, width=320)
    name = "x" * 120 + "-2026.md"
    page.set_input_files("#files", file(name, FEES))
    expect(page.locator("#documents .name")).to_contain_text(name)
    ask(page, "货车的夜间收费是多少？")
    expect(page.locator(".answer-text")).to_be_in_viewport()
    expect(page.locator("#answer .name")).to_contain_text(name)
    assert page.evaluate(BROKEN) == []

    page.tap("#explanation-tab")
    assert page.evaluate(BROKEN) == []
    cell = page.locator(".attention tr:last-child td").first
    expect(cell).to_be_empty()
    cell.tap()
    expect(cell).to_contain_text("%")

    row = {"question_id": "x" * 300, "question": "x" * 300, "answers": ["x" * 300]}
    analyse(page, file("p.json", lines(row)), file("r.json", lines(row)))
    expect(page.locator("#rows li")).to_have_count(1)
    assert page.evaluate(BROKEN) == []


def test_script_in_every_field_stays_text(visit, start_site, fast):
    name = SCRIPT.replace("/", "").replace('"', "")
    with start_site(Reader(SCRIPT, fast.model)) as site:
        page = visit(site)
        expect(page.locator("#model")).to_contain_text(SCRIPT)
        paste(page, SCRIPT)
        page.fill("#documents input", SCRIPT)
        record = lines({"text": SCRIPT, "title": SCRIPT, "id": SCRIPT})
        uploads = [file(f"{name}.txt", SCRIPT), file("a.jsonl", record), file(f"{name}.x", "a")]
        page.set_input_files("#files", uploads)
        expect(page.get_by_role("alert")).to_contain_text(name)
        expect(page.locator("#documents .name")).to_contain_text([f"{name}.txt", SCRIPT])
        ask(page, SCRIPT)
        ask(page, SCRIPT)
        expect(page.locator("#answer h2, #turns span:first-child")).to_have_text([SCRIPT] * 3)
        marked(page)
        expect(page.locator(".source-text")).to_have_text(SCRIPT)
        page.click("#explanation-tab")
        expect(page.locator(".considered")).to_contain_text("onload=alert(2)")

        row = lines({"question_id": SCRIPT, "question": SCRIPT, "answers": [SCRIPT, SCRIPT]})
        analyse(page, file(name, row), file(name, row))
        page.fill("#row-search", SCRIPT)
        expect(page.locator("#rows h3, #rows p")).to_have_text([SCRIPT] * 4)
        assert page.locator("body script, main img, [onload], [onerror]").count() == 0


def test_the_policy_stops_markup_that_a_fault_would_let_through(context, plain_site):
    with context.new_page() as page:
        page.goto(plain_site.url)
        with pytest.raises(Exception, match="TrustedHTML"):
            page.evaluate("text => document.body.innerHTML = text", SCRIPT)
