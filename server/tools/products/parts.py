"""The lists inside a product: tier prices, images, options, variants and downloads."""

from server.magento.model import StoreModel
from server.magento.paging import Record
from server.tools.kit.results import Money, Quantity, Result
from server.tools.products import values

ALL_GROUPS = 32000


class TierPrice(Result):
    customer_group: str
    from_quantity: Quantity
    price: Money | None
    percent_off: Quantity | None
    website: str | None


class Image(Result):
    url: str
    label: str | None
    roles: list[str] | None
    hidden: bool | None


class Choice(Result):
    """Something that the shopper chooses: a variant's attribute, a bundle's option or a custom option."""

    label: str
    attribute: str | None = None
    type: str | None = None
    required: bool | None = None
    values: list[str] | None = None


class Variant(Result):
    sku: str
    status: str
    price: Money | None
    special_price: Money | None
    special_from: str | None
    special_to: str | None
    attributes: dict[str, values.AttributeValue]


class Download(Result):
    title: str | None
    price: Money | None


def tier_prices(product: Record, model: StoreModel) -> list[TierPrice]:
    def tier(record: Record) -> TierPrice:
        group, more = record["customer_group_id"], record.get("extension_attributes") or {}
        percent = more.get("percentage_value")
        return TierPrice(
            customer_group="all" if group == ALL_GROUPS else model.customer_groups.get(group, group),
            from_quantity=record["qty"],
            price=None if percent else record.get("value"),
            percent_off=percent,
            website=model.website_code(more["website_id"]) if more.get("website_id") else None,
        )

    return [tier(each) for each in product.get("tier_prices") or ()]


def images(product: Record, media_url: str) -> list[Image]:
    return [
        Image(
            url=f"{media_url}catalog/product{entry['file']}",
            label=entry.get("label") or None,
            roles=entry.get("types") or None,
            hidden=entry.get("disabled") or None,
        )
        for entry in sorted(product.get("media_gallery_entries") or (), key=_position)
    ]


def links(product: Record) -> dict[str, list[str]]:
    """Linked SKUs by kind. A grouped product's members are its `associated` links."""
    found: dict[str, list[str]] = {}
    for link in sorted(product.get("product_links") or (), key=_position):
        found.setdefault(link["link_type"], []).append(link["linked_product_sku"])
    return found


def varies_by(product: Record, model: StoreModel) -> list[Choice]:
    def choice(option: Record) -> Choice:
        attribute = model.attribute_by_id(option["attribute_id"])
        labels = attribute.options if attribute else {}
        offered = [str(each["value_index"]) for each in option.get("values") or ()]
        return Choice(
            label=option.get("label") or "",
            attribute=attribute.code if attribute else None,
            values=[labels.get(each, each) for each in offered],
        )

    return [
        choice(each) for each in sorted(extension(product, "configurable_product_options"), key=_position)
    ]


def bundle_options(product: Record) -> list[Choice]:
    return [
        Choice(
            label=option.get("title") or "",
            type=option.get("type"),
            required=option.get("required"),
            values=[link["sku"] for link in option.get("product_links") or ()],
        )
        for option in extension(product, "bundle_product_options")
    ]


def custom_options(product: Record) -> list[Choice]:
    return [
        Choice(
            label=option.get("title") or "",
            type=option.get("type"),
            required=option.get("is_require"),
            values=[each["title"] for each in option.get("values") or ()] or None,
        )
        for option in product.get("options") or ()
    ]


def downloads(product: Record) -> list[Download]:
    """Never the files or their addresses: they are what the store sells."""
    found = extension(product, "downloadable_product_links")
    return [Download(title=link.get("title"), price=link.get("price")) for link in found]


def variant(child: Record, choices: list[Choice], model: StoreModel) -> Variant:
    stored = values.custom_values(child)
    codes = [choice.attribute for choice in choices if choice.attribute and choice.attribute in stored]
    return Variant(
        sku=child["sku"],
        status=values.word_for(child.get("status"), values.STATUSES),
        price=child.get("price"),
        special_price=stored.get("special_price"),
        **values.special_period(child),
        attributes={code: values.labelled(model, code, stored[code]) for code in codes},
    )


def extension(product: Record, name: str) -> list[Record]:
    return (product.get("extension_attributes") or {}).get(name) or []


def _position(record: Record) -> int:
    return record.get("position") or 0
