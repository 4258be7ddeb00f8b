"""The page's examples: model-written documents of a made-up firm, and questions on them.

`questions.jsonl` is in the format of `dureader check`, and a test marks the answers.
"""

from functools import cache
from pathlib import Path
from typing import Any

from dureader.checking import read_checks
from serve.web.page.uploads import extracted

DOCUMENTS = Path(__file__).with_name("documents")
QUESTIONS = Path(__file__).with_name("questions.jsonl")


@cache
def examples() -> dict[str, Any]:
    files = sorted(DOCUMENTS.glob("*.md"))
    return {
        "documents": [one for file in files for one in extracted(file.name, file)],
        "questions": [
            {"kind": one.kind, "question": one.question} for one in read_checks(QUESTIONS)
        ],
    }
