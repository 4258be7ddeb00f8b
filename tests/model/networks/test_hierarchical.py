import numpy as np
import paddle
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from paddle.nn import functional

from dureader.extractors.spans.inputs import Example, Row, Tokens, collate
from model.networks.base import Sizes
from model.networks.hierarchical import Fragment, Hierarchical, HierarchicalSettings
from model.networks.layers import Dropout, seed_everything
from model.span.loss import log_probabilities

SIZES = Sizes(words=20, word_size=6, characters=9, character_size=2, features=3)
SWITCHES = [
    {},
    {"fragment": False},
    {"summary": False},
    {"fragment": False, "summary": False},
    {"narrow": True},
    {"across_documents": True},
]


def scramble(layer):
    """Biases start at zero, where they would hide what leaks from the padding."""
    generator = np.random.default_rng(0)
    for parameter in layer.parameters():
        parameter.set_value(0.4 * generator.standard_normal(parameter.shape, np.float32))
    layer.eval()
    return layer


def tiny_network(**switches):
    return scramble(Hierarchical(HierarchicalSettings(hidden_size=3, **switches), SIZES))


def random_examples(lengths):
    """`lengths` has, for each question, its own length and its passages'."""
    generator = np.random.default_rng(1)

    def tokens(n):
        shapes = {SIZES.words: n, SIZES.characters: (n, 3), 256: (n, SIZES.features)}
        return Tokens(*(generator.integers(1, top, shape) for top, shape in shapes.items()))

    return [Example(tokens(asked), [tokens(n) for n in own]) for asked, own in lengths]


@pytest.fixture(scope="module", params=SWITCHES, ids=str)
def network(request):
    return tiny_network(**request.param)


questions = st.tuples(st.integers(1, 5), st.lists(st.integers(1, 9), min_size=1, max_size=3))


@settings(max_examples=8)
@given(lengths=st.lists(questions, min_size=2, max_size=3))
@example(lengths=[(n, [n]) for n in range(1, 9)])
def test_padding_and_batch_change_no_logit(network, lengths):
    examples = random_examples(lengths)
    rows = [Row(e, p) for e, (_, own) in enumerate(lengths) for p in range(len(own))]
    batch = collate(examples, rows)
    for text in ("question", "passage"):
        padding = batch[f"{text}_words"] == 0
        batch[f"{text}_words"][padding], batch[f"{text}_features"][padding] = 7, 1
    together = [output.numpy() for output in network.run(batch)]
    for i, row in enumerate(rows):
        own = [other for other in rows if other[0] == row[0]] if network.whole_questions else [row]
        alone = [output.numpy()[own.index(row)] for output in network.run(collate(examples, own))]
        q, p = lengths[row.example][0], lengths[row.example][1][row.passage]
        np.testing.assert_allclose(together[0][i, :p], alone[0][:p], atol=2e-5)
        np.testing.assert_allclose(together[1][i, :p], alone[1][:p], atol=2e-5)
        np.testing.assert_allclose(together[2][i, :p, :q], alone[2][:p], atol=2e-5)


def test_the_question_reaches_the_output(network):
    first, second = random_examples([(3, [5, 4]), (3, [])])
    examples = [first, Example(second.question, first.passages)]
    start = log_probabilities(network, examples, null_answer=False)[0].numpy()
    assert np.abs(start[0] - start[1])[1:].max() > 1e-4


@pytest.mark.parametrize("across", [False, True])
def test_passages_see_each_other_only_across_documents(across):
    network, examples = tiny_network(across_documents=across), random_examples([(3, [5, 5, 5])])
    beside = [network.run(collate(examples, [Row(0, 0), Row(0, p)]))[0][0] for p in (1, 2)]
    assert np.allclose(*beside, atol=1e-6) != across


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5, 6, 7, 8, 33])
def test_the_fragment_layer_is_a_convolution_and_its_transpose(length):
    width = 5
    layer = scramble(Fragment(width, highway_layers=2))
    mixed = paddle.to_tensor(
        np.random.default_rng(2).standard_normal((2, length, width), "float32")
    )
    down = paddle.nn.Conv1D(width, width, kernel_size=4, stride=2)
    taps = np.concatenate([layer.from_left.weight, layer.from_right.weight])
    down.weight.set_value(taps.reshape(4, width, width).transpose(2, 1, 0).copy())
    down.bias.set_value(layer.from_left.bias)
    up = paddle.nn.Conv1DTranspose(width, width, kernel_size=4, stride=2)
    taps = np.concatenate([layer.to_left.weight, layer.to_right.weight], axis=1)
    up.weight.set_value(taps.reshape(width, 4, width).transpose(0, 2, 1).copy())
    up.bias.set_value(layer.bias)
    filler = max(4, length + length % 2) - length
    filled = functional.pad(mixed.transpose([0, 2, 1]), [0, filler], data_format="NCL")
    windows = layer.highways(down(filled).transpose([0, 2, 1])).transpose([0, 2, 1])
    expected = up(windows).transpose([0, 2, 1])[:, :length] + mixed
    found = layer(mixed, paddle.ones([2, length], "bool"), paddle.to_tensor([length] * 2))
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_dropout_drops_its_share_keeps_the_mean_and_follows_the_seed():
    def dropped(*seed):
        seed_everything(*seed)
        return Dropout(0.2)(paddle.ones([200, 200])).numpy()

    assert (dropped(1) == 0).mean() == pytest.approx(0.2, abs=0.01)
    assert dropped(1).mean() == pytest.approx(1, abs=0.02)
    assert (dropped(1, 5) == dropped(1, 5)).all()
    assert (dropped(1, 5) != dropped(1, 6)).any()
