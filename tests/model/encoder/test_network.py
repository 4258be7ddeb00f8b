import numpy as np
import pytest

from dureader.errors import InputError
from dureader.reading.encoder.graphs import load_graphs
from dureader.reading.encoder.model import Encoder
from dureader.reading.encoder.tokens import TOKENIZER
from dureader.reading.saved import WEIGHTS
from model.encoder.batches import collate, encode
from model.encoder.examples import NO_SPAN, Example, LabelledPassage, read_examples, write_examples
from model.encoder.loss import example_loss, relevance
from model.encoder.pretrained import read_tokenizer
from model.encoder.saving import load_encoder, new_encoder, save_encoder
from model.export.convert import export
from model.networks import network_settings
from model.networks.bert_weights import fill
from model.recipes.encoder.screen import fit_screen, prepare
from model.saving import weights_of
from preprocess.config import load_config
from preprocess.vectors.characters import pretrained_file


def wrong(text):
    return LabelledPassage("", ((text, 0),), False, 0.35, NO_SPAN, ())


OPENS = LabelledPassage(
    "图书馆", (("图书馆早上八点开门。周一休息。", 4),), True, 1, (7, 11), ((4, 14),), "None"
)
PRICE = LabelledPassage("", (("门票：", None), ("五十元", 0)), True, 0.5, None, None, "No")
EXAMPLES = [
    Example(
        "图书馆几点开门", [OPENS, wrong("食堂在东边。"), wrong("明天下雨，请带好证件。")], "made"
    ),
    Example("门票免费", [wrong("儿童免费。"), PRICE]),
    Example("谁写了这本书", [wrong("好。")]),
]


def make(source, *settings):
    overrides = [f"model.pretrained={source}", "model.dropout=0", *settings]
    network, tokens = new_encoder(network_settings(load_config("encoder", overrides)))
    network.eval()
    return network, tokens


def shaken(weights):
    generator = np.random.default_rng(0)
    return {k: v + generator.normal(0, 0.1, v.shape).astype("f4") for k, v in weights.items()}


@pytest.fixture(scope="module")
def pretrained():
    name = load_config("encoder").model["pretrained"]
    try:
        pretrained_file(name, "model.safetensors")
    except InputError:
        pytest.skip(f"needs to download {name}")
    return name, *make(name)


def test_the_untuned_encoder_matches_transformers(pretrained):
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    name, network, tokens = pretrained
    row = ("手机 > 电池", [("官方称可以播放29.5小时的视频😀。\nUse a charger", 0)])
    [window] = tokens.lay_out(tokens.short("iPhone的電池能用多久？"), row).windows
    _, logits, states = network.run(window.ids[None], window.segments[None])
    theirs = transformers.AutoModelForSequenceClassification.from_pretrained(name).eval()
    with torch.no_grad():
        ids = np.array(read_tokenizer(name)[1])[window.ids]
        found = theirs(torch.tensor(ids[None]), output_hidden_states=True)
    assert ids[0] == 0 and list(ids).count(2) == 3
    assert np.abs(states - found.hidden_states[-1].numpy()).max() < 1e-4
    assert abs(logits[0, 0] - found.logits.item()) < 1e-4


def test_no_piece_joins_an_answer_to_its_neighbour(pretrained):
    tokens = pretrained[2]
    words = tokens.cut("《山海》。作者是中国人，1937年的（4%），").words
    assert set(words) >= {"》", "年", "%", ")"}
    assert not [word for word in words if word.startswith("是") and word != "是"]
    assert tokens.cut("用docker装").ids.tolist() == tokens.cut("用 Docker 装").ids.tolist()


