"""The inverted index: for each term, the passages that hold it.

It holds counts and no weights, which depend on the whole collection. So the postings of some
passages can be dropped or added without touching the rest, and the result is that of a new build.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dureader.documents import Kind
from dureader.retrieval.passages import Passage
from dureader.retrieval.terms import KEY_BITS, Tokens, ranges, spelt_keys
from dureader.text.clean import display
from dureader.text.numbering import ARTICLE_NUMBER, article_key

LENGTH_BITS, COUNT_BITS = 10, 6
_BATCH = 200_000  # Characters. The work arrays take about 150 bytes for each.
_CHUNK = 1 << 18  # Postings that are moved at a time.
_PASSAGE_BITS = np.uint64(64 - KEY_BITS)


@dataclass(frozen=True)
class Postings:
    """A posting says that one passage holds one term. Passages are known by their numbers."""

    terms: np.ndarray
    """The terms' hashes, called keys, sorted."""
    bounds: np.ndarray
    """Term `t` has the postings from `bounds[t]` up to `bounds[t + 1]`, in no fixed order."""
    passages: np.ndarray
    """For each posting, its passage."""
    shapes: np.ndarray
    """For each posting, the term's frequency and the passage's length, packed into 16 bits."""
    lengths: np.ndarray
    """Each passage's length in tokens."""

    @classmethod
    def of(cls, passages: Iterable[Passage]) -> "Postings":
        """Index passages, which are numbered from 0 as they come."""
        parts, total = [], 0
        for texts, articles in _batches(passages):
            parts.append((_invert(texts, articles), np.arange(total, total + len(texts))))
            total += len(texts)
        return cls.merge(parts)

    @classmethod
    def merge(cls, parts: Sequence[tuple["Postings", np.ndarray]]) -> "Postings":
        """Join indexes. Each comes with its passages' new numbers, in which -1 drops one."""
        total = sum(int((numbers >= 0).sum()) for _, numbers in parts)
        for part, numbers in parts:
            if np.array_equal(numbers, np.arange(total)):
                return part
        counts = [part._counts(numbers >= 0) for part, numbers in parts]
        terms = np.concatenate([p.terms[c > 0] for (p, _), c in zip(parts, counts, strict=True)])
        terms.sort()
        terms = terms[_run_starts(terms)]
        bounds = np.zeros(len(terms) + 1, np.int64)
        places = []
        for (part, _), count in zip(parts, counts, strict=True):
            places.append(terms.searchsorted(part.terms).astype(np.int32))
            bounds[1:][places[-1][count > 0]] += count[count > 0]
        free = np.cumsum(bounds, out=bounds).copy()
        passages, shapes = np.empty(bounds[-1], np.int32), np.empty(bounds[-1], np.uint16)
        lengths = np.empty(total, np.uint16)
        for (part, numbers), count, place in zip(parts, counts, places, strict=True):
            lengths[numbers[numbers >= 0]] = part.lengths[numbers >= 0]
            for some, span in part._chunks():
                renumbered = numbers.take(part.passages[span])
                kept, to = renumbered >= 0, ranges(free[place[some]], count[some])
                passages[to], shapes[to] = renumbered[kept], part.shapes[span][kept]
            free[place[count > 0]] += count[count > 0]
        return cls(terms, bounds, passages, shapes, lengths)

    def spans(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each key, where its postings start and how many it has: 0 for an unknown key."""
        places = self.terms.searchsorted(keys)
        held = self.terms.take(places, mode="clip") == keys if len(self.terms) else False
        starts = self.bounds[places]
        return starts, self.bounds[places + held] - starts

    def in_article(self, article: str | None) -> np.ndarray:
        """The passages of every article with this `article_key`, in order."""
        if article is None:
            return self.passages[:0]
        (start,), (count,) = self.spans(_article_keys([article]))
        return np.sort(self.passages[start : start + count])

    def _counts(self, kept: np.ndarray) -> np.ndarray:
        """How many of the `kept` passages hold each term."""
        counts = np.diff(self.bounds).astype(np.int32)
        if not kept.all():
            for some, span in self._chunks():
                firsts = self.bounds[some] - span.start
                counts[some] = np.add.reduceat(kept.take(self.passages[span]), firsts, dtype="i4")
        return counts

    def _chunks(self) -> Iterator[tuple[slice, slice]]:
        """Slices of `terms` with their slices of postings, small enough to work on at once."""
        cuts = self.bounds.searchsorted(np.arange(0, len(self.passages), _CHUNK)).tolist()
        for first, stop in zip(cuts, [*cuts[1:], len(self.terms)], strict=False):
            if first < stop:
                yield slice(first, stop), slice(self.bounds[first], self.bounds[stop])


def _batches(passages: Iterable[Passage]) -> Iterator[tuple[list[str], list[tuple[int, str]]]]:
    """One or more batches: passages' texts, and pairs of a position among them and an article."""
    texts: list[str] = []
    articles: list[tuple[int, str]] = []
    size = 0
    for passage in passages:
        if size > _BATCH:
            yield texts, articles
            texts, articles, size = [], [], 0
        articles += [(len(texts), article) for article in articles_of(passage)]
        texts.append(display(passage.searchable))
        size += len(texts[-1]) + 1
    yield texts, articles


def articles_of(passage: Passage) -> Iterator[str]:
    """The keys of the articles that a passage lies in: its own, and headings such as 第十条."""
    labels = [found[0] for found in map(ARTICLE_NUMBER.match, passage.section) if found]
    if passage.kind == Kind.ARTICLE:
        labels.append(passage.article or "")
    return filter(None, map(article_key, labels))


def _article_keys(articles: Sequence[str]) -> np.ndarray:
    return spelt_keys([f"§{article}" for article in articles])


def _invert(texts: list[str], articles: list[tuple[int, str]]) -> Postings:
    tokens = Tokens("\n".join(texts))
    sizes = np.array([len(text) + 1 for text in texts], np.intp)
    owners = np.repeat(np.arange(len(texts), dtype=np.uint64), sizes)
    kinds = [tokens.grams(1), tokens.grams(2), tokens.codes()]
    cells = [keys << _PASSAGE_BITS | owners[starts] for keys, starts in kinds]
    holders = np.array([number for number, _ in articles], np.uint64)
    cells.append(_article_keys([key for _, key in articles]) << _PASSAGE_BITS | holders)
    every = np.concatenate(cells)
    every.sort()
    firsts = _run_starts(every)
    counts, unique = np.diff(firsts, append=len(every)), every[firsts]
    keys = unique >> _PASSAGE_BITS
    passages = (unique - (keys << _PASSAGE_BITS)).astype(np.int32)
    lengths = np.diff(kinds[0].starts.searchsorted(sizes.cumsum()), prepend=0)
    lengths = lengths.clip(max=(1 << LENGTH_BITS) - 1).astype(np.uint16)
    shapes = counts.clip(max=(1 << COUNT_BITS) - 1).astype(np.uint16) << LENGTH_BITS
    bounds = _run_starts(keys)
    return Postings(
        keys[bounds], np.append(bounds, len(keys)), passages, shapes | lengths[passages], lengths
    )


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.append(len(ordered) > 0, ordered[1:] != ordered[:-1]))
