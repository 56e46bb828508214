"""Past these a layout is refused, whether it is read or written."""

from server.errors import ToolError

MOST_CHARACTERS = 2_000_000
MOST_NODES = 1_000
MOST_LEVELS = 20
MOST_OPEN_ELEMENTS = 250  # libxml, through which Magento's storefront passes the page, stops at 256
MOST_DECLARATIONS = 200


def check_size(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise _past(f"{MOST_CHARACTERS:,} characters")


def check_nodes(count: int, level: int) -> None:
    if count > MOST_NODES:
        raise _past(f"{MOST_NODES:,} nodes")
    if level > MOST_LEVELS:
        raise _past(f"{MOST_LEVELS} levels of nodes")


def check_open_elements(count: int) -> None:
    if count > MOST_OPEN_ELEMENTS:
        raise _past(f"{MOST_OPEN_ELEMENTS} HTML elements inside each other")


def check_declarations(count: int) -> None:
    if count > MOST_DECLARATIONS:
        raise _past(f"{MOST_DECLARATIONS} style declarations for one element")


def _past(limit: str) -> ToolError:
    return ToolError(f"The layout is past the limit of {limit}. Simplify it, or move a part into a block.")
