"""Blocks and product lists, each of which holds one widget directive."""

import html
import re
from collections.abc import Callable
from typing import Any

import orjson

from server.layouts import values
from server.layouts.fields import Field, Kind, Surroundings, Values, attribute
from server.layouts.parts import Part, element, widget
from server.layouts.types import shared
from server.layouts.types.banners import playback
from server.layouts.types.shared import HIDDEN, look

_CONDITION = "Magento\\CatalogWidget\\Model\\Rule\\Condition\\"
_LISTS = {
    "grid": ("Magento_CatalogWidget::product/widget/content/grid.phtml", "List"),
    "carousel": ("Magento_PageBuilder::catalog/product/widget/content/carousel.phtml", "Carousel"),
}
_SORTS = (
    *("position", "date_newest_top", "date_oldest_top", "name_ascending", "name_descending"),
    *("sku_ascending", "sku_descending", "low_stock_first", "high_stock_first"),
    *("price_high_to_low", "price_low_to_high"),
)
_OPERATORS = values.choice("==", "!=", ">=", "<=", ">", "<", "{}", "!{}", "()", "!()")
_ENCODED = {"{": "^[", "}": "^]", '"': "`", "\\": "|"}
# Magento's other widgets store these. The editor's form does not know them, and would make "<" into "==".
_ENCODED_ELSEWHERE = {"<": "^(", ">": "^)"}
# Magento's encoding of conditions has no escape for its own signs, and URL-decodes them first.
_OPERAND = values.matching("", r"""[^{}"\\<>^`|%&\x00-\x1f]{1,255}""")
_CODE = values.matching("", r"[a-z][a-z0-9_]{0,59}")
_MOST_LISTED = 200
_SELECTORS = ("category_id", "skus", "conditions")


def _block(block: Values, around: Surroundings) -> Part:
    main = element("div", "main")
    if block["block_id"]:
        main.html = widget(
            {
                "type": "Magento\\Cms\\Block\\Widget\\Block",
                "template": "widget/static_block/default.phtml",
                "block_id": block["block_id"],
                "type_name": "CMS Static Block",
            }
        )
    return main


def _products(products: Values, around: Surroundings) -> Part:
    template, name = _LISTS[products["appearance"]]
    option, chosen, conditions = "condition", "", products["conditions"] or []
    if products["skus"] or products["category_id"]:
        option = "sku" if products["skus"] else "category_ids"
        chosen = ",".join(products["skus"] or [str(products["category_id"])])
        conditions = [{"attribute": option, "operator": "()" if products["skus"] else "==", "value": chosen}]
    in_given_order = products["skus"] and products["sort"] == "position"
    main = element("div", "main")
    if products["appearance"] == "carousel":
        main.attributes["data-center-padding"] = "90px"
    main.html = widget(
        {
            "type": "Magento\\CatalogWidget\\Block\\Product\\ProductsList",
            "template": template,
            "anchor_text": "",
            "id_path": "",
            "show_pager": 0,
            "products_count": products["count"],
            "condition_option": option,
            "condition_option_value": chosen,
            "type_name": f"Catalog Products {name}",
            "conditions_encoded": _encoded(conditions, products["match"]),
            "sort_order": "position_by_sku" if in_given_order else products["sort"],
        }
    )
    return main


def _encoded(conditions: list[dict[str, str]], match: str) -> str:
    rules = {"1": {"type": f"{_CONDITION}Combine", "aggregator": match, "value": "1", "new_child": ""}}
    rules |= {f"1--{at}": {"type": f"{_CONDITION}Product", **each} for at, each in enumerate(conditions, 1)}
    return html.escape(orjson.dumps(rules).decode().translate(str.maketrans(_ENCODED)), quote=False)


def _rules(part: Part) -> dict[str, Any]:
    parameters = part.widget
    if parameters.get("condition_option", "condition") != "condition":
        return {}
    text = html.unescape(parameters.get("conditions_encoded") or "^[^]")
    for sign, code in (_ENCODED | _ENCODED_ELSEWHERE).items():
        text = text.replace(code, sign)
    return dict(orjson.loads(text))


def _read_conditions(part: Part) -> Any:
    rules = _rules(part)
    if rules and (rules.pop("1")["value"] != "1" or not all(re.fullmatch(r"1--\d+", key) for key in rules)):
        raise ValueError  # negated or nested
    return [{key: rule[key] for key in ("attribute", "operator", "value")} for rule in rules.values()]


