"""Learns how much each word of a question counts, and how much each neighbour stands for it.

Two small networks see what kind of word or pair it is, so their weights reach words that no
question had. They are trained through the search's own sum, to rank the evidence first.
"""

import numpy as np
import torch
from torch import nn
from tqdm import trange

from dureader.query.terms import topic
from dureader.retrieval.lexicon import UNIT, Lexicon, places_of, words_in
from dureader.retrieval.postings import Postings
from dureader.retrieval.ranking import Ranker
from dureader.retrieval.terms import Tokens, ranges
from model.recipes.lexicon.marking import Marked
from model.recipes.lexicon.neighbours import Space

_STEPS, _HIDDEN = 40, 16
_DIRECTION_DECAY, _WORD_DECAY = 300.0, 2.0
_QUESTION_WEIGHTS = {"paraphrase": 1.5, "real": 0.5}  # STARD's real questions are all on law.
_MIN_STRENGTH = 0.3
_MAX_NEIGHBOURS, _RARE_NEIGHBOURS = 32, 5  # Most words are rare, and would make most of the file.
_CHUNK = 1024


class Weigher(nn.Module):
    def __init__(self, space: Space) -> None:
        super().__init__()
        self.space = space
        pair_features = space.nearest(torch.tensor([0]))[1].shape[-1]
        self.word, self.pair = (
            nn.Sequential(nn.Linear(width, _HIDDEN), nn.Tanh(), nn.Linear(_HIDDEN, 1))
            for width in (space.features.shape[1], pair_features)
        )
        # One each for a word that is matched as it is, that has a neighbour, and that is one.
        self.directions = nn.Parameter(torch.zeros(space.directions.shape[1], 3))
        self.own = nn.Parameter(torch.zeros(len(space.features), 2))
        self.unknown = nn.Parameter(torch.zeros(2))
        self.sharpness = nn.Parameter(torch.tensor(-0.5))

    def weights(self, words: torch.Tensor) -> torch.Tensor:
        """Positions -2 and -1 are an unknown token and an unknown pair."""
        known = self.word(self.space.features[words])[:, 0] + self.own[words, 0]
        known = known + self.space.directions[words] @ self.directions[:, 0]
        return 2 * torch.where(words < 0, self.unknown[words.clamp(max=0)], known).sigmoid()

    def strengths(
        self, words: torch.Tensor, neighbours: torch.Tensor, features: torch.Tensor
    ) -> torch.Tensor:
        leaning = self.space.directions @ self.directions[:, 1:]
        logits = self.pair(features)[..., 0] + self.own[words, 1]
        return 2 * (logits + leaning[words, 0] + leaning[neighbours, 1] - 2).sigmoid()


