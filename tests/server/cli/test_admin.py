"""`storehand admin`, and `migrate`, which re-seals the admins' secrets."""

import pytest

from server.access.passwords import matches
from server.db.connection import connected
from server.db.migrate import migrations
from server.keyring import Keyring
from tests.support.postgres import run
from tests.support.server import SECRET_KEY

PASSWORD = " spaces count, at both ends "
NEW_KEY = "the secret key after a rotation, 40 long"


@pytest.fixture
def sql(database_url):
    async def fetch(query):
        async with connected(database_url) as db:
            return await db.fetchval(query)

    return lambda query: run(fetch(query))


@pytest.fixture
def ada(storehand):
    storehand("admin", "add", "Ada", "--role", "owner", "--password-stdin", stdin=f"{PASSWORD}\r\n")


def test_a_password_is_the_line_as_given(storehand, ada, sql):
    assert matches(PASSWORD, sql("SELECT password_hash FROM admins"))
    storehand("admin", "password", "ada", "--password-stdin", stdin="with no line break")
    assert matches("with no line break", sql("SELECT password_hash FROM admins"))


def test_an_admin_from_first_to_last(storehand, ada, sql):
    def listed():
        return storehand.row("admin", "list", having="Ada").split()[1:4]

    assert listed() == ["owner", "enabled", "off"]
    sql("INSERT INTO roles (name, resources) VALUES ('clerk', '{}')")
    storehand("admin", "role", "ada", "clerk")
    storehand("admin", "totp", "ada")
    storehand("token", "create")
    assert "ended 1 connection." in storehand("admin", "disable", "ada")
    assert listed() == ["clerk", "disabled", "on"]
    assert "no active admin" in storehand.refusal("token", "create", "--admin", "ada")
    storehand("admin", "enable", "ada")
    storehand("admin", "totp", "ada", "--off")
    assert listed() == ["clerk", "enabled", "off"]
    storehand("admin", "remove", "ada")
    assert "Ada" not in storehand("admin", "list")


def test_mistakes_are_one_line(storehand, ada):
    def adding(name, *flags, password=PASSWORD):
        return storehand.refusal("admin", "add", name, *flags, "--password-stdin", stdin=password)

    assert "already an admin" in adding("ADA")
    assert "Did you mean 'owner'" in adding("bo", "--role", "owne")
    assert "12 to" in adding("bo", password="")
    assert "--password-stdin" in storehand.refusal("admin", "add", "bo")
    assert "Did you mean 'Ada'" in storehand.refusal("admin", "remove", "adda")


def test_a_name_is_never_read_as_markup(storehand):
    storehand("admin", "add", "[red]:smile:[/]", "--password-stdin", stdin=PASSWORD)
    assert "[red]:smile:[/]" in storehand("admin", "list")


def test_migrate_names_each_step_once(shell, postgres):
    with postgres.database(template="template0") as url:
        shell.set(database_url=url)
        assert shell("migrate").splitlines()[:-1] == [f"Applied {each.name}" for each in migrations()]
        assert shell("migrate") == "The database is up to date.\n"


def test_migrate_finishes_a_key_rotation(storehand, ada, sql, tmp_path):
    secret = storehand.row("admin", "totp", "ada", having="secret: ").split()[1]
    storehand.set(secret_key=NEW_KEY)
    assert "STOREHAND_PREVIOUS_SECRET_KEYS" in storehand.refusal("migrate")
    (tmp_path / "storehand.credentials.toml").write_text(f"previous_secret_keys = [{SECRET_KEY!r}]")
    assert "Sealed 1 secret with the current key" in storehand("migrate")
    assert Keyring(NEW_KEY).unseal(sql("SELECT totp_seed FROM admins")) == secret
