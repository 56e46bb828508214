"""Customer groups, which decide the prices, discounts and tax of their members."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, StrictBool

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, answer_to, differences
from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import customers
from server.tools.addresses import Line
from server.tools.customers import members
from server.tools.customers.lookup import GUESTS_GROUP, MANAGE, customer_entity, group_id
from server.tools.kit.args import Args, Text, UndoOnly
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("customers")

_RIGHT = "Magento_Customer::group"
_LONGEST_NAME = 32
_PRICE_INDEX = "Magento must rebuild its price index before the storefront follows the excluded websites."


def _short_enough(name: str) -> str:
    # Magento cuts it at this many bytes without a word.
    if not 0 < len(name.encode()) <= _LONGEST_NAME:
        raise ValueError(f"a group's name has 1 to {_LONGEST_NAME} characters, accented ones counting twice")
    return name


GroupName = Annotated[Line, AfterValidator(_short_enough)]
Websites = Annotated[
    list[Text], Field(max_length=100, description="Codes of websites closed to its members.")
]


class NewGroup(Args):
    name: GroupName
    tax_class: Text
    """A customer tax class, by name. It decides the members' tax."""
    excluded_websites: Websites | None = None
    former_members: UndoOnly[list[int] | None] = None

    def further_rights(self) -> set[str]:
        return {MANAGE} if self.former_members else set()


class OneGroup(Args):
    group: Text
    """Its name or id."""


class GroupEdit(OneGroup):
    name: GroupName | None = None
    tax_class: Text | None = None
    excluded_websites: Websites | None = None


class GroupRemoval(OneGroup):
    move_members: StrictBool = False
    """Needed if it has members, who then move to the default group."""
    only_members: UndoOnly[list[int] | None] = None

    def further_rights(self) -> set[str]:
        return {MANAGE} if self.move_members else set()


class Group(Result):
    id: int
    name: str
    tax_class: str | None
    excluded_websites: list[str] | None
    default: bool | None
    """For new accounts."""
    for_guests: bool | None


@tools.read("List customer groups", right=_RIGHT, routes=[customers.GROUPS, customers.DEFAULT_GROUP])
async def list_customer_groups(store: StoreReader, args: PageArgs) -> Page[Group]:
    """List the customer groups with their tax classes. search_customers finds a group's members."""
    found = await store.search(customers.GROUPS, Criteria().sorted_by("id"), args.page_size, args.offset)
    view = store.model.default_view
    default = await store.get(customers.DEFAULT_GROUP(view.id if view else 0))
    groups = [
        Group(
            **_values(each, store.model),
            id=each["id"],
            default=each["id"] == default["id"] or None,
            for_guests=each["id"] == GUESTS_GROUP or None,
        )
        for each in found.items
    ]
    return Page[Group].of(args, groups, found.total)


async def _created(store: StoreReader, sent: Sent) -> Observed:
    groups = await _all_groups(store)
    if sent.answers:
        group = next((each for each in groups if each["id"] == sent.answers[0]["id"]), None)
    else:  # no group had the name when the plan was made
        group = next((each for each in groups if each["code"] == sent.facts["name"]), None)
    values = _values(group, store.model)
    if group is None:
        return Observed(values=values, happened=False)
    values |= await members.membership_values(store, sent.facts["members"], group["id"])
    return Observed(values=values, result={"group_id": group["id"]})


