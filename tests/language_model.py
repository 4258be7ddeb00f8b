"""A stand-in for an OpenAI-compatible endpoint, on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class StandIn(ThreadingHTTPServer):
    """`reply` is what it does, or a function from a request's body to that.

    A string or a dict is the message's content, and bytes are the whole body. A number is a
    status, and a tuple is one with its message. `HANG` never answers, `TRICKLE` never ends,
    and `CUT` hangs up halfway.
    """

    HANG, TRICKLE, CUT = object(), object(), object()
    request_queue_size = 128

    def __init__(self, reply=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.requests, self.headers = reply, [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.asked, self.closed = threading.Semaphore(0), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()


def prompt(request):
    """What a request shows the model: a `question`, with `headings` or with `passages`."""
    return json.loads(request["messages"][1]["content"])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.headers.append(self.headers)
        server.asked.release()
        reply = server.reply(request) if callable(server.reply) else server.reply
        with suppress(ConnectionError):
            self.act(reply if self.path == "/v1/chat/completions" else 404)

    def act(self, reply):
        if reply is StandIn.HANG:
            self.server.closed.wait()
        elif reply is StandIn.TRICKLE or reply is StandIn.CUT:
            self.send(200, b"{", length=100_000)
            while reply is StandIn.TRICKLE and not self.server.closed.wait(0.02):
                self.wfile.write(b" ")
        elif isinstance(reply, int):  # Real endpoints quote the key in their errors too.
            self.act((reply, f"refused {self.headers['Authorization']}"))
        elif isinstance(reply, tuple):
            self.send(reply[0], json.dumps({"error": {"message": reply[1]}}).encode())
        elif isinstance(reply, bytes):
            self.send(200, reply)
        else:
            content = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
            choice = {"index": 0, "message": {"role": "assistant", "content": content}}
            self.send(200, json.dumps({"choices": [choice | {"finish_reason": "stop"}]}).encode())

    def send(self, status, body, length=None):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(length or len(body)))
        if status == 307:
            self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
