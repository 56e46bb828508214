import asyncio
from collections import Counter
from datetime import timedelta

import pytest

import oauth
from server.db.connection import connected
from tests.oauth.harness import ADMIN, CALLBACK


@pytest.fixture
async def code(server):
    flow = server.flow()
    await flow.begin(
        {"user-agent": "Browser/1.0", "x-test-address": "2001:db8::1"}, scope="write:prices read"
    )
    return flow.pairing_code


async def guess_wrongly(server, times):
    for _ in range(times):
        with pytest.raises(oauth.WrongCode):
            await server.find("WRONG")


async def at_once(server, times, action):
    """Count the outcomes of an action, run on several connections together."""

    async def run():
        async with connected(server.database_url) as db:
            return await action(db)

    return Counter(map(type, await asyncio.gather(*(run() for _ in range(times)), return_exceptions=True)))


async def test_the_admin_sees_who_is_asking_however_the_code_is_typed(server, code):
    request = await server.find(f" {code[:4].lower()} – {code[4:6]}-{code[6:]}\n")

    assert (request.client.name, request.client.kind, request.client.host) == (
        "Claude",
        "document",
        "claude.ai",
    )
    assert (request.redirect_uri, request.redirect_host) == (CALLBACK, "claude.ai")
    assert not request.redirects_to_loopback
    assert request.requested_scopes == ["read", "write:prices"]
    assert (request.address, request.user_agent) == ("2001:db8::1", "Browser/1.0")
    assert request.began_at("2001:db8::2")
    assert not request.began_at("192.0.2.7")
    assert request.expires_at - request.created_at == timedelta(minutes=10)


async def test_a_code_lasts_ten_minutes(server, code):
    await server.let_pass(minutes=9)
    request = await server.find(code)
    await server.let_pass(minutes=1)
    with pytest.raises(oauth.WrongCode):
        await server.find(code)
    with pytest.raises(oauth.NotFound):
        await oauth.deny(server.db, server.config, request.id, **ADMIN)


async def test_a_right_code_does_not_forgive_wrong_ones(server, code):
    await guess_wrongly(server, 4)
    await server.find(code)
    await guess_wrongly(server, 1)

    with pytest.raises(oauth.LockedOut, match="Try again in 15 minutes"):
        await server.find(code, address="192.0.2.99")
    assert await server.find(code, subject="bob")
    assert len(await server.events("pairing_locked_out")) == 1


async def test_the_lock_out_runs_from_the_fifth_wrong_code(server):
    await guess_wrongly(server, 4)
    await server.let_pass(minutes=14)
    await guess_wrongly(server, 1)
    await server.let_pass(minutes=14)
    with pytest.raises(oauth.LockedOut, match=r"in 1 minute\."):
        await server.find("WRONG")
    await server.let_pass(minutes=1)
    with pytest.raises(oauth.WrongCode, match="Tries left: 4"):
        await server.find("\0\ud800" * 1000)


async def test_parallel_guesses_get_five_tries(server):
    outcomes = await at_once(server, 12, lambda db: oauth.find_request(db, server.config, "WRONG", **ADMIN))
    assert outcomes == {oauth.WrongCode: 5, oauth.LockedOut: 7}


async def test_a_request_is_decided_once(server, code):
    request_id = (await server.find(code)).id
    choices = {**ADMIN, "scopes": ["read"], "profile": None, "for_scripts": False}
    outcomes = await at_once(server, 5, lambda db: oauth.approve(db, server.config, request_id, **choices))

    assert outcomes == {type(None): 1, oauth.NotFound: 4}
    with pytest.raises(oauth.NotFound):
        await oauth.deny(server.db, server.config, request_id, **ADMIN)
    with pytest.raises(oauth.WrongCode):
        await server.find(code)
    [event] = await server.events("pairing_approved")
    assert (event["subject"], event["client"], event["address"]) == ("alice", "Claude", "192.0.2.7")
    assert (event["detail"]["scopes"], event["detail"]["began_at"]) == (["read"], "2001:db8::1")


@pytest.mark.parametrize("choice", [{"scopes": []}, {"scopes": ["read", "root"]}, {"profile": "a\0"}])
async def test_a_bad_choice_leaves_the_request_pending(server, code, choice):
    with pytest.raises(oauth.InvalidValue):
        await server.approve(code, **choice)
    assert await server.find(code)


async def test_a_throttle_can_be_counted_in_parallel_and_reset(server):
    throttle = oauth.Throttle("sign_in", 3, timedelta(minutes=1))
    assert await at_once(server, 6, lambda db: throttle.count(db, "a\0")) == {int: 3, oauth.Throttled: 3}
    await throttle.reset(server.db, "a\0")
    assert await throttle.count(server.db, "a\0") == 2


def test_an_address_is_counted_as_its_subscriber():
    assert oauth.address_key("::ffff:192.0.2.7") == oauth.address_key("192.0.2.7") == "192.0.2.7"
    assert oauth.address_key("2001:DB8::1:2%eth0") == "2001:db8::/64"
