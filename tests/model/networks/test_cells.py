import numpy as np
import paddle
import pytest
from paddle import nn

from model.networks.cells import LSTM, SRU, doubling_scan
from model.networks.layers import seed_everything
from model.networks.scans import LinearScan

LENGTHS = [7, 1, 4]


def random(*shape):
    x = paddle.randn(shape)
    x.stop_gradient = False
    return x


def assert_same_values_and_gradients(first, second, tensors):
    found = []
    for compute in (first, second):
        seed_everything(1)
        y = compute()
        (y * paddle.randn(y.shape)).sum().backward()
        found.append([y.numpy(), *(tensor.grad.numpy() for tensor in tensors)])
        for tensor in tensors:
            tensor.clear_gradient()
    for ours, theirs in zip(*found, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("directions", [1, 2])
@pytest.mark.parametrize("spread", [1, 30])
def test_the_compiled_lstm_is_paddles(directions, spread):
    seed_everything(0)
    lstm, x, lengths = LSTM(6, 5, directions), random(3, 7, 6), paddle.to_tensor(LENGTHS)
    assert_same_values_and_gradients(
        lambda: lstm(spread * x, lengths),
        lambda: nn.LSTM.forward(lstm, spread * x, None, lengths)[0],
        [x, *lstm.parameters()],
    )


@pytest.mark.parametrize("length", [2, 8, 11])
def test_the_scan_of_graphs_and_gpus_is_the_compiled_one(length):
    seed_everything(0)
    kept, added = random(2, length, 3), random(2, length, 3)
    assert_same_values_and_gradients(
        lambda: LinearScan.apply(kept.sigmoid(), added),
        lambda: doubling_scan(kept.sigmoid(), added),
        [kept, added],
    )


def test_the_sru_follows_its_equations_in_each_direction():
    seed_everything(0)
    sru, x = SRU(6, 2), random(3, 7, 6)
    found = sru(x, paddle.to_tensor(LENGTHS)).numpy()
    f, r = (gate(x).sigmoid().numpy() for gate in (sru.forget, sru.reset))
    new, skip = sru.new(x).numpy(), sru.skip(x).numpy()
    expected = np.zeros_like(found)
    for n, length in enumerate(LENGTHS):
        for half, order in ((slice(2), range(length)), (slice(2, 4), reversed(range(length)))):
            cell = 0
            for t in order:
                at = n, t, half
                cell = f[at] * cell + (1 - f[at]) * new[at]
                expected[at] = r[at] * np.tanh(cell) + (1 - r[at]) * skip[at]
    np.testing.assert_allclose(found, expected, atol=1e-5)
