"""The layers that we compute in a roundabout way, against the plain way."""

import numpy as np
import paddle
import pytest
from paddle.nn import functional

from dureader.errors import InputError
from dureader.extractors.spans.inputs import Example, Tokens
from model.networks import network_settings
from model.networks.base import Sizes
from model.networks.bidaf import CharacterCNN
from model.networks.drqa import Drqa, DrqaSettings
from model.networks.layers import Trilinear, seed_everything
from model.networks.match_lstm import Matching
from model.networks.qanet import FeedForward, Residual, SeparableConvolution
from preprocess.config import load_config


@pytest.fixture(autouse=True)
def seeded():
    seed_everything(0)


def assert_close(found, expected):
    np.testing.assert_allclose(found.numpy(), expected.numpy(), atol=1e-5)


def everything(x):
    return paddle.ones(x.shape[:2], "bool")


def test_trilinear_scores_each_pair():
    layer, read, asked = Trilinear(4), paddle.randn([1, 3, 4]), paddle.randn([1, 2, 4])
    weight = paddle.concat([layer.passage.weight[:, 0], layer.question.weight[:, 0], layer.product])
    expected = [weight.dot(paddle.concat([p, q, p * q])) for p in read[0] for q in asked[0]]
    assert_close(layer(read, asked).flatten(), paddle.stack(expected))


def test_the_character_cnn_is_a_convolution():
    layer, characters = CharacterCNN(4, 6), paddle.randn([1, 5, 3, 4])
    kernel = layer.kernel.weight.reshape([3, 4, 6]).transpose([2, 1, 0])
    windows = functional.conv1d(characters[0].transpose([0, 2, 1]), kernel, padding=1)
    assert_close(layer(characters)[0], functional.relu(windows.max(axis=2)))


def test_the_separable_convolution_is_one():
    layer, x = SeparableConvolution(4, 5), paddle.randn([2, 9, 4])
    kernel = layer.depthwise.T.unsqueeze(1)
    depthwise = functional.conv1d(x.transpose([0, 2, 1]), kernel, padding=2, groups=4)
    expected = functional.relu(layer.pointwise(depthwise.transpose([0, 2, 1])))
    assert_close(layer(x, everything(x)), expected)


def test_layer_dropout_skips_only_in_training_and_keeps_the_mean():
    layer, x = Residual(FeedForward(4), 4, dropout=0, skip=0.25), paddle.randn([1, 2, 4])
    changes = [layer(x, everything(x)) - x for _ in range(200)]
    kept = [change for change in changes if change.abs().max() > 0]
    assert 130 < len(kept) < 170
    layer.eval()
    assert_close(layer(x, everything(x)) - x, 0.75 * kept[0])


def test_matching_follows_its_equations_in_both_directions():
    layer, asked, read = Matching(6, 3), paddle.randn([1, 4, 6]), paddle.randn([1, 5, 6])
    found, _ = layer(asked, read, everything(asked), everything(read))
    for way, gates in enumerate([layer.forward_gates, layer.backward_gates]):
        lstm, recurrent = paddle.nn.LSTMCell(12, 3), layer.recurrent_gates[way]
        lstm.weight_ih.set_value(paddle.concat([gates.weight, recurrent[:6]]).numpy().T.copy())
        lstm.weight_hh.set_value(recurrent[6:].numpy().T.copy())
        for bias in (lstm.bias_ih, lstm.bias_hh):
            bias.set_value(paddle.zeros_like(bias))
        state = cell = paddle.zeros([1, 3])
        for i in reversed(range(5)) if way else range(5):
            own = layer.passage_key(read[:, i]) + layer.state_key(state)
            scores = layer.score(paddle.tanh(layer.question_key(asked[0]) + own))
            aligned = (functional.softmax(scores, axis=0) * asked[0]).sum(axis=0, keepdim=True)
            _, (state, cell) = lstm(paddle.concat([read[:, i], aligned], 1), (state, cell))
            assert_close(found[:, i, 3 * way : 3 * way + 3], state)


def test_drqa_tunes_only_the_commonest_question_words():
    network = Drqa(DrqaSettings(hidden_size=2, layers=1, tuned_words=2), Sizes(8, 3, 0, 1, 0))

    def text(*words):
        return Tokens(np.array(words), None, None)

    questions = [text(1, 1, 6, 3), text(1, 6, 3, 4), text(6)]
    network.survey(Example(question, [text(5, 5, 5, 5)]) for question in questions)
    network.tuning.offsets.weight.set_value(np.ones((3, 3), np.float32))
    moved = network.tuning(paddle.arange(8).unsqueeze(0)).numpy()[0].any(axis=1)
    assert np.flatnonzero(moved).tolist() == [3, 6]
    assert not network.embedding.words.weight.trainable


def test_qanet_refuses_heads_that_do_not_divide_its_width():
    with pytest.raises(InputError, match=r"multiple of model.heads \(8\)"):
        network_settings(load_config("qanet", ["model.hidden_size=20"]))
