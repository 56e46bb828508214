"""Signing in with the assertion that the entry in Magento's admin menu posts."""

import base64
from typing import Any

import jwt
import structlog
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

import oauth
from server.access import magento_admins
from server.access.magento_admins import Standing
from server.console import sessions
from server.console.page import Fields
from server.magento.companion import Companion, why_unusable
from server.magento.errors import NoSuchRoute, NotFound, StoreError
from server.magento.routes.companion.identity import REDEEM_SIGN_IN, SIGN_IN_KEY
from server.magento.routes.companion.module import VERSIONS
from server.runtime import Links
from workers.messages import Refusal, Request, Response

log = structlog.get_logger()

PATH = "/sign-in/magento"

_CLOCK_LEEWAY_SECONDS = 30
_AGAIN = "Choose Storehand in Magento's admin menu again."


async def submit(request: Request, links: Links) -> Response:
    """The form is Magento's, so it has neither our origin nor our cookie. The assertion names its origin."""
    assertion, address = Fields(await request.form()).one("assertion"), request.client_address
    db, config = await links.database.connection(), links.runtime.oauth
    try:
        await sessions.count_attempt(db, address)
        asked_at = await magento_admins.clock(db)
        standing = await _redeem(links, assertion, request.headers.get("origin"))
        async with db.transaction():
            admin = await magento_admins.admit(db, config, standing, asked_at)
            if admin is None:
                raise Refusal(403, f"Your account has just changed in Magento. {_AGAIN}")
            if not admin.can_act:
                raise Refusal(403, "You have been disabled in Storehand. Ask whoever runs it.")
            cookie = await sessions.begin_for(db, links.runtime, admin, address)
    except oauth.Throttled as error:
        raise Refusal(429, str(error)) from None
    except StoreError as error:
        log.warning("cannot check a sign-in from Magento", cause=str(error))
        raise Refusal(503, f"Storehand cannot check this sign-in with Magento. {error}") from None
    except Refusal as refusal:
        await config.audit(db, oauth.Event("sign_in_failed", address=address, detail={"why": refusal.reason}))
        raise
    return Response.see_other("/", [cookie.header()])


async def _redeem(links: Links, assertion: str, origin: str | None) -> Standing:
    try:
        jwt.get_unverified_header(assertion)
    except jwt.InvalidTokenError:
        raise Refusal(400, f"This form holds no sign-in from Magento. {_AGAIN}") from None
    await _check_that_both_sides_fit(links)
    claims = _verified(assertion, await links.client.send(SIGN_IN_KEY()), links.runtime.console_url)
    # Or one admin could make another's browser sign in as them.
    if origin not in (None, claims["iss"]):
        raise Refusal(403, f"This sign-in was not sent from Magento's admin panel. {_AGAIN}")
    spend = REDEEM_SIGN_IN(body={"account": claims["sub"], "assertion_id": claims["jti"]})
    try:
        standing = Standing.model_validate(await links.client.send(spend))
    except NotFound:
        raise Refusal(
            403, f"This sign-in has been used, or a copy of the store issued it. {_AGAIN}"
        ) from None
    if standing.barred:
        raise Refusal(403, f"You cannot use Storehand, because {standing.barred}.")
    return standing


async def _check_that_both_sides_fit(links: Links) -> None:
    """Not by the store model, which may be older than the module."""
    try:
        companion = Companion.model_validate(await links.client.send(VERSIONS()))
    except NoSuchRoute:
        companion = None
    if why := why_unusable(companion):
        raise Refusal(409, f"Magento's admins cannot sign in, because {why}.")


def _verified(assertion: str, public_key: str, console_url: str) -> dict[str, Any]:
    try:
        return jwt.decode(
            assertion,
            Ed25519PublicKey.from_public_bytes(base64.b64decode(public_key)),
            ["EdDSA"],
            audience=console_url,
            leeway=_CLOCK_LEEWAY_SECONDS,
            options={"require": ["iss", "aud", "sub", "jti", "exp"]},
        )
    except jwt.ExpiredSignatureError:
        raise Refusal(403, f"This sign-in has expired. {_AGAIN} If it recurs, check both clocks.") from None
    except jwt.InvalidAudienceError:
        raise Refusal(
            403,
            f"This sign-in is for another address than this console's, {console_url}. Make the Console URL "
            "under Stores > Configuration > Services > Storehand the same as STOREHAND_CONSOLE_URL.",
        ) from None
    except jwt.InvalidTokenError:
        raise Refusal(403, "This sign-in was not issued by the store that this console belongs to.") from None
