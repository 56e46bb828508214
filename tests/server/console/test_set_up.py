"""The Set-up page: its advice, once followed, lets each assistant in."""

import json
import shlex
import tomllib
from pathlib import Path

import pytest

import oauth
from server.console.assistants.recipes import RECIPES
from tests.server.console.harness import CLAUDE, Applicant

URL = "https://mcp.example.com"


@pytest.fixture(autouse=True)
def no_tools(use_tools):
    use_tools()


def copied(screen, kind):
    return [
        "".join(each.words) for each in screen.all("code") if each.attributes.get("id", "").startswith(kind)
    ]


async def obstacles(visitor, assistant, **query):
    screen = await visitor.open("/set-up", assistant=assistant, **query)
    return screen.text("obstacles") if screen.all(id="obstacles") else ""


async def test_the_settings_that_it_names_are_all_that_each_assistant_needs(server, db, owner):
    for key, recipe in RECIPES.items():
        lines = copied(await owner.open("/set-up", assistant=key), "setting")
        if settings := tomllib.loads("\n".join(lines)):
            server.configure(**settings)
        assert (key, await obstacles(owner, key)) == (key, "")

        # Others' documents would have to be fetched, so a created client stands in.
        client_id = recipe.document
        if client_id not in oauth.BUILT_IN:
            made = await oauth.create_client(
                db, server.runtime.oauth, name=key, redirect_uris=recipe.callbacks
            )
            client_id = made[0].id
        for callback in recipe.callbacks:
            as_sent = callback.replace("localhost", "localhost:8787").replace("127.0.0.1", "127.0.0.1:33418")
            query = Applicant(None, client_id, as_sent).query
            assert "pairing-code" in (await server.http.get(f"{server.url}/authorize", params=query)).text
    assert (server.runtime.oauth.public_url, server.runtime.oauth.allow_registration) == (URL, True)


async def test_each_format_carries_the_url_the_client_and_the_key(server, db, owner):
    async def snippets(assistant, **query):
        return copied(await owner.open("/set-up", assistant=assistant, **query), "step")

    url = server.mcp_url
    assert await snippets("claude") == await snippets("chatgpt") == [url]
    assert await snippets("claude-code") == [f"claude mcp add --transport http --scope user storehand {url}"]
    assert json.loads(*await snippets("cursor")) == {"mcpServers": {"storehand": {"url": url}}}
    assert json.loads(*await snippets("vs-code")) == {"servers": {"storehand": {"type": "http", "url": url}}}
    local = json.loads(*copied(await owner.open("/set-up", assistant="claude-desktop"), "stdio"))
    assert local["mcpServers"]["storehand"]["args"][-5:] == ["stdio", "--admin", "alice", "--scope", "read"]

    client, _ = await oauth.create_client(db, server.runtime.oauth, name="Ours")
    await oauth.SafeguardEditor(db, server.runtime.oauth).new_key()
    assert await snippets("claude", client=client.id) == [url, client.id, "x-api-key"]
    assert shlex.split(*await snippets("claude-code", client=client.id))[-6:] == [
        *(url, "--header", "x-api-key: CONNECTOR_KEY", "--client-id", client.id, "--client-secret")
    ]
    cursor = json.loads(*await snippets("cursor", client=client.id))["mcpServers"]["storehand"]
    assert (cursor["auth"]["CLIENT_ID"], list(cursor["headers"])) == (client.id, ["x-api-key"])
    code = json.loads(*await snippets("vs-code", client=client.id))
    assert code["servers"]["storehand"]["oauth"] == {"clientId": client.id}
    assert code["servers"]["storehand"]["headers"] == {"x-api-key": f"${{input:{code['inputs'][0]['id']}}}"}


async def test_rules_and_safeguards_that_are_in_the_way_are_named(server, db, owner):
    server.configure(public_url=f"{URL}:8443", allowed_origins=[])
    config = server.runtime.oauth
    safeguards = oauth.SafeguardEditor(db, config)
    await safeguards.new_key()
    await safeguards.allow_addresses(["160.79.104.0/22", "160.79.108.0/22"])
    await oauth.know_built_in(db, CLAUDE)
    rules = {"approvers": ["another"], "addresses": ["160.79.104.0/22"], "origins": []}
    await oauth.set_client_rules(db, config, CLAUDE, rules)
    await oauth.set_client_disabled(db, config, CLAUDE, disabled=True)

    said = await obstacles(owner, "claude")
    for words in (
        "only port 443",
        "is disabled",
        "not one of them",
        "client's addresses",
    ):
        assert words in said
    assert (said.count("may send the origin"), "server's addresses" in said) == (2, False)
    assert "cannot send the connector key" in await obstacles(owner, "chatgpt")
    assert "may leave out the connector key" in (await owner.open("/set-up", assistant="cursor")).text()

    created, _ = await oauth.create_client(db, config, name="Ours")
    said = await obstacles(owner, "cursor", client=created.id)
    assert ["client lacks cursor://" in said, "registers" in said] == [True, False]
    for query in ({"assistant": "other"}, {"client": CLAUDE}, {"client": "other"}):
        assert (await owner.open("/set-up", **query)).status == 404


async def test_a_client_for_claude_gets_the_callback_that_it_may_move_to(server, owner):
    for allowed in (oauth.DEFAULT_REDIRECT_URIS, oauth.DEFAULT_REDIRECT_URIS[:1]):
        server.configure(allowed_redirect_uris=list(allowed))
        assert (await owner.open("/clients/new", assistant="claude")).text("callbacks") == " ".join(allowed)


async def test_the_manuals_settings_let_every_assistant_in(server, owner):
    manual = (Path(__file__).parents[3] / "docs" / "connecting.md").read_text()
    server.configure(**tomllib.loads(manual.split("```toml")[1].split("```")[0]))
    hindered = {key: said for key in RECIPES if (said := await obstacles(owner, key))}
    assert list(hindered) == ["cursor"]
    assert hindered["cursor"].startswith("In the way of Cursor Cursor registers itself")
