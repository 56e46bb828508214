"""The console as a browser without JavaScript sees it, and a client that asks to be paired."""

import base64
import hashlib
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urlsplit

PASSWORD = "correct horse battery"
CALLBACK = "https://claude.ai/api/mcp/auth_callback"
CLAUDE = "https://claude.ai/oauth/mcp-oauth-client-metadata"
HOSTILE = "\"'></title></bdi><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"
NOTHING_OVERFLOWS = "document.documentElement.scrollWidth <= document.documentElement.clientWidth"

_VERIFIER = "v" * 43
_VOID = {"input", "meta", "link", "img", "hr"}


@dataclass
class Element:
    tag: str
    attributes: dict
    words: list = field(default_factory=list)

    @property
    def text(self):
        return " ".join("".join(self.words).split())


class Screen(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.status, self.path = response, response.status_code, response.url.path
        self.elements, self._open = [], []
        self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        self.elements.append(Element(tag, dict(attrs)))
        if tag not in _VOID:
            self._open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self._open.pop().tag == tag

    def handle_data(self, data):
        for element in self._open:
            element.words.append(data)

    def all(self, tag=None, **attributes):
        return [
            each
            for each in self.elements
            if tag in (None, each.tag) and attributes.items() <= each.attributes.items()
        ]

    def text(self, element_id="main"):
        [element] = self.all(id=element_id)
        return element.text

    @property
    def menu(self):
        return {each.text for each in self.all("a", **{"class": "page"})}

    @property
    def hidden(self):
        return {each.attributes["name"]: each.attributes["value"] for each in self.all(type="hidden")}


class Visitor:
    """One browser, with cookies of its own."""

    def __init__(self, http):
        self.http, self.screen = http, None

    async def open(self, path, **query):
        self.screen = Screen(await self.http.get(path, params=query or None))
        return self.screen

    async def post(self, path, headers=None, **fields):
        """With the hidden fields of the page that is open. A field of None is left out."""
        form = {name: value for name, value in (self.screen.hidden | fields).items() if value is not None}
        headers = {"Origin": str(self.http.base_url).rstrip("/"), **(headers or {})}
        return Screen(await self.http.post(path, data=form, headers=headers))

    async def sign_in(self, name, password=PASSWORD, code=""):
        await self.open("/sign-in")
        self.screen = await self.post("/sign-in", name=name, password=password, code=code)
        return self.screen

    async def enter(self, code):
        await self.open("/connections")
        self.screen = await self.post("/pair", code=code)
        return self.screen

    async def is_signed_in(self):
        return (await self.http.get("/connections")).url.path == "/connections"


class Applicant:
    """A client, and the browser in which it shows its pairing code."""

    def __init__(self, http, client_id=CLAUDE, redirect_uri=CALLBACK):
        self.http, self.identity = http, {"client_id": client_id, "redirect_uri": redirect_uri}

    @property
    def query(self):
        challenge = base64.urlsafe_b64encode(hashlib.sha256(_VERIFIER.encode()).digest()).rstrip(b"=")
        pkce = {"code_challenge": challenge.decode(), "code_challenge_method": "S256"}
        return {**self.identity, **pkce, "response_type": "code", "scope": "read personal_data"}

    async def begin(self):
        screen = Screen(await self.http.get("/authorize", params=self.query))
        self.code = screen.text("pairing-code")
        self._status_url = screen.all(id="waiting")[0].attributes["data-status-url"]
        [self.request_id] = re.findall(r"[0-9a-f-]{36}", self._status_url)
        return self

    async def status(self):
        response = await self.http.get(self._status_url, headers={"Accept": "application/json"})
        return response.json()["status"]

    async def tokens(self):
        redirect = await self.http.get(self._status_url, follow_redirects=False)
        return await self.redeem(redirect.headers["location"])

    async def redeem(self, callback_url):
        code = dict(parse_qsl(urlsplit(callback_url).query))["code"]
        form = {**self.identity, "grant_type": "authorization_code", "code": code, "code_verifier": _VERIFIER}
        return (await self.http.post("/token", data=form)).json()


async def events(db, name):
    return await db.fetch("SELECT * FROM audit_log WHERE event = $1 ORDER BY id", name)


def filled(screen):
    """What a browser would send of the page's visible fields."""
    fields = {each.attributes["name"]: ["".join(each.words)] for each in screen.all("textarea")}
    for box in (each.attributes for each in screen.all("input")):
        if "name" in box and ("checked" in box or "type" not in box):
            fields.setdefault(box["name"], []).append(box["value"])
    return fields


async def tools(server, token):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    headers = {"Authorization": f"Bearer {token}"}
    response = await server.http.post(f"{server.mcp_url}?profile=all", json=message, headers=headers)
    if not response.is_success:
        return response.status_code
    return {tool["name"] for tool in response.json()["result"]["tools"]}


def boxes(screen):
    return {box.attributes["value"]: "checked" in box.attributes for box in screen.all(name="grant")}


def listed(screen):
    """Each tool's name, and whether it is marked as a write."""
    return {item.text.split()[-1]: "write" in item.text.split() for item in screen.all("li")}
