"""A client that sends exactly the bytes it is given, and reads answers without the server's own parser."""

import json
import socket
from dataclasses import dataclass


@dataclass
class Answer:
    status: int
    headers: dict[str, str]
    body: bytes

    def __getitem__(self, key):
        return json.loads(self.body)[key]

    @property
    def closes(self):
        return self.headers.get("connection") == "close"


def head(path="/", *headers, method="POST"):
    return "\r\n".join([f"{method} {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


class Client:
    def __init__(self, port):
        self.sock = socket.create_connection(("127.0.0.1", port), timeout=30)
        self._file = self.sock.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._file.close()
        self.sock.close()

    def send(self, data):
        self.sock.sendall(data)
        return self

    def request(self, path="/", *headers, body=b""):
        return self.send(head(path, f"Content-Length: {len(body)}", *headers) + body)

    def ask(self, path="/", *headers, body=b""):
        return self.request(path, *headers, body=body).answer()

    def answer(self, *, head_only=False):
        version, status, _ = self._file.readline().split(b" ", 2)
        assert version == b"HTTP/1.1"
        lines = [line.decode().partition(":") for line in iter(lambda: self._file.readline().strip(), b"")]
        headers = {name.lower(): value.strip() for name, _, value in lines}
        length = 0 if head_only else int(headers.get("content-length", 0))
        return Answer(int(status), headers, self._file.read(length))

    def rest(self):
        """All that arrives until the server closes."""
        return self._file.read()
