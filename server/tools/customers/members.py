"""The members of a group that is deleted: Magento moves them to the default group, and an undo back."""

from server.changes.plan import Change, Step
from server.errors import ToolError
from server.magento.criteria import Criteria, among
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import customers
from server.tools.customers.saving import save_step

# Magento saves each member in the one request that deletes the group, and an undo sends a request for each.
MOST_MEMBERS = 50

_IN, _OUT = "in this group", "not in this group"


async def leaving(store: StoreReader, group: Record, *, allowed: bool, only: list[int] | None) -> list[int]:
    """The ids of its members, if they may all be moved. An undo may move `only` those that it put there."""
    criteria = Criteria(fields="id").where("group_id", group["id"]).sorted_by("entity_id")
    found = await store.search(customers.CUSTOMERS, criteria, MOST_MEMBERS)
    ids = [each["id"] for each in found.items]
    has = f"The group {group['code']!r} has {found.total} member{'s' * (found.total != 1)}"
    if only is not None and (found.total > len(only) or set(ids) - set(only)):
        raise ToolError(
            f"{has}, and some have joined since, so it is not deleted by an undo. If it must go all the "
            "same, use delete_customer_group."
        )
    if found.total > len(ids):
        raise ToolError(
            f"{has}, and at most {len(ids)} can be moved with it. Move them to another group first: the "
            "admin panel's customer list does that in bulk."
        )
    if ids and not allowed:
        raise ToolError(
            f"{has}, whose prices and tax would change. Move them with update_customer, or set "
            "`move_members` to have them put in the default group."
        )
    return ids


async def returning(store: StoreReader, ids: list[int]) -> tuple[list[Record], list[str]]:
    """The former members who are still where Magento put them, and a warning about the others."""
    accounts = await _accounts(store, ids)
    defaults = {
        view_id: (await store.get(customers.DEFAULT_GROUP(view_id)))["id"]
        for view_id in sorted({each.get("store_id", 0) for each in accounts})
    }
    back = [each for each in accounts if each["group_id"] == defaults[each.get("store_id", 0)]]
    others = ", ".join(map(str, sorted(set(ids) - {each["id"] for each in back})))
    warning = f"These customers were deleted or moved to another group since, and do not rejoin: {others}."
    return back, [warning] if others else []


def rejoining(customer_id: int) -> Change:
    return Change(field=_field(customer_id), before=_OUT, after=_IN)


def rejoin_step(store: StoreReader, account: Record, group_id: str) -> Step:
    step = save_step(store, account, f"move customer {account['id']} back", {"group_id": group_id})
    return step.model_copy(update={"fields": [_field(account["id"])]})


async def membership_values(store: StoreReader, ids: list[int], group_id: int) -> dict[str, str]:
    inside = {each["id"] for each in await _accounts(store, ids) if each["group_id"] == group_id}
    return {_field(each): _IN if each in inside else _OUT for each in ids}


async def _accounts(store: StoreReader, ids: list[int]) -> list[Record]:
    if not ids:
        return []
    criteria = Criteria(fields="id,group_id,store_id,website_id").where_any(among("entity_id", ids))
    return await store.search_all(customers.CUSTOMERS, criteria.sorted_by("entity_id"))


def _field(customer_id: int) -> str:
    return f"customer {customer_id}"
