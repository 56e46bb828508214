"""The plan that adds, edits or deletes one record of a `Kind`, and the undo that takes back only that."""

from collections.abc import Sequence
from typing import Any

from server.changes.plan import Plan, Step, ToolCall
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.kit.args import Args, UndoOnly
from server.tools.products.components import owner, surcharges
from server.tools.products.components.kinds import Kind, Members, titled
from server.tools.products.components.owner import OfProduct


class Edit(Args):
    was: dict[str, Any]
    became: dict[str, Any] | None


class Restorable(OfProduct):
    undone: UndoOnly[Edit | None] = None


async def plan_for(
    store: StoreReader,
    kind: Kind,
    product: Record,
    old: Record | None,
    new: Record | None,
    *,
    effects: Sequence[str] = (),
    warnings: Sequence[str] = (),
    attributes: Record | None = None,
    final_because: str | None = None,
) -> Plan:
    """Puts `new` in the place of `old`. Every other record is sent as it was read, so it keeps its id."""
    records, labels = kind.listed(product), kind.labels(old)
    before, after = (kind.fields(product, each, labels) for each in (old, new))
    changes = owner.changes_between(before, after if old else after | kind.roster(new))
    title = (old or new or {}).get("title")
    if not changes:
        return owner.unchanged(product, f"The {kind.noun} {title!r}")
    does = f"{'add' if not old else 'edit' if new else 'delete'} the {kind.noun} {title!r}"
    remaining = [*(each for each in records if each is not old), *([new] if new else [])]
    if remaining or not (old and kind.delete_last):
        steps = [await owner.save_step(store, product, does, kind.as_sent(remaining), attributes)]
    else:
        deleting = kind.delete_last(product["sku"], old[kind.id_key])
        steps = [
            Step(does=does, request=deleting, fields=[each.field for each in changes]),
            await owner.save_step(store, product, "save the product, so that its price and page follow", {}),
        ]
    if not final_because and _loses_ids(kind, old, new):
        effects = [
            *effects,
            "An undo brings what is removed back under a new id, without any view's own title or price.",
        ]
    return Plan(
        summary=f"{does[0].upper()}{does[1:]} {'of' if old else 'to'} {product['sku']}",
        entities=owner.entities(product),
        changes=changes,
        effects=effects,
        warnings=warnings,
        steps=steps,
        inverse=None if final_because else _inverse(kind, product, old, new),
        final_because=final_because,
        facts={
            "sku": product["sku"],
            "id": old and old[kind.id_key],
            "title": title,
            "known": [each[kind.id_key] for each in records],
            "labels": dict(labels),
            "fields": [each.field for each in changes],
        },
        **surcharges.weigh(product, before, after),
    )


def check_title(kind: Kind, product: Record, old: Record | None, title: str | None) -> None:
    if old is None and title is None:
        raise ToolError(f"A new {kind.noun} needs a title. To edit one, name it in `{kind.argument}`.")
    if title is None or (old and old.get("title") == title):
        return
    if twins := [each for each in titled(kind.listed(product), title) if each is not old]:
        raise ToolError(
            f"{product['sku']} already has a {kind.noun} titled {title!r}. Choose another title, or "
            f"edit that one with `{kind.argument}`: {twins[0][kind.id_key]}."
        )


def removed_members(kind: Kind, old: Record | None, new: Record | None) -> list[Record]:
    if not kind.members:
        return []
    staying = {each.get(kind.members.id_key) for each in kind.members_of(new)}
    return [each for each in kind.members_of(old) if each[kind.members.id_key] not in staying]


def taken_back(kind: Kind, now: Record | None, edit: Edit) -> Record:
    """The record with this edit reversed, and every later edit of another field kept."""
    restored = _reversed(now, edit.was, edit.became, kind.id_key)
    if kind.members:
        was, became = (kind.members_of(each) for each in (edit.was, edit.became))
        restored[kind.members.key] = _members_back(kind.members, kind.members_of(now), was, became)
    return restored


def _members_back(
    members: Members, now: list[Record], was: list[Record], became: list[Record]
) -> list[Record]:
    key, name = members.id_key, members.name_key
    old, kept = ({each[key]: each for each in listed if key in each} for listed in (was, became))
    added = {each[name] for each in became if key not in each}
    return [
        *(
            _reversed(each, old[each[key]], kept[each[key]], key) if each[key] in kept else each
            for each in now
            if each[key] in old or each[name] not in added
        ),
        *(_reversed(None, each, None, key) for each in was if each[key] not in kept),
    ]


def _reversed(now: Record | None, was: Record, became: Record | None, id_key: str) -> Record:
    if now is None or became is None:
        return {name: value for name, value in was.items() if name not in (id_key, "option_id")}
    return now | {name: was.get(name) for name in was | became if was.get(name) != became.get(name)}


def _loses_ids(kind: Kind, old: Record | None, new: Record | None) -> bool:
    return new is None or bool(removed_members(kind, old, new))


def _inverse(kind: Kind, product: Record, old: Record | None, new: Record | None) -> ToolCall:
    if old is None:
        return ToolCall(
            tool=f"delete_{kind.tool}", arguments={"sku": product["sku"]}, from_result={kind.argument: "id"}
        )
    became = new and {name: value for name, value in new.items() if not name.endswith("_file_content")}
    arguments: Record = {"sku": product["sku"], "undone": {"was": old, "became": became}}
    return ToolCall(
        tool=f"save_{kind.tool}", arguments=arguments | ({kind.argument: old[kind.id_key]} if new else {})
    )
