"""A change, laid out for a terminal."""

from collections.abc import Iterator, Mapping, Sequence

import orjson
from pydantic import JsonValue

from server.changes.outcome import Outcome, ShownChange, ShownRow
from server.cli.output import print_table


def print_sections(sections: Mapping[str, Sequence[str]]) -> None:
    print_table(
        ("", ""),
        (
            ("" if index else label, printable(line))
            for label, lines in sections.items()
            for index, line in enumerate(lines)
        ),
    )


def batch_sections(outcome: Outcome) -> dict[str, list[str]]:
    if (batch := outcome.batch) is None:
        return {}
    rows = [row for row in outcome.rows or () if row.changes]
    others = f"{batch.already_as_asked:,} already as asked, {batch.rejected:,} rejected"
    return {
        "Rows": [f"{outcome.row_count:,} to change, {others}"],
        "Fields": [f"{name}: {count:,}" for name, count in batch.rows_by_field.items()],
        "Largest moves": [*map(row_line, batch.largest_moves or ())],
        f"First {len(rows)}": [*map(row_line, rows)],
        "Rejected": outcome.rejected_rows or [],
        "Takes": [f"about {batch.expected_seconds:,} s"],
        "All rows": [batch.all_rows_at] if batch.all_rows_at else [],
    }


def row_line(row: ShownRow) -> str:
    return f"{row.row}: {'; '.join(differences(row.changes or [])) or row.status}"


def differences(changes: list[ShownChange]) -> Iterator[str]:
    for each in changes:
        estimate = " (estimate)" if each.estimate else ""
        yield f"{each.field}: {_value(each.before)} -> {_value(each.after)}{estimate}"


def _value(value: JsonValue) -> str:
    return "none" if value is None else orjson.dumps(value).decode()


def printable(text: str) -> str:
    """The words come from an assistant or the store, and must not steer their judge's terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
