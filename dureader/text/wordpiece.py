"""BERT's WordPiece, as a cut of the text: the pieces and the white space add up to the whole."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_CONTINUES, _UNKNOWN = "##", "[UNK]"


def cut_pieces(text: str, pieces: Iterable[str]) -> Iterator[tuple[str, str]]:
    """(text, tag) pairs. A piece that continues a word has the tag that its vocabulary gives it.

    Ideographs and marks stand alone, and a word that cannot be spelt is whole.
    """
    found, position = _cached(pieces).encode(text), 0  # type: ignore[arg-type]
    for token, (start, end) in zip(found.tokens, found.offsets, strict=True):
        if start > position:
            yield text[position:start], ""
        yield text[start:end], _CONTINUES * token.startswith(_CONTINUES)
        position = end


def piece_tokenizer(pieces: Iterable[str]) -> "Tokenizer":
    """For text that is folded already. A piece's id is its position."""
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

    listed = list(pieces)
    ids = {_UNKNOWN: len(listed)} | {piece: number for number, piece in enumerate(listed)}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token=_UNKNOWN))
    tokenizer.normalizer = normalizers.BertNormalizer(clean_text=False, lowercase=False)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


_cached = lru_cache(4)(piece_tokenizer)
