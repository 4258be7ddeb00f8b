import bz2
import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

from dureader import InputError
from dureader.extractors.spans.vocabulary import PADDING, RESERVED, Vocabulary
from dureader.storage import write_arrays
from preprocess.config import VectorSettings
from preprocess.options import resolve_config
from preprocess.pipeline import prepare
from preprocess.vectors.characters import character_vectors, pretrained_characters
from preprocess.vectors.pretrained import read_vectors
from preprocess.vectors.tables import initial_tables

ROWS = "的 1 2 3\n罕见词 0 0 0\n是 -4 5e-1 6\n"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return prepare(resolve_config("dureader", None, []), tmp_path_factory.mktemp("prepared"))


def table(cache, **settings):
    settings = VectorSettings(size=8, epochs=2, **settings)
    return initial_tables(cache, Vocabulary.load(cache), settings)[0]


@pytest.mark.parametrize("method", ["glove", "word2vec", "fasttext", "random"])
def test_each_method_gives_its_own_table_and_repeats_it(cache, method):
    words = table(cache, method=method)
    assert words.shape == (len(Vocabulary.load(cache).words) + RESERVED, 8)
    assert words[RESERVED:].std() == pytest.approx(0.4, rel=0.05)
    assert not words[PADDING].any()
    assert np.allclose(words, table(cache, method="random")) == (method == "random")
    for file in cache.glob("vectors-*"):
        file.unlink()
    np.testing.assert_array_equal(table(cache, method=method), words)


def test_a_file_sets_the_width_and_the_rows_of_its_words(cache, tmp_path):
    file = tmp_path / "vectors.txt"
    ids = Vocabulary.load(cache).word_ids(["的", "是"])
    for first in (1, 7):  # An edited file must not be served from the cache.
        file.write_text(ROWS.replace("的 1", f"的 {first}"), encoding="utf-8")
        rows = table(cache, method="file", file=file)[ids]
        np.testing.assert_allclose(2 * rows / rows[0, 1], [[first, 2, 3], [-4, 0.5, 6]], rtol=1e-5)
    with pytest.raises(InputError, match=r"vectors\.file"):
        table(cache, method="file")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", ROWS.encode()),
        ("word2vec.vec", ("3 3\n" + ROWS.replace("\n", " \n")).encode()),
        ("windows.txt", ("\ufeff3 3\n\n" + ROWS).replace("\n", "\r\n").encode()),
        ("tabs.tsv", ROWS.replace(" ", "\t").encode()),
        ("not.binary.txt.gz", gzip.compress(ROWS.encode())),
        ("sgns.word.bz2", bz2.compress(ROWS.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_text_formats_read_alike(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    words, vectors = read_vectors(tmp_path / name, ["是", "的", "3"])
    assert (words, vectors.tolist()) == (["的", "是"], [[1, 2, 3], [-4, 0.5, 6]])


def test_a_binary_file_is_read_and_an_exact_spelling_beats_a_variant(tmp_path):
    saved = KeyedVectors(1)
    saved.add_vectors(["臺灣", "台湾", "台灣", "GPU"], np.array([[1], [2], [3], [4]]))
    saved.save_word2vec_format(str(tmp_path / "v.bin"), binary=True)
    words, vectors = read_vectors(tmp_path / "v.bin", ["台湾", "gpu"])
    assert dict(zip(words, vectors.ravel(), strict=True)) == {"台湾": 2, "gpu": 4}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("v.txt", "的 1 2\n是 1\n".encode(), "line 2: expected 2 finite numbers"),
        ("v.txt", "的 1 nan\n".encode(), "line 1: expected 2 finite numbers"),
        ("v.txt", ROWS.encode("gbk"), "not UTF-8"),
        ("v.txt", b"cat 1 2\n", "no vector for any word"),
        ("v.gz", ROWS.encode(), "Not a gzipped file"),
        ("v.bin", ROWS.encode(), "not in word2vec's binary format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_vectors(tmp_path / name, ["的", "是"])


def test_character_vectors_keep_the_likeness_of_a_bert_table(tmp_path):
    (tmp_path / "vocab.txt").write_text("[PAD]\n一\n##一\n二\n猫\n貓\n", encoding="utf-8")
    rows = np.array([[9, 9, 9], [1, 0, 0], [9, 9, 9], [1, 0.1, 0], [0, 0, 1], [9, 9, 9]])
    write_arrays(tmp_path / "model.safetensors", {"bert.embeddings.word_embeddings.weight": rows})
    assert pretrained_characters(str(tmp_path)) == {"一": 1, "二": 3, "猫": 4}
    one, two, cat = character_vectors(str(tmp_path), ["一", "二", "猫"], 2)
    assert one @ two > 0.9 > 0 > one @ cat
