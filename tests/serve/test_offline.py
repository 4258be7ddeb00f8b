"""With default settings no command writes to the home folder or tries to reach the network."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.conftest import ROOT
from tests.dureader.files.test_ocr import saved, scan

NO_NETWORK = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
# Names are looked up with one of these calls too.
TRACE = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,sendto,sendmsg,sendmmsg"]
QUESTION = "加湿器的水箱有多大"


@pytest.fixture
def traced(tmp_path):
    """Runs Python with an empty home folder, no network, and no `CI` or other variable set.

    Returns what it printed, the addresses that it tried, and the files in the home folder.
    """
    if not (shutil.which("strace") and shutil.which("unshare")):
        pytest.skip("needs strace and unshare")
    if subprocess.run([*NO_NETWORK, "true"]).returncode:
        pytest.skip("needs a network namespace: unshare -rn, and ip from iproute2")
    home, log = tmp_path / "home", tmp_path / "trace"
    home.mkdir()
    (tmp_path / "notes.txt").write_text("加湿器的水箱容量为4.5升。", encoding="utf-8")
    variables = {"HOME": str(home), "PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT)}

    def run(*arguments):
        command = [*NO_NETWORK, *TRACE, "-o", log, sys.executable, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=variables, capture_output=True, encoding="utf-8", timeout=300
        )
        assert done.returncode == 0, done.stderr
        addresses = re.findall(r"\{sa_family=AF_INET6?, [^}]*\}", log.read_text())
        return done.stdout, addresses, list(home.rglob("*"))

    return run


def dureader(*arguments):
    return "-c", "from serve.cli import main; main()", *arguments


def test_the_trace_sees_a_connection_and_a_file(traced):
    program = (
        "import pathlib, socket; (pathlib.Path.home() / 'id').touch();"
        "own = socket.create_server(('127.0.0.1', 0)); socket.create_connection(own.getsockname())"
    )
    _, addresses, written = traced("-c", program)
    assert (len(addresses), len(written)) == (1, 1)


def test_ask(traced):
    printed, addresses, written = traced(*dureader("ask", QUESTION, "notes.txt"))
    assert ("4.5升" in printed, addresses, written) == (True, [], [])


def test_index_with_ocr(traced, tmp_path):
    (tmp_path / "scan.png").write_bytes(saved(scan()))
    printed, addresses, written = traced(*dureader("index", "scan.png", "--ocr", "--out", "index"))
    assert ("1 read" in printed, addresses, written) == (True, [], [])


def test_serve(traced):
    printed, addresses, written = traced(__file__)
    port, answer = printed.split()
    assert ("4.5升" in answer, written) == (True, [])
    [client] = addresses
    assert f'htons({port}), sin_addr=inet_addr("127.0.0.1")' in client


def ask_a_server():
    """The client must run inside the server's network namespace, so this file is its program."""
    command = [sys.executable, "-m", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            found = (re.search(r"http://127\.0\.0\.1:(\d+)", line) for line in server.stderr)
            url = next(filter(None, found))
            documents = [Path("notes.txt").read_text(encoding="utf-8")]
            body = json.dumps({"question": QUESTION, "documents": documents, "length": "short"})
            with urlopen(f"{url[0]}/api/answer", body.encode()) as reply:
                print(url[1], json.load(reply)["answers"][0]["text"])
        finally:
            server.terminate()


if __name__ == "__main__":
    ask_a_server()
