"""What the forms that change permissions have in common."""

from server.access.admins import Author
from server.access.delegation import Overreach
from server.console.page import Visit
from server.errors import OperatorError


def author(visit: Visit) -> Author:
    return Author(visit.admin.id, visit.address)


def new_password(visit: Visit) -> str:
    password = visit.fields.one("new_password")
    if password != visit.fields.one("new_password_again"):
        raise OperatorError("The two new passwords differ. Type them again.")
    return password


async def status_of(visit: Visit, error: OperatorError) -> int:
    """An attempt at more than the admin may do goes to the audit log; a slip of the hand does not."""
    if not isinstance(error, Overreach):
        return 400
    await visit.audit("console_refused", path=visit.request.path, reason=str(error)[:500])
    return 403
