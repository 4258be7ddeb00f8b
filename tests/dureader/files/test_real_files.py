"""Public files from real programs: WPS, Keynote, Word and XeTeX."""

from dureader.documents import Kind
from tests.dureader.files.looking import grids, outline, read, texts


def real(shared, name):
    return read(name, (shared / "data" / name).read_bytes())


def test_a_quarterly_report(shared):
    report = real(shared, "files/quarterly-report.pdf")
    lines = outline(report)
    assert lines[lines.index("公司报告期不存在证券投资。") + 1] == "### 六、衍生品投资情况"
    assert "报告全文" not in report.text
    [balance] = [
        grid for grid in grids(report) if ["货币资金", "40,962,331.62"] in [r[1:3] for r in grid]
    ]
    assert balance[0] == ["", "项目", "期末余额", "期初余额"]
    assert balance[-1][1] == "负债和所有者权益总计"
    assert report.page_at(report.text.index("应付职工薪酬")) == 10


def test_two_sizes_stay_apart(shared):
    assert real(shared, "files/two-sizes.pdf").text == "Big Text\nSmall Text"


def test_equations(shared):
    assert "(550×10^-6 mm))/(2.5 mm)=2.2×10^-4" in real(shared, "files/equations.docx").text


def test_a_manual_of_many_pages(shared):
    manual = real(shared, "collections/debmake/debmake-doc.zh-cn.pdf")
    assert "### 5.6.2 简单的debian/rules" in outline(manual)
    assert "$ sudo apt install sbuild piuparts autopkgtest lintian" in [
        code.split("\n")[0] for code in texts(manual, Kind.CODE)
    ]
    assert "CHAPTER" not in manual.text
    assert manual.text.count("历史悠久的志愿者组织") == 1
