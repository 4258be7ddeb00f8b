import numpy as np
import paddle
import pytest

from dureader.extractors.spans.decode import normalise
from dureader.extractors.spans.runtime import Runtime
from model.span.loss import log_probabilities, side_losses, span_loss
from preprocess.config import TrainSettings
from preprocess.labels.locate import SpanLabel
from tests.model.networks.test_hierarchical import random_examples, tiny_network

# Position 0 is "no answer", then come passages of two and three words.
EXAMPLES = random_examples([(1, [2, 3])])
START, END = [0.1, 0.1, 0.1, 0.4, 0.2, 0.1], [0.2, 0.1, 0.3, 0.05, 0.1, 0.25]
LABELS = [SpanLabel(1, 0, 3, 0.9), SpanLabel(0, 1, 2, 0.3)]


def loss(labels, start=START, end=END, **settings):
    start, end = (paddle.to_tensor([p]).clip(min=1e-20).log() for p in (start, end))
    return float(span_loss(start, end, EXAMPLES, [labels], TrainSettings(**settings)))


def test_the_loss_is_that_of_the_best_label():
    assert loss(LABELS) == pytest.approx(-np.log(0.4 * 0.25))


def test_all_references_count_by_their_quality():
    expected = -0.75 * np.log(0.4 * 0.25) - 0.25 * np.log(0.1 * 0.3)
    assert loss(LABELS, references="all") == pytest.approx(expected)


def test_a_question_without_labels_trains_no_answer():
    assert loss([], risk_weight=1) == pytest.approx(-np.log(0.1 * 0.2))


@pytest.mark.parametrize(
    ("start", "end", "reward"),
    [
        ([0, 0, 0, 1, 0, 0], [0, 0, 0, 0, 0, 1], 0.9),
        ([0, 1, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0], 0),
        # Half the chance goes to the label's first word alone.
        ([0, 0, 0, 1, 0, 0], [0, 0, 0, 0.5, 0, 0.5], 0.45 + 0.45 * 2.44 / (1 + 1.44 * 3)),
        # A span from one passage into the next does not compete.
        ([0, 0.9, 0, 0.1, 0, 0], [0, 0, 0, 0, 0, 1], 0.9),
    ],
)
def test_risk_is_one_less_the_expected_overlap(start, end, reward):
    start, end = np.float32(start).tolist(), np.float32(end).tolist()
    risk = loss(LABELS, start, end, risk_weight=2) - loss(LABELS, start, end)
    assert risk == pytest.approx(2 * (1 - reward), abs=1e-4)


@pytest.mark.parametrize(("name", "weight"), [("ranking", 0.25), ("verification", 0.5)])
def test_a_passages_own_loss_is_a_softmax_over_passages_whatever_their_lengths(name, weight):
    scores = {name: paddle.to_tensor([[9.0, 1, 1, 2, 2, 2]])}
    expected = -weight * np.log(np.exp(2) / (np.exp(1) + np.exp(2)))
    assert float(side_losses(scores, EXAMPLES, [LABELS])) == pytest.approx(expected)
    assert float(side_losses(scores, EXAMPLES, [[]])) == 0


def test_the_content_loss_is_the_mean_over_words_of_lying_in_the_answer():
    inside = np.array([[0.5, 0.1, 0.2, 0.6, 0.7, 0.8]], np.float32)
    logits = {"content": paddle.to_tensor(np.log(inside / (1 - inside)))}
    expected = -0.5 * np.log([0.9, 0.8, 0.6, 0.7, 0.8]).mean()
    assert float(side_losses(logits, EXAMPLES, [LABELS])) == pytest.approx(expected)


@pytest.mark.parametrize("switch", ["ranking", "verification"])
def test_a_passage_score_moves_the_answer_but_only_its_own_loss_trains_it(switch):
    network = tiny_network(summary=False, **{switch: True})
    score = getattr(network.hierarchy, switch).score.weight
    network.train()
    start, end, side = log_probabilities(network, EXAMPLES, False)
    span_loss(start, end, EXAMPLES, [LABELS], TrainSettings()).backward()
    assert score.grad is None
    network.eval()
    before = log_probabilities(network, EXAMPLES, False)[0].numpy()[0]
    score.set_value(np.zeros(score.shape, np.float32))
    moved = before - log_probabilities(network, EXAMPLES, False)[0].numpy()[0]
    assert switch in side
    assert abs(moved[1] - moved[3]) > 1e-4
    np.testing.assert_allclose(moved[1:], moved[[1, 1, 3, 3, 3]], atol=1e-5)


@pytest.mark.parametrize("null_answer", [False, True])
@pytest.mark.parametrize("across", [False, True])
def test_training_and_answering_compute_the_same_probabilities(across, null_answer):
    network = tiny_network(across_documents=across)
    examples = random_examples([(2, [3, 300, 1]), (4, [7]), (1, [290, 2])])
    starts, ends = (p.exp().numpy() for p in log_probabilities(network, examples, null_answer)[:2])
    runtime = Runtime(lambda batch: [x.numpy() for x in network.run(batch)], across)
    for start, end, logits in zip(starts, ends, runtime(examples), strict=True):
        served = normalise([], logits)
        for trained, parts in ((start, served.starts), (end, served.ends)):
            expected = np.concatenate(parts)
            np.testing.assert_allclose(
                trained[1 : 1 + len(expected)] / (1 - trained[0]), expected, rtol=1e-3
            )
            assert trained[1 + len(expected) :].sum() < 1e-20
        odds = np.sqrt(start[0] / (1 - start[0]) * end[0] / (1 - end[0]))
        assert odds == pytest.approx(np.exp(served.null_logit) if null_answer else 0, rel=1e-3)
