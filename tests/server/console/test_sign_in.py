import asyncio
from types import SimpleNamespace

import pyotp
import pytest
from argon2 import PasswordHasher

import oauth
from server.access import admins, passwords
from server.console import sessions
from tests.server.console.harness import HOSTILE, PASSWORD, events

NOW = 1_800_000_015


@pytest.fixture
async def totp(server, db, alice, monkeypatch):
    monkeypatch.setattr(sessions, "time", SimpleNamespace(time=lambda: NOW))
    setup = await admins.enable_totp(db, server.runtime.oauth, server.runtime.keyring, alice)
    return pyotp.parse_uri(setup.uri)


async def test_signing_in_replaces_the_cookie_and_stores_only_its_hash(db, alice, new_visitor):
    visitor = new_visitor()
    await visitor.open("/")
    [before] = visitor.http.cookies.values()
    screen = await visitor.sign_in(" ALICE ")
    [token] = visitor.http.cookies.values()

    assert screen.path == "/overview"
    assert token != before
    assert await db.fetchval("SELECT token_hash FROM console_sessions") == oauth.digest(token)
    assert screen.response.history[0].headers["set-cookie"].endswith("; Path=/; HttpOnly; SameSite=Lax")
    assert token not in screen.response.text
    [event] = await events(db, "signed_in")
    assert (event["admin"], event["address"]) == ("alice", "127.0.0.1")
    assert (await visitor.open("/sign-in")).path == "/overview"


async def test_on_https_the_cookie_is_secure_and_bound_to_the_host(server, new_visitor):
    server.configure(console_url="https://console.example.com")
    cookie = (await new_visitor().open("/sign-in")).response.headers["set-cookie"]
    assert cookie.startswith("__Host-storehand_console=")
    assert cookie.endswith("; Secure")


async def test_every_refusal_reads_the_same_and_costs_one_hash(
    server, db, add_admin, totp, new_visitor, monkeypatch
):
    await add_admin("bob")
    await admins.set_active(db, server.runtime.oauth, await add_admin("carol"), False)
    hashes = []
    for method in ("hash", "verify"):
        real = getattr(PasswordHasher, method)
        monkeypatch.setattr(PasswordHasher, method, lambda *args, real=real: hashes.append(1) or real(*args))

    visitor, pages = new_visitor(), set()
    attempts = [
        ("nobody", PASSWORD, ""),
        ("bob", "not the password", ""),
        ("carol", PASSWORD, ""),
        ("alice", PASSWORD, ""),
        ("alice", PASSWORD, "１２３４５６"),
        ("alice", "not the password", totp.at(NOW)),
    ]
    for name, password, code in attempts:
        screen = await visitor.sign_in(name, password, code)
        pages.add((screen.status, screen.response.text.replace(f'value="{name}"', "")))

    [(status, page)] = pages
    assert status == 403
    assert "is wrong" in page
    assert len(hashes) == len(attempts)
    assert not await visitor.is_signed_in()
    failures = await events(db, "sign_in_failed")
    assert [event["admin"] for event in failures] == [None, "bob", "carol", "alice", "alice", "alice"]
    assert "nobody" not in repr(failures)
    # A wrong password has not used the code up.
    assert (await visitor.sign_in("alice", code=totp.at(NOW))).path == "/overview"


async def test_odd_input_is_only_a_wrong_sign_in(alice, new_visitor):
    visitor = new_visitor()
    for name, password in [("", ""), (HOSTILE, "x"), ("n" * 200_000, "x"), ("alice", "é" * 100_000)]:
        screen = await visitor.sign_in(name, password)
        assert screen.status == 403
        assert screen.all(id="name")[0].attributes["value"] == name[:100]
    assert (await visitor.sign_in("a\0b")).status == 400
    await visitor.open("/sign-in")
    assert (await visitor.post("/sign-in", name=["alice", "bob"], password=PASSWORD)).status == 400


async def test_a_totp_code_is_good_for_one_step_either_way_and_only_once(totp, new_visitor):
    async def works(steps):
        code = totp.at(NOW + 30 * steps)
        return (await new_visitor().sign_in("alice", code=f"{code[:3]} {code[3:]}")).path == "/overview"

    assert [await works(steps) for steps in (-2, 2, -1, -1, 1, 0)] == [False, False, True, False, True, False]


