"""An account's own fields: as arguments, as Magento stores them, and as a preview shows them."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool

from server.changes.plan import Change, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import customers
from server.privacy import Kind
from server.tools.addresses import Line, ShortLine
from server.tools.customers.lookup import GUESTS_GROUP, group_id
from server.tools.customers.saving import required_in
from server.tools.kit.args import Args, Text

Gender = Literal["male", "female", "not_specified"]

GENDERS = {1: "male", 2: "female", 3: "not_specified"}

# By argument: Magento's name for it, and its kind of personal data.
_FIELDS: dict[str, tuple[str, Kind | None]] = {
    "email": ("email", "email"),
    "prefix": ("prefix", "name"),
    "firstname": ("firstname", "name"),
    "middlename": ("middlename", "name"),
    "lastname": ("lastname", "name"),
    "suffix": ("suffix", "name"),
    "group": ("group_id", None),
    "birth_date": ("dob", "birth_date"),
    "gender": ("gender", None),
    "tax_id": ("taxvat", "tax_id"),
    "disable_auto_group_change": ("disable_auto_group_change", None),
}
_NEVER_EMPTY = {"email", "firstname", "lastname", "group_id"}
_NUMBERS = ("gender", "disable_auto_group_change")  # 0 stands for empty
_ATOM = r"[\w!#$%&'*+/=?^`{|}~-]+"
_EMAIL = re.compile(rf"(?=[^@]{{1,64}}@){_ATOM}(\.{_ATOM})*@([^\W_][\w-]{{0,62}}\.)+[^\W_][\w-]{{1,62}}")
_SIGNS_IN_NAMES = ",-_.'\u2019`&"  # older stores refuse the last one too


def _email(text: str) -> str:
    if not _EMAIL.fullmatch(text):
        raise ValueError("that is not an e-mail address")
    return text


def _name(text: str) -> str:
    for letter in text:
        if unicodedata.category(letter)[0] not in "LMZ" and not (
            letter.isdecimal() or letter in _SIGNS_IN_NAMES
        ):
            raise ValueError(f"a name cannot contain {letter!r}")
    return text


def _birth_date(text: str) -> str:
    if not text:
        return text
    with suppress(ValueError):
        day = date.fromisoformat(text)
        if day.isoformat() == text and date(1900, 1, 1) <= day <= datetime.now(UTC).date():
            return text
    raise ValueError("give a past date such as 1985-03-31")


EmailAddress = Annotated[Text, AfterValidator(_email)]
PersonName = Annotated[Line, AfterValidator(_name)]


class Profile(Args):
    email: EmailAddress | None = None
    prefix: ShortLine | None = None
    firstname: PersonName | None = None
    middlename: PersonName | None = None
    lastname: PersonName | None = None
    suffix: ShortLine | None = None
    group: Text | None = None
    birth_date: Annotated[ShortLine, AfterValidator(_birth_date)] | None = None
    # Some model providers reject a schema with "" among its choices.
    gender: Annotated[Gender | None, BeforeValidator(lambda word: word or None)] = None
    tax_id: Annotated[Line, Field(max_length=50)] | None = None
    disable_auto_group_change: StrictBool | None = None
    """Keeps the group where the store assigns groups by VAT number."""


async def given_fields(store: StoreReader, args: Profile) -> Record:
    """Those that the caller gave, in the form of `stored_fields`."""
    given = {
        name: getattr(args, field) for field, (name, _) in _FIELDS.items() if field in args.model_fields_set
    }
    if args.group:
        given["group_id"] = await group_id(store, args.group)
        if given["group_id"] == GUESTS_GROUP:
            raise ToolError("That group is for guests, so no account can be in it.")
    if args.gender:
        given["gender"] = next(number for number, word in GENDERS.items() if word == args.gender)
    return {name: value for name, value in stored_fields(given).items() if name in given}


def stored_fields(account: Record) -> Record:
    fields = {name: account.get(name) or None for name, _ in _FIELDS.values()}
    return fields | {name: int(account.get(name) or 0) for name in _NUMBERS}


async def check_required(store: StoreReader, fields: Record) -> None:
    empty = {name for name, value in fields.items() if not value} - {"disable_auto_group_change"}
    if empty - _NEVER_EMPTY:
        empty &= _NEVER_EMPTY | required_in(await store.get(customers.ACCOUNT_FORM()))
    if missing := [field for field, (name, _) in _FIELDS.items() if name in empty]:
        raise ToolError(f"In this store an account cannot be without {', '.join(missing)}.")


def profile_values(account: Record | None, groups: Mapping[str, str]) -> dict[str, Any]:
    """By `Change.field`. `groups` names them by id."""
    fields = stored_fields(account or {})
    group, gender = fields["group_id"], fields["gender"]
    return {field: fields[name] for field, (name, _) in _FIELDS.items()} | {
        "group": groups.get(str(group), f"group {group}") if group else None,
        "gender": GENDERS.get(gender, f"option {gender}") if gender else None,
        "disable_auto_group_change": bool(fields["disable_auto_group_change"]),
    }


def profile_changes(before: Record | None, after: Record | None, groups: Mapping[str, str]) -> list[Change]:
    personal = {field: kind for field, (_, kind) in _FIELDS.items() if kind}
    return differences(profile_values(before, groups), profile_values(after, groups), personal)


def group_names(store: StoreReader) -> dict[str, str]:
    """Kept in a plan's facts, so that a renamed group is not taken for a later edit of the account."""
    return {str(key): name for key, name in store.model.customer_groups.items()}
