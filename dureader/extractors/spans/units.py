"""Units, the pieces that long answers are made of, and their features.

A unit is a sentence, or the part of one between spaces: web pages often reach us with spaces
where their line breaks were. Saved models depend on these features, in their order.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dureader.extractors.spans.material import QUESTION_WORDS, Material
from dureader.extractors.spans.windows import Window

_MIN_UNIT_WORDS, _MAX_HEADING_CHARACTERS = 3, 20
_NUMBERED = re.compile(r"\d{1,2}[.、:)](?!\d)")

CUES = {
    name: re.compile(pattern)
    for name, pattern in {
        "item": r"^[(【]?(\d{1,2}|[一二三四五六七八九十])[.、:)】,]"
        r"|^(第|步骤|方法)[\d一二三四五六七八九十]"
        r"|^\d{1,2}(?![年月日号个点时分岁元万])[\u4e00-\u9fff]|^(首先|其次|然后|接着|最后|再)",
        "first_item": r"^[(【]?[1一][.、:)】,]|^(第|步骤|方法)[1一]|^1(?![年月日号个点时分岁元万])"
        r"[\u4e00-\u9fff]|^首先",
        "stop": r"[。!.][”)]?$",
        "semicolon": r"[;,、]$",
        "asks": r"\?[”)]?$|[吗呢][。!]?$",
        "colon": r":$",
        "bare": r"\w$",
        "cut_short": r"\.\.|…",
        "question_word": QUESTION_WORDS.pattern,
        "chatter": r"谢谢|希望|采纳|楼主|[你您]好|请问|求助|大神|哈哈|祝[你您]|望采|帮到|满意|追问",
        "furniture": r"登录|注册|版权|分享|评论|举报|回答|浏览|来源|编辑|首页|上一[篇页]|下一[篇页]"
        r"|相关|推荐|百度|阅读|作者|转载|关注|[|>]|http|www|\.com",
        "stamp": r"\d{4}[-/.]\d\d?[-/.]\d|\d\d:\d\d",
        "lead_in": r"下面|小编|一起|如下|以下|介绍|大家|来看|本文|小伙伴|朋友|玩家们|很多人",
        "closing": r"以上|更多|总之|综上|注意|提示|提醒",
        "announces": r"答案|^答:|方法/步骤|指导意见|病情分析|解决[方办]法|步骤|建议",
        "action": r"打开|点击|选择|进入|输入|设置|放入|加入|即可|就可以",
        "cause": r"因为|由于|原因|所以|导致|引起",
        "defines": r"是指|是一[种个款]|指的是|意思|又[称名叫]|就是",
        "stance": r"可以|不能|不会|不是|没有|不可|能够|当然",
        "hedge": r"一般|通常|左右|大概|大约",
        "speaker": r"我(?!们|国)",
        "amount": r"[\d一二两三四五六七八九十半][多个]?"
        r"(年|月|日|天|小时|分钟|周|岁|元|块|万|亿|米|克|斤|度|集|级|%|[kcm][gm])",
        "names": r"《|、.*、",
        "continues": r"^(但|而|所以|因此|另外|此外|同时|这|它|其|也|还|如果|不过|或)",
    }.items()
}


@dataclass(frozen=True)
class Units:
    """The units of some regions of a question's documents. Each array has one row a unit."""

    spans: np.ndarray
    """Document, token start and token end."""
    regions: np.ndarray
    texts: list[str]
    sizes: np.ndarray
    hits: np.ndarray
    """Whether the unit holds each of the question's terms."""
    columns: dict[str, np.ndarray]


def find_units(material: Material, regions: Sequence[Window]) -> Units:
    rows = [
        (r, region.document, start, end)
        for r, region in enumerate(regions)
        for start, end in pairwise(_bounds(material, region))
    ]
    table = np.array(rows)
    texts = ["".join(material.documents[d].words[start:end]) for _, d, start, end in rows]
    hits = np.array([[term in text for term in material.terms] for text in texts], dtype=bool)
    sizes = np.array([len(text) for text in texts])
    units = Units(table[:, 1:], table[:, 0], texts, sizes, hits, {})
    for name, pattern in CUES.items():
        units.columns[name] = np.array([pattern.search(text) is not None for text in texts])
    units.columns.update(_shape(material, units) | _repetition(material, units))
    units.columns.update(_relevance(material, units))
    return units


