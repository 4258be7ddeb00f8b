"""The server's index in Chromium."""

import pytest
from playwright.sync_api import expect

from dureader.retrieval import build_index
from serve.live import LiveIndex
from tests.serve.web.page.using import ABSTENTION, TEXT, answered, ask, pdf


@pytest.fixture
def collection(tmp_path, start_site, fast):
    """A folder, a site that follows its index, and a function that indexes it again."""
    folder, out = tmp_path / "files", tmp_path / "index"
    folder.mkdir()
    before = "\n".join(f"第{n}次巡检时记录水压和水温，并由值班人员签字确认。" for n in range(15))
    (folder / "手册.pdf").write_bytes(pdf(before, f"{before}\n{TEXT}", before))
    (folder / "台灯.txt").write_text("台灯有三档亮度。", encoding="utf-8")
    build_index([folder], out)
    live = LiveIndex(out)

    def index_again():
        build_index([folder], out)
        live.refresh()

    with start_site(fast, live) as site:
        yield folder, site, index_again


def test_a_new_build_answers_and_makes_the_old_answer_stale(visit, collection):
    folder, site, index_again = collection
    page = visit(site)
    expect(page.locator("#scope")).to_contain_text("服务器索引（2 篇）")
    ask(page, "台灯有几档亮度")
    expect(page.locator(".answer-text")).to_contain_text("三")

    (folder / "台灯.txt").write_text("台灯有五档亮度可以调节。", encoding="utf-8")
    (folder / "手册.pdf").unlink()
    index_again()
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#scope")).to_contain_text("服务器索引（1 篇）")
    answered(page, page.locator("#ask-again").click)
    expect(page.locator(".answer-text")).to_contain_text("五")
    expect(page.locator("#stale")).to_be_hidden()
    ask(page, "净水器的滤芯多久更换一次")
    expect(page.locator("#answer")).to_contain_text(ABSTENTION)


def test_the_retrieved_card_is_the_passage_that_matched(visit, collection):
    page = visit(collection[1])
    ask(page)
    card = page.locator("#retrieved li").first
    expect(card.locator(".name")).to_contain_text("手册.pdf第 2 页")
    expect(card.locator(".preview")).to_contain_text("滤芯每六个月更换一次")
    expect(page.locator("#source mark")).to_contain_text("六个月")


def test_after_an_example_it_is_clear_what_is_searched(visit, collection):
    page = visit(collection[1], "?tools")
    answered(page, page.locator("#examples button").first.click)
    expect(page.locator("#scope b")).to_contain_text("示例文档")
    assert ask(page)[0]["documents"]
    page.get_by_role("button", name="回到服务器索引").click()
    expect(page.locator("#scope b")).to_contain_text("服务器索引")
    expect(page.locator("#stale")).to_be_visible()
    request, _ = ask(page)
    assert ("documents" in request, request["history"]) == (False, [])
