import pytest

from server.errors import ToolError
from server.magento.model import StoreModel
from server.magento.reader import StoreReader
from server.tools.addresses import (
    AddressEdit,
    WholeAddress,
    address_changes,
    address_values,
    resolve_address,
    restoring_address,
)
from server.tools.kit.args import parse_args
from server.tools.kit.schemas import input_schema

GIVEN = {
    "firstname": "Demo",
    "lastname": "Buyer",
    "street": "1 Sample Street\n\nFloor 3",
    "city": "Chicago",
    "region": "IL",
    "postcode": 60607,
    "country": "US",
    "phone": "312-555-0100",
}


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def resolve(store):
    async def resolve(given, current=None, undoing=False):
        args = parse_args(AddressEdit if current else WholeAddress, given, sees_people=True, undoing=undoing)
        return await resolve_address(StoreReader(store.send, StoreModel()), args, current)

    return resolve


@pytest.mark.live
async def test_countries_and_regions_are_known_by_code_or_name(resolve):
    for country, region, expected in [
        ("us", "il", ("US", "Illinois", "IL", 23)),
        ("U.S.A.", "new york", ("US", "New York", "NY", 43)),
        ("Germany", "Baden Wurttemberg", ("DE", "Baden-Württemberg", "BAW", 80)),
        ("DEU", None, ("DE", None, None, None)),
        ("UK", "Kent", ("GB", "Kent", None, None)),
    ]:
        address = await resolve(GIVEN | {"country": country, "region": region})
        assert tuple(address[key] for key in ("country_id", "region", "region_code", "region_id")) == expected
    assert (address["street"], address["postcode"]) == (["1 Sample Street", "Floor 3"], "60607")


@pytest.mark.live
async def test_a_wrong_or_missing_part_is_named(resolve):
    def without(*parts):
        return {part: value for part, value in GIVEN.items() if part not in parts}

    for given, sentence in [
        (GIVEN | {"country": "Germny"}, "Did you mean 'Germany'"),
        (GIVEN | {"country": "?"}, "allows no country"),
        (GIVEN | {"region": "Ilinois"}, "US has no region 'Ilinois'. Did you mean 'Illinois'"),
        (GIVEN | {"street": [" "], "city": ""}, "cannot be without street, city"),
        (GIVEN | {"street": ["a" * 200] * 2}, "255 characters in all"),
        (GIVEN | {"city": "Chi\tcago"}, "must be one line"),
        (without("lastname"), "lastname is required"),
        (without("region", "postcode", "phone"), "also needs: region, postcode, phone"),
    ]:
        with pytest.raises(ToolError, match=sentence):
            await resolve(given)
    assert (await resolve(without("region", "postcode") | {"country": "IE"}))["postcode"] is None
    assert (await resolve(GIVEN | {"phone": ""}))["telephone"] is None


async def test_an_edit_keeps_the_rest_and_its_inverse_leads_back(resolve):
    before = await resolve(GIVEN | {"company": "Sample Works"})

    after = await resolve({"company": None, "country": "DE", "city": "Köln"}, before)

    changes = address_changes(before, after, "billing ")
    assert [(each.field, each.after, each.personal) for each in changes] == [
        ("billing company", None, "name"),
        ("billing city", "Köln", None),
        ("billing region", None, None),
        ("billing country", "DE", None),
    ]
    assert await resolve(restoring_address(before, after), after, undoing=True) == before
    assert await resolve({"country": "United States"}, before) == before
    with pytest.raises(ToolError, match="also needs: region"):
        await resolve({"country": "US"}, after)


async def test_only_an_undo_may_write_an_unlisted_region(resolve):
    old = await resolve(GIVEN) | {"region": "Ill.", "region_id": None, "region_code": None}

    restored = await resolve(restoring_address(old), undoing=True)

    assert address_values(restored) == address_values(old)
    assert "as_it_was" not in input_schema(WholeAddress)["properties"]
    with pytest.raises(ToolError, match="only an undo gives this argument"):
        await resolve(restoring_address(old))
