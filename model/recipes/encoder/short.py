"""Short, bare questions, such as people type into a search box, made by rule."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import rjieba

from dureader.documents import Kind
from dureader.retrieval.passages import Passage
from model.encoder.examples import NO_SIDE, Example, LabelledPassage
from model.encoder.questions import Asked, Collection, ExampleMaker

_MAX_BARE = 13
_PARTICLES = "的 了 呢 啊 呀 是 得 才 都 就 ？ ? ， , 。"
_FILLER_WORDS = "请问 我 我们 你们 一下 一般 应该 到底 大概 这个 这款 这台 想 一共"
_FILLERS = {*_PARTICLES.split(), *_FILLER_WORDS.split()}
_NUMBERING = re.compile(r"^(第\S{1,5}[章节条]|[\d.、]+|[一二三四五六七八九十]+、|Q\d*[:：])\s*")
_CHINESE = re.compile(r"[\u4e00-\u9fff]{2}")
_CELL_QUESTIONS = ("{}{}", "{} {}", "{}的{}", "{}的{}是什么", "{}{}是多少")


def bare_questions(collection: Collection) -> Collection:
    """Those questions that are short once their filler words and their document's name are gone."""
    found: list[Asked] = []
    for asked in collection.questions:
        title = collection.documents[asked.evidence[0].document].title or ""
        words = [word for word in rjieba.cut(asked.question) if word not in _FILLERS]
        while words and words[0] in title:
            words.pop(0)
        if 4 <= len(text := "".join(words)) <= _MAX_BARE and not asked.verdict:
            found.append(replace(asked, question=text))
    return replace(collection, questions=found)


def unlabelled(
    maker: ExampleMaker, count: int, given: Sequence[str], generator: random.Random
) -> Iterator[Example]:
    """Queries with their best lexical matches and no labels: they only hold the relevance.

    A query is one of `given`, a heading, or a few words of a passage.
    """
    passages = [one for one in maker.passages if _CHINESE.search(one.text)]
    seen = set()
    for passage in generator.sample(passages, min(count, len(passages))):
        heading = passage.section[-1] if passage.section else ""
        query, draw = _NUMBERING.sub("", heading), generator.random()
        if given and draw < 0.6:
            query = generator.choice(given)
        elif query in seen or not _CHINESE.search(query) or len(query) > 24 or draw > 0.8:
            query = _keywords(passage, generator)
        seen.add(query)
        # A heading in the path would make the match too easy.
        hidden = f" > {heading}" if generator.random() < 0.6 else "\0"
        rows = [
            LabelledPassage(one.path.removesuffix(hidden), tuple(one.pieces), False, 0)
            for one in maker.sample(maker.rivals(Asked(query, ()), 12), 4)
        ]
        if query:
            yield Example(query, rows)


def cell_questions(passages: Sequence[Passage], generator: random.Random) -> Iterator[Example]:
    """A row's name and a column's label ask for their cell. Up to four rows of each table."""
    rows = (one for one in passages if one.kind == Kind.ROW)
    for _, table in groupby(rows, lambda one: (one.number, one.reach)):
        every = list(table)
        for passage in generator.sample(every, min(4, len(every))):
            pieces = tuple(passage.pieces)
            cells = [
                (label.text[:-1], cell.text, cell.start)
                for label, cell in pairwise(pieces)
                if cell.start is not None and label.text.endswith("：")
            ]
            if len(cells) < 2:
                continue
            name, (label, text, start) = cells[0][1], generator.choice(cells[1:])
            if len(name) <= 16 and len(label) <= 10 and len(text) <= 60:
                span = start, start + len(text)
                row = LabelledPassage(passage.path, pieces, True, 1, span, (span,), NO_SIDE)
                yield Example(generator.choice(_CELL_QUESTIONS).format(name, label), [row])


def _keywords(passage: Passage, generator: random.Random) -> str:
    words = [w for w, tag in rjieba.tag(passage.text) if tag[0] in "nv" and _CHINESE.match(w)]
    start = generator.randrange(max(len(words) - 2, 1))
    chosen = words[start : start + generator.choice((2, 2, 3))]
    form = generator.choice(("{}", "{}", "怎么{}", "{}怎么办", "能{}吗", "{}是什么", "{}多久"))
    return form.format(generator.choice(("", " ")).join(chosen)) if chosen else ""
