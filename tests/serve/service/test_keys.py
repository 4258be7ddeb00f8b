import random
from contextlib import ExitStack

import pytest

from dureader.written.client import LanguageModel
from serve.web.app import create_app
from tests.serve.service.office import FILES, Office

PUBLIC = {"/", "/static/<path:filename>", "/healthz", "/openapi.json", "/metrics"}
ORIGIN = "https://intranet.example.com"


def calls(question, collection):
    """A sound request for each route that needs a key, and whether it is an admin's."""
    asked, query = {"question": question, "collection": collection}, f"?collection={collection}"
    messages = [{"role": "user", "content": question}]
    dify = {"knowledge_id": collection, "query": question, "retrieval_setting": {"top_k": 9}}
    return {
        "POST /api/answer": ("", asked | {"threshold": 0, "top_k": 9}, False),
        "POST /api/batch": ("", {"questions": [asked | {"history": [question]}] * 2}, False),
        "POST /api/search": ("", asked | {"where": {"path": "*"}}, False),
        "POST /page/ask": ("", asked | {"length": "long"}, False),
        "POST /page/write": ("", asked, False),
        "POST /v1/chat/completions": ("", {"model": collection, "messages": messages}, False),
        "POST /retrieval": ("", dify, False),
        "GET /api/questions": (query, None, True),
        "GET /api/corrections": (query, None, True),
        "POST /api/corrections": ("", asked | {"question": "问", "answer": "答"}, True),
        "DELETE /api/corrections/<int:id>": ("", None, True),
        "POST /api/feedback": ("", {"log_id": "0", "right": True}, False),
        "GET /api/collections": ("", None, False),
        "GET /v1/models": ("", None, False),
        "GET /page/setup": ("", None, False),
        "POST /page/extract": ("", {}, False),
        "POST /page/analysis": ("", {}, False),
    }


def send(office, who, route, query, body):
    method, path = route.replace("<int:id>", "1").split()
    return office.call(who, path + query, body, method)


def test_every_route_with_no_key_a_wrong_key_and_a_confined_key(office):
    rules = [rule for rule in office.app.url_map.iter_rules() if rule.rule not in PUBLIC]
    routes = {f"{m} {rule.rule}" for rule in rules for m in rule.methods - {"HEAD", "OPTIONS"}}
    assert routes == set(calls("", "")), "a new route needs its line in `calls`"
    for route, (query, body, is_admins) in calls("访客网络叫什么", "it").items():
        for who in (None, "wrong", "staff-"):
            reply = send(office, who, route, query, body)
            assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer"), route
        names_it = query or "it" in str(body).split("'")
        for who, is_refused in (("staff", is_admins or names_it), ("deputy", names_it)):
            reply = send(office, who, route, query, body)
            assert (reply.status_code == 403) == bool(is_refused), (route, who)
            assert "Guest" not in reply.text
            assert "网络.md" not in reply.text
    for path in PUBLIC:
        reply = office.call(None, path.replace("<path:filename>", "js/main.js"))
        assert reply.status_code == 200
        assert not any(word in reply.text for word in ("人事", '"hr"', "访客", "staff-key"))


@pytest.mark.parametrize("seed", range(3))
def test_a_secret_outside_the_filter_never_shows(seed, tmp_path, monkeypatch, fast):
    draw = random.Random(seed)
    secret, name, title = ("".join(draw.sample("鳄蟒犀鲲貔麟鹫獬", 3)) for _ in range(3))
    subject = draw.choice(["婚假", "工牌", "年薪"])
    text = draw.choice(
        [f"{subject}的暗号是{secret}。", f"|事项|暗号|\n|-|-|\n|{subject}|{secret}|"]
    )
    files = FILES | {f"hr/private/{name}.md": f"# {title}\n\n{text}", f"hr/{name}.docx": "damaged"}
    questions = [f"{subject}的暗号是什么", f"{subject}暗语", f"{secret[:2]}啊是什么", "暗号"]
    with ExitStack() as stack:
        office = Office(tmp_path, monkeypatch, fast, stack, files)
        office.correct(questions[0], secret)
        office.correct(questions[1], f"是{secret}吧", source=f"private/{name}.md")
        office.correct(questions[3], f"请问{title}的主管", "payroll")
        office.ask("admin", f"{secret}是什么")
        seen = {"admin": "", "staff": "", "deputy": ""}
        for question in questions:
            for route, (query, body, _) in calls(question, "hr").items():
                for who in ("staff", "deputy", "admin")[: 2 + (question == questions[0])]:
                    if "DELETE" not in route or who != "admin":
                        seen[who] += send(office, who, route, query, body).text
        for form in ("check", "training"):
            seen["deputy"] += office.call("deputy", f"/api/corrections?format={form}").text
        seen["staff"] += str(office.ask("staff", "暗号", where={"path": "private/*"}))
        for word in (secret, name, title, "private"):
            assert word in seen["admin"]
            assert word not in seen["staff"] + seen["deputy"]
        assert office.call("staff", "/page/setup").json["collections"][0]["size"] == 1
        assert office.call("staff", "/api/collections").json["collections"] == [
            {
                "name": "hr",
                "title": "人事",
                "documents": 1,
                "files": ["public/假期 制度.md"],
                "skipped": [],
            }
        ]


