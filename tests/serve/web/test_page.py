"""The page in Chromium. Expected answers come from the library, so any model will do."""

import json
import re

import pytest
from playwright.sync_api import expect
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfgen.canvas import Canvas

from dureader import Reader
from serve.web import limits

QUESTION = "滤芯多久更换一次"
TEXT = "先关闭阀门。净水器的滤芯每六个月更换一次。旧滤芯可以回收。"
SCRIPT = "<script>alert(1)</script><svg onload=alert(2)>\"'><img src=x onerror=alert(3)>{name}$&"
ABSTENTION = "这些文档没有回答这个问题。"


def file(name, text, encoding="utf-8"):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": text.encode(encoding)}


def records(name, *values):
    return file(name, "\n".join(json.dumps(value) for value in values))


def paste(page, *texts):
    for position, text in enumerate(texts):
        if position:
            page.click("#add-document")
        page.locator("#documents textarea").last.fill(text)


def ask(page, question=QUESTION):
    page.fill("#question", question)
    with page.expect_response("**/page/ask") as response:
        page.press("#question", "Enter")
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")
    return response.value.json()


def marked(page, candidate=0):
    """The source's text before the mark, and the mark's."""
    if page.locator("#candidates button").count():
        page.locator("#candidates button").nth(candidate).click()
    return page.eval_on_selector(
        "#source mark", "mark => [mark.previousSibling.textContent, mark.textContent]"
    )


def test_every_candidate_is_marked_exactly_after_emoji_and_rare_characters(visit, site, reader):
    texts = [
        "😀👨‍👩‍👧𠮷𪚥" * 5 + "。" + "😀𠮷".join(TEXT),
        "🇨🇳𠀀 <p>滤芯😀很贵。</p>\n𩸽半年一换。",
    ]
    page = visit(site)
    paste(page, *texts)
    ask(page)
    answers = reader.answer(QUESTION, texts, top_k=4).answers
    assert len(answers) == 4
    assert any(max(texts[one.document][: one.start], default="") > "\uffff" for one in answers)
    for position, answer in enumerate(answers):
        assert marked(page, position) == [texts[answer.document][: answer.start], answer.text]


def test_an_example_shows_the_answer_first_with_its_confidence(visit, start_site):
    with start_site(Reader.load(threads=1)) as site:
        page = visit(site)
        expect(page.locator("#examples-label")).to_contain_text("由模型编写")
        with page.expect_response("**/page/ask") as response:
            page.get_by_role("button", name="鲸鱼是鱼类吗").click()
        reply = response.value.json()
        expect(page.locator(".answer-text")).to_have_text(reply["answers"][0]["display_text"])
        shown = float(page.inner_text(".confidence b").strip("<%"))
        assert shown == pytest.approx(100 * reply["answers"][0]["score"], abs=0.5)
        verdict = {"Yes": "是", "No": "否", "Depends": "视情况而定"}[reply["yesno"]]
        expect(page.locator(".verdict")).to_have_text(verdict)
        assert page.text_content("#source mark") == reply["answers"][0]["text"]


def test_off_topic_documents_get_a_plain_statement(visit, start_site):
    with start_site(Reader.load(threads=1)) as site:
        page = visit(site)
        paste(
            page,
            "红烧肉的做法：五花肉切块，冷水下锅焯去血沫，加冰糖炒出糖色，再小火炖一个小时。",
            "绿萝喜欢温暖湿润的环境，放在散射光下即可，盆土干了再浇水。",
        )
        ask(page, "第一届世界杯足球赛是哪个国家举办的")
        expect(page.locator("#answer")).to_contain_text(ABSTENTION)
        expect(page.locator(".answer-text, #source mark")).to_have_count(0)
        assert marked(page)[1]
        expect(page.locator("#answer")).to_contain_text(ABSTENTION)


