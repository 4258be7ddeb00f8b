import json

import pytest

# Model-written: a passage, a query and its answer.
STORIES = [
    ("老虎 追 狐狸 。 狐狸 跑 进 森林 。", "XXXXX 跑 了", "狐狸"),
    ("妈妈 买 了 苹果 ， 妈妈 很 高兴 。", "她 买 的 水果 是 XXXXX 。", "苹果"),
    ("乌鸦 找到 瓶子 ， 把 石头 放 进去 ， 乌鸦 喝 到 了 水 。", "它 用 XXXXX 帮忙", "石头"),
    ("老师 走 进 教室 。", "XXXXX 来 了", "老师"),
    ("农民 在 山坡 上 种 玉米 ， 玉米 长 得 很 高 。", "他 站 在 XXXXX 上 看 了 很 久", "山坡"),
]


@pytest.fixture(scope="session")
def cloze_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("cloze") / "stories.txt"
    lines = [f"1 ||| {text}\n2 ||| {query} ||| {answer}\n" for text, query, answer in STORIES]
    file.write_text("".join(lines), encoding="utf-8")
    return file


@pytest.fixture(scope="session")
def choice_file(tmp_path_factory):
    """The same stories, with two to four options each."""
    file, records = tmp_path_factory.mktemp("choice") / "stories.json", []
    for number, (text, query, answer) in enumerate(STORIES):
        options = ["一只兔子", "大海", "他的朋友们"][: 1 + number % 3]
        options.insert(number % 2, answer)
        item = {"question": query.replace("XXXXX", "什么"), "choice": options, "answer": answer}
        records.append([[text], [item], str(number)])
    file.write_text(json.dumps(records), encoding="utf-8")
    return file
