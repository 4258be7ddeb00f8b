import json

import numpy as np
import pytest
from safetensors.numpy import save_file

# Model-written: a passage, a query and its answer.
STORIES = [
    ("老虎 追 狐狸 。 狐狸 跑 进 森林 。", "XXXXX 跑 了", "狐狸"),
    ("妈妈 买 了 苹果 ， 妈妈 很 高兴 。", "她 买 的 水果 是 XXXXX 。", "苹果"),
    ("乌鸦 找到 瓶子 ， 把 石头 放 进去 ， 乌鸦 喝 到 了 水 。", "它 把 XXXXX 放 好", "石头"),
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


# Model-written: a question, its answer, and the documents, one of which holds the answer.
FACTS = [
    ("图书馆几点开门", "早上八点", ["图书馆早上八点开门，周一休息。", "食堂在东边。"]),
    ("谁写了这本书", "王老师", ["好。", "这本书是王老师去年写的，很受学生欢迎。"]),
    ("会议在哪里举行", "三楼大厅", ["明天下雨。", "会议改在三楼大厅举行。", "请带好证件。"]),
    ("门票多少钱", "五十元", ["成人门票五十元，儿童免费，老人半价。"]),
    ("新手机用什么系统", "android", ["电池很大。", "新手机预装android，可以升级。"]),
    ("猫喜欢吃什么", "小鱼干", ["我家的猫最喜欢吃小鱼干。", "狗每天都要出门散步两次。"]),
]


@pytest.fixture(scope="session")
def facts(tmp_path_factory):
    """A training file of six short questions."""
    file = tmp_path_factory.mktemp("facts") / "train.json"
    records = [
        {
            "question_id": number,
            "question": question,
            "answers": [answer],
            "documents": [{"paragraphs": [text]} for text in texts],
        }
        for number, (question, answer, texts) in enumerate(FACTS)
    ]
    file.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return file


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of a random two-layer BERT, laid out as bert-base-chinese is."""
    folder, width, inner = tmp_path_factory.mktemp("bert"), 16, 32
    characters = sorted({c for question, _, texts in FACTS for c in question + "".join(texts)})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", ",", "and", "##roid", *characters]
    (folder / "vocab.txt").write_text("\n".join(pieces) + "\n", encoding="utf-8")
    config = {
        "model_type": "bert",
        "hidden_size": width,
        "intermediate_size": inner,
        "num_attention_heads": 2,
        "num_hidden_layers": 2,
        "max_position_embeddings": 512,
    }
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    shapes = {
        "embeddings.word_embeddings.weight": (len(pieces), width),
        "embeddings.position_embeddings.weight": (512, width),
        "embeddings.token_type_embeddings.weight": (2, width),
    }
    linear = {f"attention.self.{part}": (width, width) for part in ("query", "key", "value")}
    linear["attention.output.dense"] = (width, width)
    linear |= {"intermediate.dense": (inner, width), "output.dense": (width, inner)}
    norms = ["embeddings"]
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        norms += [f"{layer}.attention.output", f"{layer}.output"]
        for part, shape in linear.items():
            shapes |= {f"{layer}.{part}.weight": shape, f"{layer}.{part}.bias": shape[:1]}
    generator = np.random.default_rng(0)
    weights = {name: generator.normal(0, 0.1, shape) for name, shape in shapes.items()}
    for norm in norms:
        weights[f"{norm}.LayerNorm.gamma"] = np.ones(width)
        weights[f"{norm}.LayerNorm.beta"] = np.zeros(width)
    stored = {f"bert.{name}": value.astype(np.float32) for name, value in weights.items()}
    save_file(stored, folder / "model.safetensors")
    return folder
