"""The two tools whose point is the customer's inbox: a password link, and the newsletter."""

from pydantic import StrictBool

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import customers
from server.tools.customers.lookup import (
    LOOKUP_ROUTES,
    OneCustomer,
    account_by_id,
    customer_entity,
    find_customer,
    home_scope,
)
from server.tools.customers.saving import SAVE_ROUTES, check_addresses, save_step, side_effects
from server.tools.kit.tool import Toolset

tools = Toolset("customers")

_WORDS = {True: "subscribed", False: "not subscribed"}


class Subscription(OneCustomer):
    subscribed: StrictBool


def is_subscribed(account: Record) -> bool:
    return bool((account.get("extension_attributes") or {}).get("is_subscribed"))


async def _link_sent(store: StoreReader, sent: Sent) -> Observed:
    if sent.answers and sent.answers[0] is False:
        return Observed(happened=False, notes=["Magento could not send the e-mail. Its log has the cause."])
    return Observed()


@tools.write(
    "Send a password reset link",
    right="Magento_Customer::reset_password",
    read_back=_link_sent,
    routes=[*LOOKUP_ROUTES, customers.RESET_PASSWORD],
    shows_people=True,
)
async def initiate_password_reset(store: StoreReader, args: OneCustomer) -> Plan:
    """E-mail a customer a link with which to choose a new password. No tool sets a password."""
    account = await find_customer(store, args)
    body = {"email": account["email"], "template": "email_reset", "websiteId": account.get("website_id")}
    request = customers.RESET_PASSWORD(body=body, scope=home_scope(account, store.model))
    return Plan(
        summary=f"Send customer {account['id']} a password reset link",
        entities=[customer_entity(account["id"])],
        changes=[Change(field="link sent to", after=account["email"], personal="email")],
        effects=[
            "E-mails the customer. An earlier link stops working; the password works until they change it."
        ],
        steps=[Step(does="send the link", request=request)],
        final_because="An e-mail cannot be called back.",
    )


async def _subscription_now(store: StoreReader, sent: Sent) -> Observed:
    account = await account_by_id(store, sent.facts["customer_id"])
    if account is None:
        return Observed(values={"newsletter": None})
    values = {"newsletter": _WORDS[is_subscribed(account)]}
    notes = await side_effects(store, account, sent.facts["group_id"])
    if sent.facts["subscribed"] and sent.answers and not is_subscribed(account):
        # REST shows a subscription that awaits confirmation as none.
        pending = "The subscription begins once the customer has confirmed it, or their account, by e-mail."
        return Observed(values=values, happened=True, notes=[pending, *notes])
    return Observed(values=values, notes=notes)


@tools.write(
    "Set a newsletter subscription",
    right="Magento_Newsletter::subscriber",
    read_back=_subscription_now,
    routes=SAVE_ROUTES,
    destructive=True,
    idempotent=True,
    shows_people=True,
)
async def set_newsletter_subscription(store: StoreReader, args: Subscription) -> Plan:
    """Subscribe a customer account to the newsletter, or unsubscribe it. Subscribe only someone who has
    asked for it. Guests' subscriptions cannot be reached."""
    account = await find_customer(store, args)
    customer_id, wanted = account["id"], args.subscribed
    entities = [customer_entity(customer_id)]
    if is_subscribed(account) == wanted:
        return Plan(summary=f"Customer {customer_id} is already {_WORDS[wanted]}", entities=entities)
    await check_addresses(store, account.get("addresses") or ())
    edit = {"extension_attributes": {"is_subscribed": wanted}}
    return Plan(
        summary=f"Subscribe customer {customer_id} to the newsletter"
        if wanted
        else f"Unsubscribe customer {customer_id} from the newsletter",
        entities=entities,
        changes=[Change(field="newsletter", before=_WORDS[not wanted], after=_WORDS[wanted])],
        effects=[
            "E-mails the customer that they are subscribed or, if the store is set so, asks them to confirm."
            if wanted
            else "E-mails the customer that they are unsubscribed."
        ],
        warnings=["This needs the customer's consent, which is the store's to obtain."] if wanted else [],
        steps=[save_step(store, account, "save the subscription", edit)],
        inverse=ToolCall(
            tool="set_newsletter_subscription", arguments={"customer": customer_id, "subscribed": not wanted}
        ),
        facts={"customer_id": customer_id, "subscribed": wanted, "group_id": account["group_id"]},
    )
