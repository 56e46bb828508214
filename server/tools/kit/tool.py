"""A tool is one typed function: its name, docstring and two annotations are its whole definition."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict, TypeVar, Unpack, get_type_hints

from pydantic import create_model

from server.changes.batches.kind import Batcher
from server.changes.outcome import Outcome
from server.changes.plan import Observed, Plan, Sent
from server.field_names import without_secrets
from server.magento.reader import StoreReader
from server.magento.request import Route
from server.tools.kit.args import Args, Confirmation
from server.tools.kit.pages import Savable, SavedSearch
from server.tools.kit.results import Result
from server.tools.kit.schemas import Schema, input_schema

Reading = TypeVar("Reading", bound=Callable[[StoreReader, Any], Awaitable[Result]])
Planning = TypeVar("Planning", bound=Callable[[StoreReader, Any], Awaitable[Plan]])
Serving = TypeVar("Serving", bound=Callable[[Any, Any], Awaitable[Result]])
ReadBack = Callable[[StoreReader, Sent], Awaitable[Observed]]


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
    open_world: bool = False  # it may ask a service other than the store
    from_mirror: bool = False
    has_chart: bool = False  # a client that shows MCP Apps draws its result
    writes: bool = False
    destructive: bool = False
    idempotent: bool = False
    deletes: bool = False
    source: Literal["tool", "rest", "graphql", "plugin"] = "tool"
    category: str | None = None  # a raw ability's Magento module
    guessed_names: Sequence[str] = ()  # its names without the companion, by which a role may withhold it
    more_rights: Sequence[str] = ()  # the role must hold these too
    stands_for: Sequence["Tool"] = ()  # named tools that it is no way around: the caller needs each too
    needs_personal_data: bool = False  # its answers cannot be masked with certainty
    only_points: bool = False  # a raw write that always refuses, and names the tool to use
    anonymous: bool = False  # Magento lets any guest do it
    denied_because: str | None = None  # by an exposure rule, for every caller
    # Where the store's schema, not `args`, describes the input. Few are ever asked for, so it is lazy.
    describe_input: Callable[[], dict[str, Any]] | None = None

    def input_schema(self) -> Schema:
        return self.describe_input() if self.describe_input else input_schema(self.args)


@dataclass(frozen=True, kw_only=True, eq=False)
class ReadTool(Tool):
    read: Callable[[StoreReader, Any], Awaitable[Result]]


@dataclass(frozen=True, kw_only=True, eq=False)
class WriteTool(Tool):
    """It only plans. `args` are its own, `plan_args`, together with a `Confirmation`."""

    plan: Callable[[StoreReader, Any], Awaitable[Plan]]
    plan_args: type[Args]
    read_back: ReadBack
    # What is stored of Magento's answer to a step, and so all that the read-back is told.
    kept: Callable[[Plan, Any], Any] = lambda plan, answer: without_secrets(answer)


@dataclass(frozen=True, kw_only=True, eq=False)
class BatchTool(WriteTool):
    """Its plan is a heading with a `Batch`. The rows come from its batcher, which also reads them back."""

    batcher: Batcher


@dataclass(frozen=True, kw_only=True, eq=False)
class ServiceTool(Tool):
    """Works on Storehand's own records or on other tools, so it is given the caller's session."""

    serve: Callable[[Any, Any], Awaitable[Result]]


async def _row_by_row(store: StoreReader, sent: Sent) -> Observed:
    raise TypeError("A batch plan is read back by its batcher.")


def _with(common: type[Args], own: type[Args]) -> type[Args]:
    no_docstrings = {"use_attribute_docstrings": False}  # a slow search for no source
    return create_model(own.__name__, __base__=(common, own), __cls_kwargs__=no_docstrings)


class Traits(TypedDict, total=False):
    routes: Sequence[Route]
    may_use: Sequence[Route]
    everyday: bool
    shows_people: bool
    open_world: bool
    from_mirror: bool
    has_chart: bool


class WriteTraits(Traits, total=False):
    destructive: bool  # it overwrites, removes or pays out, rather than only adds
    idempotent: bool  # previewed and confirmed a second time, it does nothing more


@dataclass(frozen=True)
class Toolset:
    """The tools of one module, all of one area."""

    area: str
    tools: list[Tool] = field(default_factory=list)

    def read(
        self, title: str, *, right: str | None, savable: bool = False, **traits: Unpack[Traits]
    ) -> Callable[[Reading], Reading]:
        """`savable` gives a paged search the argument `save_as_csv`."""

        def add(function: Reading) -> Reading:
            own = self._define(function, title, right, traits)
            if savable:
                own["args"] = _with(Savable, own["args"])
                own["result"] = create_model("Saved", __base__=own["result"], file=(SavedSearch | None, None))
            self.tools.append(ReadTool(read=function, **own))
            return function

        return add

    def write(
        self, title: str, *, right: str | None, read_back: ReadBack | Batcher, **traits: Unpack[WriteTraits]
    ) -> Callable[[Planning], Planning]:
        def add(function: Planning) -> Planning:
            own = self._define(function, title, right, traits)
            own.update(args=_with(Confirmation, own["args"]), plan_args=own["args"], result=Outcome)
            own.update(plan=function, writes=True)
            self.tools.append(
                BatchTool(batcher=read_back, read_back=_row_by_row, **own)
                if isinstance(read_back, Batcher)
                else WriteTool(read_back=read_back, **own)
            )
            return function

        return add

    def service(
        self, title: str, *, right: str | None = None, writes: bool = False, **traits: Unpack[WriteTraits]
    ) -> Callable[[Serving], Serving]:
        def add(function: Serving) -> Serving:
            definition = self._define(function, title, right, traits)
            self.tools.append(ServiceTool(serve=function, writes=writes, **definition))
            return function

        return add

    def _define(
        self, function: Callable[..., Any], title: str, right: str | None, traits: Traits
    ) -> dict[str, Any]:
        hints = get_type_hints(function)
        return {
            "name": function.__name__,
            "area": self.area,
            "title": title,
            "right": right,
            "description": " ".join((inspect.getdoc(function) or "").split()),
            "args": hints["args"],
            "result": hints["return"],
            **traits,
        }
