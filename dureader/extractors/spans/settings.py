"""How a model turns text into inputs and logits into spans. A saved model fixes these."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, PositiveInt

from dureader.text.segment import Segmenter

FeatureGroup = Literal[
    "match",
    "title",
    "position",
    "agreement",
    "word_class",
    "exact_match",
    "frequency",
    "sentence",
    "document",
    "kind",
    "coverage",
]


class Settings(BaseModel):
    """A section of a config. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class ReadingSettings(Settings):
    segmenter: Segmenter = "rjieba"
    selection: Literal["match", "lead"] = "match"
    """`match` picks windows by the question; `lead` takes the start of the first documents."""
    max_passages: PositiveInt = 5
    max_passage_words: PositiveInt = 500
    max_question_words: PositiveInt = 50
    max_answer_words: PositiveInt = 300
    characters: bool = False
    features: tuple[FeatureGroup, ...] = ()
    null_answer: bool = False
    """Whether "no answer" competes in the softmax, and questions without answers train it."""
