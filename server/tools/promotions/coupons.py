"""Coupon codes: finding, generating and deleting them."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StrictBool

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento.batches import search_among
from server.magento.criteria import Criteria, containing
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import promotions
from server.tools.kit.args import Args, Text, UndoOnly
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.promotions import lookup
from server.tools.promotions.fields import typeable
from server.tools.promotions.lookup import RIGHT, OneRule, rule_entity, title

tools = Toolset("promotions")

MOST_CODES = 1000
_MOST_NAMED = 10
# Magento's name for each, and how many characters it draws from.
_FORMATS = {"letters_and_digits": ("alphanum", 36), "letters": ("alpha", 26), "digits": ("num", 10)}
_GUESSES_PER_HIT = 1_000_000  # with fewer, a script finds a valid code

_Affix = Annotated[str, Field(max_length=12), AfterValidator(typeable)]


class CouponSearch(PageArgs):
    rule: Text | None = None
    """Its id or name."""
    code: Text | None = None
    """A part of it."""
    used: StrictBool | None = None


class Coupon(Result):
    code: str
    rule_id: int
    generated: bool
    times_used: int
    uses_left: int | None
    """Absent if there is no limit."""
    uses_per_customer: int | None
    created_at: str | None


class NewCodes(OneRule):
    quantity: Annotated[int, Field(ge=1, le=MOST_CODES)]
    length: Annotated[int, Field(ge=4, le=16)] = 12
    """Of the random part."""
    format: Literal["letters_and_digits", "letters", "digits"] = "letters_and_digits"
    prefix: _Affix = ""
    suffix: _Affix = ""
    dash_every: Annotated[int, Field(ge=2, le=8)] | None = None


class CodeRemoval(Args):
    codes: Annotated[list[Text], Field(min_length=1, max_length=MOST_CODES)]
    only_if_unused: UndoOnly[StrictBool] = False


@tools.read("Search coupon codes", right=RIGHT, routes=lookup.ROUTES, savable=True)
async def search_coupons(store: StoreReader, args: CouponSearch) -> Page[Coupon]:
    """Find coupon codes, newest first, and see how often each has been used."""
    criteria = Criteria().sorted_by("coupon_id", descending=True)
    if args.rule:
        criteria = criteria.where("rule_id", (await lookup.find_rule(store, args.rule))["rule_id"])
    if args.code:
        criteria = criteria.where_any([containing("code", args.code)])
    if args.used is not None:
        criteria = criteria.where("times_used", 0, "gt" if args.used else "eq")
    found = await store.search(promotions.COUPONS, criteria, args.page_size, args.offset)
    coupons = [
        Coupon(
            code=each.get("code") or "",
            rule_id=each["rule_id"],
            generated=each.get("type") == lookup.GENERATED,
            times_used=each["times_used"],
            uses_left=max(each["usage_limit"] - each["times_used"], 0) if each.get("usage_limit") else None,
            uses_per_customer=each.get("usage_per_customer") or None,
            created_at=local_time(each.get("created_at"), store.model.zone()),
        )
        for each in found.items
    ]
    return Page[Coupon].of(args, coupons, found.total)


async def _generated(store: StoreReader, sent: Sent) -> Observed:
    facts = sent.facts
    of_rule = Criteria(fields="code").where("rule_id", facts["rule_id"]).sorted_by("coupon_id")
    if sent.answers:
        found = await search_among(store, promotions.COUPONS, "code", sent.answers[0], of_rule)
    else:  # the rule stays locked until this is settled, so the next codes of this shape are ours
        newer = await store.search_all(promotions.COUPONS, of_rule.where("coupon_id", facts["last_id"], "gt"))
        found = [
            each
            for each in newer
            if each["code"].startswith(facts["prefix"]) and each["code"].endswith(facts["suffix"])
        ][: facts["quantity"]]
    codes = [each["code"] for each in found]
    return Observed(values={"new_codes": len(codes)}, result={"codes": list(codes)} if codes else {})


@tools.write(
    "Generate coupon codes",
    right=RIGHT,
    read_back=_generated,
    routes=[*lookup.ROUTES, promotions.GENERATE_COUPONS],
)
async def generate_coupons(store: StoreReader, args: NewCodes) -> Plan:
    """Generate random codes for a cart price rule that has `generated_coupons`. The result lists them. How
    often each can be used is the rule's `uses_per_coupon`."""
    rule = await lookup.whole_rule(store, args.rule)
    if lookup.coupon_kind(rule) != "generated codes":
        raise ToolError(
            f"The rule {title(rule)} takes no generated codes. Set `generated_coupons` with "
            "update_cart_price_rule first."
        )
    of_rule = Criteria(fields="coupon_id").where("rule_id", rule["rule_id"])
    newest = await store.search(promotions.COUPONS, of_rule.sorted_by("coupon_id", descending=True), 1)
    stored_format, characters = _FORMATS[args.format]
    guesses = characters**args.length // args.quantity
    values, status = lookup.values_of(rule, store.model), lookup.status_of(rule, store.model)
    said = {
        f"The rule is {status}, so the codes do not work now.": status != "live",
        "Each code can be used any number of times. For single use, set the rule's `uses_per_coupon` to 1.": (
            not rule["uses_per_coupon"]
        ),
        f"One guess in {guesses:,} hits a valid code. A greater `length` is safer.": guesses
        < _GUESSES_PER_HIT,
    }
    shape = {"quantity": args.quantity, "prefix": args.prefix, "suffix": args.suffix}
    spec = shape | {"rule_id": rule["rule_id"], "length": args.length, "format": stored_format}
    request = promotions.GENERATE_COUPONS(body={"couponSpec": spec | {"delimiter_at_every": args.dash_every}})
    return Plan(
        summary=f"Generate coupon codes for the rule {title(rule)}",
        entities=[rule_entity(rule["rule_id"])],
        changes=[Change(field="new_codes", before=0, after=args.quantity)],
        effects=[
            f"They look like {_pattern(args)}.",
            f"Discount: {values['discount']}. On: {values['applies_to']}. Condition: {values['conditions']}.",
        ],
        warnings=[sentence for sentence, applies in said.items() if applies],
        steps=[Step(does="generate the codes", request=request)],
        inverse=ToolCall(
            tool="delete_coupons", arguments={"only_if_unused": True}, from_result={"codes": "codes"}
        ),
        facts={
            "rule_id": rule["rule_id"],
            "last_id": newest.items[0]["coupon_id"] if newest.items else 0,
            "quantity": args.quantity,
            "prefix": args.prefix,
            "suffix": args.suffix,
        },
    )


