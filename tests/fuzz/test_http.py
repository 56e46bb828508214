"""Raw bytes at both listeners. The client then closes its side, so no answer has to wait for a deadline."""

import re
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from server import app
from tests.fuzz import odd
from tests.fuzz.messages import mcp, post
from tests.fuzz.run import LONG
from tests.fuzz.wire import HEADERS, Line, Message
from tests.support.daemon import running_daemon
from tests.support.mcp import MODERN

METHODS = ["GET", "GET", "POST", "POST", "HEAD", "OPTIONS", "PUT", "DELETE", "CONNECT", "TRACE", "PRI", "get"]
FRAMING = [
    *(
        ("Content-Length", each)
        for each in ("0", "1", "5, 5", "1, 2", "-1", "99999999", "9" * 19, "9" * 5000)
    ),
    *(("Transfer-Encoding", each) for each in ("chunked", "Chunked", "gzip", "chunked, chunked", "")),
    *(("Expect", each) for each in ("100-continue", "other")),
    *(("Connection", each) for each in ("close", "upgrade", "keep-alive")),
    ("Upgrade", "h2c"),
]
CHUNK_SIZES = ["{:x}", "{:x}", "{:X};a=b", "{:020x}", "{:x} ", "-{:x}", "0x{:x}", "f" * 17, ""]
# RFC 9110's own answers to an unknown method or coding, and to another version of HTTP.
DELIBERATE = (501, 505)


@pytest.fixture
def demo_options():
    return {"orders": 0}


def framed(rng, message):
    body, further = message.body, rng.sample(FRAMING, rng.choice([0, 0, 0, 1, 2]))
    if rng.random() < 0.7:
        # At times in place of the true length.
        true_length = [("Content-Length", len(body))] * (rng.random() < 0.9)
        return message.head(*true_length, *further) + body
    cut = rng.randint(0, len(body))
    chunks = [
        rng.choice(CHUNK_SIZES).format(len(part)).encode() + b"\r\n" + part
        for part in (body[:cut], body[cut:])
    ]
    end = rng.choice([b"0\r\n\r\n", b"0\r\nA: b\r\n\r\n", b"0\r\nContent-Length: a\r\n\r\n", b""])
    return message.head(("Transfer-Encoding", "chunked"), *further) + b"\r\n".join([*chunks, end])


def some_request(rng, paths, usual):
    message = rng.choice([usual, Message(rng.choice(METHODS), rng.choice(paths), headers=usual.headers)])
    match rng.randrange(6):
        case 0:
            lead = rng.choice(["", "", "http://a.test", "*", "/?"])
            message = replace(message, path=lead + odd.text(rng, message.path))
        case 1:
            message = replace(message, headers=odd.spoilt_pairs(rng, message.headers, HEADERS))
    data = framed(rng, message)
    if rng.random() < 0.1:
        data = data.replace(
            b"HTTP/1.1", rng.choice([b"HTTP/1.0", b"HTTP/1.9", b"HTTP/2.0", b"HTTP/0.9", b""])
        )
    for _ in range(rng.choice([0, 0, 1, 1, 3])):
        data = odd.spoilt_bytes(rng, data)
    return data


async def pour_into(run, token, public, console, weight):
    listeners = {
        "public": (public, mcp(token, MODERN, "tools/call", {"name": "list_stores"}), 200),
        "console": (console, post("/sign-in", {"name": "ada", "password": "a", "csrf": "b"}), 403),
    }
    for name, (line, usual, usual_status) in listeners.items():
        paths = sorted(app.built_in_paths()[name])
        for rng in run.chances(name, short=200, weight=weight):
            data = b"".join(some_request(rng, paths, usual) for _ in range(rng.choice([1, 1, 2, 3])))
            cut = rng.randint(0, len(data))
            async with run.sending(data):
                answers = await line.pour([data[:cut], data[cut:]])
            if answers is None:
                # A client that asks to close and then sends more has itself to blame.
                if not re.search(rb"(?i)close|HTTP/1\.0", data):
                    run.fault("a reset connection")
                continue
            statuses = [int(each) for each in re.findall(rb"HTTP/1\.1 (\d{3}) [\w '-]*\r\n", answers)]
            run.outcomes.update(statuses[:1] or ["unanswered"])
            if data and not answers.startswith(b"HTTP/1.1 "):
                run.fault("no answer in HTTP", repr(answers[:200]))
            if failed := [each for each in statuses if each >= 500 and each not in DELIBERATE]:
                run.fault(f"status {failed[0]}", repr(answers[-500:]))
        assert (await line.ask(usual)).status == usual_status


async def test_raw_bytes(run, assistant, public, console):
    await pour_into(run, assistant.token, public, console, weight=150)
    assert run.outcomes.keys() >= {200, 400, 404, 405}


@pytest.mark.parametrize("run", [LONG], indirect=True)
async def test_raw_bytes_at_forked_workers(run, store, database_url, assistant):
    """Each connection costs a process here. The daemon must end cleanly, with no traceback in its log."""
    program = (sys.executable, "-m", "tests.fuzz.fenced_daemon")
    with (
        running_daemon(database_url, store, program, rate_limit=0) as daemon,
        closing(Line(daemon.url)) as public,
        closing(Line(daemon.console_url)) as console,
    ):
        await pour_into(run, assistant.token, public, console, weight=10)
