"""The object that an entry point names. Its decorators only collect: nothing runs until it is loaded."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar, get_args

from server.magento.model import StoreModel
from server.magento.reader import StoreReader
from server.plugins.events import Call, Finished, ToolInfo
from server.plugins.tools import Declared, Mistake, Tools, check_area, check_async, checked_rights
from server.tools.layouts.source import LayoutSource
from workers.messages import Request, Response

Guard = Callable[[StoreReader, Call], Awaitable[str | None]]
OnStarted = Callable[[Call], Awaitable[None]]
OnFinished = Callable[[Finished], Awaitable[None]]
Rule = Callable[[ToolInfo], str | None]
Filler = Callable[[Tools, StoreModel], None]
Handler = Callable[[StoreReader, Request], Awaitable[Response]]
HttpMethod = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
Listener = Literal["public", "console"]

_Handler = TypeVar("_Handler", bound=Handler)
_SOURCE_NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")
_PATH = re.compile(r"(/[A-Za-z0-9._~-]*)+")


class AbilitySource(NamedTuple):
    area: str
    fill: Filler


class HttpRoute(NamedTuple):
    listener: Listener
    method: HttpMethod
    path: str
    handler: Handler
    replaces: bool
    right: str | None = None  # of the signed-in admin, for a console page


@dataclass
class Parts:
    tools: list[Declared] = field(default_factory=list)
    sources: list[AbilitySource] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)
    guards: list[Guard] = field(default_factory=list)
    started: list[OnStarted] = field(default_factory=list)
    finished: list[OnFinished] = field(default_factory=list)
    routes: list[HttpRoute] = field(default_factory=list)
    layouts: list[tuple[LayoutSource, bool]] = field(default_factory=list)  # and whether it replaces ours


class Plugin:
    """Everything that one package adds. Name it in the entry point group `storehand.plugins`."""

    def __init__(self) -> None:
        self._parts = Parts()

    def tools(self, area: str) -> Tools:
        """In an existing area or a new one. An area with a write has the grant `write:<area>`."""
        return Tools(area, self._parts.tools)

    def source(self, area: str) -> Callable[[Filler], Filler]:
        """For a function that declares abilities from the store's model, whenever that is loaded."""
        check_area(area)

        def add(fill: Filler) -> Filler:
            self._parts.sources.append(AbilitySource(area, fill))
            return fill

        return add

    def layout_source(self, source: LayoutSource, *, replaces: bool = False) -> None:
        """Another place for the `pagebuilder_*` tools to read and write, or one of ours done differently."""
        if not isinstance(source, LayoutSource):
            raise Mistake(f"a layout source must be an instance of LayoutSource, not {source!r}")
        owner = f"the layout source {source.name!r}"
        if not _SOURCE_NAME.fullmatch(source.name) or not source.record:
            raise Mistake(f"{owner} needs a `name` in snake_case, and words for its `record`")
        checked_rights(owner, [source.read_right, source.write_right])
        check_async(source.load, "store", "record", "view")
        check_async(source.plan, "store", "stored", "view", "markup")
        check_async(source.views, "store", "stored")
        self._parts.layouts.append((source, replaces))

    def exposure_rule(self, rule: Rule) -> Rule:
        """It returns the reason why nobody may use a tool, or None. It is asked at start, not in a call."""
        self._parts.rules.append(rule)
        return rule

    def guard(self, guard: Guard) -> Guard:
        """It returns the reason for refusing a call, or None. It may be asked about one change many times."""
        check_async(guard, "store", "call")
        self._parts.guards.append(guard)
        return guard

    def on_started(self, listener: OnStarted) -> OnStarted:
        """It hears of each call before any check."""
        check_async(listener, "call")
        self._parts.started.append(listener)
        return listener

    def on_finished(self, listener: OnFinished) -> OnFinished:
        """It hears how each call ended, refusals included."""
        check_async(listener, "finished")
        self._parts.finished.append(listener)
        return listener

    def route(
        self, method: HttpMethod, path: str, *, listener: Listener, replaces: bool = False
    ) -> Callable[[_Handler], _Handler]:
        """Open to whoever can reach the listener: the handler must check its own credentials."""
        return self._serving(listener, method, path, replaces, None)

    def page(self, path: str, *, right: str, replaces: bool = False) -> Callable[[_Handler], _Handler]:
        """A GET on the console's listener, for a signed-in admin whose role holds the right."""
        [right] = checked_rights(f"the page {path}", right)
        return self._serving("console", "GET", path, replaces, right)

    def _serving(
        self, listener: Listener, method: HttpMethod, path: str, replaces: bool, right: str | None
    ) -> Callable[[_Handler], _Handler]:
        for given, known in ((listener, get_args(Listener)), (method, get_args(HttpMethod))):
            if given not in known:
                raise Mistake(f"the route {path} has {given!r} where it needs one of {', '.join(known)}")
        if not _PATH.fullmatch(path):
            raise Mistake(f"the route {path!r} needs a fixed path, such as /acme/status")

        def add(handler: _Handler) -> _Handler:
            check_async(handler, "store", "request")
            self._parts.routes.append(HttpRoute(listener, method, path, handler, replaces, right))
            return handler

        return add


def parts_of(plugin: Plugin) -> Parts:
    """Not a method, which would be part of the public surface."""
    return plugin._parts
