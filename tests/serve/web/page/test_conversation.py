"""Asking in Chromium: turns, models, written answers, waiting and failing."""

from playwright.sync_api import expect

from dureader import Reader
from dureader.written.client import LanguageModel
from tests.serve.web.page.using import FEES, QUESTION, TEXT, answered, ask, paste, pasted


def test_a_follow_up_is_understood_and_a_new_conversation_forgets(visit):
    page = visit()
    paste(page, FEES)
    ask(page, "货车的夜间收费是多少？")
    expect(page.locator(".understood")).to_have_count(0)
    expect(page.locator("#question")).to_have_value("")
    request, _ = ask(page, "那客车呢？")
    assert request["history"] == [{"question": "货车的夜间收费是多少？", "answer": "4元"}]
    expect(page.locator(".answer-text")).to_have_text("7元")
    expect(page.locator(".understood")).to_contain_text("客车的夜间收费")
    turns = page.locator("#turns button")
    expect(turns).to_have_text(["货车的夜间收费是多少？4元", "那客车呢？7元"])
    turns.first.click()
    expect(page.locator(".answer-text, #source mark")).to_have_text(["4元", "4元"])

    page.click("#start-afresh")
    expect(page.locator("#result")).to_be_hidden()
    assert ask(page, "那客车呢？")[0]["history"] == []


def test_another_model_or_length_answers_the_same_turn_again(visit, start_site, fast):
    expect(visit().locator("#models")).to_be_hidden()
    with start_site(Reader.load("lead")) as site:
        page = visit(site)
        paste(page, TEXT)
        ask(page)
        expect(page.locator(".by, .answer-text")).to_have_text(["lead", TEXT])
        expect(page.locator("#answer")).to_contain_text("此模型无法判断")
        for action, length in (
            (page.get_by_role("radio", name="fast").check, "auto"),
            (lambda: page.select_option("#length", "short"), "short"),
        ):
            request, reply = answered(page, action)
            assert (request["question"], request["history"]) == (QUESTION, [])
            wanted = fast.answer(QUESTION, [TEXT], length=length).answers[0]
            assert reply["answers"][0]["score"] == wanted.score
            shown = ["fast（论文网络）", wanted.display_text]
            expect(page.locator(".by, .answer-text")).to_have_text(shown)
        expect(page.locator("#turns li")).to_have_count(1)


def test_a_written_answer_comes_on_request_with_its_quotes(
    visit, plain_site, endpoint, monkeypatch
):
    expect(visit().locator("#writing")).to_be_hidden()
    monkeypatch.setattr(plain_site.service, "writer", LanguageModel(endpoint.url, "小模型"))
    page = visit()
    paste(page, TEXT)
    ask(page)
    assert endpoint.requests == []

    endpoint.reply = {"text": "<b>六个月</b>换一次。", "quotes": ["滤芯每六个月更换一次"]}
    page.get_by_label("小模型").check()
    expect(page.locator(".written-text")).to_have_text("<b>六个月</b>换一次。")
    page.click("#written button")
    expect(page.locator("#source mark")).to_have_text("滤芯每六个月更换一次")

    endpoint.reply = {"text": "一年。", "quotes": ["滤芯每年更换"]}
    ask(page)
    expect(page.locator("#written")).to_contain_text("引文在原文中找不到")
    for status, hint in ((401, "DUREADER_LLM_API_KEY"), (404, "--llm-model"), (500, "它的日志")):
        endpoint.reply = status
        ask(page)
        expect(page.locator("#written")).to_contain_text(hint)

    endpoint.reply = {"text": "半年一换。", "quotes": ["滤芯每六个月更换一次"]}
    page.click("#start-afresh")
    ask(page, "谁是校长")
    expect(page.locator("#answer .written-text")).to_have_text("半年一换。")
    expect(page.locator(".statement")).to_have_count(0)
    page.click("#start-afresh")
    endpoint.reply = endpoint.HANG
    ask(page)
    expect(page.locator("#written")).to_contain_text("正在撰写")
    expect(page.locator(".answer-text")).to_contain_text("六个月")


def test_waiting_and_each_error(visit, start_site, fast):
    with start_site(fast) as site:
        page = visit(site)
        alert = page.get_by_role("alert").locator("strong")
        page.click("#ask")
        expect(alert).to_have_text("请先输入问题。")
        page.fill("#question", QUESTION)
        page.click("#ask")
        expect(alert).to_contain_text("请先粘贴文字")
        paste(page, TEXT)
        ask(page, "问" * 2001)
        expect(alert).to_have_text("问题超过了 2,000 字的上限。")
        with site.full():
            ask(page)
        expect(alert).to_contain_text("服务器正忙")
        with site.stalled():
            page.get_by_role("button", name="重试").click()
            expect(page.locator("#ask-status")).to_have_text("正在阅读…")
        expect(page.locator("#answer")).to_be_visible()
        expect(page.locator("#ask-status")).to_be_empty()
    page.fill("#question", "阀门呢")
    page.click("#ask")
    expect(alert).to_have_text("连接不上服务器。")
    assert (page.input_value("#question"), pasted(page)) == ("阀门呢", [TEXT])


def test_enter_does_not_ask_while_an_input_method_composes(visit):
    page = visit()
    paste(page, TEXT)
    page.fill("#question", "滤芯")
    keyboard = page.context.new_cdp_session(page)
    composing = {"text": "duo", "selectionStart": 3, "selectionEnd": 3}
    keyboard.send("Input.imeSetComposition", composing)
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    keyboard.send("Input.insertText", {"text": "多久更换"})
    page.dispatch_event("#question", "keydown", {"key": "Enter", "keyCode": 229})  # Safari's order.
    assert page.get_attribute("#result", "aria-busy") is None
    request, _ = answered(page, lambda: page.keyboard.press("Enter"))
    assert request["question"] == "滤芯多久更换"


def test_a_follow_up_follows_the_turn_on_show_and_may_be_asked_as_typed(visit):
    page = visit()
    paste(page, FEES)
    for question in ("货车的夜间收费是多少？", "轿车的白天收费是多少？"):
        ask(page, question)
    answered(page, page.locator("#examples button").first.click)
    page.click("#own-tab")
    page.locator("#turns button").first.click()
    request, _ = ask(page, "那客车呢？")
    assert [turn["question"] for turn in request["history"]] == ["货车的夜间收费是多少？"]
    request, _ = answered(page, page.get_by_role("button", name="按原话提问").click)
    assert (request["question"], request["history"]) == ("那客车呢？", [])
    expect(page.locator("#turns li")).to_have_count(4)


def test_a_question_waits_for_the_one_before_it(visit, plain_site):
    page, questions = visit(), ["货车的夜间收费是多少？", "那客车呢？"]
    paste(page, FEES)
    with plain_site.stalled():
        for question in (*questions, questions[1]):
            page.fill("#question", question)
            page.press("#question", "Enter")
    expect(page.locator("#turns span:first-child")).to_have_text(questions)
    expect(page.locator(".understood")).to_contain_text("客车的夜间收费")
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")


def test_a_reload_keeps_the_model_the_length_and_the_tabs(visit, start_site):
    with start_site(Reader.load("lead")) as site:
        page = visit(site)
        page.get_by_role("radio", name="fast").check()
        page.select_option("#length", "short")
        page.click("#sample-tab")
        page.click("#analysis-tab")
        page.reload()
        expect(page.locator("#analysis-view")).to_be_visible()
        page.click("#ask-tab")
        request, _ = ask(page)
        assert (request["model"], request["length"]) == ("fast", "short")
        expect(page.locator("#sample")).to_be_visible()
