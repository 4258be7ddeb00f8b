import json
import shutil

import pytest
import yaml
from click.testing import CliRunner

from dureader.data.questions import read_questions
from dureader.errors import InputError
from model.experiment import plan, subsets
from model.experiment.subsets import Subset, make_subset, split_stories
from model.networks import NETWORKS
from model.recipes.sources import SOURCES
from preprocess.choice.cloze import Cloze, read_cloze
from preprocess.config import load_config
from serve.cli import main


def jobs_of(tmp_path, text, data=None, overrides=()):
    file = tmp_path / "set.yaml"
    file.write_text(text, encoding="utf-8")
    return plan.plan_jobs(plan.load_experiment(file), file, data, tmp_path / "out", overrides)


def test_a_failed_run_spares_the_others_and_the_same_command_goes_on(cloze_file, tmp_path):
    late, out = tmp_path / "late.txt", tmp_path / "out"
    late.write_text("not cloze", encoding="utf-8")
    shared = {"data.train": str(cloze_file), "data.dev": str(cloze_file), "train.epochs": 1}
    shared |= {"vectors.method": "random", "model.hidden_size": 4}
    runs = [{"name": "most_frequent", "set": {"data.train": str(late)}}, {"name": "attentive"}]
    file = tmp_path / "set.yaml"
    content = {"seeds": [1, 2], "groups": [{"set": shared, "runs": runs}]}
    file.write_text(yaml.safe_dump(content), encoding="utf-8")
    arguments = ["experiment", str(file), "--out", str(out), "--jobs", "2"]

    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1
    assert "1 of 3 runs failed" in result.stderr
    assert "late.txt, line 1" in result.stderr
    first, second = (out / f"attentive/seed-{n}/best/weights.safetensors" for n in (1, 2))
    assert first.read_bytes() != second.read_bytes()
    assert len([path for path in (out / plan.SHARED).iterdir() if path.is_dir()]) == 1

    shutil.copy(cloze_file, late)
    result = CliRunner().invoke(main, arguments)
    assert "2 of 3 runs are done" in result.stderr
    assert result.stdout.splitlines()[-1] == str(out / "report/report.html")
    [table] = json.loads((out / "report/tables.json").read_bytes())["tables"]
    by_seed = {row[0]: row[2].split(", ") for row in table["rows"]}
    assert (by_seed["most_frequent"], len(by_seed["attentive"])) == (["40.0"], 2)


