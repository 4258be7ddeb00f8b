from dureader.files import extract
from model.encoder.examples import NO_SPAN
from model.recipes.corpora.blind import Labelled, LabelledCollection, Place
from model.recipes.fast.ablation import among_excerpts
from model.recipes.fast.examples import library_examples

MANUAL = (
    "# 水壶\n\n## 容量\n\n水壶一次可以烧1.5升水。请勿超过刻度。\n\n"
    "## 规格\n\n水壶的容积是1.5升。\n\n"
    "## 除垢\n\n1. 倒入白醋。\n2. 烧开后静置。\n\n## 保修\n\n水壶保修一年。\n"
)
[DOCUMENT] = extract("kettle.md", MANUAL.encode())


def place(words, after=0, steps=None):
    start = DOCUMENT.text.index(words, after)
    return Place(0, start, start + len(words), steps)


def examples():
    first, steps = place("1.5升"), (place("倒入").start, place("静置。").end)
    questions = [
        Labelled("水壶能装多少", "short", [[first], [place("1.5升", first.end)]]),
        Labelled("水壶怎么除垢", "howto", [[place("白醋", steps=steps)]]),
        Labelled("水壶多少钱", "near", []),
    ]
    return list(library_examples([LabelledCollection("kettle", [DOCUMENT], questions)], "blind"))


def test_every_labelled_place_is_right_and_none_is_a_rival():
    short, steps, unanswered = examples()
    assert {row.path[-2:] for row in short.rows if row.right} == {"容量", "规格"}
    assert {row.path[-2:] for row in short.rows if not row.right} == {"除垢", "保修"}
    assert DOCUMENT.text[slice(*short.rows[0].span)] == "1.5升"
    assert steps.rows[0].span == NO_SPAN
    assert DOCUMENT.text[slice(*steps.rows[0].evidence[0])].endswith("烧开后静置。")
    assert unanswered.rows and not any(row.right for row in unanswered.rows)


def test_the_ablations_questions_keep_their_answers_among_distractors():
    short, long = among_excerpts(examples(), 2)
    assert (short.type, long.type, short.answers) == ("ENTITY", "DESCRIPTION", ("1.5升",))
    for question in (short, long):
        [(document, start, end)], [answer] = question.answer_offsets, question.answers
        assert question.documents[document].text[start:end] == answer
        assert [answer in one.text for one in question.documents].count(False) == 2
