"""`dureader export`."""

import sys
from importlib.util import find_spec
from pathlib import Path

import click

from dureader.console import Command
from dureader.errors import InputError, needs_extra

LAST_PYTHON = (3, 12)
"""The last that paddle2onnx has a wheel for."""


@click.command("export", cls=Command)
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Default: RUN/export."
)
@click.option("--no-int8", is_flag=True, help="Write fp32 alone, for a model that quantises badly.")
def command(run: Path, out: Path | None, no_int8: bool) -> None:
    """Write RUN's best model as ONNX, in fp32 and int8, after checking it against Paddle."""
    if sys.version_info[:2] > LAST_PYTHON and not find_spec("paddle2onnx"):
        raise InputError(
            "Exporting needs paddle2onnx, which has no build for this Python. Export under Python "
            f"{'.'.join(map(str, LAST_PYTHON))}; the exported model then answers here too."
        )
    with needs_extra("train", "Exporting"):
        from model.export.convert import export
    out = out or run / "export"
    differences = export(run, out, int8=not no_int8)
    found = ", ".join(f"{name} {difference:.1e}" for name, difference in differences.items())
    click.echo(f"Exported to {out}. Largest logit difference from Paddle: {found}.")
