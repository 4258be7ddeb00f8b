"""Requests of ordinary and of awkward shapes. At a share of 1 each is at or past its limits."""

import json
from collections.abc import Callable
from itertools import cycle, islice
from math import ceil
from typing import Any

from benchmarks.serving import Post, as_form, as_json
from serve.web import limits

QUESTION = "三号仓库的空调保修多久？"
_THINGS = ("空调", "冰箱", "水泵", "叉车", "电梯", "锅炉", "风机")
_LONG_QUESTION = "".join(islice(cycle("好的仓库空调保修期冰箱水泵检查人员负责记录"), 2000))


def prose(characters: float, edition: int = 0) -> str:
    lines = (
        f"{n}号仓库的{thing}保修期为{(n + edition) % 9 + 1}年，由值班人员每月检查一次，"
        "检查的结果记入台账，发现故障应当在当天报修。\n"
        for n, thing in zip(range(int(characters) // 48 + 1), cycle(_THINGS))
    )
    return "".join(lines)[: int(characters)]


def _asking(text: Callable[[float], str], path: str = "/api/answer", **fields: Any) -> Any:
    fields = {"question": _LONG_QUESTION, "top_k": limits.ANSWERS} | fields
    return lambda share: as_json(path, documents=[text(share)], **fields)


def _filled(piece: str, blocks: int = 0) -> Callable[[float], str]:
    """`blocks` is how many of them `piece` counts for."""
    most = min(limits.CHARACTERS // len(piece), limits.BLOCKS // blocks if blocks else 10**9)
    return lambda share: piece * int(share * most)


def _batch(share: float, **fields: Any) -> Post:
    questions = [{"question": QUESTION} | fields] * ceil(share * 60)
    return as_json("/api/batch", questions=questions, top_k=limits.ANSWERS)


def _padded(share: float, item: str, count: int) -> Post:
    items = ",".join([item] * int(share * count))
    return Post(
        "/api/answer", f'{{"question":"问","documents":[{{"text":"答","x":[{items}]}}]}}'.encode()
    )


def _analysis(questions: float, characters: float) -> Post:
    def file(text: str) -> tuple[str, str]:
        records = ({"question_id": n, "answers": [text]} for n in range(ceil(questions)))
        return "answers.json", "\n".join(json.dumps(one, ensure_ascii=False) for one in records)

    return as_form(
        "/page/analysis", predictions=file(prose(100, 1)), references=file(prose(characters))
    )


def _ordinary(share: float) -> str:
    return prose(share * limits.CHARACTERS)


def _history(share: float) -> list[dict[str, str]]:
    return [{"question": _LONG_QUESTION, "answer": prose(20_000)}] * ceil(100 * share)


REQUESTS: dict[str, Callable[[float], Post]] = {
    "answer, prose": _asking(_ordinary, question=QUESTION, top_k=3),
    "answer, long question": _asking(_ordinary),
    "answer, short lines": _asking(_filled("好的保\n", 1)),
    "answer, too many lines": _asking(lambda share: "好\n" * int(share * 500_000)),
    "answer, just quick": _asking(lambda s: ("好的保修期" * 6 + "。\n") * int(s * 1490)),
    "answer, one word": _asking(_filled("a")),
    "answer, no stops": _asking(_filled("好")),
    "answer, only stops": _asking(_filled("好。")),
    "answer, headings": _asking(_filled("# 空调\n保修\n", 2)),
    "answer, table": _asking(_filled("空调\t3年\t保修\n", 3)),
    "answer, tags": _asking(_filled("<b>好</b>", 1)),
    "answer, one article": _asking(lambda s: "第一条 " + _ordinary(s)[4:], question="第一条是什么"),
    "answer, documents": lambda share: as_json(
        "/api/answer",
        question=_LONG_QUESTION,
        documents=[{"text": prose(5000), "title": prose(1000)}] * ceil(share * limits.DOCUMENTS),
    ),
    "answer, history": lambda s: as_json("/api/answer", question="那冰箱呢", history=_history(s)),
    "answer, empty objects": lambda share: _padded(share, "{}", 6_900_000),
    "answer, ignored words": lambda share: _padded(share, '"词语"', 1_490_000),
    "batch, index": _batch,
    "batch, documents": lambda share: _batch(share, documents=[prose(16_000)]),
    "search": lambda share: as_json(
        "/api/search",
        question=_LONG_QUESTION[: ceil(2000 * share)],
        top_k=ceil(limits.ANSWERS * share),
        where={"path": [f"*{'?*' * n}" for n in range(ceil(20 * share))]},
    ),
    "page, prose": _asking(_ordinary, "/page/ask"),
    "upload, prose": lambda share: as_form("/page/extract", file=("a.txt", _ordinary(share))),
    "upload, list": lambda s: as_form("/page/extract", file=("a.md", _filled("- 好\n", 3)(s))),
    "upload, 10 MiB list": lambda share: as_form(
        "/page/extract", file=("a.md", "- a\n" * int(share * 2_600_000))
    ),
    "analysis, questions": lambda share: _analysis(share * 10_000, 400),
    "analysis, one reference": lambda share: _analysis(1, share * 5_000_000),
}
