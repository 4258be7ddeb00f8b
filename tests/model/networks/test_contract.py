"""What every trainable reader must do. Each starts from its own preset, shrunk by `CASES`."""

from types import SimpleNamespace

import numpy as np
import paddle
import pytest

from dureader import Reader
from dureader.data.questions import read_questions
from dureader.extractors.spans.runtime import load_runtime
from model.export.convert import export, probe_batch
from model.networks import NETWORKS, network_class
from model.networks.base import SpanNetwork
from model.networks.choosing import ChoiceRule
from model.saving import load_network
from model.training.loop import Trainer
from model.training.parallel import Group
from model.training.run import _open_task, resolved
from preprocess.config import load_config
from preprocess.options import resolve_config

COMMON = [
    *("vectors.method=random", "vectors.size=12", "vectors.character_size=4"),
    "vectors.min_count=1",
    *("train.threads=1", "train.device=cpu", "train.l2=0", "train.average=0"),
    *("train.learning_rate=0.02", "train.schedule=halve", "train.clip_norm=5"),
]
# With "no answer" in the softmax, a bias that moves all the logits alike has a gradient too.
SPAN = ["data.train={facts}", "reading.null_answer=true"]
HIERARCHY = ["model.hidden_size=8", "model.highway_layers=1"]
BERT = [
    "model.pretrained={tiny_bert}",
    "reading.features=[exact_match]",
    "train.learning_rate=0.01",
]
CLOZE = ["data.train={cloze_file}", "model.hidden_size=8"]
# A key is a preset, then any switches that the case adds. A name in braces is a fixture.
CASES = {
    "hierarchical": [*SPAN, *HIERARCHY, "model.encoder_layers=1", "model.hidden_size=12"],
    "dureader": [*SPAN, *HIERARCHY, "model.encoder_layers=1", "train.warm_up=0"],
    "hierarchical+ranking+verification": [
        *(*SPAN, *HIERARCHY, "model.encoder_layers=1", "model.summary=false"),
        *("model.ranking=true", "model.verification=true"),
    ],
    "drqa+sru+elmo": [
        *(*SPAN, "model.hidden_size=6", "model.layers=1", "model.tuned_words=5", "model.cell=sru"),
        *("vectors.elmo_size=4", "vectors.elmo_updates=2"),
    ],
    "full_reader": [*SPAN, *HIERARCHY, "vectors.character_size=8"],
    "bidaf": [*SPAN, "model.hidden_size=8", "model.character_filters=4"],
    "match_lstm": [*SPAN, "model.hidden_size=12"],
    "drqa": [*SPAN, "model.hidden_size=6", "model.layers=2", "model.tuned_words=5"],
    "qanet": [
        *SPAN,
        *("model.hidden_size=12", "model.heads=2", "model.model_blocks=1", "model.layer_dropout=0"),
        *("model.embedding_convolutions=1", "model.model_convolutions=1", "model.model_kernel=3"),
        "train.learning_rate=0.01",
    ],
    "bert": [*SPAN, *BERT],
    "bert_hierarchical": [*SPAN, *BERT, *HIERARCHY, "model.layers=1"],
    "encoder": [
        *("data.train={facts}", "model.pretrained={tiny_bert}", "train.learning_rate=0.01"),
        *("model.frozen_layers=0", "model.distil=0"),
    ],
    "deep_lstm": CLOZE,
    "deep_lstm+sru": [*CLOZE, "model.cell=sru"],
    "feature_classifier": ["data.train={cloze_file}", "train.learning_rate=2"],
    "attentive": CLOZE,
    "impatient": CLOZE,
    "stanford_cloze": CLOZE,
    "stanford_choice": ["data.train={choice_file}", "model.hidden_size=8"],
}
STEPS = 60

TRAINABLE = [name for name, kind in NETWORKS.items() if not issubclass(kind, ChoiceRule)]
TRAINABLE += [name for name in CASES if name not in NETWORKS]


def preset(name):
    return name.partition("+")[0]


def kind(name):
    return network_class(load_config(preset(name)))


SPAN_READERS = [name for name in TRAINABLE if issubclass(kind(name), SpanNetwork)]
every_reader = pytest.mark.parametrize("name", TRAINABLE)
every_span_reader = pytest.mark.parametrize("name", SPAN_READERS)


@pytest.fixture(scope="module")
def fitted():
    return {}