def test_padding_changes_no_loss_and_a_teacher_adds_the_squared_drift(tiny_bert):
    network, tokens = make(tiny_bert, "model.distil=3", "model.screen_layers=1")
    rows = [encode(tokens, example) for example in EXAMPLES]
    batch = collate(rows, 2)
    plain, own = float(example_loss(network, batch)), relevance(network, batch)
    assert float(example_loss(network, collate(rows, 100))) == pytest.approx(plain, rel=1e-5)
    assert np.isnan(own).sum(1).tolist() == [0, 3, 3]
    held = example_loss(network, batch._replace(teacher=own + 2))
    assert float(held) == pytest.approx(plain + 3 * 2**2, rel=1e-5)


def test_labels_fall_on_their_tokens_and_survive_a_file(tiny_bert, tmp_path):
    write_examples(tmp_path / "file", EXAMPLES)
    assert read_examples(tmp_path / "file") == EXAMPLES
    tokens = make(tiny_bert)[1]
    row = encode(tokens, EXAMPLES[0])[0]
    assert row.ids[row.span[0] : row.span[1] + 1].tolist() == tokens.cut("早上八点").ids.tolist()
    assert row.ids[row.inside].tolist() == tokens.cut("图书馆早上八点开门。").ids.tolist()
    far = LabelledPassage("", (("好" * 900 + "八点", 0),), True, 1, (900, 902))
    [row] = encode(tokens, Example("几点", [far]))
    assert row.ids[list(row.span)].tolist() == tokens.cut("八点").ids.tolist()


@pytest.mark.parametrize("top", ["false", "true"])
def test_both_graphs_read_one_file_of_weights(tiny_bert, tmp_path, top):
    network, tokens = make(
        tiny_bert,
        f"model.fragment={top}",
        f"model.summary={top}",
        f"model.screen_layers={int(top == 'true')}",
    )
    fill(network, shaken(weights_of(network)), "the test")
    save_encoder(network, tokens, "tiny", tmp_path)
    out = tmp_path / "export"
    assert set(export(tmp_path, out)) == {"fp32", "int8"}
    assert (out / WEIGHTS).stat().st_size < (tmp_path / WEIGHTS).stat().st_size
    generator = np.random.default_rng(0)
    for length in (5, 8, 33):
        row = generator.integers(8, size=(2, 1, length))
        for folder, precision, error in [
            (tmp_path, "fp32", 1e-4),
            (out, "fp32", 1e-4),
            (out, "int8", 0.2),
        ]:
            saved, (graph, screen) = load_encoder(folder)[0], load_graphs(folder, precision)
            found, expected = list(graph(*row)), saved.run(*row)
            if top == "true":
                found += screen(*row)
                expected += saved.run_screen(*row)
                assert found[1][0, 6] == found[3][0, 0]
            for one, wanted in zip(found, expected, strict=True):
                np.testing.assert_allclose(one, wanted, atol=error)


@pytest.mark.parametrize("name", [WEIGHTS, TOKENIZER, "model.int8.onnx", "screen.int8.onnx"])
def test_a_cut_off_file_is_one_message(tiny_bert, tmp_path, name):
    from dureader import Reader

    save_encoder(*make(tiny_bert, "model.screen_layers=1"), "tiny", tmp_path)
    export(tmp_path, out := tmp_path / "export")
    (out / name).write_bytes((out / name).read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        Reader.load(out)


def test_a_screen_learns_from_the_states_that_its_graph_gives(tiny_bert, tmp_path):
    network, tokens = make(tiny_bert, "model.screen_layers=1")
    save_encoder(network, tokens, "tiny", tmp_path)
    asked = [one._replace(rows=one.rows[::-1]) for one in EXAMPLES[:2]]
    prepared = prepare(load_graphs(tmp_path, "fp32")[1], tokens, asked)
    fit_screen(network.screen, prepared * 30)
    save_encoder(network, tokens, "tiny", tmp_path)
    for question, rows, *_ in asked:
        readings = Encoder.load(tmp_path).read(question, [row[:2] for row in rows], keep=1)
        assert [one is not None for one in readings] == [row.right for row in rows]
