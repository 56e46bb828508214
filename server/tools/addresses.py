"""An address as an argument, checked against the store's directory, for customers, orders and carts.

`resolve_address` gives Magento's flat fields, which are the body for an order or a cart as they stand. The
other helpers take such a record or any of Magento's own. A tool that uses it declares `ADDRESS_ROUTES`.
"""

import re
import unicodedata
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from server.changes.plan import Change, differences
from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import ALL_VIEWS
from server.magento.routes.store import COUNTRIES
from server.privacy import Kind
from server.tools.kit.args import Args, UndoOnly

ADDRESS_ROUTES = (COUNTRIES,)

# By argument: Magento's name for it, and its kind of personal data.
_PARTS: dict[str, tuple[str, Kind | None]] = {
    "prefix": ("prefix", "name"),
    "firstname": ("firstname", "name"),
    "middlename": ("middlename", "name"),
    "lastname": ("lastname", "name"),
    "suffix": ("suffix", "name"),
    "company": ("company", "name"),
    "street": ("street", "street"),
    "city": ("city", None),
    "region": ("region", None),
    "postcode": ("postcode", "postcode"),
    "country": ("country_id", None),
    "phone": ("telephone", "phone"),
    "fax": ("fax", "phone"),
    "vat_id": ("vat_id", "tax_id"),
}
_ALWAYS_NEEDED = ("firstname", "lastname", "street", "city", "country")
# REST does not show these two settings, so they are those of a new installation.
_WITHOUT_POSTCODES = frozenset("GB HK IE MO PA".split())  # noqa: SIM905
_NEEDING_A_REGION = frozenset(
    "AL AR AU BG BO BR BY CA CH CL CN CO CZ DK EC EE ES GR GY HR IN IS IT LT LV MX PE PL PT PY RO SE SR US "  # noqa: SIM905
    "UY VE".split()
)
_COUNTRY_NICKNAMES = {"uk": "GB", "greatbritain": "GB", "unitedstatesofamerica": "US"}
_COUNTRY_NAMES = ("id", "three_letter_abbreviation", "full_name_english", "full_name_locale")
_LONGEST_STREET = 255  # an order keeps all the lines in one column


def _one_line(text: str) -> str:
    if any(unicodedata.category(letter) == "Cc" for letter in text):
        raise ValueError("it must be one line, without control characters")
    return text


def _as_lines(street: Any) -> Any:
    return street.splitlines() if isinstance(street, str) else street


def _fitting(lines: list[str]) -> list[str]:
    if len("\n".join(lines)) > _LONGEST_STREET:
        raise ValueError(f"its lines may have {_LONGEST_STREET} characters in all")
    return [line for line in lines if line]


# The lengths are those of a cart's columns, the shortest that an address passes through.
Line = Annotated[str, Field(max_length=255), AfterValidator(_one_line)]
ShortLine = Annotated[str, Field(max_length=40), AfterValidator(_one_line)]
_Postcode = Annotated[str, Field(max_length=20), AfterValidator(_one_line)]
_Street = Annotated[list[Line], Field(max_length=4), BeforeValidator(_as_lines), AfterValidator(_fitting)]


class AddressEdit(Args):
    """Parts left out stay as they are; null or "" clears one."""

    prefix: ShortLine | None = None
    firstname: Line | None = None
    middlename: ShortLine | None = None
    lastname: Line | None = None
    suffix: ShortLine | None = None
    company: Line | None = None
    street: _Street | None = None
    city: Line | None = None
    region: Line | None = None
    """Code or name."""
    postcode: _Postcode | None = None
    country: Line | None = None
    """Code or name."""
    phone: Line | None = None
    fax: Line | None = None
    vat_id: Line | None = None
    # An old address may lack a part, or have a region that the directory does not list.
    as_it_was: UndoOnly[bool] = False


class WholeAddress(AddressEdit):
    firstname: Line
    lastname: Line
    street: _Street
    city: Line
    country: Line
    """Code or name."""


