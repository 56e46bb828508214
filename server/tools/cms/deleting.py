"""Deletes a page or block. Its undo creates it again, in the same views but under a new id."""

import re
from contextlib import suppress

from server.changes.plan import Content, Plan, Step, ToolCall, differences
from server.magento.criteria import Criteria, containing
from server.magento.errors import MissingPermission
from server.magento.reader import StoreReader
from server.magento.routes.companion.widgets import WIDGETS
from server.tools.cms import checks
from server.tools.cms.arguments import OneBlock, OnePage
from server.tools.cms.lookup import BLOCK, PAGE, Item
from server.tools.cms.patterns import reference_to
from server.tools.cms.saving import FIELDS, LAYOUT_XML, STORES, diffs, entity, in_views, saved, values
from server.tools.kit.args import CallerAware, UndoOnly
from server.tools.kit.tool import Toolset

tools = Toolset("cms")

_MOST_NAMED = 10


class Deletion(CallerAware):
    undoing: UndoOnly[bool] = False


class PageDeletion(Deletion, OnePage):
    pass


class BlockDeletion(Deletion, OneBlock):
    pass


@tools.write(
    "Delete a CMS page",
    right="Magento_Cms::page_delete",
    read_back=saved,
    routes=[*PAGE.finding, PAGE.delete],
    may_use=[PAGE.views, BLOCK.search, PAGE.create, PAGE.set_views],
    destructive=True,
)
async def delete_cms_page(store: StoreReader, args: PageDeletion) -> Plan:
    """Delete a CMS page. To take it down for a while, set `active` with update_cms_page instead. The home
    page and the 404 page are refused."""
    page = await args.item(store)
    if not args.undoing:
        await checks.check_dispensable(store, page, page.shown_in(store.model), "deleted")
    effect = f"/{page.identifier} will answer 404. create_redirect can send its visitors elsewhere."
    return await _delete(store, page, args, effect)


@tools.write(
    "Delete a CMS block",
    right=BLOCK.save_right,
    read_back=saved,
    routes=[*BLOCK.finding, BLOCK.delete],
    may_use=[BLOCK.views, PAGE.search, WIDGETS, BLOCK.create, BLOCK.set_views],
    destructive=True,
)
async def delete_cms_block(store: StoreReader, args: BlockDeletion) -> Plan:
    """Delete a CMS block. The preview names what shows it. To remove it for a while, set `active` with
    update_cms_block instead."""
    effect = "Pages, categories, widgets and themes that show the block are left with a gap."
    return await _delete(store, await args.item(store), args, effect)


async def _delete(store: StoreReader, item: Item, args: Deletion, effect: str) -> Plan:
    kind, model, before = item.kind, store.model, values(store.model, item)
    warnings = []
    if users := await _users(store, item, args):
        more = f" and {len(users) - _MOST_NAMED} more" * (len(users) > _MOST_NAMED)
        warnings.append(f"It is used by {', '.join(users[:_MOST_NAMED])}{more}.")
    if any(map(item.record.get, LAYOUT_XML)):
        warnings.append("An undo cannot bring back its layout XML, which Magento no longer takes.")
    kept = {
        name: item.record[name] for name in FIELDS[kind.name] if name in item.record.keys() - {*LAYOUT_XML}
    }
    inverse = ToolCall(
        tool=f"create_cms_{kind.name}",
        arguments={"title": "As it was", "restoring": {**kept, STORES: list(item.store_ids)}},
    )
    is_undoable = checks.can_place(store, kind, item.store_ids) and model.offers(kind.create)
    renumbered = (
        f"An undo gives it a new id, so whatever refers to {kind.name} {item.id} must then be edited."
    )
    return Plan(
        summary=f"Delete {item.label} ({in_views(model, item)})",
        entities=[entity(kind, item.identifier)],
        changes=differences(before, dict.fromkeys(before)),
        contents=[Content(field="content", before=item.content)],
        effects=[effect, *[renumbered] * is_undoable, *diffs(item.record, {}, ["content"])],
        warnings=warnings,
        steps=[Step(does=f"delete the {kind.name}", request=kind.delete(item.id))],
        inverse=inverse if is_undoable else None,
        final_because=None if is_undoable else _why_final(store, item),
        facts={"kind": kind.name, "id": item.id},
    )


def _why_final(store: StoreReader, item: Item) -> str:
    why = store.model.why_closed(item.kind.create) or store.model.why_closed(item.kind.set_views)
    return f"It could not be put back in its views, since {why if item.store_ids else 'it has none'}."


async def _users(store: StoreReader, item: Item, args: Deletion) -> list[str]:
    """As far as the caller may see them."""
    pattern, users = re.compile(reference_to(item)), []
    marks = (f"{item.kind.id_column}=", item.identifier)
    criteria = Criteria(fields="id,identifier,content").where_any(
        containing("content", e) for e in marks if e
    )
    for kind in (PAGE, BLOCK):
        if args.caller_may_use(f"get_cms_{kind.name}"):
            users += [
                f"the {kind.name} {each.get('identifier')!r}"
                for each in await store.search_all(kind.search, criteria.sorted_by(kind.id_column))
                if pattern.search(each["content"]) and (kind, int(each["id"])) != (item.kind, item.id)
            ]
    if item.kind is BLOCK and args.caller_may_use("list_widget_instances"):
        with suppress(MissingPermission):
            for widget in await store.search_all(WIDGETS, Criteria()):
                given = {each["name"]: each["value"] for each in widget.get("parameters") or ()}
                users += [f"the widget {widget['title']!r}"] * (given.get("block_id") == str(item.id))
    return users
