"""A client light enough to share the cores with what it measures. It counts only right answers."""

import json
import re
import selectors
import socket
from contextlib import closing
from dataclasses import dataclass
from time import perf_counter

from tests.bench.fronts import Door
from tests.support.mcp import modern_request

PATIENCE_SECONDS = 60
WARMING_REQUESTS = 20
_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


class WrongAnswer(Exception):
    pass


@dataclass(frozen=True)
class Exchange:
    """A request, and the body that must come back with a 200."""

    door: Door
    request: bytes
    answer: bytes | None = None


class Connection:
    def __init__(self, door):
        self.sock = socket.create_connection(("127.0.0.1", door.port), PATIENCE_SECONDS)
        self.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if door.tls:
            self.sock = door.tls.wrap_socket(self.sock, server_hostname="127.0.0.1")
        self._received = b""

    def send(self, exchange):
        self.exchange = exchange
        self.sock.sendall(exchange.request)

    def receive(self):
        """The body, or None while it is incomplete."""
        if not (data := self.sock.recv(1 << 17)):
            raise WrongAnswer("The server closed the connection.")
        self._received += data
        head, complete, body = self._received.partition(b"\r\n\r\n")
        if not complete or len(body) < int(_LENGTH.search(head)[1]):
            return None
        if not head.startswith(b"HTTP/1.1 200") or self.exchange.answer not in (None, body):
            raise WrongAnswer(self._received[:1000].decode(errors="replace"))
        self._received = b""
        self.closing = b"\r\nconnection: close" in head.lower()
        return body

    def ask(self, exchange):
        self.send(exchange)
        while (body := self.receive()) is None:
            pass
        return body

    def milliseconds(self, exchange):
        start = perf_counter()
        self.ask(exchange)
        return 1000 * (perf_counter() - start)

    def close(self):
        self.sock.close()


def tool_call(door, token, tool, **arguments):
    """An exchange whose answer has been seen to be a success, and that answer's structured result."""
    exchange, result = asked(door, token, "tools/call", {"name": tool, "arguments": arguments})
    if result.get("isError") or not result.get("structuredContent"):
        raise WrongAnswer(exchange.answer.decode())
    return exchange, result["structuredContent"]


def asked(door, token, method, params=None):
    """An exchange that has been made once, and its result."""
    headers, message = modern_request(method, params)
    body = json.dumps(message)
    headers |= {
        "Host": f"127.0.0.1:{door.port}",
        "Authorization": f"Bearer {token}",
        "Accept": "application/json, text/event-stream",
        "Content-Type": "application/json",
        "Content-Length": len(body),
    }
    lines = ["POST /mcp HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", body]
    request = "\r\n".join(lines).encode()
    with closing(Connection(door)) as connection:
        answer = connection.ask(Exchange(door, request))
    return Exchange(door, request, answer), json.loads(answer).get("result", {})


def per_second(exchanges, seconds):
    """Keeps one request in flight for each exchange."""
    with selectors.DefaultSelector() as selector:

        def connect(exchange):
            connection = Connection(exchange.door)
            selector.register(connection.sock, selectors.EVENT_READ, connection)
            return connection

        def proceed(connection, going_on=True):
            exchange = connection.exchange
            if not going_on or exchange.door.once or connection.closing:
                selector.unregister(connection.sock)
                connection.close()
                connection = connect(exchange) if going_on else None
            if connection:
                connection.send(exchange)

        # Before the clock starts: this warms kept-alive connections, or else uses up the spare workers.
        connections = [connect(exchange) for exchange in exchanges]
        for connection, exchange in zip(connections, exchanges, strict=True):
            for _ in range(1 if exchange.door.once else WARMING_REQUESTS):
                connection.ask(exchange)
        answers, start = 0, perf_counter()
        for connection in connections:
            proceed(connection)
        while selector.get_map():
            for connection in _answered(selector):
                answers += 1
                proceed(connection, going_on=perf_counter() - start < seconds)
        return answers / (perf_counter() - start)


def _answered(selector):
    if not (events := selector.select(PATIENCE_SECONDS)):
        raise WrongAnswer(f"No answer within {PATIENCE_SECONDS} s.")
    return [key.data for key, _ in events if key.data.receive() is not None]
