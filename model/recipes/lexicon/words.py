"""The words of the lexicon, and the vector that a paraphrase model gives each of them alone."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
from tqdm import tqdm

from dureader.retrieval.lexicon import MAX_WORD
from dureader.retrieval.terms import Tokens
from dureader.storage import atomic_file
from dureader.text.clean import fold

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_CHINESE = re.compile(rf"[\u4e00-\u9fff]{{1,{MAX_WORD}}}")
_NAMES_AND_NUMBERS = {"nr", "nrt", "nrfg", "ns", "nt", "m"}
_COMMON_WORDS, _COMMON_CHARACTERS, _ENGLISH_WORDS, _TARGETS = 50_000, 1_500, 3_000, 25_000
_LIKELY_WORDS, _MIN_ASKED = 15_000, 3
_BATCH = 128


@dataclass(frozen=True)
class Words:
    """In the order of their keys."""

    texts: list[str]
    keys: np.ndarray
    frequencies: np.ndarray
    """In jieba's dictionary."""
    is_target: np.ndarray
    """Whether it may be a neighbour: it is a term of an index, and documents may well use it."""
    is_common: np.ndarray
    """Whether questions may well use it."""


def choose_words(questions: Iterable[str], passages: Iterable[str]) -> Words:
    """Common words, the model's own pieces, and pairs that the folded `questions` often have.

    The dictionary counted old newspapers, so 充值 and 车位 are rare in it. Therefore any word of
    two common characters is taken, and is a target if the folded `passages` use it.
    """
    from transformers import AutoTokenizer

    frequencies: Counter[str] = Counter()
    characters: Counter[str] = Counter()
    for line in files("jieba").joinpath("dict.txt").read_text(encoding="utf-8").splitlines():
        word, count, tag = line.split()
        if _CHINESE.fullmatch(word) and (len(word) < 3 or tag not in _NAMES_AND_NUMBERS):
            frequencies[fold(word)] += int(count)
            characters.update(dict.fromkeys(fold(word), int(count)))
    common = [word for word, _ in frequencies.most_common(_COMMON_WORDS)]
    plain = {character for character, _ in characters.most_common(_COMMON_CHARACTERS)}
    pairs = {word for word in frequencies if len(word) == 2 and plain.issuperset(word)}

    vocabulary = AutoTokenizer.from_pretrained(MODEL).get_vocab()
    likeliest = sorted(vocabulary, key=vocabulary.__getitem__)
    pieces = {fold(word) for one in likeliest if _CHINESE.fullmatch(word := one.lstrip("▁"))}
    used = Counter(word for text in passages for word in _short_words(text))
    asked = Counter(word for text in questions for word in _short_words(text))
    english = [one[1:] for one in likeliest if re.fullmatch("▁[a-z]{4,}", one) and used[one[1:]]]
    english = english[:_ENGLISH_WORDS]

    usual = {word for word, count in asked.items() if count >= _MIN_ASKED and not word.isascii()}
    seen = {word for word in used if len(word) == 2 and word in frequencies}
    pieces = {word for word in pieces if len(word) > 1}
    texts = sorted({*common, *pairs, *pieces, *english, *usual, *seen})
    targets = {*[word for word in common if len(word) < 3][:_TARGETS], *seen, *english}
    targets |= {word for word in pieces if len(word) == 2}
    likely = {*common[:_LIKELY_WORDS], *pieces, *usual, *seen, *asked}
    keys = word_keys(texts)
    texts = [texts[n] for n in keys.argsort()]
    return Words(
        texts,
        np.sort(keys),
        np.array([frequencies[word] for word in texts]),
        np.array([word in targets for word in texts]),
        np.array([word in likely for word in texts]),
    )


def word_keys(words: Sequence[str]) -> np.ndarray:
    sizes = np.array([1 if word.isascii() else len(word) for word in words])
    keys = np.zeros(len(words), np.uint64)
    for size in range(1, MAX_WORD + 1):
        chosen = np.flatnonzero(sizes == size)
        keys[chosen] = Tokens("\n".join(words[n] for n in chosen.tolist())).grams(size).keys
    return keys


def embed(words: Sequence[str], cache: Path) -> np.ndarray:
    """The mean of the model's last layer. Only words not in `cache` are computed."""
    known: dict[str, np.ndarray] = {}
    if cache.exists():
        with np.load(cache) as stored:
            known = dict(zip(stored["words"].tolist(), stored["vectors"], strict=True))
    if new := [word for word in words if word not in known]:
        known |= zip(new, _encode(new), strict=True)
        with atomic_file(cache) as scratch, scratch.open("wb") as file:
            np.savez(file, words=list(known), vectors=np.stack(list(known.values())))
    return np.stack([known[word] for word in words]).astype(np.float32)


def _encode(words: list[str]) -> np.ndarray:
    import torch
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(MODEL).eval()
    rows = AutoTokenizer.from_pretrained(MODEL)(words)["input_ids"]
    lengths = np.array([len(row) for row in rows])
    alike = (np.flatnonzero(lengths == length) for length in np.unique(lengths))
    batches = [same[at : at + _BATCH] for same in alike for at in range(0, len(same), _BATCH)]
    vectors = np.zeros((len(words), model.config.hidden_size), np.float16)
    with torch.inference_mode():
        for batch in tqdm(batches, "Embedding", disable=None, leave=False):
            states = model(torch.tensor([rows[n] for n in batch])).last_hidden_state
            vectors[batch] = states.mean(1).numpy()
    return vectors


def _short_words(text: str) -> set[str]:
    return {*re.findall(r"(?=([\u4e00-\u9fff]{2}))", text), *re.findall("[a-z]+", text)}
