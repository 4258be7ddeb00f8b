"""The code that prints the built-in models' headline scores, on answers scored by hand."""

from dureader.records import Answer, Question, Result
from model.ranking.figures import absence, by_type, f1, quintiles, rouge, swapped


def answered(text, reference, score=0.5, no_answer=0.0, **fields):
    answers = [Answer(text, score, 0, 0, len(text), text, text)] if text else []
    question = Question(0, "问", fields.pop("documents", ()), answers=(reference,), **fields)
    return question, Result(answers, no_answer=no_answer)


def test_rouge_counts_every_question_even_those_with_one_id_or_no_answer():
    # The second has a precision of 1 and a recall of 1/2: 2.44 × 0.5 / (0.5 + 1.44) = 0.629.
    line = rouge([answered("甲乙丙丁戊", "甲乙丙丁戊"), answered("子丑寅卯", "子丑寅卯辰巳午未")])
    # Every n-gram is right, and 9 characters stand for 13: exp(1 - 13 / 9) = 0.641.
    assert line.startswith("ROUGE-L 81.4 (") and line.endswith("BLEU-4 64.1, 2 questions")
    line = rouge([answered("甲乙丙丁戊", "甲乙丙丁戊"), answered("", "子丑寅卯")])
    assert line.startswith("ROUGE-L 50.0 (") and line.endswith("2 questions")


def test_answers_are_scored_as_predict_would_submit_them():
    assert rouge([answered("先开门,再开窗", "先开门，再开窗")]).startswith("ROUGE-L 100.0")


def test_f1_is_by_characters():
    pairs = [answered("甲乙", "甲乙", squad=True), answered("甲乙", "甲乙丙丁戊己", squad=True)]
    assert f1(pairs) == "F1 75.0, EM 50.0, 2 questions"


def test_each_type_has_only_its_own_questions():
    pairs = [answered("甲乙", "甲乙", type="ENTITY"), answered("丙", "丁", type="YES_NO")]
    assert [line.split(" (")[0] for line in by_type(pairs)] == [
        "  ENTITY: ROUGE-L 100.0",
        "  YES_NO: ROUGE-L 0.0",
    ]


def test_quintiles_rise_with_the_score():
    pairs = [answered("甲", "甲" if n > 3 else "乙", n / 10) for n in (5, 1, 4, 2, 3)]
    assert quintiles(pairs) == (
        "0.0 (score 0.10), 0.0 (score 0.20), 0.0 (score 0.30), "
        "100.0 (score 0.40), 100.0 (score 0.50)"
    )


def test_absence_tells_right_abstentions_from_needless_ones():
    own = [answered("甲", "甲", no_answer=chance) for chance in (0.1, 0.2, 0.3, 0.6)]
    wrong = [answered("甲", "甲", no_answer=chance) for chance in (0.4, 0.9)]
    assert absence(own, wrong) == (
        "AUC 0.875; abstains on 50.0% of 2, and on 25.0% of 4 that have an answer"
    )


def test_no_swapped_question_keeps_its_documents_or_answers():
    questions = [answered("", "答", documents=(text,))[0] for text in "甲甲乙"]
    assert [(one.documents, one.answers) for one in swapped(questions)] == [
        (("乙",), ()),
        (("甲",), ()),
    ]