def test_the_explanation_shows_the_models_own_figures(visit, site, reader):
    texts = ["😀𠮷台灯有三档亮度。", "𠮷😀" + TEXT]
    explanation = reader.explain(QUESTION, texts, top_k=4)
    page = visit(site)
    paste(page, *texts)
    ask(page)
    page.click("#explanation-tab")
    row = page.locator(".shares button", has_text="文档 2")
    share = float(row.locator("b").inner_text().strip("<%"))
    assert share == pytest.approx(100 * explanation.document_shares[1], abs=0.5)

    row.click()
    (trace,) = (passage for passage in explanation.passages if passage.document == 1)
    words = [texts[1][start:end] for start, end in trace.offsets]
    assert page.locator(".words span").all_text_contents() == words
    page.press(".words", "Home")
    for word, start, end in zip(
        words, trace.start_probabilities, trace.end_probabilities, strict=True
    ):
        assert page.text_content(".readout q") == word
        shown = [float(text.strip("<%")) for text in page.locator(".readout b").all_inner_texts()]
        assert shown == pytest.approx([100 * start, 100 * end], abs=0.51)
        page.keyboard.press("ArrowRight")

    assert page.locator(".attention [scope=row]").all_inner_texts() == explanation.question_words
    titles = page.locator(".attention td[title]:last-child").evaluate_all(
        "cells => cells.map(cell => cell.title)"
    )
    weights = [float(re.search(r"([\d.]+)%$", title)[1]) / 100 for title in titles]
    assert weights == pytest.approx(trace.attention[-1], abs=0.0051)


def test_the_index_is_asked_and_marked_deep_inside_a_file(visit, indexed_site, index, reader):
    page = visit(indexed_site)
    expect(page.locator("#index-size")).to_contain_text("2 篇")
    ask(page)
    best = index.answer(reader, QUESTION).answers[0]
    passage = index.retrieve(QUESTION)[best.document]
    assert passage.start > 0
    assert marked(page) == [passage.text[: best.start - passage.start], best.text]
    expect(page.locator("#source .name")).to_contain_text("净水器.txt")
    expect(page.locator("#retrieved li").first).to_contain_text("净水器.txt")

    ask(page, "zebra")
    expect(page.locator("#answer")).to_contain_text(ABSTENTION)
    expect(page.locator("#evidence")).to_be_hidden()


def test_an_uploaded_pdf_is_answered_with_its_page(visit, site, tmp_path):
    registerFont(UnicodeCIDFont("STSong-Light"))
    canvas = Canvas(str(tmp_path / "说明书.pdf"))
    canvas.showPage()
    canvas.setFont("STSong-Light", 12)
    canvas.drawString(72, 600, TEXT)
    canvas.save()
    page = visit(site)
    with page.expect_file_chooser() as chooser:
        page.click("#choose-files")
    chooser.value.set_files(tmp_path / "说明书.pdf")
    expect(page.locator("#documents .preview")).to_have_text(TEXT)
    ask(page)
    assert TEXT.startswith("".join(marked(page)))
    expect(page.locator("#source .document-name")).to_contain_text("说明书.pdf第 2 页")


def test_a_dropped_file_is_added(visit, site):
    page = visit(site)
    transfer = page.evaluate_handle(
        "text => { const t = new DataTransfer(); t.items.add(new File([text], 'a.md')); return t }",
        f"# {TEXT}",
    )
    page.dispatch_event("body", "dragover", {"dataTransfer": transfer})
    expect(page.locator("#drop-overlay")).to_be_visible()
    page.dispatch_event("#drop-overlay", "drop", {"dataTransfer": transfer})
    expect(page.locator("#documents .preview")).to_have_text(TEXT)
    expect(page.locator("#drop-overlay")).to_be_hidden()


def test_a_bad_file_is_named_with_its_cause_and_the_rest_are_kept(visit, site, tmp_path):
    page = visit(site)
    old = file("旧.txt", TEXT, "gb18030")
    page.set_input_files("#files", [old, file("坏.pdf", "no"), file("好.txt", TEXT)])
    expect(page.locator("#documents .name")).to_have_text(["好.txt"])
    expect(page.get_by_role("alert")).to_contain_text(["旧.txt: 不是 UTF-8", "坏.pdf: the file is"])
    page.select_option("#encoding", "gb18030")
    page.set_input_files("#files", old)
    expect(page.locator("#documents .preview")).to_have_text([TEXT, TEXT])
    expect(page.get_by_role("alert")).to_have_count(0)

    (tmp_path / "大.txt").write_bytes(bytes(limits.UPLOAD_BYTES + 1))
    page.set_input_files("#files", tmp_path / "大.txt")
    expect(page.get_by_role("alert")).to_have_text("大.txt: 文件超过了 32 MiB 的上限。")


