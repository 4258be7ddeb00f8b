"""`dureader paraphrase`: more training data, by back-translation."""

from pathlib import Path
from typing import Any

import click

from dureader.console import Command, notice
from dureader.errors import InputError
from dureader.written.client import KEY_VARIABLE, LanguageModel
from dureader.written.failures import NotWritten
from preprocess.paraphrase import DROP_REASONS, paraphrase
from serve.commands.llm import fields_option

_TIMEOUT_SECONDS, _RETRIES = 300, 4


@click.command(cls=Command)
@click.argument("file", metavar="INPUT", type=click.Path(path_type=Path))
@click.option(
    "-o", "--out", required=True, type=click.Path(path_type=Path), help="The file to write."
)
@click.option(
    "--llm",
    required=True,
    metavar="URL",
    help=f"An OpenAI-compatible endpoint. It is sent the documents, and {KEY_VARIABLE} if set.",
)
@click.option("--llm-model", required=True, metavar="NAME", help="The model's name there.")
@fields_option
@click.option("--via", default="English", show_default=True, help="The language to go through.")
def command(
    file: Path, out: Path, llm: str, llm_model: str, llm_option: dict[str, Any], via: str
) -> None:
    """Translate the documents of a training file there and back, and find its answers again."""
    model = LanguageModel(llm, llm_model, _TIMEOUT_SECONDS, _RETRIES, options=llm_option)

    def translate(instruction: str, text: str) -> str:
        messages = [{"role": "system", "content": instruction}, {"role": "user", "content": text}]
        try:
            return model.complete(messages)
        except NotWritten as error:
            if error.code == "cut_off":  # It would be cut off again, so it must not stop the rest.
                notice(f"A paragraph stays as it was: {error.cause}.")
                return ""
            advice = "The same command goes on where this stopped."
            raise InputError(f"{error.cause}. {advice}") from error

    counts = paraphrase(file, out, translate, llm_model, via)
    notice(f"{out}: kept {counts['kept']:,} of {counts.total():,} questions.")
    for reason, meaning in DROP_REASONS.items():
        if counts[reason]:
            notice(f"Dropped {counts[reason]:,} ({reason}): {meaning}")
