"""The colleague's and the admin's pages in Chromium, at the widths of a desk and of a phone."""

from contextlib import ExitStack

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.serve.service.office import Office
from tests.serve.web.page.test_access import BROKEN, SCRIPT
from tests.serve.web.page.using import ask


@pytest.fixture
def office(tmp_path, monkeypatch, fast, start_site):
    with ExitStack() as stack:
        made = Office(tmp_path, monkeypatch, fast, stack)
        site = start_site(fast, collections=made.collections, keys=made.config.keys)
        made.site = stack.enter_context(site)
        yield made


@pytest.mark.parametrize("width", [1100, 320])
def test_a_colleague_marks_an_answer_and_the_admin_corrects_it(visit, office, width):
    page = visit(office.site, width=width)
    for key in ("other", "staff-key"):
        page.fill("#key", key)
        page.press("#key", "Enter")
        if key == "other":
            expect(page.get_by_role("alert")).to_contain_text("密钥不对")
    expect(page.locator("h1")).to_have_text("人事")
    expect(page.locator("#scope b")).to_have_text("人事（1 篇）")
    ask(page, "员工的婚假为几天")
    expect(page.locator(".research:visible, #review-tab:visible")).to_have_count(0)
    link = page.locator("#answer a").get_attribute("href")
    assert link.startswith("https://wiki.example.com/public/")
    page.get_by_role("button", name="不对").click()
    expect(page.locator("#feedback")).to_contain_text("已记下")
    assert page.evaluate(BROKEN) == []
    for _ in range(2):
        office.ask("staff", SCRIPT, threshold=1)

    admin = visit(office.site, "#key=admin-key", width)
    assert "key" not in admin.url
    admin.click("#review-tab")
    asked = admin.locator("#asked li")
    expect(asked.locator("header span")).to_have_text([SCRIPT, "员工的婚假为几天"])
    asked.last.get_by_role("button").click()
    admin.locator("#passages li", has_text="13天").get_by_role("button").click()
    assert "HTML" not in admin.evaluate(BROKEN)
    admin.get_by_role("button", name="保存").click()
    expect(admin.locator("#corrections")).to_contain_text("出自 public/假期 制度.md")
    asked.get_by_role("button").click()
    admin.fill("#correction-answer", f"={SCRIPT}")
    admin.get_by_role("button", name="保存").click()
    expect(admin.locator("#corrections li")).to_have_count(2)
    with admin.expect_download() as download:
        admin.click("[data-export='corrections.xlsx']")
    with download.value.path().open("rb") as file:
        cell = openpyxl.load_workbook(file).active["D2"]
    assert (cell.value, cell.data_type) == (f"={SCRIPT}", "s")

    page.click("#start-afresh")
    ask(page, "员工的婚假为几天")
    expect(page.locator(".corrected")).to_contain_text("管理员")
    expect(page.locator("#source mark")).to_have_text("员工的婚假为13天。")
    page.click("#start-afresh")
    ask(page, SCRIPT)
    expect(page.locator(".answer-text")).to_have_text(f"={SCRIPT}")
    for one in (page, admin):
        assert one.locator("body script, main img, [onload], [onerror]").count() == 0


def test_a_link_opens_a_collection_and_only_a_web_address_becomes_a_link(visit, office):
    text = "---\nurl: javascript:alert(1)\n---\n访客网络的名称是Guest。"
    office.write({"it/网络.md": text})
    page = visit(office.site, "?collection=it#key=admin-key")
    request, reply = ask(page, "访客网络的名称是什么")
    assert (request["collection"], reply["parts"][0]["url"]) == ("it", "javascript:alert(1)")
    expect(page.locator("#answer a")).to_have_count(0)
    page.select_option("#collection", "hr")
    expect(page.locator("#stale")).to_be_visible()
    assert ask(page, "婚假")[0]["history"] == []
    page.reload()
    expect(page).to_have_title("人事")
