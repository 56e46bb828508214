from datetime import timedelta
from ipaddress import ip_address

import pytest

from oauth import safe_fetch
from oauth.documents import cache_time
from oauth.safe_fetch import is_public
from tests.oauth.harness import TRUSTS_NOBODY, shown_error

UNREACHABLE = "could not be fetched from a public HTTPS address"


async def test_a_document_is_fetched_by_name_and_cached_as_it_asks(server, publisher):
    publisher.publish("Cache-Control: public, max-age=3600\r\n")
    assert await server.flow(publisher.url).tokens()
    publisher.publish(client_name="Renamed")
    await server.let_pass(minutes=50)
    assert "Example" in (await server.flow(publisher.url).begin()).text
    await server.let_pass(minutes=10)
    assert "Renamed" in (await server.flow(publisher.url).begin()).text

    assert len(publisher.requests) == 2
    assert publisher.requests[0].startswith("GET /oauth/client.json HTTP/1.1\r\nHost: client.test:")


@pytest.mark.parametrize(
    ("header", "minutes"),
    [
        ("", 5),
        ("max-age=0", 5),
        ("Max-Age=600", 10),
        ("no-store, max-age=600", 5),
        ("max-age=" + "9" * 5000, 1440),
    ],
    ids=lambda value: str(value)[:24],
)
def test_the_cache_time_is_bounded(header, minutes):
    assert cache_time(header) == timedelta(minutes=minutes)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"client_id": "https://client.test/other.json"}, "not the document's URL"),
        ({"client_name": None}, "client_name is missing"),
        ({"client_secret": "s"}, "must not hold a client_secret"),
        ({"token_endpoint_auth_method": "private_key_jwt"}, "method none"),
        ({"redirect_uris": ["https://client.test/\0"]}, "not one of this client's"),
        ({"padding": "x" * 5120}, "larger than"),
    ],
)
async def test_a_bad_document_is_refused(server, publisher, change, complaint):
    publisher.publish(**change)
    assert complaint in shown_error(await server.flow(publisher.url).begin())


async def test_a_redirect_is_not_followed_and_a_failure_is_not_cached(server, publisher):
    publisher.answer(302, headers=f"Location: {publisher.url}\r\n")
    assert "status 302" in shown_error(await server.flow(publisher.url).begin())
    assert len(publisher.requests) == 1
    publisher.publish()
    assert (await server.flow(publisher.url).begin()).status_code == 200


async def test_a_withdrawn_document_ends_pairing_but_not_refreshing(server, publisher):
    flow = server.flow(publisher.url)
    tokens = await flow.tokens()
    await server.let_pass(hours=1)
    publisher.answer(404)
    assert "status 404" in shown_error(await flow.begin())
    assert (await flow.refresh(tokens)).status_code == 200


async def test_a_silent_publisher_is_given_up_on(server, publisher, monkeypatch):
    monkeypatch.setattr(safe_fetch, "DEADLINE_SECONDS", 0.1)
    publisher.hang()
    assert UNREACHABLE in shown_error(await server.flow(publisher.url).begin())


async def test_the_certificate_must_be_trusted_and_for_the_name(server, publisher, dns):
    dns["other.test"] = ["127.0.0.1"]
    assert UNREACHABLE in shown_error(
        await server.flow(publisher.url.replace("client.test", "other.test")).begin()
    )
    server.configure(tls=TRUSTS_NOBODY)
    assert UNREACHABLE in shown_error(await server.flow(publisher.url).begin())
    assert publisher.requests == []


async def test_fetches_are_throttled(server, publisher):
    publisher.answer(500)
    statuses = [(await server.flow(f"{publisher.url}?{n}").begin()).status_code for n in range(11)]
    assert statuses == [400] * 10 + [429]
    assert len(publisher.requests) == 10


async def test_nothing_is_fetched_for_a_callback_that_is_not_allowed(server, publisher):
    assert "allow-list" in shown_error(await server.flow(publisher.url, "https://client.test/cb").begin())
    assert publisher.requests == []


async def test_a_private_name_and_an_unknown_one_are_refused_alike(server, guarded_publisher):
    private = await server.flow(guarded_publisher.url).begin()
    unknown = await server.flow("https://unknown.test/client.json").begin()
    assert UNREACHABLE in shown_error(private)
    assert private.text == unknown.text
    assert guarded_publisher.requests == []


async def test_one_refused_address_among_several_stops_the_fetch(server, publisher, dns):
    dns["client.test"] = ["127.0.0.1", "2001:db8::1"]
    assert UNREACHABLE in shown_error(await server.flow(publisher.url).begin())
    assert publisher.requests == []


def test_only_global_unicast_addresses_are_public():
    public = ["1.2.3.4", "2600::1", "::ffff:1.2.3.4", "64:ff9b::1.2.3.4"]
    special = """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.16.0.1 192.0.0.9 192.0.2.1 192.88.99.1
        192.168.0.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1
        64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1:: 3fff::1 fc00::1 fe80::1 fec0::1
        ff0e::1"""
    assert [each for each in public + special.split() if is_public(ip_address(each))] == public
