"""The user's own documents in Chromium: none is lost, and no answer outlives them unmarked."""

from playwright.sync_api import expect

from serve.web import limits
from tests.serve.web.page.using import TEXT, answered, ask, file, lines, marked, paste, pasted, pdf


def test_pasted_text_survives_removal_an_example_a_reload_and_a_link(visit):
    page = visit()
    paste(page, "甲", "乙", "丙")
    page.locator("#documents input").last.fill("标题")
    page.locator("#documents .remove").nth(1).click()
    page.locator("#documents .remove").first.click()
    page.click("#clear-documents")
    for wanted in (["丙"], ["甲", "丙"], ["甲", "乙", "丙"]):
        page.click("#undo")
        assert pasted(page) == wanted
    expect(page.locator("#undo")).to_be_hidden()

    page.set_input_files("#files", file("丁.txt", TEXT))
    expect(page.locator("#documents .preview")).to_have_text(TEXT)
    answered(page, page.locator("#examples button").first.click)
    page.reload()
    page.click("body > footer a")
    page.go_back()
    page.click("#own-tab")
    expect(page.locator("#documents .preview")).to_be_visible()
    assert pasted(page) == ["甲", "乙", "丙"]
    expect(page.locator("#documents input").last).to_have_value("标题")


def test_an_answer_is_marked_stale_when_its_documents_change(visit):
    page = visit()
    stale = page.locator("#stale")
    paste(page, "台灯有三档亮度。", TEXT)
    ask(page)
    expect(stale).to_be_hidden()
    page.locator("#documents .remove").first.click()
    expect(stale).to_be_visible()
    page.click("#undo")
    expect(stale).to_be_hidden()

    page.locator("#documents textarea").last.fill(TEXT.replace("六", "九"))
    assert "六个月" in page.text_content(".source-text")
    answered(page, page.locator("#ask-again").click)
    expect(page.locator(".answer-text")).to_contain_text("九个月")
    expect(stale).to_be_hidden()


def test_a_pdf_is_answered_with_its_page_and_a_changed_one_takes_its_place(visit):
    page = visit()
    with page.expect_file_chooser() as chooser:
        page.click("#choose-files")
    chooser.value.set_files(file("说明书.pdf", pdf("", TEXT)))
    expect(page.locator("#documents .preview")).to_have_text(TEXT)
    ask(page)
    page.click("#explanation-tab")
    for part in ("#answer", ".considered [aria-pressed=true]"):
        expect(page.locator(f"{part} .name")).to_have_text("说明书.pdf第 2 页")

    page.set_input_files("#files", file("说明书.pdf", pdf("滤芯不必更换。")))
    expect(page.locator("#documents .preview")).to_have_text(["滤芯不必更换。"])
    expect(page.locator("#stale")).to_be_visible()


def test_a_dropped_record_is_answered_with_its_files_name(visit):
    page = visit()
    transfer = page.evaluate_handle(
        "s => { const t = new DataTransfer(); t.items.add(new File([s], 'a.jsonl')); return t }",
        lines({"id": 7, "title": "滤芯", "text": TEXT}).decode(),
    )
    page.dispatch_event("body", "dragover", {"dataTransfer": transfer})
    expect(page.locator("#drop-overlay")).to_be_visible()
    page.dispatch_event("#drop-overlay", "drop", {"dataTransfer": transfer})
    expect(page.locator("#documents .preview")).to_have_text(TEXT)
    expect(page.locator("#drop-overlay")).to_be_hidden()
    ask(page)
    expect(page.locator("#answer .name > *")).to_have_text(["a.jsonl", "7", "滤芯"])


def test_a_bad_file_is_named_with_its_cause_in_the_pages_language(visit, tmp_path):
    causes = {
        "is encrypted.pdf": ("no", "文件已损坏"),
        "a.pdf": (pdf(""), "没有内容"),
        "a.png": ("picture", "文字识别"),
        "a.docx": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "旧版格式"),
        "a.xlsx": ("no", "文件已损坏"),
        "a.exe": ("no", "不支持这种文件类型"),
        "a.txt": ("", "没有内容"),
        "b.txt": (bytes(range(256)), "文本编码不对"),
        "c.txt": ("a" * (limits.CHARACTERS + 1), "内容太多"),
        "a.jsonl": ('{"text": "甲"}\n{', "第 2 行不是有效的 JSON"),
        "b.jsonl": ('{"name": "甲"}', "第 1 行（条）记录缺少字段"),
    }
    page = visit()
    good = file("旧.txt", TEXT.encode("gb18030"))
    page.set_input_files("#files", [*(file(name, one[0]) for name, one in causes.items()), good])
    expect(page.locator("#documents .preview")).to_have_text([TEXT])
    alerts = page.get_by_role("alert")
    for (name, (_, cause)), shown in zip(causes.items(), alerts.all_inner_texts(), strict=True):
        assert shown.startswith(f"{name}: ")
        assert cause in shown
        assert " " not in shown.removeprefix(f"{name}: ").splitlines()[-1]
    page.click("#language")
    expect(alerts.first).to_contain_text("The file is damaged")

    (tmp_path / "大.txt").write_bytes(bytes(limits.UPLOAD_BYTES + 1))
    page.set_input_files("#files", tmp_path / "大.txt")
    expect(alerts).to_have_text(["大.txt: The file is over the limit of 32 MiB."])


def test_undo_puts_a_files_old_version_in_place_of_the_new(visit):
    page = visit()
    for text in ("第一版", "第二版", "第三版"):
        page.set_input_files("#files", file("a.txt", text))
        expect(page.locator("#documents .preview")).to_have_text([text])
    for text in ("第二版", "第一版"):
        page.click("#undo")
        expect(page.locator("#documents .preview")).to_have_text([text])


def test_pasted_html_is_shown_without_its_tags_and_with_its_numbers(visit):
    page = visit()
    html = "<p>更换滤芯的步骤：</p><ol><li>关闭阀门。</li><li>拧下滤瓶。</li></ol>"
    paste(page, html)
    ask(page, "怎么更换滤芯")
    marked(page)
    expect(page.locator(".source-text")).to_have_text(
        "更换滤芯的步骤： 1. 关闭阀门。 2. 拧下滤瓶。"
    )
    assert pasted(page) == [html]
