import numpy as np
import paddle
import pytest

from model.export.convert import probe_batch
from model.networks.base import Sizes
from model.networks.hierarchical import Hierarchical, HierarchicalSettings
from model.saving import set_weights, weights_of


def test_the_pytorch_twin_saves_weights_that_give_its_logits_in_paddle(tmp_path):
    torch = pytest.importorskip("torch", reason="needs the test extra")
    from safetensors.numpy import load_file

    from benchmarks.twin import Twin

    torch.manual_seed(0)
    generator, sizes = np.random.default_rng(0), Sizes(20, 6, 30, 4, 5)
    settings = dict(hidden_size=5, dropout=0.2, narrow=True, encoder_layers=1, highway_layers=1)  # noqa: C408
    tables = (generator.normal(size=shape).astype(np.float32) for shape in ((20, 6), (30, 4)))
    twin = Twin(*tables, sizes.features, settings).eval()
    twin.save(tmp_path)

    network = Hierarchical(HierarchicalSettings(**settings), sizes)
    weights = load_file(tmp_path / "weights.safetensors")
    assert weights.keys() == weights_of(network).keys()
    set_weights(network, weights)
    network.eval()
    batch = probe_batch(sizes)
    real = np.arange(61) < batch["passage_lengths"][:, None]
    with paddle.no_grad():
        for ours, theirs in zip(network.run(batch), twin.graph(batch), strict=True):
            np.testing.assert_allclose(ours.numpy()[real], theirs[real], atol=1e-5)
