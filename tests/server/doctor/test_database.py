import time
from types import SimpleNamespace

import pytest

from server.db.presence import announce_keeper
from server.db.room import Room
from server.doctor import clock
from server.doctor.capacity import examine_connections
from server.doctor.database import examine_database
from server.keyring import Keyring
from server.settings import parse_settings
from tests.server.doctor.asking import findings, one
from tests.support.server import SECRET_KEY, add_admin

MIRROR = """INSERT INTO mirror_state (source, followed_to, refollowed_to, sweep_due, products_due, backfilled)
            VALUES ('', now() - interval '1 hour', now(), now(), now(), true)"""


@pytest.fixture(autouse=True)
async def healthy(db):
    await announce_keeper(db)
    await add_admin(db, "ada")
    await db.execute("UPDATE admins SET totp_seed = $1", Keyring(SECRET_KEY).seal("a seed"))


@pytest.fixture
def examine(database_url):
    return lambda **settings: findings(examine_database, **{"database_url": database_url} | settings)


async def test_a_healthy_one_has_no_fault(examine):
    assert [line for line in await examine() if not line.startswith("ok")] == []


@pytest.mark.parametrize(
    ("harm", "beginning", "fix"),
    [
        ("DELETE FROM migrations WHERE number = 8", "note Database", "storehand migrate"),
        ("INSERT INTO migrations VALUES ('server', 9999)", "note Database", "upgrade it too"),
        ("UPDATE admins SET active = false", "note Admins", "storehand admin add"),
        ("SELECT pg_advisory_unlock_all()", "FAULT Keeper", "Start the daemon"),
        ("INSERT INTO write_stop (admin, reason) VALUES ('ada', '')", "note Writes", "writes resume"),
        ("UPDATE oauth_safeguards SET needs_window = true", "note Pairing", "window open"),
        (MIRROR, "note Mirror", "reports are behind"),
        (f"{MIRROR}; UPDATE mirror_state SET trouble = 'No.'", "FAULT Mirror", "It has stopped: No."),
    ],
)
async def test_each_fault_has_its_fix(db, examine, harm, beginning, fix):
    await db.execute(harm)
    assert fix in one(await examine(), beginning)


async def test_another_secret_key_is_a_fault_until_the_old_one_is_listed(examine):
    assert "second factor of ada" in one(await examine(secret_key="x" * 40), "FAULT Secret key")
    lines = await examine(secret_key="x" * 40, previous_secret_keys=[SECRET_KEY])
    assert not [line for line in lines if line.startswith("FAULT")]


async def test_a_standby_and_a_wrong_name_and_a_clock(examine, database_url, postgres, monkeypatch):
    standby = f"{database_url}&default_transaction_read_only=on"
    assert "at the primary" in one(await examine(database_url=standby), "FAULT")
    assert "in database_url" in one(await examine(database_url=postgres.url_of("misspelt")), "FAULT")
    monkeypatch.setattr(clock, "time", SimpleNamespace(time=lambda: time.time() - 3600))
    assert "behind the database's" in one(await examine(), "note Clock")


async def test_a_users_own_limit_and_missing_grants_are_found(db, examine, database_url):
    await db.execute("CREATE ROLE confined LOGIN CONNECTION LIMIT 20; GRANT SELECT ON migrations TO confined")
    try:
        lines = await examine(database_url=database_url.replace("storehand@", "confined@"))
    finally:
        await db.execute("DROP OWNED BY confined; DROP ROLE confined")
    assert "allows 20: lower STOREHAND_MAX_WORKERS or raise the CONNECTION LIMIT" in one(
        lines, "FAULT Database: 32"
    )
    assert "grant it" in one(lines, "FAULT Database: The database user confined lacks")


@pytest.mark.parametrize(("others", "state"), [(60, "ok"), (61, "note")])
def test_other_applications_connections_count(others, state):
    room = Room(server_limit=97, own_limit=None, ours=9, others=others)
    assert examine_connections(parse_settings({}), room).state == state
