from hypothesis import given
from hypothesis import strategies as st

from dureader.documents import Document
from dureader.extractors.spans.material import analyse
from dureader.extractors.spans.settings import ReadingSettings

TEXT = st.text("保修期两年ab1。\n ", max_size=40)


@given(TEXT, TEXT)
def test_a_hit_is_a_term_that_stands_in_a_sentence(question, text):
    material = analyse(question, [Document(text)], ReadingSettings())
    sentences = material.documents[0].sentences
    wanted = [[term in sentence for term in material.terms] for sentence in sentences]
    assert material.term_hits[0].tolist() == wanted
