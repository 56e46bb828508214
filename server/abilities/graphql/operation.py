"""A call that has been checked against the schema, as plain data."""

from dataclasses import dataclass, field
from typing import Any

SELECTION = "selection"
LARGEST_PAGE = 100


@dataclass(slots=True)
class Selected:
    """What stands behind a key of the answer. An alias hides that, and masking goes by it."""

    name: str
    is_text: bool = False
    parts: dict[str, "Selected"] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Operation:
    document: str
    variables: dict[str, Any]
    selected: Selected
    types: frozenset[str]  # all that the selection enters, and their interfaces
