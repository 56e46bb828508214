"""Admins' passwords, stored as argon2id."""

import unicodedata
from datetime import timedelta

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

import oauth
from server.errors import OperatorError

SHORTEST = 12
LONGEST = 1024

# Keyed by the name as the database lowers it, whether or not an admin has that name.
SIGN_INS_BY_NAME = oauth.Throttle("sign_ins_by_name", 10, timedelta(minutes=15))

# OWASP's parameters. The library's default takes 64 MB, and every worker may be hashing at once.
_hasher = PasswordHasher(memory_cost=19 * 1024, time_cost=2, parallelism=1)


def hashed(password: str) -> str:
    password = _normal(password)
    if not SHORTEST <= len(password) <= LONGEST or not password.isprintable():
        raise OperatorError(f"A password must be one line of {SHORTEST} to {LONGEST} printable characters.")
    return _hasher.hash(password)


def matches(password: str, stored: str | None) -> bool:
    """With nothing stored it takes as long, so that the time does not tell which names exist."""
    if len(password) > LONGEST:
        return False
    if not stored:
        _hasher.hash(_normal(password))
        return False
    try:
        return _hasher.verify(stored, _normal(password))
    except VerifyMismatchError:
        return False


def _normal(password: str) -> str:
    """Keyboards differ in how they compose an accented letter."""
    return unicodedata.normalize("NFC", password)
