"""How preparation's time, memory and disk grow with ten times the questions."""

import tempfile
from pathlib import Path

import click

from benchmarks.harness import data_option, fresh
from benchmarks.preparation import ours, warm_up, write_varied


@click.command()
@data_option
@click.option("--questions", type=click.IntRange(1), default=3000, help="The smaller size.")
def main(data: str, questions: int) -> None:
    """Memory is that of the whole process tree, with shared pages counted in each process."""
    runs = []
    with tempfile.TemporaryDirectory() as scratch:
        warm_up(data, scratch)
        for count in (questions, 10 * questions):
            file = Path(scratch, "train.json")
            run = fresh(ours, write_varied(data, count, file))
            click.echo(
                f"  {count:6,} questions ({file.stat().st_size / 1e6:,.0f} MB): "
                f"{run.value['seconds']:.1f} s, peak {run.peak_mb:,.0f} MB, "
                f"{run.value['disk_mb']:,.0f} MB of cache"
            )
            runs.append(run)
    small, large = runs
    click.echo(
        f"  {large.value['seconds'] / small.value['seconds']:.2f} times the time, "
        f"{large.peak_mb / small.peak_mb:.2f} times the memory"
    )


if __name__ == "__main__":
    main()
