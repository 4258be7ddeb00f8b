import numpy as np
import paddle
import pytest

from dureader import InputError
from dureader.extractors.spans.extractor import SpanExtractor
from dureader.extractors.spans.passages import PassageNetwork
from dureader.reading.saved import ModelInfo
from model.encoder.examples import NO_SIDE, NO_SPAN, Example, LabelledPassage, write_examples
from model.export.convert import probe_batch
from model.recipes.fast.growing import grow
from model.saving import load_network
from model.training.run import resolved, train
from preprocess.config import load_config

SMALL = [
    *("model.hidden_size=8", "model.dropout=0", "vectors.size=8", "vectors.character_size=8"),
    *("vectors.characters_from=null", "vectors.min_count=1", "train.threads=1", "train.average=0"),
]
POOL = ("泳池", (("泳池六点关门。下水前要先淋浴，再戴好泳帽。", 100),))
GYM = ("健身房", (("备注：", None), ("健身房不许带宠物。器械用完请归位。", 0)))


def wrong(row):
    return LabelledPassage(*row, False, 1, NO_SPAN, (), NO_SIDE)


def example(question, row, span, evidence, verdict=NO_SIDE):
    right = LabelledPassage(*row, True, 1, span, (evidence,), verdict)
    return Example(question, [right, wrong(GYM if row is POOL else POOL)])


@pytest.fixture(scope="module")
def spans(facts, tmp_path_factory):
    out = tmp_path_factory.mktemp("spans")
    train(load_config("builtin", [*SMALL, f"data.train={facts}", "train.epochs=1"]), out)
    return out / "best"


@pytest.fixture(scope="module")
def grown(spans, tmp_path_factory):
    grow(spans, out := tmp_path_factory.mktemp("grown"))
    return out


@pytest.fixture(scope="module")
def read(grown, tmp_path_factory):
    out = tmp_path_factory.mktemp("full")
    examples = [
        example("泳池几点关门", POOL, (102, 104), (100, 107)),
        example("下水前怎么做", POOL, NO_SPAN, (107, 121)),
        example("能带宠物吗", GYM, NO_SPAN, (0, 9), "No"),
        Example("停车多少钱", [wrong(POOL), wrong(GYM)]),
    ]
    write_examples(file := out / "train.lessons", examples * 120)
    settings = [f"train.init={grown}", f"data.train={file}", "train.epochs=1", "train.threads=1"]
    settings += ["train.learning_rate=0.03", "train.batch_size=4"]
    train(load_config("full_reader", settings), out / "run")
    network = PassageNetwork(SpanExtractor.load(out / "run" / "best", threads=1))
    return lambda question: network.read(question, [POOL, GYM], None)


def test_growing_the_heads_changes_no_span(spans, grown):
    before, after = load_network(spans), load_network(grown)
    wide = probe_batch(after.sizes)
    narrow = {k: v[..., : before.sizes.features] if "features" in k else v for k, v in wide.items()}
    with paddle.no_grad():
        for old, new in zip(before.run(narrow), after.run(wide), strict=False):
            np.testing.assert_allclose(new.numpy(), old.numpy(), atol=1e-5)
    assert ModelInfo.load(grown).network["name"] == "full_reader"


def test_a_short_answer_is_a_span_of_the_passage_that_ranks_first(read):
    pool, gym = read("泳池几点关门")
    assert pool.relevance > 0 > gym.relevance and pool.answerable > 0 > gym.answerable
    assert [pool.offsets[pool.start.argmax(), 0], pool.offsets[pool.end.argmax(), 1]] == [102, 104]
    assert pool.start.max() > pool.null_start


def test_a_long_answer_ranks_its_passage_first_with_sentences_and_no_span(read):
    pool, gym = read("下水前怎么做")
    own = pool.offsets[:, 0] >= 0
    assert pool.relevance > 0 > gym.relevance
    assert pool.null_start > np.logaddexp.reduce(pool.start[own])
    assert ((pool.inside > 0) == (pool.offsets[:, 0] >= 107))[own].all()


def test_it_gives_a_verdict_and_can_find_no_answer(read):
    assert read("能带宠物吗")[1].verdict.argmax() == 1
    assert all(one.relevance < 0 and one.answerable < 0 for one in read("停车多少钱"))


def test_settings_that_its_heads_cannot_work_with_are_refused():
    with pytest.raises(InputError, match="full_reader needs"):
        resolved(load_config("full_reader", ["model.summary=false"]))