def _bounds(material: Material, region: Window) -> list[int]:
    document = material.documents[region.document]
    words, (_, start, end) = document.words, region
    sentences = set(document.sentence_bounds[document.sentence_of[start:end]].tolist())
    spaces = (np.flatnonzero(document.follows_space[start:end]) + start).tolist()
    bounds = [start]
    for i in sorted(sentences.union(spaces)):
        if (
            i > start
            and (
                i in sentences
                or (
                    i - bounds[-1] >= _MIN_UNIT_WORDS
                    and words[i - 1] not in ",、"
                    and words[i][0].isalnum()
                    and not words[i - 1][-1].isascii()
                    # Careful writers put spaces around numbers and Latin words within a sentence.
                    and (not words[i].isascii() or _NUMBERED.match("".join(words[i : i + 3])))
                )
            )
        ):
            bounds.append(i)
    return [*bounds, end]


def _codes(texts: list[str]) -> np.ndarray:
    return np.frombuffer("".join(texts).encode("utf-32-le"), dtype=np.uint32).astype(np.int64)


def _mean(units: Units, values: np.ndarray) -> np.ndarray:
    """A value for each character, averaged over each unit."""
    return (
        np.add.reduceat(values.astype(np.float32), units.sizes.cumsum() - units.sizes) / units.sizes
    )


def _shape(material: Material, units: Units) -> dict[str, np.ndarray]:
    codes = _codes(units.texts)
    opens, closes = np.array(
        [
            (flags[start], end == len(flags) or flags[end])
            for d, start, end in units.spans.tolist()
            for flags in [material.documents[d].opens_paragraph]
        ]
    ).T
    paragraph = np.cumsum(opens | (np.diff(units.regions, prepend=-1) != 0)) - 1
    lengths = np.array([len(document) for document in material.documents])[units.spans[:, 0]]
    line = opens & closes & (units.sizes <= _MAX_HEADING_CHARACTERS)
    line &= units.columns["bare"] | units.columns["asks"]
    return {
        "heading": line & ~np.append(line[1:], True),
        "size": np.log(units.sizes),
        "chinese": _mean(units, (codes >= 0x4E00) & (codes <= 0x9FFF)),
        "digits": _mean(units, (codes >= ord("0")) & (codes <= ord("9"))),
        "commas": np.log1p(_mean(units, codes == ord(",")) * units.sizes),
        "opens_paragraph": opens,
        "closes_paragraph": closes,
        "paragraph_size": np.log(np.bincount(paragraph, units.sizes))[paragraph],
        "opens_document": units.spans[:, 1] == 0,
        "closes_document": units.spans[:, 2] == lengths,
        "near_top": np.exp(-units.spans[:, 1] / 40),
        "near_top_wide": np.exp(-units.spans[:, 1] / 250),
    }


def _grams(codes: np.ndarray, n: int) -> np.ndarray:
    """A hash of the n characters from each position on."""
    padded, grams = np.append(codes, np.zeros(n, np.int64)), np.zeros(len(codes), np.int64)
    for shift in range(n):
        grams = grams * 1_000_003 + padded[shift : shift + len(codes)]
    return grams


