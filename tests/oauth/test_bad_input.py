"""Whatever a parameter, header or body holds, the answer is never a server error."""

from urllib.parse import urlencode

import pytest

from tests.oauth.harness import CALLBACK, CLAUDE, error_of, query_of

ODD_VALUES = [b"\0", b"\xed\xa0\x80", b"\xff", "é\u202e😀".encode(), b"x" * 9000, b"https://[", b"'\"\\\r\n"]


def spoiled(fields):
    """Every field in turn with every odd value, encoded."""
    return [urlencode(fields | {name: value}) for name in fields for value in ODD_VALUES]


async def test_odd_parameters_at_authorize(server):
    fields = query_of(server.flow().authorize_url(scope="read"))
    for number, query in enumerate(spoiled(fields)):
        headers = {"x-test-address": f"192.0.2.{number}", "user-agent": b"\xff\xfe" * 500}
        assert (await server.http.get(f"/authorize?{query}", headers=headers)).status_code in (200, 303, 400)
    for query in spoiled({"request": ""}):
        assert (await server.http.get(f"/authorize/status?{query}")).status_code == 400


@pytest.mark.parametrize("path", ["/token", "/revoke"])
async def test_odd_parameters_at_the_token_endpoints(server, path):
    flow = server.flow()
    code = (await flow.authorized())["code"]
    redemption = {"grant_type": "authorization_code", "code": code, "code_verifier": "x", "resource": ""}
    fields = redemption | {"redirect_uri": CALLBACK} if path == "/token" else {"token": "x"}
    headers = {"content-type": "application/x-www-form-urlencoded"}
    for body in spoiled(fields | {"client_id": CLAUDE}):
        response = await server.http.post(path, content=body, headers=headers)
        assert response.status_code in (200, 400, 401)
        assert response.headers["content-type"] == "application/json"


@pytest.mark.parametrize("credentials", [b"!", b"\xff", b"/w==", b"ADp4", b"JTAwOng=", b"Og=="])
async def test_odd_basic_credentials(server, credentials):
    headers = {"authorization": b"Basic " + credentials}
    response = await server.http.post("/revoke", data={"token": "x"}, headers=headers)
    assert error_of(response) == (401, "invalid_client")


async def test_odd_bodies(server):
    for body in (b"", b"[]", b"null", b"\xff", b'{"client_name": "\\ud800"}', b"[" * 5000):
        assert error_of(await server.http.post("/register", content=body)) == (400, "invalid_client_metadata")
    as_json = await server.http.post("/token", json={"grant_type": "refresh_token"})
    assert "x-www-form-urlencoded" in as_json.json()["error_description"]
    assert (await server.register(client_name="x" * 20_000)).status_code == 413
