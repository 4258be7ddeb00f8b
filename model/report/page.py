"""Writes the page, which holds its own figures, and the same figures as files."""

import base64
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import matplotlib

from dureader import migrations
from dureader.console import echo, notice
from dureader.scoring.tally import RESAMPLES
from dureader.storage import OutputFolder, write_manifest
from model.report.figures import chinese_font, style
from model.report.sections import Plot, Section, Table
from model.report.systems import Comparison, compare_runs
from preprocess.sources import uses_sample

PAGE, TABLES = "report.html", "tables.json"
_KIND, _VERSION = "dureader report", 1
_TASKS = {"span": "Span answers", "cloze": "Cloze", "choice": "Multiple choice"}
REPORT = OutputFolder("a report", migrations.unlisted_report)


def write_report(runs: Sequence[Path], out: Path, about: str = "") -> Path:
    """Write the report in `out`, in place of an earlier one, and print each main table.

    Returns the page.
    """
    REPORT.check(out)
    comparisons, font = compare_runs(runs), chinese_font()
    if font is None:
        notice(
            "No Chinese font was found, so the figures are labelled in English only and Chinese "
            "run names show as boxes in them. Install one (on Debian, fonts-noto-cjk), delete "
            f"fontlist-*.json in {matplotlib.get_cachedir()}, and run this again."
        )
    with REPORT.writing(out) as folder, style(font), warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        seen: Counter[str] = Counter()
        sections = []
        for comparison in comparisons:
            seen[task := comparison.task] += 1
            prefix = task + (str(seen[task]) if seen[task] > 1 else "")
            blocks = [
                _saved(block, folder / f"{prefix}-{block.name}")
                if isinstance(block, Plot)
                else block
                for block in Section(comparison, chinese=font is not None).blocks()
            ]
            sections.append({**_heading(comparison), "blocks": blocks})
        loader = jinja2.FileSystemLoader(Path(__file__).parent)
        template = jinja2.Environment(loader=loader, autoescape=True).get_template("page.html")
        page = template.render(about=about, sections=sections, resamples=RESAMPLES)
        (folder / PAGE).write_text(page, encoding="utf-8", errors="backslashreplace")
        _write_tables(folder, sections)
    for section in sections:
        echo(f"{section['title']}: {section['count']:,} questions of {section['files']}")
        echo("\n".join(section["blocks"][0].lines()) + "\n")
    return out / PAGE


def _heading(comparison: Comparison) -> dict[str, Any]:
    config = comparison.systems[0].runs[0].config
    return {
        "title": _TASKS[comparison.task],
        "files": ", ".join(file.name for file in config.data.dev),
        "count": len(comparison.questions),
        "span": comparison.task == "span",
        "sample": uses_sample(config),
    }


def _saved(plot: Plot, stem: Path) -> dict[str, str]:
    plot.figure.savefig(f"{stem}.svg", metadata={"Date": None})
    plot.figure.set_layout_engine("none")  # It is laid out now, which is most of the work.
    plot.figure.savefig(f"{stem}.png", dpi=150)
    image = base64.b64encode(Path(f"{stem}.svg").read_bytes()).decode()
    return {"caption": plot.caption, "file": stem.name, "image": image}


def _write_tables(folder: Path, sections: list[dict[str, Any]]) -> None:
    tables = [
        {"section": section["title"], "dev": section["files"], **vars(block)}
        for section in sections
        for block in section["blocks"]
        if isinstance(block, Table)
    ]
    files = sorted(file.name for file in folder.iterdir())
    write_manifest(folder / TABLES, _KIND, _VERSION, {"files": files, "tables": tables})
