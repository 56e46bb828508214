"""A client's rules: who may approve it, what it may use, and where it may call from. They only restrict."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, TypedDict

from oauth.clients import Client, ClientKind, SecondApproval, lock_client
from oauth.config import Config
from oauth.connections import revoke_client_connections
from oauth.database import Connection
from oauth.errors import InvalidValue
from oauth.values import checked_networks, checked_origins, checked_redirects


class RuleChanges(TypedDict, total=False):
    """What is left out stays. None lifts a limit."""

    approvers: Collection[str] | None
    areas: Collection[str] | None
    second_approval: SecondApproval
    addresses: Collection[str] | None
    origins: Collection[str] | None  # empty: no browser
    needs_key: bool
    redirect_uris: Collection[str]


async def set_client_rules(
    db: Connection,
    config: Config,
    client_id: str,
    changes: RuleChanges,
    *,
    actor: str | None = None,
    address: str | None = None,
) -> int:
    """Returns how many connections it ended: those of admins who may no longer approve the client."""
    async with db.transaction():
        before = await lock_client(db, client_id)
        after = replace(before, **_checked(config, before, changes))
        changed = [name for name in changes if getattr(before, name) != getattr(after, name)]
        if not changed:
            return 0
        await _store(db, after)
        detail = {"before": _written(before, changed), "after": _written(after, changed)}
        await config.audit(db, after.event("client_rules_changed", actor, address, **detail))
        if after.approvers is None:
            return 0
        return await revoke_client_connections(
            db, config, client_id, "not_an_approver", sparing=after.approvers, actor=actor, address=address
        )


def _checked(config: Config, client: Client, changes: RuleChanges) -> dict[str, Any]:
    checked: dict[str, Any] = dict(changes)
    for name in ("approvers", "areas"):
        if checked.get(name) is not None:
            checked[name] = sorted(set(checked[name]))
            if not checked[name]:
                raise InvalidValue(f"A client with no {name} is of no use. Choose some, or disable it.")
    if "addresses" in changes:
        checked["addresses"] = checked_networks(changes["addresses"] or ())
    if (origins := changes.get("origins")) is not None:
        checked["origins"] = checked_origins(origins)
    # Left as they are, they need not be on the allow-list any more: /authorize checks that each time.
    if "redirect_uris" in changes and changes["redirect_uris"] != client.redirect_uris:
        if client.kind is not ClientKind.CREATED:
            raise InvalidValue("Only a client that an admin created can be given other redirect URIs.")
        checked["redirect_uris"] = checked_redirects(config, changes["redirect_uris"])
    return checked


async def _store(db: Connection, client: Client) -> None:
    await db.execute(
        "UPDATE oauth_clients SET areas = $2, redirect_uris = $3 WHERE id = $1",
        *(client.id, client.areas, client.redirect_uris),
    )
    await db.execute(
        """INSERT INTO oauth_client_rules VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (client_id) DO UPDATE
           SET approvers = $2, second_approval = $3, addresses = $4, origins = $5, needs_key = $6""",
        *(client.id, client.approvers, client.second_approval),
        *(client.addresses, client.origins, client.needs_key),
    )


def _written(client: Client, names: list[str]) -> dict[str, object]:
    values = {name: getattr(client, name) for name in names}
    return {name: list(map(str, each)) if isinstance(each, list) else each for name, each in values.items()}
