from datetime import date, timedelta

import pytest

from server.tools.products.specials import today_in


def changed(outcome):
    return {each["field"]: (each.get("before"), each.get("after")) for each in outcome["changes"]}


def custom(**values):
    return [{"attribute_code": code, "value": value} for code, value in values.items()]


@pytest.fixture
def day(server):
    today = date.fromisoformat(today_in(server.runtime.model.zone()))
    return lambda offset: str(today + timedelta(days=offset))


@pytest.mark.live
async def test_an_update_touches_nothing_else_and_is_undone_exactly(assistant, merchandise, shop):
    other = await merchandise.product()
    sku = await merchandise.product(special_price="30", special_from_date="", category_ids=["4"])
    link = {"sku": sku, "link_type": "related", "linked_product_sku": other, "position": 1}
    tier = {"customer_group_id": 32000, "qty": 3, "value": 25}
    keep_empty = custom(color=None, size=None, special_from_date="")
    await merchandise.save(sku, product_links=[link], tier_prices=[tier], custom_attributes=keep_empty)
    before = await merchandise.read(sku)
    assert before["product_links"]
    assert before["tier_prices"]
    assert before["custom_attributes"].keys().isdisjoint({"color", "special_from_date"})

    attributes = {"material": ["wool", "Nylon"], "Meta_Title": "Warm"}
    outcome = await assistant.apply(
        "update_product", sku=sku.upper(), price=44, weight=1.5, attributes=attributes
    )
    assert changed(outcome) == {
        "price": ("40.00", "44.00"),
        "weight": (None, 1.5),
        "material": (None, ["Nylon", "Wool"]),
        "meta_title": (None, "Warm"),
    }
    assert outcome["warnings"] == ["Its special price of 30.00 stays, so shoppers pay that on its days."]
    after = await merchandise.read(sku)
    held, was = after["custom_attributes"], before["custom_attributes"]
    assert {code for code in held | was if held.get(code) != was.get(code)} == changed(outcome).keys()
    assert {name for name in after if after[name] != before.get(name)} == {
        "price",
        "weight",
        "custom_attributes",
    }
    again = await assistant.call(
        "update_product", sku=sku, price="44.00", attributes={"material": ["Nylon", "Wool"]}
    )
    assert again["status"] == "unchanged"

    await assistant.undo(outcome)
    assert await merchandise.read(sku) == before


@pytest.mark.live
async def test_the_undo_of_an_override_restores_inheritance(assistant, merchandise):
    sku = await merchandise.product(meta_title="Everywhere")
    view = {"sku": sku, "store": "default"}
    outcome = await assistant.apply(
        "update_product", **view, name="Here", attributes={"meta_title": "Only here"}
    )
    assert "inferred" in outcome["warnings"][0]
    shown = await assistant.call("get_product", **view)
    assert shown["name"] == "Here"
    assert shown["overrides"]["defaults"] == {"name": f"Name {sku}", "meta_title": "Everywhere"}
    assert "overrides" not in await assistant.call("get_product", sku=sku)

    preview = await assistant.preview("update_product", sku=sku, name="New")
    assert "default (name)" in preview["warnings"][0]

    following = await assistant.apply("update_product", **view, use_default=["name"])
    assert changed(following) == {"name": ("Here", f"Name {sku}")}
    await assistant.undo(following)
    assert (await merchandise.held(sku, "default"))["name"] == "Here"

    await assistant.undo(outcome)
    later = {"name": "New", "status": "disabled", "attributes": {"meta_title": "Later", "size": "M"}}
    await assistant.apply("update_product", sku=sku, **later)
    assert await merchandise.held(sku, "default") == await merchandise.held(sku)


