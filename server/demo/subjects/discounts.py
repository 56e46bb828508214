"""What the cart rules take off a cart's lines, in the order of their priority. Shipping stays as it is."""

from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from server.demo.money import Money, Rounding, total
from server.demo.shop import Row, Shop
from server.demo.subjects.price_rules import NO_COUPON
from server.demo.subjects.rule_conditions import Basket, Item, cart_meets, item_meets

if TYPE_CHECKING:
    from server.demo.subjects.pricing import PricedLine


def apply_rules(shop: Shop, cart: Row, lines: list["PricedLine"], group_id: int, rate: Decimal) -> list[Row]:
    """Sets the lines' discounts, and returns the rules that applied."""
    if not (rules := [each for each in shop.price_rules.values() if _is_open(shop, cart, each, group_id)]):
        return []
    items = [_item(shop, line) for line in lines]
    sums = {"base_subtotal": sum(each.row_total for each in items), "total_qty": sum(i.qty for i in items)}
    basket, applied = Basket(shop, cart["store_id"], cart["_shipping"] | sums, items), []
    for rule in sorted(rules, key=lambda each: each["sort_order"]):
        pairs = zip(lines, items, strict=True)
        matching = [line for line, item in pairs if item_meets(basket, item, rule["action_condition"])]
        if matching and cart_meets(basket, rule["condition"]):
            # A bundle has no price of its own, so its parts take the discount.
            priced = [p for line in matching for p in (line.children if line.tax_percent is None else [line])]
            _discount(rule, priced, rate)
            applied.append(rule)
            if rule["stop_rules_processing"]:
                break
    return applied


def description(shop: Shop, cart: Row, rules: list[Row]) -> str | None:
    def label(rule: Row) -> str | None:
        labels = {each["store_id"]: each["store_label"] for each in rule["store_labels"]}
        code = shop.coupons[cart["_coupon"]]["code"] if rule["coupon_type"] != NO_COUPON else None
        return labels.get(cart["store_id"]) or labels.get(0) or (code and (rule.get("description") or code))

    return ", ".join(filter(None, map(label, rules))) or None


def used_coupon(shop: Shop, cart: Row, rules: list[Row]) -> Row:
    """The cart's coupon if its rule applied, or else an empty row."""
    return shop.coupons[cart["_coupon"]] if any(each["coupon_type"] != NO_COUPON for each in rules) else {}


def count_use(shop: Shop, cart: Row, rules: list[Row]) -> None:
    for each in filter(None, (*rules, used_coupon(shop, cart, rules))):
        each["times_used"] += 1


def _is_open(shop: Shop, cart: Row, rule: Row, group_id: int) -> bool:
    view, coupon = shop.views[cart["store_id"]], shop.coupons.get(cart["_coupon"])
    if not rule["is_active"] or view["website_id"] not in rule["website_ids"]:
        return False
    if rule["coupon_type"] != NO_COUPON and not (
        coupon
        and (coupon["rule_id"], coupon["type"]) == (rule["rule_id"], rule["use_auto_generation"])
        and not 0 < (coupon["usage_limit"] or 0) <= coupon["times_used"]
    ):
        return False
    today = str(datetime.fromisoformat(f"{shop.now}Z").astimezone(ZoneInfo(view["_timezone"])).date())
    in_time = (rule.get("from_date") or today) <= today <= (rule.get("to_date") or today)
    return in_time and group_id in rule["customer_group_ids"]


def _item(shop: Shop, line: "PricedLine") -> Item:
    children = [_item(shop, child) for child in line.children]
    return Item(shop.products[line.line["_product_id"]], line.qty, line.row_total.base, children)


def _discount(rule: Row, lines: list["PricedLine"], rate: Decimal) -> None:
    amount, step = rule["discount_amount"], rule["discount_step"]
    whole, rounding = total(line.row_total - line.discount for line in lines), Rounding()
    for line in lines:
        left, qty = line.row_total - line.discount, min(line.qty, rule.get("discount_qty") or line.qty)
        in_sets = qty // step * step if step else qty
        match rule.get("simple_action"):
            case "by_percent":
                off = (line.price.part(in_sets) - line.discount).part(min(amount, 100), 100)
                line.discount_percent += amount if qty == line.qty else 0
            case "by_fixed":
                off = Money.at_rate(amount * in_sets, rate)
            case "cart_fixed":
                off = rounding.part(Money.at_rate(amount, rate), left.base, whole.base)
            case "buy_x_get_y" if step >= amount > 0:
                sets, rest = divmod(qty, step + amount)
                off = line.price.part(sets * amount + max(rest - step, 0))
            case _:
                continue
        line.discount += off if off.base < left.base else left
