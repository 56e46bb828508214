"""`storehand pair`, `token` and `client`, each judged by what a running daemon then does."""

import json
import re

import httpx2
import pytest

from server.db.connection import connected
from tests.support.daemon import CLAUDE, VERIFIER, Installation, authorize_url
from tests.support.pairing_page import pairing_code, status_url
from tests.support.postgres import run
from tests.support.server import add_admin
from tests.support.terminal import terminal


@pytest.fixture
def storehand(beside_demo):
    return beside_demo


class SignIn:
    def __init__(self, browser, daemon, client=CLAUDE):
        self._browser, self._url, self._client = browser, daemon.url, client
        page = browser.get(authorize_url(daemon.url, client)).text
        self.code = pairing_code(page)
        self._status_url = daemon.url + status_url(page)

    def redirect(self):
        """Its query; empty while the request is waiting."""
        return httpx2.URL(self._browser.get(self._status_url).headers.get("location", "")).params

    def tokens(self, **credentials):
        form = {
            "grant_type": "authorization_code",
            "code": self.redirect()["code"],
            "code_verifier": VERIFIER,
        }
        return self._browser.post(f"{self._url}/token", data=self._client | form | credentials).json()


@pytest.fixture
def sign_in(demo_daemon):
    with httpx2.Client(trust_env=False, verify=False, headers={"Connection": "close"}) as browser:
        yield lambda *client: SignIn(browser, demo_daemon, *client)


@pytest.fixture
def call(storehand, demo_daemon):
    return lambda token, *words: storehand.run("call", *words, "--url", demo_daemon.mcp_url, "--token", token)


def test_pairing_as_a_script_does_it(storehand, sign_in, call):
    request = sign_in()
    done = storehand.run("pair", request.code, "--admin", "demo", "--scope", "read", "--yes")
    assert done.status == 0
    for shown in ("published by claude.ai", "at 127.0.0.1", "demo (owner)", "personal data masked"):
        assert shown in done.out
    assert "Anyone can begin a request" in done.err
    tokens = request.tokens()
    assert tokens["scope"] == "read"
    assert call(tokens["access_token"], "list_stores").status == 0
    assert "mistyped, expired or used" in storehand.refusal("pair", request.code, "--admin", "demo", "--yes")


def test_a_profile_and_grants_reach_the_connection(storehand, sign_in, call):
    request = sign_in()
    typed = f"{request.code[:4]}-{request.code[4:]}".lower()
    choices = ("--scope", "personal_data", "--profile", "support", "--for-scripts")
    storehand("pair", typed, "--admin", "demo", *choices, "--yes")
    token = request.tokens()["access_token"]
    assert "@example.com" in call(token, "search_customers", "page_size=1").out
    assert "Unknown tool" in call(token, "search_products").err
    assert "read, personal_data" in storehand.row("token", "list", having="paired, for scripts")


def test_a_request_waits_through_every_mistake_and_can_then_be_denied(storehand, sign_in, demo_daemon):
    async def add_clerk():
        async with connected(demo_daemon.database_url) as db:
            await add_admin(db, "clerk", resources=[])

    run(add_clerk())
    request = sign_in()
    pair = ("pair", request.code, "--admin", "demo")
    assert "still waiting" in storehand.run(*pair, stdin="y\n").err
    assert "no grant 'write'" in storehand.refusal(*pair, "--scope", "write", "--yes")
    assert "Did you mean 'support'" in storehand.refusal(*pair, "--profile", "suport", "--yes")
    assert "not both" in storehand.refusal(*pair, "--yes", "--deny")
    assert "Say with --admin" in storehand.refusal("pair", request.code, "--yes")
    assert "may not pair" in storehand.refusal("pair", request.code, "--admin", "clerk", "--yes")
    assert not request.redirect()
    storehand(*pair, "--deny")
    assert request.redirect()["error"] == "access_denied"


def test_at_a_terminal_pairing_asks_first(sign_in, demo_daemon, tmp_path):
    request = sign_in()
    installation = Installation(tmp_path, database_url=demo_daemon.database_url)
    with terminal(installation, "pair", request.code, "--admin", "demo") as screen:
        screen.expect("Anyone can begin")
        assert not request.redirect()
        screen.answer("Approve? [y/N]: ", "y\n")
        assert screen.status() == 0
    assert request.tokens()["scope"] == "read"