async def resolve_address(
    store: StoreReader, given: AddressEdit, current: Record | None = None, scope: str = ALL_VIEWS
) -> Record:
    """All of an address: `current` with the edit made, and None for an empty part.

    The view in `scope` decides which countries there are, and the language of a region's name."""
    edits = {part: getattr(given, part) or None for part in _PARTS if part in given.model_fields_set}
    before = flat_address(current or {})
    address = before | {_PARTS[part][0]: value for part, value in edits.items()}
    if missing := [part for part in _ALWAYS_NEEDED if not address[_PARTS[part][0]]]:
        raise ToolError(f"An address cannot be without {', '.join(missing)}.")
    if not edits.keys() & {"country", "region"}:
        return address
    country = await find_country(store, str(address["country_id"]), scope)
    address["country_id"] = country["id"]
    moved = country["id"] != before["country_id"]
    if moved or edits.get("region", before["region"]) != before["region"]:
        address |= find_region(country, edits.get("region"), even_unlisted=given.as_it_was)
    if moved and not given.as_it_was:
        _check_usual_parts(address, country, given=set(edits))
    return address


async def find_country(store: StoreReader, name: str, scope: str = ALL_VIEWS) -> Record:
    countries: list[Record] = await store.get(COUNTRIES(scope=scope))
    wanted = _comparable(_COUNTRY_NICKNAMES.get(_comparable(name), name))
    if found := _named(countries, wanted, _COUNTRY_NAMES):
        return found
    known = (each.get("full_name_english") or each["id"] for each in countries)
    raise ToolError(f"The store allows no country {name!r}. {suggest(name, known)}")


def find_region(country: Record, name: str | None, *, even_unlisted: bool = False) -> Record:
    """Magento's three fields for it. Where the directory lists no regions, any text will do."""
    listed = country.get("available_regions") or []
    if name and (found := _named(listed, _comparable(name), ("code", "name"))):
        return {"region": found["name"], "region_code": found["code"], "region_id": int(found["id"])}
    if name and listed and not even_unlisted:
        known = (each["name"] for each in listed)
        raise ToolError(f"{country['id']} has no region {name!r}. {suggest(name, known)}")
    return {"region": name, "region_code": None, "region_id": None}


def flat_address(record: Record) -> Record:
    """The postal fields alone. A customer's address nests its region; an order's or a cart's does not."""
    region = record["region"] if isinstance(record.get("region"), dict) else record
    return {name: record.get(name) or None for name, _ in _PARTS.values()} | {
        "street": [line for line in record.get("street") or () if line] or None,
        **{name: region.get(name) or None for name in ("region", "region_code", "region_id")},
    }


def address_values(record: Record | None, label: str = "") -> dict[str, Any]:
    """By `Change.field`, for a read-back. `label` goes before each field's name: "billing "."""
    flat = flat_address(record or {})
    return {f"{label}{part}": flat[name] for part, (name, _) in _PARTS.items()}


def address_changes(before: Record | None, after: Record | None, label: str = "") -> list[Change]:
    personal = {f"{label}{part}": kind for part, (_, kind) in _PARTS.items() if kind}
    return differences(address_values(before, label), address_values(after, label), personal)


def restoring_address(before: Record, after: Record | None = None) -> dict[str, Any]:
    """For an inverse: the `AddressEdit` that leads back from `after`, or without it the `WholeAddress`."""
    old, new = address_values(before), address_values(after)
    parts = {part for part in old if old[part] != new[part]}
    if "country" in parts:
        parts.add("region")
    return {part: old[part] for part in old if part in parts} | {"as_it_was": True}


def _check_usual_parts(address: Record, country: Record, given: set[str]) -> None:
    usual = {
        "region": country["id"] in _NEEDING_A_REGION and bool(country.get("available_regions")),
        "postcode": country["id"] not in _WITHOUT_POSTCODES,
        "phone": True,
    }
    empty = [part for part in usual if usual[part] and not address[_PARTS[part][0]]]
    if missing := [part for part in empty if part not in given]:
        raise ToolError(
            f"An address in {country['id']} also needs: {', '.join(missing)}. Ask the user; only if this "
            'store is set up to do without a part, give it as "".'
        )


def _named(records: list[Record], wanted: str, keys: tuple[str, ...]) -> Record | None:
    matches = (each for key in keys for each in records if _comparable(each.get(key) or "") == wanted)
    return next(matches, None) if wanted else None


def _comparable(name: str) -> str:
    """Without case, accents and punctuation: `Baden Wurttemberg`, `U.S.A.`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name.casefold()))
