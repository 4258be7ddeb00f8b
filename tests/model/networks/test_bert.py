import json
import shutil

import numpy as np
import paddle
import pytest

from dureader import Reader
from dureader.documents import Document
from dureader.errors import InputError
from dureader.extractors.spans.inputs import Row, collate, encode
from dureader.extractors.spans.material import analyse
from dureader.extractors.spans.vocabulary import RESERVED, Vocabulary
from dureader.text.clean import fold
from model.networks import network_settings
from model.networks.base import Sizes, as_text
from model.networks.bert import BertEncoder
from model.saving import load_network
from model.training.run import train
from preprocess.config import load_config
from preprocess.labels.locate import whole_documents
from preprocess.options import resolve_config
from preprocess.vectors.characters import pretrained_file, word_pieces

CHINESE = "google-bert/bert-base-chinese"
PAIRS = [
    (
        "iPhone15的電池能用多久？",
        "官方称ProMax可以播放29.5小时的视频😀，unbelievable吧……𠮷野家也这么说。",
    ),
    ("谁", "李白（701年—762年）"),
]


@pytest.fixture(scope="module")
def transformers():
    module = pytest.importorskip("transformers")
    try:
        pretrained_file(CHINESE, "model.safetensors")
    except InputError:
        pytest.skip(f"needs to download {CHINESE}")
    return module


def test_ids_and_hidden_states_are_those_of_transformers(transformers):
    import torch

    config, vocabulary = load_config("bert"), Vocabulary(word_pieces(CHINESE))
    examples = []
    for question, passage in PAIRS:
        material = analyse(question, [Document(passage)], config.reading, vocabulary)
        examples.append(encode(material, whole_documents(material), config.reading, vocabulary))
    batch = collate(examples, [Row(e, 0) for e in range(len(PAIRS))])
    ours = BertEncoder(
        network_settings(config), Sizes(len(vocabulary.words) + RESERVED, 1, 0, 1, 0)
    )
    ours.load(CHINESE)
    ours.eval()
    with paddle.no_grad():
        asked, read = (
            x.numpy() for x in ours(as_text(batch, "question"), as_text(batch, "passage"))
        )

    tokenizer = transformers.AutoTokenizer.from_pretrained(CHINESE)
    theirs = transformers.BertModel.from_pretrained(CHINESE, add_pooling_layer=False).eval()
    ids = np.array([tokenizer.pad_token_id, tokenizer.unk_token_id, *range(len(vocabulary.words))])
    for row, (example, pair) in enumerate(zip(examples, PAIRS, strict=True)):
        inputs = tokenizer(*map(fold, pair), return_tensors="pt")
        q, p = ids[example.question.words], ids[example.passages[0].words]
        first, separator = tokenizer.cls_token_id, tokenizer.sep_token_id
        assert inputs["input_ids"][0].tolist() == [first, *q, separator, *p, separator]
        with torch.no_grad():
            states = theirs(**inputs).last_hidden_state[0].numpy()
        assert np.abs(asked[row, : len(q)] - states[1 : len(q) + 1]).max() < 1e-4
        assert np.abs(read[row, : len(p)] - states[len(q) + 2 : -1]).max() < 1e-4


def test_a_run_needs_nothing_of_the_pretrained_model(tiny_bert, facts, tmp_path):
    source = shutil.copytree(tiny_bert, tmp_path / "bert")
    small = [f"data.train={facts}", "train.epochs=1", "train.threads=1"]
    config = resolve_config("bert", None, [*small, f"model.pretrained={source}", "model.layers=1"])
    train(config, tmp_path / "run")
    shutil.rmtree(source)
    assert len(load_network(tmp_path / "run" / "best").bert.blocks) == 1
    text = "新手机预装ＡＮＤroid，" * 200
    trace = Reader.load(tmp_path / "run").explain("用什么系统" * 30, [text]).passages[0]
    assert [text[a:b] for a, b in trace.offsets[5:8]] == ["ＡＮＤ", "roid", "，"]
    tuned = resolve_config("dureader", None, [*small, f"train.init={tmp_path / 'run'}"])
    assert len(train(tuned, tmp_path / "tuned")) == 1


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("reading.max_passage_words=449", "take 513 positions, but .* has 512"),
        ("model.layers=3", "model.layers is 3, but .* has 2"),
        ("reading.segmenter=rjieba", "needs reading.segmenter=wordpiece"),
    ],
)
def test_impossible_settings_are_refused(tiny_bert, setting, message):
    with pytest.raises(InputError, match=message):
        network_settings(load_config("bert", [f"model.pretrained={tiny_bert}", setting]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "roberta"}, "model_type is 'roberta'"),
        ({"hidden_size": None}, "config.json: hidden_size"),
        ({"intermediate_size": 8}, "have the shape"),
        ({"num_hidden_layers": 3}, "has no weight 'encoder.layer.2"),
    ],
)
def test_a_model_that_is_no_bert_is_refused(tiny_bert, tmp_path, change, message):
    source = shutil.copytree(tiny_bert, tmp_path / "bert")
    fields = json.loads((source / "config.json").read_text(encoding="utf-8"))
    (source / "config.json").write_text(json.dumps(fields | change), encoding="utf-8")
    sizes = Sizes(len(word_pieces(str(source))) + RESERVED, 1, 0, 1, 0)
    with pytest.raises(InputError, match=message):
        settings = network_settings(load_config("bert", [f"model.pretrained={source}"]))
        BertEncoder(settings, sizes).load(str(source))


@pytest.mark.parametrize("preset", ["bert", "encoder"])
def test_a_model_with_only_a_pickle_is_refused_before_any_work(tiny_bert, facts, tmp_path, preset):
    source = shutil.copytree(tiny_bert, tmp_path / "bert")
    (source / "model.safetensors").rename(source / "pytorch_model.bin")
    config = resolve_config(preset, None, [f"data.train={facts}", f"model.pretrained={source}"])
    with pytest.raises(InputError, match="save_pretrained"):
        train(config, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_dropped_download_is_one_message(monkeypatch):
    def dropped(*arguments):
        raise RuntimeError("connection closed")

    monkeypatch.setattr("huggingface_hub.hf_hub_download", dropped)
    with pytest.raises(InputError, match=r"fetching its config\.json failed: connection closed"):
        pretrained_file("some/model", "config.json")


def test_a_vocabulary_saved_on_windows_reads_the_same(tiny_bert, tmp_path):
    pieces = word_pieces(str(tiny_bert))
    (tmp_path / "vocab.txt").write_bytes(" \r\n".join([*pieces, "", ""]).encode("utf-8-sig"))
    assert word_pieces(str(tmp_path)) == pieces
