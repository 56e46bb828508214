"""The names of a row's fields. Any other name is an attribute's code."""

import re

from server.changes.batches.kind import Values
from server.magento.model import StoreModel
from server.tools.products.levels import DEFAULT_SOURCE

SPECIAL = ("special_price", "special_from", "special_to")
PRICES = ("price", *SPECIAL, "cost")

_INHERITED = " in all views"
_STOCK = re.compile(r"(quantity|in_stock)(?: at (.+))?")
_CATEGORY = re.compile(r"category .*\(id (\d+)\)", re.DOTALL)


def inherited(name: str) -> str:
    """With a view, a field is the view's own value or None. This one holds what None stands for."""
    return name + _INHERITED


def uninherited(name: str) -> str:
    return name.removesuffix(_INHERITED)


def in_force(values: Values, name: str) -> str | None:
    found: str | None = values.get(name) or values.get(inherited(name))
    return found


def stock(source: str) -> tuple[str, str]:
    """The quantity's field, and that of its flag."""
    where = "" if source == DEFAULT_SOURCE else f" at {source}"
    return f"quantity{where}", f"in_stock{where}"


def source_in(name: str) -> str | None:
    return found[2] or DEFAULT_SOURCE if (found := _STOCK.fullmatch(name)) else None


def category(model: StoreModel, category_id: int) -> str:
    """Its value is the product's position there, or None."""
    return f"category {model.category_path(category_id)} (id {category_id})"


def category_in(name: str) -> int | None:
    return int(found[1]) if (found := _CATEGORY.fullmatch(name)) else None


def is_attribute(name: str) -> bool:
    return uninherited(name) not in PRICES and not source_in(name) and not category_in(name)
