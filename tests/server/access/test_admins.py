from functools import partial

import pyotp
import pytest

import oauth
from server import app
from server.access import admins, passwords
from server.errors import OperatorError
from server.keyring import Keyring
from server.settings import parse_settings

PASSWORD = "correct horse battery"
OLD_KEY, NEW_KEY = "o" * 32, "n" * 32


@pytest.fixture
def config():
    return app.oauth_config(parse_settings({"secret_key": OLD_KEY, "public_url": "https://mcp.example.com"}))


async def busy_admin(db, config, name):
    """With a console session and a static token."""
    admin = await admins.add_admin(db, config, name, PASSWORD, "owner")
    await oauth.create_static_token(db, config, subject=admin.id, name="a script", scopes=["read"])
    await db.execute(
        "INSERT INTO console_sessions (token_hash, admin_id, expires_at) VALUES ($1, $2, 'infinity')",
        *(name.encode(), admin.id),
    )
    return admin


async def holdings(db, admin):
    sessions = await db.fetchval("SELECT count(*) FROM console_sessions WHERE admin_id = $1", admin.id)
    return {"sessions": sessions, "connections": len(await oauth.list_connections(db, subject=admin.id))}


async def test_an_admin_is_found_in_any_case_and_listed_by_name(db, config):
    zoe = await admins.add_admin(db, config, " Zoe ", PASSWORD, "owner")
    bob = await admins.add_admin(db, config, "bob", PASSWORD, "owner")
    assert (zoe.name, zoe.role.name, zoe.active, zoe.has_totp) == ("Zoe", "owner", True, False)
    assert await admins.find_admin(db, "ZOE") == zoe
    assert await admins.list_admins(db) == [bob, zoe]
    assert [await admins.find_admin(db, name) for name in ("zo", "", "a\0", "\udc80")] == [None] * 4
    with pytest.raises(OperatorError, match=r"no admin 'zoey'\. Did you mean 'Zoe'"):
        await admins.get_admin(db, "zoey")


async def test_bad_input_adds_nobody(db, config):
    await admins.add_admin(db, config, "alice", PASSWORD, "owner")
    for name, password, role, complaint in [
        ("ALICE", PASSWORD, "owner", "already an admin 'ALICE'"),
        (" ", PASSWORD, "owner", "1 to 100 printable"),
        ("b" * 101, PASSWORD, "owner", "1 to 100 printable"),
        ("bob\u202e", PASSWORD, "owner", "1 to 100 printable"),
        ("bob", "p" * 11, "owner", "12 to 1024"),
        ("bob", "p" * 1025, "owner", "12 to 1024"),
        ("bob", f"{PASSWORD}\n", "owner", "one line"),
        ("bob", f"{PASSWORD}\udc80", "owner", "printable"),
        ("bob", PASSWORD, "onwer", "no role 'onwer'. Did you mean 'owner'"),
    ]:
        with pytest.raises(OperatorError, match=complaint):
            await admins.add_admin(db, config, name, password, role)
    assert len(await admins.list_admins(db)) == await db.fetchval("SELECT count(*) FROM audit_log") == 1


def test_a_password_is_salted_argon2id_however_its_accents_are_composed():
    stored = passwords.hashed("caf\u00e9 au lait, please")
    assert stored.startswith("$argon2id$")
    assert stored != passwords.hashed("caf\u00e9 au lait, please")
    assert passwords.matches("cafe\u0301 au lait, please", stored)
    assert not passwords.matches("cafe au lait, please", stored)
    assert not passwords.matches("", None)


@pytest.mark.parametrize(
    ("change", "arguments", "event", "sessions", "connections"),
    [
        (admins.set_password, {"password": "a brand new password"}, "admin_password_changed", 0, 1),
        (admins.enable_totp, {"keyring": Keyring(OLD_KEY)}, "admin_totp_enabled", 0, 1),
        (admins.disable_totp, {}, "admin_totp_disabled", 1, 1),
        (admins.set_role, {"role": "owner"}, "admin_role_changed", 1, 1),
        (admins.set_active, {"active": True}, "admin_activated", 1, 1),
        (admins.set_active, {"active": False}, "admin_deactivated", 0, 0),
        (admins.remove_admin, {}, "admin_removed", 0, 0),
    ],
)
async def test_what_each_change_ends(db, config, change, arguments, event, sessions, connections):
    alice, bob = await busy_admin(db, config, "alice"), await busy_admin(db, config, "bob")
    apply = partial(change, db, config, admin=alice, **arguments)
    await apply()
    assert await holdings(db, alice) == {"sessions": sessions, "connections": connections}
    assert await holdings(db, bob) == {"sessions": 1, "connections": 1}
    assert await db.fetchval("SELECT array_agg(admin) FROM audit_log WHERE event = $1", event) == ["alice"]

    await db.execute("DELETE FROM admins WHERE id = $1", alice.id)
    with pytest.raises(OperatorError, match="'alice' has been removed"):
        await apply()


async def test_changes_are_stored(db, config):
    alice = await busy_admin(db, config, "alice")
    await db.execute("INSERT INTO roles (name, resources) VALUES ('clerk', '{Magento_Sales::sales}')")
    await admins.set_role(db, config, alice, "clerk")
    with pytest.raises(OperatorError, match="no role 'king'"):
        await admins.set_role(db, config, alice, "king")
    await admins.set_password(db, config, alice, "a brand new password")
    assert await admins.set_active(db, config, alice, False) == 1

    changed = await admins.get_admin(db, "alice")
    assert (changed.role.resources, changed.active) == ({"Magento_Sales::sales"}, False)
    assert passwords.matches("a brand new password", await db.fetchval("SELECT password_hash FROM admins"))
    await admins.remove_admin(db, config, alice)
    assert (await admins.add_admin(db, config, "alice", PASSWORD, "owner")).id != alice.id


async def test_a_totp_seed_is_sealed_and_survives_a_change_of_key(db, config):
    alice = await admins.add_admin(db, config, "alice", PASSWORD, "owner")
    setup = await admins.enable_totp(db, config, Keyring(OLD_KEY), alice)
    totp = pyotp.parse_uri(setup.uri)
    assert (totp.secret, totp.issuer, totp.name) == (setup.secret, "Storehand", "alice at mcp.example.com")
    assert (await admins.get_admin(db, "alice")).has_totp
    stored = await db.fetch("SELECT a::text FROM admins a UNION ALL SELECT l::text FROM audit_log l")
    for secret in (setup.secret, PASSWORD):
        assert secret not in f"{[text for (text,) in stored]} {setup}"

    with pytest.raises(OperatorError, match=r"PREVIOUS_SECRET_KEYS.*'alice'"):
        await admins.reseal(db, Keyring(NEW_KEY))
    assert await admins.reseal(db, Keyring(NEW_KEY, [OLD_KEY])) == 1
    assert Keyring(NEW_KEY).unseal(await db.fetchval("SELECT totp_seed FROM admins")) == setup.secret
    await admins.disable_totp(db, config, alice)
    assert not (await admins.get_admin(db, "alice")).has_totp
