"""The arguments of create_product_variants, and the children that they spell out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import product
from math import prod
from typing import Annotated, Any

from pydantic import Field

from server.errors import ToolError
from server.magento.names import suggest
from server.magento.reader import StoreReader
from server.tools.kit.args import Amount, Args, Text
from server.tools.products import asking, drafts, families, forms

# Each is a save of its own, of a second or so, and the caller waits for them all.
MOST_VARIANTS = 50
_LONGEST_SKU = 64


class Variation(Args):
    where: Annotated[dict[Text, Text], Field(min_length=1, max_length=5)]
    """Option labels by code. It holds for every variant that has them all."""
    price: Amount | None = None
    quantity: drafts.FirstQuantity | None = None
    weight: Amount | None = None
    sku: drafts.NewSku | None = None
    skip: bool | None = None
    """Do not create these."""


class Matrix(drafts.NewValues):
    options: Annotated[
        dict[Text, Annotated[list[Text], Field(min_length=1, max_length=MOST_VARIANTS)]],
        Field(min_length=1, max_length=5),
    ]
    """Labels by attribute code: {"size": ["S", "M"], "color": ["Red"]}. Each combination is a variant."""
    exceptions: Annotated[list[Variation], Field(max_length=2 * MOST_VARIANTS)] | None = None
    """For variants that differ from the rest. A later one wins."""
    virtual: bool = False
    """The variants need no shipping."""
    add_to_existing: bool = False
    """`sku` is an existing configurable product, which gets the combinations that it lacks."""


@dataclass(frozen=True)
class Cell:
    sku: str
    suffix: str  # its labels, as the admin panel appends them to the parent's name
    stored: dict[str, str]  # its options, and its own price and weight
    quantity: Decimal | None


async def axes_of(store: StoreReader, args: Matrix) -> dict[str, list[str]]:
    """The labels by attribute code."""
    axes = {await asking.code_of(store, name): labels for name, labels in args.options.items()}
    if len(axes) < len(args.options):
        raise ToolError("An attribute is in options twice. Give it once.")
    if (count := prod(map(len, axes.values()))) > MOST_VARIANTS:
        raise ToolError(
            f"These options make {count} variants, and one change takes at most {MOST_VARIANTS}. Create some "
            "now, and the rest with add_to_existing."
        )
    return axes


async def cells_of(
    store: StoreReader, form: forms.Form, parent_sku: str, axes: Mapping[str, list[str]], args: Matrix
) -> list[Cell]:
    options = {
        code: [await _option(store, form, code, label) for label in labels] for code, labels in axes.items()
    }
    exceptions = [(await _where(store, form, options, each), each) for each in args.exceptions or ()]
    cells = []
    for combination in product(*map(dict.fromkeys, options.values())):
        chosen = dict(zip(options, combination, strict=True))
        own: dict[str, Any] = {"quantity": args.quantity}
        for where, exception in exceptions:
            if where.items() <= chosen.items():
                own |= exception.model_dump(exclude_none=True)
        if not own.get("skip"):
            suffix = "-".join(families.labels_of(store.model, list(chosen), chosen))
            amounts = {code: f"{own[code]:f}" for code in ("price", "weight") if code in own}
            sku = own.get("sku") or f"{parent_sku}-{'-'.join(suffix.split())}"
            cells.append(Cell(sku, suffix, chosen | amounts, own["quantity"]))
    if not cells:
        raise ToolError("The exceptions skip every variant.")
    return cells


def check_skus(parent_sku: str, cells: Sequence[Cell]) -> None:
    counts = Counter(sku.casefold() for sku in (parent_sku, *(each.sku for each in cells)))
    for cell in cells:
        if counts[cell.sku.casefold()] > 1:
            raise ToolError(
                f"Several products would get the SKU {cell.sku!r}. Give each its own in exceptions."
            )
        if len(cell.sku) > _LONGEST_SKU or not drafts.is_usable(cell.sku):
            raise ToolError(
                f"{cell.sku!r} cannot be a SKU, which has at most {_LONGEST_SKU} plain characters. "
                "Shorten `sku`, or give that variant its own in exceptions."
            )


async def _option(store: StoreReader, form: forms.Form, code: str, label: str) -> str:
    return str(await forms.stored_value(store, form.field(code), label))


async def _where(
    store: StoreReader, form: forms.Form, options: Mapping[str, list[str]], exception: Variation
) -> dict[str, str]:
    where = {}
    for name, label in exception.where.items():
        if (code := await asking.code_of(store, name)) not in options:
            raise ToolError(f"An exception names {code}, which is not in options. {suggest(code, options)}")
        where[code] = await _option(store, form, code, label)
        if where[code] not in options[code]:
            raise ToolError(f"An exception names the {code} {label!r}, which is not in options.")
    return where
