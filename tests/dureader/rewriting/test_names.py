import pytest

from dureader.errors import InputError
from dureader.rewriting.glossary import read_glossary

# Model-written.
FILES = {
    "public/运维.md": """# 名称

本厂采用分布式控制系统（以下简称“DCS”）。不间断电源（UPS）另有专人管理。
应急指挥中心，简称指挥部，设在一楼。打印纸（推荐）请向库房领取。

# 巡检

DCS的巡检周期为七天。

# 更换

UPS的电池每三年更换。

# 值班

应急指挥中心的值班电话是6110。

# 报销

医疗保险由人事科办理。总经理审批差旅费。奖学金在九月发放。
""",
    "board/代号.md": "# 代号\n\n值班电话升级工程（以下简称北斗）尚未公开。北斗的经费为九万元。\n",
}


@pytest.fixture(scope="module")
def index(indexed):
    return indexed(FILES)


@pytest.mark.parametrize(
    ("typed", "other", "place"),
    [
        ("分布式控制系统的巡检周期", "DCS的巡检周期", 0),
        ("指挥部的值班电话", "应急指挥中心的值班电话", 0),
        ("不间断电源的电池多久更换", "UPS的电池多久更换", 1),
        ("医保找谁办理", "医疗保险找谁办理", 1),
    ],
)
def test_a_name_that_the_documents_give_is_tried(index, readings, typed, other, place):
    found = readings(typed, index)
    assert (found[place], found[1 - place]) == (other, typed)


@pytest.mark.parametrize("typed", ["DCS的巡检周期", "UPS是什么", "打印纸在哪领", "奖金何时发放"])
def test_a_name_that_serves_is_kept(index, readings, typed):
    assert readings(typed, index) == [typed]


def test_a_hidden_document_defines_no_name(index, readings):
    typed = "值班电话升级工程的经费"
    assert "北斗的经费" in readings(typed, index)
    assert readings(typed, index.within({"path": "public/*"})) == [typed]


def test_the_glossary_gives_the_word_that_the_collection_has(index, readings):
    glossary = [("路费", "车马费", "差旅费"), ("经理", "主管"), ("ups", "后备电")]
    assert readings("路费谁审批", index, glossary=glossary) == ["差旅费谁审批", "路费谁审批"]
    assert readings("后备电的电池", index, glossary=glossary)[0] == "ups的电池"
    assert readings("差旅费谁审批", index, glossary=glossary) == ["差旅费谁审批"]
    assert readings("总经理审批什么", index, glossary=[("经理", "人事科")]) == ["总经理审批什么"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("路费,差旅费\n挂科,不及格,没过\n", "utf-8"),
        ('"路费", "差旅费",\r\n,,\r\n\r\n挂科,不及格,没过', "utf-8-sig"),
        ("sep=;\n路费;差旅费;\n挂科;不及格;没过\n", "gb18030"),
        ("路费\t差旅费\r挂科\t不及格\t没过\r", "utf-16"),
        ("术语表\n路费，差旅费\n挂科、 不及格、没过\n", "utf-8"),
    ],
)
def test_a_glossary_as_people_save_it(tmp_path, text, encoding):
    (file := tmp_path / "terms.csv").write_bytes(text.encode(encoding))
    assert read_glossary(file) == [("路费", "差旅费"), ("挂科", "不及格", "没过")]


def test_an_empty_glossary_has_no_groups(tmp_path):
    (file := tmp_path / "terms.csv").touch()
    assert read_glossary(file) == []


def test_a_bad_glossary_is_refused_with_the_cause(tmp_path):
    with pytest.raises(InputError, match=r"cannot read the glossary .*terms.csv: No such file"):
        read_glossary(file := tmp_path / "terms.csv")
    file.write_text("路费 差旅费\n挂科 不及格\n", encoding="utf-8")
    with pytest.raises(InputError, match="no row has two words"):
        read_glossary(file)
    file.write_text('路费,"差旅费\n挂科,不及格\n', encoding="utf-8")
    with pytest.raises(InputError, match="cannot read the glossary"):
        read_glossary(file)
