import math

import numpy as np
import pytest
from click.testing import CliRunner

from dureader import Reader
from dureader.errors import InputError
from dureader.extractors.spans.vocabulary import Vocabulary
from model.choice.inputs import encode
from model.choice.picker import Picker, read_split
from model.networks.window_choice import WindowChoice
from model.training.run import _open_task, resolved, train
from model.training.tasks.choice import read_choices
from preprocess.choice.question import ChoiceQuestion
from preprocess.options import resolve_config
from serve.cli import main

SMALL = ["model.hidden_size=8", "vectors.method=random", "vectors.size=8", "vectors.min_count=1"]
UNANSWERABLE = "1 ||| 老虎 来 了\n2 ||| XXXXX 跑 ||| 兔子\n1 ||| 跑 了\n2 ||| XXXXX 跑 ||| 兔子\n"


def run(preset, out, train_file, dev_file, *settings, resume=False):
    data = [f"data.train={train_file}", f"data.dev={dev_file}", "train.threads=1"]
    return train(resolve_config(preset, None, [*data, *settings]), out, resume)


@pytest.fixture(scope="module")
def trained(cloze_file, tmp_path_factory):
    folder = tmp_path_factory.mktemp("choice-run")
    dev = folder / "dev.txt"
    dev.write_text(cloze_file.read_text(encoding="utf-8") + UNANSWERABLE, encoding="utf-8")
    settings = ["train.epochs=6", "train.batch_size=1", "train.learning_rate=0.05"]
    history = run("stanford_cloze", folder / "run", dev, dev, *SMALL, *settings, "model.dropout=0")
    return folder / "run", dev, history


def test_a_question_whose_answer_is_no_candidate_counts_as_wrong(trained):
    folder, dev, history = trained
    assert (history[-1]["accuracy"], history[-1]["count"]) == (pytest.approx(100 * 5 / 7), 7)
    picked = [choice["picked"] for choice in read_choices(folder / "best")]
    assert picked == ["狐狸", "苹果", "石头", "老师", "山坡", "老虎", ""]
    picker = Picker.load(folder / "best")
    items = read_split([dev], picker.reading)[:5]
    assert [row.index(max(row)) for row in picker.scores(items)] == [one.label for one in items]


def test_it_is_refused_where_a_span_reader_is_needed(trained, tmp_path):
    folder, _, _ = trained
    with pytest.raises(InputError, match="cloze or multiple-choice reader"):
        Reader.load(folder / "last")
    (tmp_path / "in.json").write_text('{"question": "a", "documents": ["b"]}', encoding="utf-8")
    for arguments in (["export"], ["predict", str(tmp_path / "in.json"), "--model"]):
        result = CliRunner().invoke(main, [*arguments, str(folder)])
        assert (result.exit_code, "picks among candidates" in result.stderr) == (1, True)


def test_a_resumed_run_ends_as_an_unbroken_one(choice_file, tmp_path):
    settings = [*SMALL, "train.schedule=halve", "reading.characters=true"]
    settings += ["vectors.method=word2vec", "vectors.epochs=1"]
    for name, epochs in (("whole", 2), ("parts", 1), ("parts", 2)):
        given = choice_file, choice_file, *settings, f"train.epochs={epochs}"
        run("stanford_choice", tmp_path / name, *given, resume=True)
    whole, parts = (tmp_path / name / "last/weights.safetensors" for name in ("whole", "parts"))
    assert whole.read_bytes() == parts.read_bytes()


def test_the_deep_lstms_gradient_reaches_back_through_the_handed_over_state(cloze_file, tmp_path):
    settings = [*SMALL, f"data.train={cloze_file}", "model.dropout=0", "train.threads=1"]
    task = _open_task(resolved(resolve_config("deep_lstm", None, settings)), tmp_path, 1)
    table = task.network.embedding.words.weight
    task.loss(range(5)).backward()
    # "。" is no candidate, and closes passages of every length.
    row = Vocabulary.load(tmp_path / "cache" / task.data_key).word_ids(["。"])[0]
    start, step = table.numpy(), np.zeros(table.shape, np.float32)
    slope = np.linalg.norm(table.grad.numpy()[row])
    step[row] = 0.05 * table.grad.numpy()[row] / slope
    losses = []
    for sign in (1, -1):
        table.set_value(start + sign * step)
        losses.append(float(task.loss(range(5))))
    assert (losses[0] - losses[1]) / 0.1 == pytest.approx(slope, rel=0.02)


def test_the_most_frequent_candidate(cloze_file, tmp_path, capsys):
    run("most_frequent", tmp_path, cloze_file, cloze_file)
    picked = [choice["picked"] for choice in read_choices(tmp_path / "best")]
    assert picked == ["狐狸", "妈妈", "乌鸦", "老师", "玉米"]
    assert "accuracy 40.00 (5 dev questions)" in capsys.readouterr().out


def test_a_random_choice_is_even_and_repeats(tmp_path):
    file = tmp_path / "set.txt"
    lines = (f"1 ||| @entity0 @entity1 {i}\n2 ||| XXXXX ||| @entity0\n" for i in range(400))
    file.write_text("".join(lines), encoding="utf-8")
    for name in "ab":
        run("random_choice", tmp_path / name, file, file)
    choices = read_choices(tmp_path / "a/best")
    assert choices == read_choices(tmp_path / "b/best")
    assert 160 < sum(choice["picked"] == choice["answer"] for choice in choices) < 240


def test_the_sliding_window_counts_rare_characters_that_stand_together():
    scores = WindowChoice(None, None).scores(["甲"], list("甲乙丁丁丁丙"), [["乙"], ["丙"], ["丁"]])
    assert scores == pytest.approx([2 * math.log(2), math.log(2), math.log(2)])


def test_match_features_mark_the_blanks_neighbours():
    item = ChoiceQuestion(["a", "b", "c", "b"], ["a", "xxxxx", "c"], [["b"], ["bz"]], ["b"], True)
    encoded = encode(item, Vocabulary([]), match=True)
    marks = encoded.passage.features[:, [0, 3, 4]].T // 255
    assert marks.tolist() == [[1, 0, 1, 0], [0, 1, 0, 0], [0, 1, 0, 0]]
    rows = [candidate.features[0].tolist() for candidate in encoded.candidates]
    assert rows == [[0, round(255 * math.log(3, 21)), 255, 0, 0], [0, 0, 128, 0, 0]]


def test_the_wrong_data_or_features_are_explained(choice_file, tmp_path):
    with pytest.raises(InputError, match="attentive reads cloze files only"):
        run("attentive", tmp_path, choice_file, choice_file)
    with pytest.raises(InputError, match=r"Set data\.train"):
        train(resolve_config("attentive", None, []), tmp_path)
    with pytest.raises(InputError, match=r"reading\.features"):
        run("stanford_choice", tmp_path, choice_file, choice_file, "reading.features=[title]")
