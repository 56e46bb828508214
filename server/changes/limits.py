"""How much a caller may write: changes in a minute, and refunds in a day."""

from datetime import datetime, time
from decimal import Decimal

from server.changes.plan import Plan, Sum
from server.db.connection import Connection
from server.errors import ToolError
from server.session import Session
from server.tools.kit.results import money


class OverLimit(ToolError):
    pass


class OverCeiling(ToolError):
    pass


async def count_write(session: Session) -> None:
    """Counted here rather than with the token check, so that a repeated confirmation costs nothing."""
    limit = session.runtime.settings.write_rate_limit
    if not limit:
        return
    db = await session.db()
    [(used, seconds_left)] = await db.fetch(
        """INSERT INTO rate_counters AS c VALUES ($1, 'writes', 1, now() + interval '1 minute')
           ON CONFLICT (rate_key, kind) DO UPDATE
           SET used = CASE WHEN c.resets_at > now() THEN c.used ELSE 0 END + 1,
               resets_at = CASE WHEN c.resets_at > now() THEN c.resets_at ELSE excluded.resets_at END
           RETURNING used, ceil(date_part('epoch', resets_at - now()))::integer""",
        session.caller.rate_key,
    )
    if used > limit:
        raise OverLimit(
            f"Rate limit: at most {limit} writes a minute. Nothing was changed. Wait {seconds_left} s, then "
            "confirm again."
        )


def refund_of(plan: Plan) -> Sum | None:
    return plan.value if "refund" in plan.concerns else None


async def check_refund_ceiling(db: Connection, session: Session, plan: Plan) -> None:
    """In a transaction, this makes the role's other refunds wait until it ends, so the sum stays true."""
    refund, role = refund_of(plan), session.caller.role.name
    if refund is None:
        return
    ceiling = await db.fetchval(
        """SELECT daily_refund_limit FROM roles WHERE name = $1 AND daily_refund_limit IS NOT NULL
           FOR NO KEY UPDATE""",
        role,
    )
    if ceiling is None:
        return
    zone = session.runtime.model.zone()
    # What may have gone through counts as if it had.
    used: Decimal = await db.fetchval(
        """SELECT coalesce(sum(refund), 0) FROM changes
           WHERE role = $1 AND refund IS NOT NULL AND refund_currency = $2 AND started_at >= $3
             AND status IN ('applying', 'applied', 'partly_applied', 'outcome_unknown')""",
        *(role, refund.currency, datetime.combine(datetime.now(zone), time(), zone)),
    )
    if used + refund.amount > ceiling:
        raise OverCeiling(
            f"The role {role} may refund {money(ceiling)} {refund.currency} a day, and "
            f"{money(max(ceiling - used, 0))} of that is left today. Refund less, wait until tomorrow, or "
            "ask an admin with a higher ceiling."
        )
