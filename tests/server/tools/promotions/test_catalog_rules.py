import json

import pytest

from server.magento.criteria import Criteria
from server.magento.errors import Refused
from server.magento.model import Attribute, StoreModel
from server.magento.routes.companion import catalog_rules as routes
from server.tools.promotions import nodes
from server.tools.promotions.catalog import applying, conditions, impact
from tests.support.catalog_rules import GROUP, CatalogRules, condition, group, new_rule
from tests.support.shop import unique

pytestmark = pytest.mark.companion
live = pytest.mark.live
CREATE, UPDATE, DELETE = (f"{verb}_catalog_price_rule" for verb in ("create", "update", "delete"))
GET, APPLY = "get_catalog_price_rule", "apply_catalog_price_rules"
STORE_WIDE, DEEP = "a store-wide discount", "a price cut of over 50%"


@pytest.fixture
async def rules(shop):
    rules = CatalogRules(shop)
    yield rules
    if not shop.store.demo:
        await rules.clear()


def sale(**arguments):
    return {"name": unique("Zt sale "), "active": True} | arguments


def said(preview):
    return " ".join([*preview.get("effects", ()), *preview.get("warnings", ())])


@live
async def test_the_storefront_follows_a_rule_its_edit_and_their_undoing(assistant, rules):
    async def prices():
        await assistant.apply(APPLY, now=True)
        return [await rules.on_the_storefront(sku) for sku in (rules.bag, rules.top)]

    bag, top = await prices()
    made = await assistant.apply(CREATE, **sale(percent_off=25, conditions={"sku": [rules.bag, rules.top]}))
    rule = made["result"]["rule_id"]
    assert f"{rules.bag} from {bag:.2f} to {bag * 0.75:.2f}" in said(made)
    assert "Shoppers see it when Magento's cron has rebuilt the rule index" in said(made)
    assert await rules.on_the_storefront(rules.bag) == bag
    assert "not up to date" in " ".join((await assistant.call(GET, rule=rule))["notes"])
    assert await prices() == [bag * 0.75, top * 0.75]  # the parent's SKU reaches its variants

    edit = await assistant.apply(UPDATE, rule=rule, fixed_price=9, conditions={"sku": rules.top})
    assert f"{rules.variant} from {top * 0.75:.2f} to 9.00" in said(edit)
    assert await prices() == [bag, 9]
    await assistant.undo(edit)
    assert await prices() == [bag * 0.75, top * 0.75]

    undone = await assistant.undo(made)
    assert f"{rules.bag} from {bag * 0.75:.2f} to {bag:.2f}" in said(undone)
    assert await prices() == [bag, top]


