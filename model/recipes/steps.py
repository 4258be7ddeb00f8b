"""The steps that build every shipped file, in order.

To add a step, write a function that takes a `Job`, and give it a line in `STEPS` below those
whose files it needs. The function reads and writes `job.models`, keeps what is costly in
`job.work`, and takes seconds if `job.tiny`. Then build its files, and ship them with their record:

    python -m model.recipes --data data --out runs/recipe --only NAME
    cp -r runs/recipe/models/. dureader/models

A test fails while a shipped file differs from its record, or anything that it was fitted on does.
"""

from model.recipes.encoder.build import build_encoder
from model.recipes.fast.build import build_fast
from model.recipes.fast.examples import FAST_SOURCES
from model.recipes.followups.build import build_followups
from model.recipes.lexicon.build import build_lexicon
from model.recipes.operations import build_operation_heads
from model.recipes.scorer.build import build_fast_scorer, build_meaning_scorer
from model.recipes.scorer.cells import build_cell_head
from model.recipes.step import Step

_WRITTEN = ("documents", "questions")
ENCODER = ("meaning/weights.safetensors", "meaning/tokenizer.json")
_SEARCH = ("lexicon.safetensors", "cells.json")
_TRIALS = (*_WRITTEN, "blind", "pooled.jsonl", "small", "verdicts.jsonl", "demo-test.labels.jsonl")
_TRIAL_SOURCES = ("cmrc2018", "imtqa", "stard", "collections", "library", "dureader-demo")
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
        own_data=(*_WRITTEN, "yesno.train.jsonl", "subjects.yaml", "library.json"),
        sources=(
            *("cmrc2018", "drcd", "imtqa", "doc2bot"),
            *("stard", "lecoqa", "collections", "library"),
        ),
    ),
    Step(
        "fast",
        build_fast,
        writes=("fast/weights.safetensors", "fast/vocabulary.json"),
        own_data=(*_WRITTEN, "yesno.train.jsonl", "blind", "seen"),
        sources=FAST_SOURCES,
    ),
    Step(
        "followups",
        build_followups,
        writes=("followups.json",),
        needs=("lexicon.safetensors",),
        own_data=(*_WRITTEN, "followups.jsonl", "blind"),
        sources=("stard", "collections", "library", "doc2bot"),
    ),
    Step("cells", build_cell_head, writes=("cells.json",), sources=("imtqa",)),
    Step(
        "operations",
        build_operation_heads,
        writes=("operations.json",),
        own_data=("operations.yaml", "blind", "seen", "small"),
        sources=("chase", "imtqa", "cmrc2018"),
    ),
    Step(
        "meaning-scorer",
        build_meaning_scorer,
        writes=("meaning/confidence.json", "meaning/ranker.safetensors"),
        needs=(*ENCODER, *_SEARCH),
        own_data=_TRIALS,
        sources=_TRIAL_SOURCES,
    ),
    Step(
        "fast-scorer",
        build_fast_scorer,
        writes=("fast/confidence.json", "fast/ranker.safetensors"),
        needs=("fast/weights.safetensors", *_SEARCH),
        own_data=_TRIALS,
        sources=_TRIAL_SOURCES,
    ),
)
