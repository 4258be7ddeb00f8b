"""The step that fits the heads for follow-ups, and the figures by which they are judged."""

from collections import Counter
from collections.abc import Iterator, Sequence

import click

from dureader.logistic import save_heads
from dureader.rewriting.followups.resolve import HEADS, standalone
from dureader.rewriting.followups.step import Heads
from model.recipes.followups.fit import fit
from model.recipes.followups.talks import Talk, dialogue_talks, short_switches, written_talks
from model.recipes.step import Job

_TINY_EVERY = 12


def build_followups(job: Job) -> None:
    talks = [*written_talks(job.data)]
    if not job.tiny:
        talks += dialogue_talks(job.data / "doc2bot", ("insurance", "technology"))
        talks += short_switches(job.data)
    talks = talks[:: _TINY_EVERY if job.tiny else 1]
    heads = fit([one for one in talks if not one.held])
    save_heads(job.models / HEADS.name, heads)
    for kind in dict.fromkeys(one.kind for one in talks if one.held):
        held = [one for one in talks if one.held and one.kind == kind]
        click.echo("\n".join(measure(kind, held, heads)))


def measure(name: str, talks: Sequence[Talk], heads: Heads) -> Iterator[str]:
    """How often the evidence comes first in the search, with each way to use the history."""
    firsts: Counter[str] = Counter()
    changed = 0
    for talk in talks:
        readings = standalone(talk.typed, talk.history, talk.search, heads)
        ways = {
            "no history": [talk.typed],
            "joined to the last question": [f"{talk.history[-1].question} {talk.typed}"],
            "our first reading": readings[:1],
            "any of our readings": readings,
        }
        changed += readings[0] != talk.typed
        for way, questions in ways.items():
            firsts[way] += any(talk.rank(question) == 1 for question in questions)
    yield f"{name}: {len(talks)} turns, {changed} rewritten. Evidence first:"
    yield from (f"  {count / len(talks):6.1%}  {way}" for way, count in firsts.items())
