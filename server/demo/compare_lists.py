"""A guest's lists of products to compare: the storefront's one kind of mutation here."""

import secrets
from collections.abc import Callable
from typing import Any

from server.demo.shop import Row, Shop

SCHEMA = """
    extend type Query {
        "The products in a guest's compare list."
        compareList(uid: ID!): CompareList
    }
    type Mutation {
        "Start a list of products to compare."
        createCompareList(input: CreateCompareListInput): CompareList
        "Delete a compare list."
        deleteCompareList(uid: ID!): DeleteCompareListOutput
    }
    input CreateCompareListInput { products: [ID!] }
    type CompareList { uid: ID!, item_count: Int!, items: [ComparableItem] }
    type ComparableItem { uid: ID!, product: ProductInterface! }
    type DeleteCompareListOutput { result: Boolean! }
"""


def resolvers(shop: Shop, show_product: Callable[[Row], Row]) -> dict[str, Callable[..., Row | None]]:
    def show(_: object, uid: str) -> Row | None:
        if uid not in shop.compare_lists:
            return None
        products = [shop.products[each] for each in shop.compare_lists[uid] if each in shop.products]
        items = [{"uid": each["id"], "product": show_product(each)} for each in products]
        return {"uid": uid, "item_count": len(items), "items": items}

    def create(_: object, **arguments: Any) -> Row | None:
        wanted = (arguments.get("input") or {}).get("products") or ()
        # Magento skips, without a word, a product that does not exist.
        ids = [int(each) for each in wanted if each.isdecimal() and int(each) in shop.products]
        uid = secrets.token_hex(16)
        shop.compare_lists[uid] = list(dict.fromkeys(ids))
        return show(None, uid)

    def delete(_: object, uid: str) -> Row:
        return {"result": shop.compare_lists.pop(uid, None) is not None}

    return {"compareList": show, "createCompareList": create, "deleteCompareList": delete}