async def test_of_parallel_sign_ins_with_one_totp_code_one_wins(totp, new_visitor):
    screens = await asyncio.gather(*(new_visitor().sign_in("alice", code=totp.at(NOW)) for _ in range(4)))
    assert sorted(screen.status for screen in screens) == [200, 403, 403, 403]


async def test_a_seed_that_cannot_be_unsealed_lets_nobody_in(server, totp, new_visitor):
    server.configure(secret_key="another secret key, which sealed nothing")
    assert (await new_visitor().sign_in("alice", code=totp.at(NOW))).status == 403


@pytest.mark.parametrize("name", ["alice", "nobody"])
async def test_ten_wrong_passwords_lock_a_name_from_every_address(db, alice, new_visitor, name):
    spellings = [name, name.upper(), f" {name.title()}"] * 4
    screens = await asyncio.gather(
        *(new_visitor(f"127.0.0.{2 + n}").sign_in(each, "wrong") for n, each in enumerate(spellings))
    )
    assert sorted(screen.status for screen in screens) == [403] * 10 + [429] * 2

    locked = await new_visitor().sign_in(name)
    assert locked.text("error") == "Too many attempts. Try again in 15 minutes."
    assert 800 < int(locked.response.headers["retry-after"]) <= 900
    await db.execute("UPDATE oauth_throttles SET resets_at = now()")
    assert (await new_visitor().sign_in("alice")).path == "/overview"


async def test_signing_in_or_a_new_password_clears_the_names_count(server, db, alice, new_visitor):
    async def spend(attempts):
        for _ in range(attempts):
            await passwords.SIGN_INS_BY_NAME.count(db, "alice")

    await spend(9)
    assert (await new_visitor().sign_in("alice")).path == "/overview"
    await spend(10)
    assert (await new_visitor().sign_in("alice")).status == 429
    await admins.set_password(db, server.runtime.oauth, alice, "a brand new password")
    assert (await new_visitor().sign_in("alice", "a brand new password")).path == "/overview"


async def test_an_address_that_tries_many_names_is_stopped(alice, new_visitor):
    visitor = new_visitor("127.0.0.2")
    assert {(await visitor.sign_in(f"name{n}")).status for n in range(30)} == {403}
    assert {(await visitor.sign_in("alice")).status for _ in range(10)} == {429}
    assert (await new_visitor().sign_in("alice")).path == "/overview"


async def test_a_password_changed_during_the_check_opens_no_session(server, db, alice, new_visitor):
    async with db.transaction():
        await db.execute("UPDATE admins SET password_hash = $1", passwords.hashed("a brand new password"))
        signing_in = asyncio.create_task(new_visitor().sign_in("alice"))
        waits = "SELECT count(*) FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        while not signing_in.done() and not await db.fetchval(waits):
            await asyncio.sleep(0.01)
    assert (await signing_in).status == 403


async def test_a_session_ends_after_an_idle_hour_and_after_twelve_in_all(db, alice, signed_in):
    async def lasts(visitor, minutes):
        await db.execute(
            """UPDATE console_sessions SET created_at = created_at - make_interval(mins => $1),
                                           expires_at = expires_at - make_interval(mins => $1)""",
            minutes,
        )
        return await visitor.is_signed_in()

    assert not await lasts(await signed_in(alice), 61)
    busy = await signed_in(alice)
    assert [await lasts(busy, 59) for _ in range(13)] == [True] * 12 + [False]


async def test_signing_out_ends_that_session_on_the_server(alice, owner, signed_in, new_visitor):
    copy, other = new_visitor(), await signed_in(alice)
    copy.http.cookies.update(dict(owner.http.cookies))
    assert await copy.is_signed_in()
    assert (await owner.open("/sign-out")).status == 405
    await owner.open("/pair")

    assert (await owner.post("/sign-out")).path == "/sign-in"
    assert [await each.is_signed_in() for each in (owner, copy, other)] == [False, False, True]


async def test_signing_in_leads_back_to_the_wanted_page_and_never_elsewhere(alice, new_visitor):
    visitor = new_visitor()
    await visitor.open("/connections", done="revoked")
    screen = await visitor.post("/sign-in", name="alice", password=PASSWORD)
    assert screen.response.url.raw_path == b"/connections?done=revoked"

    elsewhere = ["//example.invalid", "/\\example.invalid", "https://example.invalid", "/pair\n", "/pair?é"]
    for wanted in elsewhere:
        response = await visitor.http.get("/sign-in", params={"next": wanted}, follow_redirects=False)
        assert response.headers["location"] == "/"
