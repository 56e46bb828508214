"""Edits a page or block. A page's design has a tool, and a right, of its own."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from server.changes.plan import Plan
from server.errors import ToolError
from server.magento.reader import StoreReader
from server.tools.cms import checks
from server.tools.cms.arguments import Copy, One, OneBlock, OnePage, PageCopy, Restoring, has_emoji, storable
from server.tools.cms.lookup import BLOCK, PAGE, Item
from server.tools.cms.saving import FIELDS, LAYOUT_XML, STORES, plan_save, saved
from server.tools.kit.tool import Toolset
from server.tools.replacing import Replacements, replaced

tools = Toolset("cms")

Layout = Annotated[str, Field(pattern=r"^[\w-]{0,64}$")]


class Edit(Copy, One):
    replace: Replacements | None = None
    """Small edits to the content, instead of all of it."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.content is not None and self.replace:
            raise ValueError("give `content` or `replace`, not both")
        if not self.model_dump(exclude={"page", "block", "store"}, exclude_none=True):
            raise ValueError("give what to change, such as `title`, `replace`, `content` or `active`")
        return self


class PageEdit(Edit, PageCopy, OnePage):
    pass


class BlockEdit(Edit, OneBlock):
    pass


class DesignEdit(OnePage):
    page_layout: Layout | None = None
    """Such as 1column or 2columns-left."""
    custom_theme: Annotated[str, Field(pattern=r"^(\d{1,9}|[\w-]{1,40}/[\w-]{1,40})?$")] | None = None
    """A theme's id, or its path such as Magento/blank."""
    custom_root_template: Layout | None = None
    """The layout between the two dates."""
    custom_theme_from: date | Literal[""] | None = None
    custom_theme_to: date | Literal[""] | None = None
    layout_update_xml: str | None = None
    """Only "", which removes it."""
    custom_layout_update_xml: str | None = None
    """Likewise."""
    restoring: Restoring = None

    @model_validator(mode="after")
    def _no_new_xml(self) -> Self:
        if self.layout_update_xml or self.custom_layout_update_xml:
            raise ValueError("Magento takes no new layout XML: a developer adds it to the theme as a file")
        return self


@tools.write(
    "Edit a CMS page",
    right=PAGE.save_right,
    read_back=saved,
    routes=[*PAGE.finding, PAGE.save],
    may_use=[PAGE.views, PAGE.set_views],
    destructive=True,
    idempotent=True,
)
async def update_cms_page(store: StoreReader, args: PageEdit) -> Plan:
    """Change a CMS page's text, title, meta data, URL key or store views, or publish or hide it. What is
    left out stays; "" clears. `store` only chooses among pages of one identifier."""
    return await _edit(store, await args.item(store), args)


@tools.write(
    "Edit a CMS block",
    right=BLOCK.save_right,
    read_back=saved,
    routes=[*BLOCK.finding, BLOCK.save],
    may_use=[BLOCK.views, BLOCK.set_views],
    destructive=True,
    idempotent=True,
)
async def update_cms_block(store: StoreReader, args: BlockEdit) -> Plan:
    """Change a CMS block's text, title, identifier or store views, or enable or disable it. What is left out
    stays. `store` only chooses among blocks of one identifier."""
    return await _edit(store, await args.item(store), args)


