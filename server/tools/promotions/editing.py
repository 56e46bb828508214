"""Creating, editing and deleting cart price rules."""

from typing import Annotated, Any

from pydantic import Field, StrictBool

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, answer_to, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import promotions
from server.tools.addresses import Line
from server.tools.kit.args import UndoOnly
from server.tools.kit.tool import Toolset
from server.tools.promotions import clauses, damage, fields, lookup, nodes, preview
from server.tools.promotions.lookup import RIGHT, OneRule, coupon_kind, rule_entity, title, values_of
from server.tools.promotions.wording import learn_names

tools = Toolset("promotions")

_CODE = "coupon_code"
# Spelt out, since Magento's own defaults differ from its admin panel's: a rule would stop all later ones.
_BLANK: Record = {
    **dict.fromkeys(
        ("is_active", "apply_to_shipping", "stop_rules_processing", "use_auto_generation"), False
    ),
    **dict.fromkeys(("discount_amount", "discount_step", "sort_order"), 0),
    **dict.fromkeys(("uses_per_coupon", "uses_per_customer"), 0),
    "simple_action": "by_percent",
    "simple_free_shipping": "0",
    "coupon_type": lookup.NO_COUPON,
}


class NewRule(fields.RuleFields):
    name: Annotated[Line, Field(min_length=1)]


class RuleEdit(fields.RuleFields, OneRule):
    restore: UndoOnly[dict[str, Any] | None] = None


class RuleRemoval(OneRule):
    only_if_unused: UndoOnly[StrictBool] = False
    left_empty: UndoOnly[list[str] | None] = None  # the fields that it was created without


async def _rule_now(store: StoreReader, sent: Sent) -> Observed:
    if rule_id := sent.facts.get("rule_id") or next(iter(sent.answers), None):
        rule = await store.find(promotions.RULE(rule_id))
    else:  # no rule had the name when the plan was made
        rule = next(iter(await lookup.rules_named(store, sent.facts["name"])), None)
    if rule is None:
        return Observed(values=dict.fromkeys(sent.facts["fields"]), happened=False)
    [rule] = await lookup.complete(store, rule)
    return Observed(values=values_of(rule, store.model), result={"rule_id": rule["rule_id"]})


@tools.write(
    "Create a cart price rule",
    right=RIGHT,
    read_back=_rule_now,
    routes=[*lookup.ROUTES, promotions.CREATE_RULE, promotions.CREATE_COUPON],
    may_use=clauses.ROUTES,
)
async def create_cart_price_rule(store: StoreReader, args: NewRule) -> Plan:
    """Create a promotion for carts, automatic or with a coupon. Give one discount, or `free_shipping`. It is
    inactive unless `active` is true, and by default for all websites and customer groups. With no
    `conditions` and no `applies_to` it discounts everything."""
    body = _BLANK | await fields.for_everyone(store, args) | await fields.as_stored(store, args, _BLANK)
    rule: Record = body | {"coupon": {}, _CODE: body.pop(_CODE, None)}
    if not rule["discount_amount"] and rule["simple_free_shipping"] == "0":
        raise ToolError(
            "Give a discount: percent_off, amount_off_each, amount_off_cart, buy with get_free, or "
            "free_shipping."
        )
    changes = differences({}, values_of(rule, store.model))
    await fields.check(store, rule, {each.field for each in changes})
    empty = [field for field, value in values_of(rule, store.model).items() if value is None]
    request = promotions.CREATE_RULE(body={"rule": body})
    plan = Plan(
        summary=f"Create the cart price rule {args.name!r}",
        entities=[f"cart price rule called {args.name.casefold()}", *_code_entities(rule)],
        changes=changes,
        effects=["It has no codes until generate_coupons makes some."] if args.generated_coupons else [],
        steps=[
            Step(does="create the rule", request=request, fields=_all_but_the_code(changes)),
            *([_code_step(rule, answer_to(0))] if args.coupon_code else []),
        ],
        inverse=ToolCall(
            tool="delete_cart_price_rule",
            arguments={"only_if_unused": True, "left_empty": list(empty)},
            from_result={"rule": "rule_id"},
        ),
        facts={"name": args.name, "fields": [each.field for each in changes]},
    )
    return await preview.assessed(store, plan, None, rule)


@tools.write(
    "Edit a cart price rule",
    right=RIGHT,
    read_back=_rule_now,
    routes=[*lookup.ROUTES, promotions.SAVE_RULE],
    may_use=[*clauses.ROUTES, promotions.CREATE_COUPON, promotions.SAVE_COUPON, promotions.DELETE_COUPONS],
    destructive=True,
    idempotent=True,
)
async def update_cart_price_rule(store: StoreReader, args: RuleEdit) -> Plan:
    """Switch a cart price rule on or off, or change it. What is left out stays, and null clears a field.
    Within `conditions` and `applies_to` too: a key replaces that condition, a null removes it, and the rest
    stay. With `coupon_code: null`, the rule applies without a code."""
    if args.model_fields_set == {"rule"}:
        raise ToolError("Give what to change, such as `active`, `last_day` or `percent_off`.")
    before = await lookup.whole_rule(store, args.rule)
    edits = args.restore or await fields.as_stored(store, args, before)
    await learn_names(store, [before | edits])
    edits = _that_matter(store, before, edits)
    after, rule_id = before | edits, before["rule_id"]
    changes = differences(values_of(before, store.model), values_of(after, store.model))
    if not changes:
        return Plan(
            summary=f"The cart price rule {title(before)} is as asked", entities=[rule_entity(rule_id)]
        )
    changed = {each.field for each in changes}
    # Magento keeps every field that a PUT leaves out, and a tree that is not sent is not mangled.
    body = {field: value for field, value in edits.items() if field != _CODE}
    warnings = await damage.check_edit(store, before, body)
    await fields.check(store, after, changed, undoing=bool(args.restore))
    # Saving a rule that no longer takes one code deletes that code.
    code_steps = [_code_step(after, rule_id)] if _CODE in changed and coupon_kind(after) == "one code" else []
    saved = _all_but_the_code(changes) if code_steps else sorted(changed)
    request = promotions.SAVE_RULE(rule_id, body={"rule": {"rule_id": rule_id, **body}})
    plan = Plan(
        summary=f"Edit the cart price rule {title(before)}",
        entities=[rule_entity(rule_id), *(_code_entities(after) if code_steps else [])],
        changes=changes,
        effects=["Open carts follow it when they are next recalculated. Past orders stay as they are."],
        warnings=[*warnings, *_about_codes(before, after)],
        steps=[*([Step(does="save the rule", request=request, fields=saved)] if body else []), *code_steps],
        inverse=ToolCall(
            tool="update_cart_price_rule",
            arguments={"rule": rule_id, "restore": {field: _stored(before, field) for field in edits}},
        ),
        facts={"rule_id": rule_id, "fields": [each.field for each in changes]},
    )
    return await preview.assessed(store, plan, before, after)


