import pytest
from click.testing import CliRunner

from serve.cli import main
from serve.config import read_config

HR = "collections: {hr: {paths: [docs]}}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "collections: Field required"),
        ("colections: {}", "colections: unknown key"),
        ("collections: {hr: {path: [docs]}}", "collections.hr.path: unknown key"),
        ("collections: {hr: {title: 人事}}", "collections.hr: give either 'paths' or 'index'"),
        ("collections: {../x: {paths: [docs]}}", "collections.../x: '../x' must be a name"),
        ("collections: {hr: {paths: [dcos]}}", "collections.hr.paths: "),
        ("collections: {hr: {index: docs}}", "collections.hr.index: "),
        ("collections: {hr: {paths: [.]}}", "state: "),
        ("collections: {hr: {paths: [docs], url: 'javascript:{id}'}}", "collections.hr.url: "),
        ("collections: {hr: {paths: [docs], glossary: a.csv}}", "collections.hr.glossary: "),
        (HR + "origins: ['*']", "origins[0]: "),
        (HR + "log: sometimes", "log: "),
        (HR + "keys:", "keys: "),
        (HR + "keys: [{env: typed-in-secret, collections: [hr]}]", "keys[0].env: "),
        (HR + "keys: [{env: KEY, collections: [it]}]", "keys[0].collections: there is no"),
        (HR + "keys: [{env: KEY, collections: [hr], where: }]", "keys[0].where: "),
        (HR + "keys: [{env: KEY, collections: [hr], where: {}}]", "keys[0].where: it is empty"),
        (HR + "keys: [{env: KEY, collections: [hr], where: {path: 1}}]", "keys[0].where: "),
        (HR + "keys: [&a {env: KEY, collections: [hr]}, *a]", "keys[1].env: its key is the same"),
        (HR + "log: true\nlog: false", "line 3: not valid YAML (log is set twice)"),
    ],
)
def test_a_mistake_is_one_message_that_names_its_key(text, message, tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", "a-secret")
    (tmp_path / "docs").mkdir()
    (file := tmp_path / "service.yaml").write_text(text, encoding="utf-8")
    done = CliRunner().invoke(main, ["serve", f"--config={file}", "--port=0", "--model=lead"])
    (line,) = done.stderr.splitlines()
    assert (done.exit_code, message in line, "secret" in line) == (1, True, False), line


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it_has_paths_beside_it(encoding, tmp_path):
    text = "collections:\r\n  人事: {paths: [../文档], title: 2026}\r\n"
    (file := tmp_path / "service.yaml").write_bytes(text.encode(encoding))
    config = read_config(file)
    assert (config.state, config.log, config.keys) == (tmp_path / "state", False, [])
    assert config.collections["人事"].paths == [tmp_path.parent / "文档"]


def test_a_glossary_serves_its_own_collection_alone(office):
    reply = office.ask("admin", "来宾网络的名称是什么", collection="it")
    assert reply["question"] == "访客网络的名称是什么"
    assert office.ask("admin", "胸卡丢了去哪补办")["question"] == "胸卡丢了去哪补办"
