"""Announces the changes that wait for a person. The message holds ids and figures, never personal data."""

import hmac
from typing import Any

import anyio
import httpcore2
import orjson
import structlog

from server.changes import records
from server.changes.records import ChangeRecord
from server.changes.verdict import Status
from server.errors import early_resets
from server.runtime import Links, Runtime
from server.tools.kit.results import money

log = structlog.get_logger()

_SECONDS = 5
_IN_WORDS = {
    Status.AWAITING_APPROVAL: "awaits approval",
    Status.UNKNOWN: "needs its outcome checked",
    "blocked": "could not keep to its schedule",
}


async def announce_due(links: Links) -> None:
    """At least once: a failure is tried again each minute, for as long as the change waits."""
    db, runtime = await links.database.connection(), links.runtime
    if runtime.settings.approval_webhook_url is None:
        return
    # Putting the next try off is also the claim, so that two machines do not both announce it.
    while change_id := await db.fetchval(
        """UPDATE changes SET announce_at = now() + interval '1 minute'
           WHERE id = (SELECT id FROM changes WHERE announce_at <= now()
                       AND (status = 'awaiting_approval' OR status = 'outcome_unknown' AND settle_at IS NULL
                            OR alert IS NOT NULL)
                       ORDER BY announce_at LIMIT 1 FOR UPDATE SKIP LOCKED)
           RETURNING id"""
    ):
        change = await records.find(db, change_id)
        if (
            change
            and (change.alert or change.status in _IN_WORDS)
            and not await _post(runtime, orjson.dumps(_message(runtime, change)))
        ):
            return
        await db.execute("UPDATE changes SET announce_at = NULL WHERE id = $1", change_id)


def _message(runtime: Runtime, change: ChangeRecord) -> dict[str, Any]:
    value, url = change.plan.value, f"{runtime.console_url}/approvals?id={change.id}"
    event = "blocked" if change.alert else change.status
    return {
        "event": f"change_{event}",
        # For Slack and its like. Only our own words, since they would take a client's name as markup.
        "text": f"Storehand: {change.tool} {_IN_WORDS[event]}: {url}",
        "change_id": change.id,
        "tool": change.tool,
        "reasons": list(change.approval.reasons) if change.approval else [],
        "amount": money(value.amount) if value else None,
        "currency": value.currency if value else None,
        "rows": change.plan.row_count or None,
        "expires_at": change.expires_at if event == Status.AWAITING_APPROVAL else None,
        "url": url,
    }


async def _post(runtime: Runtime, body: bytes) -> bool:
    url, secret = runtime.settings.approval_webhook_url, runtime.settings.approval_webhook_secret
    assert url is not None
    headers = {"Content-Type": "application/json"}
    if secret:
        headers["Storehand-Signature"] = (
            f"sha256={hmac.digest(secret.get_secret_value().encode(), body, 'sha256').hex()}"
        )
    try:
        with anyio.fail_after(_SECONDS), early_resets():
            async with (
                httpcore2.AsyncConnectionPool(ssl_context=runtime.tls) as pool,
                pool.stream(
                    "POST", url.get_secret_value(), headers=list(headers.items()), content=body
                ) as response,
            ):
                problem = None if 200 <= response.status < 300 else f"status {response.status}"
    except (OSError, httpcore2.NetworkError, httpcore2.ProtocolError) as error:
        problem = type(error).__name__
    if problem:
        log.warning("the approval webhook failed", cause=problem)
    return problem is None
