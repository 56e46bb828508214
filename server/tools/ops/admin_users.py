"""The people who can sign in to Magento's admin panel. No tool changes them or their roles."""

from pydantic import StrictBool

from server.magento.criteria import Criteria
from server.magento.reader import StoreReader
from server.magento.routes.companion import ops
from server.privacy import Email, Name
from server.tools.kit.args import PersonalSearch, matching, where_named
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.people import full_name

tools = Toolset("ops")


class AdminSearch(PageArgs):
    name: PersonalSearch | None = None
    """A first, last or user name."""
    email: PersonalSearch | None = None
    active: StrictBool | None = None


class AdminUser(Result):
    id: int
    username: Name
    name: Name | None
    email: Email | None
    active: bool
    role: str | None
    last_login_at: str | None


@tools.read("Search admin users", right=ops.USERS_RIGHT, routes=[ops.ADMIN_USERS], shows_people=True)
async def search_admin_users(store: StoreReader, args: AdminSearch) -> Page[AdminUser]:
    """Find the staff accounts of Magento's admin panel, with each one's role and last login."""
    criteria = Criteria().where("is_active", args.active).sorted_by("user_id")
    if args.name:
        criteria = where_named(criteria, args.name, "firstname", "lastname", "username")
    if args.email:
        criteria = criteria.where_any([matching("email", args.email)])
    found = await store.search(ops.ADMIN_USERS, criteria, args.page_size, args.offset)
    users = [
        AdminUser(
            id=each["user_id"],
            username=each["username"],
            name=full_name(each),
            email=each.get("email"),
            active=each["is_active"],
            role=each.get("role"),
            last_login_at=local_time(each.get("logdate"), store.model.zone()),
        )
        for each in found.items
    ]
    return Page[AdminUser].of(args, users, found.total)
