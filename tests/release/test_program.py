"""A program written against the first release's docs/api.md. It uses nothing else.

It passes on that release too, and must never need an edit. To see so, in a checkout of 74701d3:

    python -m pytest --noconftest -c /dev/null PATH_TO_THIS_FILE
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import entry_points
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from click.testing import CliRunner

import dureader
from dureader import Answer, Explanation, InputError, Reader, Result
from dureader.files import Limits, answer_sources, extract
from dureader.retrieval import Index, build_index
from dureader.scoring import (
    Scorer,
    compare,
    evaluate,
    read_predictions,
    read_references,
    rouge_l,
    score_answers,
    squad_f1,
)

STORED = Path(__file__).parent / "74701d3"
QUESTION, TEXT = "整机的保修期是多久？", "<b>整机</b>的保修期为两年。"
DOCUMENTS = [
    {"paragraphs": ["食堂在一层。", "午餐十二点开始。"]},
    {"text": TEXT, "title": "保修", "id": "w", "page": 7},
    "班车七点出发。",
]
ANSWER_FIELDS = {"text", "display_text", "score", "document", "start", "end", "context"}
ANSWER_FIELDS |= {"id", "title", "page"}
TINY = "--set vectors.method=random --set vectors.size=8 --set model.hidden_size=4"
TINY += " --set model.encoder_layers=1 --set train.threads=1 --set train.epochs=1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    monkeypatch.setenv("PYTHONPATH", str(Path(dureader.__file__).parent.parent))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def run(line, status=0):
    [script] = entry_points(group="console_scripts", name="dureader")
    done = CliRunner().invoke(script.load(), shlex.split(line), catch_exceptions=False)
    assert (done.exit_code != 0) == status, done.output
    return done.stdout


def write(name, *records):
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return Path(name)


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def assert_found(answer):
    assert answer.keys() >= ANSWER_FIELDS
    assert [answer[name] for name in ("document", "id", "title", "page")] == [1, "w", "保修", 7]
    assert answer["text"] == TEXT[answer["start"] : answer["end"]]
    assert answer["text"] in answer["context"]
    assert "两年" in answer["display_text"]
    assert "<" not in answer["display_text"]
    assert 0 <= answer["score"] <= 1


def test_reader(reader):
    results = [
        reader.answer(QUESTION, DOCUMENTS, 1),
        reader.answer(question=QUESTION, documents=DOCUMENTS, top_k=1),
        *reader.answer_batch([(QUESTION, DOCUMENTS)], 1),
        *reader.answer_batch(questions=[(QUESTION, DOCUMENTS)], top_k=1),
        reader.explain(question=QUESTION, documents=DOCUMENTS, top_k=1).result,
        Reader.load(path=None, precision="int8", threads=1).answer(QUESTION, DOCUMENTS, 1),
    ]
    with ThreadPoolExecutor(2) as pool:
        results += pool.map(lambda _: reader.answer(QUESTION, DOCUMENTS, 1), range(2))
    for result in results:
        [answer] = result.answers
        assert (type(result), type(answer)) == (Result, Answer)
        assert_found({name: getattr(answer, name) for name in ANSWER_FIELDS})
        assert (result.yesno, result.abstains) == (None, False)
        assert 0 <= result.no_answer <= 0.5
        assert all(isinstance(entity, str) for entity in result.entity_answers)
    assert 1 <= len(reader.answer(QUESTION, DOCUMENTS).answers) <= 3
    assert reader.answer("可以退货吗？", ["本店商品不可以退货。"]).yesno == "No"
    for empty in (reader.answer("", DOCUMENTS), reader.answer(QUESTION, [])):
        assert (list(empty.answers), empty.abstains) == ([], True)
    assert isinstance(reader.name, str)


@pytest.mark.parametrize("path", ["run", Path("export"), "lead", "sliding_window"])
def test_other_models(path):
    assert Reader.load(path).answer("谁", ["我"]).answers[0].text == "我"


def test_explanation(reader):
    explanation = reader.explain(QUESTION, DOCUMENTS, 1)
    assert isinstance(explanation, Explanation)
    assert "保修" in "".join(explanation.question_words)
    shares = list(explanation.document_shares)
    assert (len(shares), shares.index(max(shares))) == (3, 1)
    [passage] = [passage for passage in explanation.passages if passage.document == 1]
    assert "两年" in "".join(TEXT[start:end] for start, end in passage.offsets)
    for values in (passage.start_probabilities, passage.end_probabilities, passage.attention):
        assert len(values) == len(passage.offsets)
    assert len(passage.attention[0]) == len(explanation.question_words)


def test_bad_input(reader):
    assert issubclass(InputError, ValueError)
    for call in (
        lambda: Reader.load("nowhere"),
        lambda: reader.answer(QUESTION, [{"title": "no text"}]),
        lambda: reader.answer(QUESTION, DOCUMENTS, 0),
        lambda: extract("a.txt", b"long", "utf-8", Limits(3, 10, 10)),
        lambda: Index.load("notes"),
        lambda: read_predictions(Path("nowhere")),
    ):
        with pytest.raises(InputError):
            call()
    assert run("ask 谁 nowhere.txt", status=1) == ""


def test_files(reader):
    text, limits = "整机的保修期为两年。", Limits(size=99, unpacked_size=99, pages=1)
    for sources in (
        extract("a.txt", text.encode()),
        extract("a.txt", text.encode("gb18030"), "gb18030", limits),
        extract(name="a.txt", data=text.encode("gb18030"), encoding="gb18030", limits=limits),
    ):
        assert [source.text for source in sources] == [text]
    for result in (
        answer_sources(reader, QUESTION, sources, 1),
        answer_sources(reader=reader, question=QUESTION, sources=sources, top_k=1),
    ):
        [answer] = result.answers
        assert (answer.id, answer.text) == ("a.txt", text[answer.start : answer.end])
        assert "两年" in answer.text


def test_retrieval(reader):
    Path("notes/unknown.xyz").write_text("text")
    told = []
    assert len(build_index(["notes"], "index", "tfidf", "utf-8", told.append).skipped) == 1
    build_index(paths=[Path("notes")], out=Path("index"), retriever="bm25", encoding="utf-8")
    assert "unknown.xyz" in "".join(told)
    index, question = Index.load(path="index"), "班车几点出发？"
    for [hit] in (index.search(question, 1), index.search(question=question, top_k=1)):
        assert (hit.id, hit.title, hit.page, hit.score > 0) == ("shuttle", "班车", 4, True)
    for [found] in (index.retrieve(question, 1), index.retrieve(question=question, top_k=1)):
        assert (found.id, found.page, found.start, "七点" in found.text) == ("shuttle", 4, 0, True)
    assert reader.answer(question, index.retrieve(question)).answers[0].id == "shuttle"
    for result in (
        index.answer(reader, question, 1),
        index.answer(reader=reader, question=question, top_k=1),
    ):
        [answer] = result.answers
        assert (answer.id, answer.page, "七点" in answer.text) == ("shuttle", 4, True)


def test_scoring():
    first = {"question_id": 1, "question_type": "ENTITY", "answers": ["北京大学"]}
    second = {"question_id": 2, "question_type": "YES_NO", "answers": ["可以退货"]}
    second["yesno_answers"] = ["Yes"]
    references = read_references(write("search.json", first), write("zhidao.json", second))
    new = read_predictions(write("new.json", first, second))
    old = read_predictions(path=write("old.json", first))
    report = evaluate(old, references)
    assert (report["rouge_l"], report["count"], report["scorer"]) == (50, 2, "plain")
    assert report["by_source"]["search"]["rouge_l"] == report["by_type"]["ENTITY"]["rouge_l"] == 100
    assert report["intervals"].keys() >= {"rouge_l", "bleu_1", "bleu_2", "bleu_3", "bleu_4"}
    assert evaluate(new, references, Scorer("2019", "main", 2, 3))["beta"] == 3
    scorer = Scorer(name="plain", task="main", alpha=1, beta=1)
    assert evaluate(predictions=new, references=references, scorer=scorer)["rouge_l"] == 100
    tallies = scorer.tally(old, references), scorer.tally(predictions=new, references=references)
    gain = compare(*tallies)["rouge_l"]
    assert (gain.gain, gain.low, gain.high, 0 < gain.p_value <= 1) == (50, 0, 100, True)
    assert rouge_l("北京", ["北海"]) == rouge_l(prediction="北京", references=["北海"]) == 0.5
    assert squad_f1("北京", ["北海"]) == squad_f1(prediction="北京", references=["北海"]) == 0.5
    assert score_answers(["北京"], [["北海"]], True)["f1"] == 50
    assert score_answers(predictions=["北京"], references=[["北海"]], squad=False)["rouge_l"] == 50

    files = "evaluate new.json search.json zhidao.json --json"
    assert json.loads(run(f"{files} --scorer 2018 --alpha 2 --beta 3"))["alpha"] == 2
    assert json.loads(run(f"{files} --task yesno"))["by_label"]["Yes"]["rouge_l"] == 100
    assert "entity_f1" in json.loads(run(f"{files} --task entity"))
    assert json.loads(run(f"{files} --task all"))["count"] == 2


def test_haystack(monkeypatch):
    monkeypatch.setenv("HAYSTACK_TELEMETRY_ENABLED", "False")
    from haystack import Document

    from dureader.haystack import DuReaderReader

    document = Document(content=TEXT, meta={"title": "保修"})
    assert DuReaderReader(model="export", precision="int8", top_k=1).run("谁", [document])
    output = DuReaderReader(None, "fp32", 2).run(query=QUESTION, documents=[document], top_k=1)
    [answer] = output["answers"]
    assert answer.data == TEXT[answer.document_offset.start : answer.document_offset.end]
    assert "两年" in answer.meta["display_text"]
    assert (output["yesno"], output["no_answer"] < 0.5) == (None, True)


def test_commands_on_a_collection():
    Path("old.txt").write_bytes("整机的保修期为两年。".encode("gb18030"))
    run("index old.txt --out index --retriever tfidf --encoding gb18030")
    for source in ("old.txt --encoding gb18030", "--index index"):
        result = json.loads(run(f"ask {QUESTION} {source} --precision int8 --top-k 1 --json"))
        [answer] = result["answers"]
        assert result.keys() >= {"answers", "yesno", "entity_answers", "no_answer"}
        assert answer.keys() >= ANSWER_FIELDS
        assert (answer["id"], "两年" in answer["text"]) == ("old.txt", True)
    assert "两年" in run(f"ask {QUESTION} notes/保修.md --model lead")
    [hit] = json.loads(run(f"search {QUESTION} --index index --top-k 1 --json"))
    assert hit.keys() >= {"id", "title", "score", "page"}


def test_commands_that_write_a_file_and_then_write_it_again():
    write("pairs.jsonl", {"question": QUESTION, "answers": ["两年"]})
    Path("story.txt").write_bytes("那只狐狸跑进了森林。老虎也在找那只狐狸。".encode("gb18030"))
    for short in (True, False):
        out = "-o" if short else "--output"
        run(f"predict dev.json --model export --precision int8 {out} predicted.json")
        run("supervise pairs.jsonl --index bm25 -o labelled.jsonl --top-k 1")
        run("cloze story.txt -o made.cloze --nouns --seed 1 --encoding gb18030")
    predicted = lines(Path("predicted.json").read_text("utf-8"))
    assert predicted == lines(run("predict dev.json --model export --precision int8"))
    assert [one["question_id"] for one in predicted] == [9, 10, 35, 36]
    fields = {"question_type", "answers", "yesno_answers", "entity_answers"}
    assert predicted[0].keys() >= fields
    assert json.loads(run("evaluate predicted.json dev.json --json"))["count"] == 4
    [labelled] = lines(Path("labelled.jsonl").read_text("utf-8"))
    [(document, start, end)] = labelled["answer_offsets"]
    assert labelled["documents"][document]["text"][start:end] == "两年"
    assert Path("made.cloze").read_text("utf-8").count("XXXXX") == 4


@pytest.mark.parametrize(
    "name", ["dureader", "dureader-preprocessed", "dureader-demo", "cmrc2018", "drcd"]
)
def test_download_finds_what_it_fetched_before(name):
    Path("set").mkdir()
    manifest = {"format": "downloaded data set", "version": 1, "name": name, "sizes": {}}
    write("set/download.json", manifest)
    assert run(f"download {name} --out set").strip() == "set"


def test_commands_that_train():
    options = f"--config dureader --data . {TINY} --out mine"
    run(f"prepare {options}")
    assert json.loads(Path("mine/report.json").read_bytes())["train"]["kept"] == 8
    assert json.loads(run("evaluate mine/labels.dev.jsonl dev.json --json"))["rouge_l"] > 50
    run(f"train {options}")
    run(f"train {options} --resume")
    [epoch] = lines(Path("mine/metrics.jsonl").read_text())
    assert epoch.keys() >= {"epoch", "train_loss", "dev_loss", "rouge_l", "bleu_4", "count"}
    run("export mine --out deploy --no-int8")
    assert Reader.load("deploy").answer("谁", ["我"]).answers[0].text == "我"
    Path("set.yaml").write_text("groups: [{runs: [{name: lead}]}]")
    run("experiment set.yaml --data . --out set --jobs 1 --set train.epochs=1")
    run("report mine set/lead --out both")
    for report in ("set/report", "both"):
        assert json.loads(Path(report, "tables.json").read_bytes())["tables"]
        assert Path(report, "report.html").is_file()


@pytest.mark.parametrize(
    ("module", "option"), [("model.train", "--resume"), ("preprocess", "--set")]
)
def test_modules_that_are_commands(module, option):
    assert option in subprocess.check_output([sys.executable, "-m", module, "--help"], text=True)


def test_http():
    options = ["--precision", "int8", "--index", "bm25", "--host", "127.0.0.1", "--port", "0"]
    assert "--model" in run("serve --help")
    command = [sys.executable, "-m", "serve", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
            use_routes(next(filter(None, found)).group())
        finally:
            server.terminate()
    assert server.returncode == 0


def use_routes(url):
    def call(route, body=None):
        data = body and json.dumps(body).encode()
        with urlopen(Request(url + route, data, {"Content-Type": "application/json"})) as reply:
            return reply.read() if route == "/" else json.load(reply)

    asked = {"question": QUESTION, "documents": DOCUMENTS}
    batch = call("/api/batch", {"questions": [asked], "top_k": 1})["results"]
    for result in (call("/api/answer", asked | {"top_k": 1}), *batch):
        [answer] = result["answers"]
        assert_found(answer)
        assert (result["yesno"], result["no_answer"] < 0.5) == (None, True)
    assert call("/api/answer", {"question": QUESTION})["answers"][0]["id"] == "保修.md"
    assert call("/api/answer", asked | {"documents": []})["answers"] == []
    health = call("/healthz")
    assert (health["status"], bool(health["model"])) == ("ok", True)
    assert call("/openapi.json")["paths"].keys() >= {"/api/answer", "/api/batch", "/healthz"}
    assert b"<html" in call("/")
    for body, status in ((asked | {"unknown": 1}, 422), (asked | {"question": "问" * 2001}, 413)):
        with pytest.raises(HTTPError) as refused:
            call("/api/answer", body)
        with refused.value as reply:
            assert (reply.code, "error" in json.load(reply)) == (status, True)