@live
async def test_each_kind_of_condition_matches_what_the_products_hold(assistant, rules, shop, server):
    model, demo = server.runtime.model, shop.store.demo
    if demo:
        products = await shop.search("products")
    else:
        bags = next(key for key, name in model.attribute_sets.items() if name == "Bag")
        products = await shop.search("products", attribute_set_id=bags)
    bag = next(each for each in products if each["sku"] == rules.bag)
    kin = [
        each for each in products if each["attribute_set_id"] == bag["attribute_set_id"] and each.get("price")
    ]
    kin = [each for each in kin if each["type_id"] == "simple" and each["visibility"] != 1]
    nylon = next(key for key, label in model.attributes["material"].options.items() if label == "Nylon")

    def values(product, code):
        value = next((a["value"] for a in product["custom_attributes"] if a["attribute_code"] == code), [])
        return value.split(",") if isinstance(value, str) else value

    category = values(bag, "category_ids")[-1]
    set_name, skus = model.attribute_sets[bag["attribute_set_id"]], [each["sku"] for each in kin]
    with_nylon = [each for each in kin if nylon in values(each, "material")]
    assert any(len(values(each, "material")) > 1 for each in with_nylon)
    for form, words, expected in (
        ({"attribute_set": set_name}, f"the attribute set is {set_name}", kin),
        ({"material": "Nylon"}, "Material contains Nylon", with_nylon),
        (
            {"not_material": "Nylon"},
            "Material does not contain Nylon",
            [each for each in kin if values(each, "material") and each not in with_nylon],
        ),
        (
            {"category": category},
            "the category is ",
            [e for e in kin if category in values(e, "category_ids")],
        ),
        ({"not_sku": rules.bag}, f"the SKU is not {rules.bag}", kin[1:]),
    ):
        preview = await assistant.preview(CREATE, **sale(percent_off=5, conditions=form | {"sku": skus}))
        assert words in next(each["after"] for each in preview["changes"] if each["field"] == "conditions")
        assert f"It matches {len(expected)} of " in said(preview), form

    variants = len(await shop.get("configurable-products/{}/children", rules.top))
    excluding = {"sku": [rules.bag, rules.top], "not_sku": rules.top}
    assert "It matches 1 of " in said(
        await assistant.preview(CREATE, **sale(percent_off=5, conditions=excluding))
    )
    leaking = {"sku": rules.top, "not_sku": rules.variant}
    leak = said(await assistant.preview(CREATE, **sale(percent_off=5, conditions=leaking)))
    assert f"It matches {variants} of " in leak
    assert f"Despite `not_sku`, it covers {rules.variant}:" in leak


@live
async def test_conditions_without_a_key_outlast_edits_and_a_deletion(assistant, rules):
    # Magento's own save would drop the setting, and the space after the comma.
    odd = [
        group(condition("price", ">=", "10.5"), condition("name", "{}", "Bag, big"), aggregator="any"),
        condition("sku", "{}", "-", an_extensions_setting="kept"),
    ]
    name = unique("Zt sale ")
    rule = await rules.add(*odd, name=name)
    [original] = await rules.stored(name=name)
    shown = await assistant.call(GET, rule=name)
    assert (shown["keys"], shown["status"]) == (["other"], "inactive")
    assert "Price is at least 10.5 or " in shown["conditions"]

    await assistant.apply(UPDATE, rule=rule, priority=3, description="Soon", first_day="2098-01-01")
    edit = await assistant.apply(UPDATE, rule=rule, conditions={"not_sku": rules.bag})
    assert "this stays and must hold too" in said(edit)
    [edited] = await rules.stored(name=name)
    assert json.loads(edited["conditions_serialized"])["conditions"][:2] == odd
    await assistant.undo(edit)
    await assistant.apply(UPDATE, rule=rule, priority=0, description=None, first_day=None)
    assert await rules.stored(name=name) == [original]

    again = await assistant.undo(await assistant.apply(DELETE, rule=name))
    assert await rules.stored(name=name) == [original | {"rule_id": again["result"]["rule_id"]}]
    [row] = (await assistant.call("search_catalog_price_rules", name=name, status="inactive"))["items"]
    assert (row["discount"], row["conditions"]) == ("10% off", shown["conditions"])
    assert not (await assistant.call("search_catalog_price_rules", name=name, status="live"))["items"]


@live
async def test_the_preview_stacks_rules_as_the_index_does(assistant, rules):
    price, only_the_bag = await rules.on_the_storefront(rules.bag), {"sku": rules.bag}
    other = await rules.add(condition("sku", "==", rules.bag), is_active=True, sort_order=5)
    await rules.add(condition("sku", "==", rules.top), is_active=True)
    for arguments, meeting, outcome in (
        ({"priority": 5}, "this discount is given on top of", price * 0.9 - 2),
        ({"priority": 1}, "this discount is followed by that of", (price - 2) * 0.9),
        ({"stop_further_rules": True}, "this rule comes first and stops", price - 2),
    ):
        new = sale(amount_off_each=2, conditions=only_the_bag, **arguments)
        text = said(await assistant.preview(CREATE, **new))
        assert f"On 1 of its products, {meeting} " in text
        assert (text.count("of its products,"), f"(id {other})" in text) == (1, True)
        assert f"{rules.bag} from {price * 0.9:.2f} to {outcome:.2f}" in text
    await assistant.apply(CREATE, **sale(amount_off_each=2, conditions=only_the_bag, priority=5))
    await rules.reindex()
    assert await rules.on_the_storefront(rules.bag) == pytest.approx(price * 0.9 - 2)

    await assistant.apply(UPDATE, rule=other, stop_further_rules=True)
    text = said(await assistant.preview(CREATE, **sale(percent_off=5, conditions=only_the_bag, priority=9)))
    assert "this rule is stopped by the earlier" in text
    assert f"{rules.bag} stays at {price * 0.9:.2f}" in text


