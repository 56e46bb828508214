from types import SimpleNamespace

import pytest

from oauth.documents import document_url
from oauth.urls import is_allowed_redirect, is_our_resource, redirect_host

CONFIG = SimpleNamespace(
    resource="https://mcp.example.com/mcp",
    allow_loopback_redirects=True,
    redirect_uris=[
        "https://app.test/cb",
        "https://chat.test/oauth/*",
        "app://auth/cb",
        "http://plain.test/cb",
    ],
)


@pytest.mark.parametrize(
    "uri", ["https://app.test/cb", "https://chat.test/oauth/A-b_1", "app://auth/cb", "http://[::1]:9/x?y"]
)
def test_allowed_redirects(uri):
    assert is_allowed_redirect(CONFIG, uri)


@pytest.mark.parametrize(
    "uri",
    [
        "https://app.test/cb/",
        "https://app.test/cb?x",
        "https://app.test:444/cb",
        "https://chat.test/oauth/",
        "https://chat.test/oauth/*",
        "https://chat.test/oauth/..",
        "https://chat.test/oauth/%2e%2e",
        "https://chat.test/oauth/a/b",
        "https://chat.test/oauth/a?next=b",
        "app://auth/other",
        "javascript:alert(1)",
        "http://plain.test/cb",
        "http://localhost.other.test/",
        "http://localhost:80@other.test/",
        "http://localhost\\@other.test/",
        "http://localhost:99999/",
        "http://localhost/#fragment",
        "http://localhost/\r\nSet-Cookie:a",
        "http://localhost/é",
        "http://localhost/" + "a" * 512,
        "http://[::1/",
    ],
)
def test_refused_redirects(uri):
    assert not is_allowed_redirect(CONFIG, uri)


def test_a_private_scheme_cannot_pass_for_a_site():
    assert redirect_host("app://claude.ai/cb") == "app://claude.ai"


@pytest.mark.parametrize(
    ("resource", "ours"),
    [
        ("HTTPS://MCP.example.com:443/mcp/", True),
        ("https://mcp.example.com/mcp?tools=" + "get_order," * 100, True),
        ("https://mcp.example.com/", False),
        ("https://mcp.example.com/MCP", False),
        ("https://mcp.example.com/mcp/other", False),
        ("https://mcp.example.com/mcp#x", False),
        ("https://mcp.example.com:8443/mcp", False),
        ("http://mcp.example.com/mcp", False),
        ("https://[/mcp", False),
    ],
)
def test_the_audience(resource, ours):
    assert is_our_resource(CONFIG, resource) is ours


@pytest.mark.parametrize(
    "client_id",
    [
        "http://a.test/c.json",
        "https://a.test",
        "https://a.test/",
        "https:///c.json",
        "https://u@a.test/c.json",
        "https://a.test/c.json#x",
        "https://a.test/x/../c.json",
        "https://a.test/%2E/c.json",
    ],
)
def test_what_is_not_a_document_url(client_id):
    assert document_url(client_id) is None
