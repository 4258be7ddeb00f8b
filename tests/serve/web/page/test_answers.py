"""An answer, its source and its explanation in Chromium. The library says what to expect."""

import pytest
from playwright.sync_api import expect

from tests.serve.web.page.using import (
    ABSTENTION,
    FEES,
    QUESTION,
    TEXT,
    ask,
    figure,
    file,
    marked,
    paste,
)


def test_every_candidate_is_marked_exactly_after_emoji_and_rare_characters(visit, fast):
    texts = ["😀👨‍👩‍👧𠮷𪚥" * 5 + "。😀𠮷" + TEXT, "🇨🇳𠀀 <p>滤芯😀很贵。</p>\n𩸽半年一换。"]
    page = visit()
    paste(page, *texts)
    ask(page)
    answers = fast.answer(QUESTION, texts, top_k=4).answers
    assert any(max(texts[one.document][: one.start], default="") > "\uffff" for one in answers)
    for position, answer in enumerate(answers):
        assert marked(page, position) == [texts[answer.document][: answer.start], answer.text]


def test_a_long_source_is_cut_until_asked_for(visit):
    text = "巡检记录😀。" * 1000 + TEXT
    page = visit()
    paste(page, text)
    ask(page)
    mark = marked(page)[1]
    assert len(page.text_content(".source-text")) < len(text) / 2
    page.get_by_role("button", name="显示全文").click()
    assert (page.text_content(".source-text"), page.text_content("#source mark")) == (text, mark)
    page.locator("body > footer").scroll_into_view_if_needed()
    expect(page.locator("#source mark")).to_be_in_viewport()


def test_a_cell_of_an_upload_is_shown_in_its_table_under_its_section(visit):
    page = visit()
    page.set_input_files("#files", file("收费.md", FEES))
    expect(page.locator("#documents .name")).to_contain_text("收费.md")
    ask(page, "货车的夜间收费是多少？")
    expect(page.locator("#answer .section > *")).to_have_text(["停车收费", "货车", "夜间收费"])
    expect(page.locator("#source th")).to_have_text(["车型", "白天收费", "夜间收费"])
    expect(page.locator("#source tr:has(mark) > *")).to_have_text(["货车", "9元", "4元"])
    expect(page.locator("#source mark")).to_have_text("4元")
    page.get_by_role("button", name="显示前后文字").click()
    expect(page.locator(".source-text")).to_contain_text("货车 | 9元 | 4元")


def test_off_topic_documents_get_a_plain_statement(visit):
    page = visit()
    paste(
        page, "五花肉切块，冷水下锅焯去血沫，再小火炖一个小时。", "绿萝喜欢湿润，盆土干了再浇水。"
    )
    ask(page, "第一届世界杯足球赛是哪个国家举办的")
    expect(page.locator("#answer")).to_contain_text(ABSTENTION)
    expect(page.locator(".answer-text, #source mark")).to_have_count(0)
    assert marked(page)[1]
    expect(page.locator("#answer")).to_contain_text(ABSTENTION)


def test_doubt_is_put_in_words_and_a_verdict_has_its_own_probability(visit):
    """The figures are set in the real reply, since no question fixes them for every model."""
    page = visit()
    paste(page, TEXT, "旧滤芯不要拆开。")

    def ask_with(score, **fields):
        def change(route):
            reply = route.fetch().json() | fields | {"abstains": False}
            reply["answers"][0]["score"] = score
            reply["parts"] = reply["answers"][:1]
            route.fulfill(json=reply)

        page.route("**/page/ask", change, times=1)
        ask(page, "旧滤芯可以回收吗？")

    ask_with(0.95, yesno="Yes", yesno_score=0.83)
    expect(page.locator(".verdict > *")).to_have_text(["是", "这一判断正确的概率为 83%"])
    expect(page.locator(".confidence")).to_have_text("摘录的置信度95%")
    expect(page.locator(".unsure")).to_have_count(0)
    page.locator("#candidates button").nth(1).click()
    expect(page.locator(".verdict")).to_have_count(0)

    ask_with(0.55, yesno=None, yesno_score=None)
    expect(page.locator(".verdict")).to_have_count(0)
    expect(page.locator(".unsure")).to_contain_text(["无法确定是或否", "没有把握"])


def test_the_explanation_follows_the_chosen_candidate(visit, fast):
    texts = ["# 台灯\n😀𠮷台灯的灯泡每两年更换一次。", "# 净水器\n𠮷😀" + TEXT]
    explanation = fast.explain(QUESTION, texts, top_k=4)
    page = visit()
    paste(page, *texts)
    ask(page)
    page.click("#explanation-tab")
    scores = list(map(figure, page.locator(".considered b").all_inner_texts()))
    assert scores == pytest.approx([one.score for one in explanation.considered], abs=0.011)

    for position, why in enumerate(["得分最高", "低于最高"]):
        page.locator("#candidates button").nth(position).click()
        answer = explanation.result.answers[position]
        expect(page.locator(".why")).to_contain_text(why)
        chosen = page.locator(".considered [aria-pressed=true] .section")
        expect(chosen).to_have_text(answer.section[0])
        (trace,) = (one for one in explanation.passages if one.document == answer.document)
        words = [texts[answer.document][start:end] for start, end in trace.offsets]
        assert page.locator(".words span").all_text_contents() == words

    page.press(".words", "End")
    page.keyboard.press("ArrowLeft")
    assert page.text_content(".readout q") == words[-2]
    shown = page.locator(".readout b, .attention td.current").all_inner_texts()
    wanted = [trace.start_probabilities[-2], trace.end_probabilities[-2], *trace.attention[-2]]
    assert list(map(figure, shown)) == pytest.approx(wanted, abs=0.011)
    assert page.locator(".attention [scope=row]").all_inner_texts() == explanation.question_words


def test_a_lookup_says_that_it_went_by_the_number(visit):
    page = visit()
    page.locator("#examples button", has_text="查条款").click()
    page.click("#explanation-tab")
    expect(page.locator(".why")).to_contain_text("按编号查找")
