"""Arguments as a merchant would give them, and sentences for the ones that are wrong."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from typing import Annotated, Any, TypeVar, get_args
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    StrictBool,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
)
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import ErrorDetails

from server.errors import ToolError
from server.files.file import OpenFile, StoredFile
from server.magento.criteria import Criteria, Filter, among, containing, stored_time
from server.magento.names import suggest
from server.privacy import PSEUDONYM

_MOST_PROBLEMS = 5
_MOST_NAME_WORDS = 5
_MOST_PLACES = 4


class Args(BaseModel):
    """The base of every tool's arguments. A field's docstring is its description."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
    )

    def further_rights(self) -> set[str]:
        """ACL resources that these arguments need, beyond the tool's own."""
        return set()


class CallerAware(Args):
    """For a tool that also shows what other tools do, and so must hold back what they would."""

    _may_use: Callable[[str], bool] = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        super().model_post_init(context)
        self._may_use = context["may_use"]

    def caller_may_use(self, tool: str) -> bool:
        return self._may_use(tool)


class WithFiles(Args):
    """For a tool that takes the `FileId` of a stored file. It reaches only those of the caller's admin."""

    _open_file: OpenFile = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        super().model_post_init(context)
        self._open_file = context["open_file"] if context else _no_files

    async def file(self, file_id: str) -> StoredFile:
        return await self._open_file(file_id)


async def _no_files(file_id: str) -> StoredFile:
    raise ToolError("No stored file can be reached from here.")


A = TypeVar("A", bound=Args)
T = TypeVar("T")


class _Exact(str):
    """Searched for without `personal_data`. Partial matches would let the caller spell a name out."""


def _exact_unless_granted(text: str, info: ValidationInfo) -> str:
    return text if info.context and info.context["sees_people"] else _Exact(text)


def _in_an_undo(value: Any, info: ValidationInfo) -> Any:
    if not (info.context and info.context["undoing"]):
        raise ValueError("only an undo gives this argument, so leave it out")
    return value


def _local_time(text: str) -> str:
    try:
        valid = re.match(r"\d{4}-\d\d-\d\d", text) and 1970 <= datetime.fromisoformat(text).year < 3000
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("give a date such as 2026-03-31, or a time such as 2026-03-31T14:00")
    return text


def _plain(number: Decimal) -> Decimal:
    """Limits on digits pass over zeros, and `0e-999999999` written out takes a gigabyte."""
    exponent = int(number.as_tuple().exponent)
    return round(number, min(max(-exponent, 0), _MOST_PLACES)) + 0  # the sum has no minus before a zero


# Follows the limits of every decimal argument.
PLAIN = AfterValidator(_plain)
Text = Annotated[str, Field(min_length=1, max_length=255)]
Sku = Annotated[str, Field(min_length=1, max_length=64)]
# Numbers are accepted too.
Amount = Annotated[
    Decimal, Field(ge=0, max_digits=16, decimal_places=4), PLAIN, WithJsonSchema({"type": "string"})
]
Id = Annotated[int, Field(ge=1, lt=2**32)]
StoreName = Annotated[Text | None, Field(description="A store view's code, domain or URL.")]
LocalTime = Annotated[str, AfterValidator(_local_time)]
PersonalSearch = Annotated[Text, AfterValidator(_exact_unless_granted)]
ChangeId = Annotated[str, Field(min_length=1, max_length=64)]
FileId = Annotated[str, Field(min_length=1, max_length=64, description="From the console's Files page.")]
# In no schema, and refused from a caller: what an inverse carries so that it can restore a record exactly.
_UNDO_ONLY = AfterValidator(_in_an_undo)
UndoOnly = Annotated[T, SkipJsonSchema(), _UNDO_ONLY]


class Confirmation(Args):
    """What every write tool takes besides its own arguments."""

    confirm: StrictBool = False
    """Omit to preview. To apply: true, with the preview's plan_id."""
    plan_id: ChangeId | None = None
    idempotency_key: Text | None = None
    apply_at: LocalTime | None = None
    revert_at: LocalTime | None = None


def matching(field: str, text: PersonalSearch) -> Filter:
    return Filter(field, text) if isinstance(text, _Exact) else containing(field, text)


