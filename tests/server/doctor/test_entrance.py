"""A loopback proxy in front of the real routes gets one thing wrong at a time. Names are resolved here."""

import asyncio
import socket
import ssl
from contextlib import AsyncExitStack
from datetime import UTC, datetime, timedelta

import pytest
import trustme

import workers
from server.demo import proxy_page
from server.doctor import entrance, probe
from server.doctor.console import examine_console
from server.doctor.entrance import examine_entrance
from tests.server.doctor.asking import findings, one
from workers.messages import Response

AUTHORITY = trustme.CA()
NOW = datetime.now(UTC)


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture(autouse=True)
def names(monkeypatch, tmp_path):
    known, resolve = {"mcp.test": ["127.0.0.1"], "127.0.0.1": ["127.0.0.1"]}, socket.getaddrinfo

    def stub(host, *rest, **options):
        name = host.decode() if isinstance(host, bytes) else host
        if name not in known:
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [found for address in known[name] for found in resolve(address, *rest, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", stub)
    AUTHORITY.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    return known


@pytest.fixture
async def listen():
    """Serves a handler, and returns its port."""
    async with AsyncExitStack() as stack:

        def listen(handler):
            listener = stack.enter_context(workers.listen("127.0.0.1", 0))
            serving = asyncio.create_task(workers.serve_many(listener, handler))
            stack.push_async_callback(asyncio.wait, [serving])
            stack.callback(serving.cancel)
            return listener.getsockname()[1]

        yield listen


def answering(path, response):
    async def proxy(request, onward):
        return response if request.path.startswith(path) else await onward(request)

    return proxy


async def passing(request, onward):
    return await onward(request)


async def dropping_the_token(request, onward):
    request.headers = {name: value for name, value in request.headers.items() if name != "authorization"}
    return await onward(request)


async def dropping_headers(request, onward):
    return Response((await onward(request)).status)


async def to_the_console(request, onward):
    request.listener = "console"
    return await onward(request)


async def rewriting_the_token_endpoint(request, onward):
    answer = await onward(request)
    return Response(answer.status, answer.body.replace(b'/token"', b'/oauth/token"'), answer.headers)


@pytest.mark.parametrize(
    ("proxy", "said"),
    [
        (passing, "finds its way to sign in"),
        (answering("/mcp", Response(308, b"", [("Location", "/mcp")])), "Remove the redirect"),
        (answering("/authorize", Response.see_other("/login")), "redirects to '/login'"),
        (answering("/token", proxy_page(403)), "no bot challenge"),
        (answering("/", proxy_page(502)), "The proxy cannot reach Storehand"),
        (answering("/mcp", Response.json({"error": "temporarily_unavailable"}, 503)), "lost its database"),
        (answering("/.well-known", Response.html("<html>")), "is not our document"),
        (
            answering("/.well-known", Response.json({"resource": "https://old.test/mcp"})),
            "another public_url",
        ),
        (rewriting_the_token_endpoint, "as its token_endpoint"),
        (dropping_headers, "lacks our WWW-Authenticate"),
        (dropping_the_token, "pass the Authorization header on"),
        (to_the_console, "It reaches the console's port"),
    ],
)
async def test_each_thing_that_a_proxy_gets_wrong_is_named(server, listen, proxy, said):
    url = f"http://127.0.0.1:{listen(lambda request: proxy(request, server.handle))}"
    server.configure(public_url=url)
    lines = await findings(examine_entrance, public_url=url)
    assert said in one(lines, "ok Public URL" if proxy is passing else "FAULT")


async def through_tls(certificate, examine=examine_entrance, setting="public_url"):
    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(
            b"HTTP/1.1 401 No\r\nContent-Length: 0\r\n"
            b"WWW-Authenticate: resource_metadata= invalid_token\r\n\r\n"
        )
        await reader.read()
        writer.close()

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=context) as listener:
        return await findings(
            examine, **{setting: f"https://mcp.test:{listener.sockets[0].getsockname()[1]}"}
        )


def without_its_chain():
    certificate = AUTHORITY.create_child_ca().issue_cert("mcp.test")
    return trustme.LeafCert(certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes(), [])


def of_a_private_ca():
    authority = trustme.CA(organization_name="private")
    certificate = authority.issue_cert("mcp.test")
    pems = certificate.private_key_pem.bytes(), certificate.cert_chain_pems[0].bytes()
    return trustme.LeafCert(*pems, [authority.cert_pem.bytes()])


@pytest.mark.parametrize(
    ("certificate", "state", "said"),
    [
        (AUTHORITY.issue_cert("mcp.test"), "ok", "is trusted"),
        (AUTHORITY.issue_cert("mcp.test", not_after=NOW + timedelta(days=5)), "note", "expires in 4 days"),
        (AUTHORITY.issue_cert("mcp.test", not_after=NOW - timedelta(days=1)), "FAULT", "Renew it"),
        (AUTHORITY.issue_cert("mcp.test", not_before=NOW + timedelta(days=1)), "FAULT", "machine's clock"),
        (AUTHORITY.issue_cert("shop.test"), "FAULT", "check server_name"),
        (without_its_chain(), "FAULT", "fullchain.pem"),
        (of_a_private_ca(), "FAULT", "only public CAs"),
    ],
)
async def test_each_fault_of_a_certificate_has_its_own_fix(certificate, state, said):
    assert said in one(await through_tls(certificate), f"{state} TLS")


async def test_a_port_without_tls_a_closed_one_and_a_silent_one(monkeypatch):
    async def plain(reader, writer):
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        await reader.read()
        writer.close()

    async def verdict(sock):
        return one(
            await findings(examine_entrance, public_url=f"https://mcp.test:{sock.getsockname()[1]}"), "FAULT"
        )

    async with await asyncio.start_server(plain, "127.0.0.1", 0) as listener:
        assert "the word `ssl`" in await verdict(listener.sockets[0])
    with socket.socket() as sock:
        sock.bind(("127.0.0.1", 0))
        assert "open the port in the firewall" in await verdict(sock)
        sock.listen()
        monkeypatch.setattr(probe, "SECONDS", 0.05)
        assert "took more than" in await verdict(sock)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, None),
        ({"public_url": "https://unknown.test:443"}, None),
        ({"public_url": "https://unknown.test:8443"}, "Have nginx listen on 443"),
        ({"trusted_proxies": []}, "List it in trusted_proxies"),
        ({"allowed_redirect_uris": ["https://client.test/back"]}, "to allowed_redirect_uris"),
    ],
)
async def test_settings_that_keep_claude_out_are_noted_even_if_the_name_has_no_address(settings, said):
    usual = {"public_url": "https://unknown.test", "trusted_proxies": ["127.0.0.1"]}
    *notes, last = await findings(examine_entrance, **usual | settings)
    assert last.startswith("FAULT DNS: unknown.test has no address. Add an A record")
    assert [said in note for note in notes] == ([True] if said else [])


@pytest.mark.parametrize(
    ("addresses", "said"),
    [
        (["8.8.8.8", "2001:4860::1"], "has a public IPv4"),
        (["8.8.8.8", "10.0.0.1"], "is 10.0.0.1, a private address"),
        (["2001:4860::1"], "no IPv4 address"),
    ],
)
async def test_the_names_addresses_are_judged_as_claude_does(names, addresses, said):
    """Only judged: nothing is sent to them."""
    names["judged.test"] = addresses
    assert said in (await entrance._addresses("judged.test")).text


async def test_the_console_is_tried_where_admins_would(server, listen):
    async def verdict(url):
        [line] = await findings(examine_console, console_url=url)
        return line

    async def closed(_):
        return proxy_page(403)

    assert (await verdict(server.console_url)).startswith("ok")
    assert "pass it to console_port" in await verdict(server.url)
    assert "lists your admins" in await verdict(f"http://127.0.0.1:{listen(closed)}")
    assert "from an admin's computer" in await verdict("https://unknown.test")
    assert "fullchain.pem" in one(
        await through_tls(without_its_chain(), examine_console, "console_url"), "note"
    )
    assert "set console_url" in one(await findings(examine_console, public_url="https://mcp.test"), "note")