@pytest.fixture
def run(name, fitted, request, tmp_path_factory):
    """The reader's task after `STEPS` updates on the whole tiny set, and its saved model."""
    if name not in fitted:
        fixtures = _Fixtures(request)
        overrides = [setting.format_map(fixtures) for setting in (*COMMON, *CASES.get(name, SPAN))]
        if "dropout" in kind(name).schema.model_fields:
            overrides.append("model.dropout=0")
        config = resolved(resolve_config(preset(name), None, overrides))
        out = tmp_path_factory.mktemp(name)
        task = _open_task(config, out, 1)
        everything = list(range(len(task.sizes)))
        first_loss = float(task.loss(everything))
        # One epoch of repeats, because each epoch's end saves a graph.
        repeated = SimpleNamespace(
            network=task.network,
            sizes=np.tile(task.sizes, STEPS),
            data_key=task.data_key,
            loss=lambda indices: task.loss([index % len(everything) for index in indices]),
            validate=lambda group: {},
            save=task.save,
        )
        settings = config.replace("train", epochs=1, batch_size=len(everything)).train
        Trainer(repeated, settings, out, Group()).fit()
        fitted[name] = SimpleNamespace(
            task=task, everything=everything, first_loss=first_loss, out=out
        )
    return fitted[name]


class _Fixtures:
    def __init__(self, request):
        self.request = request

    def __getitem__(self, name):
        return self.request.getfixturevalue(name)


def losses(run):
    return [float(run.task.loss([index])) for index in run.everything]


def real_outputs(outputs, batch, row):
    p, q = batch["passage_lengths"][row], batch["question_lengths"][row]
    start, end, attention, *heads = (np.asarray(output[row]) for output in outputs)
    heads[:1] = [inside[:p] for inside in heads[:1]]
    return np.concatenate([start[:p], end[:p], attention[:p, :q].ravel(), *heads])


@every_reader
def test_it_fits_a_tiny_set(run, name):
    assert type(run.task.network) is kind(name)
    assert sum(losses(run)) < 0.1 * run.first_loss


@every_reader
def test_every_weight_gets_a_gradient(run):
    network = run.task.network
    network.train()
    run.task.loss(run.everything).backward()
    network.eval()
    gradients = {n: p.grad for n, p in network.named_parameters() if p.trainable}
    assert gradients
    assert [n for n, g in gradients.items() if g is None or not np.abs(g.numpy()).max() > 0] == []


@every_reader
def test_reloading_keeps_its_outputs(run, monkeypatch):
    before = losses(run)
    monkeypatch.setattr(run.task, "network", load_network(run.out / "best"))
    assert losses(run) == before


@every_reader
def test_a_question_scores_the_same_alone_and_in_a_batch(run, monkeypatch):
    # A fitted network's losses are all near 0, where a leak from the padding would not show.
    network, generator = load_network(run.out / "best"), np.random.default_rng(0)
    for weight in network.parameters():
        if weight.trainable:
            weight.set_value(generator.normal(0, 0.4, weight.shape).astype(np.float32))
    monkeypatch.setattr(run.task, "network", network)
    assert float(run.task.loss(run.everything)) == pytest.approx(sum(losses(run)), rel=1e-5)


@every_span_reader
def test_padding_changes_no_logit_whatever_it_holds(run):
    network = run.task.network
    batch = probe_batch(network.sizes)
    noisy = {key: value.copy() for key, value in batch.items()}
    for text in ("question", "passage"):
        padding = np.arange(batch[f"{text}_words"].shape[1]) >= batch[f"{text}_lengths"][:, None]
        for field in ("words", "characters", "features"):
            noisy[f"{text}_{field}"][padding] = 1
    with paddle.no_grad():
        together = network.run(noisy)
        owners = batch["owners"] if network.whole_questions else np.arange(len(batch["owners"]))
        for owner in set(owners):
            alone = {key: value[owners == owner] for key, value in batch.items()}
            for key in [key for key, value in alone.items() if value.ndim > 1]:
                alone[key] = alone[key][:, : alone[f"{key.split('_')[0]}_lengths"].max()]
            outputs = network.run(alone)
            for place, row in enumerate(np.flatnonzero(owners == owner)):
                expected = real_outputs(outputs, alone, place)
                np.testing.assert_allclose(real_outputs(together, batch, row), expected, atol=1e-4)


@every_span_reader
def test_the_saved_and_the_exported_graph_agree_and_answer(run, facts):
    export(run.out, run.out / "export")
    batch = probe_batch(run.task.network.sizes)
    with paddle.no_grad():
        expected = run.task.network.run(batch)
    questions = list(read_questions(facts))
    for folder in (run.out / "best", run.out / "export"):
        found = load_runtime(folder, threads=1).graph(batch)
        for row in range(len(batch["owners"])):
            np.testing.assert_allclose(
                real_outputs(found, batch, row), real_outputs(expected, batch, row), atol=1e-4
            )
        reader = Reader.load(folder, threads=1)
        answers = [
            reader.answer(one.text, one.documents, length="short").answers[0].text
            for one in questions
        ]
        assert answers == [one.answers[0] for one in questions]