def test_no_hidden_word_mends_a_question_or_reaches_the_language_model(office, endpoint):
    office.write(
        {"hr/private/离职.md": "遣散费为六个月的工资。\n\n竞业补偿（简称封口金）按月发放。"}
    )
    office.service.writer = LanguageModel(endpoint.url, "small")
    endpoint.reply = {"query": "六个月", "text": "半年。", "quotes": ["遣散费为六个月的工资"]}
    for question, word in [
        ("遣伞费是多少", "遣散费"),
        ("qiansanfei是多少", "遣散费"),
        ("大礼包是多少", "遣散费"),
        ("封口金怎么发放", "竞业补偿"),
    ]:
        for who in ("admin", "staff"):
            endpoint.requests.clear()
            reply = office.ask(who, question, generate=True)
            assert (word in f"{reply}{endpoint.requests}") == (who == "admin"), question
            assert bool(reply["generated"]) == (who == "admin")
            assert who == "staff" or "封口" in question or word in reply["question"]


def test_a_correction_that_quotes_or_amends_a_hidden_document_stays_hidden(office):
    office.write({"hr/public/程序.md": "总监的奖金由董事会决定，总监的奖金每年复核。"})
    for question, answer in (("总监的奖金是多少", "87万元"), ("总监年薪多少", "九十五万")):
        assert office.correct(question, answer)["source"] == "private/薪酬.md"
        assert answer not in str(office.ask("staff", question))
        assert office.ask("payroll", question)["parts"][0]["text"] == answer


def test_the_log_stops_showing_a_document_that_has_left_the_filter(office):
    def logged(who):
        return office.call(who, "/api/questions?collection=hr").json["questions"][0]

    office.ask("staff", "婚假有几天", threshold=0)
    assert "13天" in logged("deputy")["answer"]
    (office.folder / "hr/public/假期 制度.md").rename(office.folder / "hr/private/假期 制度.md")
    office.write({})
    assert (logged("deputy")["answer"], logged("deputy")["source"]) == (None, None)
    assert "13天" in logged("admin")["answer"]


def test_scores_do_not_tell_which_words_a_hidden_document_holds(office):
    def scores(hidden):
        office.write({"hr/private/薪酬.md": hidden})
        hits = office.collections[0].view({"path": "public/*"}).index.search("婚假几天")
        return [hit.score for hit in hits]

    assert scores("总监的婚假为九天。") == scores("总监的奖金为九元。") != []


def test_a_collection_is_named_only_if_several_are_open(office):
    question = {"question": "婚假有几天"}
    assert office.call("staff", "/api/answer", question).status_code == 200
    reply = office.call("admin", "/api/answer", question)
    assert (reply.status_code, reply.json) == (
        422,
        {"error": "collection: required; use one of hr, it"},
    )
    unknown, closed = (
        office.call("staff", "/api/answer", question | {"collection": name}) for name in ("x", "it")
    )
    assert (unknown.status_code, unknown.json) == (403, closed.json)


def test_answers_link_to_their_originals(office):
    (part,) = office.ask("staff", "婚假有几天", threshold=0)["parts"]
    assert (
        part["url"] == "https://wiki.example.com/public/%E5%81%87%E6%9C%9F%20%E5%88%B6%E5%BA%A6.md"
    )
    reply = office.ask("admin", "访客网络叫什么", collection="it")
    assert reply["answers"][0]["url"] == "https://it.example.com/net"


def test_only_the_listed_origins_may_call_and_embed(office):
    asking = {"Access-Control-Request-Headers": "authorization"}
    for origin, allowed in ((ORIGIN, ORIGIN), (f"{ORIGIN}.example", None)):
        before = office.call(None, "/api/answer", None, "OPTIONS", Origin=origin, **asking)
        reply = office.call("staff", "/api/answer", {"question": "婚假"}, Origin=origin)
        assert before.access_control_allow_origin == reply.access_control_allow_origin == allowed
        assert ("authorization" in (before.access_control_allow_headers or ())) == bool(allowed)
        assert reply.status_code == (200 if allowed else 403)
    assert f"frame-ancestors {ORIGIN};" in office.call(None, "/").headers["Content-Security-Policy"]


def test_without_keys_only_a_server_on_loopback_has_an_admin(office):
    for local, status in ((True, 200), (False, 403)):
        client = create_app(office.service, local).test_client()
        assert client.get("/api/questions?collection=hr").status_code == status
        assert client.get("/api/collections").status_code == 200
