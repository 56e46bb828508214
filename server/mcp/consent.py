"""Where the client offers elicitation, a change that cannot be undone is put to the user directly."""

import time
from typing import Any

import jwt
import orjson

from server.changes.outcome import Outcome
from server.changes.planning import digest
from server.mcp.wire import META, MODERN, Call, Code, RpcError
from server.session import Session
from server.tools.kit.results import present

_KEY = "consent"
_ANSWER_SECONDS = 600
_MOST_LINES = 20


def given(call: Call, session: Session) -> dict[str, bool] | None:
    """The user's answer by plan id: empty if there is none yet, and None if the client cannot ask."""
    if call.revision != MODERN:
        return None  # an earlier revision would send the answer in a POST of its own, to any worker
    state = call.params.get("requestState")
    if state is None:
        return {} if _offers_forms(call.params["_meta"][f"{META}clientCapabilities"]) else None
    plan_id = _opened(state, call, session)
    responses = call.params.get("inputResponses")
    response = responses.get(_KEY) if isinstance(responses, dict) else None
    action = response.get("action") if isinstance(response, dict) else None
    return {plan_id: action == "accept"} if action in ("accept", "decline", "cancel") else {}


def question(call: Call, session: Session, preview: Outcome) -> dict[str, Any]:
    claims = {
        "plan": preview.plan_id,
        "aud": _audience(call, session),
        "exp": int(time.time()) + _ANSWER_SECONDS,
    }
    form = {
        "mode": "form",
        "message": _message(present(preview, session.mask())),
        "requestedSchema": {"type": "object", "properties": {}},
    }
    return {
        "resultType": "input_required",
        "inputRequests": {_KEY: {"method": "elicitation/create", "params": form}},
        "requestState": jwt.encode(claims, _signing_key(session), "HS256"),
    }


def _offers_forms(capabilities: dict[str, Any]) -> bool:
    modes = capabilities.get("elicitation")
    return isinstance(modes, dict) and (not modes or "form" in modes)


def _opened(state: Any, call: Call, session: Session) -> str:
    try:
        claims = jwt.decode(state, _signing_key(session), ["HS256"], audience=_audience(call, session))
    except jwt.InvalidTokenError:
        raise RpcError(
            Code.INVALID_PARAMS,
            "`requestState` has expired, or is not from this call. Call again without it.",
        ) from None
    return str(claims["plan"])


def _audience(call: Call, session: Session) -> str:
    return digest([session.caller.connection_id, call.params["name"], call.params.get("arguments")])


def _signing_key(session: Session) -> bytes:
    return session.runtime.keyring.key_for("request state")


def _message(preview: dict[str, Any]) -> str:
    def quoted(value: Any) -> str:
        return "none" if value is None else orjson.dumps(value).decode()

    changes = [
        f"{each['field']}: {quoted(each.get('before'))} → {quoted(each.get('after'))}"
        for each in preview["changes"]
    ]
    if len(changes) > _MOST_LINES:
        changes[_MOST_LINES:] = [f"and {len(changes) - _MOST_LINES} more"]
    lines = [preview["summary"], *changes, *preview["effects"], *preview["warnings"]]
    # One line each, so that no text from the store can pose as a line of ours.
    return "\n".join([*(" ".join(line.split()) for line in lines), "This cannot be undone. Go ahead?"])
