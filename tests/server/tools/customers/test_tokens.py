import pytest

from server.magento.errors import BadCredentials, NotFound
from server.magento.request import Route
from server.magento.routes.companion.customer_tokens import REVOKE_TOKENS
from tests.support.buyers import add_account
from tests.support.shop import unique
from tests.support.stores import Store

pytestmark = [pytest.mark.companion, pytest.mark.live]

OWN_ACCOUNT = Route("GET", "customers/me", None)(scope="default")


async def signed_in(shop):
    """A new account's id, and the store as its token reaches it."""
    email, password = f"{unique()}@example.com", unique("Pw-1")
    person = {"email": email, "firstname": "Demo", "lastname": "Buyer"}
    account = await shop.send(
        "POST", "customers", body={"customer": person, "password": password}, scope="default"
    )
    sign_in = {"username": email, "password": password}
    token = await shop.send("POST", "integration/customer/token", body=sign_in, scope="default")
    return account["id"], Store(shop.store.url, {"access_token": token})


async def test_only_that_customers_token_stops_working(assistant, store, shop):
    if store.demo:
        pytest.skip("The demo store issues no customer tokens.")
    (customer, app), (other, others_app) = await signed_in(shop), await signed_in(shop)
    assert (await app.send(OWN_ACCOUNT))["id"] == customer

    await assistant.apply("invalidate_customer_tokens", customer=customer)

    with pytest.raises(BadCredentials):
        await app.send(OWN_ACCOUNT)
    assert (await others_app.send(OWN_ACCOUNT))["id"] == other


async def test_the_preview_says_what_stays_and_a_stranger_is_refused(assistant, store, shop):
    preview = await assistant.preview(
        "invalidate_customer_tokens", customer=(await add_account(shop))["email"]
    )
    assert "password still works" in preview["warnings"][0]
    assert "no customer 999999" in await assistant.refusal("invalidate_customer_tokens", customer=999_999)
    with pytest.raises(NotFound):
        await store.send(REVOKE_TOKENS(999_999))