def test_pasted_text_survives_an_example(visit, site):
    page = visit(site)
    paste(page, TEXT)
    page.locator("#examples button").first.click()
    expect(page.locator("#documents textarea").first).not_to_have_value(TEXT)
    page.click("#undo")
    expect(page.locator("#documents textarea")).to_have_value(TEXT)


def test_a_long_source_is_cut_until_asked_for(visit, site):
    text = "巡检记录😀。" * 3000 + TEXT
    page = visit(site)
    paste(page, text)
    ask(page)
    mark = marked(page)[1]
    assert len(page.text_content(".source-text")) < len(text) / 2
    page.locator("footer a").scroll_into_view_if_needed()
    expect(page.locator("#source mark")).to_be_in_viewport()
    page.get_by_role("button", name="显示全文").click()
    assert (page.text_content(".source-text"), page.text_content("#source mark")) == (text, mark)


def test_waiting_and_each_error(visit, start_site, reader):
    with start_site(reader) as site:
        page = visit(site)
        alert = page.get_by_role("alert")
        page.click("#ask")
        expect(alert).to_have_text("请先输入问题。")
        page.fill("#question", QUESTION)
        page.click("#ask")
        expect(alert).to_contain_text("请先粘贴文字")
        paste(page, TEXT)
        ask(page, "问" * 2001)
        expect(alert).to_contain_text("内容超过了上限。question: 2,001 characters")
        with site.full():
            ask(page)
        expect(alert).to_contain_text("服务器正忙")
        with site.stalled():
            page.get_by_role("button", name="重试").click()
            expect(page.locator("#ask-status")).to_have_text("正在阅读…")
        expect(page.locator("#answer")).to_be_visible()
        expect(page.locator("#ask-status")).to_be_empty()
    page.click("#ask")
    expect(alert).to_contain_text("连接不上服务器。")
    expect(page.locator("#answer")).to_be_hidden()
    expect(page.locator("#documents textarea")).to_have_value(TEXT)


def test_enter_does_not_ask_while_an_input_method_composes(visit, site):
    page = visit(site)
    paste(page, TEXT)
    page.fill("#question", "滤芯")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "duo", "selectionStart": 3, "selectionEnd": 3}
    )
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    keyboard.send("Input.insertText", {"text": "多久更换"})
    page.dispatch_event("#question", "keydown", {"key": "Enter", "keyCode": 229})  # Safari's order.
    assert page.get_attribute("#result", "aria-busy") is None
    with page.expect_request("**/page/ask") as request:
        page.keyboard.press("Enter")
    assert request.value.post_data_json["question"] == "滤芯多久更换"


def test_the_keyboard_alone_asks_and_explains(visit, site):
    page = visit(site)

    def tab_to(selector, key):
        for _ in range(30):
            page.keyboard.press(key)
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"{key} never reaches {selector}")

    expect(page.locator("#question")).to_be_focused()
    page.keyboard.insert_text(QUESTION)
    tab_to("textarea", "Tab")
    page.keyboard.insert_text(TEXT)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#answer")).to_be_visible()
    tab_to("#source-tab", "Shift+Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#explanation .words")).to_be_visible()
    tab_to("#candidates button:last-child", "Shift+Tab")
    page.keyboard.press("Space")
    expect(page.locator("#candidates button").last).to_have_attribute("aria-pressed", "true")


def test_english_keeps_the_result_and_survives_a_reload(visit, site):
    page = visit(site)
    paste(page, TEXT)
    ask(page)
    before = marked(page)
    page.click("#language")
    expect(page.locator("html")).to_have_attribute("lang", "en")
    expect(page.locator("#source .name")).to_have_text("Document 1")
    assert marked(page) == before
    page.reload()
    expect(page.get_by_role("textbox", name="Question")).to_be_visible()


def analyse(page, predictions, references):
    page.click("#analysis-tab")
    page.set_input_files("[name=predictions]", predictions)
    page.set_input_files("[name=references]", references)
    page.click("#analysis-form button")


