import pytest

from server.magento.acting import Actor
from server.magento.errors import Refused
from server.magento.routes.companion.config import SAVE_DESIGN, SAVE_SETTING, SETTINGS
from server.magento.routes.companion.identity import STANDING
from tests.support.admin_panel import admin_panel
from tests.support.configuration import PHONE, VIEW, needs_writable, setting

pytestmark = pytest.mark.companion

LIST_MODE, PRICE = "catalog/frontend/list_mode", "carriers/flatrate/price"
COUNTRIES, LIFETIME = "carriers/flatrate/specificcountry", "web/cookie/cookie_lifetime"


@pytest.fixture
def demo_options():
    return {"orders": 0}


def changes(outcome):
    return {each["field"]: (each.get("before"), each.get("after")) for each in outcome["changes"]}


@pytest.mark.live
async def test_a_setting_is_found_by_path_section_or_words(assistant):
    [mode] = (await assistant.call("get_config", path=f"/{LIST_MODE}", store="default"))["items"]
    assert (mode["label"], mode["found_under"]) == ("List Mode", "Catalog > Storefront")
    assert (mode["value"], mode["value_label"]) == ("grid-list", "Grid (default) / List")
    assert (mode["set_at"], mode["inherited"]) == ("Magento's own default", True)
    assert mode["options"]["list"] == "List Only"

    assert (await assistant.call("get_config", words="store phone"))["items"][0]["path"] == PHONE
    first = await assistant.call("get_config", path="carriers", page_size=2)
    second = await assistant.call("get_config", path="carriers", page_size=2, cursor=first["next_cursor"])
    assert len({each["path"] for each in first["items"] + second["items"]}) == 4

    assert "give `path`, or `words`" in await assistant.refusal("get_config")
    assert "and `words`" in await assistant.refusal("get_config", path="catalog/front")
    assert "get_design_config" in await assistant.refusal("get_config", path="design/header/welcome")


@pytest.mark.live
async def test_secrets_are_neither_read_nor_written(assistant, store):
    [sender] = (await assistant.call("get_config", path="sales_email/order/copy_to"))["items"]
    assert sender["withheld_because"] == "Magento marks it as sensitive"
    listed = {
        each["path"]: each
        for each in (await store.send(SETTINGS(query={"path": "carriers/usps", "limit": "99"})))["items"]
    }
    for path in ("carriers/usps/userid", "carriers/usps/password"):
        assert listed[path]["why_withheld"]
        assert not {"current", "inherited"} & listed[path].keys()

    own = "storehand/configuration/writable_paths"
    for path in (
        own,
        own.upper(),
        f"/{own}",
        f" {own} ",
        own.replace("/", "//"),
        "admin/url/custom",
        "crypt/key",
        "smtp/general/pass",
        "sentry/general/dsn",
        "chat/general/webhook_url",
        "payment/acme/merchantkey",
    ):
        for request in (SETTINGS(query={"path": path}), saving(path, "*")):
            with pytest.raises(Refused, match="deny-list"):
                await store.send(request)
    for path, why in (
        ("carriers/usps/userid", "encrypted"),
        ("sales_email/order/copy_to", "sensitive"),
        ("customer/create_account/email_template", "not among the writable paths"),
        (PHONE.upper(), "No setting"),
        ("general/store_information/invented", "No setting"),
        ("design/head/includes", "No setting"),
    ):
        with pytest.raises(Refused, match=why):
            await store.send(saving(path, "1"))

    feed = {"header_welcome": "https://feeds.example/stock?format=csv&token=1f3a"}
    with pytest.raises(Refused, match="does not look like a secret"):
        await store.send(designing(feed))


def designing(values):
    fields = [{"name": name, "value": value} for name, value in values.items()]
    return SAVE_DESIGN(body={"scope": "default", "scope_id": 0, "fields": fields})


def saving(path, value, scope="default", scope_id=0):
    return SAVE_SETTING(body={"path": path, "value": value, "scope": scope, "scope_id": scope_id})


