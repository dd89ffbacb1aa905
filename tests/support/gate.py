"""A proxy in front of a storage server, which notes each request and can cause a fault in its place."""

import http.client
import threading
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict

    @property
    def is_listing(self):
        return self.method == "GET" and ("list-type" in self.query or self.path.endswith("/o"))

    @property
    def is_write(self):
        return self.method in ("PUT", "POST")

    @property
    def is_download(self):
        is_about_it = self.path.startswith("/storage/") and self.query.get("alt") != "media"
        return self.method == "GET" and not self.is_listing and not is_about_it


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)
    cut_off: bool = False  # the connection breaks half way through the body


def fault(status, code="Fault"):
    return Reply(status, f"<Error><Code>{code}</Code><Message>no</Message></Error>".encode())


class Gate(ThreadingHTTPServer):
    """`rule(request, forward)` gives the Reply, and `forward()` is that of the real server."""

    request_queue_size = 128

    def __init__(self, port, mend=lambda request, forward: forward()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.behind, self.mend, self.url = port, mend, f"http://127.0.0.1:{self.server_port}"
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def reset(self):
        self.seen, self.rule = [], lambda request, forward: forward()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        gate, address = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, unquote(address.path), dict(parse_qsl(address.query, True)), dict(self.headers))
        gate.seen.append(request)
        reply = gate.rule(request, lambda: gate.mend(request, lambda: self.forward(body)))
        self.close_connection = reply.cut_off
        own = {} if self.command == "HEAD" else {"content-length": len(reply.body)}
        with suppress(ConnectionError):
            self.send_response_only(reply.status)
            for name, value in (reply.headers | own).items():
                self.send_header(name, value)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(reply.body[: len(reply.body) // 2] if reply.cut_off else reply.body)

    def forward(self, body):
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.behind)) as connection:
            connection.request(self.command, self.path, body, dict(self.headers))
            real = connection.getresponse()
            headers = {name.lower(): value for name, value in real.getheaders()}
            headers.pop("transfer-encoding", None)
            return Reply(real.status, real.read(), headers)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = answer
