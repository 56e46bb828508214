"""The filters that the History and the audit log have in common."""

from typing import TypeVar

from server.console.page import Visit
from server.tools.kit.args import Args, parse_args

A = TypeVar("A", bound=Args)


def chosen(visit: Visit, search: type[A]) -> A:
    """The query as a search tool's arguments, which the fields are named after. Raises `ToolError`."""
    names = search.model_fields.keys() - {"cursor", "page_size"}
    typed = {name: visit.fields.one(name).strip() for name in names}
    return parse_args(search, {name: text for name, text in typed.items() if text}, sees_people=True)
