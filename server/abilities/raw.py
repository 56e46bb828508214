"""What raw abilities share: arguments checked against the store's own schema, and results made safe to show.

No type marks the personal fields of a raw answer, so they are known by their names. `present` bounds it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Annotated, Any

from jsonschema import Draft202012Validator, ValidationError
from pydantic import ConfigDict, PlainSerializer, SerializationInfo
from referencing import Registry

from server.errors import ToolError
from server.field_names import named_parts, snake_case, without_secrets
from server.magento.names import suggest
from server.privacy import Kind, Mask
from server.tools.kit.args import Args, Confirmation
from server.tools.kit.results import Result
from server.tools.kit.schemas import Schema

_MOST_PROBLEMS = 5
_MOST_CHOICES = 20
_DEEPEST = 32
_NAMES_REMEMBERED = 2048
_PERSONAL: dict[Kind, re.Pattern[str]] = {
    "name": re.compile(
        r"(^|_)((first|middle|last|nick|full|contact|customer)_?name|cc_owner|company|sender|recipient)$"
    ),
    "email": re.compile(r"(^|_)e_?mail(_address)?$"),
    "phone": re.compile(r"(^|_)((tele)?phone(_number)?|fax|mobile)$"),
    "street": re.compile(r"(^|_)street(_?\d)?$"),
    "postcode": re.compile(r"^(?!tax_)(.*_)?(post_?code|postal_code|zip)$"),
    "birth_date": re.compile(r"(^|_)(dob|date_of_birth)$"),
    "tax_id": re.compile(r"(^|_)(taxvat|vat_id)$"),
    "ip": re.compile(r"(^|_)(remote_ip|x_forwarded_for|ip_address)$"),
    "payment": re.compile(r"^(cc_last_?4|cc_exp_\w+|echeck_\w+|po_number|iban)$"),
}
# A barcode or a long number would pass for a phone number.
_NO_PROSE = re.compile(r"(^|_)(skus?|u?ids?|codes?|at|price|qty|url_key|url_path)$")
_BY_SHOPPERS = frozenset({"customer_note", "comment", "message", "summary", "text", "query_text"})


class RawArgs(Args):
    """Takes any argument, and leaves the checking to `checked`."""

    model_config = ConfigDict(extra="allow")

    def checked(self, schema: Schema) -> dict[str, Any]:
        given = dict(self.model_extra or {})
        check(given, schema)
        return given


class ConfirmableRawArgs(Confirmation, RawArgs):
    model_config = ConfigDict(extra="allow")


def check(arguments: Mapping[str, Any], schema: Schema) -> None:
    """Refuse arguments that the schema does not admit. No error quotes a value, which may be personal."""
    if _too_deep(arguments, _DEEPEST):
        raise ToolError(f"The arguments are nested more than {_DEEPEST} levels deep.")
    if any(type(each) in (int, float) and abs(each) >= 2**63 for each in within(arguments)):
        raise ToolError("An argument is a number too large for Magento. Give a long code as a string.")
    # An empty registry, so that no reference in a store's schema is ever fetched.
    problems = Draft202012Validator(schema, registry=Registry()).iter_errors(arguments)
    sentences = dict.fromkeys(
        each for problem in islice(problems, _MOST_PROBLEMS) for each in _sentences(problem)
    )
    if sentences:
        raise ToolError(" ".join([*islice(sentences, _MOST_PROBLEMS), "get_ability_info shows the schema."]))


def _too_deep(value: Any, room: int) -> bool:
    return any(not room or _too_deep(each, room - 1) for each in _parts(value))


def _parts(value: Any) -> Iterable[Any]:
    return value.values() if isinstance(value, Mapping) else value if isinstance(value, list) else ()


def _sentences(problem: ValidationError) -> Iterator[str]:
    def at(*names: str) -> str:
        return ".".join(str(part)[:64] for part in (*problem.absolute_path, *names))

    rule: Any = problem.validator_value
    given: Any = problem.instance
    schema: Any = problem.schema
    match problem.validator:
        case "required":
            yield from (f"The argument {at(name)} is required." for name in rule if name not in given)
        case "additionalProperties":
            known = schema.get("properties", {})
            unknown = islice((name for name in given if name not in known), _MOST_PROBLEMS)
            yield from (f"Unknown argument {at(name)}. {suggest(name, known)}" for name in unknown)
        case "type":
            yield f"{at()} must be of type {rule if isinstance(rule, str) else ' or '.join(rule)}."
        case "enum":
            yield f"{at()} must be one of: {', '.join(map(str, rule[:_MOST_CHOICES]))}."
        case "anyOf" | "oneOf":
            # The branch that got furthest is the one that was meant.
            yield from _sentences(max(problem.context, key=lambda each: len(each.absolute_path)))
        case keyword:
            yield f"{at()} breaks the schema's rule {keyword}: {str(rule)[:100]}."


@lru_cache(_NAMES_REMEMBERED)
def personal_kind(field: str) -> Kind | None:
    name = snake_case(field)
    return next((kind for kind, pattern in _PERSONAL.items() if pattern.search(name)), None)


def longest_list(arguments: Mapping[str, Any]) -> int:
    """How many records a raw write may touch, as far as its arguments tell."""
    return max((len(each) for each in within(arguments) if isinstance(each, list)), default=0)


def within(value: Any) -> Iterator[Any]:
    """The value and all its parts, however deep."""
    yield value
    for each in _parts(value):
        yield from within(each)


def _shown(value: Any, mask: Mask | None, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _shown(each, mask, called) for key, called, each in named_parts(value)}
    if isinstance(value, list):
        return [_shown(each, mask, name) for each in value]
    if mask and type(value) in (str, int) and (kind := personal_kind(name)):
        return mask.pseudonym(kind, str(value))
    if not isinstance(value, str) or not value:
        return value
    text = mask.text(value) if mask and not _NO_PROSE.search(name) else value
    return {"untrusted_text": text} if name in _BY_SHOPPERS else text


def shown_as(name: str, value: Any, mask: Mask | None) -> Any:
    """For a value whose key is not its field's name."""
    return _shown(without_secrets(value, name), mask, name)


def _serialised(value: Any, info: SerializationInfo) -> Any:
    return _shown(without_secrets(value), info.context if isinstance(info.context, Mask) else None)


RawData = Annotated[Any, PlainSerializer(_serialised)]


class RawResult(Result):
    result: RawData = None
    """The store's own answer. It is left out if that was null."""
    note: str | None = None
