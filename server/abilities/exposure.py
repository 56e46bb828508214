"""Exposure rules: why an ability is kept from every caller. They can only take away."""

import re
from collections.abc import Sequence

import structlog

from server.access.patterns import matches
from server.settings import Settings
from server.tools.kit.tool import ReadTool, Tool

log = structlog.get_logger()

_DENY_LIST = (
    "integration.*",
    "jwt_user_token.*",
    "two_factor_auth.*",
    "login_as_customer*",
    "customer.account_management.*password*",
    "graphql.mutation.*token*",
    "graphql.mutation.*password*",
)
# By path too, since the name of a route that we do not know is a guess.
_SIGN_IN_ROUTE = re.compile(r"\w+ (/V\d+/)?(integration|tfa)(/|$)")
# Work for a queue would get past previews, read-backs and every limit; its records hold any route's data.
_QUEUED_ROUTE = re.compile(r"\w+ /?(V\d+/)?(async|bulk)(/|$)|\w+ inventory/bulk-")
_OVERRIDES = (
    "denied_abilities",
    "abilities_needing_confirmation",
    "abilities_needing_approval",
    "read_abilities",
    "write_abilities",
)


def overrides(settings: Settings) -> dict[str, list[str]]:
    return {setting: getattr(settings, setting) for setting in _OVERRIDES}


def is_held(name: str, settings: Settings) -> bool:
    """Whether an override sends even a read the way of a write."""
    held = (*settings.abilities_needing_confirmation, *settings.abilities_needing_approval)
    return matches(name, (*held, *settings.write_abilities))


def on_the_deny_list(tool: Tool, settings: Settings) -> str | None:
    keys = [route.key for route in tool.routes] if tool.source == "rest" else []
    if matches(tool.name, _DENY_LIST) or any(map(_SIGN_IN_ROUTE.match, keys)):
        return "it is on the built-in deny-list"
    return "async and bulk routes are always denied" if any(map(_QUEUED_ROUTE.match, keys)) else None


def denied_by_the_operator(tool: Tool, settings: Settings) -> str | None:
    return (
        "it is denied (STOREHAND_DENIED_ABILITIES)" if matches(tool.name, settings.denied_abilities) else None
    )


def open_to_guests(tool: Tool, settings: Settings) -> str | None:
    """Through us, the store's CAPTCHAs and limits for guests would not apply."""
    if tool.anonymous and not settings.expose_anonymous:
        return "any guest may call it, and such abilities are switched off (STOREHAND_EXPOSE_ANONYMOUS)"
    return None


def cannot_be_held(tool: Tool, settings: Settings) -> str | None:
    """Only a REST read can take the way of a write. Any other is closed rather than run unasked."""
    if isinstance(tool, ReadTool) and is_held(tool.name, settings):
        return "an override asks that it be confirmed, which this read cannot be"
    return None


def stands_for_a_denied_tool(tool: Tool, settings: Settings) -> str | None:
    denied = (each for each in tool.stands_for if each.denied_because)
    return next((f"it stands for {each.name}, and {each.denied_because}" for each in denied), None)


RULES = (on_the_deny_list, denied_by_the_operator, open_to_guests, stands_for_a_denied_tool, cannot_be_held)


def warn_of_idle_overrides(names: Sequence[str], settings: Settings) -> None:
    """No refusal, as for other misspelt names: the store may be down, or a module switched off."""
    for setting, patterns in overrides(settings).items():
        for pattern in patterns:
            if not any(matches(name, [pattern]) for name in names):
                log.warning("an override matches no ability", setting=setting, pattern=pattern)
