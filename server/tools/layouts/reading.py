"""A layout as a tree, folded where it would not fit a result."""

from typing import Any

from server.errors import ToolError
from server.layouts import tree
from server.layouts.editing import main_text
from server.layouts.nodes import Stored
from server.layouts.reading import read_layout
from server.magento import names
from server.magento.model import View
from server.magento.reader import StoreReader
from server.tools.kit.results import MAX_RESULT_BYTES, Result
from server.tools.layouts.arguments import LayoutReading, OneLayout
from server.tools.layouts.source import LayoutSource, StoredLayout

_ROOM = MAX_RESULT_BYTES - 3_000
_EXCERPT_BYTES = 40_000
_FOLDED = (
    "It is too big for one result, so some nodes are folded. Read one by giving its id as `node`. Written "
    "back folded, a node stays as it is."
)
_EXCERPT = "This text is too long to show whole. Change it with `replace` in pagebuilder_edit_layout."
_EMPTY = "It is empty. Whatever shoppers see there comes from the theme, or from a widget that shows a block."
_PLAIN = "This is plain HTML. Beside other nodes it becomes an HTML element, as in Page Builder itself."


class LayoutTree(Result):
    of: str
    shown_in: list[str]
    """The views whose shoppers get this layout."""
    not_shown_in: dict[str, str] | None = None
    layout: list[dict[str, Any]] = []  # noqa: RUF012
    excerpt: str | None = None
    next_offset: int | None = None
    note: str | None = None


async def locate(store: StoreReader, args: OneLayout) -> tuple[LayoutSource, View | None, StoredLayout]:
    source = args.sources[args.source]
    if closed := next(filter(None, map(store.model.why_closed, source.read_routes)), None):
        raise ToolError(f"The source {source.name} is out of reach: {closed}.")
    view = await names.view(store, args.store)
    return source, view, await source.load(store, args.record, view)


async def read(store: StoreReader, args: LayoutReading) -> LayoutTree:
    needed = args.sources[args.source].read_with
    if needed and not args.caller_may_use(needed):
        raise ToolError(f"This needs {needed} too, which is not offered to this connection.")
    if args.offset is not None and not args.node:
        raise ToolError("`offset` needs `node`.")
    source, _, stored = await locate(store, args)
    root = read_layout(stored.markup).root
    nodes = (
        [tree.find({each.id: each for each in root.descendants()}, args.node)] if args.node else root.children
    )
    closed = {view.code: "that view is disabled" for view in store.model.views if not view.active}
    reasons = {**await source.views(store, stored), **closed}
    result = LayoutTree(
        of=stored.label,
        shown_in=[code for code, why in reasons.items() if not why],
        not_shown_in={code: why for code, why in reasons.items() if why} or None,
    )
    result.layout = tree.folded_to_fit(nodes, _ROOM - len(result.model_dump_json().encode()))
    if args.node and (args.offset is not None or tree.FOLDED in result.layout[0]):
        _excerpt(result, nodes[0], args.offset or 0)
    elif tree.has_folds(result.layout):
        result.note = _FOLDED
    elif any(each.is_plain_html for each in nodes):
        result.note = _PLAIN
    elif not nodes:
        result.note = _EMPTY
    return result


def _excerpt(result: LayoutTree, node: Stored, offset: int) -> None:
    name = main_text(node.values)
    text = node.values[name] if name else tree.as_text(node.values)
    excerpt = text[offset : offset + _EXCERPT_BYTES]
    while tree.size_of(excerpt) > _EXCERPT_BYTES:
        excerpt = excerpt[: len(excerpt) * 3 // 4]
    end = offset + len(excerpt)
    result.layout, result.excerpt, result.note = [tree.folded(node)], excerpt, _EXCERPT
    result.next_offset = end if end < len(text) else None
