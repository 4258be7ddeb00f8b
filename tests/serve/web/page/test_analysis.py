"""Error analysis: its route and limits, then its view in Chromium."""

import os
import tracemalloc

import pytest
from playwright.sync_api import expect

from dureader.scoring import Scorer, evaluate, read_predictions, read_references
from serve.web.page import analysis
from tests.serve.web.page.using import analyse, file, lines

POLAR = {"question_type": "YES_NO", "yesno_answers": ["Yes"]}
SEARCH = lines(
    {"question_id": 1, "question": "全对", "answers": ["北京市朝阳区"], "question_type": "ENTITY"},
    {"question_id": 2, "question": "半对", "answers": ["无关", "𠮷𠮷烧水"]},
)
ZHIDAO = lines(
    {"question_id": 3, "question": "没答", "answers": ["可以"], **POLAR},
    {"question_id": 4, "question": "能带吗", "answers": ["可以，放心带上飞机"], **POLAR},
)
PREDICTIONS = lines(
    {"question_id": 1, "answers": ["北京市朝阳区"]},
    {"question_id": 2, "answers": ["😀烧水😀"]},
    {"question_id": 4, "answers": ["可以,能带上飞机"], "yesno_answers": ["Yes"]},
    {"question_id": 5, "answers": ["多余"]},
)
ONE = lines({"answers": ["甲"]})


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        (b'{"answers": []}\n{', ONE, "预测.json, line 2: not valid JSON"),
        (lines({"question_id": 9, "answers": []}), ONE, "预测.json: no 'question_id'"),
        (ONE, lines({"answers": ["b" * 60_000]}), "r.json, line 1: an answer has 60,000"),
        (ONE, lines({"answers": ["b" * 40_000] * 6}), "these answers are too long"),
        (ONE, lines(*[{"answers": ["b" * 40_000]}] * 201), "r.json: over the limit"),
        (ONE, b"{}\n" * (analysis.QUESTIONS + 1), "r.json: over the limit"),
    ],
    ids=["damaged", "other ids", "long", "many answers", "much text", "many questions"],
)
def test_a_refusal_names_the_upload_and_the_cause(post, predictions, references, message):
    reply = post(
        "analysis", predictions=("预测.json", predictions), references=("r.json", references)
    )
    assert reply.status_code in (413, 422)
    assert reply.json["error"].startswith(message)


def test_an_archive_is_not_opened(post):
    reply = post("analysis", predictions=("p.json.gz", b""), references=("r.json", ONE))
    assert reply.json == {"error": "p.json.gz: unpack the archive first"}


