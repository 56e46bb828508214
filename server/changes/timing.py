"""When a change is to be applied and reverted, if not at once and for good."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from server.changes.plan import Plan
from server.errors import ToolError
from server.tools.kit.args import Confirmation, end_of, instant

_FURTHEST = timedelta(days=366)


@dataclass(frozen=True)
class Timing:
    apply_at: datetime | None = None
    revert_at: datetime | None = None

    @classmethod
    def asked(cls, how: Confirmation, zone: ZoneInfo) -> Self:
        """A date alone begins a change at the day's start, and reverts it at the day's end."""
        return cls(
            instant(how.apply_at, zone) if how.apply_at else None,
            end_of(how.revert_at, zone) if how.revert_at else None,
        )

    def check(self, plan: Plan, zone: ZoneInfo) -> None:
        now = datetime.now(UTC)
        for name, moment in (("apply_at", self.apply_at), ("revert_at", self.revert_at)):
            if moment and not now < moment < now + _FURTHEST:
                local = now.astimezone(zone).isoformat(timespec="minutes")
                raise ToolError(
                    f"{name} must lie in the next {_FURTHEST.days} days. The store's time is {local}."
                )
        if self.apply_at and self.revert_at and self.revert_at <= self.apply_at:
            raise ToolError("revert_at must be later than apply_at.")
        if self.revert_at and plan.inverse is None:
            raise ToolError(f"revert_at is only for what can be undone. {plan.final_because or ''}".strip())

    @property
    def is_early(self) -> bool:
        return self.apply_at is not None and datetime.now(UTC) < self.apply_at

    @property
    def is_over(self) -> bool:
        return self.revert_at is not None and datetime.now(UTC) >= self.revert_at
