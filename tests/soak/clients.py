"""Clients that behave like real ones: they come through nginx, and repeat what got no answer."""

import asyncio
import re
from time import monotonic
from urllib.parse import parse_qs, urlsplit

import httpx2

from tests.soak.evidence import Exchange
from tests.soak.rig import ADMIN, PASSWORD
from tests.support.daemon import CLAUDE, VERIFIER, authorize_url
from tests.support.mcp import modern_request
from tests.support.pairing_page import pairing_code, status_url

PAUSE_SECONDS = 0.3
_PATIENCE_SECONDS = 60  # that of the TypeScript SDK
_GRANTS = ["write:sales", "write:stock", "write:products"]


class ConnectionLost(Exception):
    """The user would have to pair again."""


class BeginAgain(Exception):
    """A step of pairing that works only once has lost its answer."""


class Line:
    """One machine's HTTP client, which notes every exchange."""

    def __init__(self, proxy, tls, address, exchanges):
        transport = httpx2.AsyncHTTPTransport(verify=tls, local_address=address)
        self.proxy, self._exchanges = proxy, exchanges
        self.http = httpx2.AsyncClient(
            transport=transport, base_url=proxy.public_url, timeout=_PATIENCE_SECONDS, trust_env=False
        )

    async def ask(self, door, what, method, url, **options):
        """The first answer that is not "try later". Its `repeated` says whether it took more than one try."""
        repeated = False
        while (answer := await self.ask_once(door, what, method, url, **options)) is None:
            repeated = True
            await asyncio.sleep(PAUSE_SECONDS)
        answer.repeated = repeated
        return answer

    async def ask_once(self, door, what, method, url, **options):
        began = monotonic()
        try:
            answer = await self.http.request(method, url, **options)
        except httpx2.TransportError as error:
            self._exchanges.append(Exchange(door, what, began, monotonic(), None, repr(error)))
            return None
        status = answer.status_code
        is_error = status >= 400 or (door == "mcp" and _is_error(answer.json()))
        trouble = " ".join(answer.text.split())[:400] if is_error else None
        self._exchanges.append(Exchange(door, what, began, monotonic(), status, trouble))
        return None if status >= 500 or status == 429 else answer


class Client:
    def __init__(self, line, tokens):
        self.line, self.tokens = line, tokens

    async def request(self, method, params=None):
        headers, body = modern_request(method, params)
        headers["Authorization"] = f"Bearer {self.tokens['access_token']}"
        what = params["name"] if params else method
        answer = await self.line.ask("mcp", what, "POST", "/mcp", headers=headers, json=body)
        if answer.status_code == 401:
            raise ConnectionLost(f"{what} got 401")
        assert answer.status_code == 200, answer.text
        return answer.json().get("result", {})  # without one, the daemon's log has a traceback

    async def call(self, tool, /, **arguments):
        """The same call again, until it has a result or a change's outcome."""
        params = {"name": tool, "arguments": arguments}
        while "structuredContent" not in (result := await self.request("tools/call", params)):
            await asyncio.sleep(PAUSE_SECONDS)
        return result["structuredContent"]

    async def refresh(self, at_once=1):
        """Real clients send one token from several places, and keep whichever answer comes last."""
        form = {"grant_type": "refresh_token", "refresh_token": self.tokens["refresh_token"]}

        async def once():
            answer = await self.line.ask("oauth", "refresh", "POST", "/token", data=CLAUDE | form)
            if answer.status_code != 200:
                raise ConnectionLost(f"a refresh got {answer.text}")
            self.tokens = answer.json()

        await asyncio.gather(*(once() for _ in range(at_once)))


class Admin:
    """In the console."""

    def __init__(self, line):
        self._line = line

    async def sign_in(self):
        answer = await self._submit(await self._open("/sign-in"), "/sign-in", name=ADMIN, password=PASSWORD)
        assert answer.status_code == 303, answer.text

    async def approve(self, code):
        entered = await self._submit(await self._open("/pair"), "/pair", code=code)
        assert entered.status_code == 303, entered.text
        review = await self._open(entered.headers["location"])
        decided = await self._submit(review, "/review", decision="approve", grant=_GRANTS)
        assert decided.status_code == 303 or (decided.repeated and decided.status_code == 404), decided.text

    async def _open(self, target):
        page = await self._line.ask("console", "a page", "GET", self._line.proxy.console_url + target)
        if page.status_code != 200:
            raise ConnectionLost(f"the admin's {urlsplit(target).path} got {page.status_code}")
        return page

    async def _submit(self, page, path, **fields):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))
        return await self._line.ask(
            "console", path, "POST", self._line.proxy.console_url + path, data=hidden | fields
        )


async def pair(line, admin):
    """From a bare URL to tokens. The redirect to the client is read, never followed."""
    for path in ("oauth-protected-resource/mcp", "oauth-authorization-server"):
        _expect(200, await line.ask("oauth", "metadata", "GET", f"/.well-known/{path}"))
    page = _expect(200, await line.ask("oauth", "authorize", "GET", authorize_url(""))).text
    await admin.approve(pairing_code(page))
    redirect = await line.ask("oauth", "redirect", "GET", status_url(page))
    if redirect.status_code == 410:  # we have repeated the request, or nginx has
        raise BeginAgain
    [code] = parse_qs(urlsplit(_expect(303, redirect).headers["location"]).query)["code"]
    form = CLAUDE | {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
    # RFC 6749 §4.1.2: a client never sends a code twice.
    if (redeemed := await line.ask_once("oauth", "redeem", "POST", "/token", data=form)) is None:
        raise BeginAgain
    return _expect(200, redeemed).json()


def _is_error(message):
    return "error" in message or message["result"].get("isError")


def _expect(status, answer):
    assert answer.status_code == status, answer.text
    return answer
