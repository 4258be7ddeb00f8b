"""What `/page/ask` gives the page to draw."""

import random

import pytest

from serve.web.page.tables import _COLUMNS, _ROWS
from tests.serve.web.page.using import QUESTION, TEXT


def ask(site, question, *documents, **fields):
    reply = site.call("/page/ask", {"question": question, "documents": documents, **fields})
    assert reply.status == 200, reply.json
    return reply.json


def grid(table):
    """Lays the cells out as a browser does."""
    places = {}
    for r, row in enumerate(table["rows"]):
        for cell in row["cells"]:
            c = next(c for c in range(100) if (r, c) not in places)
            for place in (
                (r + i, c + j) for i in range(cell["rows"]) for j in range(cell["columns"])
            ):
                assert place not in places
                places[place] = "".join(cell["parts"])
    return [[places[r, c] for c in range(max(places)[1] + 1)] for r in range(len(table["rows"]))]


def test_merged_and_empty_cells_keep_their_places(plain_site):
    html = (
        '<table><tr><th>园区</th><th>车型</th><th colspan="2">收费</th></tr>'
        '<tr><td rowspan="2">东区</td><td>轿车</td><td></td><td>2元</td></tr>'
        "<tr><td>货车</td><td>9元</td></tr></table>"
    )
    table = ask(plain_site, "东区货车的收费是多少？", html)["answers"][0]["table"]
    assert table["is_whole"]
    assert grid(table) == [
        ["园区", "车型", "收费", "收费"],
        ["东区", "轿车", "", "2元"],
        ["东区", "货车", "9元", ""],
    ]


def test_a_large_table_is_cut_to_its_labels_and_the_answers_neighbours(plain_site):
    rows = [["型号", *(f"{chr(0x5000 + c)}值" for c in range(30))]]
    rows += [[f"KD{r}", *(f"{r}.{c}" for c in range(30))] for r in range(100, 160)]
    text = "\n".join("\t".join(row) for row in rows)
    answer = ask(plain_site, f"KD140的{rows[0][21]}是多少？", text, length="short")["answers"][0]
    table = answer["table"]
    shown = grid(table)
    assert (len(shown), len(shown[0]), table["is_whole"]) == (_ROWS + 1, _COLUMNS + 1, False)
    by_name = {row[0]: row for row in rows}
    for row in shown:
        assert row == [by_name[row[0]][rows[0].index(label)] for label in shown[0]]
    assert [row["after_gap"] for row in table["rows"]] == [False, True] + [False] * (_ROWS - 1)
    marks = [cell["parts"][1] for row in table["rows"] for cell in row["cells"]]
    assert list(filter(None, marks)) == [answer["text"]]


@pytest.mark.parametrize("heading", ["", "# 说明\n"], ids=["ranker", "passages"])
def test_each_answer_names_the_passage_and_the_words_that_it_lies_in(plain_site, heading):
    chance = random.Random(0)
    fillers = ["每天记录水压。", "滤芯很贵。", "灯泡每年更换一次。", "阀门在水槽下面。"]
    texts = [heading + "".join(chance.choices(fillers, k=30)) + end for end in ("", TEXT, "")]
    reply = ask(plain_site, QUESTION, *texts, top_k=4)
    assert reply["answers"][0]["passage"] == 0
    assert len(reply["answers"]) > 1
    for answer in reply["answers"]:
        passage = reply["considered"][answer["passage"]]
        assert passage["number"] == answer["document"]
        trace = passage["trace"]
        assert trace["words"] == [texts[answer["document"]][a:b] for a, b in trace["offsets"]]
        assert any(answer["start"] <= start < answer["end"] for start, _ in trace["offsets"])


def test_a_bare_network_is_explained_too(site, reader):
    reply = ask(site, QUESTION, TEXT)
    (trace,) = reader.explain(QUESTION, [TEXT]).passages
    shown = reply["considered"][0]["trace"]
    wanted = dict(zip(trace.offsets, trace.start_probabilities, strict=True))
    assert shown["starts"] == pytest.approx([wanted[tuple(o)] for o in shown["offsets"]], abs=1e-5)


def test_a_reply_does_not_grow_with_the_documents(plain_site):
    reply = ask(plain_site, QUESTION, "巡检记录。\n" * 4000 + TEXT)
    assert len(str(reply["answers"])) < 20_000


def test_no_text_gives_no_answer(plain_site):
    reply = ask(plain_site, QUESTION, " ")
    assert (reply["abstains"], reply["answers"], reply["considered"]) == (True, [], [])
