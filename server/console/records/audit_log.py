"""The audit log's page, and its export."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC
from urllib.parse import urlencode

from server.access.roles import READ_AUDIT_LOG
from server.audit import export, reading
from server.audit.reading import Filter, Position
from server.audit.tools import AuditSearch
from server.console.page import Page, Visit
from server.console.paging import link_with
from server.console.records import filters
from server.console.rendering import in_words
from server.errors import ToolError
from workers.messages import Refusal, Response

_PAGE_SIZE = 50


async def _show(visit: Visit) -> Response:
    db, start, error = visit.db, _start(visit), None
    try:
        wanted = _wanted(visit)
        found = await reading.entries(db, wanted, _PAGE_SIZE + 1, start=start)
        newer = (
            await reading.entries(db, wanted, _PAGE_SIZE + 2, start=start, backwards=True) if start else []
        )
    except ToolError as refusal:
        found, newer, error = [], [], str(refusal)
    above = [place for place in map(Position.of, newer) if place != start]
    links = {
        "Newest": start and link_with(visit, start=None),
        "Newer": above and link_with(visit, start=above[_PAGE_SIZE - 1] if len(above) > _PAGE_SIZE else None),
        "Older": len(found) > _PAGE_SIZE and link_with(visit, start=Position.of(found[-1])),
    }
    query = [(name, text) for name, text in visit.request.query if text and name in AuditSearch.model_fields]
    return visit.render(
        "audit.html",
        400 if error else 200,
        entries=found[:_PAGE_SIZE],
        links={label: link for label, link in links.items() if link},
        events=_with_families(await reading.event_names(db)),
        is_filtered=bool(query),
        exports={name: f"{EXPORT.path}?{urlencode([*query, ('format', name)])}" for name in export.FORMATS},
        most_entries=export.MOST_ENTRIES,
        most_megabytes=export.MOST_MEGABYTES,
        error=error,
    )


async def _export(visit: Visit) -> Response:
    suffix, start = visit.fields.one("format"), _start(visit)
    if suffix not in export.FORMATS:
        raise Refusal(400, f"Choose a format: {' or '.join(export.FORMATS)}.")
    try:
        wanted = _wanted(visit)
    except ToolError as error:
        raise Refusal(400, str(error)) from None
    part = await export.part_of(visit.db, wanted, export.FORMATS[suffix], start)
    # Nobody is handed a part who expects the whole.
    if (start or part.rest) and not visit.fields.one("part"):
        return visit.render(
            "audit_parts.html",
            part=part,
            download=link_with(visit, start=part.first, part=1),
            following=part.rest and link_with(visit, start=part.rest),
            is_first=start is None,
            most_entries=export.MOST_ENTRIES,
            most_megabytes=export.MOST_MEGABYTES,
        )
    narrowed = {name: str(value) for name, value in asdict(wanted).items() if value}
    await visit.audit("audit_exported", format=suffix, entries=part.entries, filters=narrowed)
    newest = f"-until-{part.first.at.astimezone(UTC):%Y-%m-%d-%H%M%S}" if part.first else ""
    headers = [
        ("Content-Type", export.FORMATS[suffix].media_type),
        ("Content-Disposition", f'attachment; filename="audit-log{newest}.{suffix}"'),
    ]
    return Response(200, part.content, headers)


def _with_families(events: Sequence[str]) -> list[tuple[str, str]]:
    """The filter's choices. A name that ends in `_` stands for all that begin with it."""
    families = Counter(name.partition("_")[0] + "_" for name in events)
    whole = [(name, f"{in_words(name)} (all)") for name, count in families.items() if count > 1]
    return sorted([*whole, *((name, in_words(name)) for name in events)])


def _wanted(visit: Visit) -> Filter:
    return filters.chosen(visit, AuditSearch).in_zone(visit.runtime.model.zone())


def _start(visit: Visit) -> Position | None:
    text = visit.fields.one("start")
    start = Position.parse(text)
    if text and start is None:
        raise Refusal(400, "That is no place in the audit log. Open it from the menu.")
    return start


PAGE = Page(path="/audit", menu="Audit log", right=READ_AUDIT_LOG, get=_show)
EXPORT = Page(path="/audit/export", right=READ_AUDIT_LOG, get=_export)
