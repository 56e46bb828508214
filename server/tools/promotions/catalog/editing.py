"""Creating, editing and deleting catalog price rules."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from server.changes.plan import Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import catalog_rules
from server.tools.addresses import Line
from server.tools.kit.args import UndoOnly
from server.tools.kit.tool import Toolset
from server.tools.promotions import clauses, fields, lookup, nodes, trees
from server.tools.promotions.catalog import conditions, preview, records
from server.tools.promotions.catalog.records import KIND, RIGHT, SERIALIZED, TREE, UNKNOWN, values_of
from server.tools.promotions.lookup import OneRule, title

tools = Toolset("promotions")

_ROUTES = [*records.ROUTES, *preview.ROUTES]
_ACTIONS = {
    "percent_off": "by_percent",
    "amount_off_each": "by_fixed",
    "percent_of_price": "to_percent",
    "fixed_price": "to_fixed",
}
_BLANK: Record = {
    "is_active": False,
    "sort_order": 0,
    "stop_rules_processing": False,
    SERIALIZED: records.serialized(nodes.group(nodes.ITEM_GROUP, [])),
}
_Positive = Annotated[fields.Size, Field(gt=0)]
_Percent = Annotated[_Positive, Field(le=100)]


class CatalogRuleFields(fields.CommonFields):
    percent_off: _Percent | None = None
    amount_off_each: _Positive | None = None
    percent_of_price: _Percent | None = None
    """What is left to pay."""
    fixed_price: _Positive | None = None
    """Cheaper products keep their price."""
    conditions: clauses.Form | None = None
    """Which products get the discount: {"category": "Bags", "color": ["Red", "Blue"], "not_sku": "A1"}. All
    keys must hold; a list means any of. Keys: sku, category, attribute_set, or an attribute's code with its
    labels. `not_` before a key excludes those products."""
    restore: UndoOnly[dict[str, Any] | None] = None

    @model_validator(mode="after")
    def _has_one_discount(self) -> Self:
        self.refuse_several(_ACTIONS)
        return self


class NewCatalogRule(CatalogRuleFields):
    name: Annotated[Line, Field(min_length=1)]


class CatalogRuleEdit(CatalogRuleFields, OneRule):
    pass


class CatalogRuleRemoval(OneRule):
    left_empty: UndoOnly[list[str] | None] = None  # the fields that it was created without


async def _rule_now(store: StoreReader, sent: Sent) -> Observed:
    if rule_id := sent.facts.get("rule_id") or next(iter(sent.answers), None):
        rule = await store.find(catalog_rules.RULE(rule_id))
    else:
        named = await lookup.rules_named(store, sent.facts["name"], KIND)
        rule = next((each for each in named if each["rule_id"] not in sent.facts["namesakes"]), None)
    if rule is None:
        return Observed(values=dict.fromkeys(sent.facts["fields"]), happened=False)
    [rule] = await records.complete(store, rule)
    return Observed(values=values_of(rule, store.model), result={"rule_id": rule["rule_id"]})


@tools.write(
    "Create a catalog price rule",
    right=RIGHT,
    read_back=_rule_now,
    routes=[*_ROUTES, catalog_rules.CREATE_RULE],
    may_use=clauses.ROUTES,
)
async def create_catalog_price_rule(store: StoreReader, args: NewCatalogRule) -> Plan:
    """Put a category, a brand or other products on sale, with the lower price shown on product pages and no
    coupon. Give one discount. It is inactive unless `active` is true, and by default for all websites and
    customer groups. With no `conditions` it discounts everything."""
    body = args.restore or _BLANK | await fields.for_everyone(store, args) | await _as_stored(store, args, {})
    if "simple_action" not in body:
        raise ToolError(f"Give a discount: one of {', '.join(_ACTIONS)}.")
    [rule] = await records.complete(store, body)
    fields.check_reach(rule)
    # An undo brings a rule back even beside another of its name, as it may have been before.
    namesakes = await lookup.rules_named(store, args.name, KIND) if args.restore else []
    if not args.restore:
        await fields.check_name_is_free(store, rule, KIND)
    values = values_of(rule, store.model)
    changes = differences({}, values)
    plan = Plan(
        summary=f"Create the catalog price rule {args.name!r}",
        entities=[f"catalog price rule called {args.name.casefold()}"],
        changes=changes,
        steps=[Step(does="create the rule", request=catalog_rules.CREATE_RULE(body={"rule": body}))],
        inverse=ToolCall(
            tool="delete_catalog_price_rule",
            arguments={"left_empty": [field for field, value in values.items() if value is None]},
            from_result={"rule": "rule_id"},
        ),
        facts={
            "name": args.name,
            "namesakes": [each["rule_id"] for each in namesakes],
            "fields": [each.field for each in changes],
        },
    )
    return await preview.assessed(store, plan, None, rule, body)


@tools.write(
    "Edit a catalog price rule",
    right=RIGHT,
    read_back=_rule_now,
    routes=[*_ROUTES, catalog_rules.SAVE_RULE],
    may_use=clauses.ROUTES,
    destructive=True,
    idempotent=True,
)
async def update_catalog_price_rule(store: StoreReader, args: CatalogRuleEdit) -> Plan:
    """Start, end, extend or change a catalog sale. What is left out stays, and null clears a field. Within
    `conditions` too: a key replaces that condition, a null removes it, and the rest stay."""
    if args.model_fields_set == {"rule"}:
        raise ToolError("Give what to change, such as `active`, `last_day` or `percent_off`.")
    before = await records.whole_rule(store, args.rule)
    asked = args.restore or await _as_stored(store, args, before)
    [after] = await records.complete(store, before | asked)
    rule_id, entities = before["rule_id"], [lookup.rule_entity(before["rule_id"], KIND)]
    changes = differences(values_of(before, store.model), values_of(after, store.model))
    if not changes:
        return Plan(summary=f"The catalog price rule {title(before)} is as asked", entities=entities)
    changed = {each.field for each in changes}
    if "conditions" not in changed:  # a tree that reads the same stays as it is spelt
        after |= {TREE: before[TREE], SERIALIZED: before[SERIALIZED]}
    edits = {field: after[field] for field in asked if after[field] != before[field]}
    if edits != {"is_active": False}:
        fields.check_reach(after)
    if "name" in changed and not args.restore:
        await fields.check_name_is_free(store, after, KIND)
    kept = {nodes.kind_of(each) for each in nodes.walk(after[TREE])}
    final_because = _why_final([each for each in before.get(UNKNOWN, ()) if each not in kept])
    restore = {"rule": rule_id, "restore": {field: before[field] for field in edits}}
    plan = Plan(
        summary=f"Edit the catalog price rule {title(before)}",
        entities=entities,
        changes=changes,
        steps=[Step(does="save the rule", request=catalog_rules.SAVE_RULE(rule_id, body={"rule": edits}))],
        inverse=None if final_because else ToolCall(tool="update_catalog_price_rule", arguments=restore),
        final_because=final_because,
        facts={"rule_id": rule_id, "fields": [each.field for each in changes]},
    )
    return await preview.assessed(store, plan, before, after, edits)


async def _deleted(store: StoreReader, sent: Sent) -> Observed:
    return Observed(happened=await store.find(catalog_rules.RULE(sent.facts["rule_id"])) is None)


@tools.write(
    "Delete a catalog price rule",
    right=RIGHT,
    read_back=_deleted,
    routes=[*_ROUTES, catalog_rules.DELETE_RULE],
    destructive=True,
    idempotent=True,
)
async def delete_catalog_price_rule(store: StoreReader, args: CatalogRuleRemoval) -> Plan:
    """Delete a catalog price rule, so that its products go back to their usual prices. To pause a sale, set
    `active` to false with update_catalog_price_rule."""
    rule = await records.whole_rule(store, args.rule)
    values = values_of(rule, store.model)
    if filled := [field for field in args.left_empty or () if values[field] is not None]:
        raise ToolError(
            f"The rule {title(rule)} has been given {', '.join(filled)} since. If it should still go, use "
            "delete_catalog_price_rule."
        )
    final_because = _why_final(rule.get(UNKNOWN, []))
    if not (rule["name"] and rule["website_ids"] and rule["customer_group_ids"]):
        final_because = "Magento makes no rule without a name, a website and a customer group."
    restore: Record = {"name": rule["name"], "restore": records.sendable(rule)}
    plan = Plan(
        summary=f"Delete the catalog price rule {title(rule)}",
        entities=[lookup.rule_entity(rule["rule_id"], KIND)],
        changes=differences(values, dict.fromkeys(values)),
        effects=[] if final_because else ["An undo makes the rule again, under a new id."],
        steps=[Step(does="delete the rule", request=catalog_rules.DELETE_RULE(rule["rule_id"]))],
        inverse=None if final_because else ToolCall(tool="create_catalog_price_rule", arguments=restore),
        final_because=final_because,
        facts={"rule_id": rule["rule_id"]},
    )
    return await preview.ended(store, plan, rule) if lookup.runs(rule, store.model) else plan


async def _as_stored(store: StoreReader, args: CatalogRuleFields, rule: Record) -> Record:
    edits = await fields.plain_fields(store, args)
    for name, action in _ACTIONS.items():
        if (amount := getattr(args, name)) is not None:
            edits |= {"simple_action": action, "discount_amount": float(amount)}
    if "conditions" in args.model_fields_set:
        tree = await trees.edited(store, rule, TREE, args.conditions, conditions.DIALECT)
        edits[SERIALIZED] = records.serialized(tree)
    return edits


def _why_final(lost_types: list[str]) -> str | None:
    if not lost_types:
        return None
    return f"This store no longer offers the condition {lost_types[0]}, so it could not be put back."