@tools.write(
    "Create a customer group",
    right=_RIGHT,
    read_back=_created,
    routes=[customers.GROUPS, customers.TAX_CLASSES, customers.CREATE_GROUP],
    may_use=[customers.CUSTOMERS, customers.DEFAULT_GROUP, customers.SAVE],
)
async def create_customer_group(store: StoreReader, args: NewGroup) -> Plan:
    """Create a customer group. Put customers in it with update_customer."""
    await _check_name_is_free(store, args.name)
    group = {"code": args.name} | await _tax_class(store, args.tax_class)
    if args.excluded_websites:
        group |= _excluding(store.model, args.excluded_websites)
    changes = differences({}, _values(group, store.model))
    returning, warnings = await members.returning(store, args.former_members or [])
    ids = [each["id"] for each in returning]
    request = customers.CREATE_GROUP(body=_body(group))
    effect = "Its members get no discount from a price rule until the group is added to that rule."
    if args.former_members is not None:
        effect = "It comes back under a new id, with no tier prices and in no price rule: set those again."
    return Plan(
        summary=f"Create the customer group {args.name!r}",
        entities=[_entity(args.name), *map(customer_entity, ids)],
        changes=[*changes, *map(members.rejoining, ids)],
        effects=[effect, *([_PRICE_INDEX] if args.excluded_websites else [])],
        warnings=warnings,
        steps=[
            Step(does="create the group", request=request, fields=[each.field for each in changes]),
            *(members.rejoin_step(store, each, answer_to(0)) for each in returning),
        ],
        inverse=ToolCall(
            tool="delete_customer_group",
            arguments={"group": args.name, "move_members": bool(ids), "only_members": list(ids)},
        ),
        facts={"name": args.name, "members": list(ids)},
    )


async def _edited(store: StoreReader, sent: Sent) -> Observed:
    return Observed(values=_values(await store.find(customers.GROUP(sent.facts["group_id"])), store.model))


@tools.write(
    "Edit a customer group",
    right=_RIGHT,
    read_back=_edited,
    routes=[customers.GROUPS, customers.GROUP, customers.SAVE_GROUP],
    may_use=[customers.TAX_CLASSES],
    destructive=True,
    idempotent=True,
)
async def update_customer_group(store: StoreReader, args: GroupEdit) -> Plan:
    """Rename a customer group, or change its tax class or excluded websites. What is left out stays."""
    if not (args.name or args.tax_class or args.excluded_websites is not None):
        raise ToolError("Give what to change: `name`, `tax_class` or `excluded_websites`.")
    before = await _find_group(store, args)
    after = before | {"code": args.name or before["code"]}
    if args.tax_class:
        after |= await _tax_class(store, args.tax_class)
    if args.excluded_websites is not None:
        after |= _excluding(store.model, args.excluded_websites)
    changes = differences(_values(before, store.model), _values(after, store.model))
    entities, fields = sorted({_entity(before["code"]), _entity(after["code"])}), {c.field for c in changes}
    if not changes:
        return Plan(summary=f"The customer group {before['code']!r} is already as asked", entities=entities)
    if before["id"] == GUESTS_GROUP and fields != {"tax_class"}:
        raise ToolError("That group is Magento's own for guests: only its tax class can be changed.")
    if "name" in fields:
        await _check_name_is_free(store, after["code"], before["id"])
    effects = {
        "tax_class": "From now on everyone in the group is taxed by the new class. Past orders stay.",
        "excluded_websites": _PRICE_INDEX,
    }
    restoring = _as_arguments(before, store.model)
    request = customers.SAVE_GROUP(before["id"], body=_body(after))
    return Plan(
        summary=f"Edit the customer group {before['code']!r}",
        entities=entities,
        changes=changes,
        effects=[effect for field, effect in effects.items() if field in fields],
        steps=[Step(does="save the group", request=request)],
        inverse=ToolCall(
            tool="update_customer_group",
            arguments={"group": after["code"], **{each.field: restoring[each.field] for each in changes}},
        ),
        facts={"group_id": before["id"]},
    )


async def _deleted(store: StoreReader, sent: Sent) -> Observed:
    return Observed(happened=await store.find(customers.GROUP(sent.facts["group_id"])) is None)


