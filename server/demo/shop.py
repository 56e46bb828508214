"""All of a shop's data, as tables of plain rows named after Magento's own fields.

In a row, a key that starts with `_` is a column that Magento's API never shows.
"""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from server.demo.money import Money

Row = dict[str, Any]
ADMIN_STORE = 0
DEFAULT_STORE = 1
BASE_CURRENCY = "USD"


@dataclass(kw_only=True)
class Shop:
    now: str  # UTC; whoever acts on the shop sets it first
    multi_source: bool = True
    has_companion: bool = False
    rma_module: str | None = None
    last_ids: dict[str, int] = field(default_factory=dict)

    websites: dict[int, Row] = field(default_factory=dict)
    store_groups: dict[int, Row] = field(default_factory=dict)
    views: dict[int, Row] = field(default_factory=dict)
    currency_rates: dict[str, Decimal] = field(default_factory=dict)
    tax_classes: dict[int, Row] = field(default_factory=dict)
    tax_rates: list[Row] = field(default_factory=list)
    carriers: dict[str, Row] = field(default_factory=dict)
    payment_methods: dict[str, Row] = field(default_factory=dict)
    price_rules: dict[int, Row] = field(default_factory=dict)
    coupons: dict[str, Row] = field(default_factory=dict)  # by code in lower case

    attributes: dict[str, Row] = field(default_factory=dict)
    attribute_sets: dict[int, Row] = field(default_factory=dict)
    categories: dict[int, Row] = field(default_factory=dict)
    products: dict[int, Row] = field(default_factory=dict)
    product_ids: dict[str, int] = field(default_factory=dict)  # by SKU in lower case
    # By product id: its `_values` as the price index still has them, after a batch price route.
    stale_prices: dict[int, dict[int, Row]] = field(default_factory=dict)

    stock_items: dict[int, Row] = field(default_factory=dict)  # by product id
    sources: dict[str, Row] = field(default_factory=dict)
    source_items: dict[str, dict[str, Row]] = field(
        default_factory=dict
    )  # by SKU in lower case, then by source
    stocks: dict[int, Row] = field(default_factory=dict)

    customer_groups: dict[int, Row] = field(default_factory=dict)
    customers: dict[int, Row] = field(default_factory=dict)
    carts: dict[int, Row] = field(default_factory=dict)
    compare_lists: dict[str, list[int]] = field(default_factory=dict)  # product ids, by the list's uid

    orders: dict[int, Row] = field(default_factory=dict)
    invoices: dict[int, Row] = field(default_factory=dict)
    shipments: dict[int, Row] = field(default_factory=dict)
    creditmemos: dict[int, Row] = field(default_factory=dict)
    transactions: dict[int, Row] = field(default_factory=dict)

    cms: dict[str, dict[int, Row]] = field(default_factory=lambda: {"page": {}, "block": {}})

    companion: dict[str, Any] = field(default_factory=dict)  # the tables that only its routes reach
    rma: dict[str, Any] = field(default_factory=dict)  # the tables of the returns extension

    outbox: list[Row] = field(default_factory=list)
    gateway: list[Row] = field(default_factory=list)
    gateway_trouble: list[str] = field(default_factory=list)

    def next_id(self, table: str) -> int:
        self.last_ids[table] = self.last_ids.get(table, 0) + 1
        return self.last_ids[table]

    def next_number(self, document: str, store_id: int) -> str:
        """Each view counts its own documents, behind its id; the first view has no prefix."""
        prefix = store_id if store_id > DEFAULT_STORE else ""
        return f"{prefix}{self.next_id(f'{document}_{store_id}'):09}"

    def send_email(self, template: str, to: str, **details: Any) -> None:
        self.outbox.append({"template": template, "to": to, **details})


def visible(row: Row) -> Row:
    """A row as the API shows it: no empty or hidden columns, and each amount in both currencies."""
    shown: Row = {}
    for key, value in row.items():
        if value is None or key[0] == "_":
            continue
        if isinstance(value, Money):
            shown[key], shown[f"base_{key}"] = value.shown, value.base
        else:
            shown[key] = value
    return shown


def column(row: Row, name: str) -> Any:
    """One value of `visible(row)`, or a hidden column."""
    value = row.get(name, row.get(f"_{name}"))
    if isinstance(value, Money):
        return value.shown
    if value is None and isinstance(amount := row.get(name.removeprefix("base_")), Money):
        return amount.base
    return value


def pick(row: Row, *keys: str) -> Row:
    return {key: row[key] for key in keys if key in row}
