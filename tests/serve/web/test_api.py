import json

import pytest

from serve.web import limits
from serve.web.app import create_app

QUESTION = "滤芯多久更换一次"
DOCUMENTS = [
    "😀𠮷<p>滤芯每六个月更换一次。</p>",
    {"paragraphs": ["先关闭阀门。", "再拧下滤瓶。"], "title": "步骤", "id": 7, "page": 3},
]
REQUEST = {"question": QUESTION, "documents": DOCUMENTS}


def fields(result):
    return json.loads(json.dumps(result.public_fields()))


def test_answers_are_the_librarys(site, reader):
    reply = site.call("/api/answer", REQUEST | {"top_k": 9})
    assert reply.status == 200
    assert reply.json == fields(reader.answer(QUESTION, DOCUMENTS, top_k=9))
    texts = [DOCUMENTS[0], "先关闭阀门。\n再拧下滤瓶。"]
    assert {answer["page"] for answer in reply.json["answers"]} == {None, 3}
    for answer in reply.json["answers"]:
        assert answer["text"] == texts[answer["document"]][answer["start"] : answer["end"]]


def test_a_batch_keeps_its_order_and_may_use_the_index(indexed_site):
    queries = [REQUEST, {"question": "台灯有几档亮度"}, {"question": QUESTION, "documents": []}]
    results = indexed_site.call("/api/batch", {"questions": queries, "top_k": 1}).json["results"]
    alone = [indexed_site.call("/api/answer", query | {"top_k": 1}).json for query in queries]
    assert [len(result["answers"]) for result in results] == [1, 1, 0]
    for together, single in zip(results, alone, strict=True):
        for one, other in zip(together["answers"], single["answers"], strict=True):
            assert one == other | {"score": pytest.approx(other["score"], abs=1e-4)}


def test_without_documents_the_index_answers(indexed_site, index, reader, manual):
    reply = indexed_site.call("/api/answer", {"question": QUESTION}).json
    assert reply == fields(index.answer(reader, QUESTION))
    best = reply["answers"][0]
    assert best["id"] == "净水器.txt"
    assert best["text"] == manual[best["start"] : best["end"]]


def test_a_documents_other_fields_filter_it_and_give_its_address(site):
    documents = [{"text": "滤芯每年更换。", "team": "甲"}]
    documents.append({"text": "滤芯每月更换。", "team": "乙", "url": "https://a.example"})
    request = {"question": QUESTION, "documents": documents, "threshold": 0}
    reply = site.call("/api/answer", request | {"where": {"team": "乙"}}).json
    assert [(one["document"], one["url"]) for one in reply["parts"]] == [(1, "https://a.example")]
    assert "where" in site.call("/api/answer", request | {"where": {"team": "丙"}}).json["note"]


def test_without_documents_or_an_index_the_error_names_both(site):
    reply = site.call("/api/answer", {"question": QUESTION})
    assert reply.status == 422
    assert reply.json["error"].startswith("documents: required")
    assert "--index" in reply.json["error"]


def test_length_history_and_where_reach_the_reader(start_site, built_in, index):
    options = [
        {"length": "short"},
        {"length": "long", "history": ["台灯多亮", {"question": "净水器呢", "answer": None}]},
        {"where": {"path": "台灯*"}},
    ]
    wanted = [fields(index.answer(built_in, QUESTION, **one)) for one in options]
    assert len({json.dumps(one) for one in wanted}) == 3
    queries = [{"question": QUESTION} | one for one in options]
    with start_site(built_in, index) as site:
        assert [site.call("/api/answer", query).json for query in queries] == wanted
        assert site.call("/api/batch", {"questions": queries}).json["results"] == wanted


