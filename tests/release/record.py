"""Makes `stored/` with the code of the first release, 74701d3. It never needs to run again.

    PYTHONPATH=CHECKOUT_OF_74701d3 python tests/release/record.py

The data is part of that release's model-written sample, and `stored/notes` is model-written too.
"""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from unittest.mock import patch

from safetensors import safe_open

from dureader import Reader
from dureader.retrieval import build_index
from model.export.convert import export
from model.training.optimiser import Optimiser
from model.training.run import resolved, train
from preprocess.config import load_config, presets
from preprocess.sources import SAMPLE

STORED = Path(__file__).resolve().parent / "stored"
DATA = ["data.train=train.json", "data.dev=dev.json", "train.threads=1", "train.batch_size=2"]
DATA += ["train.checkpoint_minutes=0"]
TINY = [
    *DATA,
    *("model.hidden_size=4", "model.encoder_layers=1", "model.highway_layers=1"),
    *("model.dropout=0", "model.narrow=true", "vectors.method=random", "vectors.size=8"),
    *("vectors.character_size=4", "train.learning_rate=0.03", "train.halve_every=9"),
    *("train.epochs=3", "reading.max_answer_words=30"),
]
EVERY_INPUT = [
    "reading.features=[match, title, position, agreement, word_class, exact_match, frequency]",
    *("reading.characters=true", "reading.null_answer=true", "train.average=0.5"),
]


def run(name, settings, updates=None):
    """Train, or stop as if killed after so many updates."""
    update = Optimiser.update

    def counted(self, step, *rest):
        if step == updates:
            raise KeyboardInterrupt
        update(self, step, *rest)

    with patch.object(Optimiser, "update", counted), suppress(KeyboardInterrupt):
        return train(load_config("dureader", settings), Path(name))
    return None


def answers(model, precision="fp32"):
    reader = Reader.load(model, precision=precision)
    records = map(json.loads, Path("dev.json").read_text(encoding="utf-8").splitlines())
    results = (reader.answer(one["question"], one["documents"], 1) for one in records)
    return [asdict(one.answers[0]) | {"no_answer": one.no_answer} for one in results]


def write(name, value):
    text = json.dumps(value, ensure_ascii=False, indent=1)
    (STORED / name).write_text(text + "\n", encoding="utf-8")


def main():
    for split, count in (("train", 8), ("dev", 4)):
        lines = (SAMPLE / f"{split}set/search.{split}.json").read_bytes().splitlines(True)
        Path(f"{split}.json").write_bytes(b"".join(lines[:count]))
    unbroken = run("unbroken", [*TINY, *EVERY_INPUT])
    run("run", [*TINY, *EVERY_INPUT], updates=10)
    export(Path("run"), Path("export"))
    run("jieba-run", [*TINY, "reading.segmenter=jieba", "reading.features=[match, word_class]"])
    export(Path("jieba-run"), Path("jieba"), int8=False)
    for retriever in ("bm25", "tfidf"):
        build_index([STORED / "notes"], retriever, retriever)
    models = ("run", "export", "jieba", "lead", "selected_paragraph", "sliding_window")
    write("answers.json", {model: answers(model) for model in models})
    write("unbroken.json", [{k: v for k, v in e.items() if "second" not in k} for e in unbroken])
    settings = {name: resolved(load_config(name)).model_dump(mode="json") for name in presets()}
    (STORED / "presets.jsonl").write_text("".join(json.dumps(x) + "\n" for x in settings.items()))

    # This checkpoint has megabytes, so only its metadata and its tensors' shapes are kept.
    run("tuned", [*DATA, "train.init=builtin", "train.epochs=1"], updates=2)
    with safe_open("tuned/checkpoint.safetensors", "numpy") as opened:
        shapes = {name: opened.get_tensor(name).shape for name in opened.keys()}  # noqa: SIM118
        outline = {"metadata": opened.metadata(), "shapes": shapes}
    Path("tuned/checkpoint.safetensors").unlink()
    Path("tuned/checkpoint.json").write_text(json.dumps(outline))

    for name in ("run", "export", "jieba", "bm25", "tfidf", "tuned"):
        shutil.rmtree(STORED / name, ignore_errors=True)
        shutil.copytree(name, STORED / name, ignore=shutil.ignore_patterns("cache", "last", ".*"))
    for name in ("train.json", "dev.json"):
        shutil.copy(name, STORED)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