@tools.write(
    "Change a CMS page's design",
    right="Magento_Cms::save_design",
    read_back=saved,
    routes=[*PAGE.finding, PAGE.save],
    may_use=[PAGE.views],
    destructive=True,
    idempotent=True,
)
async def update_cms_page_design(store: StoreReader, args: DesignEdit) -> Plan:
    """Give one CMS page another column layout or theme, for good or between two dates, or remove its layout
    XML. What is left out stays; "" clears."""
    wanted = args.restoring or args.model_dump(mode="json", include={*FIELDS["page"]}, exclude_none=True)
    if not wanted:
        raise ToolError("Give what to change, such as `page_layout` or `custom_theme`.")
    page = await args.item(store)
    first, last = ((page.record | wanted).get(f"custom_theme_{end}") for end in ("from", "to"))
    if first and last and first > last and not args.restoring:
        raise ToolError(f"The custom design would end ({last}) before it begins ({first}).")
    plan = plan_save(store, page, wanted, undone_by="update_cms_page_design")
    changed = {each.field: each.after for each in plan.changes}
    update: dict[str, Any] = {"warnings": checks.warnings_about(changed)}
    if changed.get("custom_theme"):
        update["warnings"].append("Magento does not check that the theme exists. Open the page afterwards.")
    if changed.keys() & {*LAYOUT_XML}:
        update |= {"inverse": None, "final_because": "Magento does not take layout XML back."}
    return plan.model_copy(update=update)


async def _edit(store: StoreReader, item: Item, args: Edit) -> Plan:
    wanted, store_ids = await _wanted(store, item, args)
    after = Item(item.kind, item.record | wanted, store_ids)
    plan = plan_save(store, item, wanted, store_ids)
    changed = {each.field: wanted.get(each.field) for each in plan.changes}
    if STORES in changed:
        checks.check_views_can_be_set(store, item.kind)
    if "identifier" in changed:
        # It is saved before its views are set, so it must be free in the old ones too.
        await checks.check_free(store, item.kind, after.identifier, [*item.store_ids, *store_ids], item.id)
    elif STORES in changed:
        await checks.check_free(store, item.kind, after.identifier, store_ids, item.id)
    if item.kind is PAGE and not args.restoring:
        await _check_still_there(store, item, after)
    warnings = [*checks.warnings_about(changed), *_consequences(store, item, after, args)]
    return plan if plan.is_empty else plan.model_copy(update={"warnings": warnings})


async def _wanted(store: StoreReader, item: Item, args: Edit) -> tuple[dict[str, Any], Sequence[int]]:
    if args.restoring:
        wanted = dict(args.restoring)
        return wanted, wanted.pop(STORES, item.store_ids)
    wanted = args.model_dump(include={*FIELDS[item.kind.name]}, exclude_none=True)
    if args.replace:
        wanted["content"] = replaced("content", item.content, args.replace)
    if "content" in wanted and not has_emoji(item.content):
        wanted["content"] = storable(wanted["content"])
    return wanted, await checks.store_ids_of(store, args.stores) if args.stores else item.store_ids


async def _check_still_there(store: StoreReader, page: Item, after: Item) -> None:
    views = page.shown_in(store.model)
    if after.identifier != page.identifier:
        await checks.check_dispensable(store, page, views, "given another identifier")
    elif page.record.get("active") and not after.record["active"]:
        await checks.check_dispensable(store, page, views, "hidden")
    else:
        left = [view for view in views if view not in after.shown_in(store.model)]
        await checks.check_dispensable(store, page, left, "taken out of it")


def _consequences(store: StoreReader, item: Item, after: Item, args: Edit) -> list[str]:
    old, is_page = item.identifier, item.kind is PAGE
    renamed = after.identifier != old
    hidden = bool(item.record.get("active")) and not after.record["active"]
    built = "data-content-type=" in item.content and "data-content-type=" not in after.content
    shared = bool(args.store) and not args.stores and len(item.shown_in(store.model)) > 1
    possible = {
        f"/{old} will answer 404, and Magento drops the page's old redirects. Add one with create_redirect, "
        "and look for links with find_in_content.": is_page and renamed,
        f"Themes and directives that ask for {old!r} will show nothing.": not is_page and renamed,
        f"Shoppers will no longer reach /{old}.": is_page and hidden,
        "Wherever the block is placed, nothing will show.": not is_page and hidden,
        "Its Page Builder layout is replaced by plain HTML.": built,
        f"This {item.kind.name} is shared, so it changes in every view that shows it.": shared,
    }
    return [warning for warning, applies in possible.items() if applies]
