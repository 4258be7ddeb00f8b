"""Reads a yes/no question as a statement that evidence can confirm or deny."""

import itertools
import re
from dataclasses import dataclass

import rjieba

from dureader.answering.verdict.lexicon import AUXILIARIES, NEGATION, SAMENESS, SCALES, Scale
from dureader.query.kinds import EITHER_WAY, is_polar
from dureader.text.clean import fold

_MAX_CHARACTERS = 80  # Of the clause that asks, counted from its end, where the predicate is.
_ENDING = re.compile(r"(?:[吗么嘛].*|(?:没有|[不没否])?[吧呢啊呀]?)$")
_FILLER = re.compile(r"请问|到底|究竟|难道|真的(?=[^吗么嘛吧假])|一定(?=[要会])")
_FUNCTION_TAGS = {"uj", "ul", "ug", "uz", "y", "x", "p", "c", "r", "e"}
_AUXILIARY = re.compile("|".join(f"(?P<{name}>{own})" for name, (own, _) in AUXILIARIES.items()))


@dataclass(frozen=True)
class Claim:
    """The statement in its positive form; `negated` says that the question put it negatively."""

    text: str  # The clause that asks, as worded.
    whole: str  # With the clauses that lead up to it.
    subject: str
    auxiliary: str | None  # A key of AUXILIARIES.
    predicate: tuple[str, ...]  # Content words, the head last.
    scale: Scale | None
    negated: bool


def parse_claim(question: str) -> Claim:
    clauses = re.findall(r"[^?,;。!]+\??", fold(question)) or [""]
    asking = next((i for i, text in enumerate(clauses) if is_polar(text)), len(clauses) - 1)
    clause = _FILLER.sub("", clauses[asking].strip("? \n")[-_MAX_CHARACTERS:])
    either_way = EITHER_WAY.search(clause)
    if either_way:
        rest = clause[either_way.start() :]
        positive = rest[len(either_way[1]) + 1 :] if either_way[1] else rest[0] + rest[2:]
        # 是否 and 是不是 only ask when another verb follows, as in 是否设有电梯.
        if positive[0] == "是" and any(tag == "v" for _, tag in rjieba.tag(positive[1:])[:1]):
            positive = positive[1:]
        clause = clause[: either_way.start()] + positive
    clause = _ENDING.sub("", clause).rstrip("的了")

    verb = _AUXILIARY.match(clause, either_way.start()) if either_way else _main_auxiliary(clause)
    if verb:
        subject, predicate = clause[: verb.start()], clause[verb.end() :]
    else:
        start = either_way.start() if either_way else _predicate_start(clause)
        subject, predicate = clause[:start], clause[start:]
    denial = NEGATION.search(clause, max(len(subject) - 1, 0))
    negated = denial is not None and (denial.start() <= len(subject) + 1 or not verb)
    if negated:
        predicate = NEGATION.sub("", predicate)
    words = [
        word
        for word, tag in rjieba.tag(predicate)
        if tag not in _FUNCTION_TAGS and not re.fullmatch("一[个种位名款家]|人", word)
    ]
    return Claim(
        text=clause,
        whole=("".join(f"{one}," for one in clauses[:asking]) + clause)[-_MAX_CHARACTERS:],
        subject=("".join(clauses[:asking]) + subject.rstrip("不没"))[-_MAX_CHARACTERS:],
        auxiliary=verb.lastgroup if verb else None,
        predicate=tuple(words or predicate.split()),
        scale=_scale(clause),
        negated=negated,
    )


def _main_auxiliary(clause: str) -> re.Match[str] | None:
    """The first that is not inside the subject, as 会 is in 会飞的鱼是鸟."""
    verbs = list(_AUXILIARY.finditer(clause))
    for verb, following in itertools.pairwise(verbs):
        in_subject = verb.start() == 0 or "的" in clause[verb.end() : following.start()]
        if not in_subject and verb.lastgroup != "have":
            return verb
    return verbs[-1] if verbs else None


def _predicate_start(clause: str) -> int:
    """With no auxiliary, the predicate is a final adjective, or else runs from the last verb."""
    start = position = 0
    words = rjieba.tag(clause)
    for word, tag in words:
        if tag.startswith(("v", "a")) and tag != "vn" and word not in "了过":
            start = position
        position += len(word)
    return start or (position - len(words[-1][0]) if words else 0)


def _scale(clause: str) -> Scale | None:
    """The scale whose word ends the claim, turned so that the claim's side is `same`."""
    compares = re.search("[和与跟同]", clause)  # 甲和乙是一种药 compares; 甲是一种药 does not.
    for scale in SCALES:
        for side in (scale, scale.reversed()):
            noun = ".{0,3}" if compares and scale is SAMENESS else ""
            match = re.search(rf"(?:{side.same}){noun}$", clause)
            if match and (len(match[0]) > 1 or _ends_in_adjective(clause)):
                return side
    return None


def _ends_in_adjective(clause: str) -> bool:
    """The 卡 of 银行卡 and the 值 of 价值 only end a noun."""
    word, tag = rjieba.tag(clause)[-1]
    return len(word) == 1 or not tag.startswith("n")
