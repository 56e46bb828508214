"""Plans a save of some fields of a page or block, and reads one back."""

from collections.abc import Mapping, Sequence
from typing import Any

from server.changes.plan import Content, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import ALL_VIEWS, StoreRequest
from server.tools.cms.lookup import BLOCK, EVERYWHERE, KINDS, Item, Kind, by_id, named, view_codes
from server.tools.text_diff import in_brief, text_diff

STORES = "stores"
LAYOUT_XML = ("layout_update_xml", "custom_layout_update_xml")
DESIGN = ("custom_theme", "custom_root_template", "custom_theme_from", "custom_theme_to", *LAYOUT_XML)
_COPY = ("identifier", "title", "active", "content")
META = ("content_heading", "meta_title", "meta_keywords", "meta_description", "page_layout")
FIELDS = {"page": (*_COPY, *META, "sort_order", *DESIGN), "block": _COPY}
# Without its identifier a page gets a new one from its title. And unless the design comes again as it is,
# Magento takes it for emptied and asks for the design right.
_REPEATED = {"page": ("identifier", "title", "page_layout", *DESIGN), "block": ("identifier", "title")}


def plan_save(
    store: StoreReader,
    item: Item,
    wanted: Mapping[str, Any],
    store_ids: Sequence[int] | None = None,
    *,
    undone_by: str | None = None,
) -> Plan:
    """`wanted` is by Magento's field names. Its undo is by default update_cms_page or update_cms_block."""
    kind, model = item.kind, store.model
    after = Item(kind, {**item.record, **wanted}, item.store_ids if store_ids is None else store_ids)
    entities = sorted({entity(kind, item.identifier), entity(kind, after.identifier)})
    if not (changes := differences(values(model, item), values(model, after))):
        return Plan(summary=f"{item.label[0].upper()}{item.label[1:]} is already as asked", entities=entities)
    fields = [each.field for each in changes if each.field != STORES]
    if kind is BLOCK and "content" in fields and f'block_id="{item.id}"' in after.content:
        raise ToolError("A block cannot show itself. Take that widget out.")
    restoring = {name: _held(item.record, name) for name in fields}
    steps = [Step(does=f"save the {kind.name}", request=_save(model, item, after, fields), fields=fields)]
    steps = steps if fields else []
    if len(fields) < len(changes):
        restoring[STORES] = list(item.store_ids)
        steps.append(views_step(kind, item.id, after.store_ids))
    return Plan(
        summary=f"Edit {item.label} ({in_views(model, item)})",
        entities=entities,
        changes=changes,
        effects=diffs(item.record, after.record, fields),
        contents=[Content(field="content", before=item.content, after=after.content)] * ("content" in fields),
        steps=steps,
        inverse=ToolCall(
            tool=undone_by or f"update_cms_{kind.name}",
            arguments={kind.name: str(item.id), "restoring": restoring},
        ),
        facts={"kind": kind.name, "id": item.id},
    )


async def saved(store: StoreReader, sent: Sent) -> Observed:
    """The read-back of every change of a page or block."""
    kind = KINDS[sent.facts["kind"]]
    key = sent.facts.get("id") or next(iter(sent.answers), None)
    if key is None:  # a creation whose answer was lost
        namesakes = await named(store, kind, sent.facts["identifier"])
        item = next((each for each in namesakes if each.id not in sent.facts["others"]), None)
    else:
        item = await by_id(store, kind, int(key))
    if item is None:
        return Observed(values=dict.fromkeys((*FIELDS[kind.name], STORES)))
    return Observed(values=values(store.model, item), result={kind.id_column: item.id})


def values(model: StoreModel, item: Item) -> dict[str, Any]:
    """As a `Change` holds them."""
    held = {name: _held(item.record, name) for name in FIELDS[item.kind.name]}
    shown = {name: in_brief(each) or None if isinstance(each, str) else each for name, each in held.items()}
    return shown | {STORES: item.views(model)}


def diffs(before: Record, after: Record, fields: Sequence[str]) -> list[str]:
    texts = [(name, _held(before, name), _held(after, name)) for name in fields]
    return [line for each in texts if isinstance(each[1], str) for line in text_diff(*each)]


def views_step(kind: Kind, key: int | str, store_ids: Sequence[int]) -> Step:
    request = kind.set_views(key, body={"store_ids": list(store_ids)})
    return Step(does="set its store views", request=request, fields=[STORES])


def entity(kind: Kind, identifier: str) -> str:
    """By identifier, so that a creation, a renaming and an edit of a namesake all wait for each other."""
    return f"CMS {kind.name} {identifier.casefold()}"


def in_views(model: StoreModel, item: Item) -> str:
    return "all views" if EVERYWHERE in item.store_ids else ", ".join(item.views(model)) or "no view"


def scope_for(model: StoreModel, store_ids: Sequence[int]) -> str:
    return next(iter(view_codes(model, store_ids)), ALL_VIEWS)


def _held(record: Record, name: str) -> Any:
    if name == "active":
        return bool(record.get(name))
    return int(record.get(name) or 0) if name == "sort_order" else record.get(name) or ""


def _save(model: StoreModel, item: Item, after: Item, fields: Sequence[str]) -> StoreRequest:
    kind = item.kind
    sent = {name: after.record[name] for name in (*_REPEATED[kind.name], *fields) if name in after.record}
    # A block's identifier must be unique in the path's scope, whichever views the block is in.
    scope = scope_for(model, item.store_ids) if kind is BLOCK else ALL_VIEWS
    return kind.save(item.id, body={kind.name: {"id": item.id, **sent}}, scope=scope)
