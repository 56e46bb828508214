"""HTTP on a real socket, on both event loops."""

import asyncio
import select
import socket
import threading
from contextlib import contextmanager, suppress
from functools import partial
from types import SimpleNamespace

import pytest
import uvloop
from structlog.testing import capture_logs

from tests.workers.running import eventually
from tests.workers.wire import Client, head
from workers import Hangup, Limits, listen, serve_many
from workers.messages import MAX_BODY_BYTES, Refusal, Response

CHUNKED = "Transfer-Encoding: chunked"
BAD_HEADERS = [("X", "a\r\nSet-Cookie: secret"), ("X", "secret\n"), ("X\r\nY", "secret"), ("X", "\ud800")]
FAILURES = {"refuse": Refusal(403, "Not you."), "crash": OSError("secret"), "hangup": Hangup()}


async def handle(server, request):
    match request.path.split("/")[1:]:
        case ["raise", name]:
            raise FAILURES[name]
        case ["status", status]:
            return Response(int(status), b"unread")
        case ["header", index]:
            return Response(headers=[BAD_HEADERS[int(index)]])
        case ["framed"]:
            return Response(200, b"abc", [("content-length", "1"), ("Transfer-Encoding", "chunked")])
        case ["big"]:
            return Response(body=bytes(32 * 1024 * 1024))
        case ["wait"]:
            server.entered.set()
            await asyncio.to_thread(server.go_on.wait, 30)
            server.finished.set()
        case ["retry"]:
            with suppress(Refusal):
                await request.body(2)
            await request.body(8 * MAX_BODY_BYTES)
        case ["describe", *_]:
            return Response.json([request.path, request.query_string, request.headers, request.listener])
    return Response(body=await request.body())


@contextmanager
def serving(run, limits):
    server = SimpleNamespace(entered=threading.Event(), go_on=threading.Event(), finished=threading.Event())

    async def main():
        task = asyncio.create_task(serve_many(listener, partial(handle, server), limits, "mock"))
        await asyncio.to_thread(stop.wait)
        task.cancel()
        await asyncio.wait([task])

    stop = threading.Event()
    with listen("127.0.0.1", 0) as listener:
        server.connect = lambda: Client(listener.getsockname()[1])
        thread = threading.Thread(target=lambda: run(main()))
        thread.start()
        try:
            yield server
        finally:
            stop.set()
            thread.join()


@pytest.fixture(scope="module", params=[asyncio.run, uvloop.run], ids=["asyncio", "uvloop"])
def run(request):
    return request.param


@pytest.fixture(scope="module")
def server(run):
    with serving(run, Limits(idle_seconds=60)) as server:
        yield server


@pytest.fixture
def client(server):
    with server.connect() as client:
        yield client


def assert_refused(client, status):
    answer = client.answer()
    assert (answer.status, answer.closes) == (status, True)
    assert answer.headers["content-type"].startswith("text/plain")
    assert client.rest() == b""
    return answer.body


@pytest.mark.parametrize("origin", ["", "http://example.com"])
def test_the_handler_gets_the_head(client, origin):
    headers = ("Cookie: a=1", "COOKIE: b=2", "Accept: x", "Accept: y")
    path, query, seen, listener = client.ask(origin + "/describe/a%2Fb?c=d?e", *headers)[:]
    assert (path, query, listener) == ("/describe/a%2Fb", "c=d?e", "mock")
    assert (seen["cookie"], seen["accept"]) == ("a=1; b=2", "x, y")


def test_pipelined_requests_are_answered_in_order_after_a_half_close(client):
    bodies = [b"%d" % n * 1000 for n in range(200)]
    client.send(b"".join(head("/", f"Content-Length: {len(body)}") + body for body in bodies))
    client.sock.shutdown(socket.SHUT_WR)
    assert [client.answer().body for _ in bodies] == bodies
    assert client.rest() == b""


def test_a_chunked_request_sent_byte_by_byte(client):
    client.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for byte in head("/", CHUNKED) + b"2;x=y\r\nab\r\n1\r\nc\r\n0\r\nTrailer: t\r\n\r\n":
        client.send(bytes([byte]))
    assert client.answer().body == b"abc"


def test_head_204_and_304_have_no_body(client):
    assert (
        client.send(head("/status/200", method="HEAD")).answer(head_only=True).headers["content-length"]
        == "6"
    )
    assert client.ask("/status/204").headers.keys() == client.ask("/status/304").headers.keys() == {"date"}
    assert client.send(head("/raise/refuse", method="HEAD")).answer(head_only=True).status == 403
    assert client.rest() == b""


@pytest.mark.parametrize("data", [b"GET / HTTP/1.0\r\n\r\n", head("/", "Connection: TE, Close")])
def test_a_client_may_ask_to_close(client, data):
    assert client.send(data).answer().closes
    assert client.rest() == b""


def test_an_upgrade_is_ignored(client):
    assert client.ask("/status/200", "Connection: upgrade", "Upgrade: h2c").status == 200
    assert client.ask(body=b"next").body == b"next"


def test_continue_goes_out_when_the_body_is_wanted(client):
    assert client.send(head("/", "Content-Length: 2", "Expect: 100-continue")).answer().status == 100
    assert client.send(b"ab").answer().body == b"ab"
    answer = client.send(head("/status/401", "Content-Length: 2", "Expect: 100-continue")).answer()
    assert (answer.status, answer.closes) == (401, True)