def test_error_analysis_lists_questions_by_rouge_l(visit, site):
    page = visit(site)
    references = [
        {"question_id": 1, "question": "全对", "answers": ["北京"], "question_type": "ENTITY"},
        {"question_id": 2, "question": "半对", "answers": ["无关", "𠮷𠮷烧水"]},
        {"question_id": 3, "question": "没答", "answers": ["可以"]},
    ]
    predictions = [
        {"question_id": 1, "answers": ["北京"]},
        {"question_id": 2, "answers": ["😀烧水😀"]},
    ]
    analyse(page, records("p.json", *predictions), records("r.json", *references))
    questions = page.locator("#rows h3")
    expect(questions).to_have_text(["没答", "半对", "全对"])
    expect(page.locator("#rows .score")).to_have_text(["0.0", "50.0", "100.0"])
    expect(page.locator("#summary dd").first).to_have_text("50.0")
    expect(page.locator("#summary")).to_contain_text("有 1 题没有预测")
    half = page.locator("#rows li").nth(1)
    expect(half.locator("mark")).to_have_text(["烧水", "烧水"])
    expect(half.locator(".reference > p")).to_have_text("𠮷𠮷烧水")

    page.select_option("#row-order", "-1")
    expect(questions).to_have_text(["全对", "半对", "没答"])
    for column, wanted in ((5, ["半对"]), (5, ["全对", "半对", "没答"])):
        page.locator(".histogram button").nth(column).click()
        expect(questions).to_have_text(wanted)
    page.fill("#row-search", "可以")
    expect(questions).to_have_text(["没答"])
    page.fill("#row-search", "")
    page.select_option("#row-type", "ENTITY")
    expect(questions).to_have_text(["全对"])


def test_script_in_every_field_stays_text(visit, start_site, reader, monkeypatch):
    monkeypatch.setattr(reader, "name", SCRIPT)
    name = SCRIPT.replace("/", "").replace('"', "")
    with start_site(reader) as site:
        page = visit(site)
        expect(page.locator("#model")).to_contain_text(SCRIPT)
        paste(page, SCRIPT)
        page.fill("#documents input", SCRIPT)
        record = {"text": SCRIPT, "title": SCRIPT, "id": SCRIPT}
        uploads = [file(f"{name}.txt", SCRIPT), records("a.jsonl", record), file(f"{name}.x", "a")]
        page.set_input_files("#files", uploads)
        expect(page.get_by_role("alert")).to_contain_text(name)
        expect(page.locator("#documents .name")).to_have_text([f"{name}.txt", SCRIPT])
        ask(page, SCRIPT)
        marked(page)
        expect(page.locator(".source-text")).to_have_text(SCRIPT)
        page.click("#explanation-tab")
        expect(page.locator(".words")).to_contain_text("<script>alert(1)</script>")
        expect(page.locator(".shares")).to_contain_text(SCRIPT)

        row = {"question_id": SCRIPT, "question": SCRIPT, "answers": [SCRIPT, SCRIPT]}
        analyse(page, records(name, row), records(name, row))
        page.fill("#row-search", SCRIPT)
        expect(page.locator("#rows h3, #rows p")).to_have_text([SCRIPT] * 4)
        assert page.locator("body script, main img, [onload], [onerror]").count() == 0


def test_the_policy_stops_markup_that_a_fault_would_let_through(browser, site):
    page = browser.new_page()
    page.goto(site.url)
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("text => document.body.innerHTML = text", SCRIPT)
    page.close()


@pytest.mark.parametrize("query", ["", "?lang=en"])
def test_nothing_overflows_a_phone(visit, indexed_site, query):
    page = visit(indexed_site, query, viewport={"width": 340, "height": 700}, has_touch=True)
    unbroken = "x" * 300

    def overflow():
        return page.evaluate("document.documentElement.scrollWidth - innerWidth")

    page.click("#own-tab")
    paste(page, TEXT + unbroken, TEXT)
    page.locator("#documents input").first.fill(unbroken)
    ask(page)
    expect(page.locator("#answer")).to_be_in_viewport()
    assert overflow() == 0
    page.click("#explanation-tab")
    assert overflow() == 0
    row = {"question_id": unbroken, "question": unbroken, "answers": [unbroken]}
    analyse(page, records("p.json", row), records("r.json", row))
    expect(page.locator("#rows li")).to_have_count(1)
    assert overflow() == 0
