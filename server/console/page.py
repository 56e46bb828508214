"""What a page is made of, and what it is given."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, get_args
from urllib.parse import urlencode, urlsplit
from uuid import UUID

import oauth
from server import audit
from server.access.admins import Admin
from server.access.policy import Policy
from server.changes.switch import Stop
from server.console import rendering
from server.console.cookie import Cookie
from server.db.connection import Connection
from server.runtime import Links, Runtime
from workers.messages import Refusal, Request, Response

View: TypeAlias = Callable[["Visit"], Awaitable[Response]]
Section: TypeAlias = Literal["Store", "Assistants", "Permissions", "Server"]  # in the menu's order


@dataclass(frozen=True, kw_only=True)
class Page:
    """Its views run only for a signed-in admin who holds the right, and `post` only for our own form."""

    path: str
    right: str | None  # None: every admin
    menu: str | None = None
    section: Section = "Store"
    get: View | None = None
    post: View | None = None
    upload_megabytes: int = 0  # the largest file that its form may carry

    def admits(self, admin: Admin) -> bool:
        return self.right is None or admin.role.holds(self.right)


class Upload(NamedTuple):
    name: str
    content: bytes


@dataclass(frozen=True)
class Fields:
    """The query of a GET, or the form of a POST."""

    pairs: Sequence[tuple[str, str]]
    uploads: Sequence[Upload] = ()

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.pairs if key == name]

    def one(self, name: str) -> str:
        """Empty if it is absent."""
        first, *others = self.all(name) or [""]
        if others:
            raise Refusal(400, f"The field {name} was sent twice. Reload the page and try again.")
        return first

    def uuid(self, name: str) -> UUID:
        try:
            return UUID(self.one(name))
        except ValueError:
            raise Refusal(400, f"The field {name} is not an id. Reload the page and try again.") from None


@dataclass(frozen=True, kw_only=True)
class Visit:
    """One request of a signed-in admin."""

    request: Request
    links: Links
    db: Connection
    cookie: Cookie
    admin: Admin
    menu: Sequence[Page]
    fields: Fields
    stop: Stop | None  # of all writes, which every page shows
    policy: Policy

    @property
    def runtime(self) -> Runtime:
        return self.links.runtime

    @property
    def address(self) -> str:
        return self.request.client_address

    @property
    def store(self) -> str:
        """Shown on every page, since an agency has several consoles open."""
        return urlsplit(self.runtime.store.url).netloc

    @property
    def sections(self) -> dict[Section, list[Page]]:
        grouped = {name: [page for page in self.menu if page.section == name] for name in get_args(Section)}
        return {name: pages for name, pages in grouped.items() if pages}

    def may_open(self, path: str) -> bool:
        return any(page.path == path for page in self.menu)

    def is_under(self, page: Page) -> bool:
        return f"{self.request.path}/".startswith(f"{page.path}/")

    def render(self, template: str, status: int = 200, /, **values: Any) -> Response:
        return rendering.render(template, status, visit=self, csrf=self.cookie.csrf, **values)

    async def audit(self, event: str, **detail: object) -> None:
        await audit.record(self.db, oauth.Event(event, self.admin.id, address=self.address, detail=detail))


def redirect(path: str, **query: object) -> Response:
    return Response.see_other(f"{path}?{urlencode(query)}" if query else path)
