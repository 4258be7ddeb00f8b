"""Signs of a verdict in and around the deciding clause: denials, duties, limits and cases."""

import re
from dataclasses import asdict

from dureader.answering.verdict import lexicon
from dureader.answering.verdict.amounts import compare_amounts
from dureader.answering.verdict.focus import Focus
from dureader.answering.verdict.stance import stance_of, weigh

# What these mean depends on whether the claim asks what may be done, or what must.
_MODES = {
    "allows": r"(?<![不只方才许认])(?:可(?!能)|能够?(?![力量源])|允许|支持|有权)",
    "requires": r"(?<![无不])(?:须|需|应[当该]?(?![用])|务必)",
    "waives": r"无[需须]|不[用必需]|免(?!责)|自动",
    "forbids": r"不[得能可予准许宜]|不(?:允许|支持|建议)|禁|勿|谢绝|拒|无法|无效",
    "only": r"只(?![要是])|仅(?!仅)|唯一|限[于用定]|专[用供为]|方可|才[能可]",
}
_PATTERNS = {
    "ended": r"停[止产售运用办业工]|终止|关[闭门]|闭[馆园]|取消|撤[销除]|拆除|作废|废[止除]"
    r"|下[架线]|淘汰|迁[走往]|改[为成用]|休息|失效",
    "pending": r"尚|仍在|还在|预计|计划|推迟|延[期后]|暂|目前|要等",
    "corrected": r"其实|实际|而是|反而|却|真正|误|错觉|只是|虚构|并[不非没未]|无关|毫无",
    "instead": r"另[行外购找计收]|自[费行备理]|分[开别]|各自|单独|统一",
    "bad": r"差|坏|难|失望|遗憾|骗|上当|毒|致命|严重|故障|失败|下[跌降]|损|变形|危险",
    "granted": r"均|都|即可|就[能行可]|照[样常]|随[时意]|提供|配[有备]|设有|[内自]置|享|包[含括]"
    r"|[也仍亦]|同样|[无不]论|不限|视[为同]",
    "cases": r"则|否则|其[他余它]|另一|有[的些人]|部分|少数|[多半]数|一般|通常",
    "threshold": r"以[上下内]|超[过出]|[未不]?满|不足|[低高]于|达到|之[前后]",
    "condition": r"如果|若|如遇|的话|一旦|只有|除非|[时的]就|[时的]可|的[则要须需不只]",
    "varies": r"不[同一](?!定)|差[别异]|有关|关系|[要得]看|取决|视|各[地家]|可能|也许|恐怕",
}
_CUES = {name: re.compile(pattern) for name, pattern in (_MODES | _PATTERNS).items()}
_CASE = re.compile(r"(?<=..)的(?=[可能要须需不没就则只都也会应全免按归]|通常|一般|多[半数])")
_EXCEPTED = re.compile(r"除了?([^,;。]{1,20}?)[以之]?外|([^,;。]{1,20})除外")
_EXCEPTION = re.compile("除非|除外|除.{1,20}外|但")
_REPLY = 6  # Characters, as in 当然不可以啦.
_SWEEPING = re.compile(r"都|只|就[行能可]|随[便时意]|直接|一定|必须|所有|任何|永|全|总|自己")


def find_cues(focus: Focus) -> dict[str, float]:
    """The claim is in its positive form. Most values are 0 or 1."""
    claim, text, decisive = focus.claim, focus.text, f"{focus.clause},{focus.sequel}"

    def says(name: str, where: str) -> bool:
        return any(found not in claim.whole for found in _CUES[name].findall(where))

    stances = [stance_of(claim, one, False) if one else 0.0 for one in (focus.clause, focus.sequel)]
    amounts = compare_amounts(claim.whole, focus.sentence)
    modes = {name: says(name, decisive) for name in _MODES}
    moods = {"can": claim.auxiliary == "can", "must": claim.auxiliary == "must"}
    denied = _denials(focus, affirmed=stances[0] >= 0.9)
    modes["forbids"] &= stances[0] < 0.9
    against = denied["denial_of_claim"] or stances[0] < -0.5 or denied["excepted"]
    literal = focus.is_literal and not amounts["amount_other"] and not denied["negative_claim"]
    opening = re.split("[,;。!?]", text)[0]
    reply = stance_of(claim, opening, True) if 0 < len(opening) <= _REPLY else 0.0
    cues = {
        "literal": literal * (-1 if against else 1),
        "reply": max(min(reply / 2, 1), -1) * (abs(reply) > 1),
        "exception": bool(_EXCEPTION.search(focus.sentence)),
        **{side: min(value, 2.0) for side, value in asdict(weigh(claim, text)).items()},
        "clause_affirms": min(max(stances[0], 0), 1),
        "clause_denies": min(max(-stances[0], 0), 1),
        "sequel_stance": max(min(stances[1], 1), -1),
        **modes,
        **moods,
        **{f"{mode}_if_{mood}": modes[mode] and moods[mood] for mode in modes for mood in moods},
        **{f"{name}_in_sentence": says(name, focus.sentence) for name in _CUES},
        **{name: says(name, decisive) for name in ("ended", "instead", "granted")},
        **denied,
        **amounts,
        "within_denied": amounts["amount_within"] * (denied["denial"] or modes["waives"]),
        "beyond_denied": amounts["amount_beyond"] * (denied["denial"] or modes["waives"]),
        "sweeping": any(word not in text for word in _SWEEPING.findall(claim.whole)),
        "groups": min(len(_CASE.findall(text)), 2) / 2,
        "parallel": ";" in text,
    }
    return {name: float(value) for name, value in cues.items()}


def _denials(focus: Focus, affirmed: bool) -> dict[str, bool]:
    """A denial denies nothing if the claim repeats it, or if its clause affirms all the same."""
    claim, clause = focus.claim, focus.clause

    def fresh(text: str) -> list[int]:
        text = text.replace(clause, "") if affirmed else text
        found = lexicon.NEGATION.finditer(text)
        return [one.end() for one in found if text[one.start() : one.end() + 1] not in claim.whole]

    scopes = [lexicon.SCOPE_END.split(clause[at:])[0] for at in fresh(clause)]
    words = [word for word, _ in focus.words]
    negative = bool(lexicon.NEGATION.search(claim.whole))
    excepted = [set("".join(found)) - {"的"} for found in _EXCEPTED.findall(focus.text)]
    return {
        "denial": bool(scopes),
        "denial_of_claim": any(word in scope for scope in scopes for word in words),
        "denial_of_predicate": any(w in scope for scope in scopes for w in claim.predicate),
        "denial_in_sequel": bool(fresh(focus.sequel)),
        "denial_in_sentence": bool(fresh(focus.sentence)),
        "denial_anywhere": bool(fresh(focus.text)),
        "negative_claim": negative,
        "both_negative": negative and bool(lexicon.NEGATION.search(clause)),
        "excepted": any(len(one & set(claim.whole)) > 0.7 * len(one) for one in excepted),
    }
