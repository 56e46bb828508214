"""Plans a new layout. The source says how it is saved; the preview and the read-back are the same for all."""

from collections.abc import Mapping
from functools import partial

from server.changes.plan import Change, Content, Observed, Plan, Sent, ToolCall
from server.errors import ToolError
from server.layouts.comparing import differences
from server.layouts.editing import Editor
from server.layouts.nodes import Layout, Node
from server.layouts.reading import read_layout
from server.layouts.tree import wanted_root
from server.layouts.writing import write_layout
from server.magento import names
from server.magento.model import View
from server.magento.reader import StoreReader
from server.tools.layouts import references
from server.tools.layouts.arguments import Edit, LayoutEditing, LayoutWriting
from server.tools.layouts.reading import locate
from server.tools.layouts.source import LayoutSource, StoredLayout
from server.tools.replacing import replaced
from server.tools.text_diff import in_brief, text_diff

_FIELD = "layout"
_MODULE = "Magento_PageBuilder"
# Stock REST does not tell the release. This module came with 2.4.5, as column lines did. If it is switched
# off we write columns as 2.4.4 does, which later releases read too.
_SINCE_COLUMN_LINES = "Magento_GoogleGtag"
_MOST_DESCRIBED = 24_000  # characters


async def write(store: StoreReader, args: LayoutWriting) -> Plan:
    source, view, stored = await locate(store, args)
    if args.markup is not None:
        effects = text_diff(_FIELD, stored.markup, args.markup)
        return await _saving(store, source, view, stored, args.markup, effects, [])
    layout = read_layout(stored.markup)
    return await _plan(store, source, view, stored, layout, wanted_root(layout, args.layout))


async def edit(store: StoreReader, args: LayoutEditing) -> Plan:
    source, view, stored = await locate(store, args)
    layout = read_layout(stored.markup)
    editor = Editor(layout)
    for index, each in enumerate(args.edits):
        _apply(editor, each, f"edits[{index}].nodes")
    return await _plan(store, source, view, stored, layout, editor.root)


async def read_back(sources: Mapping[str, LayoutSource], store: StoreReader, sent: Sent) -> Observed:
    if not (source := sources.get(sent.facts["source"])):
        raise ToolError(f"This server no longer has the layout source {sent.facts['source']}.")
    stored = await source.load(store, sent.facts["key"], await names.view(store, sent.facts["scope"]))
    return Observed(values={_FIELD: in_brief(stored.markup)})


def _apply(editor: Editor, edit: Edit, path: str) -> None:
    node_id = edit.id or ""
    match edit.action:
        case "insert":
            editor.insert(edit.nodes or [], path, **edit.place)
        case "move":
            editor.move(node_id, **edit.place)
        case "remove":
            editor.remove(node_id)
        case "update":
            editor.update(node_id, edit.set or {})
            if edit.replace:
                editor.reword(node_id, partial(replaced, replacements=edit.replace))


async def _plan(
    store: StoreReader,
    source: LayoutSource,
    view: View | None,
    stored: StoredLayout,
    layout: Layout,
    root: Node,
) -> Plan:
    modules = store.model.modules
    if _MODULE not in modules:
        raise ToolError(f"The store does not run {_MODULE}, so it could neither show nor edit a layout.")
    owner = f"{source.name} {stored.key}"
    markup, warnings = write_layout(layout, root, owner=owner, column_lines=_SINCE_COLUMN_LINES in modules)
    warnings = [*warnings[:10], *await references.missing(store, root)]
    return await _saving(store, source, view, stored, markup, _within_room(differences(root)), warnings)


async def _saving(
    store: StoreReader,
    source: LayoutSource,
    view: View | None,
    stored: StoredLayout,
    markup: str,
    effects: list[str],
    warnings: list[str],
) -> Plan:
    if markup == stored.markup:
        return Plan(summary=f"The layout of {stored.label} is already as asked", entities=[stored.label])
    if closed := next(filter(None, map(store.model.why_closed, source.write_routes)), None):
        raise ToolError(f"The source {source.name} cannot be saved: {closed}.")
    plan, scope = await source.plan(store, stored, view, markup), names.scope_of(view)
    again = {
        "source": source.name,
        "record": stored.key,
        "store": scope,
        "layout": [],
        "markup": stored.markup,
    }
    return plan.model_copy(
        update={
            "summary": f"Change the layout of {stored.label}",
            "changes": [Change(field=_FIELD, before=in_brief(stored.markup), after=in_brief(markup))],
            "contents": [Content(field=_FIELD, before=stored.markup, after=markup)],
            "effects": [*effects, *plan.effects],
            "warnings": [*warnings, *plan.warnings],
            "steps": [step.model_copy(update={"fields": [_FIELD]}) for step in plan.steps],
            "inverse": plan.inverse or ToolCall(tool="pagebuilder_write_layout", arguments=again),
            "facts": {"source": source.name, "key": stored.key, "scope": scope},
        }
    )


def _within_room(lines: list[str]) -> list[str]:
    room = _MOST_DESCRIBED
    for count, line in enumerate(lines):
        if (room := room - len(line.encode())) < 0:
            return [*lines[:count], f"And {len(lines) - count} more changes of nodes, not shown."]
    return lines
