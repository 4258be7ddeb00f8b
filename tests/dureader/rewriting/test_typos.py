import subprocess
import sys

import pytest

# Model-written.
FILES = {
    "public/园区.md": """# 园区

## 食堂

食堂在二号楼，午餐十一点半开始。饭卡在服务台充值。

## 停车

访客的车辆停在地面，每小时收费五元。摄像头全天开启。

## 休假

员工每年有带薪休假十天，权利不因调岗而改变。
""",
    "board/并购.md": "# 并购\n\n收购的预算是三亿元，由董事会表决。\n",
}


@pytest.fixture(scope="module")
def index(indexed):
    return indexed(FILES)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("食糖在几号楼", "食堂在几号楼"),
        ("饭卡在哪冲值", "饭卡在哪充值"),
        ("停车怎么收废", "停车怎么收费"),
        ("訪客的車輛停在地棉嗎", "訪客的車輛停在地面嗎"),
        ("shitang在哪", "食堂在哪"),
        ("shi tang 在哪", "食堂在哪"),
        ("摄像tou几点开", "摄像头几点开"),
        ("饭卡chongzhi去服务抬吗", "饭卡充值去服务台吗"),
    ],
)
def test_a_typo_is_mended_and_the_typed_question_is_still_tried(index, readings, typed, meant):
    assert sorted(readings(typed, index)) == sorted([meant, typed])


def test_a_glaring_typo_is_mended_first_and_a_real_word_only_second(index, readings):
    assert readings("停车怎么收废", index)[0] == "停车怎么收费"
    assert readings("调岗改变权力吗", index) == ["调岗改变权力吗", "调岗改变权利吗"]


@pytest.mark.parametrize(
    ("typed", "text"),
    [("水饺在哪", "水窖在后院。"), ("实验室在几楼", "试验室在二楼。")],
)
def test_a_real_word_is_not_mended_to_one_in_other_tones(indexed, readings, typed, text):
    assert readings(typed, indexed({"须知.txt": text})) == [typed]


@pytest.mark.parametrize(
    "typed", ["食堂在哪", "午餐几点开始？", "健身房在哪", "WiFi密码", "shitang.txt在哪", "？", ""]
)
def test_a_clean_question_has_one_reading(index, readings, typed):
    assert readings(typed, index) == [typed]


@pytest.mark.parametrize("typed", ["收够的预算", "shougou的预算", "董事汇怎么表决"])
def test_no_word_comes_from_a_document_that_the_filter_hides(index, readings, typed):
    assert readings(typed, index) != [typed]
    assert readings(typed, index.within({"path": "public/*"})) == [typed]


def test_mending_does_not_load_the_phrases_of_pypinyin():
    code = "import sys; from dureader.text.sounds import homophones as h; assert '资' in h('姿')"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'pypinyin' not in sys.modules"], check=True
    )
