"""Which products would lose something if an attribute or an option went."""

from dataclasses import dataclass

from server.errors import ToolError
from server.magento.batches import for_each
from server.magento.criteria import Criteria
from server.magento.paging import Found, Record
from server.magento.reader import StoreReader
from server.magento.request import ALL_VIEWS
from server.magento.routes import catalog

_EXAMPLES = 3
_PAGE = 25
MOST_CONFIGURABLES = 300  # each takes Magento some tens of milliseconds
_LEFT_TO_MAGENTO = (
    f"Only the first {MOST_CONFIGURABLES} configurable products were checked. If another depends on the "
    "attribute, Magento refuses the change."
)


@dataclass(frozen=True)
class Usage:
    count: int
    skus: list[str]
    exact: bool

    def __str__(self) -> str:
        if not self.count:
            return "no product"
        more = ", …" if self.count > len(self.skus) else ""
        noun = "product" if self.count == 1 else "products"
        return f"{'' if self.exact else 'at least '}{self.count} {noun} ({', '.join(self.skus)}{more})"


async def usage_of(
    store: StoreReader, attribute: Record, *, option: str | None = None, set_id: int | None = None
) -> Usage:
    """The products that have any value of it, or this option, by default or in some view."""
    code, criteria = attribute["attribute_code"], Criteria(fields="sku").where("attribute_set_id", set_id)
    if option:
        is_list = attribute["frontend_input"] == "multiselect"
        criteria = criteria.where(code, option, "finset" if is_list else "eq")
    elif attribute.get("backend_type") in ("text", "varchar"):
        criteria = criteria.where(code, "", "neq")
    else:
        criteria = criteria.where(code, True, "notnull")

    async def search(scope: str) -> Found:
        return await store.search(catalog.PRODUCTS, criteria.sorted_by("entity_id"), _EXAMPLES, scope=scope)

    views = [] if attribute.get("scope") == "global" else [view.code for view in store.model.views]
    most = max(await for_each([ALL_VIEWS, *views], search), key=lambda found: found.total)
    return Usage(most.total, [each["sku"] for each in most.items], exact=not views)


async def _check_variants(
    store: StoreReader, attribute: Record, fate: str, *, option: str | None = None
) -> bool:
    """Refuses if variants differ by it. False if there are too many configurable products to be sure."""
    if attribute.get("frontend_input") not in ("select", "boolean") or attribute.get("scope") != "global":
        return True
    # No filter finds such products, so they are read until one turns up.
    fields = "sku,extension_attributes[configurable_product_options[attribute_id,values]]"
    criteria, offset = Criteria(fields=fields).where("type_id", "configurable").sorted_by("entity_id"), 0
    while offset < MOST_CONFIGURABLES:
        page, total = await store.search(catalog.PRODUCTS, criteria, _PAGE, offset)
        if skus := [each["sku"] for each in page if _depends(each, attribute["attribute_id"], option)]:
            raise ToolError(
                f"{fate}: the variants of configurable products depend on it, such as "
                f"{', '.join(skus[:_EXAMPLES])}. Change or delete those products first."
            )
        offset += len(page)
        if not page or offset >= total:
            return True
    return False


async def rule_out_variants(
    store: StoreReader, attribute: Record, used: Usage, fate: str, *, option: str | None = None
) -> None:
    """For a change that Magento's API lets through whatever it breaks."""
    if used.count and not await _check_variants(store, attribute, fate, option=option):
        raise ToolError(
            f"{fate}: it is on {used}, and with over {MOST_CONFIGURABLES} configurable products in the store "
            "it cannot be ruled out that some are variants. Take it off them first, or use the admin panel."
        )


async def variant_warnings(store: StoreReader, attribute: Record, used: Usage, fate: str) -> list[str]:
    """For a change that Magento itself refuses if a configurable product depends on the attribute."""
    return [_LEFT_TO_MAGENTO] if used.count and not await _check_variants(store, attribute, fate) else []


def refuse_undo_if_used(usage: Usage, what: str, tool: str) -> None:
    if usage.count:
        raise ToolError(
            f"{what} is used by {usage} by now, so an undo does not remove it. If it should go all the "
            f"same, use {tool}."
        )


def _depends(product: Record, attribute_id: int, option: str | None) -> bool:
    axes = (product.get("extension_attributes") or {}).get("configurable_product_options") or ()
    return any(
        int(axis["attribute_id"]) == attribute_id
        and option in (None, *(str(each["value_index"]) for each in axis.get("values") or ()))
        for axis in axes
    )