class CollectionScorer:
    """One collection's questions, scored as `Ranker` scores them but for codes and articles."""

    def __init__(self, marked: Marked, space: Space) -> None:
        self._postings = Postings.of(marked.passages)
        self._ranker = Ranker(self._postings, marked.passages.__getitem__, "bm25")
        self._right = torch.from_numpy(marked.right)
        self._shares = torch.tensor([_QUESTION_WEIGHTS.get(kind, 1.0) for kind in marked.kinds])
        keys, asked = space.words.keys, [Tokens(topic(text)) for text in marked.questions]

        pairs = [one.grams(2).keys for one in asked]
        every = [np.append(one.grams(1).keys, two) for one, two in zip(asked, pairs, strict=True)]
        terms, self._term_uses = _uses(every)
        places = places_of(keys, terms)
        unknown = np.isin(terms, np.concatenate(pairs)) - 2
        self._terms = torch.from_numpy(np.where(places < 0, unknown, places))
        rows, passages, values = self._hits(terms)
        self._literal = torch.zeros(len(terms), len(marked.passages))
        self._literal[rows, passages] = values * self._idf(terms)[rows]

        words, self._word_uses = _uses([words_in(keys, one) for one in asked])
        parts = [space.nearest(part) for part in torch.from_numpy(words).split(_CHUNK)]
        found, features = (torch.cat(part) for part in zip(*parts, strict=True))
        present = self._postings.spans(keys[found.numpy()])[1] > 0
        sources = np.nonzero(present)[0]
        self._pairs = torch.from_numpy(words[sources]), found[present], features[present]
        targets = keys[found[present].numpy()]
        self._rows, passages, values = self._hits(targets)
        idf = torch.minimum(self._idf(targets), self._idf(keys[words[sources]]))
        self._values = values * idf[self._rows]
        self._cells = torch.from_numpy(sources)[self._rows] * len(marked.passages) + passages

    def scores(self, weigher: Weigher) -> torch.Tensor:
        """[questions, passages]"""
        scores = self._term_uses @ (self._literal * weigher.weights(self._terms)[:, None])
        values = weigher.strengths(*self._pairs)[self._rows] * self._values
        best = torch.zeros(self._word_uses.shape[1] * scores.shape[1])
        best = best.scatter_reduce(0, self._cells, values, "amax").view(-1, scores.shape[1])
        return scores + self._word_uses @ best

    def loss(self, weigher: Weigher) -> torch.Tensor:
        scores = self.scores(weigher) * weigher.sharpness.exp()
        right = scores.masked_fill(~self._right, -1e4)
        return (scores.logsumexp(1) - right.logsumexp(1)) @ self._shares

    def _idf(self, keys: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(self._ranker.idf(self._postings.spans(keys)[1])).float()

    def _hits(self, keys: np.ndarray) -> tuple[torch.Tensor, ...]:
        """For each posting of the keys: which key, its passage, and its weight before idf."""
        starts, counts = self._postings.spans(keys)
        rows = ranges(starts, counts)
        passages = self._postings.passages[rows].astype(np.intp)
        values = self._ranker.by_shape[self._postings.shapes[rows]]
        return tuple(map(torch.from_numpy, (np.arange(len(keys)).repeat(counts), passages, values)))


def _uses(rows: list[np.ndarray]) -> tuple[np.ndarray, torch.Tensor]:
    """The distinct values, and a sparse matrix of which row has which."""
    rows = [np.unique(row) for row in rows]
    values, columns = np.unique(np.concatenate(rows), return_inverse=True)
    bounds = torch.tensor([0, *map(len, rows)]).cumsum(0)
    ones = torch.ones(len(columns))
    return values, torch.sparse_csr_tensor(
        bounds, torch.from_numpy(columns), ones, (len(rows), len(values)), check_invariants=True
    )


def fit(space: Space, collections: list[Marked]) -> Weigher:
    torch.manual_seed(0)
    weigher, scorers = Weigher(space), [CollectionScorer(marked, space) for marked in collections]
    others = [one for one in weigher.parameters() if one is not weigher.directions]
    groups = [{"params": others}, {"params": [weigher.directions], "lr": 0.005}]
    optimiser = torch.optim.Adam(groups, lr=0.04, betas=(0.8, 0.95))
    decay = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min(1, 2 - 2 * n / _STEPS))
    for _ in trange(_STEPS, desc="Fitting", disable=None, leave=False):
        optimiser.zero_grad()
        for scorer in scorers:
            scorer.loss(weigher).backward()
        penalty = _DIRECTION_DECAY * weigher.directions.square().sum()
        (penalty + _WORD_DECAY * weigher.own.square().sum()).backward()
        optimiser.step()
        decay.step()
    return weigher


@torch.no_grad()
def tabulate(weigher: Weigher) -> Lexicon:
    """What the networks say of every word and of its strongest neighbours."""
    keys, every = weigher.space.words.keys, torch.arange(len(weigher.own))
    neighbours, strengths, counts = [], [], []
    for words in every.split(_CHUNK):
        found, features = weigher.space.nearest(words)
        values, places = weigher.strengths(words[:, None], found, features).topk(_MAX_NEIGHBOURS)
        kept = values >= _MIN_STRENGTH
        kept[:, _RARE_NEIGHBOURS:] &= torch.from_numpy(weigher.space.words.is_common)[words, None]
        neighbours.append(found.gather(1, places)[kept])
        strengths.append(values[kept])
        counts.append(kept.sum(1))
    targets, positions = torch.cat(neighbours).unique(return_inverse=True)
    assert len(targets) <= 1 << 16, "a neighbour is stored in 16 bits"
    return Lexicon(
        keys,
        _bytes(weigher.weights(every)),
        _bytes(weigher.weights(torch.tensor([-2, -1]))),
        np.append(0, torch.cat(counts).cumsum(0)).astype(np.int32),
        positions.numpy().astype(np.uint16),
        _bytes(torch.cat(strengths)),
        keys[targets.numpy()],
    )


def _bytes(weights: torch.Tensor) -> np.ndarray:
    return (weights * UNIT).round().clamp(1, 255).numpy().astype(np.uint8)
