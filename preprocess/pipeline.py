"""Preparation: raw files to a cache that is keyed by the data and the settings."""

import filecmp
import shutil
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from dureader.cpu import cores, exit_with_parent
from dureader.data.entries import read_entries
from dureader.errors import InputError
from dureader.extractors.spans.vocabulary import RESERVED, Vocabulary
from dureader.storage import atomic_file, atomic_folder, read_json, sha256_of, write_json
from preprocess.cache import digest, turn_to_write
from preprocess.config import Config
from preprocess.folder import check_labels_replaceable, check_same_data
from preprocess.shards import END_OF_TEXT, Shard, write_shard
from preprocess.store import write_store
from preprocess.vectors.characters import pretrained_characters, word_pieces

_CACHE_VERSION = 1
_SHARD_QUESTIONS = 50
_MAX_COUNTED_WORDS = 4_000_000
_MAX_CHARACTERS = 2**16 - RESERVED


def prepare(config: Config, out: Path, vocabulary: Vocabulary | None = None) -> Path:
    """Write labels and report.json to `out`, and return the cache's folder.

    `vocabulary` is that of a model being fine-tuned; otherwise the training data makes one.
    """
    pieces: Iterable[str] = ()
    if config.reading.segmenter == "wordpiece":
        pieces = vocabulary = vocabulary or _pretrained_vocabulary(config)
    splits = {"train": config.data.train, "dev": config.data.dev}
    splits = {name: files for name, files in splits.items() if files}
    cache = (config.data.cache or out / "cache") / _key(config, splits, vocabulary)
    check_labels_replaceable(out)
    check_same_data(out, cache.name)
    work = cache.with_name(f"{cache.name}.shards")
    with turn_to_write(cache):
        if not cache.exists():
            shards = {
                name: _shard(files, config, work / name, pieces) for name, files in splits.items()
            }
            vocabulary = vocabulary or _build_vocabulary(shards["train"], config)
            with atomic_folder(cache) as folder:
                vocabulary.save(folder)
                report = {}
                for name, files in shards.items():
                    report[name] = _summarise(files, folder / f"labels.{name}.jsonl")
                    write_store(_consumed(files), vocabulary, folder / name)
                write_json(folder / "report.json", report)
        shutil.rmtree(work, ignore_errors=True)
    for file in (*cache.glob("labels.*.jsonl"), cache / "report.json"):
        copy = out / file.name
        if not (copy.is_file() and filecmp.cmp(file, copy, shallow=False)):
            with atomic_file(copy) as scratch:
                shutil.copyfile(file, scratch)
    return cache


def describe_report(cache: Path) -> Iterator[str]:
    for split, counts in read_json(cache / "report.json").items():
        dropped = ", ".join(f"{count} {reason}" for reason, count in counts["dropped"].items())
        kept = f"{split}: {counts['kept']} of {counts['questions']} questions labelled"
        yield kept + (f" (dropped: {dropped})" if dropped else "")


def _key(config: Config, splits: dict[str, list[Path]], vocabulary: Vocabulary | None) -> str:
    vectors, labels = config.vectors, config.labels
    return digest(
        [
            _CACHE_VERSION,
            {name: [sha256_of(file) for file in files] for name, files in splits.items()},
            config.reading.model_dump(),
            # Checkpoints hold this key, so a setting that is added must not change it while off.
            labels.model_dump(exclude=None if labels.every_passage else {"every_passage"}),
            [vocabulary.words, vocabulary.characters]
            if vocabulary
            else [vectors.max_words, vectors.min_count, vectors.characters_from],
        ]
    )


def _shard(
    files: Sequence[Path], config: Config, folder: Path, pieces: Iterable[str]
) -> list[Path]:
    """Write the shards that are missing, on all cores, with few records in memory at a time."""
    entries = chain.from_iterable(map(read_entries, files))
    shards: list[Path] = []
    running: deque[Future[None]] = deque()
    with (
        ProcessPoolExecutor(cores(), initializer=exit_with_parent) as pool,
        tqdm(desc=f"Preparing {folder.name}", unit="question", leave=False, disable=None) as bar,
    ):
        while chunk := list(islice(entries, _SHARD_QUESTIONS)):
            shards.append(folder / f"{len(shards):06}.shard")
            if not shards[-1].exists():
                running.append(pool.submit(write_shard, chunk, config, shards[-1], pieces))
            if len(running) > cores() + 1:
                running.popleft().result()
            bar.update(len(chunk))
        for future in running:
            future.result()
    if not shards:
        raise InputError(f"{', '.join(map(str, files))}: no questions")
    return shards


def _consumed(shards: Sequence[Path]) -> Iterator[Shard]:
    """Deletes each shard once it has been merged, so that the disk never holds the data twice."""
    for file in shards:
        yield Shard.load(file)
        file.unlink()


def _pretrained_vocabulary(config: Config) -> Vocabulary:
    if not config.model.get("pretrained"):
        raise InputError("reading.segmenter=wordpiece is for BERT, and needs model.pretrained")
    return Vocabulary(word_pieces(str(config.model["pretrained"])))


def _build_vocabulary(shards: Sequence[Path], config: Config) -> Vocabulary:
    settings = config.vectors
    counts: Counter[str] = Counter()
    for shard in map(Shard.load, shards):
        counts.update(
            dict(zip(shard.types, np.bincount(shard.arrays["corpus"]).tolist(), strict=True))
        )
        if len(counts) > max(_MAX_COUNTED_WORDS, 4 * settings.max_words):
            counts = Counter(dict(counts.most_common(len(counts) // 2)))
    del counts[END_OF_TEXT]
    words = [
        w for w, count in counts.most_common(settings.max_words) if count >= settings.min_count
    ]
    if not config.reading.characters:
        return Vocabulary(words)
    if settings.characters_from:
        return Vocabulary(words, list(pretrained_characters(settings.characters_from)))
    characters = Counter(character for word in counts for character in word)
    return Vocabulary(words, [c for c, _ in characters.most_common(_MAX_CHARACTERS)])


def _summarise(shards: Sequence[Path], labels_file: Path) -> dict[str, Any]:
    tally: Counter[str] = Counter()
    with labels_file.open("w", encoding="utf-8", errors="backslashreplace") as labels:
        for shard in map(Shard.load, shards):
            labels.write(shard.label_lines)
            tally.update(shard.tally)
    return {
        "questions": tally["questions"],
        "kept": tally["kept"],
        "dropped": {
            name.removeprefix("dropped."): count
            for name, count in sorted(tally.items())
            if name.startswith("dropped.")
        },
        "label_rouge_l": {
            scope: 100 * tally[f"rouge_l.{scope}"] / max(tally["answered"], 1)
            for scope in ("documents", "passages")
        },
    }
