import threading

import openai
import pytest
from prometheus_client.parser import text_string_to_metric_families

from serve.web.server import Server, listen

FEES = "# 停车\n\n| 车型 | 夜间收费 |\n|---|---|\n| 货车 | 4元 |\n| 客车 | 7元 |\n"


@pytest.fixture
def client(office):
    server = Server(office.app, listen("127.0.0.1", 0), office.service.capacity)
    (thread := threading.Thread(target=server.run)).start()
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="staff-key", max_retries=0) as made:
        yield made
    server.stop()
    thread.join()


def test_openais_client_holds_a_conversation_streamed_and_not(office, client):
    office.write({"hr/public/parking.md": FEES})
    assert [model.id for model in client.models.list()] == ["hr"]
    question = [{"type": "text", "text": "货车的夜间收费是多少？"}]
    messages = [{"role": "system", "content": "请礼貌。"}, {"role": "user", "content": question}]
    options = {"model": "hr", "temperature": 0.7, "extra_body": {"threshold": 0}}
    first = client.chat.completions.create(messages=messages, **options)
    openai.types.chat.ChatCompletion.model_validate(first.to_dict())
    answer, source = first.choices[0].message.content.split("\n\n来源：")
    assert "4元" in answer
    assert source.startswith("[public/parking.md › 停车")
    assert source.endswith("](https://wiki.example.com/public/parking.md)")

    messages += [first.choices[0].message.to_dict(), {"role": "user", "content": "那客车呢？"}]
    usage = {"include_usage": True}
    with client.chat.completions.stream(
        messages=messages, stream_options=usage, **options
    ) as stream:
        (choice,) = (second := stream.get_final_completion()).choices
    assert ("7元" in choice.message.content, choice.finish_reason) == (True, "stop")
    mark = {"log_id": second.id.removeprefix("chatcmpl-"), "right": True}
    assert office.call("staff", "/api/feedback", mark).status_code == 200


def test_a_chat_reply_keeps_markup_as_text_and_says_that_it_is_a_correction(office, client):
    office.correct("箱子多大", "60*40 <b> ![x](y) max_size")
    reply = client.chat.completions.create(
        model="hr", messages=[{"role": "user", "content": "箱子多大"}]
    )
    wanted = "60\\*40 \\<b> !\\[x](y) max_size\n\n来源：管理员对“箱子多大”的更正"
    assert reply.choices[0].message.content == wanted


def test_openais_client_understands_the_errors(client):
    with pytest.raises(openai.AuthenticationError) as raised:
        client.with_options(api_key="other").models.list()
    assert raised.value.code == "invalid_api_key"
    with pytest.raises(openai.PermissionDeniedError, match="use one of hr"):
        client.chat.completions.create(model="it", messages=[{"role": "user", "content": "问"}])
    with pytest.raises(openai.UnprocessableEntityError, match="user's question"):
        client.chat.completions.create(model="hr", messages=[])


def test_dify_gets_scored_records_with_corrections_first(office):
    def retrieve(query, who="admin", floor=0.0, **fields):
        setting = {"top_k": 2, "score_threshold": floor}
        body = {"knowledge_id": query and "hr", "query": query, "retrieval_setting": setting}
        return office.call(who, "/retrieval", body | fields).json

    def only(operator):
        condition = {"name": "path", "comparison_operator": operator, "value": "private/*"}
        return {"logical_operator": "and", "conditions": [condition]}

    assert retrieve("") == {"records": []}
    assert retrieve("", "wrong")["error_code"] == 1002
    best, second = retrieve("员工的婚假为几天", metadata_condition=None)["records"]
    assert "婚假为13天" in best["content"]
    assert (best["title"], best["metadata"]["id"]) == ("假期 制度", "public/假期 制度.md")
    assert 1 >= best["score"] > second["score"] >= 0
    assert retrieve("员工的婚假为几天", floor=best["score"])["records"] == [best]
    (private,) = retrieve("员工的年薪", metadata_condition=only("is"))["records"]
    assert "87万" in private["content"]
    assert "comparison_operator" in retrieve("年薪", metadata_condition=only("is not"))["error_msg"]
    office.correct("食堂几点开", "十一点半")
    assert retrieve("食堂几点开")["records"][0]["content"] == "食堂几点开\n十一点半"


def test_metrics_count_requests_and_hold_no_text(office):
    office.ask("staff", "婚假有几天", threshold=0)
    office.call(None, "/api/answer", {"question": "婚假"})
    office.call(None, "/婚假")
    text = office.call(None, "/metrics").text
    families = text_string_to_metric_families(text)
    values = {(one.name, *one.labels.values()): one.value for f in families for one in f.samples}
    assert values["dureader_requests_total", "/api/answer", "401"] == 1
    assert values["dureader_requests_total", "unknown", "404"] == 1
    assert values["dureader_answers_total", "answered"] == 1
    assert text.isascii()