def test_later_settings_win_and_a_baseline_runs_once(tmp_path):
    (tmp_path / "mine.yaml").write_text("train: {epochs: 1, l2: 0.5}", encoding="utf-8")
    text = """\ufeff
    seeds: [5, 6]
    groups:
      - set: {train.epochs: 2, train.batch_size: 2, model.dropout: 0, train.learning_rate: 1.0e-5}
        runs:
          - {name: 细节, config: mine.yaml, set: {train.batch_size: 3, train.halve_every: 3}}
          - {name: lead}
    """
    jobs = jobs_of(tmp_path, text, overrides=["train.halve_every=4"])
    folders = [job.folder.relative_to(tmp_path / "out").as_posix() for job in jobs]
    assert folders == ["细节/seed-5", "lead", "细节/seed-6"]
    last = jobs[-1].config.train
    assert (last.l2, last.epochs, last.batch_size, last.halve_every) == (0.5, 2, 3, 4)
    assert (last.seed, last.learning_rate) == (6, 1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected the key 'groups'"),
        ("groups: [", "not valid YAML"),
        ("groups: [{runs: [{name: ../up}]}]", r"groups\.0\.runs\.0\.name"),
        ("groups: [{runs: [{name: lead}, {name: Lead}]}]", "the run lead is listed twice"),
        ("groups: [{runs: [{name: bidaff}]}]", "run bidaff: bidaff is neither a file nor a preset"),
        ("groups: [{runs: [{name: bidaf, set: {model.size: 1}}]}]", r"unknown key model\.size"),
        ("groups: [{subset: {name: c3, train: 1, dev: 1}, runs: [{name: lead}]}]", "is missing"),
    ],
)
def test_a_mistake_is_found_before_anything_runs(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        jobs_of(tmp_path, text)


def test_the_bundled_sets_are_valid_and_readers_has_every_reader(tmp_path):
    names = {}
    for name, file in plan.experiments().items():
        content = yaml.safe_load(file.read_bytes())
        for group in content["groups"]:
            group.pop("subset", None)
            for run in list(group["runs"]):
                if run["name"].startswith("bert"):  # Planning it would download its config.
                    names.setdefault(name, set()).add(load_config(run["name"]).model["name"])
                    group["runs"].remove(run)
        content["groups"] = [group for group in content["groups"] if group["runs"]]
        jobs = jobs_of(tmp_path, yaml.safe_dump(content))
        names.setdefault(name, set()).update(job.config.model["name"] for job in jobs)
    assert set(names) == {"ablation", "features", "paper", "readers", "summary"}
    # The full readers choose their own passages, so they cannot be held to the others' budget.
    assert names["readers"] == {*NETWORKS, *plan.BASELINES} - {"encoder", "full_reader"}


def test_a_retold_story_stays_out_of_training():
    shared = ["很久", "以前", "山", "里", "住", "着", "一只", "老虎", "。"]
    asked = Cloze([["开头"], [*shared[:-2], "xxxxx", "。"]], ["xxxxx"], "老虎")
    retold = Cloze([["“", "很久以前", *shared[2:]], ["xxxxx"]], ["xxxxx"], "完")
    other = Cloze([["开头"], ["xxxxx"]], ["xxxxx"], "完")
    assert split_stories([asked], [retold, other], 1) == ([other], [asked])


def test_the_cloze_subset_has_its_size_and_no_story_twice(shared, tmp_path):
    files = make_subset(Subset(name="cloze", train=3000, dev=600), shared / "data", tmp_path)
    train, dev = (
        ["".join(map("".join, x.sentences)).replace("xxxxx", x.answer) for x in read_cloze(file)]
        for file in files
    )
    assert (len(train), len(dev)) == (3000, 600)
    assert {text[:40] for text in train}.isdisjoint(text[:40] for text in dev)


def test_a_question_stands_among_distractors_of_its_own_split(tmp_path):
    (tmp_path / "cmrc2018").mkdir()
    for split in ("train", "dev"):
        paragraphs = [
            {
                "context": f"{split}：{name}住在山里。",
                "qas": [{"question": "谁住在山里？", "answers": [{"text": name}]}],
            }
            for name in ("老虎", "狐狸", "兔子", "乌鸦")
        ]
        content = json.dumps({"data": [{"paragraphs": paragraphs}]})
        (tmp_path / f"cmrc2018/{split}.json").write_text(content, encoding="utf-8")
    files = make_subset(Subset(name="cmrc2018", train=3, dev=2), tmp_path, tmp_path / "out")
    for file, split, size in zip(files, ("train", "dev"), (3, 2), strict=True):
        questions = list(read_questions(file))
        assert len(questions) == size
        for question in questions:
            texts = [document.text for document in question.documents]
            [(place, start, end)] = question.answer_offsets
            assert [text.startswith(split) for text in texts] == [True] * 3
            assert texts[place][start:end] == question.answers[0]


def test_the_ablation_asks_for_every_source_that_it_reads(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(subsets, "fetch_sources", lambda data, names: asked.extend(names))
    with pytest.raises(InputError, match="is missing"):
        make_subset(Subset(name="labelled", train=3, dev=2), tmp_path, tmp_path / "out")
    read = {name.split("/")[0] for name in subsets._LABELLED} | {"collections", "library"}
    assert read <= set(asked) <= set(SOURCES)
