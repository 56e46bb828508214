"""One caller's use of one process: what they may do, what they may see, and their turn at the store."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any

import anyio

from server import audit
from server.access.agent import Agent
from server.access.caller import Caller
from server.access.decision import Access, why_confirmed
from server.access.narrowing import WHOLE, Narrowing
from server.db.connection import Connection
from server.db.presence import keeper_is_present
from server.errors import ToolError
from server.files import storage
from server.files.file import StoredFile
from server.magento.errors import NoAnswer
from server.magento.reader import StoreReader
from server.magento.request import StoreRequest
from server.privacy import Mask
from server.runtime import Links
from server.tools.kit.args import Args, parse_args
from server.tools.kit.tool import Tool
from workers import NoSlot

_READ_SECONDS = 50  # clients give up after about a minute


class UnknownTool(ToolError):
    """A withheld tool answers exactly like one that does not exist."""

    def __init__(self, name: str, hint: str = "") -> None:
        super().__init__(
            f"Unknown tool: {name[:64]}. It does not exist, or is not offered to this connection; an admin "
            f"chooses what is when pairing it. {hint}".strip()
        )


class Forbidden(ToolError):
    """The tool is permitted, but not with these arguments."""


class Busy(ToolError):
    def __init__(self) -> None:
        super().__init__(
            "The store is busy with other requests. Nothing was done: try again in a few seconds."
        )


class Session:
    def __init__(
        self, links: Links, caller: Caller, narrowing: Narrowing = WHOLE, address: str | None = None
    ) -> None:
        self.links = links
        self.runtime = links.runtime
        self.caller = caller
        self.address = address
        settings = self.runtime.settings
        self.access = Access(
            caller, self.runtime.model, settings.allow_writes, narrowing, settings.enabled_areas
        )
        self.agent = Agent(links.client, self.runtime.model, caller)
        # The user's answers by plan id, where the client can put questions to its user.
        self.consents: Mapping[str, bool] | None = None
        self.waits_for_jobs = True  # a command that runs its own job follows it instead
        self.is_person = False  # an admin at work, whom nobody need ask before a read
        self._turn: ExitStack | None = None
        self._has_slot = self._is_waiting = False

    async def db(self) -> Connection:
        return await self.links.database.connection()

    async def has_daemon(self) -> bool:
        """Whether there is a console to send people to, and a keeper that will be there later."""
        return not self.runtime.standalone or await keeper_is_present(await self.db())

    async def audit(self, event: str, **detail: Any) -> None:
        await audit.record_for(await self.db(), self.caller, self.address, event, **detail)

    def mask(self) -> Mask | None:
        return None if self.caller.sees_people else self.full_mask()

    def full_mask(self) -> Mask:
        return Mask(self.runtime.keyring.key_for("pseudonyms"))

    async def permitted(self, name: str) -> Tool:
        if reason := self.why_withheld(name):
            # In place of a name, a caller may send any words.
            asked = self.full_mask().text(name[:255])[:64].replace("\0", "")
            await self.audit("call_refused", tool=asked, reason=reason)
            raise UnknownTool(name)
        return self.runtime.abilities[name]

    async def arguments(self, model: type[Args], given: Mapping[str, Any], *, undoing: bool = False) -> Args:
        args = parse_args(
            model,
            given,
            sees_people=self.caller.sees_people,
            undoing=undoing,
            may_use=self._may_use,
            open_file=self._open_file,
        )
        if lacking := sorted(right for right in args.further_rights() if not self.caller.role.holds(right)):
            raise Forbidden(f"These arguments need {', '.join(lacking)}, which the admin's role lacks.")
        return args

    def why_withheld(self, name: str) -> str | None:
        tool = self.runtime.abilities.get(name)
        return self.access.why_withheld(tool) if tool else "there is no such tool"

    def must_confirm(self, read: Tool) -> bool:
        return not self.is_person and why_confirmed(read, self.access.policy) is not None

    def reads_at_once(self, name: str) -> bool:
        """For resources and completion, which have no way to confirm."""
        return self._may_use(name) and not self.must_confirm(self.runtime.abilities[name])

    def _may_use(self, name: str) -> bool:
        return self.why_withheld(name) is None

    @cached_property
    def _opening(self) -> anyio.Lock:
        """A plan may ask for files together, and there is one connection."""
        return anyio.Lock()

    async def _open_file(self, file_id: str) -> StoredFile:
        async with self._opening:
            return await storage.open_for(await self.db(), self.caller, file_id)

    def reader(self) -> StoreReader:
        return StoreReader(self.send, self.agent.model, self._send_as_integration)

    async def store(self) -> StoreReader:
        reader = self.reader()
        if not reader.model.modules:
            await reader.boot()
        return reader

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A deadline for work that changes nothing, and so may be cut short."""
        with anyio.move_on_after(_READ_SECONDS) as scope:
            yield
        if scope.cancelled_caught:
            raise NoAnswer(
                f"The store took more than {_READ_SECONDS} s over this. Ask for less, or try again later."
            )

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Within this, the first request to the store takes one of the shared slots, or raises `Busy`."""
        with ExitStack() as self._turn:
            try:
                yield
            finally:
                self._turn, self._has_slot, self._is_waiting = None, False, False

    def take_slot(self) -> None:
        if self._turn and not self._has_slot:
            try:
                self._turn.enter_context(
                    self.runtime.store_slots.take(self.runtime.settings.store_concurrency)
                )
            except NoSlot:
                raise Busy from None
            self._has_slot = True

    def may_wait(self) -> bool:
        """For another change or a job. That holds a worker too, and some must stay free for sign-in."""
        if self._turn is None or self._is_waiting or self._has_slot:
            return True
        settings = self.runtime.settings
        left_over = settings.max_workers - settings.store_concurrency - settings.spare_workers
        with suppress(NoSlot):
            self._turn.enter_context(self.runtime.waiting_slots.take(left_over))
            self._is_waiting = True
            return True
        with suppress(Busy):
            self.take_slot()
        return self._has_slot

    async def send(self, request: StoreRequest) -> Any:
        self.take_slot()
        return await self.agent.send(request)

    async def _send_as_integration(self, request: StoreRequest) -> Any:
        self.take_slot()
        return await self.links.client.send(request)
