import pytest

from server.magento.errors import NotFound, Refused
from server.magento.routes.companion import urls
from tests.support.content import add_redirect, visit
from tests.support.shop import unique

pytestmark = pytest.mark.companion


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def old(store, shop):
    """A free path. Redirects from any path that begins with it are removed afterwards."""
    path = unique("zt-")
    yield path
    for each in [] if store.demo else await shop.search("storehand/url-rewrites", entity_type="custom"):
        if each["request_path"].startswith(path):
            await store.send(urls.DELETE_REDIRECT(each["id"]))


async def outcome_at(assistant, url):
    return (await assistant.call("search_url_rewrites", url=url))["outcome"]


async def storefront_answers(store, path, status, location=None):
    """The demo store has no pages."""
    if not store.demo:
        answer = await visit(store, path)
        assert (answer.status_code, answer.headers.get("location")) == (status, location)


@pytest.mark.live
async def test_a_redirect_answers_until_it_is_deleted(assistant, store, old):
    home, path = f"{store.url.rstrip('/')}/", f"{old}/gr%C3%BCn.html"
    assert "no page (404)" in await outcome_at(assistant, home + path)
    await storefront_answers(store, path, 404)

    arguments = {"old_url": home + path, "new_url": f"{home}about-us", "description": "Leaflet"}
    made = await assistant.apply("create_redirect", **arguments)
    await storefront_answers(store, f"{path}?from=mail", 301, f"{home}about-us?from=mail")
    found = await assistant.call("search_url_rewrites", url=home + path)
    assert found["items"] == [
        {
            "rewrite_id": made["result"]["rewrite_id"],
            "store": "default",
            "path": f"{old}/grün.html",
            "target": "about-us",
            "redirect": 301,
            "kind": "custom",
            "description": "Leaflet",
        }
    ]
    assert "redirects (301) to about-us, which is the CMS page" in found["outcome"]
    assert (await assistant.call("create_redirect", **arguments))["status"] == "unchanged"
    assert "delete_redirect first" in await assistant.refusal("create_redirect", **arguments, permanent=False)

    deleted = await assistant.apply("delete_redirect", rewrite_id=made["result"]["rewrite_id"])
    await storefront_answers(store, path, 404)
    await assistant.undo(deleted)
    await storefront_answers(store, path, 301, f"{home}about-us")
    await assistant.undo(made)
    assert (await assistant.call("search_url_rewrites", text=old))["total_count"] == 0

    await assistant.apply("create_redirect", old_url=home + old, new_url="/", permanent=False)
    await storefront_answers(store, old, 302, home)


@pytest.mark.live
async def test_what_would_break_a_page_or_lead_nowhere_is_refused(assistant, store, shelves, old):
    closed = await shelves.category(name=f"{old}-closed", is_active=False)
    await add_redirect(store, f"{old}-back", f"{old}/")

    for old_url, new_url, why in (
        ("about-us", "contact", "is a live page"),
        ("About-Us/", "contact", "is a live page"),
        ("checkout/cart", "contact", "one of Magento's own pages"),
        ("rest/V1/products", "contact", "Magento reserves"),
        ("media/old.pdf", "contact", "address of a file"),
        (f"{old}-closed.html", "contact", f"the category {closed}, which is disabled"),
        ("/", "contact", "home page"),
        (f"{old}?page=2", "contact", "by path alone"),
        (f"{old}/../x", "contact", "plain path"),
        (f"https://elsewhere.example/{old}", "contact", "not an address of this store"),
        (old, old.upper(), "loop"),
        (old, f"{old}-back", "loop"),
        (old, "no-such-page", "allow_missing_target"),
        (old, f"{old}-closed.html", "disabled or hidden"),
        (old, "https://elsewhere.example/", "set `external`"),
        (old, "javascript:alert(1)", "http or https"),
        (old, "https://shop.example@elsewhere.example/", "without a user name"),
    ):
        assert why in await assistant.refusal(
            "create_redirect", old_url=old_url, new_url=new_url, store="default"
        )
    assert "belongs to the CMS page" in await assistant.refusal(
        "delete_redirect", old_url="about-us", store="default"
    )
    assert "no such redirect" in await assistant.refusal("delete_redirect", old_url=old, store="default")
    assert "Give `url`" in await assistant.refusal("search_url_rewrites", store="default")


