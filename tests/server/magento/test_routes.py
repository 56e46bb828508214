import csv
import importlib
import pkgutil

import pytest

from server import app
from server.errors import ToolError
from server.magento import routes
from server.magento.request import Route, route_key
from server.magento.routes import catalog, store
from server.tools.extensions import known_extensions
from tests.support.shared import shared_file


def declared_routes():
    modules = (
        importlib.import_module(m.name) for m in pkgutil.walk_packages(routes.__path__, f"{routes.__name__}.")
    )
    found = {each for module in modules for each in vars(module).values() if isinstance(each, Route)}
    used = {route for tool in app.catalogue().values() for route in (*tool.routes, *tool.may_use)}
    return (found | used) - {store.SCHEMA}


def table(name):
    with shared_file(name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def magentos_resources():
    rows = table("magento/routes.tsv")
    return {
        route_key(
            row["method"], "/".join("{}" if part[:1] == ":" else part for part in row["url"].split("/"))
        ): row["acl_resources"]
        for row in rows
    }


def test_each_route_exists_and_names_the_resource_that_magento_checks():
    real = magentos_resources()
    ours = {
        (route.key, route.resource or "anonymous")
        for route in declared_routes()
        if not route.is_companions and not any(each.serves(route.key) for each in known_extensions())
    }
    assert ours == {(key, real.get(key)) for key, _ in ours}


def test_no_sku_is_taken_for_a_neighbouring_route():
    real = [key.split("/") for key in magentos_resources()]
    checked = 0
    for route in (each for each in declared_routes() if "{sku}" in each.template and not each.is_companions):
        parts, place = route.key.split("/"), route.template.split("/").index("{sku}")
        for other in real:
            alike = len(other) == len(parts) and all(
                "{}" in (a, b) or a == b for a, b in zip(parts, other, strict=True)
            )
            if alike and other[place] != "{}":
                request = route(*[other[place]] * route.template.count("{"))
                assert request.path.split("/")[place] != other[place], route
                checked += 1
    assert checked


def test_tools_ask_for_the_right_that_the_admin_panel_does():
    listed = {row["tool"]: (row["area"], row["acl"]) for row in table("tools.tsv")}
    for name in ("list_stores", "search_products", "get_product", "get_stock", "get_category_tree"):
        tool = app.catalogue()[name]
        assert (tool.area, tool.right or "-") == listed[name]


@pytest.mark.parametrize(
    ("sku", "segment"),
    [
        ("A/B 1", "A%2FB%201"),
        ("A+B", "A%2BB"),
        ("Ä%20é", "%C3%84%2520%C3%A9"),
        ("a?b#{c}", "a%3Fb%23%7Bc%7D"),
        ("types", "%74ypes"),
        ("1..2", "1..2"),
    ],
)
def test_a_value_stays_one_segment(sku, segment):
    assert catalog.PRODUCT(sku).path == f"products/{segment}"


def test_a_value_cannot_lead_to_another_path():
    with pytest.raises(ValueError, match="empty value"):
        catalog.PRODUCT("")
    with pytest.raises(ToolError, match="cannot be part of a REST path"):
        catalog.PRODUCT("a/../b")


def test_a_put_takes_no_query():
    with pytest.raises(ValueError, match="must not have a query"):
        Route("PUT", "cmsPage/{id}", None)(4, query={"fields": "id"})


def test_only_a_get_or_a_marked_post_counts_as_a_read():
    kinds = [Route("GET", "a", None), Route("POST", "a", None, only_reads=True), Route("POST", "a", None)]
    assert [route().only_reads for route in kinds] == [True, True, False]
