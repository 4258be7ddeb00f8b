"""Stores models, runs and indexes with a release's code, in the folder named after that release.

    PYTHONPATH=CHECKOUT_OF_804bc49 python tests/release/record.py 804bc49

It imports that release's modules, and runs once for each. The data is part of the release's
model-written sample. The files in `notes/` and the questions in `FACTS` are model-written too.

A real model fine-tuned from a built-in one has megabytes. So `from_fast` and `from_meaning` begin
from tiny networks that carry the built-in models' own confidence heads and rankers, and of a real
run only the checkpoint's metadata and shapes are kept.
"""

import json
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import dureader
from dureader import Reader
from dureader.retrieval import build_index
from model.export.convert import export
from model.training.optimiser import Optimiser
from model.training.run import resolved, train
from preprocess.config import load_config, presets
from preprocess.sources import SAMPLE

RELEASE = sys.argv[1]
IS_FIRST = RELEASE == "74701d3"
STORED = Path(__file__).resolve().parent / RELEASE
PACKAGE = Path(dureader.__file__).parent
ONE_CORE = ["train.threads=1", "train.batch_size=2", "train.checkpoint_minutes=0"]
DATA = ["data.train=train.json", "data.dev=dev.json", *ONE_CORE]
TINY = [
    *DATA,
    *("model.hidden_size=4", "model.encoder_layers=1", "model.highway_layers=1"),
    *("model.dropout=0", "model.narrow=true", "vectors.method=random", "vectors.size=8"),
    *("vectors.character_size=4", "train.learning_rate=0.03", "train.halve_every=9"),
    *("train.epochs=3", "reading.max_answer_words=30"),
]
EVERY_INPUT = ["reading.characters=true", "reading.null_answer=true", "train.average=0.5"]
EVERY_INPUT += [
    "reading.features=[match, title, position, agreement, word_class, exact_match, frequency]"
    if IS_FIRST
    else "train.warm_up=2"
]
FACTS = {
    "渡轮几点起航": ("六点半", "渡轮每天六点半起航，大雾时停开。"),
    "押金是多少": ("两百元", "租车押金是两百元，还车时退回。"),
    "谁负责保管钥匙": ("值班员", "仓库的钥匙由值班员负责保管。"),
}


def run(name, settings, updates=None, preset="dureader"):
    """Train, or stop as if killed after so many updates."""
    update = Optimiser.update

    def counted(self, step, *rest):
        if step == updates:
            raise KeyboardInterrupt
        update(self, step, *rest)

    with patch.object(Optimiser, "update", counted), suppress(KeyboardInterrupt):
        return train(load_config(preset, settings), Path(name))
    return None


def answers(model, file="dev.json", **options):
    reader = Reader.load(model)
    records = map(json.loads, Path(file).read_text(encoding="utf-8").splitlines())
    results = (reader.answer(one["question"], one["documents"], 1, **options) for one in records)
    fields = ("text", "display_text", "score", "document", "start", "end", "context")
    return [
        {name: asdict(one.answers[0])[name] for name in fields} | {"no_answer": one.no_answer}
        for one in results
    ]


