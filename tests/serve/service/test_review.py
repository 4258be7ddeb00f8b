import io
import sqlite3
import time

import openpyxl
import pytest

from dureader.checking import read_checks
from dureader.data.questions import read_questions
from dureader.errors import InputError
from dureader.files import extract
from serve.state import State
from tests.serve.service.office import LEAVE

PARKING, FEE = "访客停车怎么收费", "前两小时免费，之后每小时五元。"


def test_a_refusal_is_listed_corrected_and_then_answered(office):
    for question in (PARKING, "婚假有几天", f" {PARKING}？", "工牌丢了去哪补"):
        reply = office.ask("staff", question, threshold=int("停车" in question))
    mark = {"log_id": reply["log_id"], "right": False}
    assert office.call("payroll", "/api/feedback", mark).status_code == 404
    assert office.call("staff", "/api/feedback", mark).status_code == 200
    rows = office.call("admin", "/api/questions?collection=hr&show=missed").json["questions"]
    assert [(one["count"], one["abstained"], one["wrong"]) for one in rows] == [
        (2, 2, 0),
        (1, 0, 1),
    ]
    assert len(office.call("deputy", "/api/questions").json["questions"]) == 3

    office.correct(PARKING, "不收费。")
    added = office.correct(f"{PARKING}？", FEE)
    assert office.call("admin", "/api/corrections").json == {"corrections": [added]}
    for question in (PARKING, "访客停车如何收费？"):
        reply = office.ask("staff", question)
        assert (reply["parts"][0]["text"], reply["correction"]["id"]) == (FEE, added["id"])
    for question in ("婚假有几天", "访客怎么登记", "补办工牌怎么收费"):
        assert "correction" not in office.ask("staff", question)
    assert "correction" not in office.ask("admin", PARKING, collection="it")
    assert "correction" not in office.ask("admin", PARKING, documents=["停车免费。"])

    path = f"/api/corrections/{added['id']}"
    statuses = [
        office.call(who, path, None, "DELETE").status_code for who in ("deputy", "admin", "admin")
    ]
    assert statuses == [403, 200, 404]
    assert "correction" not in office.ask("staff", PARKING)


def test_a_correction_does_not_answer_a_question_that_only_looks_like_its_own(office):
    office.correct("X200的电池保修多久", "X200的电池保修十八个月。")
    office.correct("陪产假有多少天", "陪产假为十五天。")
    for question in ("X300的电池保修多久", "丧假有多少天", "陪产假能分开休吗"):
        assert "correction" not in office.ask("staff", question), question
    assert "correction" in office.ask("staff", "陪产假可以休几天")


def test_a_correction_of_what_a_thing_is_leaves_other_questions_on_it_alone(office):
    office.correct("工位是什么", "工位是分配给每名员工的固定座位。")
    for question in ("怎么换工位", "工位号有什么规定", "工位被别人占了"):
        assert "correction" not in office.ask("staff", question), question
    assert "correction" in office.ask("staff", "什么叫工位")


def test_a_quote_follows_its_passage_and_is_flagged_when_that_changes(office):
    name, question = "public/假期 制度.md", "结婚能歇多久"
    assert office.correct(question, "婚假为13天", source=name)["quotes"]
    office.write({f"hr/{name}": (moved := f"# 总则\n\n本制度适用于全体员工。\n\n{LEAVE}")})
    (part,) = office.ask("staff", question)["parts"]
    (document,) = extract(name, moved.encode())
    assert (part["id"], part["section"]) == (name, ["婚假"])
    assert document.text[part["start"] : part["end"]] == "婚假为13天"
    assert part["url"].startswith("https://wiki.example.com/public/")

    office.write({f"hr/{name}": LEAVE.replace("13天。", "13天，试用期内为3天。")})
    assert office.call("admin", "/api/corrections").json["corrections"][0]["changed"]
    assert "correction" not in office.ask("staff", question)
    body = {
        "collection": "hr",
        "question": question,
        "answer": "十三天",
        "source": "private/薪酬.md",
    }
    assert office.call("deputy", "/api/corrections", body).status_code == 422


def test_exports_are_read_by_check_by_training_and_by_a_spreadsheet(office, tmp_path):
    office.correct("结婚能歇多久", "婚假为13天")
    office.correct("=1+1", "007\x0b\ud83d")
    office.ask("staff", "=1+1")

    def exported(form, route="corrections"):
        return office.call("admin", f"/api/{route}?collection=hr&format={form}").data

    (file := tmp_path / "export.jsonl").write_bytes(exported("check"))
    check = read_checks(file)[1]
    assert (check.answers, check.files) == (("婚假为13天",), ("public/假期 制度.md",))
    file.write_bytes(exported("training"))
    (question,) = read_questions(file)
    ((document, start, end),) = question.answer_offsets
    assert question.documents[document].text[start:end] == "婚假为13天"
    for route in ("corrections", "questions"):
        sheet = openpyxl.load_workbook(io.BytesIO(exported("xlsx", route))).active
        cells = {head.value: cell for head, cell in zip(sheet[1], sheet[2], strict=True)}
        assert (cells["question"].value, cells["question"].data_type) == ("=1+1", "s")
        assert cells["answer"].value.startswith("007")


def test_a_full_disk_fails_the_write_and_still_answers(office):
    office.correct(PARKING, FEE)
    office.state._db.execute("PRAGMA max_page_count = 1")  # SQLite then reports a full disk.
    body = {"collection": "hr", "question": PARKING, "answer": "长" * 9000}
    reply = office.call("admin", "/api/corrections", body)
    assert (reply.status_code, "disk is full" in reply.json["error"]) == (507, True)
    assert office.ask("staff", PARKING)["parts"][0]["text"] == FEE
    assert "log_id" not in office.ask("staff", "婚假" * 1000)
    assert "dureader_log_failures_total 1.0" in office.call(None, "/metrics").text
    assert [one.answer for one in office.state.corrections("hr")] == [FEE]


def test_the_log_is_private_optional_and_erased_when_it_is_old(office, monkeypatch):
    def stored():
        return b"".join(file.read_bytes() for file in office.config.state.glob("*.sqlite*"))

    office.ask("staff", "第一问")
    office.ask("staff", "自带文档", documents=["甲"])
    office.state.logs = False
    assert "log_id" not in office.ask("staff", "第二问")
    found = [word.encode() in stored() for word in ("第一问", "自带文档", "第二问", "staff-key")]
    assert found == [True, False, False, False]
    assert {file.stat().st_mode & 0o077 for file in office.config.state.iterdir()} == {0}
    later = time.time() + 91 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    office.state.expire()
    assert "第一问".encode() not in stored()


def test_a_state_of_a_later_format_is_refused_and_left_alone(tmp_path):
    sqlite3.connect(file := tmp_path / "state.sqlite").execute("PRAGMA user_version = 99").close()
    before = file.read_bytes()
    with pytest.raises(InputError, match="has format 99"):
        State(tmp_path)
    assert file.read_bytes() == before
