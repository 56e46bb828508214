import pytest

from server.demo import Fault
from tests.support.buyers import HOME, account_now, add_account
from workers.messages import Response


@pytest.mark.live
async def test_a_password_link_is_sent_once(assistant, shop, demo):
    account = await add_account(shop)
    sent = demo and len(demo.outbox)

    outcome = await assistant.apply("initiate_password_reset", customer=account["id"])

    assert outcome["changes"] == [{"field": "link sent to", "after": account["email"]}]
    assert await account_now(shop, account) == account
    assert not demo or demo.outbox[sent:] == [{"template": "email_reset", "to": account["email"]}]


async def test_the_link_comes_from_the_customers_own_view(assistant, shop, demo):
    account = await add_account(shop, website_id=2, store_id=3)

    await assistant.apply("initiate_password_reset", customer=account["email"])

    assert [each.path for each in demo.requests if each.method == "PUT"] == [
        "/rest/eu_en/V1/customers/password"
    ]


async def test_a_link_that_magento_could_not_send_is_a_failure(assistant, demo):
    preview = await assistant.preview("initiate_password_reset", customer=1)
    demo.inject(Fault(answer=Response.json(False)), lambda request: request.method == "PUT")

    outcome = await assistant.confirm(preview)

    assert outcome["status"] == "failed"
    assert "could not send the e-mail" in outcome["warnings"][0]


@pytest.mark.live
async def test_subscribing_and_unsubscribing(assistant, shop):
    account = await add_account(shop, HOME, group_id=2)

    async def call(subscribed):
        return await assistant.apply(
            "set_newsletter_subscription", customer=account["id"], subscribed=subscribed
        )

    assert "consent" in (await call(True))["warnings"][0]
    assert await account_now(shop, account) == account | {"extension_attributes": {"is_subscribed": True}}
    again = await assistant.call("set_newsletter_subscription", customer=account["id"], subscribed=True)
    assert again["status"] == "unchanged"
    assert (await call(False))["warnings"] == []
    assert await account_now(shop, account) == account


async def test_a_subscription_that_awaits_confirmation_is_no_failure(assistant, shop, demo):
    account = await add_account(shop)
    demo.shop.views[1]["_confirms_subscriptions"] = True

    preview = await assistant.preview("set_newsletter_subscription", customer=account["id"], subscribed=True)
    outcome = await assistant.confirm(preview)

    assert (outcome["status"], outcome["changes"][0]["actual"]) == ("applied", "not subscribed")
    assert "once the customer has confirmed" in outcome["warnings"][1]
