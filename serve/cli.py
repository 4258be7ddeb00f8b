"""The `dureader` command. Each subcommand is imported when it is used, to start quickly."""

import importlib

import click

from dureader.errors import needs_extra

COMMANDS = {
    "ask": ("serve.commands.ask", "Answer a question from files, folders or an index."),
    "chat": ("serve.commands.chat", "Hold a conversation about files, folders or an index."),
    "index": ("serve.commands.index", "Build or update the index of a collection."),
    "search": ("serve.commands.search", "List an index's best matches for a question."),
    "check": ("serve.commands.check", "Mark an index against your own questions."),
    "serve": ("serve.commands.serve", "Run the page and the HTTP API."),
    "mcp": ("serve.commands.mcp", "Offer an index to agents, over the Model Context Protocol."),
    "predict": ("serve.commands.predict", "Answer every question of a data file."),
    "evaluate": ("serve.commands.evaluate", "Score predictions against references."),
    "download": ("serve.commands.download", "Fetch a public data set."),
    "supervise": ("serve.commands.supervise", "Turn bare answers into a training file."),
    "cloze": ("serve.commands.cloze", "Make cloze questions from any text."),
    "paraphrase": ("serve.commands.paraphrase", "Make more training data by back-translation."),
    "prepare": ("preprocess.__main__", "Prepare training data."),
    "train": ("model.train", "Train a reader."),
    "export": ("serve.commands.export", "Turn a run into a model that needs no Paddle."),
    "experiment": ("serve.commands.experiment", "Train a set of configs and seeds, and report."),
    "report": ("serve.commands.report", "Compare runs in tables and figures."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        try:
            with needs_extra("train", f"dureader {cmd_name}"):
                return importlib.import_module(COMMANDS[cmd_name][0]).command
        except ValueError as error:
            raise click.ClickException(str(error)) from error

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=_LazyGroup)
@click.version_option(package_name="dureader")
def main() -> None:
    """Find the answer to a Chinese question in several documents."""
