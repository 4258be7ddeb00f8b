import json
import random
import subprocess
from collections import Counter

import pytest

from dureader.errors import InputError
from dureader.files import extract
from dureader.records import TextSpan
from dureader.retrieval.passages import split
from model.encoder.examples import Example, LabelledPassage
from model.encoder.questions import Asked, Collection, ExampleMaker, with_cut
from model.recipes.corpora.locate import Locator
from model.recipes.corpora.public import dialogues
from model.recipes.corpora.written import written_collections
from model.recipes.encoder.claims import fact_pairs, modal_pairs
from model.recipes.encoder.sampling import sample
from model.recipes.sources import Repository, fetch_repository, join_dialogues

# Model-written.
RAW = """# 手册

## 婚假

员工的婚假为**13天**。详见[《假期办法》](http://example.com/a)。申请须在登记之后一年之内提出，逾期视为放弃。

## 产假

员工的产假为98天。试用期员工不得远程办公。

| 假别 | 天数 |
|---|---|
| 丧假 | 3天 |
"""
[DOCUMENT] = extract("手册.md", RAW.encode())


def place(text, quote):
    return text.index(quote), text.index(quote) + len(quote)


def span(quote):
    return TextSpan(0, *place(DOCUMENT.text, quote))


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("员工的婚假为**13天**。", "员工的婚假为13天。"),
        ("详见[《假期办法》](http://example.com/a)。", "详见《假期办法》。"),
        ("| 丧假 | 3天 |", "丧假 | 3天"),
    ],
)
def test_a_raw_quotation_is_found_in_the_extracted_text(quote, found):
    assert DOCUMENT.text[slice(*Locator(RAW, DOCUMENT.text).evidence(*place(RAW, quote)))] == found


def test_an_example_has_its_passage_then_that_without_the_answer_then_its_rivals():
    maker = ExampleMaker([DOCUMENT], random.Random(0))
    asked = Asked("员工婚假几天", (span("员工的婚假为13天。"),), span("13天"))
    rows = with_cut(maker.example(asked, maker.rivals(asked)), random.Random(0)).rows
    assert [(row.path, row.right) for row in rows[:3]] == [
        ("手册 > 婚假", True),
        ("手册 > 婚假", False),
        ("手册 > 产假", False),
    ]
    assert ["13天" in str(row.pieces) for row in rows] == [True, False, False, False]
    for text, start in (piece for row in rows for piece in row.pieces if piece[1] is not None):
        assert DOCUMENT.text[start : start + len(text)] == text


@pytest.mark.parametrize("seed", range(8))
def test_pairs_made_by_rule_take_opposite_sides(seed):
    generator = random.Random(seed)
    [pair] = modal_pairs(list(split(DOCUMENT)), generator)
    assert [example.rows[0].verdict for example in pair] == ["Yes", "No"]
    assert all("试用期员工" in one.question and "远程办公" in one.question for one in pair)
    asked = Asked("员工的产假为多少？", (span("员工的产假为98天。"),), span("98天"))
    [(yes, no)] = fact_pairs(Collection("", [DOCUMENT], [asked]), generator)
    assert (yes.verdict, "98天" in yes.question, no.verdict, "98" in no.question) == (
        ("Yes", True, "No", False)
    )


def test_drills_keep_the_evidence_and_a_pair_together():
    text = "甲馆周一闭馆。" + "这里有很多书。" * 20 + "门票五十元。" + "这里很安静。" * 20
    row = LabelledPassage("", ((text, 0),), True, 1, None, (place(text, "门票五十元。"),))
    examples = [
        Example(f"{number}{side}", [row._replace(verdict=side)], f"writer{number}")
        for number in range(20)
        for side in ("Yes", "No")
    ]
    sampled = sample(examples)
    assert Counter(one.question for one in sampled) == {one.question: 3 for one in examples}
    for yes, no in zip(sampled[40::2], sampled[41::2], strict=True):
        read = "".join(piece for piece, _ in yes.rows[0].pieces)
        assert read.startswith("甲馆") and "门票五十元。" in read and len(read) < 70
        assert (yes.source, yes.rows[0].pieces) == (no.source, no.rows[0].pieces)


def test_nothing_held_or_measured_reaches_training(shared):
    drops = Counter()
    splits = list(written_collections(shared / "data", drops))
    laws = (shared / "data/collections/civiclaws").rglob("*.md")
    measured = {file.stem.split("(")[0] for file in laws}
    for train, held in splits:
        assert all(s.document >= len(train.documents) for q in held.questions for s in q.evidence)
        assert all(s.document < len(train.documents) for q in train.questions for s in q.evidence)
        assert not measured & {d.title.removeprefix("中华人民共和国") for d in held.documents}
    count = sum(len(one.questions) for split in splits for one in split)
    assert drops["evidence not found"] + drops["short answer not found"] < count / 100


def test_doc2bot_is_fetched_at_its_commit_and_health_stays_out(tmp_path):
    graph = {"1": {"data": "退保", "pid": "0"}, "2": {"data": "十日内可以退保。", "pid": "1"}}
    for domain in ("insurance", "health"):
        turns = [
            {"role": "user", "act": "verification", "utterance": "买了一周还能退保吗"},
            {
                "role": "system",
                "act": "ans/yes",
                "document": f"{domain}.json",
                "grounding_id": ["2"],
            },
        ]
        document = {"domain": domain, "name": "条款", "graph": graph}
        for kind, value in (("documents", document), ("dialogs", turns)):
            (folder := tmp_path / "samples" / domain / kind).mkdir(parents=True)
            (folder / f"{domain}.json").write_text(json.dumps(value), encoding="utf-8")
    git = ["git", "-C", tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Samples"], ["rev-parse", "HEAD"]):
        commit = subprocess.check_output([*git, *step], text=True).strip()
    source = Repository(tmp_path.as_uri(), commit, ["samples"], "Made up")
    with pytest.raises(InputError, match="could not fetch"):
        fetch_repository(source._replace(commit="0" * 39 + "1"), tmp_path / "out", join_dialogues)
    fetch_repository(source, tmp_path / "out", join_dialogues)
    found = dialogues(tmp_path / "out", Counter())
    assert [(one.verdict, one.evidence) for one in found.questions] == [("Yes", ((0, 3, 11),))]
