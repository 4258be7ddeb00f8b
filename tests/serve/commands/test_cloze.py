import pytest
from click.testing import CliRunner

from preprocess.choice import read_choice_questions
from serve.cli import main

TEXT = "李白从四川来到长安。杜甫在洛阳遇见了李白。\n杜甫后来也住在长安 ||| XXXXX。"


def cloze(tmp_path, text, *options, out="made.cloze"):
    (tmp_path / "text.txt").write_text(text, encoding="utf-8")
    arguments = ["cloze", str(tmp_path / "text.txt"), "-o", str(tmp_path / out), *options]
    return CliRunner().invoke(main, arguments)


def test_each_question_is_the_text_with_its_entities_renamed(tmp_path):
    assert "3 questions" in cloze(tmp_path, TEXT).stderr
    items = read_choice_questions(tmp_path / "made.cloze")
    entities = ["李白", "四川", "长安", "杜甫", "洛阳", "李白", "杜甫", "长安"]
    dealt = set()
    for item in items:
        filled = [item.answer[0] if word == "xxxxx" else word for word in item.passage]
        markers = [word for word in filled if word.startswith("@entity")]
        pairs = frozenset(zip(markers, entities, strict=True))
        assert len(pairs) == len(set(markers)) == len(item.candidates) == 5
        assert item.label is not None
        assert item.answer[0] not in item.question
        dealt.add(pairs)
    assert len(dealt) == len(items) == 3


def test_the_seed_decides_the_file(tmp_path):
    made = []
    for seed in "001":
        cloze(tmp_path, TEXT, "--seed", seed)
        made.append((tmp_path / "made.cloze").read_bytes())
    assert made[0] == made[1] != made[2]


def test_a_text_without_names_needs_nouns(tmp_path):
    text = "那只狐狸跑进了森林。老虎也在找那只狐狸。"
    assert "Try --nouns" in cloze(tmp_path, text).stderr
    assert not (tmp_path / "made.cloze").exists()
    assert "2 questions" in cloze(tmp_path, text, "--nouns").stderr


@pytest.mark.parametrize(("out", "message"), [("text.txt", "is the input"), ("a.json", "name it")])
def test_a_bad_output_is_refused(tmp_path, out, message):
    result = cloze(tmp_path, TEXT, out=out)
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert (tmp_path / "text.txt").read_text(encoding="utf-8") == TEXT
