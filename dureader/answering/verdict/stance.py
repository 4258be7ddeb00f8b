"""Weighs what each clause of the evidence says for and against a yes/no question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import rjieba

from dureader.answering.verdict import lexicon
from dureader.answering.verdict.claim import Claim
from dureader.query.kinds import EITHER_WAY

# Clauses are cut at 60 characters, which bounds the cost of every pattern run on one.
_CLAUSE = re.compile(r"((?:[^,;:。!?\s()~…]|(?<=[a-z0-9]) | (?=[a-z0-9])){1,60})(\??)")
_ECHO = re.compile(r"吗|么$|为什么|怎么[办回]")
_CLAUSE_DECAY = 0.7  # Of each clause that takes a side: people answer first and qualify later.
_HEDGE_DECAY = 0.85  # Of a hedge, for each clause before it.
_CLEAR = 0.5  # The least stance that counts as taking a side.
_BARE_REPLY = 6  # Characters, as in 当然不可以啦.


@dataclass
class Support:
    yes: float = 0.0
    no: float = 0.0
    depends: float = 0.0


def weigh(claim: Claim, text: str) -> Support:
    """`text` is folded. A plain statement counts about 1."""
    support = Support(depends=2.0 * bool(lexicon.CONTRASTED_GROUPS.search(text)))
    weight = 1.0
    strongest_yes = strongest_no = 0.0
    conditions = 0
    clauses = list(_statements(text))
    stated = [one for one in clauses if any(word in one for word in claim.predicate)]
    of_subject = any(claim.subject in one for one in stated)
    for position, clause in enumerate(clauses):
        if lexicon.HEDGE.search(clause):
            support.depends += 2.0 * weight * _HEDGE_DECAY**position
            weight *= _CLAUSE_DECAY
            continue
        conditions += bool(lexicon.CONDITION.search(clause))
        stance = stance_of(claim, clause, opening=position == 0)
        if of_subject and _has_other_subject(claim, clause):
            stance *= 0.2
        if lexicon.HEARSAY.search(clause):
            stance *= 0.1
        elif lexicon.CONCLUSION.search(clause):
            stance *= 1.5
        if abs(stance) < _CLEAR:  # Or a long text would pile up a verdict from nothing.
            stance *= _CLAUSE_DECAY**position
        if lexicon.CAVEAT.match(clause) and -1 < stance < 0 < support.yes:
            weight *= 0.4  # Yes, but not too much.
        support.yes += weight * max(stance, 0.0)
        support.no += weight * max(-stance, 0.0)
        strongest_yes, strongest_no = max(strongest_yes, stance), max(strongest_no, -stance)
        if abs(stance) >= _CLEAR:
            weight *= _CLAUSE_DECAY
    weaker, stronger = sorted((strongest_yes, strongest_no))
    if conditions and weaker >= _CLEAR and weaker >= 0.5 * stronger:
        support.depends += 0.8 * (support.yes + support.no)
    return support


def _has_other_subject(claim: Claim, clause: str) -> bool:
    """As 整机保修两年 has for 电池保修吗."""
    word, tag = rjieba.tag(clause)[0]
    repeats = any(one in clause for one in claim.predicate)
    return (
        repeats
        and tag.startswith(("n", "b"))
        and word not in claim.text
        and claim.subject not in clause
    )


def _statements(text: str) -> Iterator[str]:
    """The clauses that assert something, without those that repeat or raise a question."""
    for match in _CLAUSE.finditer(text):
        clause = match[1].strip(" .\"'“”")
        if clause and (not asks(clause + match[2]) or lexicon.HEDGE.search(clause)):
            yield clause


def asks(clause: str) -> bool:
    return bool("?" in clause or _ECHO.search(clause) or EITHER_WAY.search(clause))


def stance_of(claim: Claim, clause: str, opening: bool) -> float:
    """Positive if the clause confirms the positive claim; about 1 for a plain statement."""
    as_worded = -1 if claim.negated else 1
    if lexicon.AGREEMENT.fullmatch(clause):
        return as_worded * (2.0 if opening else 0.7)
    if lexicon.DISAGREEMENT.fullmatch(clause) or lexicon.RUMOUR.search(clause):
        return as_worded * -2.0
    stance = (
        _on_scale(claim, claim.scale, clause)
        or _on_wording(claim, clause)
        or _on_predicate(claim, clause)
        or _on_auxiliary(claim, clause)
        or _by_implication(claim, clause)
    )
    if opening and not stance and _denies(claim, clause, len(clause), len(clause)):
        # An answer that opens by denying something mostly denies the question.
        stance = -1.0 if re.match("还?[不没]", clause) and len(clause) <= 3 else -0.1
    if opening and len(clause) <= _BARE_REPLY:
        stance *= 2
    return stance


def _on_scale(claim: Claim, scale: lexicon.Scale | None, clause: str) -> float:
    if scale is None:
        return 0.0
    for match in re.finditer(f"(?P<same>{scale.same})|{scale.opposite}", clause):
        if len(match[0]) == 1 or match[0] not in claim.subject:
            # Only a close negation turns a graded adjective round: 质量不行服务更差 is no praise.
            near = max(match.start() - 3, 0) if len(match[0]) == 1 else 0
            # The word itself is left out, since the 没 of 没用 is already counted in its side.
            before = clause[near : match.start()]
            sign = _sign(claim, f"{before}某{clause[match.end() :]}", len(before), len(before) + 1)
            return sign if match["same"] else -sign
    return 0.0


def _on_wording(claim: Claim, clause: str) -> float:
    """A negation put straight before the question's own words, as in 并非每年都有."""
    for match in lexicon.NEGATION.finditer(clause):
        following = clause[match.end() :].removeprefix("是")[:2]
        if len(following) == 2 and following in claim.text and match[0] not in claim.text:
            return _sign(claim, clause, match.end(), match.end() + 2)
    return 0.0