def test_pairing_keeps_to_the_clients_rules(storehand, sign_in, call, demo_daemon):
    async def add_other():
        async with connected(demo_daemon.database_url) as db:
            await add_admin(db, "other")

    run(add_other())
    made = dict(line.split(": ") for line in storehand("client", "create", "Ruled").splitlines())
    rules = ("--approver", "demo", "--area", "sales,stock", "--second-approval", "refuse")
    storehand("client", "set", made["client_id"], *rules)
    first, second = (sign_in(CLAUDE | {"client_id": made["client_id"]}) for _ in range(2))
    assert "not one of them" in storehand.run("pair", first.code, "--admin", "other", "--yes").err
    pair = ("--admin", "demo", "--yes")
    assert "may not use the area 'cms'" in storehand.refusal("pair", first.code, *pair, "--area", "cms")
    storehand("pair", first.code, *pair, "--area", "stock")
    token = first.tokens(client_secret=made["client_secret"])["access_token"]
    assert "Unknown tool" in call(token, "search_orders").err
    assert "Revoke it first" in storehand.run("pair", second.code, *pair).err
    assert "Ended 1 connection" in storehand("client", "set", made["client_id"], "--approver", "other")


def test_a_token_is_all_that_is_printed_and_works_until_revoked(storehand, call):
    done = storehand.run("token", "create", "--admin", "demo", "--scope", "all", "--name", "nightly job")
    assert (done.status, done.err) == (0, "")
    [token] = re.fullmatch(r"(sht_\S+)\n", done.out).groups()
    assert "@example.com" in call(token, "search_customers", "page_size=1").out
    row = storehand.row("token", "list", having="nightly job")
    assert re.search(r"static +demo +all +.+ UTC +never$", row)
    storehand("token", "revoke", row.split()[0])
    assert "refused the token" in call(token, "list_stores").err
    assert "no live connection" in storehand.refusal("token", "revoke", row.split()[0])


def test_a_token_only_reads_unless_told_otherwise_and_can_have_an_end(storehand):
    storehand("token", "create", "--admin", "demo", "--name", "for a week", "--days", 7)
    assert re.search(r" read +never +.+ UTC$", storehand.row("token", "list", having="for a week"))


def test_a_client_from_first_to_last(storehand, sign_in, call, demo_daemon):
    said = storehand("client", "create", "Warehouse", "--area", "stock,sales")
    made = dict(line.split(": ") for line in said.splitlines())
    client_id = made["client_id"]
    assert "sales, stock" in storehand.row("client", "list", having=client_id)

    secret = storehand("client", "rotate", client_id).strip()
    assert secret != made["client_secret"]
    request = sign_in(CLAUDE | {"client_id": client_id})
    assert "Warehouse (created by an admin)" in storehand("pair", request.code, "--admin", "demo", "--yes")
    token = request.tokens(client_secret=secret)["access_token"]
    assert "Unknown tool" in call(token, "search_products").err

    storehand("client", "disable", client_id)
    assert "refused the token" in call(token, "search_orders").err
    storehand("client", "enable", client_id)
    assert json.loads(call(token, "search_orders").out)["items"]
    storehand("client", "delete", client_id)
    assert "refused the token" in call(token, "search_orders").err
    assert not [each for each in (secret, request.code, token, VERIFIER) if each in demo_daemon.log]


def test_a_clients_mistakes_are_one_line(storehand):
    assert "Did you mean 'sales'" in storehand.refusal("client", "create", "Typo", "--area", "sale")
    assert "allow" in storehand.refusal("client", "create", "Odd", "--redirect-uri", "https://example.com/cb")
    assert "absent" in storehand.refusal("client", "rotate", "absent")


def test_pair_and_check_show_the_raw_abilities_that_a_grant_opens(storehand, sign_in, demo_daemon):
    async def store_url():
        async with connected(demo_daemon.database_url) as db:
            return await db.fetchval("SELECT store_url FROM store_snapshots")

    storehand.set(allow_writes=True, store_url=run(store_url()))
    save, order = "tax.tax_rate_repository.save", "sales.order_repository.get"
    as_admin = ("--admin", "demo", "--scope", "write:config")
    assert save in storehand.row("pair", sign_in().code, *as_admin, "--deny", having="Raw writes")
    assert storehand.row("check", *as_admin, "config", having=save).endswith("allowed")
    assert "lacks the grant personal_data" in storehand.run("check", *as_admin, order).out
