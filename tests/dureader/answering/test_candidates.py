from dureader.answering.candidates import Candidate, as_answer, distinct
from dureader.documents import Document


def test_answers_neither_repeat_nor_mostly_overlap():
    documents = [Document("苹果 香蕉 葡萄 西瓜"), Document("<b>蘋果</b> 香蕉 橘子", id="b")]
    ranked = [
        Candidate(documents[d], d, start, end, "span", (start, end), ())
        for d, start, end in [(0, 0, 5), (0, 0, 8), (1, 3, 12), (1, 3, 5), (0, 9, 11)]
    ]
    answers = map(as_answer, distinct(ranked, 2))
    assert [(a.text, a.id, a.start) for a in answers] == [("苹果 香蕉", None, 0), ("蘋果", "b", 3)]
