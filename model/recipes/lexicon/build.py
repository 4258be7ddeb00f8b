"""The recipe's step for the lexicon. It needs PyTorch and Transformers."""

from dureader.errors import needs_extra
from dureader.query.terms import topic
from dureader.retrieval.lexicon import LEXICON
from dureader.storage import write_arrays
from dureader.text.clean import fold
from model.recipes.lexicon.marking import marked_collections
from model.recipes.lexicon.words import MODEL, Words, choose_words, embed
from model.recipes.step import Job


def build_lexicon(job: Job) -> None:
    """Find each word's neighbours in meaning, and learn their weights from questions."""
    with needs_extra("benchmark", "Building the lexicon"):
        from model.recipes.lexicon.fit import fit, tabulate
        from model.recipes.lexicon.neighbours import Space
    marked, _ = marked_collections(job.data, 20 if job.tiny else None)
    questions = [topic(text) for one in marked for text in one.questions]
    words = choose_words(questions, (fold(p.searchable) for one in marked for p in one.passages))
    if job.tiny:
        words = Words(*(column[::120] for column in vars(words).values()))
    space = Space(words, embed(words.texts, job.work / "vectors.npz"))
    table = tabulate(fit(space, marked))
    metadata = {"format": "dureader lexicon", "vectors": MODEL}
    write_arrays(job.models / LEXICON.name, vars(table), metadata)
