import math
from collections import Counter
from itertools import pairwise

import bm25s
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader.documents import Document
from dureader.query.parse import parse_query
from dureader.retrieval import Index, postings, ranking
from dureader.retrieval.lexicon import lexicon
from dureader.retrieval.passages import Passage
from dureader.retrieval.postings import Postings
from dureader.retrieval.ranking import K1, B, Ranker, best
from dureader.retrieval.terms import Tokens

TEXTS = ["整机保修期为两年", "电池保修一年不含人为损坏", "每月用白醋除垢一次除垢后冲洗", "远离热源"]


def passages(texts):
    return [Passage(Document(text), 0, len(text), (), (0, len(text))) for text in texts]


def ranker(texts, retriever="bm25"):
    found = passages(texts)
    return Ranker(Postings.of(found), found.__getitem__, retriever)


def find(question, *documents, count=20):
    documents = [Document(one) if isinstance(one, str) else one for one in documents]
    return Index.of(documents).find(parse_query(question), count)


@pytest.mark.parametrize("spread_from", [0, 5000])
def test_literal_scores_are_those_of_bm25s(spread_from, monkeypatch):
    monkeypatch.setattr(ranking, "_SPREAD_POSTINGS", spread_from)
    bare = bm25s.BM25(k1=K1, b=B)
    bare.index(list(map(list, TEXTS)), show_progress=False)
    keys = Tokens("保修期除垢年").grams(1).keys
    scores = ranker(TEXTS).literal(keys, np.ones(len(keys)))
    assert scores == pytest.approx(bare.get_scores(list("保修期除垢年")), rel=1e-5)


def test_tfidf_scores_are_the_product_of_two_vectors():
    def grams(text):
        return Counter([*text, *pairwise(text)])

    def idf(gram):
        holders = sum(gram in grams(text) for text in TEXTS)
        return math.log(1 + (len(TEXTS) - holders + 0.5) / (holders + 0.5))

    asked = grams("保修期内保修除垢")
    wanted = [
        sum(math.log1p(n) * math.log1p(grams(text)[g]) * idf(g) ** 2 for g, n in asked.items())
        for text in TEXTS
    ]
    assert ranker(TEXTS, "tfidf").scores(parse_query("保修期内保修除垢")) == pytest.approx(wanted)


def test_a_word_scores_for_its_best_neighbour_only():
    texts = ["薪水", "薪水，薪资，报酬", "薪资", "报酬", "地板"]
    texts = [text + "，猫" * (6 - len(text.replace("，", ""))) for text in texts]
    search, tokens = ranker(texts), Tokens("工钱")
    assert len(set(search.neighbours(tokens)[0].tolist())) == 1
    scores = search.scores(parse_query("工钱"))
    assert scores[1] == pytest.approx(scores[[0, 2, 3]].max())
    assert scores[0] > scores[4] == 0


@pytest.mark.parametrize(
    ("question", "wanted"),
    [("怀孕", "妊娠期间禁用。"), ("薪水", "工资按月发放。"), ("电脑", "计算机须加锁。")],
)
def test_a_passage_is_found_by_meaning_with_no_character_shared(question, wanted):
    texts = ["妊娠期间禁用。", "工资按月发放。", "计算机须加锁。", "食堂在三号楼。"]
    assert find(question, *texts)[0].text == wanted
    assert not ranker(texts, "tfidf").scores(parse_query(question)).any()


def test_the_lexicon_fits_together_and_knows_which_words_say_little():
    table = lexicon()
    assert (table.words[1:] > table.words[:-1]).all()
    assert (len(table.bounds), table.bounds[-1]) == (len(table.words) + 1, len(table.neighbours))
    assert table.neighbours.max() < len(table.targets)
    little, much = table.weights_of(Tokens("可以 押金").grams(2).keys, 2)
    assert little < much


@pytest.mark.parametrize(
    ("question", "text"), [("保修多久？", "整机保修期为两年。"), ("电脑", "笔记本电脑须登记。")]
)
def test_part_of_a_word_is_found(question, text):
    assert find(question, "食堂在三号楼。", text)[0].text == text