@pytest.mark.live
async def test_chains_and_unchecked_targets_are_called_out(assistant, store, shop, old):
    await add_redirect(store, f"{old}-first", old)
    await add_redirect(store, f"{old}-last")
    product, *_ = (await assistant.call("search_url_rewrites", sku=shop.sku, store="default"))["items"]

    async def warnings(new_url, **more):
        preview = await assistant.preview(
            "create_redirect", old_url=old, new_url=new_url, store="default", **more
        )
        return " ".join(preview["warnings"])

    assert await warnings(product["path"]) == (
        f"This makes a chain for what already redirects to /{old}: /{old}-first."
    )
    assert "point straight at about-us" in await warnings(f"{old}-last")
    assert "no page (404)" in await warnings("blog/soon", allow_missing_target=True)
    assert "leave the store for https://else" in await warnings("HTTPS://elsewhere.example/", external=True)

    await add_redirect(store, old)
    preview = await assistant.preview("delete_redirect", old_url=f"/{old}/", store="default")
    assert preview["warnings"] == [f"These redirect to /{old}, and would end there: /{old}-first."]

    twin = await add_redirect(store, f"{old}/")
    deleted = await assistant.apply("delete_redirect", rewrite_id=twin)
    assert f"The rewrite of /{old} stays, and will answer this path too." in deleted["warnings"]
    await assistant.undo(deleted)
    assert (await assistant.call("search_url_rewrites", url=old, store="default"))["total_count"] == 2


@pytest.mark.live
async def test_the_module_guards_rewrites_itself(store, shop, old):
    await add_redirect(store, f"{old}-back", old)
    for more, why in (
        ({"request_path": "about-us"}, "already exists"),
        ({"target_path": f"{old}-back"}, "loop"),
        ({"target_path": f"{old}/"}, "loop"),
        ({"target_path": "contact\r\nSet-Cookie: a=b"}, "one line"),
        ({"request_path": "x" * 256}, "255"),
        ({"request_path": "a//b"}, "consecutive slashes"),
        ({"redirect_type": 0}, "301 or 302"),
        ({"store_id": 0}, "no store view"),
    ):
        with pytest.raises(Refused, match=why):
            await add_redirect(store, old, **more)
    assert await shop.search("storehand/url-rewrites", request_path=old) == []

    generated, *_ = await shop.search("storehand/url-rewrites", request_path="about-us")
    with pytest.raises(Refused, match="not a custom redirect"):
        await store.send(urls.DELETE_REDIRECT(generated["id"]))
    with pytest.raises(NotFound):
        await store.send(urls.DELETE_REDIRECT(999_999))
    with pytest.raises(Refused, match="no filter"):
        await shop.search("storehand/url-rewrites", **{"1) OR (1": 1})
    assert await shop.search("storehand/url-rewrites", request_path="?' OR 1 -- :a") == []


async def test_a_url_names_its_view(assistant, demo):
    german, irish = "https://de.fernhollow.example/", "https://eu.fernhollow.example/"
    made = await assistant.apply(
        "create_redirect", old_url="www.de.fernhollow.example/alt", new_url=f"{irish}returns"
    )
    assert made["summary"] == f"Redirect /alt to {irish}returns in the view de"
    assert "which is the CMS page 4" in await outcome_at(assistant, f"{german}alt")

    for arguments, why in (
        ({"old_url": "alt", "new_url": "home"}, "Give `store` as one of: default, de, eu_en"),
        ({"old_url": f"{german}x", "new_url": "home", "store": "eu_en"}, "not an address of the view eu_en"),
        ({"old_url": f"{german}x", "new_url": "returns"}, "no page (404)"),
    ):
        assert why in await assistant.refusal("create_redirect", **arguments)

    # The admin panel lets one be made.
    demo.shop.companion["redirects"][2]["target_path"] = "our-story"
    assert not (await assistant.apply("delete_redirect", rewrite_id=2))["undoable"]
