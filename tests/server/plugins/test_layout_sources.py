"""A plug-in's place for layouts, as callers meet it."""

import pytest

from server import api
from server.errors import OperatorError
from server.plugins.tools import Mistake
from tests.support import cms
from tests.support.layouts import node, without_ids, words

PAGE = api.Route("GET", "cmsPage/{id}", "Magento_Cms::page")
SAVE = api.Route("PUT", "cmsPage/{id}", "Magento_Cms::save")
SEE, EDIT = "Acme_Teasers::see", "Acme_Teasers::edit"


class Teasers(api.LayoutSource):
    """Kept in a page's keywords, for want of an extension."""

    name, record = "teaser", "its page's id"
    read_right, write_right = SEE, EDIT
    read_routes, write_routes = (PAGE,), (SAVE,)

    async def load(self, store, record, view):
        page = await store.get(PAGE(record))
        return api.StoredLayout(key=record, label="a teaser", markup=page["meta_keywords"], record=page)

    async def plan(self, store, stored, view, markup):
        request = SAVE(stored.key, body={"page": stored.record | {"meta_keywords": markup}})
        steps = [api.Step(does="save the teaser", request=request)]
        return api.Plan(summary="Save", entities=[f"teaser {stored.key}"], steps=steps)


class InsteadOfPages(Teasers):
    name = "page"


async def test_a_source_is_added_or_replaces_ours(plugin, server, shop):
    plugin.layout_source(Teasers())
    plugin.layout_source(InsteadOfPages(), replaces=True)
    server.configure()
    page = await cms.add(shop, "page", meta_keywords="Old ")
    at, tree = {"source": "teaser", "record": page["id"]}, [node("row", words("New"))]
    editor, reader = await server.assistant(resources=[SEE, EDIT]), await server.assistant(resources=[SEE])

    schema = (await editor.at("profile=all").tools())["pagebuilder_read_layout"]["inputSchema"]
    assert schema["properties"]["source"]["enum"] == ["page", "block", "category", "product", "teaser"]
    assert EDIT in await reader.refusal("pagebuilder_write_layout", **at, layout=tree)

    outcome = await editor.apply("pagebuilder_write_layout", **at, layout=tree)
    found = await reader.call("pagebuilder_read_layout", **at | {"source": "page"})
    assert (without_ids(found["layout"]), found["shown_in"]) == (tree, ["default", "de", "eu_en"])

    await editor.undo(outcome)
    assert (await shop.get("cmsPage/{}", page["id"]))["meta_keywords"] == "Old "


async def test_mistakes_in_a_source_stop_the_start(plugin, server):
    with pytest.raises(Mistake, match="an instance of LayoutSource"):
        plugin.layout_source(Teasers)
    with pytest.raises(Mistake, match="needs a right"):
        plugin.layout_source(type("Open", (Teasers,), {"write_right": ""})())
    plugin.layout_source(InsteadOfPages())
    with pytest.raises(OperatorError, match="the layout source page is built in"):
        server.configure()
