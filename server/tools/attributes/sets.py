"""Attribute sets, which decide the attributes that a product has."""

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import attributes, catalog
from server.tools.attributes import lookup, settings, usage
from server.tools.attributes.lookup import SETS_RIGHT, OneAttribute
from server.tools.kit.args import Text, UndoOnly
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("attributes")

_ROUTES = (attributes.ATTRIBUTE, catalog.ATTRIBUTES, catalog.ATTRIBUTE_SETS, catalog.PRODUCTS)
_USUAL_GROUP = "Product Details"
_AFTER_THE_REST = 10_000  # REST does not show the others' sort orders


class SetSearch(PageArgs):
    attribute_set: Text | None = None
    """A name or id: show only this set, with its groups and attributes."""


class AttributeSet(Result):
    id: int
    name: str
    groups: list[str] | None = None
    own_attributes: list[str] | None = None
    system_attributes: list[str] | None = None


class InSet(OneAttribute):
    attribute_set: Text
    """Its name or id."""


class SetAssignment(InSet):
    group: Text | None = None
    """The section of the admin panel's product form. `Product Details` by default."""


class SetRemoval(InSet):
    only_if_unused: UndoOnly[bool] = False


@tools.read(
    "List attribute sets",
    right=SETS_RIGHT,
    routes=[catalog.ATTRIBUTE_SETS, attributes.GROUPS],
    may_use=[catalog.ATTRIBUTES],
)
async def list_attribute_sets(store: StoreReader, args: SetSearch) -> Page[AttributeSet]:
    """List the product attribute sets, or show one with its groups and the codes of its attributes."""
    if not args.attribute_set:
        sets = await lookup.all_sets(store)
        return Page[AttributeSet].among(args, [AttributeSet(id=key, name=name) for key, name in sets.items()])
    set_id, name = await lookup.find_set(store, args.attribute_set)
    criteria = Criteria(fields="attribute_code,is_user_defined").where("attribute_set_id", set_id)
    held = await store.search_all(catalog.ATTRIBUTES, criteria.sorted_by("attribute_code"))
    one = AttributeSet(
        id=set_id,
        name=name,
        groups=[each["attribute_group_name"] for each in await _groups(store, set_id)],
        own_attributes=[each["attribute_code"] for each in held if each.get("is_user_defined")],
        system_attributes=[each["attribute_code"] for each in held if not each.get("is_user_defined")],
    )
    return Page[AttributeSet].among(args, [one])


async def _membership(store: StoreReader, sent: Sent) -> Observed:
    return Observed(
        values={"in_set": await lookup.is_in_set(store, sent.facts["code"], sent.facts["set_id"])}
    )


@tools.write(
    "Put an attribute in a set",
    right=SETS_RIGHT,
    read_back=_membership,
    routes=[*_ROUTES, attributes.GROUPS, attributes.ASSIGN],
    idempotent=True,
)
async def assign_product_attribute_to_set(store: StoreReader, args: SetAssignment) -> Plan:
    """Put an attribute in an attribute set, so that the set's products can have a value for it."""
    attribute = await lookup.find_attribute(store, args.attribute)
    code, (set_id, name) = attribute["attribute_code"], await lookup.find_set(store, args.attribute_set)
    entities = [lookup.attribute_entity(code)]
    if await lookup.is_in_set(store, code, set_id):
        return Plan(summary=f"The attribute {code} is already in the set {name!r}", entities=entities)
    lookup.refuse_system(attribute, "it could never be taken out again. Add it in the admin panel")
    group = _find_group(await _groups(store, set_id), args.group)
    products = await store.search(
        catalog.PRODUCTS, Criteria(fields="id").where("attribute_set_id", set_id), 1
    )
    values = settings.values_of(attribute, store.model)
    has_default = bool(attribute.get("default_value"))
    body = {
        "attributeSetId": set_id,
        "attributeGroupId": group["attribute_group_id"],
        "attributeCode": code,
        "sortOrder": _AFTER_THE_REST,
    }
    return Plan(
        summary=f"Put the attribute {code} in the set {name!r}, under {group['attribute_group_name']!r}",
        entities=entities,
        changes=[Change(field="in_set", before=False, after=True)],
        effects=[
            "The set's products can have a value for it.",
            *settings.effects_of({"required": values["required"], "default_options": has_default}),
        ],
        warnings=[f"Products in the set: {products.total}."] if values["required"] or has_default else [],
        steps=[Step(does="assign the attribute", request=attributes.ASSIGN(body=body))],
        inverse=ToolCall(
            tool="unassign_product_attribute_from_set",
            arguments={"attribute": code, "attribute_set": name, "only_if_unused": True},
        ),
        facts={"code": code, "set_id": set_id},
    )


@tools.write(
    "Take an attribute out of a set",
    right=SETS_RIGHT,
    read_back=_membership,
    routes=[*_ROUTES, attributes.UNASSIGN],
    destructive=True,
    idempotent=True,
)
async def unassign_product_attribute_from_set(store: StoreReader, args: SetRemoval) -> Plan:
    """Take an attribute out of an attribute set. Magento erases its value on all the set's products, for
    good. Refused for a system attribute, and for one by which that set's variants differ."""
    attribute = await lookup.find_attribute(store, args.attribute)
    code, (set_id, name) = attribute["attribute_code"], await lookup.find_set(store, args.attribute_set)
    entities = [lookup.attribute_entity(code)]
    if not await lookup.is_in_set(store, code, set_id):
        return Plan(summary=f"The attribute {code} is not in the set {name!r}", entities=entities)
    lookup.refuse_system(attribute, "it cannot leave a set")
    used = await usage.usage_of(store, attribute, set_id=set_id)
    if args.only_if_unused:
        usage.refuse_undo_if_used(used, f"The attribute {code}", "unassign_product_attribute_from_set")
    return Plan(
        summary=f"Take the attribute {code} out of the set {name!r}",
        entities=entities,
        changes=[Change(field="in_set", before=True, after=False)],
        effects=[f"It erases the value of {used}."],
        warnings=await usage.variant_warnings(
            store, attribute, used, f"{code} cannot leave the set {name!r}"
        ),
        steps=[Step(does="unassign the attribute", request=attributes.UNASSIGN(set_id, code))],
        final_because="Magento erases the attribute's values on the set's products.",
        facts={"code": code, "set_id": set_id},
    )


async def _groups(store: StoreReader, set_id: int) -> list[Record]:
    return await store.search_all(attributes.GROUPS, Criteria().where("attribute_set_id", set_id))


def _find_group(groups: list[Record], name: str | None) -> Record:
    by_name = {each["attribute_group_name"].casefold(): each for each in groups}
    if found := by_name.get((name or _USUAL_GROUP).casefold()):
        return found
    if groups and not name:
        return groups[0]
    known = (each["attribute_group_name"] for each in groups)
    raise ToolError(f"The set has no group {name or _USUAL_GROUP!r}. {suggest(name or '', known)}")