def test_search_gives_passages_with_their_places(indexed_site, site, manual):
    def search(**fields):
        return indexed_site.call("/api/search", fields).json["passages"]

    passages = search(question="附录记录的滤芯", top_k=4)
    assert len(passages) == 4
    assert set(passages[0]) == {"text", "score", "id", "title", "section", "page", "start", "end"}
    assert "滤芯" in passages[0]["text"]
    assert passages == sorted(passages, key=lambda one: -one["score"])
    assert all(one["text"] == manual[one["start"] : one["end"]] for one in passages)
    assert [one["id"] for one in search(question="滤芯亮度", where={"path": "台*"})] == ["台灯.txt"]
    assert search(question="zebra") == []
    refusal = site.call("/api/search", {"question": QUESTION})
    assert (refusal.status, "--index" in refusal.json["error"]) == (422, True)


def test_health_names_the_model(site, reader):
    assert site.call("/healthz").json == {"status": "ok", "model": reader.name}


@pytest.mark.parametrize("path", ["/api/answer", "/page/ask"])
@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (b"", 400, "the request's body is not valid JSON"),
        (b"[" * 100_000, 400, "the request's body is not valid JSON"),
        ('{"question": "滤芯"}'.encode("gbk"), 400, "the request's body is not UTF-8"),
        ([], 422, "the request's body: must be a JSON object"),
        ({"documents": []}, 422, "question: field required"),
        (REQUEST | {"question": " \n"}, 422, "question: must not be empty"),
        (REQUEST | {"question": 1}, 422, "question: input should be a valid string"),
        ({"question": QUESTION, "index": "somewhere"}, 422, "index: unknown field"),
        (REQUEST | {"documents": "文本"}, 422, "documents: input should be a valid list"),
        (REQUEST | {"documents": ["", None]}, 422, "documents[1]: must be a string or an object"),
        (REQUEST | {"documents": [{"path": "a.txt"}]}, 422, "documents[0]: needs 'text'"),
        (REQUEST | {"documents": [{"paragraphs": [1]}]}, 422, "documents[0].paragraphs[0]: "),
        (REQUEST | {"documents": [{"text": "", "id": 1.5}]}, 422, "documents[0].id: must be"),
        (REQUEST | {"top_k": 0}, 422, "top_k: "),
        (REQUEST | {"top_k": True}, 422, "top_k: "),
        (REQUEST | {"length": "brief"}, 422, "length: input should be 'auto', 'short' or 'long'"),
        (REQUEST | {"history": "上一问"}, 422, "history: input should be a valid list"),
        (REQUEST | {"history": ["上一问", 2]}, 422, "history[1]: must be a string or an object"),
        (REQUEST | {"history": [{"answer": "甲"}]}, 422, "history[0].question: field required"),
        (REQUEST | {"history": ["问"] * 101}, 413, "history: too many items"),
        (REQUEST | {"history": ["问" * 2001]}, 413, "history[0].question: 2,001 characters"),
        (
            REQUEST | {"documents": ["好\n" * 130_000] * 2},
            413,
            "documents: it is over the limit of",
        ),
        (REQUEST | {"documents": [{}] * 200_000}, 413, "the request's body is over the limit of"),
        (REQUEST | {"other": [0] * 1_500_001}, 413, "the request's body is over the limit of"),
        (REQUEST | dict.fromkeys("abcdefghijk"), 422, "a: unknown field"),
        (REQUEST | {"where": "hr/*"}, 422, "'where' must map keys to values"),
        (REQUEST | {"where": {"\ud83d": {}}}, 422, "where.\\ud83d must be a string"),
        (REQUEST | {"generate": "http://127.0.0.1:1"}, 422, "generate: must be true, false or"),
        (REQUEST | {"llm": "http://127.0.0.1:1"}, 422, "llm: unknown field"),
        (REQUEST | {"question": "问" * 2001}, 413, "question: 2,001 characters"),
        (REQUEST | {"documents": [""] * 201}, 413, "documents: too many items; the limit is 200"),
        (REQUEST | {"documents": ["a" * 500_000, "b" * 500_001]}, 413, "documents: 1,000,001"),
        (REQUEST | {"documents": [{"text": "", "title": "a" * 1001}]}, 413, "documents[0].title"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_is_refused_without_queueing(site, path, body, status, message):
    with site.full():
        reply = site.call(path, body)
    assert reply.status == status
    assert reply.json["error"].startswith(message)


@pytest.mark.parametrize(
    ("questions", "status", "message"),
    [
        ([REQUEST, {"question": ""}], 422, "questions[1].question: "),
        ([REQUEST] * 65, 413, "questions: too many items"),
        ([REQUEST | {"documents": ["a" * 500_001]}] * 2, 413, "questions: 1,000,002 characters"),
    ],
    ids=["field", "questions", "characters"],
)
def test_a_batch_has_limits(site, questions, status, message):
    reply = site.call("/api/batch", {"questions": questions})
    assert (reply.status, reply.json["error"][: len(message)]) == (status, message)


def test_a_request_at_every_limit_is_answered_though_escaped(site):
    name = "𠮷" * limits.NAME_CHARACTERS
    documents = [{"text": "𠮷" * 5000, "title": name, "id": name}] * 200
    body = json.dumps({"question": "𠮷" * 2000, "documents": documents}).encode()
    assert len(body) > 12 * 1_400_000
    reply = site.call("/api/answer", body)
    assert reply.status == 200
    assert set(reply.json["answers"][0]["text"]) == {"𠮷"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_body_as_editors_save_it(site, encoding):
    body = json.dumps(REQUEST, ensure_ascii=False, indent=1).replace("\n", "\r\n")
    reply = site.call("/api/answer", body.encode(encoding))
    assert reply.json == site.call("/api/answer", REQUEST).json


def test_marks_inside_strings_are_not_counted_as_parts(site):
    document = {"text": "滤芯半年一换。\\", "raw": '\\"{[:,' * 150_000}
    assert site.call("/api/answer", REQUEST | {"documents": [document]}).status == 200


def test_whole_numbers_may_have_a_point(site):
    document = {"text": "滤芯半年一换。", "id": 7.0, "page": 3.0}
    reply = site.call("/api/answer", REQUEST | {"documents": [document], "top_k": 1.0})
    assert [repr((one["id"], one["page"])) for one in reply.json["answers"]] == ["(7, 3)"]


def test_half_a_surrogate_pair_keeps_offsets(site):
    text = "\ude00滤芯每六个月\ud83d更换。"
    document = {"text": text, "title": "\ud83d", "id": "\ud83d"}
    reply = site.call("/api/answer", {"question": "滤芯\ud83d", "documents": [document]})
    best = reply.json["answers"][0]
    assert (best["text"], best["title"]) == (text[best["start"] : best["end"]], "\ud83d")


def test_other_errors_are_json_too(site):
    assert site.call("/nowhere").status == 404
    assert site.call("/static/../app.py").status == 404
    reply = site.call("/api/answer")
    assert reply.status == 405
    assert "POST" in reply.headers["Allow"]
    assert reply.json["error"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LocalHost:1"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "site.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_other_sites_cannot_use_a_local_server(site, headers, status):
    assert site.call("/api/answer", REQUEST, headers).status == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://wiki.example:8000"}, 200),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://wiki.example:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "https://blog.wiki.example", "Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "http://proxy.example", "X-Requested-With": "dureader"}, 200),
    ],
)
def test_other_sites_cannot_post_to_a_server_on_any_address(site, headers, status):
    client = create_app(site.service, local=False).test_client()
    headers = headers | {"Host": "wiki.example:8000", "Content-Type": "text/plain"}
    assert (
        client.post("/api/answer", data=json.dumps(REQUEST), headers=headers).status_code == status
    )


def test_a_failure_logs_its_place_and_no_text(site, monkeypatch, caplog):
    def fail(requests):
        raise KeyError(requests[0].question)

    monkeypatch.setattr(site.service.reader, "run", fail)
    reply = site.call("/api/answer", REQUEST)
    assert reply.status == 500
    assert "KeyError" in caplog.text
    assert "in fail" in caplog.text
    assert QUESTION not in caplog.text + reply.json["error"]