def _chosen(option: str, load: Callable[[str], Any] = str) -> Callable[[Part], Any]:
    def read(part: Part) -> Any:
        parameters = part.widget
        return (
            load(parameters["condition_option_value"])
            if parameters.get("condition_option") == option
            else None
        )

    return read


def _list_of(description: str, clean: Callable[[Any], Any]) -> values.Form:
    def clean_all(given: Any) -> list[Any]:
        if not isinstance(given, list) or len(given) > _MOST_LISTED:
            raise ValueError
        return [clean(each) for each in given]

    return values.Form(f"up to {_MOST_LISTED} {description}", clean_all)


def _sku(given: Any) -> str:
    sku = str(_OPERAND.clean(given)).strip()
    if "," in sku or not sku:
        raise ValueError
    return sku


def _condition(given: Any) -> dict[str, str]:
    if not isinstance(given, dict) or given.keys() != {"attribute", "operator", "value"}:
        raise ValueError
    operands = given["value"] if isinstance(given["value"], list) else [given["value"]]
    return {
        "attribute": _CODE.clean(given["attribute"]),
        "operator": _OPERATORS.clean(given["operator"]),
        "value": _OPERAND.clean(",".join(map(str, operands))),
    }


def _check(products: Values) -> str | None:
    if sum(bool(products[each]) for each in _SELECTORS) != 1:
        return "needs exactly one of `category_id`, `skus` and `conditions`; null removes another"
    return None


def _doubt(products: Values) -> str | None:
    if (listed := len(products["skus"] or ())) > products["count"]:
        return f"shows only {products['count']} of its {listed} SKUs. Raise its `count` to show them all"
    if (products["border_color"] or "").startswith("rgba"):
        return "has a see-through `border_color`, which the next save in Page Builder makes solid"
    return None


def _implied(products: Values) -> Values:
    """What conditions find has no position, so the editor does not offer that order."""
    return {"sort": "date_newest_top"} if products["conditions"] and products["sort"] == "position" else {}


_SKUS = _list_of('SKUs, with none of , { } " \\ < > ^ ` | % &', _sku)
_CONDITIONS = _list_of(
    'of {"attribute": "price", "operator": "<", "value": "50"}; an option goes by its id, () is "one of", '
    '{} "contains", and ! negates',
    _condition,
)
_CAROUSEL = playback() | {
    "carousel_mode": attribute(
        values.choice("default", "continuous"), "main", "data-carousel-mode", "default"
    )
}

KINDS = [
    Kind(
        name="block",
        stored_as="block",
        about="A CMS block, shown in place.",
        fields={
            "block_id": Field(values.ID, "main", lambda part: part.widget.get("block_id"), required=True),
            **look(),
            **HIDDEN,
        },
        skeleton=_block,
        example={"block_id": 1},
    ),
    Kind(
        name="products",
        stored_as="products",
        about="Products, chosen by one of category_id, skus and conditions. Those of conditions have no "
        "position, and come newest first.",
        appearances=tuple(_LISTS),
        fields={
            **shared.appearance(*_LISTS),
            "category_id": Field(values.ID, "main", _chosen("category_ids")),
            "skus": Field(_SKUS, "main", _chosen("sku", lambda listed: listed.split(","))),
            "conditions": Field(_CONDITIONS, "main", _read_conditions),
            "match": Field(
                values.choice("all", "any"),
                "main",
                lambda part: _rules(part).get("1", {}).get("aggregator"),
                default="all",
            ).only_with("conditions"),
            "count": Field(
                values.number(1, 999), "main", lambda part: part.widget.get("products_count"), default=5
            ),
            "sort": Field(
                values.choice(*_SORTS),
                "main",
                lambda part: part.widget.get("sort_order", "").removesuffix("_by_sku") or None,
                default="position",
            ),
            **{
                name: each.only_if("the appearance carousel", lambda node: node["appearance"] == "carousel")
                for name, each in _CAROUSEL.items()
            },
            **look(),
            **HIDDEN,
        },
        skeleton=_products,
        check=_check,
        doubt=_doubt,
        implied=_implied,
        example={"category_id": 3, "count": 8, "appearance": "carousel"},
    ),
]
