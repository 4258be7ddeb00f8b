"""The steps that build every shipped file, in order.

To add a step, write a function that takes a `Job`, and give it a line in `STEPS` below those
whose files it needs. The function reads and writes `job.models`, keeps what is costly in
`job.work`, and takes seconds if `job.tiny`. Then build its files, and ship them with their record:

    python -m model.recipes --data data --out runs/recipe --only NAME
    cp -r runs/recipe/models/. dureader/models

A test fails while a shipped file differs from its record, or anything that it was fitted on does.
"""

from model.recipes.encoder.build import build_encoder
from model.recipes.lexicon.build import build_lexicon
from model.recipes.step import Step

_WRITTEN = ("documents", "questions")
ENCODER = ("meaning/weights.safetensors", "meaning/tokenizer.json")
STEPS = (
    Step(
        "lexicon",
        build_lexicon,
        writes=("lexicon.safetensors",),
        own_data=_WRITTEN,
        sources=("stard", "collections"),
    ),
    Step(
        "encoder",
        build_encoder,
        writes=ENCODER,
        own_data=(*_WRITTEN, "yesno.train.jsonl"),
        sources=(
            *("cmrc2018", "drcd", "imtqa", "doc2bot"),
            *("stard", "lecoqa", "collections", "library"),
        ),
    ),
)
