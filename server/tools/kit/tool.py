"""A tool is one typed function: its name, docstring and two annotations are its whole definition."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, TypeVar, Unpack, get_type_hints

from server.magento.reader import StoreReader
from server.magento.request import Route
from server.tools.kit.args import Args
from server.tools.kit.results import Result

A = TypeVar("A", bound=Args)
R = TypeVar("R", bound=Result)


@dataclass(frozen=True, kw_only=True, eq=False)
class Tool:
    name: str
    area: str
    title: str
    description: str
    args: type[Args]
    result: type[Result]
    right: str | None  # what the admin's role must hold: the resource that Magento's admin panel asks for
    routes: Sequence[Route] = ()  # what the integration must be allowed, or the tool is withheld
    may_use: Sequence[Route] = ()  # routes that only some calls need
    everyday: bool = False  # in the default tool list
    shows_people: bool = False
    writes: bool = False
    destructive: bool = False
    idempotent: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class ReadTool(Tool):
    read: Callable[[StoreReader, Any], Awaitable[Result]]


class Traits(TypedDict, total=False):
    routes: Sequence[Route]
    may_use: Sequence[Route]
    everyday: bool
    shows_people: bool


@dataclass(frozen=True)
class Toolset:
    """The tools of one module, all of one area."""

    area: str
    tools: list[Tool] = field(default_factory=list)

    def read(
        self, title: str, *, right: str | None, **traits: Unpack[Traits]
    ) -> Callable[[Callable[[StoreReader, A], Awaitable[R]]], Callable[[StoreReader, A], Awaitable[R]]]:
        def add(
            function: Callable[[StoreReader, A], Awaitable[R]],
        ) -> Callable[[StoreReader, A], Awaitable[R]]:
            definition: dict[str, Any] = {**self.define(function), **traits}
            self.tools.append(ReadTool(read=function, title=title, right=right, **definition))
            return function

        return add

    def define(self, function: Callable[..., Any]) -> dict[str, Any]:
        hints = get_type_hints(function)
        return {
            "name": function.__name__,
            "area": self.area,
            "description": " ".join((inspect.getdoc(function) or "").split()),
            "args": hints["args"],
            "result": hints["return"],
        }
