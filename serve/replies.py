"""What the routes and the tools give back, described for OpenAPI and for agents."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from dureader.records import Answer, Generated
from dureader.retrieval.index import Hit

_Probability = Annotated[float, Field(ge=0, le=1)]


class Result(BaseModel):
    answers: list[Answer] = Field(description="Best first. Offsets count code points.")
    yesno: Literal["Yes", "No", "Depends"] | None = Field(
        description="Null when the evidence takes no side, or the model is unsure."
    )
    yesno_score: _Probability | None = Field(description="The probability that `yesno` is right.")
    entity_answers: list[str]
    no_answer: _Probability | None = Field(
        description="The probability that no document holds the answer, if the model can tell."
    )
    abstains: bool = Field(description="Whether to tell people that the documents do not answer.")
    generated: Generated | None
    generation_error: str | None = Field(
        description="Why `generated` is null, if the request asked for it."
    )


class Passages(BaseModel):
    passages: list[Hit] = Field(description="Best first. Offsets are into the text of `id`.")
