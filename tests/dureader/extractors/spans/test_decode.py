import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader.extractors.spans.decode import Logits, best_spans, normalise
from dureader.extractors.spans.inputs import Example, Tokens
from dureader.extractors.spans.runtime import Runtime
from dureader.extractors.spans.windows import Window


def distribution(*pairs):
    """Window `d` has the start and end logits `pairs[d]`, and begins at word 10."""
    passages = [Window(d, 10, 10 + len(start)) for d, (start, _) in enumerate(pairs)]
    return normalise(passages, [Logits(np.array(s), np.array(e), None) for s, e in pairs])


def best(*pairs, max_words=9):
    return next(best_spans(distribution(*pairs), max_words))[:3]


def test_a_span_does_not_end_before_it_starts():
    assert best(([0, 0, 9, 0], [9, 0, 0, 3])) == (0, 12, 14)


def test_a_span_does_not_cross_passages():
    assert best(([0, 9], [0, 0]), ([1, 0], [0, 9])) == (1, 10, 12)


def test_a_span_is_no_longer_than_the_limit():
    logits = ([9, 0, 0, 0], [0, 2, 0, 8])
    assert best(logits, max_words=4) == (0, 10, 14)
    assert best(logits, max_words=3) == (0, 10, 12)


def test_a_peak_in_the_padding_is_cut_off():
    def tokens(length):
        return Tokens(np.ones(length), np.zeros((length, 0)), np.zeros((length, 0)))

    def graph(batch):
        logits = np.where(batch["passage_words"] == 0, 99.0, 0.0)
        return logits, logits, logits[:, :, None]

    [found] = Runtime(graph)([Example(tokens(1), [tokens(1), tokens(3)])])
    assert [logits.start.tolist() for logits in found] == [[0], [0, 0, 0]]


logit = st.floats(-30, 30)


@given(
    st.lists(st.lists(st.tuples(logit, logit), min_size=1, max_size=7), min_size=1, max_size=3),
    st.integers(1, 8),
)
def test_spans_are_legal_ranked_and_led_by_the_best_of_all(passages, max_words):
    found = distribution(*(tuple(zip(*passage, strict=True)) for passage in passages))
    legal = {
        (d, 10 + i, 11 + j): start[i] * end[j]
        for d, (start, end) in enumerate(zip(found.starts, found.ends, strict=True))
        for i in range(len(start))
        for j in range(i, min(i + max_words, len(start)))
    }
    spans = list(best_spans(found, max_words))
    scores = [span.score for span in spans]
    assert scores == [legal[span[:3]] for span in spans] == sorted(scores, reverse=True)
    assert scores[0] == max(legal.values())
    assert len({span[:3] for span in spans}) == len(spans)
    assert np.concatenate(found.starts).sum() == pytest.approx(1)


def test_no_answer_grows_likelier_as_all_logits_fall():
    assert distribution(([0.0], [0.0])).null_logit == 0
    assert distribution(([-3.0], [-5.0])).null_logit == 4
