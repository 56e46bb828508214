"""Approval rules: which changes wait for a person."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from server.changes.plan import Concern, Data, Plan

Threshold = Annotated[Decimal, Field(ge=0)] | None
DefaultRule = Literal[Concern, "price_cut", "many_rows"]

_IN_WORDS: dict[Concern, str] = {
    "refund": "a refund",
    "capture": "a capture of payment",
    "email_change": "a change of an account's e-mail address",
    "store_wide_discount": "a store-wide discount",
    "configuration": "a change of configuration",
    "script": "a script in content",
    "raw": "a raw write",
}


class ApprovalRule(BaseModel):
    """Covers a change that meets every condition given. A list is met by any of its entries."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    tools: Sequence[str] = ()
    areas: Sequence[str] = ()
    concerns: Sequence[Concern] = ()
    above_amount: Threshold = None
    above_rows: Annotated[int, Field(ge=0)] | None = None
    above_price_change_percent: Threshold = None
    above_price_cut_percent: Threshold = None
    by_another_admin: bool = False

    def why(self, plan: Plan, tools: Iterable[str], areas: Iterable[str]) -> str | None:
        """The reason in words, if the rule covers this plan."""
        value = plan.value.amount if plan.value else 0
        largest_move = max(plan.price_cut_percent, plan.price_rise_percent)
        conditions = [
            *_listed(self.tools, {each: f"a use of {each}" for each in tools}),
            *_listed(self.areas, {each: f"a change in {each}" for each in areas}),
            *_listed(self.concerns, {each: _IN_WORDS[each] for each in plan.concerns}),
            *_above(self.above_amount, value, "an amount above {}"),
            *_above(self.above_rows, plan.row_count or 1, "more than {} rows"),
            *_above(self.above_price_change_percent, largest_move, "a price change of over {}%"),
            *_above(self.above_price_cut_percent, plan.price_cut_percent, "a price cut of over {}%"),
        ]
        return ", ".join(filter(None, conditions)) or "any change" if all(conditions) else None


DEFAULT_RULES: dict[DefaultRule, ApprovalRule] = {
    **{concern: ApprovalRule(concerns=[concern]) for concern in _IN_WORDS},
    "price_cut": ApprovalRule(above_price_cut_percent=50),
    "many_rows": ApprovalRule(above_rows=100),
}


class Approval(Data):
    reasons: Sequence[str]
    by_another_admin: bool


def approval_needed(
    rules: Iterable[ApprovalRule], plan: Plan, tools: Sequence[str], areas: Sequence[str]
) -> Approval | None:
    covering = [(rule, why) for rule in rules if (why := rule.why(plan, tools, areas))]
    if not covering:
        return None
    return Approval(
        reasons=list(dict.fromkeys(why for _, why in covering)),
        by_another_admin=any(rule.by_another_admin for rule, _ in covering),
    )


def _listed(wanted: Sequence[str], present: dict[str, str]) -> list[str | None]:
    """No entry if the rule has no such condition; else the condition in words, or None if it is not met."""
    return [next((present[each] for each in wanted if each in present), None)] if wanted else []


def _above(threshold: Decimal | int | None, actual: Decimal | int, words: str) -> list[str | None]:
    return [] if threshold is None else [words.format(threshold) if actual > threshold else None]
