"""Every value that the three official scorers gave on the known files."""

import json
import re

import pytest

from dureader.scoring import Scorer, evaluate, read_predictions, read_references, rouge_l

NAMES = {"Precision": "entity_precision", "Recall": "entity_recall", "F1": "entity_f1"}


def leaves(tree, path=()):
    if not isinstance(tree, dict):
        yield path, tree
        return
    for key, value in tree.items():
        yield from leaves(value, (*path, key))


def figure(report, official):
    if official == "scored_questions":
        return report["count"]
    label, _, name = official.rpartition("|")
    part = report["by_label"][label] if label else report
    return part[NAMES.get(name, name.lower().replace("-", "_"))] / 100


def per_question(scorer, predictions, references):
    tally = scorer.tally(predictions, references)
    return dict(zip(tally.ids, tally.counts["rouge_l"], strict=True))


@pytest.fixture(scope="module")
def known(shared):
    folder = shared / "scoring"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    del expected["note"]
    return expected, read_predictions(folder / "pred.jsonl"), read_references(folder / "ref.jsonl")


def test_every_official_value_matches(known):
    expected, predictions, references = known
    real = {key: value for key, value in references.items() if value.source == "search"}
    plain = expected["dureader_eval"]
    ours = {"dureader_eval": {"tasks": {}}}
    ours["dureader_eval"]["per_question_rouge_l"] = per_question(Scorer(), predictions, references)
    for task, sources in plain["tasks"].items():
        report = evaluate(predictions, references, Scorer(task=task))
        parts = {"both": report, **report["by_source"]}
        ours["dureader_eval"]["tasks"][task] = {
            source: {name: figure(parts[source], name) for name in names}
            for source, names in sources.items()
        }
    for year in ("2018", "2019"):
        for weights, sections in expected[f"mrc_eval_{year}"].items():
            scorer = Scorer(year, "main", *map(float, re.findall(r"=([\d.]+)", weights)))
            found = {"per_question_rouge_l": per_question(scorer, predictions, references)}
            for section, questions in (("corpus", references), ("corpus_real_records_only", real)):
                if section in sections:
                    report = evaluate(predictions, questions, scorer)
                    found[section] = {name: figure(report, name) for name in sections[section]}
            ours.setdefault(f"mrc_eval_{year}", {})[weights] = found

    # Equal keys too: a question that a scorer skips must be skipped here.
    assert dict(leaves(ours)) == pytest.approx(dict(leaves(expected)), abs=1e-9, rel=0)


def test_rouge_l_of_one_question_is_the_plain_scorers(known):
    expected, predictions, references = known
    for key, value in expected["dureader_eval"]["per_question_rouge_l"].items():
        answer = "".join(predictions[key].answers[:1]) if key in predictions else ""
        assert rouge_l(answer, references[key].answers) == pytest.approx(value, abs=1e-9)