async def _deleted(store: StoreReader, sent: Sent) -> Observed:
    return Observed(happened=await store.find(promotions.RULE(sent.facts["rule_id"])) is None)


@tools.write(
    "Delete a cart price rule",
    right=RIGHT,
    read_back=_deleted,
    routes=[*lookup.ROUTES, promotions.DELETE_RULE],
    destructive=True,
    idempotent=True,
)
async def delete_cart_price_rule(store: StoreReader, args: RuleRemoval) -> Plan:
    """Delete a cart price rule with all its coupon codes, for good. To end a promotion in a way that can be
    undone, set `active` to false with update_cart_price_rule."""
    rule = await lookup.whole_rule(store, args.rule)
    codes, values = await lookup.count_codes(store, rule), values_of(rule, store.model)
    if args.only_if_unused:
        instead = "Switch it off with update_cart_price_rule instead."
        if rule["times_used"] or await lookup.count_codes(store, rule, used=True):
            raise ToolError(f"Orders have used the rule {title(rule)} since. {instead}")
        if codes > bool(rule[_CODE]):
            raise ToolError(f"The rule {title(rule)} has been given codes since. {instead}")
        if filled := [field for field in args.left_empty or () if values[field] is not None]:
            raise ToolError(f"The rule {title(rule)} has been given {', '.join(filled)} since. {instead}")
    running = (
        f"It is {lookup.status_of(rule, store.model)}. Switching it off stops it too, and can be undone."
    )
    return Plan(
        summary=f"Delete the cart price rule {title(rule)}",
        entities=[rule_entity(rule["rule_id"])],
        changes=differences(values, dict.fromkeys(values)),
        effects=[
            *([f"Its coupon codes ({codes}) are deleted, also those that shoppers hold."] if codes else []),
            "Open carts lose the discount. Past orders keep it.",
        ],
        warnings=[running] if lookup.runs(rule, store.model) and not args.only_if_unused else [],
        steps=[Step(does="delete the rule", request=promotions.DELETE_RULE(rule["rule_id"]))],
        final_because="The rule's id, its codes and the record of who has used them are gone.",
        facts={"rule_id": rule["rule_id"]},
    )


def _that_matter(store: StoreReader, rule: Record, edits: Record) -> Record:
    """Without the fields that already hold. A tree holds if it reads the same, however it is spelt."""
    words = lookup.wording_for(rule, store.model)

    def holds(field: str, value: Any) -> bool:
        now = _stored(rule, field)
        return bool(words.carts(value) == words.carts(now) if field in nodes.ROOTS else value == now)

    return {field: value for field, value in edits.items() if not holds(field, value)}


def _stored(rule: Record, field: str) -> Any:
    """In the form that a PUT needs to put it back."""
    if field == "store_labels":
        return fields.labelled(lookup.label_of(rule))
    if field in nodes.ROOTS:
        return nodes.tree_of(rule, field)
    return rule.get(field, (_BLANK | dict(fields.CLEARABLE.values())).get(field))


def _code_step(rule: Record, rule_id: int | str) -> Step:
    coupon_id = rule["coupon"].get("coupon_id")
    coupon = {"rule_id": rule_id, "code": rule[_CODE], "type": lookup.TYPED, "is_primary": True}
    if not rule[_CODE]:
        request = promotions.DELETE_COUPONS(body={"ids": [coupon_id]})
    elif coupon_id:
        request = promotions.SAVE_COUPON(coupon_id, body={"coupon": coupon | {"coupon_id": coupon_id}})
    else:
        request = promotions.CREATE_COUPON(body={"coupon": coupon})
    return Step(does="set its code", request=request, fields=[_CODE])


def _all_but_the_code(changes: list[Change]) -> list[str]:
    return [each.field for each in changes if each.field != _CODE]


def _code_entities(rule: Record) -> list[str]:
    return [f"coupon code {rule[_CODE].casefold()}"] if rule[_CODE] else []


def _about_codes(before: Record, after: Record) -> list[str]:
    was, becomes, code = coupon_kind(before), coupon_kind(after), before[_CODE]
    lost = code and code.casefold() != (after[_CODE] or "").casefold()
    said = {
        "Shoppers will get the discount without any code.": was != becomes == "not needed",
        "Its generated codes stop working.": becomes != was == "generated codes",
        f"The code {code!r} stops working.": lost,
        "An undo brings the code back, but its uses then count from zero.": (
            lost and not after[_CODE] and before["coupon"].get("times_used")
        ),
    }
    return [sentence for sentence, applies in said.items() if applies]
