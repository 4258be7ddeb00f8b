import base64
import json
import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import lxml.html
import pytest
import yaml

from dureader import Reader
from dureader.errors import InputError
from model.report import figures, page
from model.report.assessment import ASSESSMENT, assess
from model.report.sections import Plot, Section
from model.report.systems import Comparison, compare_runs
from model.training.loop import best_epoch
from model.training.parallel import Group
from model.training.validation import score_dev
from preprocess.config import load_config

ODD_NAME = "_<img src=x>$_$细节"


@pytest.fixture(scope="module")
def measured(tiny_run, tmp_path_factory):
    folder = shutil.copytree(tiny_run, tmp_path_factory.mktemp("measured") / "full")
    assess(folder)
    return folder


def variant(run, folder, seed=1, perfect=False, **model):
    """A copy of a run with another config, and perhaps with every answer right."""
    shutil.copytree(run, folder)
    config = yaml.safe_load((folder / "config.yaml").read_bytes())
    config["train"]["seed"], config["model"] = seed, config["model"] | model
    (folder / "config.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")
    kept = json.loads((folder / ASSESSMENT).read_bytes())
    for outcome in kept["outcomes"] if perfect else []:
        outcome["prediction"] = "".join(outcome["references"][:1])
    (folder / ASSESSMENT).write_text(json.dumps(kept), encoding="utf-8")
    return folder


def test_a_run_is_reported_with_its_best_epochs_score(measured):
    [comparison] = compare_runs([measured])
    [system] = comparison.systems
    best, found = best_epoch(system.runs[0].history), system.tally.figures()
    assert [found["rouge_l"], found["bleu_4"]] == pytest.approx([best["rouge_l"], best["bleu_4"]])
    assert list(comparison.parts("source")) == ["search", "zhidao"]
    assert list(comparison.parts("type")) == ["DESCRIPTION", "ENTITY", "YES_NO"]


def test_seeds_of_one_config_are_one_system_and_repeats_are_not(measured, tmp_path):
    for name, seed, size in (
        ("a/m-seed1", 1, 8),
        ("a/m-seed2", 2, 8),
        ("b/n", 1, 9),
        ("c/n", 1, 9),
    ):
        variant(measured, tmp_path / name, seed, hidden_size=size)
    [comparison] = compare_runs([tmp_path, tmp_path / "b/n"])
    found = {system.name: len(system.runs) for system in comparison.systems}
    assert found == {"m": 2, "b/n": 1, "c/n": 1}
    assert list(comparison.ablations()) == []


def test_the_page_holds_every_figure_and_keeps_names_as_text(measured, tmp_path):
    runs = [variant(measured, tmp_path / ODD_NAME, fragment=False, summary=False)]
    runs.append(variant(measured, tmp_path / "full", perfect=True))
    out = tmp_path / "report"
    html = lxml.html.parse(page.write_report(runs, out, "<b>about</b>")).getroot()
    stems = ["loss", "dev", "differences"]
    stems += [f"{a}by-{b}" for a in ("", "ablation-", "differences-") for b in ("source", "type")]
    for suffix in ("svg", "png"):
        assert {file.stem for file in out.glob(f"*.{suffix}")} == {f"span-{x}" for x in stems}
    embedded = {base64.b64decode(source.split(",")[1]) for source in html.xpath("//@src | //@href")}
    assert embedded == {file.read_bytes() for file in out.glob("*.svg")}
    assert html.xpath("//b") == []
    assert html.xpath("(//tbody)[1]//th/text()") == ["full", ODD_NAME]
    overview, *_, ablation = json.loads((out / page.TABLES).read_bytes())["tables"]
    assert overview["rows"][0][1] == "100.0\n100.0 to 100.0"
    gain = 100 - float(overview["rows"][1][1].split()[0])
    assert ablation["rows"][0][:2] == [f"full − {ODD_NAME}", "ROUGE-L"]
    assert ablation["rows"][0][2].startswith(f"+{gain:.1f} *")


def test_ready_made_readers_are_rows_and_the_main_table_is_printed(measured, tmp_path, capsys):
    page.write_report([measured, Path("lead"), Path("fast")], tmp_path / "report")
    title, header, *rows = capsys.readouterr().out.strip().splitlines()
    scores = {row.split()[0]: float(row.split()[1]) for row in rows}
    dev = load_config(measured / "config.yaml").data.dev
    lead = score_dev(Reader.load("lead"), dev, Group(), 0)
    assert title.startswith("Span answers") and header.split()[:2] == ["System", "ROUGE-L"]
    assert scores.keys() == {"full", "lead", "fast"}
    assert scores["lead"] == pytest.approx(lead["rouge_l"], abs=0.05)
    with pytest.raises(InputError, match="lead needs a dev set"):
        compare_runs([Path("lead")])


def test_chinese_has_its_glyphs(measured):
    if not (font := figures.chinese_font()):
        pytest.skip("needs a Chinese font, such as fonts-noto-cjk")
    [system] = compare_runs([measured])[0].systems
    with figures.style(font), warnings.catch_warnings(action="error", category=UserWarning):
        blocks = Section(Comparison([replace(system, name="细节")]), chinese=True).blocks()
        plot = next(one for one in blocks if isinstance(one, Plot) and one.name == "by-source")
        plot.figure.draw_without_rendering()
    assert "百度搜索" in plot.figure.axes[0].get_xticklabels()[0].get_text()


def test_without_a_chinese_font_it_says_what_to_do(measured, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(figures, "_CHINESE_FONTS", ())
    assert "百度" not in page.write_report([measured], tmp_path).read_text(encoding="utf-8")
    assert "fonts-noto-cjk" in capsys.readouterr().err


def test_measurements_are_kept_until_the_model_changes(measured, tmp_path):
    run = variant(measured, tmp_path / "run", perfect=True)
    assert assess(run).outcomes != assess(measured).outcomes
    kept = json.loads((run / ASSESSMENT).read_bytes())
    (run / ASSESSMENT).write_text(json.dumps(kept | {"model": "another"}), encoding="utf-8")
    assert assess(run).outcomes == assess(measured).outcomes


def test_what_is_no_finished_run_is_explained(measured, tmp_path):
    with pytest.raises(InputError, match="no such run"):
        compare_runs([tmp_path / "absent"])
    with pytest.raises(InputError, match="neither a run nor a folder of runs"):
        compare_runs([tmp_path])
    shutil.copy(measured / "config.yaml", tmp_path)
    with pytest.raises(InputError, match="has not finished an epoch"):
        compare_runs([tmp_path])


def test_long_names_stay_apart_and_the_epoch_that_counted_is_given(measured, tmp_path):
    names = [f"hierarchical_reader_{size}_dropout_02_glove_v1" for size in (64, 96)]
    runs = [variant(measured, tmp_path / name, hidden_size=i + 1) for i, name in enumerate(names)]
    [comparison] = compare_runs(runs)
    with figures.style(None), warnings.catch_warnings(action="error", category=UserWarning):
        overview, *blocks = Section(comparison, chinese=False).blocks()
        loss, pairs = blocks[0].figure, blocks[-1].figure
        for figure in (loss, pairs):
            figure.draw_without_rendering()
            assert figure.axes[0].get_position().width * figure.get_figwidth() > 1
    assert ["".join(text.get_text().split()) for text in loss.legends[0].texts] == names
    best = best_epoch(comparison.systems[0].runs[0].history)["epoch"]
    assert overview.rows[0][overview.header.index("Best epoch")] == f"{best} of 2"
