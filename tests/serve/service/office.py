from dureader.retrieval import build_index
from serve.collection import open_collections
from serve.config import read_config
from serve.state import State
from serve.web.app import create_app
from serve.web.service import Service

LEAVE = "# 婚假\n\n员工的婚假为13天。\n\n# 工牌\n\n工牌丢失后到前台补办。\n"
FILES = {
    "hr/public/假期 制度.md": LEAVE,
    "hr/private/薪酬.md": "# 薪酬\n\n总监的年薪为87万元。\n",
    "it/网络.md": "---\nurl: https://it.example.com/net\n---\n# 网络\n\n访客网络的名称是Guest。\n",
}
CONFIG = """
log: true
origins: [https://intranet.example.com]
collections:
  hr: {index: hr-index, title: 人事, url: "https://wiki.example.com/{id}", glossary: hr.csv}
  it: {index: it-index, glossary: terms.csv}
keys:
  - {env: STAFF, collections: [hr], where: {path: "public/*"}}
  - {env: DEPUTY, collections: [hr], where: {path: "public/*"}, admin: true}
  - {env: PAYROLL, collections: [hr], where: {path: "private/*"}, admin: true}
  - {env: ADMIN, collections: [hr, it], admin: true}
"""


class Office:
    """Each key is its variable's name in lower case, with -key."""

    def __init__(self, folder, monkeypatch, reader, stack, files=FILES):
        self.folder, file = folder, folder / "service.yaml"
        for name in ("STAFF", "DEPUTY", "PAYROLL", "ADMIN"):
            monkeypatch.setenv(name, f"{name.lower()}-key")
        self.collections = []
        self.write(files)
        (folder / "terms.csv").write_text("来宾,访客\n胸卡,工牌\n", encoding="utf-8")
        (folder / "hr.csv").write_text("大礼包,遣散费\n", encoding="utf-8")
        file.write_text(CONFIG, encoding="utf-8")
        self.config = config = read_config(file)
        self.state = stack.enter_context(State(config.state, config.log))
        opened = open_collections(config.collections, config.state, self.state, file)
        self.collections = stack.enter_context(opened)
        self.service = Service(reader, self.collections)
        self.app = create_app(self.service, True, config.keys, config.origins)

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, encoding="utf-8")
        for name in ("hr", "it"):
            build_index([self.folder / name], self.folder / f"{name}-index")
        for collection in self.collections:
            collection.source.refresh()

    def call(self, who, path, body=None, method=None, **headers):
        headers |= {"Authorization": f"Bearer {who}-key"} if who else {}
        method = method or ("GET" if body is None else "POST")
        return self.app.test_client().open(path, method=method, json=body, headers=headers)

    def ask(self, who, question, **fields):
        reply = self.call(who, "/api/answer", {"question": question, "collection": "hr"} | fields)
        assert reply.status_code == 200, reply.text
        return reply.json

    def correct(self, question, answer, who="admin", **fields):
        body = {"collection": "hr", "question": question, "answer": answer} | fields
        reply = self.call(who, "/api/corrections", body)
        assert reply.status_code == 200, reply.text
        return reply.json
