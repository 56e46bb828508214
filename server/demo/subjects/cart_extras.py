"""A line's custom options and downloads. Here they cost nothing."""

from dataclasses import dataclass, field

from server.demo.rest.errors import MagentoError
from server.demo.shop import Row
from server.demo.subjects.scoped import value_in


@dataclass
class Extras:
    options: Row = field(default_factory=dict)  # as the line shows them
    skus: list[str] = field(default_factory=list)  # appended to the product's
    in_words: dict[str, str] = field(default_factory=dict)


def extras_of(product: Row, sent: Row) -> Extras:
    extras = Extras()
    _add_custom_options(extras, product, sent.get("custom_options") or [])
    if product["type_id"] == "downloadable":
        _add_downloads(extras, product, sent.get("downloadable_option", {}).get("downloadable_links") or [])
    return extras


def _add_custom_options(extras: Extras, product: Row, sent: list[Row]) -> None:
    answers = {each["option_id"]: each["option_value"] for each in sent}
    for option in product["options"]:
        answer = answers.get(str(option["option_id"]))
        if not answer and option["is_require"]:
            raise MagentoError(
                "The product's required option(s) weren't entered. Make sure the options are entered and "
                "try again."
            )
        if answer:
            picked = [
                each for each in option.get("values", ()) if str(each["option_type_id"]) in answer.split(",")
            ]
            # Of several values, even those without a SKU add their hyphen.
            skus = [each.get("sku", "") for each in picked or [option]]
            extras.skus += skus if "-".join(skus) else []
            extras.in_words[option["title"]] = ", ".join(each["title"] for each in picked) or answer
            extras.options["custom_options"] = sent


def _add_downloads(extras: Extras, product: Row, wanted: list[int]) -> None:
    links = product["_type_data"].get("downloadable_product_links", [])
    if value_in(product, 0, "links_purchased_separately") == "1":
        links = [each for each in links if each["id"] in wanted]
        if not links:
            raise MagentoError("Please specify product link(s).")
    extras.options["downloadable_option"] = {"downloadable_links": [each["id"] for each in links]}
    extras.in_words["Downloads"] = ", ".join(each["title"] for each in links)
