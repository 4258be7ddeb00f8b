"""Signs of a verdict in and around the deciding clause: stances, duties, limits and exceptions.

Each group is here because cross-validation on the recipe's yes/no questions is worse without it.
"""

import re
from dataclasses import asdict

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
_CUES = _MODES | {
    "ended": r"停[止产售运用办业工]|终止|关[闭门]|闭[馆园]|取消|撤[销除]|拆除|作废|废[止除]"
    r"|下[架线]|淘汰|迁[走往]|改[为成用]|休息|失效",
    "instead": r"另[行外购找计收]|自[费行备理]|分[开别]|各自|单独|统一",
    "granted": r"均|都|即可|就[能行可]|照[样常]|随[时意]|提供|配[有备]|设有|[内自]置|享|包[含括]"
    r"|[也仍亦]|同样|[无不]论|不限|视[为同]",
}
_REPLY = 6  # Characters, as in 当然不可以啦.


def find_cues(focus: Focus) -> dict[str, float]:
    """The claim is in its positive form. Most values are 0 or 1."""
    claim, decisive = focus.claim, f"{focus.clause},{focus.sequel}"
    said = {
        name: any(found not in claim.whole for found in re.findall(pattern, decisive))
        for name, pattern in _CUES.items()
    }
    clauses = focus.clause, focus.sequel
    own, following = (stance_of(claim, one, False) if one else 0 for one in clauses)
    said["forbids"] &= own < 0.9
    moods = {"can": claim.auxiliary == "can", "must": claim.auxiliary == "must"}
    opening = re.split("[,;。!?]", focus.text)[0]
    reply = stance_of(claim, opening, True) if 0 < len(opening) <= _REPLY else 0.0
    cues = {
        "reply": max(min(reply / 2, 1), -1) * (abs(reply) > 1),
        **{side: min(value, 2.0) for side, value in asdict(weigh(claim, focus.text)).items()},
        "clause_affirms": min(max(own, 0), 1),
        "clause_denies": min(max(-own, 0), 1),
        "sequel_stance": max(min(following, 1), -1),
        **said,
        **moods,
        **{f"{mode}_if_{mood}": said[mode] and moods[mood] for mode in _MODES for mood in moods},
        **compare_amounts(claim.whole, focus.sentence),
    }
    return {name: float(value) for name, value in cues.items()}
