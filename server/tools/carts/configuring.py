"""Turns a SKU and options in words into the line that Magento is asked for."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.carts.choices import Choices
from server.tools.carts.lines import parent_of
from server.tools.carts.lookup import Cart
from server.tools.kit.results import quantity
from server.tools.products import parts, values

_SEVERAL = ("checkbox", "multi", "multiple")
_TYPED_IN = ("field", "area")
_DOWNLOADS = "Downloads"


@dataclass(frozen=True)
class Configured:
    product: Record  # the one to add: for a variant, its parent
    line: Record  # as the cart will show it, but for a SKU that Magento composes
    in_words: str | None = None


async def product_for_sale(store: StoreReader, cart: Cart, sku: str) -> Record:
    product: Record | None = await store.find(catalog.PRODUCT(sku, scope=cart.scope))
    if product is None:
        raise values.no_such_product(sku)
    _check_on_sale(product, cart)
    if product["type_id"] == "grouped":
        members = ", ".join(parts.links(product).get("associated", ()))
        raise ToolError(f"{product['sku']} is a group of products. Add each by itself: {members}.")
    return product


async def configure(
    store: StoreReader,
    cart: Cart,
    product: Record,
    given: Mapping[str, str | list[str]],
    part_qty: Mapping[str, int],
) -> Configured:
    variant = None
    if is_hidden(product) and (parent := await parent_of(store, cart, product)):
        _check_on_sale(parent, cart)
        product, variant = parent, product
    choices, adjustable = Choices(product["sku"], given), dict(part_qty)
    options: Record = {}
    if product["type_id"] == "configurable":
        variant = await _variant(store, cart, product, choices, variant)
        options["configurable_item_options"] = variant and _attributes(store, product, variant)
    elif product["type_id"] == "bundle":
        options["bundle_options"] = _bundle_options(product, choices, adjustable)
    elif product["type_id"] == "downloadable":
        options["downloadable_option"] = {"downloadable_links": _downloads(product, choices)}
    if custom := _custom_options(product, choices):
        options["custom_options"] = custom
    choices.check()
    if adjustable:
        raise ToolError(f"{product['sku']} has no chosen part {min(adjustable)!r} whose quantity may be set.")
    line = {"sku": (variant or product)["sku"], "product_type": product["type_id"]}
    line |= {"product_option": {"extension_attributes": options}} if options else {}
    return Configured(product, line, "; ".join(choices.in_words) or None)


def is_hidden(product: Record) -> bool:
    return product.get("visibility") == values.VISIBILITIES["not_visible"]


def _check_on_sale(product: Record, cart: Cart) -> None:
    if product.get("status") != values.STATUSES["enabled"]:
        raise ToolError(f"{product['sku']} is disabled, so it cannot be sold.")
    websites = (product.get("extension_attributes") or {}).get("website_ids")
    if cart.view and websites is not None and cart.view.website.id not in websites:
        raise ToolError(f"{product['sku']} is not sold on the cart's website, {cart.view.website.code}.")


async def _variant(
    store: StoreReader, cart: Cart, product: Record, choices: Choices, named: Record | None
) -> Record | None:
    """None if a choice is missing."""
    varied = parts.extension(product, "configurable_product_options")
    if not all(store.model.attribute_by_id(each["attribute_id"]) for each in varied):
        await store.refresh("attributes")
    axes = parts.varies_by(product, store.model)
    if not all(axis.attribute for axis in axes):
        raise ToolError(
            f"The options of {product['sku']} cannot be read. {store.model.refused.get('attributes')}"
        )
    children = [named] if named else await store.get(catalog.VARIANTS(product["sku"], scope=cart.scope))
    await values.learn_labels(store, map(values.custom_values, children))
    labels = {child["sku"]: parts.variant(child, axes, store.model).attributes for child in children}
    wanted = {}
    for axis in axes:
        code = str(axis.attribute)
        offered = {str(each[code]): each[code] for each in labels.values() if code in each}
        said = choices.take(axis.label, code) or (list(offered) if len(offered) == 1 else [])
        if picked := choices.pick(axis.label, said, offered, several=False):
            [wanted[code]] = picked.values()
            choices.note(axis.label, picked)
        else:
            choices.miss(axis.label, offered)
    if len(wanted) < len(axes):
        return None
    variant: Record | None = next((each for each in children if labels[each["sku"]] == wanted), None)
    if variant is None:
        raise ToolError(f"{product['sku']} has no variant with {' and '.join(choices.in_words)}.")
    _check_on_sale(variant, cart)
    return variant


def _attributes(store: StoreReader, product: Record, variant: Record) -> list[Record]:
    stored = values.custom_values(variant)
    return [
        {"option_id": each["attribute_id"], "option_value": int(stored[attribute.code])}
        for each in parts.extension(product, "configurable_product_options")
        if (attribute := store.model.attribute_by_id(each["attribute_id"]))
    ]


def _bundle_options(product: Record, choices: Choices, adjustable: dict[str, int]) -> list[Record]:
    """An option that is not named is as the storefront offers it. Takes what it uses out of `adjustable`."""
    chosen, is_complete = [], True
    for option in parts.extension(product, "bundle_product_options"):
        title, links = option["title"], {link["sku"]: link for link in option.get("product_links") or ()}
        is_forced = option["required"] and len(links) == 1
        said = choices.take(title)
        if said is None:
            said = [sku for sku, link in links.items() if link.get("is_default") or is_forced]
        several = option["type"] in _SEVERAL
        picked = choices.pick(title, said, links, several=several)
        counts = {sku: Decimal(str(link.get("qty") or 1)) for sku, link in picked.items()}
        for sku in picked.keys() & adjustable.keys():
            if picked[sku].get("can_change_quantity") and not several:
                counts[sku] = Decimal(adjustable.pop(sku))
        if picked:
            choices.note(title, (f"{quantity(count)} x {sku}" for sku, count in counts.items()))
            count = 1 if several else max(int(*counts.values()), 1)
            selections = [int(link["id"]) for link in picked.values()]
            chosen.append(
                {"option_id": option["option_id"], "option_qty": count, "option_selections": selections}
            )
        elif option["required"]:
            choices.miss(title, links)
            is_complete = False
    if is_complete and not chosen:
        titles = (option["title"] for option in parts.extension(product, "bundle_product_options"))
        choices.miss("at least one part", titles)
    return chosen


def _downloads(product: Record, choices: Choices) -> list[int]:
    links = {each["title"]: each["id"] for each in parts.extension(product, "downloadable_product_links")}
    stored = values.custom_values(product)
    if str(stored.get("links_purchased_separately")) != "1":
        return [each["id"] for each in parts.extension(product, "downloadable_product_links")]
    said = choices.take(_DOWNLOADS, stored.get("links_title", _DOWNLOADS))
    picked = choices.pick(_DOWNLOADS, said or (list(links) if len(links) == 1 else []), links, several=True)
    if picked:
        choices.note(_DOWNLOADS, picked)
    else:
        choices.miss(_DOWNLOADS, links)
    return list(picked.values())


def _custom_options(product: Record, choices: Choices) -> list[Record]:
    chosen = []
    for option in product.get("options") or ():
        title, kind = option["title"], option["type"]
        offered = {each["title"]: str(each["option_type_id"]) for each in option.get("values") or ()}
        said = choices.take(title)
        if not said and not option.get("is_require"):
            continue
        if not offered and kind not in _TYPED_IN:
            raise ToolError(
                f"{title} of {product['sku']} takes a {kind}, which only the storefront can give."
            )
        if not said:
            choices.miss(title, offered or ["any text"])
            continue
        if offered:
            picked = choices.pick(title, said, offered, several=kind in _SEVERAL)
        else:
            picked = {_text(option, said): said[0]}
        choices.note(title, picked)
        chosen.append({"option_id": str(option["option_id"]), "option_value": ",".join(picked.values())})
    return chosen


def _text(option: Record, said: list[str]) -> str:
    longest = option.get("max_characters")
    if len(said) > 1 or (longest and len(said[0]) > longest):
        limit = f" of at most {longest} characters" if longest else ""
        raise ToolError(f"{option['title']} takes one text{limit}.")
    return said[0]
