"""Finds the people in logged payloads by their fields, since no pattern can tell a name from a word."""

import re
from collections.abc import Iterable
from urllib.parse import unquote_plus

from server.privacy import BirthDate, Name, Phone, Postcode, Street, TaxId
from server.tools.kit.results import Result

_FIELDS = {
    "names": r"(?:first|middle|last|given|family|sur|full|customer|holder|user|nick)_?name|company|cc_owner",
    "streets": r"street\d?|address_?(?:line_?)?\d|line\d",
    "postcodes": r"post(?:al)?_?code|zip(?:_?code)?",
    "phones": r"(?:tele)?phone(?:_?number)?|fax|mobile",
    "birth_dates": r"dob|date_?of_?birth",
    "tax_ids": r"taxvat|vat_?id",
}
# As in JSON, also escaped; in var_export and print_r; in XML; and in a query string.
_VALUE = (
    r"""\\?["'] ?(?::|=>) ?\[?\\?["']((?:\\[nu/]|[^"\\\n]){1,200}?)\\?["'](?=[,\]}\s]|$)"""
    r"|\] => ([^\n]{1,200})|>([^<\n]{1,200})</|\]?=([^\s&\"']{1,200})"
)
_PAIRS = {kind: re.compile(f"(?:{names})(?:{_VALUE})", re.IGNORECASE) for kind, names in _FIELDS.items()}


class Mentions(Result):
    names: list[Name]
    streets: list[Street]
    postcodes: list[Postcode]
    phones: list[Phone]
    birth_dates: list[BirthDate]
    tax_ids: list[TaxId]


def mentions(texts: Iterable[str]) -> Mentions:
    text = "\n".join(texts)
    found = {kind: {"".join(groups) for groups in pair.findall(text)} for kind, pair in _PAIRS.items()}
    return Mentions(**{kind: sorted(values | {*map(unquote_plus, values)}) for kind, values in found.items()})


def with_plain_addresses(text: str) -> str:
    """An e-mail address in a URL is recognised only with its @."""
    return text.replace("%40", "@")
