"""A cart's coupon. A code that Magento refuses also removes the one before it, so it is checked first."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import carts
from server.tools.carts.lookup import MANAGE, Cart, OneCart, filled_cart
from server.tools.customers.lookup import GUESTS_GROUP, group_name
from server.tools.kit.tool import Toolset

tools = Toolset("carts")

_RULE_ROUTES = (carts.COUPONS, carts.PRICE_RULE)


class CartCoupon(OneCart):
    code: Annotated[str, Field(max_length=255)] | None
    """The coupon code, or "" to remove the cart's."""


async def _coupon_now(store: StoreReader, sent: Sent) -> Observed:
    code = await store.find(carts.COUPON(sent.facts["cart_id"], scope=sent.facts["scope"]))
    if code is None:
        return Observed()
    before, wanted = sent.facts["before"], sent.facts["wanted"]
    note = f"The cart has lost its earlier coupon, {before}. Apply it again if it is still wanted."
    lost = before and wanted and not code
    return Observed(
        values={"coupon": wanted if _same(code, wanted) else code or None}, notes=[note] if lost else []
    )


@tools.write(
    "Apply or remove a cart's coupon",
    right=MANAGE,
    read_back=_coupon_now,
    routes=[carts.CART, carts.COUPON, carts.SET_COUPON, carts.REMOVE_COUPON],
    may_use=_RULE_ROUTES,
    destructive=True,
    idempotent=True,
)
async def set_cart_coupon(store: StoreReader, args: CartCoupon) -> Plan:
    """Apply a coupon code to a cart, in place of any other, or remove its coupon. get_cart then shows the
    discount."""
    cart = await filled_cart(store, args.cart_id)
    before = await store.get(cart.request(carts.COUPON)) or None
    if _same(before, args.code):
        state = f"already has the coupon {before}" if before else "has no coupon"
        return Plan(summary=f"Cart {cart.id} {state}", entities=[cart.entity])
    code = await _valid_code(store, cart, args.code) if args.code else None
    warnings = []
    if code:
        summary, request = f"Apply the coupon {code} to cart {cart.id}", cart.request(carts.SET_COUPON, code)
        risk = f" If it refuses the code, the cart loses {before} too." if before else ""
        warnings.append(f"Only Magento can tell whether the cart meets the coupon's conditions.{risk}")
    else:
        summary, request = (
            f"Remove the coupon {before} from cart {cart.id}",
            cart.request(carts.REMOVE_COUPON),
        )
    return Plan(
        summary=summary,
        entities=[cart.entity],
        changes=[Change(field="coupon", before=before, after=code)],
        effects=["Magento prices the cart again; get_cart shows its totals."],
        warnings=warnings,
        steps=[Step(does="set the coupon", request=request)],
        inverse=ToolCall(tool="set_cart_coupon", arguments={"cart_id": cart.id, "code": before}),
        facts=cart.facts | {"before": before, "wanted": code},
    )


def _same(code: str | None, other: str | None) -> bool:
    return (code or "").casefold() == (other or "").casefold()


async def _valid_code(store: StoreReader, cart: Cart, code: str) -> str:
    """As the store spells it. No near miss is suggested, since a code is worth money."""
    if not all(map(store.model.offers, _RULE_ROUTES)):
        return code
    found = (await store.search(carts.COUPONS, Criteria().where("code", code), 1)).items
    if not found:
        raise ToolError(f"The store has no coupon {code!r}. Check its spelling.")
    [coupon] = found
    if why := _why_invalid(store, cart, coupon, await store.get(carts.PRICE_RULE(coupon["rule_id"]))):
        raise ToolError(f"The coupon {coupon['code']} {why}.")
    return str(coupon["code"])


def _why_invalid(store: StoreReader, cart: Cart, coupon: Record, rule: Record) -> str | None:
    today = datetime.now(store.model.zone(cart.view)).date().isoformat()
    group = cart.account["group_id"] if cart.account else GUESTS_GROUP
    if not rule["is_active"]:
        return "belongs to a price rule that is switched off"
    if today < (rule.get("from_date") or today):
        return f"is not valid before {rule['from_date']}"
    if today > (rule.get("to_date") or today):
        return f"ended on {rule['to_date']}"
    if 0 < (coupon.get("usage_limit") or 0) <= coupon["times_used"]:
        return "has been used as often as it may be"
    if cart.view and cart.view.website.id not in rule["website_ids"]:
        return f"is not valid on the cart's website, {cart.view.website.code}"
    if group not in rule["customer_group_ids"]:
        return f"is not for the customer group {group_name(store.model, group)}"
    return None
