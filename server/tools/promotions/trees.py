"""Edits a tree of conditions by the keys of the form. Whatever has no key stays in it as it is."""

from server.errors import ToolError
from server.magento.reader import StoreReader
from server.tools.promotions import nodes
from server.tools.promotions.clauses import CART_KEYS, NOT, OTHER, THRESHOLDS, Dialect, Form
from server.tools.promotions.nodes import Node, is_any, is_plain, is_true, kind_of, members_of

Parts = dict[str, Node]

_MATCHING = [key for key, (kind, _, _) in THRESHOLDS.items() if kind == nodes.ITEM_TOTAL]
_KEYS = {"category_ids": "category", "country_id": "country", "attribute_set_id": "attribute_set"}


async def edited(store: StoreReader, rule: Node, field: str, form: Form | None, dialect: Dialect) -> Node:
    """No form at all empties the tree."""
    of_cart = field == nodes.CART_TREE
    parts = parts_of(rule, field) if form is not None else {}
    for given, values in (form or {}).items():
        key = given if given in parts else await dialect.real_key(store, given)
        if values is not None and (key == OTHER or is_other(key)):
            raise ToolError("`other` takes only null, which removes the conditions that have no key.")
        if key == OTHER:
            parts = {name: part for name, part in parts.items() if not is_other(name)}
        elif values is None:
            parts.pop(key, None)
        else:
            parts[key] = await dialect.clause(store, key, values)
    _check_bounds(parts)
    return nodes.group(nodes.ROOTS[field], _cart_members(parts) if of_cart else list(parts.values()))


def parts_of(rule: Node, field: str) -> Parts:
    """In the tree's order. A part that the form cannot express is called `other 1`, `other 2`…"""
    root = nodes.tree_of(rule, field)
    parts: Parts = {}
    for member in members_of(root) if is_plain(root) or not members_of(root) else [root]:
        if field == nodes.CART_TREE:
            keyed = _cart_parts(member, parts)
        else:
            keyed = {key: member} if (key := _key(member)) else {}
        parts |= keyed if keyed and not keyed.keys() & parts.keys() else {f"{OTHER} {len(parts)}": member}
    return parts


def keys_of(rule: Node, field: str) -> list[str]:
    return list(dict.fromkeys(OTHER if is_other(key) else key for key in parts_of(rule, field)))


def is_other(key: str) -> bool:
    return key.startswith(f"{OTHER} ")


def is_wanted_item(key: str) -> bool:
    """In `conditions`, these keys together describe one item that the cart must hold."""
    return not (key in CART_KEYS or key.startswith(NOT) or is_other(key))


def _cart_parts(node: Node, earlier: Parts) -> Parts:
    if kind_of(node) not in (nodes.ITEM_FOUND, nodes.ITEM_TOTAL):
        key = _key(node)
        return {key: node} if key and not is_wanted_item(key) else {}
    members = members_of(node)
    wanted = {key: each for each in members if (key := _key(each)) and is_wanted_item(key)}
    if not is_plain(node) or not wanted or len(wanted) < len(members) or any(map(is_wanted_item, earlier)):
        return {}
    if kind_of(node) == nodes.ITEM_FOUND:
        return wanted
    threshold = _threshold_key(node)
    return wanted | {threshold: node} if threshold else {}


def _key(node: Node) -> str | None:
    if kind_of(node) in (nodes.CART_TEST, nodes.ITEM_TEST):
        return _threshold_key(node) or _test_key(node)
    if kind_of(node) not in (nodes.CART_GROUP, nodes.ITEM_GROUP):
        return None
    members = members_of(node)
    if is_true(node):
        keys = {_key(each) for each in members}
        key = keys.pop() if len(keys) == 1 else None
        # Several values of one key: any of those that are wanted, or none of those that are not.
        return key if key and (len(members) == 1 or is_any(node) != key.startswith(NOT)) else None
    if len(members) != 1:
        return None
    found = kind_of(members[0]) == nodes.ITEM_FOUND
    key = _key(members[0] | {"condition_type": nodes.ITEM_GROUP} if found else members[0])
    return NOT + key if key and is_wanted_item(key) and is_true(members[0]) else None


def _threshold_key(node: Node) -> str | None:
    spelt = (kind_of(node), node.get("attribute_name"), node.get("operator"))
    return next((key for key, each in THRESHOLDS.items() if each == spelt), None)


def _test_key(node: Node) -> str | None:
    code, operator = str(node.get("attribute_name")), node.get("operator")
    keyed = code == "country_id" if kind_of(node) == nodes.CART_TEST else not code.startswith("quote_item_")
    # Given a list, "contains" is a multiple select's "any of".
    contains = ("{}", "!{}") if isinstance(node.get("value"), list) else ()
    if not keyed or operator not in ("==", "()", "!=", "!()", *contains):
        return None
    return (NOT if operator.startswith("!") else "") + _KEYS.get(code, code)


def _cart_members(parts: Parts) -> list[Node]:
    wanted = [key for key in parts if is_wanted_item(key)]
    totals = [key for key in _MATCHING if key in parts]
    if len(totals) > 1:
        raise ToolError(f"A rule takes {' or '.join(totals)}, not both.")
    if totals and not wanted:
        raise ToolError(f"{totals[0]} counts the items that match, so it needs a sku, category or attribute.")
    item = nodes.group(nodes.ITEM_FOUND, [parts[key] for key in wanted])
    if totals:
        item |= parts[totals[0]] | {"conditions": item["conditions"]}
    return [item if key in wanted else part for key, part in parts.items() if key not in wanted[1:] + totals]


def _check_bounds(parts: Parts) -> None:
    for name in ("subtotal", "quantity"):
        least, most = (nodes.number_of(parts.get(f"{end}_{name}", {})) for end in ("min", "max"))
        if least and most and least > most:
            raise ToolError(f"min_{name} ({least}) is above max_{name} ({most}), so no cart would qualify.")
