"""An admin's own password and authenticator. A session alone changes neither: each needs the password."""

import segno

import oauth
from server.access import admins, passwords
from server.console import sessions
from server.console.page import Page, Visit, redirect
from server.console.permissions import forms
from server.errors import OperatorError
from workers.messages import Refusal, Response

_WRONG_CODE = "That code is wrong, or has been used. Wait for the next one, and check the device's clock."


async def _show(visit: Visit, status: int = 200, error: str | None = None) -> Response:
    return visit.render(
        "account.html",
        status,
        shortest_password=passwords.SHORTEST,
        done=visit.fields.one("done"),
        error=error,
    )


def _show_seed(visit: Visit, secret: str | None = None, status: int = 200, error: str = "") -> Response:
    """The seed travels in the form, signed, and is stored only once a code has shown that the app has it."""
    setup = admins.totp_setup(visit.runtime.oauth, visit.admin, secret)
    return visit.render(
        "account_totp.html",
        status,
        secret=setup.secret,
        proof=visit.cookie.sign(f"seed {setup.secret}"),
        qr_code=segno.make(setup.uri, micro=False).svg_data_uri(scale=4, light="white"),
        error=error,
    )


async def _post(visit: Visit) -> Response:
    action = visit.fields.one("action")
    if visit.admin.actor:
        raise Refusal(403, "Your account is Magento's. Change its password and second factor there.")
    if action == "begin_totp":
        return _show_seed(visit)
    if action not in _ACTIONS:
        raise Refusal(400, "The form holds no action. Reload the page and try again.")
    try:
        proven = await _check_password(visit)
        async with visit.db.transaction():
            # A reset by another admin at this very moment must not be undone with the old password.
            unchanged = "SELECT true FROM admins WHERE id = $1 AND password_hash = $2 FOR NO KEY UPDATE"
            if not await visit.db.fetchval(unchanged, visit.admin.id, proven):
                raise OperatorError("Your password has just been changed. Sign in again.")
            await _ACTIONS[action](visit)
            await passwords.SIGN_INS_BY_NAME.reset(visit.db, await _name_key(visit))
    except (OperatorError, oauth.Throttled) as error:
        status = 429 if isinstance(error, oauth.Throttled) else 400
        if action == "enable_totp":
            return _show_seed(visit, _seed(visit), status, str(error))
        return await _show(visit, status, str(error))
    return redirect(PAGE.path, done=action)


async def _check_password(visit: Visit) -> str:
    """Returns its hash. Attempts count as at sign-in, or a stolen session could guess without limit."""
    await passwords.SIGN_INS_BY_NAME.count(visit.db, await _name_key(visit))
    stored = await visit.db.fetchval("SELECT password_hash FROM admins WHERE id = $1", visit.admin.id)
    if not passwords.matches(visit.fields.one("password"), stored):
        await visit.audit("console_refused", path=PAGE.path, reason="wrong password")
        raise OperatorError("Your current password is wrong.")
    return str(stored)


async def _change_password(visit: Visit) -> None:
    config, password = visit.runtime.oauth, forms.new_password(visit)
    await admins.set_password(
        visit.db, config, visit.admin, password, forms.author(visit), visit.cookie.token
    )


async def _enable_totp(visit: Visit) -> None:
    if visit.admin.has_totp:
        raise OperatorError("You already have an authenticator. To replace it, turn it off first.")
    runtime = visit.runtime
    sealed = runtime.keyring.seal(_seed(visit))
    step = sessions.totp_step(runtime.keyring, sealed, visit.fields.one("code"))
    if step is None:
        raise OperatorError(_WRONG_CODE)
    by = forms.author(visit)
    await admins.store_totp(visit.db, runtime.oauth, visit.admin, sealed, step, by, visit.cookie.token)


async def _disable_totp(visit: Visit) -> None:
    [(sealed, spent)] = await visit.db.fetch(
        "SELECT totp_seed, totp_last_step FROM admins WHERE id = $1", visit.admin.id
    )
    if sealed is None:
        return
    step = sessions.totp_step(visit.runtime.keyring, sealed, visit.fields.one("code"))
    if step is None or step <= spent:
        raise OperatorError(_WRONG_CODE)
    await admins.disable_totp(visit.db, visit.runtime.oauth, visit.admin, forms.author(visit))


def _seed(visit: Visit) -> str:
    secret = visit.fields.one("seed")
    if not visit.cookie.signed(f"seed {secret}", visit.fields.one("proof")):
        raise Refusal(403, "This form is out of date. Begin again on your account's page.")
    return secret


async def _name_key(visit: Visit) -> str:
    return str(await visit.db.fetchval("SELECT lower($1)", visit.admin.name))


_ACTIONS = {"password": _change_password, "enable_totp": _enable_totp, "disable_totp": _disable_totp}

PAGE = Page(path="/account", right=None, get=_show, post=_post)