@pytest.mark.live
async def test_a_save_in_a_view_does_not_start_a_future_sale(assistant, merchandise, day):
    sku = await merchandise.product()
    sale = await assistant.apply(
        "update_product", sku=sku, special_price=30, special_from=day(5), special_to=day(7)
    )
    assert sale["effects"] == [
        f"The special price, 30.00, applies from {day(5)}, until the end of {day(7)} (America/Chicago)."
    ]
    renamed = await assistant.apply("update_product", sku=sku, store="default", name="Here")
    assert "first day" in renamed["effects"][-1]
    assert (await merchandise.held(sku, "default"))["special_from_date"] == f"{day(5)} 00:00:00"

    # The copy that the save left shows once the default moves, and can be brought into line.
    moved = await assistant.apply("update_product", sku=sku, special_from=day(6))
    assert "default (special_from)" in moved["notes"][0]
    await assistant.apply("update_product", sku=sku, store="default", use_default=["special_from"])
    assert (await merchandise.held(sku, "default"))["special_from_date"] == f"{day(6)} 00:00:00"


@pytest.mark.live
async def test_old_url_keys_redirect_and_a_views_key_can_inherit_again(assistant, merchandise):
    sku, other = await merchandise.product(), await merchandise.product()
    first, second, own = (await merchandise.held(sku))["url_key"], merchandise.sku("b"), merchandise.sku("c")
    taken = (await merchandise.held(other))["url_key"]
    assert f"in use by {other}" in await assistant.refusal("update_product", sku=sku, url_key=taken)

    outcome = await assistant.apply("update_product", sku=sku, url_key=second)
    assert outcome["effects"] == [f"Its old address, {first}, redirects to the new one (301)."]
    assert await merchandise.leads_to(first) == second

    await assistant.apply("update_product", sku=sku, store="default", name="Own name", url_key=own)
    assert await merchandise.leads_to(second) == own
    await assistant.apply("update_product", sku=sku, store="default", use_default=["url_key"])
    assert await merchandise.leads_to(own) == second

    await assistant.undo(outcome)
    held = await merchandise.held(sku, "default")
    assert (held["url_key"], held["name"], await merchandise.leads_to(second)) == (first, "Own name", first)


async def test_a_website_wide_value_names_the_other_views(assistant, merchandise):
    outcome = await assistant.apply("update_product", sku="PK-100", store="de", status="disabled")
    assert "The whole website shares status, so eu_en will change too." in outcome["effects"]
    statuses = [(await merchandise.held("PK-100", scope))["status"] for scope in ("all", "default", "eu_en")]
    assert statuses == ["1", "1", "2"]

    # Asking for the default's own value removes the override, rather than hide a copy of it.
    outcome = await assistant.apply("update_product", sku="PK-100", store="de", status="enabled")
    assert "de follows the default again for status." in outcome["effects"]
    await assistant.apply("update_product", sku="PK-100", status="disabled")
    assert (await merchandise.held("PK-100", "de"))["status"] == "2"


async def test_a_new_special_price_drops_the_days_of_one_that_is_over(assistant, day):
    over = await assistant.apply("update_product", sku="TL-420", special_price=60)
    assert {field: after for field, (_, after) in changed(over).items()} == {
        "special_price": "60.00",
        "special_from": None,
        "special_to": None,
    }
    await assistant.undo(over)
    running = await assistant.preview("update_product", sku="SH-210", special_price=50)
    assert list(changed(running)) == ["special_price"]
    ended = await assistant.apply("update_product", sku="SH-210", clear=["special_price"])
    assert set(changed(ended)) == {"special_price", "special_from", "special_to"}
    await assistant.apply("update_product", sku="PK-100", special_price=100, special_to=day(0))


