"""Tools, abilities, sources, exposure rules and routes of a plug-in, as callers meet them."""

from typing import Annotated

import pytest

from server import api, app
from server.access import admins
from tests.server.console.harness import PASSWORD, Applicant, Visitor
from tests.support.mcp import NoSuchTool

USE, SEE = "Acme_Shop::use", "Acme_Shop::see"


class Word(api.Result):
    word: str
    who: Annotated[str, api.Personal("name")] = "Demo Buyer"


def saying(word):
    async def say(store: api.StoreReader, args: api.Args) -> Word:
        """Say a word about gooseberries."""
        return Word(word=word)

    return say


async def test_tools_abilities_and_sources_meet_the_same_rules_as_ours(plugin, server):
    raw = next(name for name, each in server.runtime.unlisted.items() if not each.denied_because)
    tools = plugin.tools("sales")
    tools.read("Listed", right=USE, name="say_listed", everyday=True)(saying("listed"))
    tools.read("Mine", right=USE, name="get_order", replaces=True)(saying("replaced"))
    tools.read("Dotted", right=[USE, SEE], name="acme.words.get")(saying("dotted"))
    tools.read("Over a raw one", right=USE, name=raw)(saying("first"))
    tools.read("On the deny-list", right=USE, name="integration.words.get")(saying("denied"))

    @plugin.source("views")
    def one_for_each_view(tools, model):
        for view in model.views:
            tools.read(view.name, right=USE, name=f"acme.{view.code}.get")(saying(view.locale))

    plugin.exposure_rule(lambda tool: "we never do" if tool.name == "cancel_order" and tool.writes else None)
    server.configure()
    owner = await server.assistant()

    listed = await owner.tools()
    assert (listed["say_listed"]["title"], listed["get_order"]["title"]) == ("Listed", "Mine")
    assert not {"acme.words.get", "cancel_order"} & (await owner.at("profile=all").tools()).keys()
    found = await owner.call("discover_abilities", query="gooseberries", area="views")
    assert "acme.default.get" in [each["name"] for each in found["items"]]
    words = {"get_order": "replaced", "acme.words.get": "dotted", raw: "first", "acme.default.get": "en_US"}
    for name, word in words.items():
        assert (await owner.call("read_ability", name=name))["word"] == word
    assert "Unknown tool" in await owner.refusal("read_ability", name="integration.words.get")
    assert (
        server.runtime.abilities["cancel_order"].denied_because == "the plug-in acme denies it: we never do"
    )
    assert "say_listed" not in app.catalogue()

    limited = await server.assistant(grants=["read"], resources=[USE])
    assert (await limited.call("say_listed"))["who"].startswith("[name:")
    with pytest.raises(NoSuchTool):
        await limited.call("acme.words.get")


async def test_a_new_area_has_a_grant_on_the_review_screen_and_in_approval_rules(plugin, server, db):
    async def nothing(store, sent):
        return api.Observed()

    @plugin.tools("loyalty").write("Give points", right=USE, read_back=nothing, name="acme.points.give")
    async def give(store: api.StoreReader, args: api.Args) -> api.Plan:
        """Give points."""
        return api.Plan(summary="Nothing to give", entities=[])

    server.configure(approval_rules=[{"areas": ["loyalty"]}, {"tools": ["acme.points.give"]}])
    await admins.add_admin(db, server.runtime.oauth, "ada", PASSWORD, "owner")
    server.http.follow_redirects, server.http.base_url = True, server.url
    applicant = await Applicant(server.http).begin()
    server.http.base_url = server.console_url
    await (visitor := Visitor(server.http)).sign_in("ada")
    assert (await visitor.enter(applicant.code)).all("input", value="write:loyalty")

    granted = await server.assistant(grants=["read", "write:loyalty"])
    assert (await granted.call("execute_ability", name="acme.points.give"))["status"] == "unchanged"
    other = await server.assistant(grants=["read", "write:sales"])
    assert "Unknown tool" in await other.refusal("execute_ability", name="acme.points.give")


async def test_routes_on_either_listener(plugin, server, db, demo):
    server.configure(allow_dynamic_registration=True)
    assert app.built_in_paths() == {name: {*site} for name, site in app.sites(server.runtime).items()}

    @plugin.page("/acme/page", right=SEE)
    @plugin.route("GET", "/acme", listener="console")
    @plugin.route("POST", "/acme", listener="public")
    @plugin.route("GET", "/mcp", listener="public", replaces=True)
    async def answer(store, request):
        match request.query_string:
            case "crash":
                raise RuntimeError("a secret")
            case "refuse":
                raise api.ToolError("Not like that.")
            case "missing":
                await store.get(api.Route("GET", "orders/{id}", None)(999))
            case "write":
                await store.get(api.Route("POST", "orders/{id}/hold", None)(1))
        return api.Response.text(f"{request.listener} {store.model.default_view.code}")

    server.configure()
    http, public, console = server.http, server.url, server.console_url
    assert (
        (await http.post(f"{public}/acme")).text == (await http.get(f"{public}/mcp")).text == "public default"
    )
    assert (await http.get(f"{console}/acme")).text == "console default"
    assert (await http.get(f"{public}/acme")).headers["Allow"] == "POST"
    assert await (await server.assistant()).tools()  # POST /mcp is still ours
    for query, status, text in (
        ("crash", 500, "Internal error.\n"),
        ("write", 500, "Internal error.\n"),
        ("refuse", 400, "Not like that.\n"),
        ("missing", 503, "The store cannot be read just now.\n"),
    ):
        response = await http.post(f"{public}/acme?{query}")
        assert (response.status_code, response.text) == (status, text)
    assert not [each for each in demo.requests if each.path.endswith("/hold")]

    http.follow_redirects, http.base_url = True, console
    assert (await http.get("/acme/page")).url.path == "/sign-in"
    await db.execute("INSERT INTO roles (name, resources) VALUES ('clerk', '{}')")
    await admins.add_admin(db, server.runtime.oauth, "ada", PASSWORD, "clerk")
    await Visitor(http).sign_in("ada")
    assert (await http.get("/acme/page")).status_code == 403
    await db.execute("UPDATE roles SET resources = $1 WHERE name = 'clerk'", [SEE])
    assert (await http.get("/acme/page")).text == "console default"
