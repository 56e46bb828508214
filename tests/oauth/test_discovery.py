import pytest

from tests.oauth.harness import SCOPES


async def test_the_documents_agree_and_need_no_database(server):
    server.configure(public_url="https://mcp.example.com")
    server.database_url = None
    headers = {"Host": "chosen-by-the-caller.test"}
    resource = (await server.http.get("/.well-known/oauth-protected-resource/mcp", headers=headers)).json()
    issuer = (await server.http.get("/.well-known/oauth-authorization-server", headers=headers)).json()

    assert resource == {
        "resource": "https://mcp.example.com/mcp",
        "authorization_servers": ["https://mcp.example.com"],
        "scopes_supported": list(SCOPES),
        "bearer_methods_supported": ["header"],
    }
    assert issuer["issuer"] == "https://mcp.example.com"
    assert issuer["code_challenge_methods_supported"] == ["S256"]
    assert issuer["authorization_response_iss_parameter_supported"] is True
    assert {name: url for name, url in issuer.items() if name.endswith("_endpoint")} == {
        "authorization_endpoint": "https://mcp.example.com/authorize",
        "token_endpoint": "https://mcp.example.com/token",
        "revocation_endpoint": "https://mcp.example.com/revoke",
        "registration_endpoint": "https://mcp.example.com/register",
    }


@pytest.mark.parametrize(
    ("authorization", "error"),
    [("", ""), ("Basic YTpi", ""), ("Bearer", ""), ("bearer wrong", ', error="invalid_token"')],
)
async def test_the_challenge_names_an_error_only_when_a_token_was_sent(server, authorization, error):
    response = await server.http.post("/mcp", headers={"Authorization": authorization})
    assert response.headers["www-authenticate"] == (
        f'Bearer resource_metadata="{server.url}/.well-known/oauth-protected-resource/mcp", '
        f'scope="read personal_data write:prices"{error}'
    )


async def test_other_origins_may_call_the_client_endpoints_but_not_the_pages(server):
    for path in ("/token", "/revoke", "/register", "/.well-known/oauth-authorization-server"):
        preflight = await server.http.options(path)
        assert preflight.status_code == 204
        assert preflight.headers["access-control-allow-origin"] == "*"
        assert "Authorization" in preflight.headers["access-control-allow-headers"]
    assert (await server.http.post("/token")).headers["access-control-allow-origin"] == "*"
    flow = server.flow()
    for response in (await flow.begin(), await flow.visit(accept="application/json")):
        assert "access-control-allow-origin" not in response.headers