@pytest.mark.live
async def test_an_override_is_named_and_undo_restores_inheritance(assistant, store):
    await needs_writable(store, LIST_MODE)
    before = await setting(store, LIST_MODE, **VIEW)

    view = await assistant.apply("set_config", path=LIST_MODE, value="list only", store="default")
    assert changes(view) == {
        LIST_MODE: ("Grid (default) / List", "List Only"),
        f"{LIST_MODE} is set at": ("Magento's own default", "store view default"),
    }
    website = await assistant.apply("set_config", path=LIST_MODE, value="grid", website="base")
    assert website["effects"][0] == f"These keep their own {LIST_MODE}: store view default ('List Only')."
    assert "These caches go stale: config, block_html" in website["effects"][1]
    again = await assistant.call("set_config", path=LIST_MODE, value="grid", website="base")
    assert again["status"] == "unchanged"

    inheriting = await assistant.apply("set_config", path=LIST_MODE, inherit=True, store="default")
    assert changes(inheriting)[LIST_MODE] == ("List Only", "Grid Only")
    assert "later edit" in await assistant.refusal("undo_change", change_id=view["change_id"])
    for outcome in (inheriting, view, website):
        await assistant.undo(outcome)
    assert await setting(store, LIST_MODE, **VIEW) == before


@pytest.mark.live
async def test_values_are_checked_as_in_the_admin_panel(assistant, store):
    await needs_writable(store, LIST_MODE, PRICE, COUNTRIES, LIFETIME)

    assert "Did you mean 'Grid Only'" in await assistant.refusal(
        "set_config", path=LIST_MODE, value="Grid Onl"
    )
    assert "needs a number" in await assistant.refusal("set_config", path=PRICE, value="five")
    assert "either `value` or" in await assistant.refusal("set_config", path=PRICE)
    for request, why in (
        (saving(LIST_MODE, "tiles"), "one of its options"),
        (saving(PRICE, "4", "stores", 1), "only for the default scope or a website"),
        (saving(PRICE, "4", "websites", 99), "no scope"),
        (saving(LIFETIME, "-5"), "Invalid cookie lifetime"),  # said by its backend model
    ):
        with pytest.raises(Refused, match=why):
            await store.send(request)

    several = await assistant.apply("set_config", path=COUNTRIES, value=["Canada", "DE"])
    assert (await setting(store, COUNTRIES))["current"]["value"] == "CA,DE"
    await assistant.undo(several)
    await assistant.undo(await assistant.apply("set_config", path=LIFETIME, value=7200, website="base"))


async def test_locks_approval_and_a_value_that_could_not_be_put_back(server, assistant, demo):
    refusal = await assistant.refusal("set_config", path="web/seo/use_rewrites", value=False)
    assert refusal == "web/seo/use_rewrites cannot be changed: it is locked in app/etc/env.php."

    demo.shop.companion["config"][f"default 0 {LIST_MODE}"] = "tiles"
    preview = await assistant.preview("set_config", path=LIST_MODE, value="grid")
    assert "could not be saved again" in preview["why_not_undoable"]

    for concern, value in (("configuration", "555"), ("script", "<script>1</script>")):
        server.configure(default_approvals=[concern])
        held = await assistant.confirm(await assistant.preview("set_config", path=PHONE, value=value))
        assert held["status"] == "awaiting_approval"


@pytest.mark.live
@pytest.mark.timeout(400)
async def test_each_section_needs_its_own_resource(store):
    above = ["Magento_Backend::stores", "Magento_Backend::stores_settings", "Magento_Config::config"]
    async with admin_panel(store) as panel, store.client() as client:
        admin = await panel.add_admin(
            ["Storehand_Companion::storehand", *above, "Magento_Catalog::config_catalog"]
        )
        standing = await store.send(STANDING(f"admin-{admin.id}"))
        actor = Actor(standing["account"], standing["stamp"])

        found = await client.send(SETTINGS(query={"words": "email"}), actor)
        assert {each["path"].partition("/")[0] for each in found["items"]} == {"catalog"}
        for request in (SETTINGS(query={"path": PHONE}), saving(PHONE, "1")):
            with pytest.raises(Refused, match="Magento_Config::config_general"):
                await client.send(request, actor)
