"""The reports' figures, worked out the slow way from the demo store's own tables."""

from collections import defaultdict
from datetime import UTC, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from server.demo.shop import column


def base(row, name):
    return Decimal(column(row, f"base_{name}") or 0)


def day_of(row, zone):
    return datetime.fromisoformat(row["created_at"]).replace(tzinfo=UTC).astimezone(ZoneInfo(zone)).date()


def grouped(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def totals(orders):
    kept = [order for order in orders if order["state"] != "canceled"]
    canceled = [order for order in orders if order["state"] == "canceled"]
    names = {"ordered": "grand_total", "invoiced": "total_invoiced", "refunded": "total_refunded"}
    sums = {measure: sum(base(order, name) for order in kept) for measure, name in names.items()}
    return sums | {
        "orders": len(kept),
        "net": sums["invoiced"] - sums["refunded"],
        "canceled_orders": len(canceled),
        "canceled_value": sum(base(order, "grand_total") for order in canceled),
    }


def sold(orders):
    """A row for each line that a shopper would see."""
    for order in (each for each in orders if each["state"] != "canceled"):
        for line in (each for each in order["items"] if not each.get("parent_item_id")):
            parts = [each for each in order["items"] if each.get("parent_item_id") == line["item_id"]]
            priced = [each for each in (line, *parts) if each["_priced"]]
            yield {
                "order": order,
                "product_id": line["product_id"],
                "variant_id": parts[0]["product_id"]
                if line["product_type"] == "configurable"
                else line["product_id"],
                "quantity": line["qty_ordered"],
                "revenue": sum(base(each, "row_total") - base(each, "discount_amount") for each in priced),
                "refunded": sum(
                    base(each, "amount_refunded") - base(each, "discount_refunded") for each in priced
                ),
                "costs": [(each["base_cost"] or 0) * each["qty_ordered"] for each in parts or [line]],
                "taken": {each["product_id"]: each["qty_ordered"] for each in parts or [line]},
            }


def goods(lines):
    costed = [line for line in lines if all(line["costs"])]
    margin = {"margin": sum(line["revenue"] - sum(line["costs"]) for line in costed)} if costed else {}
    sums = {name: sum(line[name] for line in lines) for name in ("quantity", "revenue", "refunded")}
    return sums | margin | {"orders": len({line["order"]["entity_id"] for line in lines})}


def same(row, expected):
    """Whether a report's row has these figures."""
    return {name: Decimal(str(row.get(name, "NaN"))) for name in expected} == expected
