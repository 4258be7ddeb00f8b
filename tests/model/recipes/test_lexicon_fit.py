"""The lexicon's recipe, on made-up words in which each asked word has one synonym."""

import numpy as np
import pytest

from dureader.documents import Document
from dureader.query.parse import parse_query
from dureader.retrieval import ranking
from dureader.retrieval.passages import Passage
from dureader.retrieval.postings import Postings
from model.recipes.lexicon import fit
from model.recipes.lexicon.marking import Marked
from model.recipes.lexicon.neighbours import NEAREST, Space
from model.recipes.lexicon.words import Words, word_keys

pytestmark = pytest.mark.filterwarnings("ignore:Sparse CSR")
COUNT = 500
ASKED, WRITTEN = ([chr(first + n) * 2 for n in range(COUNT)] for first in (0x3400, 0x3800))


def marked(numbers):
    """Each question also has a word that stands in the wrong passage."""
    texts = [f"{WRITTEN[n]}，{'可以' if n == numbers[0] else '否则'}" for n in numbers]
    passages = [Passage(Document(text), 0, len(text), (), (0, len(text))) for text in texts]
    questions = [f"{ASKED[n]} 可以" for n in numbers]
    return Marked(passages, questions, ["close"] * len(texts), np.eye(len(texts), dtype=bool))


@pytest.fixture(scope="module")
def weigher():
    draw = np.random.default_rng(0)
    meanings = draw.normal(size=(COUNT + 1, 384))
    vectors = np.concatenate([meanings[:COUNT], meanings])
    vectors += 0.2 * draw.normal(size=vectors.shape)
    texts = [*ASKED, *WRITTEN, "可以"]
    keys, every = word_keys(texts), np.ones(len(texts), bool)
    order = keys.argsort()
    words = Words([texts[n] for n in order], keys[order], 100 * every, every, every)
    return fit.fit(Space(words, vectors[order].astype(np.float32)), [marked(range(60))])


def searched(marked, table, monkeypatch):
    monkeypatch.setattr(ranking, "lexicon", lambda: table)
    ranker = ranking.Ranker(Postings.of(marked.passages), marked.passages.__getitem__, "bm25")
    return np.stack([ranker.scores(parse_query(question)) for question in marked.questions])


def test_what_is_learned_holds_for_words_that_no_question_had(weigher, monkeypatch):
    unseen = marked(range(100, 140))
    assert (unseen.ranks(searched(unseen, fit.tabulate(weigher), monkeypatch)) == 1).mean() > 0.9


def test_training_scores_as_the_search_does(weigher, monkeypatch):
    monkeypatch.setattr(fit, "_MIN_STRENGTH", 0)
    monkeypatch.setattr(fit, "_MAX_NEIGHBOURS", NEAREST)
    questions = marked(range(50, 70))
    wanted = fit.CollectionScorer(questions, weigher.space).scores(weigher).detach().numpy()
    assert searched(questions, fit.tabulate(weigher), monkeypatch) == pytest.approx(
        wanted, abs=0.06
    )
