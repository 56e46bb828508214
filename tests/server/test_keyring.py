from concurrent.futures import ThreadPoolExecutor

import pytest

from server.errors import OperatorError
from server.keyring import Keyring, existing_secret_key, new_secret_key
from server.settings import parse_settings

OLD, NEW = "o" * 32, "n" * 32


def keyring(**settings):
    return Keyring.of(parse_settings(settings))


def test_each_purpose_and_each_secret_has_its_own_key():
    keys = {Keyring(secret).key_for(purpose) for secret in (OLD, NEW) for purpose in ("oauth", "pseudonyms")}
    assert len(keys) == 4
    assert Keyring(OLD).key_for("oauth") in keys


def test_rotation_opens_old_seals_and_makes_only_new_ones():
    sealed = keyring(secret_key=OLD).seal("a TOTP seed")
    assert "TOTP" not in sealed
    rotating = keyring(secret_key=NEW, previous_secret_keys=[OLD])
    resealed = rotating.seal(rotating.unseal(sealed))
    assert keyring(secret_key=NEW).unseal(resealed) == "a TOTP seed"
    assert rotating.key_for("oauth") == keyring(secret_key=NEW).key_for("oauth")


def test_a_seal_of_a_dropped_key_names_the_setting():
    with pytest.raises(OperatorError, match="STOREHAND_PREVIOUS_SECRET_KEYS"):
        Keyring(NEW).unseal(Keyring(OLD).seal("seed"))


def test_without_a_setting_one_private_key_is_kept_for_all_who_start_together(tmp_path):
    settings = parse_settings({"state_dir": tmp_path / "state"})
    assert existing_secret_key(settings) is None
    with ThreadPoolExecutor(8) as pool:
        keys = set(pool.map(lambda _: Keyring.of(settings).key_for("oauth"), range(8)))
    [file] = settings.state_dir.iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    assert keys == {Keyring(existing_secret_key(settings)).key_for("oauth")}


def test_a_set_key_wins_and_writes_nothing(tmp_path):
    key = new_secret_key()
    assert keyring(secret_key=key, state_dir=tmp_path).key_for("a") == Keyring(key).key_for("a")
    assert not list(tmp_path.iterdir())


def test_a_damaged_key_file_is_refused_and_left_alone(tmp_path):
    (tmp_path / "secret.key").write_text("short")
    with pytest.raises(OperatorError, match="restore it from a backup"):
        keyring(state_dir=tmp_path)
    assert (tmp_path / "secret.key").read_text() == "short"


def test_an_unusable_state_folder_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OperatorError, match=r"Cannot use .* Set STOREHAND_SECRET_KEY"):
        keyring(state_dir=tmp_path / "file" / "state")
