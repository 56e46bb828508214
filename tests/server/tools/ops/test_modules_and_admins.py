import pytest

from server.magento.criteria import Criteria
from server.magento.errors import Refused
from server.magento.routes.companion import ops

pytestmark = pytest.mark.live


async def test_modules_have_versions_only_with_the_companion(assistant, has_companion):
    found = await assistant.call("list_modules", name="magento_catalog", page_size=1)

    [catalog] = found["items"]
    assert (catalog["name"], catalog["enabled"]) == ("Magento_Catalog", True)
    assert "next_cursor" in found
    assert ("version" in catalog, "note" in found) == (has_companion, not has_companion)
    if has_companion:
        added = (await assistant.call("list_modules", third_party=True, page_size=100))["items"]
        assert "Storehand_Companion" in (each["name"] for each in added)
        assert not any(each["name"].startswith("Magento_") for each in added)
        disabled = (await assistant.call("list_modules", enabled=False))["items"]
        assert not any(each["enabled"] for each in disabled)
    else:
        assert "lacks the companion" in await assistant.refusal("list_modules", enabled=False)


@pytest.mark.companion
async def test_admins_are_personal_data_and_their_credentials_are_out_of_reach(assistant, masked, store):
    first = (await assistant.call("search_admin_users", active=True))["items"][0]
    part = first["email"][1:]

    assert first["role"] == "Administrators"
    assert first in (await assistant.call("search_admin_users", email=part, name=first["name"]))["items"]
    assert (await masked.call("search_admin_users", email=part))["items"] == []
    [hidden] = (await masked.call("search_admin_users", email=first["email"]))["items"]
    assert all(hidden[field].startswith("[") for field in ("username", "name", "email"))

    [raw] = (await store.send(ops.ADMIN_USERS(query=Criteria().query(1))))["items"]
    assert raw.keys() <= {
        "user_id",
        "username",
        "firstname",
        "lastname",
        "email",
        "is_active",
        "role",
        "logdate",
    }
    for criteria in (Criteria().where("password", "a%", "like"), Criteria().sorted_by("rp_token")):
        with pytest.raises(Refused, match="can be searched only by"):
            await store.send(ops.ADMIN_USERS(query=criteria.query(1)))