def write(name, value):
    Path(name).write_text(json.dumps(value, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


def keep(*names, without=()):
    for name in names:
        shutil.rmtree(STORED / name, ignore_errors=True)
        shutil.copytree(name, STORED / name, ignore=shutil.ignore_patterns("*.lock", *without))


def from_scratch():
    unbroken = run("unbroken", [*TINY, *EVERY_INPUT])
    write("unbroken.json", [{k: v for k, v in e.items() if "second" not in k} for e in unbroken])
    run("run", [*TINY, *EVERY_INPUT], updates=10)
    export(Path("run"), Path("export"))
    run("jieba-run", [*TINY, "reading.segmenter=jieba", "reading.features=[match, word_class]"])
    export(Path("jieba-run"), Path("jieba"), int8=False)
    models = ("run", "export", "jieba", "lead", "selected_paragraph", "sliding_window")
    write("answers.json", {model: answers(model) for model in models})
    keep("run", "export", "jieba", without=["last", "cache"])


def stand_in(network, built_in, name):
    """A tiny trained `network` with the confidence heads and the ranker of a built-in model."""
    shutil.copytree(network, name, ignore=shutil.ignore_patterns("graph.*", ".*"))
    for file in (built_in / "confidence.json", built_in / "ranker.safetensors"):
        if file.exists():
            shutil.copy(file, name)
    manifest = Path(name, "model.json")
    write(manifest, json.loads(manifest.read_bytes()) | {"ranker": True})


def from_fast():
    no_download = "vectors.characters_from=null"
    run("fast-network", [*TINY, no_download, "vectors.max_words=100"], preset="builtin")
    built_in = PACKAGE / ("builtin" if IS_FIRST else "models/fast")
    stand_in("fast-network/best", built_in, "tiny_fast")
    preset = "dureader" if IS_FIRST else "hierarchical"
    run("from_fast", [*DATA, "train.init=tiny_fast", "train.epochs=2"], 6, preset)
    export(Path("from_fast"), Path("from_fast_export"), int8=False)
    long = {} if IS_FIRST else {"length": "long"}
    write("from_fast.json", [one["text"] for one in answers("from_fast_export", **long)])
    keep("from_fast", "from_fast_export", without=["best", "cache"])


def tiny_bert(folder, width=16):
    """A random BERT of two layers, laid out as bert-base-chinese is."""
    characters = sorted(set("".join(question + text for question, (_, text) in FACTS.items())))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ",", *characters]
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    sizes = {"hidden_size": width, "intermediate_size": width, "max_position_embeddings": 512}
    layers = {"model_type": "bert", "num_attention_heads": 2, "num_hidden_layers": 2}
    write(folder / "config.json", sizes | layers)
    rows = {"word": len(pieces), "position": 512, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (n, width) for name, n in rows.items()}
    norms = ["embeddings"]
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        parts = [f"attention.self.{part}" for part in ("query", "key", "value")]
        for part in (*parts, "attention.output.dense", "intermediate.dense", "output.dense"):
            shapes |= {f"{layer}.{part}.weight": (width, width), f"{layer}.{part}.bias": (width,)}
    generator = np.random.default_rng(0)
    weights = {name: generator.normal(0, 0.1, shape) for name, shape in shapes.items()}
    for norm in norms:
        weights[f"{norm}.LayerNorm.gamma"] = np.ones(width)
        weights[f"{norm}.LayerNorm.beta"] = np.zeros(width)
    stored = {f"bert.{name}": value.astype(np.float32) for name, value in weights.items()}
    save_file(stored, folder / "model.safetensors")
    return width


def from_meaning():
    records = [{"question": q, "answers": [a], "documents": [d]} for q, (a, d) in FACTS.items()]
    Path("facts.json").write_text("".join(json.dumps(record) + "\n" for record in records))
    facts = ["data.train=facts.json", "data.dev=facts.json", *ONE_CORE, "model.distil=0"]
    width = tiny_bert(Path("bert"))
    learn = ["model.pretrained=bert", "model.frozen_layers=0", "model.dropout=0", "data.dev=[]"]
    learn += ["train.epochs=60", "train.learning_rate=0.01", "train.checkpoint_minutes=10"]
    run("meaning-network", [*facts, *learn], preset="encoder")
    stand_in("meaning-network/last", PACKAGE / "models/meaning", "tiny_meaning")
    # The ranker's probes read three of the network's states, so they are cut to its width.
    with safe_open(ranker := "tiny_meaning/ranker.safetensors", "numpy") as opened:
        arrays, metadata = load_file(ranker), opened.metadata()
    metadata["pages"] = metadata["pages"].replace("states 384", f"states {width}")
    save_file(arrays | {"probes": arrays["probes"][-3 * width - 1 :]}, ranker, metadata)
    tune = ["train.init=tiny_meaning", "model.frozen_layers=1"]
    run("from_meaning", [*facts, *tune], 3, "encoder")
    export(Path("from_meaning"), Path("from_meaning_export"))
    found = answers("from_meaning_export", "facts.json", length="short")
    assert [one["text"] for one in found] == [answer for answer, _ in FACTS.values()]
    answers("from_meaning_export", length="long")  # The ranker runs.
    keep("from_meaning", "from_meaning_export", without=["best"])
    shutil.copy("facts.json", STORED)


def outline(name, init, preset):
    """A real run from a built-in model, stopped in its first epoch, without its weights."""
    run(name, [*DATA, f"train.init={init}", "train.epochs=1"], 3, preset)
    with safe_open(checkpoint := Path(name, "checkpoint.safetensors"), "numpy") as opened:
        shapes = {key: opened.get_tensor(key).shape for key in opened.keys()}  # noqa: SIM118
        fields = {"metadata": opened.metadata(), "shapes": shapes}
    checkpoint.unlink()
    Path(name, "checkpoint.json").write_text(json.dumps(fields))
    keep(name, without=["cache"])


def main():
    for split, count in (("train", 8), ("dev", 4)):
        lines = (SAMPLE / f"{split}set/search.{split}.json").read_bytes().splitlines(True)
        Path(f"{split}.json").write_bytes(b"".join(lines[:count]))
    shutil.copytree(STORED / "notes", "notes")
    for retriever in ("bm25", "tfidf"):
        build_index(["notes"], retriever, retriever)
        keep(retriever)
    from_scratch()
    from_fast()
    outline("begun_from_fast", "builtin", "dureader" if IS_FIRST else "hierarchical")
    if not IS_FIRST:
        from_meaning()
        outline("begun_from_meaning", "meaning", "encoder")
    settings = {name: resolved(load_config(name)).model_dump(mode="json") for name in presets()}
    (STORED / "presets.jsonl").write_text("".join(json.dumps(x) + "\n" for x in settings.items()))
    for name in ("train", "dev", "answers", "unbroken", "from_fast"):
        shutil.copy(f"{name}.json", STORED)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
