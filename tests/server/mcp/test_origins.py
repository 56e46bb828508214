import pytest

from tests.server.mcp.client import rpc

CLAUDE = {"Origin": "https://claude.ai"}


@pytest.mark.parametrize(
    "origin", ["https://claude.ai", "https://claude.com", "http://localhost:6274", "http://[::1]:80"]
)
def test_an_allowed_origin_may_read_the_answer(client, origin):
    response = client.post({"Origin": origin}, rpc("ping"))
    assert response.status_code == 200
    assert response.headers["access-control-allow-origin"] == origin
    assert response.headers["vary"] == "Origin"


@pytest.mark.parametrize(
    "origin",
    [
        "",
        "null",
        "http://claude.ai",
        "https://claude.ai:8443",
        "https://claude.ai.example.com",
        "http://localhost.example.com",
        "http://localhost@example.com",
        "http://example.com@localhost",
        "http://localhost:1, https://example.com",
        "http://localhost/\x01",
        "http://[",
    ],
)
@pytest.mark.parametrize("method", ["POST", "OPTIONS"])
def test_any_other_origin_is_refused(client, method, origin):
    headers = {"Origin": origin, "Authorization": f"Bearer {client.token}"}
    response = client.http.request(method, client.url, headers=headers, json=rpc("ping"))
    assert response.status_code == 403
    assert "STOREHAND_ALLOWED_ORIGINS" in response.json()["error"]["message"]
    assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("host", ["localhost", "LocalHost:7361", "127.0.0.1:1", "[::1]:7361"])
def test_a_server_on_loopback_answers_to_loopback_names(client, host):
    assert client.post({"Host": host}, rpc("ping")).status_code == 200


@pytest.mark.parametrize("host", ["rebound.example.com", "localhost.example.com", "a@localhost", "[", ""])
def test_and_to_no_other(client, host):
    response = client.post({"Host": host}, rpc("ping"))
    assert response.status_code == 403
    assert "STOREHAND_PUBLIC_URL" in response.json()["error"]["message"]


def test_a_preflight_needs_no_token(client):
    response = client.http.options(client.url, headers=CLAUDE | {"Access-Control-Request-Method": "POST"})
    allowed = response.headers["access-control-allow-headers"].lower().split(", ")
    assert response.status_code == 204
    assert response.headers["access-control-allow-origin"] == CLAUDE["Origin"]
    assert {"authorization", "content-type", "mcp-protocol-version", "mcp-method", "mcp-name"} <= set(allowed)


def test_a_page_can_read_a_challenge_and_a_refusal(client):
    challenge = client.post(CLAUDE | {"Authorization": None}, rpc("ping"))
    assert "WWW-Authenticate" in challenge.headers["access-control-expose-headers"]
    too_large = client.post(CLAUDE, b" " * 9_000_000)
    assert too_large.status_code == 413
    assert too_large.headers["access-control-allow-origin"] == CLAUDE["Origin"]


async def test_a_public_server_admits_its_own_origin_and_those_set_whatever_the_host(server, assistant):
    server.configure(public_url="https://mcp.example.com", allowed_origins=["https://App.example.com:443/"])

    async def status(**headers):
        return (await assistant.post(headers, rpc("ping"))).status_code

    assert await status(Host="upstream") == 200
    assert await status(Origin="https://mcp.example.com") == 200
    assert await status(Origin="https://app.example.com") == 200
    assert await status(Origin="https://claude.ai") == 403
    assert await status(Origin="http://localhost:6274") == 403
    challenge = (await server.http.post(server.mcp_url, headers={"Host": "example.org"})).headers
    assert 'resource_metadata="https://mcp.example.com/' in challenge["www-authenticate"]
