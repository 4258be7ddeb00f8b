import opencc
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dureader.answering.entities import find_entities

CASES = [
    # A short answer is the entity, whatever words it holds.
    ("他是哪国人", "中华人民共和国", "中华人民共和国"),
    ("这个乐队叫什么", "AC/DC", "AC/DC"),
    ("铁路是哪一年拆除的", "光绪三年", "光绪三年"),
    ("苏州属于哪个省", "苏州属于江苏省。", "江苏省"),
    # Dates and quantities, without those that were not asked for.
    ("大桥何时通车", "大桥全长36公里，于2008年5月1日正式通车。", "2008年5月1日"),
    ("门票多少钱", "2019年起门票为６０元，可游览3个小时。", "６０元"),
    ("鸡蛋煮多久", "一般放2个鸡蛋，水开后煮8-10分钟。", "8-10分钟"),
    ("客服电话是多少", "请拨打400-555-0199，全年无休。", "400-555-0199"),
    ("噪音多大", "额定功率 38 瓦，噪声为 22 分贝。", "22 分贝"),
    ("营业多长时间", "周末照常，每天 9:00 至 18:00 开放。", "9:00 至 18:00"),
    # Names and titles.
    ("这首诗是谁写的", "这首诗写于流放途中，一般认为作者是李白。", "李白"),
    ("鲁迅写过哪些书", "他先出版了《呐喊》。三年后，又有《彷徨》问世。", "呐喊|彷徨"),
    # Lists.
    ("常见的板材有哪些", "常见的包括有机玻璃、胶合板和石膏板等材料。", "有机玻璃|胶合板|石膏板"),
    ("补铁吃什么", "1、猪肝：含铁很多。\n2、菠菜，先焯水。\n3、红枣", "猪肝|菠菜|红枣"),
    ("补铁吃什么", "①猪肝，含铁很多；②菠菜，先焯水。", "猪肝|菠菜"),
    ("补铁吃什么", "1.肉类：猪肝、牛肉。2.蔬菜：菠菜、木耳。", "猪肝|牛肉|菠菜|木耳"),
    ("省内有哪些名山", "北部有泰山、鲁山。沿海多丘陵，东部有崂山、泰山。", "泰山|鲁山|崂山"),
    ("他学的是物理还是化学", "化学", "化学"),
]


@pytest.mark.parametrize(("question", "evidence", "entities"), CASES)
def test_entities_in_both_scripts(question, evidence, entities):
    for convert in (str, opencc.OpenCC("s2t").convert):
        found = find_entities(convert(question), [convert(evidence)])
        assert "|".join(found) == convert(entities)


def test_an_open_question_collects_from_every_answer_without_repeats():
    answers = ["Sony、佳能", "SONY、尼康"]
    assert find_entities("相机有哪些品牌", answers) == ("Sony", "佳能", "尼康")


def test_rival_answers_count_only_when_the_best_holds_nothing():
    assert find_entities("作者是谁", ["李白", "杜甫"]) == ("李白",)
    assert find_entities("作者是谁", ["作者", "杜甫"]) == ("杜甫",)


TEXT = st.text("李白北京是有和等年元12.、，。:《》()①Ａİ \n\ud800😀", max_size=40)


@given(st.sampled_from(["谁", "哪里", "何时", "多少钱", "有哪些", ""]), st.lists(TEXT, max_size=3))
def test_entities_are_distinct_pieces_of_the_evidence(question, evidence):
    entities = find_entities(question, evidence)
    assert len(set(entities)) == len(entities)
    assert all(entity and any(entity in text for text in evidence) for entity in entities)
