from pathlib import Path

import pytest

from dureader import InputError
from preprocess.config import Config, load_config, presets
from preprocess.sources import uses_sample, with_data

TEXT = "# 配置\ntrain:\n  epochs: 3\n  learning_rate: 1e-4\nlabels:\n"


@pytest.fixture
def load(tmp_path):
    def load(content, *overrides):
        file = tmp_path / "mine.yaml"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(file, overrides)

    return load


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT, TEXT.replace("\n", "\r\n\r\n")])
def test_ways_of_saving_a_config_change_nothing(load, text):
    expected = Config().replace("train", epochs=3, learning_rate=0.0001)
    assert load(text).model_dump() == expected.model_dump()


def test_overrides_win_and_the_result_reads_back(load):
    config = load(TEXT, "train.epochs=5", "data.train=[a, b]", "data.dev=c", "vectors.size = 9")
    assert (config.train.epochs, config.vectors.size) == (5, 9)
    assert (config.data.train, config.data.dev) == ([Path("a"), Path("b")], [Path("c")])
    assert load(config.to_yaml()).model_dump() == config.model_dump()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace("epochs", "epoch"), "mine.yaml, line 3: unknown key train.epoch"),
        (TEXT + "trian:\n  seed: 1\n", "mine.yaml, line 6: unknown key trian"),
        (TEXT.replace("3", "0"), "mine.yaml, line 3: train.epochs is 0"),
        (TEXT + "train:\n", "mine.yaml, line 6: train is set twice"),
        (TEXT.replace("  epochs", "\tepochs"), "mine.yaml, line 3: not valid YAML"),
        (TEXT.replace("3", "2024-13-45"), "mine.yaml: not valid YAML"),
        (TEXT.encode("gbk"), "mine.yaml, line 1: not UTF-8"),
        ("- train\n", "mine.yaml, line 1: expected sections"),
    ],
    ids=lambda value: "",
)
def test_a_mistake_is_named_with_its_file_and_line(load, content, message):
    with pytest.raises(InputError) as caught:
        load(content)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("train.epoch=1", "unknown key train.epoch"),
        ("epochs=1", "expected SECTION.KEY=VALUE"),
        ("train.device=tpu", "train.device is 'tpu'"),
        ("data.train=[a", "the value is not valid YAML"),
    ],
)
def test_a_bad_override_is_quoted(load, override, cause):
    with pytest.raises(InputError) as caught:
        load(TEXT, override)
    assert str(caught.value).startswith(f"--set {override}: {cause}")


def test_presets_are_found_outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_config("configs/paper.yaml").labels.locator == "paper"
    assert load_config("dureader").labels.locator == "rouge"
    with pytest.raises(InputError, match=", ".join(presets())):
        load_config("mine.yaml")


@pytest.mark.parametrize(
    ("train", "dev"),
    [
        (["trainset/search.train.json", "trainset/zhidao.train.json"], ["devset/search.dev.json"]),
        (["Train.jsonl.gz"], ["dev.json"]),
        (["search.train.json"], []),
    ],
)
def test_a_data_folder_is_split_by_name(tmp_path, train, dev):
    for name in (*train, *dev, "test.json", "train.log", "labels.dev.jsonl", "trainset/.DS_Store"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    config = with_data(Config(), tmp_path)
    assert config.data.train == [tmp_path / name for name in train]
    assert config.data.dev == [tmp_path / name for name in dev]
    assert not uses_sample(config)


def test_only_the_absence_of_data_means_the_sample(tmp_path):
    assert uses_sample(with_data(Config(), None))
    with pytest.raises(InputError, match="no such file or folder"):
        with_data(Config(), tmp_path / "missing")
    with pytest.raises(InputError, match="holds neither"):
        with_data(Config(), tmp_path)
    with pytest.raises(InputError, match="no such data file"):
        with_data(Config().replace("data", train=[tmp_path / "missing"]), None)