def _repetition(material: Material, units: Units) -> dict[str, np.ndarray]:
    """How much of a unit the question, its title, other documents and its own document repeat."""
    codes = _codes(units.texts)
    documents, owner = np.unique(np.repeat(units.spans[:, 0], units.sizes), return_inverse=True)
    pairs = _grams(codes, 2)
    in_question = np.isin(pairs, _grams(_codes(material.question), 2))
    in_title = np.zeros(len(codes), dtype=bool)
    for i, d in enumerate(documents):
        in_title[owner == i] = np.isin(pairs[owner == i], _grams(_codes([material.titles[d]]), 2))
    columns = {"echoes_question": _mean(units, in_question), "echoes_title": _mean(units, in_title)}
    wordlike = (
        (codes >= 0x4E00)
        | ((codes >= ord("0")) & (codes <= ord("9")))
        | (codes >= ord("a")) & (codes <= ord("z"))
    )
    fresh = wordlike & np.roll(wordlike, -1) & ~in_question
    on_topic = np.repeat(units.hits @ material.term_weights, units.sizes)
    others = max(len(documents) - 1, 1)
    for n in (2, 4):
        _, gram = np.unique(_grams(codes, n), return_inverse=True)
        counts = np.zeros((gram.max() + 1, len(documents)), np.float32)
        np.add.at(counts, (gram, owner), 1)
        elsewhere = ((counts > 0).sum(axis=1)[gram] - 1) * fresh
        columns[f"agreement_{n}"] = _mean(units, elsewhere / others)
        columns[f"agreed_{n}"] = _mean(units, elsewhere > 0)
        near = np.zeros_like(counts)
        np.maximum.at(near, (gram, owner), on_topic)
        support = (near.sum(axis=1)[gram] - near[gram, owner]) * fresh
        columns[f"support_{n}"] = _mean(units, support / others)
    columns["repeated"] = _mean(units, counts[gram, owner] > 1)
    return columns


def _relevance(material: Material, units: Units) -> dict[str, np.ndarray]:
    relevance = units.hits @ material.term_weights
    prose = units.columns["stop"] * units.columns["chinese"] * units.sizes
    after_match, prose_before, items_before = np.zeros((3, len(relevance)))
    for i in np.flatnonzero(np.diff(units.regions) == 0) + 1:
        after_match[i] = max(relevance[i - 1], 0.75 * after_match[i - 1])
        prose_before[i] = prose_before[i - 1] + prose[i - 1]
        items_before[i] = max(units.columns["item"][i - 1], 0.7 * items_before[i - 1])
    items_after = np.zeros(len(relevance))
    for i in np.flatnonzero(np.diff(units.regions) == 0)[::-1]:
        later = units.columns["item"][i + 1] and not units.columns["first_item"][i + 1]
        items_after[i] = max(later, 0.7 * items_after[i + 1])
    return {
        "relevance": relevance,
        "relative_relevance": relevance / max(relevance.max(), 1e-6),
        "after_match": after_match,
        "little_prose_before": np.exp(-prose_before / 100),
        "items_before": items_before,
        "items_after": items_after,
    }


def document_features(material: Material, units: Units) -> np.ndarray:
    """[documents, 15]."""
    documents, asked = units.spans[:, 0], set("".join(material.question))
    characters = np.maximum(np.bincount(documents, units.sizes, len(material.documents)), 1)
    overlap = np.array([material.overlap(title) for title in material.titles])
    coverage = np.array([hits.any(axis=0) @ material.term_weights for hits in material.term_hits])
    best = np.zeros(len(material.documents))
    np.maximum.at(best, documents, units.columns["relevance"])
    topic = np.maximum(overlap, best)
    # Search engines append the site's name to a title.
    heads = [title.split("_")[0].split("|")[0] for title in material.titles]
    rank = np.arange(len(material.documents))
    return np.column_stack(
        [
            1 / (1 + rank),
            np.minimum(rank, 4),
            overlap,
            overlap - overlap.max(),
            [sum(c in asked for c in head) / max(len(head), 1) for head in heads],
            [QUESTION_WORDS.search(title) is not None or "?" in title for title in material.titles],
            coverage,
            topic - topic.max(),
            np.log(characters),
            *(
                np.bincount(documents, units.columns[name] * units.sizes, len(rank)) / characters
                for name in ("stop", "furniture", "agreement_2", "cut_short", "asks", "speaker")
            ),
        ]
    )
