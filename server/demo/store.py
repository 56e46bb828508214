"""The store's front door: it logs a request, applies any fault, and hands the rest to the REST API."""

import asyncio
import secrets
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from datetime import UTC, date, datetime
from typing import Any, Literal
from urllib.parse import parse_qsl, urlsplit

import orjson

from server.demo import subjects
from server.demo.companion import identity
from server.demo.companion import install as install_companion
from server.demo.faults import Fault, FaultRule, SeenRequest
from server.demo.rest.api import answer
from server.demo.rest.auth import Doorkeeper, Keys
from server.demo.rest.settings import Dialect, InputLimits, Settings
from server.demo.seed import invent_shop, returns
from server.demo.seed.filler import add_filler
from server.demo.shop import Row
from workers import Hangup
from workers.messages import Request, Response

MAX_BODY_BYTES = 16 * 1024 * 1024
LOGGED_REQUESTS = 5000
_NOT_DATA = ("now", "last_ids", "gateway_trouble")
MAINTENANCE_PAGE = (
    "<!doctype html>\n<html><head><title>Error 503: Service Unavailable</title></head>\n"
    "<body><h1>Service Temporarily Unavailable</h1>"
    "<p>The shop is closed for maintenance downtime.</p></body></html>\n"
)


class DemoStore:
    """One shop. `handle` runs on one event loop; every other method may be called from any thread."""

    def __init__(
        self,
        base_url: str,
        *,
        today: date | None = None,
        orders: int = 1000,
        extra_products: int = 0,
        multi_source: bool = True,
        companion: bool = False,
        rma: Literal["MageOS_RMA", "Magenx_Rma"] | None = None,
        dialect: Dialect = "2.4.6",
        input_limits: InputLimits | None = None,
    ) -> None:
        self.base_url = base_url.rstrip("/")
        self.dialect = dialect
        self.input_limits = input_limits
        self.maintenance = False
        self.clock_offset = 0.0  # seconds that the store's clock is ahead
        self.sees_port = True  # False: the web server drops the port from the Host that it gives PHP
        self.bearer_token = secrets.token_urlsafe(48)
        self.requests: deque[SeenRequest] = deque(maxlen=LOGGED_REQUESTS)

        real_today = datetime.now(UTC).date()
        self._calendar_shift = (today or real_today) - real_today
        self.shop = invent_shop(today or real_today, orders=orders, multi_source=multi_source)
        add_filler(self.shop, extra_products)
        if rma:
            returns.add_to(self.shop, rma)
        if companion:
            install_companion(self.shop)

        self._doorkeeper = Doorkeeper()
        self._lock = threading.RLock()
        self._rules: list[FaultRule] = []
        self._late: list[SeenRequest] = []
        self._released: Future[None] = Future()

    @property
    def outbox(self) -> list[Row]:
        """The e-mails that the store has sent."""
        return self.shop.outbox

    @property
    def gateway(self) -> list[Row]:
        """The calls that the payment gateway has carried out."""
        return self.shop.gateway

    def trouble_gateway(self, *troubles: Literal["decline", "fail_save"]) -> None:
        """What the gateway's next calls meet. With "fail_save" the money moves, but nothing is saved."""
        self.shop.gateway_trouble += troubles

    def add_integration(self, resources: Iterable[str]) -> Keys:
        """The keys of a new integration that holds these ACL resources, and the one that comes with any."""
        held = frozenset(resources)
        return self._doorkeeper.add_integration(held and held | {"Magento_Backend::admin"})

    def add_account(self, name: str, resources: Iterable[str], kind: str = "admin") -> Row:
        """A new admin or integration in a role of its own. To change or bar it, edit the row."""
        with self._lock:
            return identity.add_account(self.shop, kind, name, resources)

    def sign_in_assertion(self, account: Row, console_url: str) -> str:
        """What the entry in the admin menu would post to the console."""
        with self._lock:
            return identity.issue_assertion(self._settings(), account, console_url)

    def fingerprint(self) -> bytes:
        """All the shop's data, sent e-mails and gateway calls included."""
        with self._lock:
            tables = {name: table for name, table in vars(self.shop).items() if name not in _NOT_DATA}
            return orjson.dumps(tables, default=str, option=orjson.OPT_NON_STR_KEYS)

    def state(self) -> dict[str, Any]:
        """A copy of the same as plain data, by table, so that a failed comparison shows what differs."""
        tables: dict[str, Any] = orjson.loads(self.fingerprint())
        return tables

    def inject(
        self, fault: Fault, when: Callable[[SeenRequest], object] = bool, times: int | None = 1
    ) -> None:
        """Applies `fault` to the next `times` requests that `when` accepts; to all of them for None."""
        with self._lock:
            self._rules.append(FaultRule(fault, when, times))

    def clear_faults(self) -> None:
        with self._lock:
            self._rules.clear()
        self.release()

    def release(self) -> None:
        """Lets every hanging request go on."""
        with self._lock:
            released, self._released = self._released, Future()
        released.set_result(None)

    def commit_late(self) -> int:
        """Does the work of the requests that a fault put off, and says how many there were."""
        with self._lock:
            late, self._late = self._late, []
            for request in late:
                self._serve(request)
        return len(late)

    async def handle(self, request: Request) -> Response:
        seen = SeenRequest(
            method=request.method,
            path=request.path,
            query_string=request.query_string,
            query=dict(parse_qsl(request.query_string, keep_blank_values=True)),
            headers=request.headers,
            body=await request.body(MAX_BODY_BYTES),
        )
        # Whoever sees the request in the log can count on `release` to reach it.
        with self._lock:
            self.requests.append(seen)
            fault, released = self._take_fault(seen), self._released
        if fault is None:
            return self._serve(seen)
        await asyncio.sleep(fault.delay)
        if fault.hang:
            await asyncio.shield(asyncio.wrap_future(released))
        if fault.answer is None and not fault.drop:
            return self._serve(seen)
        self._commit_unanswered(seen, fault)
        if fault.answer is None:
            raise Hangup
        return fault.answer

    def _take_fault(self, request: SeenRequest) -> Fault | None:
        rule = next((rule for rule in self._rules if rule.times != 0 and rule.applies(request)), None)
        if rule and rule.times:
            rule.times -= 1
        return rule.fault if rule else None

    def _commit_unanswered(self, request: SeenRequest, fault: Fault) -> None:
        if fault.commit == "first":
            self._serve(request)
        elif fault.commit == "later" and fault.commit_after is not None:
            asyncio.get_running_loop().call_later(fault.commit_after, self._serve, request)
        elif fault.commit == "later":
            with self._lock:
                self._late.append(request)

    def _settings(self) -> Settings:
        return Settings(
            base_url=self.base_url,
            dialect=self.dialect,
            input_limits=self.input_limits,
            clock=time.time() + self.clock_offset,
            sees_port=self.sees_port,
            bearer_token=self.bearer_token,
        )

    def _serve(self, request: SeenRequest) -> Response:
        if self.maintenance:
            return Response.html(MAINTENANCE_PAGE, 503)
        settings = self._settings()
        with self._lock:
            now = datetime.fromtimestamp(settings.clock, UTC) + self._calendar_shift
            self.shop.now = f"{now:%Y-%m-%d %H:%M:%S}"
            if request.path == f"{urlsplit(self.base_url).path}/graphql":
                # Here, since the master of `storehand demo` imports this package, and graphql-core is large.
                from server.demo import storefront

                return storefront.answer(request, self.shop)
            return answer(request, subjects.ROUTES, self.shop, self._doorkeeper, settings)
