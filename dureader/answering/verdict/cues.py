"""Signs of a verdict in evidence that never states it: limits, endings, cases, missing words."""

import re

from dureader.answering.verdict import lexicon
from dureader.answering.verdict.claim import Claim

_PATTERNS = {
    "only": r"只(?![要是])|仅(?!仅)|唯一|限[于用定]|专[用供为]",
    "ended": r"停[止产售运用办业]|终止|关[闭门]|闭[馆园]|取消|撤[销除]|拆除|作废|废[止除]|下[架线]"
    r"|淘汰|迁[走往]|改[为成用]",
    "pending": r"尚|仍在|还在|预计|计划|推迟|延[期后]|暂|目前|要等",
    "refused": r"谢绝|拒|禁|勿|不[予得准]|一律|概不|反对|违[约规法反]|戒|务必|请",
    "corrected": r"其实|实际|而是|反而|却|真正|误|错觉|只是|虚构|并[不非没未]|无关|毫无",
    "instead": r"另[行外购找]|自[费行备理]|须|才[能可]|属于",
    "bad": r"差|坏|难|失望|遗憾|骗|上当|毒|致命|严重|故障|失败|下[跌降]|损|变形|危险",
    "granted": r"均|都|即可|就[能行可]|照样|随[时意]|支持|提供|配[有备]|设有|[内自]置|享"
    r"|包[含括]|已",
    "cases": r"则|否则|其[他余它]|另一|有[的些人]|部分|少数|[多半]数|一般|通常",
    "threshold": r"以[上下内]|超[过出]|[未不]?满|不足|[低高]于|达到|之[前后]",
    "condition": r"如果|若|如遇|的话|一旦|只有|除非|[时的]就|[时的]可|的[则要须需不只]",
    "varies": r"不[同一](?!定)|差[别异]|有关|关系|[要得]看|取决|视|各[地家]|可能|也许|恐怕",
}
_CUES = {name: re.compile(pattern) for name, pattern in _PATTERNS.items()}
_CASE = re.compile(r"(?<=..)的(?=[可能要须需不没就则只都也会应全免按归]|通常|一般|多[半数])")


def find_cues(claim: Claim, text: str) -> dict[str, float]:
    """`text` is folded. Each value is from 0 to 1."""
    clauses = re.findall(r"[^,;。!?\n]+", text)
    denied = [lexicon.NEGATION.search(clause) is not None for clause in clauses]
    asked = set("".join(claim.predicate))
    return {
        **{
            name: float(any(found not in claim.text for found in pattern.findall(text)))
            for name, pattern in _CUES.items()
        },
        "groups": min(len(_CASE.findall(text)), 2) / 2,
        "opens_with_denial": float(any(denied[:1])),
        "later_denial": float(any(denied[1:])),
        "parallel": float(";" in text or _repeats(clauses, claim)),
        "predicate_held": len(asked.intersection(text)) / max(len(asked), 1),
    }


def _repeats(clauses: list[str], claim: Claim) -> bool:
    """Two clauses that set out two cases tend to share a word that the question lacks."""
    pairs = [{one[i : i + 2] for i in range(len(one) - 1)} for one in clauses]
    shared = (pair for i, own in enumerate(pairs) for other in pairs[:i] for pair in own & other)
    return any(pair not in claim.text and not pair.isascii() for pair in shared)
