"""`save_as_csv`: follows a search's cursor, and stores the rows as the caller would have seen them."""

from datetime import UTC, datetime
from time import monotonic
from typing import Any

from server.audit import calls as audited
from server.files import storage
from server.files.exports import Table
from server.files.file import MOST_BYTES
from server.session import Session
from server.tools.kit.pages import LARGEST_PAGE, Page, PageArgs, SavedSearch
from server.tools.kit.results import Result, shown
from server.tools.kit.tool import ReadTool, Tool

# It stops at the end of the page that reaches one of these, and gives the cursor for a further file.
MOST_ROWS = 10_000
_MOST_SECONDS = 35
_MOST_BYTES = MOST_BYTES // 2


async def save_search(session: Session, tool: ReadTool, args: PageArgs) -> Result:
    table, store, deadline = Table(), await session.store(), monotonic() + _MOST_SECONDS
    args, first_row = args.model_copy(update={"page_size": LARGEST_PAGE}), args.offset + 1
    while True:
        with session.reading():
            page = await tool.read(store, args)
        assert isinstance(page, Page)
        await audited.read(session, tool, page)
        for item, visible in zip(page.items, shown(page, session.mask())["items"], strict=True):
            table.add(item, visible)
        full = len(table) >= MOST_ROWS or table.size >= _MOST_BYTES or monotonic() >= deadline
        if full or not page.next_cursor:
            break
        args = args.model_copy(update={"cursor": page.next_cursor})
    result: dict[str, Any] = dict(page) | {"items": []}
    if table:
        part = f"-from-row-{first_row}" if page.next_cursor or first_row > 1 else ""
        file = result["file"] = await save_table(session, tool, table, part)
        if page.next_cursor:
            file.note += " There are more rows: repeat the call with next_cursor for a further file."
    return tool.result.model_construct(**result)


async def save_table(session: Session, tool: Tool, table: Table, part: str = "") -> SavedSearch:
    now = datetime.now(UTC).astimezone(session.runtime.model.zone())
    name = f"{tool.name.removeprefix('search_')}-{now:%Y-%m-%d-%H%M}{part}.csv"
    personal = tool.shows_people and session.caller.sees_people
    file_id = await storage.save(
        await session.db(), session.caller.admin_id, name, table.csv(), "search", personal=personal
    )
    once = "" if await session.has_daemon() else ", once `storehand serve` is running"
    note = f"{session.caller.admin} can download it on the console's Files page{once}."
    return SavedSearch(file_id=file_id, name=name, rows=len(table), note=note)
