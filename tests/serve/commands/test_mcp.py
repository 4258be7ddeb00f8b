import asyncio
import sys

from mcp import Client, StdioServerParameters

from dureader.retrieval import Index, build_index
from tests.conftest import ROOT

QUESTION = "婚假有几天"


def test_the_sdks_client_lists_and_calls_the_tools_and_sees_a_new_build(built_in, tmp_path):
    folder, index = tmp_path / "notes", tmp_path / "index"
    folder.mkdir()
    (folder / "假期.md").write_text("# 婚假\n\n员工的婚假为13天。", encoding="utf-8")
    build_index([folder], index)
    wanted = Index.load(index).answer(built_in, QUESTION, length="long").public_fields()
    program = ["-c", "from serve.cli import main; main()", "mcp", "--index", str(index)]
    model = ["--model", str(built_in.origin.path)] if built_in.origin.path else []
    server = StdioServerParameters(command=sys.executable, args=program + model, cwd=ROOT)

    async def talk(client):
        async def passages(**arguments):
            return (await client.call_tool("search", arguments)).structured_content["passages"]

        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(tools) == {"search", "answer"}
        assert all(
            tool.annotations.read_only_hint and tool.output_schema for tool in tools.values()
        )

        answer = await client.call_tool("answer", {"question": QUESTION, "length": "long"})
        assert set(answer.structured_content) == set(wanted)
        (best,) = answer.structured_content["answers"]
        assert (best["text"], best["section"]) == (wanted["answers"][0]["text"], ["婚假"])
        (found,) = await passages(question=QUESTION)
        assert (found["id"], found["section"]) == ("假期.md", ["婚假"])
        assert await passages(question=QUESTION, where={"path": "hr/*"}) == []

        strict = await client.call_tool("answer", {"question": QUESTION, "threshold": 1})
        assert (strict.structured_content["abstains"], strict.structured_content["parts"]) == (
            True,
            [],
        )

        refusal = await client.call_tool("answer", {"question": QUESTION, "where": {"path": 1}})
        assert refusal.is_error
        assert "where.path must be a glob" in refusal.content[0].text

        for name, tool in tools.items():
            refusal = await client.call_tool(name, {"question": QUESTION, "filter": {"a": 1}})
            assert refusal.is_error
            assert "unknown argument 'filter'" in refusal.content[0].text
            assert tool.input_schema["additionalProperties"] is False

        (folder / "食堂.jsonl").write_text('{"text": "午餐十二点开始\\ud83d"}', encoding="utf-8")
        build_index([folder], index)
        while not (new := await passages(question="午餐")):
            await asyncio.sleep(0.1)
        assert new[0]["text"].startswith("午餐十二点开始")

    async def session():
        async with asyncio.timeout(120), Client(server) as client:
            await talk(client)

    asyncio.run(session())
