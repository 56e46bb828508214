"""What can go wrong with the store, each put in a sentence that names the cause and the next step."""

import re
from contextlib import suppress
from typing import Any

import orjson

from server.errors import ToolError

_LONGEST_MESSAGE = 600
_PLACEHOLDER = re.compile(r"%(\d+|[A-Za-z_]\w*)")


class StoreError(ToolError):
    pass


class Refused(StoreError):
    """Magento read the request and said no."""

    def __init__(self, sentence: str, parameters: Any = None) -> None:
        super().__init__(sentence)
        self.parameters = parameters


class NotFound(Refused):
    pass


class NoSuchRoute(Refused):
    pass


class BadCredentials(Refused):
    pass


class BadSignature(BadCredentials):
    pass


class MissingPermission(Refused):
    pass


class RoleLacks(MissingPermission):
    """The integration has the permission, and the admin for whom it acts has not."""


class AccountBarred(Refused):
    """Magento does nothing more for the admin, or not until they have signed in again."""


class Unreachable(StoreError):
    """The request never got as far as Magento's code, so it changed nothing."""


class NoAnswer(StoreError):
    """The request went out, and nothing says what became of it."""


class Crashed(NoAnswer):
    """Magento failed while at work. It would fail again, and may have done part of the job."""


def is_passing(error: Exception) -> bool:
    """Whether it lies with the way to the store rather than with the request, which may work later."""
    return isinstance(error, Unreachable | NoAnswer | BadCredentials) and not isinstance(error, Crashed)


def fill(message: str, parameters: Any) -> str:
    """Put the parameters into `%1` and `%name`. Some routes pair names with a list, which go in order."""
    if isinstance(parameters, list):
        names = list(dict.fromkeys(_PLACEHOLDER.findall(message)))
        if all(name.isdigit() for name in names):
            names = [str(position + 1) for position in range(len(parameters))]
        parameters = dict(zip(names, parameters, strict=False))
    if not isinstance(parameters, dict):
        return message
    return _PLACEHOLDER.sub(lambda found: str(parameters.get(found[1], found[0])), message)


def rejections(answer: Any) -> list[str]:
    """Why a batch price route rejected rows. It does not say which: most messages name the SKU, not all."""
    rows = answer if isinstance(answer, list) else []
    return [fill(each["message"], each.get("parameters")) for each in rows]


def explain(status: int, body: bytes, location: str | None = None) -> StoreError:
    """The error for an answer that is not a success in JSON."""
    with suppress(orjson.JSONDecodeError):
        answer = orjson.loads(body)
        if isinstance(answer, dict) and isinstance(answer.get("message"), str):
            return _from_magento(status, answer)
    return _from_elsewhere(status, body, location)


def _from_magento(status: int, answer: dict[str, Any]) -> StoreError:
    listed = answer.get("errors")
    details = [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []
    parts = [fill(str(each.get("message", "")), each.get("parameters")) for each in (answer, *details)]
    message = " ".join(" ".join(parts).split())[:_LONGEST_MESSAGE]
    parameters = answer.get("parameters")
    if status == 401:
        return _unauthorized(message, parameters)
    if status == 404 and "does not match any route" in message:
        return NoSuchRoute("The store has no such REST route: the module that provides it may be disabled.")
    if status == 400 and message == "Specified request cannot be processed.":
        return NoSuchRoute("The store knows no such path: the companion module may be disabled.")
    if status == 404:
        return NotFound(message, parameters)
    if status > 500:
        return NoAnswer(f"The store answered {status}: {message}")
    if status == 500:
        return Crashed(f"Magento failed with an error of its own: {message}")
    return Refused(f"Magento refused: {message}", parameters)


def _unauthorized(message: str, parameters: Any) -> Refused:
    # Told apart by their parameters, so this holds in any language.
    named = parameters if isinstance(parameters, dict) else {}
    if "barred" in named:
        return AccountBarred(f"Magento no longer accepts this connection's admin: {named['barred']}.", named)
    if "seal" in named:
        return BadCredentials("The request was altered on its way to Magento. Check any proxy in between.")
    if "resources" in named and "role" in named:
        return RoleLacks(
            f"The admin's Magento role, {named['role']}, lacks the permission {named['resources']}. An "
            "administrator can tick it under System > Permissions > User Roles.",
            named,
        )
    if "resources" in named:
        return MissingPermission(
            f"The Magento integration lacks the permission {parameters['resources']}. An administrator can "
            "tick it under System > Extensions > Integrations, on the API tab.",
            parameters,
        )
    if "signature" in message:
        return BadSignature(
            "Magento rejected our signature. Check the consumer secret and the access token secret, and "
            "that the store URL has the scheme, host and port that Magento itself sees (nginx's stock "
            "FastCGI settings drop a port)."
        )
    if "nonce" in message or "timestamp" in message:
        return BadCredentials("Magento rejected the time of our request. Check the clocks of both machines.")
    return BadCredentials(f"Magento rejected the integration's keys: {message}")


def _from_elsewhere(status: int, body: bytes, location: str | None) -> StoreError:
    if status == 503 and b"maintenance" in body.lower():
        return Unreachable("The store is in maintenance mode. Try again when that is over.")
    if status == 500:
        return Crashed("The store failed with a server error (500) and no explanation. Its PHP log has more.")
    if status > 500:
        return NoAnswer(f"A proxy in front of the store answered {status}: Magento is down or too slow.")
    if status in (413, 414, 431):
        return Refused(f"The request is too large for the store's web server ({status}). Send less at once.")
    if status == 429:
        return Unreachable("A proxy in front of the store limits our requests (429). Try again shortly.")
    if status >= 400:
        return Unreachable(
            f"A proxy or firewall page answered {status} instead of Magento's API. Check the store URL, "
            "and that /rest is open to this server."
        )
    if status >= 300:
        elsewhere = (location or "").partition("/rest/")[0].partition("?")[0][:200] or "another address"
        return Unreachable(f"The store redirects to {elsewhere}. Set the store URL to its final address.")
    return Crashed(
        "The store answered with a web page instead of JSON. Check the store URL, and that no proxy page "
        "or PHP warning gets in the way."
    )
