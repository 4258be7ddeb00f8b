"""ROUGE-L and BLEU as DuReader's official scorers compute them; CMRC's and CoQA's EM and F1."""

from dureader.scoring.answers import AnswerSet, read_predictions, read_references
from dureader.scoring.report import evaluate, score_answers
from dureader.scoring.rouge import rouge_l
from dureader.scoring.scorer import Scorer
from dureader.scoring.squad import squad_f1
from dureader.scoring.tally import Difference, Tally, compare

__all__ = [
    "AnswerSet",
    "Difference",
    "Scorer",
    "Tally",
    "compare",
    "evaluate",
    "read_predictions",
    "read_references",
    "rouge_l",
    "score_answers",
    "squad_f1",
]
