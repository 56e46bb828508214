"""A plug-in's tools. They are made like ours, and each is checked as it is declared."""

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypedDict, Unpack, get_type_hints

from server.access.grants import SERVICE_AREAS
from server.access.roles import RESOURCE
from server.changes.plan import Plan
from server.magento.request import Route
from server.tools.kit.args import Args, Confirmation
from server.tools.kit.results import Result
from server.tools.kit.schemas import input_schema, output_schema
from server.tools.kit.tool import Planning, ReadBack, Reading, Tool, Toolset

_WORDS = r"[a-z][a-z0-9]*(?:_[a-z0-9]+)*"
_SHORT_NAME = re.compile(rf"(?=.{{1,64}}$){_WORDS}")
_DOTTED_NAME = re.compile(rf"(?=.{{1,255}}$){_WORDS}\.{_WORDS}\.{_WORDS}")


class Mistake(Exception):
    """In what a plug-in declares. The text is for its author."""


class Declared(NamedTuple):
    tool: Tool
    replaces: bool


class _Options(TypedDict, total=False):
    name: str  # instead of the function's; `vendor.service.method` makes it an ability
    replaces: bool  # the built-in tool of that name
    routes: Sequence[Route]
    may_use: Sequence[Route]
    everyday: bool
    shows_people: bool


class _WriteOptions(_Options, total=False):
    destructive: bool
    idempotent: bool
    deletes: bool


class Tools:
    """Declares the tools and abilities of one area. `Plugin.tools` gives one, and a source is given one."""

    def __init__(self, area: str, declared: list[Declared]) -> None:
        check_area(area)
        self._area, self._declared = area, declared

    def read(
        self, title: str, *, right: str | Sequence[str], **options: Unpack[_Options]
    ) -> Callable[[Reading], Reading]:
        """For `async def name(store: StoreReader, args: YourArgs) -> YourResult`, with a docstring."""

        def add(function: Reading) -> Reading:
            _check_signature(function, Result)
            made = Toolset(self._area)
            made.read(title, right=None)(function)
            self._add(made.tools[0], right, dict(options), _Options)
            return function

        return add

    def write(
        self, title: str, *, right: str | Sequence[str], read_back: ReadBack, **options: Unpack[_WriteOptions]
    ) -> Callable[[Planning], Planning]:
        """For `async def name(store: StoreReader, args: YourArgs) -> Plan`, with a docstring."""

        def add(function: Planning) -> Planning:
            _check_signature(function, Plan)
            check_async(read_back, "store", "sent")
            if self._area in SERVICE_AREAS:
                raise Mistake(f"{function.__name__} writes, and the area {self._area} has no write grant")
            made = Toolset(self._area)
            made.write(title, right="", read_back=read_back)(function)
            self._add(made.tools[0], right, dict(options), _WriteOptions)
            return function

        return add

    def _add(self, made: Tool, right: str | Sequence[str], options: dict[str, Any], known: type) -> None:
        if unknown := sorted(options.keys() - get_type_hints(known).keys()):
            raise Mistake(f"{made.name} has the unknown option {unknown[0]!r}")
        replaces = options.pop("replaces", False)
        first, *more = checked_rights(made.name, right)
        tool = replace(made, source="plugin", right=first, more_rights=tuple(more), **options)
        _check_tool(tool)
        self._declared.append(Declared(tool, replaces))


def is_dotted(name: str) -> bool:
    return "." in name


def check_area(area: str) -> None:
    if not _SHORT_NAME.fullmatch(area):
        raise Mistake(f"the area {area!r} needs a name in snake_case, of at most 64 characters")


def checked_rights(owner: str, right: str | Sequence[str]) -> list[str]:
    rights = [right] if isinstance(right, str) else list(right or ())
    if not rights or not all(map(RESOURCE.fullmatch, rights)):
        raise Mistake(f"{owner} needs a right such as Vendor_Module::name, not {right!r}")
    return rights


def check_async(function: Callable[..., Any], *parameters: str) -> None:
    name = getattr(function, "__name__", repr(function))
    wanted = Mistake(f"{name} must be `async def {name}({', '.join(parameters)})`")
    if not inspect.iscoroutinefunction(function):
        raise wanted
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        raise wanted from None


def _check_signature(function: Callable[..., Any], returns: type) -> None:
    check_async(function, "store", "args")
    hints = get_type_hints(function)
    for part, base in (("args", Args), ("return", returns)):
        if not (isinstance(hints.get(part), type) and issubclass(hints[part], base)):
            raise Mistake(f"{function.__name__} must annotate `{part}` as a kind of {base.__name__}")
    if taken := sorted(hints["args"].model_fields.keys() & Confirmation.model_fields.keys()):
        raise Mistake(f"{function.__name__} has the argument {taken[0]}, which is Storehand's own")


def _check_tool(tool: Tool) -> None:
    if not (_DOTTED_NAME if is_dotted(tool.name) else _SHORT_NAME).fullmatch(tool.name):
        raise Mistake(
            f"{tool.name!r} is neither a tool's name (snake_case, up to 64 characters) nor an ability's "
            "(vendor.service.method, up to 255)"
        )
    if not tool.title.strip() or not tool.description:
        raise Mistake(f"{tool.name} needs a title and a docstring")
    if tool.everyday and is_dotted(tool.name):
        raise Mistake(f"{tool.name} has a dotted name, so it cannot be listed as `everyday`")
    if not all(isinstance(route, Route) for route in (*tool.routes, *tool.may_use)):
        raise Mistake(f"the routes of {tool.name} must each be a Route")
    # A type with no JSON Schema should stop the start, and not the first client that asks for it.
    input_schema(tool.args)
    output_schema(tool.result)
