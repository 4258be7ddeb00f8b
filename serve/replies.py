"""What the routes and the tools give back, described for OpenAPI and for agents."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from dureader.records import Answer, Computed, Generated
from dureader.retrieval.index import Hit

_Probability = Annotated[float, Field(ge=0, le=1)]


class Result(BaseModel):
    question: str = Field(description="As it was read: after its history, typos and the glossary.")
    parts: list[Answer] = Field(
        description="The quotes that make up the answer between them. Empty when it abstains."
    )
    computed: Computed | None = Field(description="What code worked out from `parts`.")
    answers: list[Answer] = Field(description="Alternatives, best first. Offsets are code points.")
    yesno: Literal["Yes", "No", "Depends"] | None = Field(
        description="Null when the evidence takes no side, or the model is unsure."
    )
    yesno_score: _Probability | None = Field(description="The probability that `yesno` is right.")
    entity_answers: list[str]
    no_answer: _Probability | None = Field(
        description="The probability that the answer was not found, if the model can tell."
    )
    abstains: bool = Field(description="Whether to tell people that the documents do not answer.")
    note: str | None = Field(description="Why nothing was read, if the request is the cause.")
    generated: Generated | None
    generation_error: str | None = Field(
        description="Why `generated` is null, if the request asked for it."
    )


class Passages(BaseModel):
    passages: list[Hit] = Field(description="Best first. Offsets are into the text of `id`.")