@tools.write(
    "Delete a customer group",
    right=_RIGHT,
    read_back=_deleted,
    routes=[
        *(customers.GROUPS, customers.GROUP, customers.GROUP_IS_PROTECTED, customers.DELETE_GROUP),
        customers.CUSTOMERS,
    ],
    destructive=True,
    idempotent=True,
)
async def delete_customer_group(store: StoreReader, args: GroupRemoval) -> Plan:
    """Delete a customer group, and with it its tier prices. A group with members is refused unless
    `move_members` is set."""
    group = await _find_group(store, args)
    name = group["code"]
    if await store.get(customers.GROUP_IS_PROTECTED(group["id"])):
        whose = "guests" if group["id"] == GUESTS_GROUP else "new accounts in at least one store view"
        raise ToolError(f"{name!r} is the group for {whose}, so Magento does not let it be deleted.")
    ids = await members.leaving(store, group, allowed=args.move_members, only=args.only_members)
    moved = f"Its members ({len(ids)}) move to the default group, and get that group's prices and tax."
    return Plan(
        summary=f"Delete the customer group {name!r}",
        entities=[_entity(name), *map(customer_entity, ids)],
        changes=[
            *differences(_values(group, store.model), _values(None, store.model)),
            *([Change(field="members (customer ids)", before=list(ids))] if ids else []),
        ],
        effects=[*([moved] if ids else []), "Its tier prices are deleted, and it leaves every price rule."],
        warnings=["An undo brings the group back under a new id, but not its tier prices or price rules."],
        steps=[Step(does="delete the group", request=customers.DELETE_GROUP(group["id"]))],
        inverse=ToolCall(
            tool="create_customer_group",
            arguments=_as_arguments(group, store.model) | {"former_members": list(ids)},
        ),
        facts={"group_id": group["id"]},
    )


async def _all_groups(store: StoreReader) -> list[Record]:
    return await store.search_all(customers.GROUPS, Criteria().sorted_by("id"))


async def _find_group(store: StoreReader, args: OneGroup) -> Record:
    group: Record = await store.get(customers.GROUP(await group_id(store, args.group)))
    return group


async def _check_name_is_free(store: StoreReader, name: str, owner: int | None = None) -> None:
    for each in await _all_groups(store):
        if each["code"].casefold() == name.casefold() and each["id"] != owner:
            raise ToolError(f"The customer group {each['code']!r} already exists. Choose another name.")


async def _tax_class(store: StoreReader, name: str) -> Record:
    criteria = Criteria().where("class_type", "CUSTOMER").sorted_by("class_id")
    classes = await store.search_all(customers.TAX_CLASSES, criteria)
    named = [each for each in classes if each["class_name"].strip().casefold() == name.casefold()]
    if found := named or [each for each in classes if str(each["class_id"]) == name]:
        return {"tax_class_id": found[0]["class_id"], "tax_class_name": found[0]["class_name"]}
    known = (each["class_name"] for each in classes)
    raise ToolError(f"No customer tax class {name!r}. {suggest(name, known)}")


def _excluding(model: StoreModel, codes: list[str]) -> Record:
    websites = {view.website.code: view.website.id for view in model.views}
    if unknown := next((code for code in codes if code not in websites), None):
        raise ToolError(f"No website {unknown!r}. {suggest(unknown, websites)}")
    return {"extension_attributes": {"exclude_website_ids": sorted({websites[code] for code in codes})}}


def _values(group: Record | None, model: StoreModel) -> dict[str, Any]:
    group = group or {}
    excluded = (group.get("extension_attributes") or {}).get("exclude_website_ids") or ()
    return {
        "name": group.get("code"),
        "tax_class": group.get("tax_class_name"),
        "excluded_websites": sorted(model.website_code(int(each)) for each in excluded) or None,
    }


def _as_arguments(group: Record, model: StoreModel) -> dict[str, Any]:
    values = _values(group, model)
    return values | {"excluded_websites": values["excluded_websites"] or []}


def _body(group: Record) -> Record:
    """The whole of it, since Magento wants the name and the tax class with every save."""
    return {"group": {name: value for name, value in group.items() if name != "tax_class_name"}}


def _entity(name: str) -> str:
    return f"customer group {name.casefold()}"
