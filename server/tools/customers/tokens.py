from server.changes.plan import Observed, Plan, Sent, Step
from server.magento.reader import StoreReader
from server.magento.routes.companion.customer_tokens import REVOKE_TOKENS
from server.tools.customers.lookup import LOOKUP_ROUTES, OneCustomer, customer_entity, find_customer
from server.tools.kit.tool import Toolset

tools = Toolset("customers")


async def _revoked(store: StoreReader, sent: Sent) -> Observed:
    """Magento keeps no list of the tokens that it has signed, so its answer is all there is to go by."""
    return Observed()


@tools.write(
    "Revoke a customer's tokens",
    right="Magento_Customer::invalidate_tokens",
    read_back=_revoked,
    routes=[*LOOKUP_ROUTES, REVOKE_TOKENS],
    destructive=True,
)
async def invalidate_customer_tokens(store: StoreReader, args: OneCustomer) -> Plan:
    """Force a customer to sign in again in apps and headless storefronts, by revoking their API tokens. For
    a hacked account, also use initiate_password_reset."""
    customer_id = (await find_customer(store, args))["id"]
    return Plan(
        summary=f"Revoke the API tokens of customer {customer_id}",
        entities=[customer_entity(customer_id)],
        effects=["Apps and headless storefronts must sign in again. The customer gets no e-mail."],
        warnings=["The password still works, and a browser on Magento's own storefront stays signed in."],
        steps=[Step(does="revoke the tokens", request=REVOKE_TOKENS(customer_id))],
        final_because="A revoked token stays revoked. The customer gets a new one by signing in.",
    )