def test_the_heading_path_is_searched():
    text = "".join(f"# {name}\n\n整机保修期为两年。\n\n" for name in ("冰箱", "洗衣机", "空调"))
    assert find("洗衣机保修多久？", text)[0].section == ("洗衣机",)


@pytest.mark.parametrize("asked", ["KD-310", "kd310", "KD 310"])
@pytest.mark.parametrize("written", ["KD-310", "kd310", "ＫＤ ３１０"])
def test_a_code_outweighs_a_rival_that_shares_more_words(asked, written):
    rivals = [f"KD-{n}型电暖器的额定功率为1800瓦。" for n in ("315", "3100", "310S")]
    assert find(f"{asked}型电暖器的额定功率", *rivals, f"{written}：2000瓦。")[0].number == 3


def law(title, tenth):
    lines = [f"第{number}条 单位应当遵守本法第十条的规定。" for number in "七八九"]
    return Document("\n".join([*lines, f"第十条 {tenth}", "第十一条 违反第十条的，罚款。"]), title)


LAWS = [
    law("中华人民共和国仓储合同法实施条例", "仓储合同法所称货物，依照仓储合同法和仓储法确定。"),
    law("中华人民共和国仓储合同法", "保管人应当验收货物，并且在三日以内出具单据，交给存货人。"),
    law("中华人民共和国仓储法", "库房应当配备灭火器。"),
]


@pytest.mark.parametrize(
    ("question", "number"),
    [
        ("仓储法第十条规定了什么？", 2),
        ("仓储合同法第10条", 1),
        ("仓储合同法实施条例第 10 條", 0),
        ("第十条对灭火器有什么要求", 2),
    ],
)
def test_an_article_comes_first_and_the_rest_of_the_question_picks_its_file(question, number):
    found = find(question, *LAWS)
    assert [passage.article for passage in found[:3]] == ["第十条"] * 3
    assert found[0].number == number


def test_an_article_is_found_by_its_number_alone_and_as_a_heading():
    assert [one.article for one in find("第10条", LAWS[2])] == ["第十条"]
    text = "# 7.8 退货\n\n见7.9的规定。\n\n# 7.9 换货\n\n十五日内可以更换。"
    assert find("7.9条的规定", text)[0].section == ("7.9 换货",)


def test_a_citation_is_found_where_no_article_has_that_number():
    assert find("第九十条", "食堂在三号楼。", "依照第九十条处理。")[0].number == 1


def test_documents_keep_their_positions_and_may_be_empty():
    assert [one.number for one in find("保修", "", " \n", "保修两年。")] == [2]
    assert find("保修") == find("保修", "") == find("", "保修两年。") == []


@given(st.integers(0, 2000), st.integers(1, 300), st.integers(0, 30))
def test_the_best_are_those_of_a_stable_sort(length, values, count):
    scores = np.random.default_rng(length).integers(values, size=length).tolist()
    wanted = sorted((n for n, score in enumerate(scores) if score), key=lambda n: -scores[n])
    assert best(np.array(scores, np.float32), count).tolist() == wanted[:count]


def listed(found):
    terms = found.terms.repeat(np.diff(found.bounds)).tolist()
    rows = sorted(zip(terms, found.passages.tolist(), found.shapes.tolist(), strict=True))
    return rows, found.terms.tolist(), found.lengths.tolist()


@given(st.lists(st.tuples(st.text("保修期a1 ", max_size=12), st.integers(0, 2)), max_size=12))
def test_merged_postings_are_those_of_one_build(rows):
    """Each text is kept from an old build (0), dropped from it (1) or new (2)."""
    numbers = np.cumsum([fate != 1 for _, fate in rows], dtype=int) - 1
    whole = Postings.of(passages(text for text, fate in rows if fate != 1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(postings, "_BATCH", 10)
        patch.setattr(postings, "_CHUNK", 3)
        parts = []
        for fates in ((0, 1), (2,)):
            own = [n for n, (_, fate) in enumerate(rows) if fate in fates]
            moved = np.array([-1 if rows[n][1] == 1 else numbers[n] for n in own], int)
            parts.append((Postings.of(passages(rows[n][0] for n in own)), moved))
        assert listed(Postings.merge(parts)) == listed(whole)