def test_a_small_unread_body_keeps_the_connection(client):
    assert not client.ask("/status/401", body=b"early").closes
    assert not client.send(head("/status/401", "Content-Length: 4")).answer().closes
    client.send(b"late")
    assert not client.send(head("/status/401", CHUNKED) + b"1\r\na\r\n0\r\n\r\n").answer().closes
    assert client.ask(body=b"next").body == b"next"


@pytest.mark.parametrize(("path", "status"), [("/status/401", 401), ("/", 413)])
def test_an_answer_reaches_a_client_that_is_still_sending(client, path, status):
    answer = client.ask(path, body=bytes(20 * MAX_BODY_BYTES))
    assert (answer.status, answer.closes) == (status, True)


@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 413)])
def test_the_body_limit_is_exact(server, extra, status):
    body = bytes(MAX_BODY_BYTES + extra)
    with server.connect() as sized, server.connect() as chunked:
        assert sized.ask(body=body).status == status
        chunked.send(head("/", CHUNKED) + b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body))
        assert chunked.answer().status == status


def test_a_refused_body_can_be_read_under_a_higher_limit_and_again(client):
    body = bytes(2 * MAX_BODY_BYTES)
    assert client.ask("/retry", body=body).body == body
    assert client.send(head("/retry", CHUNKED) + b"3\r\nabc\r\n1\r\nd\r\n0\r\n\r\n").answer().body == b"abcd"


@pytest.mark.parametrize(("extra", "status"), [(0, 200), (1, 431)])
def test_the_head_limit_is_exact(client, extra, status):
    padding = 16 * 1024 - len(head("/", "X: ")) + extra
    assert client.send(head("/", "X: " + "a" * padding)).answer().status == status


REFUSED = {
    "not HTTP": (b"\x16\x03\x01 secret\r\n\r\n", 400),
    "no host": (b"GET / HTTP/1.1\r\n\r\n", 400),
    "bad header": (head("/", "Authorization : secret"), 400),
    "two lengths": (head("/", "Content-Length: 1", "Content-Length: 2"), 400),
    "negative length": (head("/", "Content-Length: -1"), 400),
    "length and chunks": (head("/", "Content-Length: 5", CHUNKED) + b"0\r\n\r\n", 400),
    "chunks in 1.0": (b"POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400),
    "bad chunk": (head("/", CHUNKED) + b"secret\r\n", 400),
    "unknown coding": (head("/", "Transfer-Encoding: gzip"), 501),
    "declared too large": (head("/", "Content-Length: 99999999999", "Expect: 100-continue"), 413),
    "endless head": (b"GET /" + b"a" * 20_000, 431),
    "HTTP/2": (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 505),
    "tunnel": (head("localhost:1", method="CONNECT"), 501),
    "by the handler": (head("/raise/refuse"), 403),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(client, case):
    data, status = REFUSED[case]
    assert b"secret" not in assert_refused(client.send(data), status)


@pytest.mark.parametrize("data", [b"GET / HT", head("/", "Content-Length: 5") + b"ab"])
def test_a_request_cut_short_is_refused(client, data):
    client.send(data).sock.shutdown(socket.SHUT_WR)
    assert_refused(client, 400)


def test_a_crash_is_logged_and_its_text_withheld(client):
    with capture_logs() as logs:
        answer = client.ask("/raise/crash?code=secret")
    assert answer.status == 500
    assert [log["path"] for log in logs] == ["/raise/crash"]
    assert "secret" not in f"{answer} {logs}"


@pytest.mark.parametrize("path", [*(f"/header/{n}" for n in range(len(BAD_HEADERS))), "/status/101"])
def test_an_invalid_response_is_never_sent(client, path):
    with capture_logs() as logs:
        answer = client.ask(path)
    assert answer.status == 500
    assert "secret" not in f"{answer} {logs}"
    assert client.ask().status == 200


def test_framing_is_the_servers_alone(client):
    answer = client.ask("/framed")
    assert (answer.body, answer.headers.keys()) == (b"abc", {"date", "content-length"})


def test_hangup_closes_with_no_answer(client):
    assert client.request("/raise/hangup").rest() == b""


def test_a_client_that_leaves_does_not_cancel_its_handler(server, client):
    with server.connect() as leaver:
        leaver.request("/wait")
        assert server.entered.wait(30)
    assert client.ask().status == 200
    server.go_on.set()
    assert server.finished.wait(30)


def test_cancelling_closes_the_connections(run):
    with serving(run, Limits(idle_seconds=60)) as server:
        client = server.connect()
        client.ask()
    with client:
        assert client.rest() == b""


@pytest.mark.parametrize(
    ("limit", "start"), [("head_seconds", b"GET /"), ("body_seconds", head("/", "Content-Length: 99999"))]
)
def test_a_trickle_does_not_extend_a_deadline(run, limit, start):
    with serving(run, Limits(**{limit: 0.1})) as server, server.connect() as client:
        client.send(start)
        eventually(lambda: select.select([client.sock], [], [], 0)[0] or not client.send(b"a"))
        assert client.answer().status == 408


def test_an_idle_connection_closes_in_silence(run):
    with serving(run, Limits(idle_seconds=0.1)) as server, server.connect() as client:
        assert client.rest() == b""


def test_a_client_that_does_not_read_is_dropped(run):
    with serving(run, Limits(send_seconds=0.1)) as server, server.connect() as client:
        client.request("/big")
        with pytest.raises(ConnectionError):
            eventually(lambda: not client.send(b"a"))