async def test_what_is_refused(assistant, demo, day):
    before = demo.fingerprint()
    for arguments, cause in [
        ({}, "at least one field"),
        ({"sku": "PK-999", "name": "A"}, "No product has the SKU 'PK-999'"),
        ({"attributes": {"colour": "Moss"}}, "Did you mean 'color'"),
        ({"attributes": {"color": "Mos"}}, "Did you mean 'Moss'"),
        ({"attributes": {"color": "11"}}, "has no option '11'"),
        ({"attributes": {"color": ["Moss", "Rust"]}}, "takes one value"),
        ({"attributes": {"material": ["Wool", "Wol"]}}, "Did you mean 'Wool'"),
        ({"attributes": {"waterproof": "perhaps"}}, "has no option 'perhaps'"),
        ({"attributes": {"meta_title": True}}, "not a Yes/No attribute"),
        ({"attributes": {"meta_title": "x" * 256}}, "at most 255 characters"),
        ({"attributes": {"cost": "1,50"}}, "takes a number"),
        ({"attributes": {"size": "M"}}, "not in the attribute set 'Gear'"),
        ({"attributes": {"price_type": "Fixed"}}, "A simple product has no price_type"),
        ({"attributes": {"image": "/a.jpg"}}, "add_product_media"),
        ({"attributes": {"category_ids": ["3"]}}, "assign_product_to_category"),
        ({"attributes": {"has_options": "1"}}, "not a kind of attribute"),
        ({"price": 5, "attributes": {"price": "6"}}, "price is given twice"),
        ({"clear": ["name"]}, "name is required"),
        ({"use_default": ["name"]}, "give `store` too"),
        ({"store": "de", "clear": ["description"]}, "name it in use_default"),
        ({"store": "de", "price": 5}, "price is the same in all views"),
        ({"url_key": "Über uns"}, "such as 'uber-uns'"),
        ({"special_price": 999}, "must be below"),
        ({"special_to": day(3)}, "Give special_price too"),
        ({"special_price": 99, "special_to": day(-1)}, f"it is {day(0)} already"),
        ({"special_price": 99, "special_from": day(3), "special_to": day(2)}, "before it begins"),
        ({"special_price": 99, "special_to": f"{day(2)}T10:00"}, "with no time"),
        ({"sku": "JK-10", "price": 5}, "from its children"),
        ({"sku": "JK-10", "special_price": 5}, "Set its children's"),
        ({"sku": "KIT-800", "price": 5}, "dynamic"),
        ({"sku": "KIT-800", "special_price": 120}, "a percentage"),
        ({"restore": {"status": "7"}}, "only an undo"),
    ]:
        assert cause in await assistant.refusal("update_product", **{"sku": "PK-100"} | arguments), arguments
    assert demo.fingerprint() == before


async def test_rights_and_approvals_follow_the_fields(server, assistant, merchandise):
    sku = await merchandise.product()
    writer = await server.assistant(grants=["read", "write:products"])
    await writer.apply("update_product", sku=sku, name="Renamed")
    for arguments in ({"price": 39}, {"special_price": 39}, {"attributes": {"cost": 9}}):
        assert "also changes prices" in await writer.refusal("update_product", sku=sku, **arguments)
    designer = await server.assistant(resources=["Magento_Catalog::products"])
    refusal = await designer.refusal("update_product", sku=sku, attributes={"page_layout": "Empty"})
    assert "edit_product_design" in refusal

    for arguments, needs_approval in [
        ({"price": 20}, False),
        ({"price": 19}, True),
        ({"special_price": 19, "special_from": "2999-01-01"}, True),
        ({"attributes": {"description": "<p>Plain</p>"}}, False),
        ({"attributes": {"description": "<img src=x onerror=go()>"}}, True),
    ]:
        preview = await assistant.preview("update_product", sku=sku, **arguments)
        assert ("needs_approval" in preview) == needs_approval, arguments


async def test_a_website_is_joined_and_left(assistant, merchandise):
    parent, children = await merchandise.family("S", "M")
    before = await merchandise.read(parent)
    outcome = await assistant.apply("assign_product_to_website", sku=parent, website="Fernhollow Europe")
    assert changed(outcome) == {"on website europe": (False, True)}
    assert ", ".join(children) in outcome["warnings"][0]
    assert "get_stock" in outcome["warnings"][1]
    assert (await merchandise.read(parent))["extension_attributes"]["website_ids"] == [1, 2]
    assert (await assistant.call("assign_product_to_website", sku=parent, website="europe"))[
        "status"
    ] == "unchanged"
    assert "'europe'" in await assistant.refusal("assign_product_to_website", sku=parent, website="europa")
    await assistant.undo(outcome)
    assert await merchandise.read(parent) == before
    last = await assistant.preview("assign_product_to_website", sku=parent, website="base", remove=True)
    assert "on no website" in last["warnings"][0]
