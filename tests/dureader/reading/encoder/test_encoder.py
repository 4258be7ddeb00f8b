from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers.processors import BertProcessing

from dureader.reading.encoder.model import Encoder
from dureader.reading.encoder.tokens import SEGMENTS, Tokens
from dureader.reading.saved import MEANING
from dureader.text.clean import clean, fold
from dureader.text.wordpiece import piece_tokenizer

PIECES = ["[UNK]", "[CLS]", "[SEP]", "¶", "13", "docker", *"婚产假为几天用,。:甲乙"]
POSITIONS = 40


def make_tokens():
    tokenizer = piece_tokenizer(PIECES)
    tokenizer.post_processor = BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return Tokens(tokenizer, POSITIONS)


TOKENS = make_tokens()


def spelt(ids):
    return [PIECES[i] for i in ids]


def graph(ids, segments):
    """A token's logits are its id, over a null that differs from window to window."""
    level = float(ids.sum())
    logits = np.repeat(ids[:, :, None], 3, 2) + np.array([level, level, 0])
    row = np.array([[level, (ids == PIECES.index("乙")).sum(), 0, 0, 0, 0]])
    return logits, row, np.eye(len(PIECES))[ids]


def test_text_is_folded_and_a_run_of_line_breaks_is_one_token():
    text = "婚假為１３天。\r\n\r\n用 Docker"
    cut = TOKENS.cut(text)
    assert spelt(cut.ids) == [*"婚假为", "13", *"天。¶用", "docker"]
    assert [text[a:b] for a, b in cut.offsets] == [
        *"婚假為",
        "１３",
        *"天。",
        "\r\n",
        "用",
        "Docker",
    ]


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*"婚為13dＯ \n\t😀\ud800-.", "&amp;", "<br>", "[SEP]"])))
def test_the_tokens_are_slices_that_leave_out_only_space(parts):
    text = "".join(parts)
    cut = TOKENS.cut(text)
    assert [fold(clean(text[a:b]).text) for a, b in cut.offsets] == cut.words
    assert "".join("".join(cut.words).split()) == "".join(fold(clean(text).text).split())
    assert PIECES.index("[SEP]") not in cut.ids


def test_a_row_tells_its_parts_and_what_the_two_sides_share():
    layout = TOKENS.lay_out(TOKENS.short("产假"), ("假", [("天：", None), ("婚假", 7)]))
    [window] = layout.windows
    assert list(zip(spelt(window.ids), (SEGMENTS[i] for i in window.segments), strict=True)) == [
        *[("[CLS]", "question"), ("产", "question"), ("假", "question shared")],
        *[("[SEP]", "question"), ("假", "path shared"), ("¶", "path")],
        *[("天", "label"), (":", "label"), ("婚", "text"), ("假", "text shared")],
        ("[SEP]", "text"),
    ]
    assert layout.offsets.tolist() == [[-1, -1], [-1, -1], [7, 8], [8, 9]]


def test_a_long_question_keeps_its_two_ends():
    assert "".join(TOKENS.short("婚假" + "甲" * 500 + "几天").words) == "婚假甲甲甲甲几天"


@pytest.mark.parametrize("length", [0, 1, 34, 35, 36, 300])
def test_all_of_a_long_row_is_read_against_one_null(length):
    text = ("甲" * length + "乙")[1:]
    seen = []

    def watched(ids, segments):
        seen.append(ids.size)
        return graph(ids, segments)

    [reading] = Encoder(TOKENS, watched).read("几", [("", [(text, 5)])])
    assert max(seen) <= POSITIONS
    assert reading.offsets.tolist() == [[5 + i, 6 + i] for i in range(length)]
    assert (reading.start - reading.null_start).tolist() == [PIECES.index(c) - 1 for c in text]
    assert reading.answerable == bool(length)
    assert reading.attention.shape == (length, 1)


def test_no_reading_depends_on_other_rows_or_threads():
    rows = [("假", [("婚假为13天。" * n, 0)]) for n in (1, 9, 3, 5)]
    shared = Encoder(TOKENS, graph, workers=3)
    alone = [Encoder(TOKENS, graph).read("几天", [row])[0].start.tolist() for row in rows]
    with ThreadPoolExecutor(4) as pool:
        for readings in pool.map(lambda _: shared.read("几天", rows), range(8)):
            assert [one.start.tolist() for one in readings] == alone


@pytest.mark.parametrize("precision", ["fp32", "int8"])
def test_the_shipped_encoder_reads_a_question_in_other_words(precision):
    texts = ["整机保修期为三年，自购买之日起计算。", "本机净重四千克，请放在平稳的台面上。"]
    rows = [("说明书", [(text, 0)]) for text in texts]
    right, wrong = Encoder.load(MEANING, precision, 1).read("坏了多久之内可以免费修", rows)
    assert right.relevance > wrong.relevance and right.answerable > wrong.answerable
    start, end = right.offsets[right.start.argmax(), 0], right.offsets[right.end.argmax(), 1]
    assert texts[0][start:end] == "三年"


@pytest.mark.parametrize("workers", [1, 3])
def test_the_screen_and_the_order_choose_the_rows_that_are_read_in_full(workers):
    def screen(ids, segments):
        return [np.array([[10.0 * (ids == PIECES.index("婚")).any()]])]

    rows = [("", [(text, 0)]) for text in ("甲", "乙", "产假", "甲" * 90 + "婚假", "乙乙")]

    def read(encoder, keep):
        return [i for i, one in enumerate(encoder.read("几天", rows, keep)) if one]

    screened, plain = Encoder(TOKENS, graph, workers, screen), Encoder(TOKENS, graph, workers)
    assert [read(screened, keep) for keep in (0, 1, 3)] == [[], [3], [0, 1, 3]]
    assert [read(plain, keep) for keep in (0, 1, 3)] == [[], [0], [0, 1, 2]]
    assert read(screened, None) == read(screened, 9) == read(plain, None) == [0, 1, 2, 3, 4]
    assert screened.read("几天", [], 2) == []