@live
async def test_which_changes_need_an_approval(server, assistant, rules):
    server.configure(default_approvals=["store_wide_discount", "price_cut"])
    price, bag = await rules.on_the_storefront(rules.bag), {"conditions": {"sku": rules.bag}}
    for arguments, reasons in (
        ({"percent_off": 5}, [STORE_WIDE]),
        ({"percent_off": 5, "conditions": {"not_sku": rules.bag}}, [STORE_WIDE]),
        ({"percent_off": 5, "conditions": {"category": "2"}}, [STORE_WIDE]),
        ({"percent_off": 90, "active": False}, None),
        ({"percent_of_price": 60, **bag}, None),
        ({"percent_of_price": 40, **bag}, [DEEP]),
        ({"amount_off_each": price / 2, **bag}, None),
        ({"amount_off_each": price / 2 + 1, **bag}, [DEEP]),
        ({"fixed_price": price / 2 - 1, **bag}, [DEEP]),
    ):
        assert (await assistant.preview(CREATE, **sale(**arguments))).get("needs_approval") == reasons, (
            arguments
        )

    deep = {"simple_action": "to_percent", "discount_amount": 30}
    rule = await rules.add(condition("sku", "==", rules.bag), is_active=True, **deep)
    for edits, reasons in (
        ({"percent_of_price": 35}, None),
        ({"percent_of_price": 25}, [DEEP]),
        ({"active": False}, None),
        ({"conditions": None}, [STORE_WIDE, DEEP]),
    ):
        needed = (await assistant.preview(UPDATE, rule=rule, **edits)).get("needs_approval")
        assert sorted(needed or ()) == sorted(reasons or ()), edits


@live
async def test_refusals_name_the_next_step(assistant, rules):
    taken = unique("Zt sale ")
    await rules.add(name=taken)
    for arguments, sentence in (
        ({"conditions": {"url_key": "x"}}, "Set its 'Use for Promo Rule Conditions' to Yes"),
        ({"conditions": {"min_subtotal": "50"}}, "Use create_cart_price_rule"),
        ({"conditions": {"attribute_set": "Nope"}}, "No attribute set 'Nope'"),
        ({"conditions": {"color": "Blak"}}, "Did you mean 'Black'"),
        ({"fixed_price": 5}, "only one of percent_off and fixed_price"),
        ({"percent_off": None}, "Give a discount"),
        ({"first_day": "2098-02-01", "last_day": "2098-01-01"}, "before it begins"),
        ({"name": taken}, "Choose another name"),
        ({"restore": {}}, "only an undo gives this argument"),
    ):
        assert sentence in await assistant.refusal(CREATE, **sale(percent_off=5) | arguments)
    assert "search_catalog_price_rules lists them" in await assistant.refusal(GET, rule="999999")


