"""A price that the reader has found, times the amount that the question asks about."""

import re
from dataclasses import replace

from dureader.answering.candidates import Candidate
from dureader.answering.parts import arithmetic
from dureader.answering.parts.frames import PER
from dureader.answering.parts.several import Ask, figure_for, value_of
from dureader.answering.parts.splitting import MAX_QUESTIONS, purchases
from dureader.answering.parts.whole import Whole, passage_text
from dureader.query.parse import Query
from dureader.records import THRESHOLD
from dureader.text.clean import fold
from dureader.text.quantities import quantities

_BAND = re.compile(r"（[^（）]*）")
_BUYS = re.compile("[买购订租吃来点]")


def is_banded(query: Query) -> bool:
    """Whether a band has taken the place of the user's number. `shown` then has both."""
    return query.shown not in ("", query.text)


def counts_out(query: Query, best: Candidate) -> bool:
    """Whether the question has an amount above one that the best passage does not state itself."""
    question, said = _typed(query), passage_text(best)
    amounts = (one for one in quantities(question) if one.value != 1 and "单价" not in question)
    return not all(arithmetic.states(said, question, one) for one in amounts)


def is_rate(query: Query, best: Candidate) -> bool:
    """出差5天补多少 is worded as a plain question, but 每天100元 makes it a product."""
    asked = arithmetic.amounts(question := _typed(query))
    if not asked or not re.search("多少钱?\\W*$|多少元|几[块元]", question):
        return False
    text = _around(best)
    is_per = "单价" in text and any(map(arithmetic.is_count, asked))
    return "元" in text and (is_per or any(one.unit in PER.findall(text) for one in asked))


def price_each(query: Query, best: Candidate, ask: Ask) -> Whole | None:
    """Asks the price of one of each thing that is bought, multiplies, and adds."""
    if len(orders := purchases(_typed(query))) > MAX_QUESTIONS or not counts_out(query, best):
        return None
    whole = arithmetic.bill([_priced(query, one, best, ask) for one in orders])
    # An unsure total is refused, but a sentence that states the price may still be shown.
    is_kept = whole and (whole.chance >= THRESHOLD or best.is_short)
    return replace(whole, extends=is_banded(query)) if whole and is_kept else None


def _priced(query: Query, order: str, best: Candidate, ask: Ask) -> Whole | None:
    if not (count := arithmetic.count_in(order, passage_text(best))):
        return None
    asked = re.sub("[一总]共", "", order[: count.start] + order[count.end :])
    asked = query.text if is_banded(query) else asked  # The band picks the price.
    if not (
        found := (best, best)
        if best.is_short and is_banded(query)
        else figure_for(query, asked, ask)
    ):
        return None
    quote, phrase = found
    if not (price := value_of(phrase)) or price.dimension != "yuan":
        return None
    clauses = re.split("[;。]|,(?!\\d)", text := _around(phrase))
    clause = next((one for one in clauses if fold(phrase.text) in one), text)
    units = PER.findall(re.sub(r"(?<=元)一|一(?=\D\d)", "每", clause))
    # With no unit stated, a figure may be for them all, unless they are bought.
    if not units and ("单价" in text or (_BUYS.search(query.text) and not is_banded(query))):
        units = [""]
    computed = next(filter(None, (arithmetic.product(count, price, per) for per in units)), None)
    parts = [phrase if quote.is_short else quote]
    return Whole(parts, quote.score, computed, [computed.text]) if computed else None


def _typed(query: Query) -> str:
    return fold(_BAND.sub("", query.shown) if is_banded(query) else query.text)


def _around(phrase: Candidate) -> str:
    """The words beside a price that may say what it is for: a cell's are its column's heading."""
    if phrase.method == "cell":
        return fold(" ".join((*phrase.section[-1:], phrase.text)))
    return fold(phrase.document.text[max(phrase.start - 8, 0) : phrase.end + 4])
