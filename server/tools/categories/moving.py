"""Moves a category to another parent, or to another place among its siblings."""

from typing import Annotated

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import categories
from server.tools.categories import lookup, urls
from server.tools.categories.fields import as_body, values_of
from server.tools.categories.lookup import LOOKUP_ROUTES, RIGHT, OneCategory
from server.tools.kit.args import Text
from server.tools.kit.tool import Toolset

tools = Toolset("categories")

_MOST_RENUMBERED = 40
_REDIRECTS = (
    "The old URLs redirect (301) if the store's setting \"Create Permanent Redirect for URLs if URL Key "
    'Changed" is on, as it is by default. Otherwise they answer 404.'
)


class Move(OneCategory):
    parent: Text | None = None
    """The new parent's id, name or path. By default it stays."""
    place: Annotated[int, Field(ge=1)] | None = None
    """Among its siblings, from 1. Last by default."""


async def _moved(store: StoreReader, sent: Sent) -> Observed:
    category = await store.find(categories.CATEGORY(sent.facts["category_id"]))
    if category is None:
        return Observed(happened=False)
    parent_id = category["parent_id"]
    order = [each["id"] for each in await lookup.children_of(store, parent_id)]
    parent = sent.facts["parents"].get(str(parent_id), f"id {parent_id}")
    return Observed(values={"parent": parent, "place": order.index(category["id"]) + 1})


@tools.write(
    "Move a category",
    right=RIGHT,
    read_back=_moved,
    routes=[*LOOKUP_ROUTES, categories.MOVE, categories.SAVE],
    destructive=True,
    idempotent=True,
)
async def move_category(store: StoreReader, args: Move) -> Plan:
    """Move a category, with its subcategories and products, to another parent or another place in the menu.
    A new parent changes the URL of everything in it."""
    if not (args.parent or args.place):
        raise ToolError("Give the new `parent`, the new `place` among its siblings, or both.")
    category = await lookup.find_category(store, args.category)
    lookup.refuse_root(category, "be moved")
    parent = await lookup.find_category(store, args.parent or str(category["parent_id"]))
    if category["id"] in lookup.lineage_ids(parent):
        raise ToolError(f"{category['name']!r} cannot move into itself or one of its own subcategories.")
    stays = parent["id"] == category["parent_id"]
    old_line, line = await lookup.lineage(store, category), await lookup.lineage(store, parent)
    old_order = await lookup.children_of(store, category["parent_id"])
    order = old_order if stays else await lookup.children_of(store, parent["id"])
    siblings = [each for each in order if each["id"] != category["id"]]
    old_place = [each["id"] for each in old_order].index(category["id"]) + 1
    place = min(args.place or (old_place if stays else len(siblings) + 1), len(siblings) + 1)
    parents = {str(each[-1]["id"]): _label(each) for each in (old_line[:-1], line)}
    changes = differences(
        {"parent": parents[str(category["parent_id"])], "place": old_place},
        {"parent": parents[str(parent["id"])]},
    )
    path = lookup.path_along(old_line)
    entities = [*map(lookup.category_entity, sorted({category["id"], category["parent_id"], parent["id"]}))]
    if stays and place == old_place:
        return Plan(summary=f"The category {path} is already there", entities=entities)
    if not stays:
        advice = "Change one of the keys first, with update_category."
        urls.check_key_is_free(values_of(category)["url_key"], siblings, advice)
    return Plan(
        summary=f"Move the category {path} to place {place} in {lookup.path_along(line)}",
        entities=entities,
        changes=[*changes, Change(field="place", before=old_place, after=place)],
        effects=[] if stays else await _effects(store, old_line, [*line, category]),
        warnings=[] if stays else [*lookup.hidden_above(line), *_other_tree(store, category, parent)],
        steps=_steps(category, parent, siblings, place),
        inverse=ToolCall(
            tool="move_category",
            arguments={
                "category": str(category["id"]),
                "parent": str(category["parent_id"]),
                "place": old_place,
            },
        ),
        facts={"category_id": category["id"], "parents": dict(parents)},
    )


def _label(line: list[Record]) -> str:
    return f"{lookup.path_along(line)} (id {line[-1]['id']})"


async def _effects(store: StoreReader, old_line: list[Record], line: list[Record]) -> list[str]:
    below = len(await lookup.descendants_of(store, line[-1]))
    return [
        f"Its URL changes from {urls.url_path_below(old_line)} to {urls.url_path_below(line)}, and so do "
        f"those of its subcategories ({below}) and any product URLs that include it.",
        _REDIRECTS,
        "Its products stay in it. Anchor categories above its new place list them, and those above its old "
        "place no longer do.",
    ]


def _other_tree(store: StoreReader, category: Record, parent: Record) -> list[str]:
    if lookup.lineage_ids(category)[0] == lookup.lineage_ids(parent)[0]:
        return []
    leaves, joins = (
        ", ".join(view.code for view in lookup.views_showing(store.model, each)) or "none"
        for each in (category, parent)
    )
    return [f"It changes root category. Views that lose it: {leaves}. Views that gain it: {joins}."]


def _steps(category: Record, parent: Record, siblings: list[Record], place: int) -> list[Step]:
    """Magento cannot put it after every sibling, so it lands as near as it can, and positions do the rest."""
    # It replaces an `afterId` that is greater than the last id in the parent's `children`.
    highest = int((parent.get("children") or "0").rpartition(",")[2])
    after = next((each["id"] for each in reversed(siblings[: place - 1]) if each["id"] <= highest), 0)
    order = [each["id"] for each in (*siblings[: place - 1], category, *siblings[place - 1 :])]
    corrections = _corrections(order, _positions_after_move(category, siblings, after), category["id"])
    if len(corrections) > _MOST_RENUMBERED:
        raise ToolError(
            f"Magento's API reaches that place only by renumbering {len(corrections)} categories, and "
            f"{_MOST_RENUMBERED} is the most. Put it first or last, or drag it in the admin panel."
        )
    move = categories.MOVE(category["id"], body={"parentId": parent["id"], "afterId": after})
    saves = [
        Step(
            does=f"give category {each} the position {position}",
            request=categories.SAVE(each, body=as_body({}, id=each, position=position)),
            fields=["place"],
        )
        for each, position in corrections.items()
    ]
    if not saves:
        return [Step(does="move the category", request=move)]
    return [Step(does="move the category", request=move, fields=["parent"]), *saves]


def _positions_after_move(category: Record, siblings: list[Record], after: int) -> dict[int, int]:
    """As Magento computes them: it closes the gap that is left, and opens one at the new place."""
    positions = {
        each["id"]: each["position"]
        - (each["parent_id"] == category["parent_id"] and each["position"] > category["position"])
        for each in siblings
    }
    landed = positions.get(after, 0) + 1
    return {each: at + (at >= landed) for each, at in positions.items()} | {category["id"]: landed}


def _corrections(order: list[int], positions: dict[int, int], moved: int) -> dict[int, int]:
    if order == sorted(order, key=positions.__getitem__):
        return {}
    if order[-1] == moved:
        return {moved: max(positions.values()) + 1}
    return {each: place for place, each in enumerate(order, 1) if positions[each] != place}