def where_named(criteria: Criteria, name: PersonalSearch, *fields: str) -> Criteria:
    """Each word of a person's name must be found in one of the fields."""
    words = name.replace(",", " ").split()
    if not 0 < len(words) <= _MOST_NAME_WORDS:
        raise ToolError(f"Give a name of 1 to {_MOST_NAME_WORDS} words.")
    for index, word in enumerate(words):
        if isinstance(name, _Exact):
            # The whole field must match, and it may hold several words: "van der Berg".
            runs = [" ".join(words[a : b + 1]) for a in range(index + 1) for b in range(index, len(words))]
            criteria = criteria.where_any(each for field in fields for each in among(field, runs))
        else:
            criteria = criteria.where_any(containing(field, word) for field in fields)
    return criteria


def where_between(
    criteria: Criteria, field: str, first: LocalTime | None, last: LocalTime | None, zone: ZoneInfo
) -> Criteria:
    start, end = (each and stored_time(each) for each in period(first, last, zone))
    return criteria.where(field, start, "gteq").where(field, end, "lt")


def period(
    first: LocalTime | None, last: LocalTime | None, zone: ZoneInfo
) -> tuple[datetime | None, datetime | None]:
    """Its start, and the moment after its end. Both ends count, a date as the whole of the store's day."""
    start = instant(first, zone) if first else None
    end = end_of(last, zone) + timedelta(seconds=_has_time(last)) if last else None
    if start and end and start >= end:
        raise ToolError(f"The period ends ({last}) before it begins ({first}).")
    return start, end


def instant(text: str, zone: ZoneInfo) -> datetime:
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def end_of(text: str, zone: ZoneInfo) -> datetime:
    """A time itself, or the midnight that ends a date."""
    if _has_time(text):
        return instant(text, zone)
    return datetime.combine(date.fromisoformat(text) + timedelta(days=1), time(), zone).astimezone(UTC)


def _has_time(text: str) -> bool:
    return len(text) > len("2026-03-31")


def parse_args(
    model: type[A],
    given: Mapping[str, Any],
    *,
    sees_people: bool,
    undoing: bool = False,
    may_use: Callable[[str], bool] = lambda tool: False,
    open_file: OpenFile = _no_files,
) -> A:
    context = {"sees_people": sees_people, "undoing": undoing, "may_use": may_use, "open_file": open_file}
    try:
        return model.model_validate(given, context=context)
    except ValidationError as error:
        problems = error.errors(include_input=False)
        sentences = [_describe(problem, model) for problem in problems[:_MOST_PROBLEMS]]
        more = [f"And {len(problems) - _MOST_PROBLEMS} more."] if len(problems) > _MOST_PROBLEMS else []
        raise ToolError(" ".join(sentences + more)) from None


def check_text(given: Mapping[str, Any]) -> None:
    """Refuse what no argument of any tool may hold."""
    for text in strings_in(given, keys=True):
        if "\0" in text:
            raise ToolError("An argument contains a NUL character. Remove it.")
        if found := PSEUDONYM.search(text):
            raise ToolError(
                f"{found[0]} is a pseudonym, which can be neither looked up nor written. Name the record by "
                "its id or number instead, or ask the user for the real value."
            )


def strings_in(value: Any, *, keys: bool) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from strings_in([*(value if keys else ()), *value.values()], keys=keys)
    elif isinstance(value, list):
        for each in value:
            yield from strings_in(each, keys=keys)


def _describe(problem: ErrorDetails, model: type[Args]) -> str:
    where = ".".join(str(part)[:64] for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "extra_forbidden":
        known = _fields_at(model, problem["loc"][:-1])
        return f"Unknown argument {where}. {suggest(str(problem['loc'][-1]), known)}"
    if problem["type"] == "missing":
        return f"The argument {where} is required."
    return f"{where}: {message[0].lower()}{message[1:]}." if where else f"{message}."


def _fields_at(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    for name in path:
        if isinstance(name, str) and name in model.model_fields:
            model = next(_models_in(model.model_fields[name].annotation), model)
    return [name for name, field in model.model_fields.items() if _UNDO_ONLY not in field.metadata]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _models_in(inner)
