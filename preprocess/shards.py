"""Turns a few dozen raw records into one shard: the unit of parallel work and of resumption.

The vocabulary is not known yet, so a shard numbers its words by a list of its own, `types`.
"""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from dureader.data.entries import Entry
from dureader.data.predictions import prediction_line, submitted_text
from dureader.data.questions import for_training, parse_question
from dureader.extractors.spans.inputs import describe
from dureader.extractors.spans.material import Material, analyse
from dureader.extractors.spans.windows import Window, choose_windows
from dureader.records import Question
from dureader.scoring import rouge_l
from dureader.storage import write_arrays
from dureader.text.clean import display
from preprocess.config import Config
from preprocess.labels.locate import SpanLabel, locate, whole_documents

END_OF_TEXT = ""


@dataclass(frozen=True)
class Shard:
    """Examples as flat `arrays`, their lines of labels.*.jsonl, and counts for report.json."""

    arrays: dict[str, np.ndarray]
    types: list[str]
    label_lines: str
    tally: dict[str, float]

    def save(self, file: Path) -> None:
        notes = json.dumps([self.types, self.label_lines, self.tally]).encode()
        write_arrays(file, {**self.arrays, "notes": np.frombuffer(notes, np.uint8)})

    @classmethod
    def load(cls, file: Path) -> "Shard":
        arrays = load_file(file)
        notes = json.loads(arrays.pop("notes").tobytes())
        return cls(arrays, *notes)


def pack(features: np.ndarray) -> bytes:
    """A question's features [words, F] by column, where most values repeat the one before."""
    return zlib.compress(features.T.tobytes())


def unpack(packed: np.ndarray, words: int) -> np.ndarray:
    return np.frombuffer(zlib.decompress(packed.data), np.uint8).reshape(-1, words).T


def write_shard(
    entries: Sequence[Entry], config: Config, file: Path, pieces: Iterable[str] = ()
) -> None:
    types: dict[str, int] = defaultdict(count().__next__)
    tally: dict[str, float] = Counter()  # type: ignore[assignment]
    lines = []
    corpus: list[int] = []
    tokens: list[int] = []
    packed = []
    lengths: list[int] = []
    counts, labels = [], []
    for question in map(for_training, map(parse_question, entries)):
        material = analyse(question.text, question.documents, config.reading, pieces)
        for text in (material.question, *(document.words for document in material.documents)):
            corpus += map(types.__getitem__, [*text, END_OF_TEXT])
        passages = choose_windows(material, config.reading)
        located, best, dropped = _label(question, material, passages, config, tally)
        lines.append(prediction_line(question, best))
        tally["questions"] += 1
        tally[f"dropped.{dropped}" if dropped else "kept"] += 1
        if dropped:
            continue
        texts, features = zip(*describe(material, passages, config.reading), strict=True)
        tokens += map(types.__getitem__, chain(*texts))
        lengths += map(len, texts)
        packed.append(pack(np.concatenate(features)))
        counts.append((1 + len(passages), len(located)))
        labels += located
    arrays: dict[str, np.ndarray] = {
        "corpus": np.array(corpus, np.int32),
        "tokens": np.array(tokens, np.int32),
        "packed": np.frombuffer(b"".join(packed), np.uint8),
        "packed_sizes": np.array([len(one) for one in packed], np.int32),
        "lengths": np.array(lengths, np.int32),
        "counts": np.array(counts, np.int32).reshape(-1, 2),
        "labels": np.array(labels, np.float32).reshape(-1, 4),
    }
    Shard(arrays, list(types), "".join(lines), tally).save(file)


def _label(
    question: Question,
    material: Material,
    passages: list[Window],
    config: Config,
    tally: dict[str, float],
) -> tuple[list[SpanLabel], str, str | None]:
    """The labels to train on, the best span of the whole documents, and any reason to drop."""
    answered = bool(question.answer_offsets or "".join(question.answers).strip())
    unreadable = "empty_question" if not material.question else None if passages else "no_text"
    if not answered:
        return [], "", unreadable or (None if config.reading.null_answer else "no_answers")
    found, texts = {}, {}
    for name, scope in (("documents", whole_documents(material)), ("passages", passages)):
        labels = locate(question, material, scope, config.labels, config.reading.segmenter)
        texts[name] = _text(question, material, scope, labels[0]) if labels else ""
        found[name] = [label for label in labels if label.quality >= config.labels.min_rouge_l]
        if question.answers:
            tally[f"rouge_l.{name}"] += rouge_l(texts[name], question.answers)
    tally["answered"] += bool(question.answers)
    lost = "answer_outside_passages" if found["documents"] else "answer_not_located"
    return (
        found["passages"],
        texts["documents"],
        unreadable or (None if found["passages"] else lost),
    )


def _text(question: Question, material: Material, passages: list[Window], label: SpanLabel) -> str:
    document, offset, _ = passages[label.passage]
    words = material.documents[document]
    start, end = words.char_span(offset + label.token_start, offset + label.token_end)
    return submitted_text(question, display(question.documents[document].text[start:end]))
