"""Creates a page or block, or brings back a deleted one."""

from typing import Any

from pydantic import StrictBool

from server.changes.plan import Content, Plan, Step, ToolCall, answer_to, differences
from server.errors import ToolError
from server.magento.reader import StoreReader
from server.magento.request import ALL_VIEWS
from server.tools.cms import checks
from server.tools.cms.arguments import Copy, PageCopy, is_url_key, storable
from server.tools.cms.lookup import BLOCK, PAGE, Item, Kind
from server.tools.cms.saving import (
    FIELDS,
    STORES,
    diffs,
    entity,
    in_views,
    saved,
    scope_for,
    values,
    views_step,
)
from server.tools.kit.args import StoreName, Text
from server.tools.kit.tool import Toolset
from server.tools.products.urls import key_from

tools = Toolset("cms")


class New(Copy):
    title: Text
    active: StrictBool = True
    store: StoreName = None


class NewPage(New, PageCopy):
    identifier: Text | None = None
    """Its URL key, such as about-us. By default it is made from the title."""


@tools.write(
    "Create a CMS page",
    right=PAGE.save_right,
    read_back=saved,
    routes=[*PAGE.finding, PAGE.create],
    may_use=[PAGE.views, PAGE.set_views, PAGE.delete],
)
async def create_cms_page(store: StoreReader, args: NewPage) -> Plan:
    """Create a CMS page, such as a landing page or a policy, in all store views unless some are named. It is
    published at once unless `active` is false. pagebuilder_write_layout can then lay it out."""
    return await _create(store, PAGE, args)


@tools.write(
    "Create a CMS block",
    right=BLOCK.save_right,
    read_back=saved,
    routes=[*BLOCK.finding, BLOCK.create],
    may_use=[BLOCK.views, BLOCK.set_views, BLOCK.delete],
)
async def create_cms_block(store: StoreReader, args: New) -> Plan:
    """Create a CMS block, a reusable piece of content such as a banner, in all store views unless some are
    named. Shoppers see it once a page, category or widget places it."""
    return await _create(store, BLOCK, args)


async def _create(store: StoreReader, kind: Kind, args: New) -> Plan:
    model, item = store.model, await _wanted(store, kind, args)
    if not checks.can_place(store, kind, item.store_ids):
        checks.check_views_can_be_set(store, kind)
    others = await checks.check_free(store, kind, item.identifier, item.store_ids)
    changes = differences({"sort_order": 0}, values(model, item))
    # Which view it is created in shows that it exists, but not that the others have followed.
    fields = [each.field for each in changes if each.field != STORES or len(item.store_ids) == 1]
    request = kind.create(body={kind.name: item.record}, scope=scope_for(model, item.store_ids))
    steps = [Step(does=f"create the {kind.name}", request=request, fields=fields)]
    if len(item.store_ids) > 1:
        steps.append(views_step(kind, answer_to(0), item.store_ids))
    is_published = kind is PAGE and item.record["active"]
    return Plan(
        summary=f"Create {item.label} ({in_views(model, item)})",
        entities=[entity(kind, item.identifier)],
        changes=changes,
        contents=[Content(field="content", after=item.content)],
        effects=[
            *diffs({}, item.record, ["content"]),
            *([f"Shoppers can open it at once: {', '.join(item.urls(model)[:3])}"] if is_published else []),
        ],
        warnings=[
            *checks.warnings_about(item.record),
            *(
                f"The block {each.id} has this identifier in {in_views(model, each)}. Where both could show, "
                "the view's own does."
                for each in others
                if kind is BLOCK and ALL_VIEWS in (*each.views(model), *item.views(model))
            ),
        ],
        steps=steps,
        inverse=ToolCall(
            tool=f"delete_cms_{kind.name}",
            arguments={"undoing": True},
            from_result={kind.name: kind.id_column},
        ),
        facts={"kind": kind.name, "identifier": item.identifier, "others": [each.id for each in others]},
    )


async def _wanted(store: StoreReader, kind: Kind, args: New) -> Item:
    record: dict[str, Any]
    if args.restoring:
        record = dict(args.restoring)
        store_ids = record.pop(STORES)
        if gone := [each for each in store_ids if each and not store.model.view_by_id(each)]:
            raise ToolError(f"The store view {gone[0]}, which showed this {kind.name}, no longer exists.")
        return Item(kind, record, store_ids)
    if args.store and args.stores:
        raise ToolError("Give `store` or `stores`, not both.")
    record = args.model_dump(include={*FIELDS[kind.name]}, exclude_none=True)
    record["content"] = storable(args.content or "")
    if not args.identifier:
        record["identifier"] = key_from(args.title)[:100].strip("-")
        if not is_url_key(record["identifier"]):
            raise ToolError("No identifier can be made from that title. Give one, such as summer-sale.")
    return Item(kind, record, await checks.store_ids_of(store, args.stores or [args.store or ALL_VIEWS]))
