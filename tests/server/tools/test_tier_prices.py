import pytest

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def tiers(assistant):
    async def read(sku):
        return (await assistant.call("get_tier_prices", sku=sku))["items"]

    return read


@live
async def test_set_merge_replace_and_undo(assistant, merchandise, tiers):
    sku = await merchandise.product(price=40)
    before = await merchandise.read(sku)
    five = {"customer_group": "all", "from_quantity": 5, "price": "35.50"}
    trade = {"customer_group": "Wholesale", "from_quantity": 1, "percent_off": 12.5}
    await assistant.apply("set_tier_prices", sku=sku, tiers=[five])
    await assistant.apply("set_tier_prices", sku=sku, tiers=[trade | {"customer_group": "wholesale"}])
    assert await tiers(sku) == [trade, five]
    assert (await assistant.call("set_tier_prices", sku=sku, tiers=[five]))["status"] == "unchanged"
    assert await merchandise.read(sku) | {"tier_prices": []} == before

    ten = five | {"from_quantity": 10, "price": "41.00"}
    replaced = await assistant.apply("set_tier_prices", sku=sku, tiers=[ten], replace=True)
    assert await tiers(sku) == [ten]
    assert "no effect, since the base price" in replaced["warnings"][0]
    await assistant.undo(replaced)
    assert await tiers(sku) == [trade, five]

    missed = await assistant.call("delete_tier_prices", sku=sku, tiers=[{"from_quantity": 6}])
    assert (missed["status"], "'all groups from 5'" in missed["warnings"][0]) == ("unchanged", True)


@live
async def test_it_deletes_what_magentos_own_delete_cannot_find(assistant, merchandise, shop, tiers):
    sku = await merchandise.product()
    free = {"sku": sku, "customer_group": "Retailer", "website_id": 0, "price_type": "fixed", "price": 0}
    rows = [free | {"quantity": 2}, free | {"quantity": 3}]
    await shop.send("POST", "products/tier-prices", body={"prices": rows})
    await shop.send("POST", "products/tier-prices-delete", body={"prices": rows})
    assert len(await tiers(sku)) == 2

    await assistant.apply(
        "delete_tier_prices", sku=sku, tiers=[{"from_quantity": 2, "customer_group": "Retailer"}]
    )
    assert [each["from_quantity"] for each in await tiers(sku)] == [3]
    await assistant.apply("delete_tier_prices", sku=sku, all=True)
    assert await tiers(sku) == []


@live
async def test_refusals(assistant, goods):
    tier = {"from_quantity": 2, "price": 1}
    for sku, given, words in (
        (goods.configurable, [tier], "belong to its children"),
        (goods.bundle, [tier], "only percent_off"),
        ("ZQ-B", [tier | {"website": "base"}], "the same on all websites"),
        ("ZQ-B", [tier | {"customer_group": "Wholsale"}], "Did you mean 'Wholesale'"),
        ("ZQ-B", [tier | {"percent_off": 5}], "either price or percent_off"),
        ("ZQ-B", [tier, tier | {"price": 2}], "only once"),
        ("ZQ-B", [], "use delete_tier_prices"),
        ("nope", [tier], "No product has the SKU"),
    ):
        assert words in await assistant.refusal("set_tier_prices", sku=sku, tiers=given)
    assert "either `tiers` or" in await assistant.refusal("delete_tier_prices", sku="ZQ-B")


async def test_a_deep_cut_needs_approval(server, assistant):
    server.configure(default_approvals=["price_cut"])
    for percent, needed in ((50, False), (51, True)):
        tier = {"from_quantity": 2, "percent_off": percent}
        assert (
            "needs_approval" in await assistant.preview("set_tier_prices", sku="PK-100", tiers=[tier])
        ) == needed


async def test_the_right_one_of_two_websites_goes(assistant, demo, tiers):
    demo.shop.attributes["price"]["scope"] = "website"
    tier = {"customer_group": "all", "from_quantity": 2, "price": "80.00"}
    base, europe = (tier | {"website": code} for code in ("base", "europe"))
    await assistant.apply("set_tier_prices", sku="PK-100", tiers=[base, europe])
    assert "does not allow tiers both" in await assistant.refusal(
        "set_tier_prices", sku="PK-100", tiers=[tier]
    )
    await assistant.apply(
        "delete_tier_prices", sku="PK-100", tiers=[{"from_quantity": 2, "website": "europe"}]
    )
    assert await tiers("PK-100") == [base]
