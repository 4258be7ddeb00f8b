"""Starts the encoder from a BERT or an XLM-R on Hugging Face: its tokenizer and its weights."""

import json
import re
import unicodedata

import numpy as np
import rjieba
from tokenizers import Tokenizer
from tokenizers.processors import BertProcessing

from dureader.errors import InputError
from dureader.reading.encoder.tokens import SEGMENTS, TOKENIZER, Role
from dureader.storage import read_json
from dureader.text.clean import fold
from dureader.text.wordpiece import piece_tokenizer
from model.networks.bert_weights import Checkpoint, read_architecture
from preprocess.vectors.characters import pretrained_file, word_pieces

_LATIN_PIECES, _OTHER_CHARACTERS = 12_000, 1_200
_HAN = re.compile(r"[\u3400-\u9fff]+")
_JOINED = re.compile(r"[的是在了于为].+|.+[的是在起]")


def read_tokenizer(model: str) -> tuple[Tokenizer, list[int]]:
    """The tokenizer for folded Chinese, and the checkpoint's id of each of its tokens."""
    if read_architecture(model).model_type == "bert":
        tokenizer = piece_tokenizer(listed := word_pieces(model))
        if not {"[UNK]", "[CLS]", "[SEP]"} <= set(listed):
            raise InputError(f"{model}: vocab.txt must have [UNK], [CLS] and [SEP]")
        markers = ((name, listed.index(name)) for name in ("[SEP]", "[CLS]"))
        tokenizer.post_processor = BertProcessing(*markers)
        return tokenizer, list(range(len(listed)))
    described = read_json(pretrained_file(model, TOKENIZER))
    pieces = described["model"]["vocab"]
    # Special tokens at the head of the list keep their ids. The mask, at its end, is not needed.
    special = [one for i, one in enumerate(described["added_tokens"]) if one["id"] == i]
    kept = [*range(len(special)), *_useful(pieces, len(special))]
    described["added_tokens"], described["model"]["vocab"] = special, [pieces[i] for i in kept]
    return Tokenizer.from_str(json.dumps(described)), kept


def _useful(pieces: list[tuple[str, float]], first: int) -> list[int]:
    """Of a hundred languages' pieces: Chinese, numbers, and the likeliest Latin and characters.

    A piece that joins a mark or a particle to its neighbour, as 是中国 or 》。 does, is left out,
    since an answer could not start or end inside it.
    """
    always: list[int] = []
    latin: list[int] = []
    other: list[int] = []
    for i in sorted(range(first, len(pieces)), key=lambda i: -pieces[i][1]):
        piece = pieces[i][0]
        text = piece.removeprefix("▁")
        if fold(text) != text:
            continue
        if _HAN.fullmatch(piece):
            if not (_JOINED.fullmatch(piece) and len(rjieba.cut(piece, False)) > 1):
                always.append(i)
        elif text.isascii() and (len(text) < 2 or text.isdigit()):
            always.append(i)
        elif text.isascii() and text.isalpha():
            latin.append(i)
        elif len(piece) == 1:
            common = unicodedata.category(piece)[0] in "PSN" and ord(piece) < 0x3100
            (always if common or ord(piece) < 0x400 else other).append(i)
    return sorted([*always, *latin[:_LATIN_PIECES], *other[:_OTHER_CHARACTERS]])


def starting_weights(model: str, layers: int | None = None) -> dict[str, np.ndarray]:
    """The weights that the checkpoint has. A ranker's head starts two of ours."""
    checkpoint = Checkpoint(model)
    kinds = checkpoint.tensor("embeddings.token_type_embeddings.weight")
    second = [min(i % len(Role) != Role.QUESTION, len(kinds) - 1) for i in range(len(SEGMENTS))]
    words = checkpoint.tensor("embeddings.word_embeddings.weight")
    weights = {
        **checkpoint.body(layers),
        "words.weight": words[read_tokenizer(model)[1]],
        "segments.weight": kinds[np.array(second, int)],
    }
    for pool, head in (("classifier.dense", "classifier.out_proj"), ("pooler.dense", "classifier")):
        if checkpoint.has(f"{head}.bias") and checkpoint.tensor(f"{head}.bias").size == 1:
            for kind in ("weight", "bias"):
                weights[f"pool.{kind}"] = checkpoint.tensor(f"{pool}.{kind}").T
                weights[f"judge.{kind}"] = weights[f"pool.{kind}"]
                score = weights[f"relevance.{kind}"] = checkpoint.tensor(f"{head}.{kind}").T
                weights[f"judgement.{kind}"] = np.concatenate([score / 2, *[0 * score] * 4], -1)
            break
    return {name: np.ascontiguousarray(value) for name, value in weights.items()}