def _on_predicate(claim: Claim, clause: str) -> float:
    # A verb and its object may be split, as 扣分 is in 扣6分.
    pieces = (
        word if word in clause or not _is_split(word, clause) else word[0]
        for word in claim.predicate
    )
    found = [(clause.rfind(word), word) for word in pieces if word in clause]
    if not found:
        return 0.0
    coverage = sum(len(word) for _, word in found) / sum(map(len, claim.predicate))
    verb = _auxiliary(claim, clause)
    start = max(at for at, _ in found)
    sign = min(_sign(claim, clause, at, at + len(word)) for at, word in found)
    if verb and verb.start() >= start:  # The predicate as a topic, as in 螃蟹孕妇不能吃.
        sign = min(sign, _sign(claim, clause, *verb.span()))
    # Merely naming the predicate is weak assent, where a denial is always meant.
    explicit = sign < 0 or verb or claim.auxiliary is None
    if not explicit and (implied := _by_implication(claim, clause)):
        return implied
    return sign * (0.4 + 0.6 * coverage) * (1.0 if explicit else 0.3)


def _is_split(word: str, clause: str) -> bool:
    return len(word) > 1 and 0 <= clause.find(word[0]) < clause.rfind(word[-1])


def _on_auxiliary(claim: Claim, clause: str) -> float:
    verb = _auxiliary(claim, clause)
    if verb is None:
        return 0.0
    sign = _sign(claim, clause, *verb.span())
    stranded = len(clause[verb.end() :].strip("不的了啊呀哦啦")) <= 1  # As in 一般是不会的.
    if stranded or not claim.predicate:
        return sign * 0.9
    if clause[: verb.start()].endswith(("只", "仅")):  # Only something else will do.
        return -0.4
    if claim.auxiliary == "be" and claim.scale is None:
        return -0.15  # It is said to be something else, or not to be something.
    return sign * (0.4 if sign < 0 else 0.3)


def _by_implication(claim: Claim, clause: str) -> float:
    if claim.auxiliary == "can" and (stance := _on_scale(claim, lexicon.WELFARE, clause)):
        return 0.3 * stance
    if claim.auxiliary == "must" and re.search("免[征费交除]", clause):
        return -0.9
    return 0.0


def _auxiliary(claim: Claim, clause: str) -> re.Match[str] | None:
    return re.search(lexicon.AUXILIARIES[claim.auxiliary][1], clause) if claim.auxiliary else None


def _sign(claim: Claim, clause: str, start: int, end: int) -> float:
    return -1.0 if _denies(claim, clause, start, end) else 1.0


def _denies(claim: Claim, clause: str, start: int, end: int) -> bool:
    """Whether an odd number of negations bear on `clause[start:end]`."""
    scope = max((match.end() for match in lexicon.SCOPE_END.finditer(clause, 0, start)), default=0)
    count = sum(
        # The 不 of 不吃早饭会胖吗 belongs to the subject wherever the evidence repeats it.
        clause[match.start() : match.end() + 1] not in claim.subject or match.end() == len(clause)
        for match in lexicon.NEGATION.finditer(clause, scope)
        if match.start() <= start
    )
    return (count + bool(lexicon.LATE_NEGATION.match(clause, end))) % 2 == 1