@live
async def test_the_module_refuses_what_would_break_the_indexer_or_load_a_class(rules):
    rule = await rules.add()
    before = await rules.stored()
    cart_condition = "Magento\\SalesRule\\Model\\Rule\\Condition\\Address"
    for fields, sentence in (
        (
            new_rule(group(group({"type": "Magento\\Framework\\App\\Cache"}))),
            "is not a condition that this store",
        ),
        (new_rule(group({"type": cart_condition})), "is not a condition that this store"),
        (new_rule(group("text")), "is not a condition that this store"),
        (new_rule({"type": cart_condition}), "at the root"),
        (new_rule(group(), conditions_serialized="{"), "must be JSON"),
        (new_rule(group({"type": GROUP, "aggregator": "some", "value": "1"})), "needs the aggregator"),
        (new_rule(group(condition("no_such_code", "==", "1"))), "an existing attribute"),
        (new_rule(group(condition("sku", "~", "1"))), "an operator"),
        (new_rule(group(), discount_amount=101), "between 0 and 100"),
        (new_rule(group(), simple_action="free"), "Unknown action"),
        (new_rule(group(), to_date="2026-02-30"), "is not a date"),
        (new_rule(group(), customer_group_ids=[]), "specify Customer Groups"),
        (new_rule(group(), customer_group_ids=[9999]), "No such entity"),
    ):
        body = {"rule": fields}
        for request in (
            routes.CREATE_RULE(body=body),
            routes.SAVE_RULE(rule, body=body),
            routes.IMPACT(body=body),
        ):
            with pytest.raises(Refused, match=sentence):
                await rules.send(request)
    with pytest.raises(Refused, match="Filter and sort only by"):
        await rules.send(routes.RULES(query=Criteria().where("nope", 1).query(1)))
    assert await rules.stored() == before


async def test_a_condition_whose_module_is_gone_is_kept_but_cannot_be_put_back(assistant, demo):
    [stored] = demo.shop.companion["catalog_rules"]
    orphan = {"type": "Acme\\Stock\\Condition", "value": "7"}
    stored["conditions_serialized"] = json.dumps(group(orphan))
    rule = stored["rule_id"]
    assert "no longer offers" in (await assistant.call(GET, rule=rule))["notes"][-1]
    await assistant.apply(UPDATE, rule=rule, conditions={"sku": "PK-100"})
    assert json.loads(stored["conditions_serialized"])["conditions"][0] == orphan
    for tool, arguments in ((UPDATE, {"conditions": {"other": None}}), (DELETE, {})):
        assert "Acme" in (await assistant.preview(tool, rule=rule, **arguments))["why_not_undoable"]


async def test_cron_brings_a_rule_to_the_demo_storefront(assistant, rules, demo):
    await assistant.apply(CREATE, **sale(percent_off=50, conditions={"sku": rules.bag}))
    assert await rules.on_the_storefront(rules.bag) == 22
    demo.shop.companion["catalog_rule_index"]["updated_at"] = "2020-01-01 00:00:00"
    assert await rules.on_the_storefront(rules.bag) == 11


def test_options_that_magento_would_mistake_for_one_another_are_named():
    options = {"3": "Wool", "13": "Silk", "4": "Hemp"}
    fabric = Attribute(id=1, code="fabric", label="Fabric", input="multiselect", options=options)
    tree = nodes.group(nodes.ITEM_GROUP, [nodes.comparison(nodes.ITEM_TEST, "fabric", "{}", ["3"])])
    rule = {nodes.ITEM_TREE: tree, "website_ids": []}
    [warning] = conditions.warnings(rule, StoreModel(attributes={"fabric": fabric}))
    assert warning.endswith("`fabric` also takes in Silk.")


def test_what_stands_between_a_rule_and_shoppers():
    index = {"status": "invalid", "product_count": 10, "most_products_at_once": 10}
    assert applying.obstacles(index | {"seconds_since_cron": 70}) == []
    assert "`now: true`" in applying.obstacles(index | {"seconds_since_cron": 4000})[0]
    assert applying.obstacles(index | {"product_count": 11})[0].endswith("prices wait for that.")
    counts = {"match_count": 5000, "examined_count": 10_000, "catalog_count": 80_000}
    assert impact.coverage(counts).startswith("It matches at least 5,000 of 80,000 products")