async def _remaining(store: StoreReader, sent: Sent) -> Observed:
    left = await search_among(
        store, promotions.COUPONS, "coupon_id", sent.facts["ids"], Criteria(fields="code")
    )
    return Observed(values={"codes": sorted(each["code"] for each in left)})


@tools.write(
    "Delete coupon codes",
    right=RIGHT,
    read_back=_remaining,
    routes=[promotions.COUPONS, promotions.DELETE_COUPONS],
    destructive=True,
    idempotent=True,
)
async def delete_coupons(store: StoreReader, args: CodeRemoval) -> Plan:
    """Delete coupon codes for good, so that shoppers who hold them can no longer use them. If one of them
    does not exist, none is deleted."""
    found = await search_among(
        store, promotions.COUPONS, "code", args.codes, Criteria().sorted_by("coupon_id")
    )
    by_code = {each["code"].casefold(): each for each in found}
    if missing := [code for code in args.codes if code.casefold() not in by_code]:
        raise ToolError(f"No such code: {_listed(missing)}. Nothing was deleted. Check with search_coupons.")
    coupons: list[Record] = [by_code[code] for code in sorted({each.casefold() for each in args.codes})]
    used = [each["code"] for each in coupons if each["times_used"]]
    if used and args.only_if_unused:
        raise ToolError(
            f"Orders have used {_listed(used)} since. Delete the others with delete_coupons, or switch the "
            "rule off."
        )
    ids = [each["coupon_id"] for each in coupons]
    request = promotions.DELETE_COUPONS(body={"ids": ids, "ignoreInvalidCoupons": False})
    return Plan(
        summary=f"Delete {len(ids)} coupon code{'s' * (len(ids) > 1)}",
        entities=sorted({rule_entity(each["rule_id"]) for each in coupons}),
        changes=[Change(field="codes", before=sorted(each["code"] for each in coupons), after=[])],
        effects=["Shoppers who hold them can no longer use them. Past orders keep their discount."],
        warnings=[
            *([f"Already used: {_listed(used)}."] if used else []),
            *(
                f"{each['code']!r} is rule {each['rule_id']}'s own code. The rule goes on needing one."
                for each in coupons
                if each.get("is_primary")
            ),
        ],
        steps=[Step(does="delete the codes", request=request)],
        final_because="The record of who has used each code goes with it.",
        facts={"ids": ids},
    )


def _pattern(args: NewCodes) -> str:
    random, width = ("9" if args.format == "digits" else "X") * args.length, args.dash_every or args.length
    return (
        args.prefix + "-".join(random[at : at + width] for at in range(0, args.length, width)) + args.suffix
    )


def _listed(codes: list[str]) -> str:
    more = f" and {len(codes) - _MOST_NAMED} more" if codes[_MOST_NAMED:] else ""
    return ", ".join(codes[:_MOST_NAMED]) + more
