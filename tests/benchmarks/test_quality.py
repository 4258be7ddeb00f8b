"""Floors under the built-in models on real data, by the command that prints their figures."""

import ast
import re

import pytest
from click.testing import CliRunner

from benchmarks.quality import main, table_html
from dureader.checking import calibration_error


def measure(shared, model, *arguments):
    done = CliRunner().invoke(main, [*arguments, "--data", str(shared / "data"), "--model", model])
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.mark.parametrize(
    ("model", "part", "right", "of_shown", "refused"),
    [
        ("meaning", "blind", 0.59, 0.67, 10),
        ("meaning", "collections", 0.68, 0.8, 14),
        ("fast", "blind", 0.505, 0.63, 8),
        ("fast", "collections", 0.565, 0.76, 14),
    ],
)
def test_real_collections_through_files_and_an_index(shared, model, part, right, of_shown, refused):
    counts = ast.literal_eval(re.search(r"All: (.*)", measure(shared, model, part))[1])
    assert (counts["answerable"], counts["unanswerable"]) == (144 if part == "blind" else 164, 16)
    assert counts["right"] >= right * counts["answerable"]
    assert counts["right"] >= of_shown * counts["shown"]
    assert counts["refused"] >= refused


@pytest.mark.parametrize(("model", "floor"), [("meaning", 81), ("fast", 75)])
def test_cmrc_dev(shared, model, floor):
    assert (
        float(re.search(r"F1 (\S+),", measure(shared, model, "cmrc", "--count", "1000"))[1]) > floor
    )


def test_questions_with_several_cells_get_exactly_those(shared):
    printed = measure(shared, "meaning", "several_cells", "--count", "30")
    assert int(re.search(r"(\d+) only those", printed)[1]) >= 12


def test_a_merged_cell_is_written_once():
    table = {"cell_ID_matrix": [[0, 1, 1], [0, 2, 3]], "chinese_cell_value_list": "甲乙<丁"}
    cells = re.findall(r'rowspan="(\d)" colspan="(\d)">(.*?)</td>', table_html(table))
    assert cells == [("2", "1", "甲"), ("1", "2", "乙"), ("1", "1", "&lt;"), ("1", "1", "丁")]


def test_calibration_error_is_the_weighed_gap_in_each_range():
    assert calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert calibration_error([1.0, 1.0, 0.25, 0.25], [True, False, False, False]) == 0.375