@pytest.mark.parametrize(
    "shape",
    [(b'{"answers": ["', b"a", b'"]}'), (b"[\n", b"{},\n", b"{}]"), (b"", b"\n", ONE)],
    ids=["one answer", "one array", "blank lines"],
)
def test_a_15_mb_reference_is_refused_before_it_is_parsed(tmp_path, shape):
    first, middle, last = shape
    (tmp_path / "p").write_bytes(ONE)
    (tmp_path / "r").write_bytes(first + middle * (15_000_000 // len(middle)) + last)
    uploads = [analysis.Upload(name, tmp_path / name) for name in "pr"]
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"^r: a file over 12 MiB"):
            analysis.analyse(uploads[0], uploads[1:], "plain")
        assert tracemalloc.get_traced_memory()[1] < 40e6
    finally:
        tracemalloc.stop()


def test_scoring_in_parts_changes_no_count(tmp_path, monkeypatch):
    (tmp_path / "p").write_bytes(PREDICTIONS)
    (tmp_path / "r").write_bytes(SEARCH + b"\n" + ZHIDAO)
    uploads = [analysis.Upload(name, tmp_path / name) for name in "pr"]
    whole = analysis.analyse(uploads[0], uploads[1:], "2018")
    monkeypatch.setattr(analysis, "_SCORED_TOGETHER", 10)
    assert analysis.analyse(uploads[0], uploads[1:], "2018") == whole


def test_totals_follow_the_source_and_the_scorer_as_evaluate_gives_them(visit, tmp_path):
    paths = [tmp_path / name for name in ("p.json", "search.dev.json", "zhidao.dev.json")]
    for path, content in zip(paths, (PREDICTIONS, SEARCH, ZHIDAO), strict=True):
        path.write_bytes(content)
    page = visit()
    analyse(page, *paths)
    totals = page.locator("#totals dd")
    for scorer in ("plain", "2018", "2019"):
        page.select_option("[name=scorer]", scorer)
        report = evaluate(read_predictions(paths[0]), read_references(*paths[1:]), Scorer(scorer))
        for source, part in {"": report, **report["by_source"]}.items():
            page.select_option("#row-source", source)
            expect(totals.nth(0)).to_have_text(f"{part['rouge_l']:.1f}")
            expect(totals.nth(1)).to_have_text(f"{part['bleu_4']:.1f}")
            expect(totals.last).to_have_text(str(part["count"]))
    expect(page.locator("#totals")).to_contain_text("是非判断正确1/2")
    expect(page.locator("#rows li").last.locator("h4")).to_have_text(["预测答案是", "参考答案是"])
    page.select_option("#row-source", "search")
    expect(page.locator("#totals")).to_contain_text("F178.6EM50.0")
    expect(page.locator("#rows li").first).to_contain_text("F1 57.1 · EM 0")  # 2 of 4 and 3 tokens

    paths[0].write_bytes(lines({"question_id": 1, "answers": ["上海"]}))
    os.utime(paths[0], (1, 1))
    page.click("#analysis-form button")
    expect(page.get_by_role("alert")).to_have_text("p.json: 文件在选定之后有改动，请重新选择。")
    expect(page.locator("#analysis")).to_be_hidden()
    page.set_input_files("[name=predictions]", paths[0])
    expect(totals.first).to_have_text("0.0")


def test_questions_are_listed_by_rouge_l_and_filtered(visit):
    page = visit()
    analyse(page, file("p.json", PREDICTIONS), file("甲.json", SEARCH), file("乙.json", ZHIDAO))
    questions = page.locator("#rows h3")
    expect(questions).to_have_text(["没答", "半对", "能带吗", "全对"])
    expect(page.locator("#left-out")).to_contain_text("有 1 题没有预测")
    expect(page.locator("#left-out")).to_contain_text("有 1 条预测没有参考答案")
    half = page.locator("#rows li").nth(1)
    expect(half.locator("mark")).to_have_text(["烧水", "烧水"])
    expect(half.locator(".reference > p")).to_have_text("𠮷𠮷烧水")

    page.select_option("#row-order", "-1")
    page.select_option("#row-source", "甲.json")
    for wanted, total in ((["半对"], "50.0"), (["全对", "半对"], "75.0")):
        page.locator(".histogram button").nth(5).click()
        expect(questions).to_have_text(wanted)
        expect(page.locator("#totals dd").first).to_have_text(total)
    page.fill("#row-search", "无关")
    expect(questions).to_have_text(["半对"])
    page.fill("#row-search", "")
    page.select_option("#row-type", "ENTITY")
    expect(questions).to_have_text(["全对"])

    page.set_input_files("[name=references]", [file("甲.json", SEARCH), file("乙.json", SEARCH)])
    expect(page.get_by_role("alert")).to_contain_text("乙.json: 有一个 question_id 出现了两次")


def test_a_right_yes_in_coqas_format_is_a_right_verdict_and_not_the_worst(visit):
    def turns(*texts):
        return [{"turn_id": n, "input_text": text} for n, text in enumerate(texts, 1)]

    story = {"id": "a", "story": "他在北京开店。", "questions": turns("他开店吗", "在哪")}
    references = lines({"data": [story | {"answers": turns("是", "北京")}]})
    predicted = [
        {"id": "a", "turn_id": n, "answer": text} for n, text in ((1, "yes"), (2, "在北京"))
    ]
    page = visit()
    analyse(page, file("p.json", lines(*predicted)), file("r.json", references))
    expect(page.locator("#totals")).to_contain_text("1/1")
    expect(page.locator("#rows h3")).to_contain_text(["在哪", "他开店吗"])
