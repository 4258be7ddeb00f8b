"""How often the evidence comes first in the search, with each way to use the history."""

from collections import Counter
from collections.abc import Iterator, Sequence

from dureader.conversation.resolve import Heads, standalone
from model.conversation.talks import Talk


def measure(name: str, talks: Sequence[Talk], heads: Heads) -> Iterator[str]:
    firsts: Counter[str] = Counter()
    changed = 0
    for talk in talks:
        earlier = [turn.question for turn in talk.history]
        ways = {
            "no history": talk.typed,
            "joined to the last question": f"{earlier[-1]} {talk.typed}",
            "joined to all": " ".join([*earlier, talk.typed]),
            "ours": standalone(talk.typed, talk.history, talk.search(), heads),
        }
        if talk.kind == "followup" and talk.meant:
            ways["written to stand alone"] = talk.meant
        changed += ways["ours"] != talk.typed
        for way, question in ways.items():
            firsts[way] += talk.rank(question) == 1
    yield f"{name}: {len(talks)} turns, {changed / len(talks):.0%} rewritten. Evidence first:"
    yield from (f"  {count / len(talks):6.1%}  {way}" for way, count in firsts.items())
