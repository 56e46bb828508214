"""Magento's admins and roles on the command line, and the migration that makes room for them."""

from unittest.mock import patch

import asyncpg
import pytest

from server import app
from server.access import admins, magento_admins
from server.access.caller import authenticate
from server.db.connection import connected
from server.db.migrate import migrate, migrations
from server.db.snapshots import save_model
from server.magento.routes.companion.identity import STANDING
from server.settings import load_settings
from tests.server.cli.conftest import shell, storehand  # noqa: F401
from tests.server.console.harness import PASSWORD
from tests.server.identity.scene import HOLD, PAIR, VIEW
from tests.support.postgres import run
from tests.support.server import add_admin
from tests.support.tokens import add_token

ADA, HER_ROLE = "magento:ada", "magento:Role of ada #1"


@pytest.fixture
def account(storehand, store, database_url):  # noqa: F811
    """She signed in long ago, so the first command asks Magento again."""
    storehand.set(**store.settings, allow_writes=True)
    account = store.demo.add_account("ada", [PAIR, HOLD])

    async def sign_in():
        standing = magento_admins.Standing(**await store.send(STANDING(account["id"])))
        async with connected(database_url) as db:
            await save_model(db, store.url, await store.first_model())
            long_ago = (await magento_admins.clock(db)).replace(year=2001, day=1)
            await magento_admins.admit(db, app.oauth_config(load_settings()), standing, long_ago)

    run(sign_in())
    return account


@pytest.mark.companion
def test_check_names_what_rest_asks_of_the_role(storehand, account):  # noqa: F811
    account["role"]["resources"].append("Magento_Sales::cancel")
    done = storehand.run("check", "hold_order", "cancel_order", "--admin", ADA)
    assert f"withheld: the role {HER_ROLE} lacks {VIEW}" in done.out
    assert (done.status, done.out.splitlines()[-1].split()) == (1, [VIEW, "cancel_order,", "hold_order"])


@pytest.mark.companion
def test_commands_limit_what_is_magentos_and_never_replace_it(storehand, account):  # noqa: F811
    storehand("admin", "add", "ada", "--password-stdin", stdin=PASSWORD)
    for command in (("password", ADA, "--password-stdin"), ("role", ADA, "owner"), ("totp", ADA)):
        assert "in Magento" in storehand.refusal("admin", *command, stdin=PASSWORD)
    assert "kept for Magento" in storehand.refusal(
        "admin", "add", "Magento:x", "--password-stdin", stdin=PASSWORD
    )
    assert "Only Magento gives" in storehand.refusal("admin", "role", "ada", HER_ROLE)
    assert "Magento decides" in storehand.refusal("role", "set", HER_ROLE, "--allow", VIEW)
    assert "Remove it there" in storehand.refusal("role", "remove", HER_ROLE)

    storehand("role", "set", HER_ROLE, "--withhold", "search_orders", "--refund-limit", "50")
    account["role"]["resources"].append(VIEW)
    assert "withholds it" in storehand.run("check", "search_orders", "--admin", ADA).out
    assert "allowed" in storehand("check", "hold_order", "--admin", ADA)
    assert VIEW in storehand("role", "add", "copy", "--like", HER_ROLE)
    assert storehand("token", "create").startswith("sht_")  # the local admin is still the only one


@pytest.mark.companion
def test_no_command_acts_as_a_barred_admin(storehand, account):  # noqa: F811
    account["barred"] = "the account is locked"
    assert "cannot act: the account is locked" in storehand.refusal("token", "create", "--admin", ADA)
    assert "barred: the account is locked" in storehand.row("admin", "list", having=ADA)


async def test_the_migration_keeps_local_admins_and_their_tokens(postgres):
    earlier = [each for each in migrations() if each.series == "oauth" or each.number < 7]
    with postgres.database(template="template0") as url:
        async with connected(url) as db:
            with patch("server.db.migrate.migrations", lambda: earlier):
                await migrate(db)
            token = await add_token(db, await add_admin(db, "ada"), ["read"])
            assert "server/0007_magento_admins.sql" in await migrate(db)

            caller, _ = await authenticate(db, token, "any")
            assert (caller.admin, caller.actor, caller.is_due) == ("ada", None, False)
            assert (await admins.get_admin(db, "ADA")).can_act
            with pytest.raises(asyncpg.UniqueViolationError):
                await add_admin(db, "Ada")
            for edit in ("password_hash = NULL", "magento_account = 'admin-1'"):
                with pytest.raises(asyncpg.CheckViolationError):
                    await db.execute(f"UPDATE admins SET {edit}")
