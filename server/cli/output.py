"""What the commands print. Names come from strangers, so nothing is ever read as markup."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson
from rich.console import Console
from rich.table import Table

_UNLIMITED = 10_000


def console(*, stderr: bool = False) -> Console:
    """Lines are wrapped only on a terminal, so that `grep` finds whole ones."""
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else _UNLIMITED
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def note(text: str, style: str | None = None) -> None:
    """On standard error, which leaves standard output to what a script would capture."""
    console(stderr=True).print(text, style=style, soft_wrap=True)


def print_json(value: Any) -> None:
    print(orjson.dumps(value, option=orjson.OPT_INDENT_2).decode())


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column is an id to copy, so it is never wrapped."""
    table = Table(box=None, pad_edge=False, show_header=any(headings))
    for position, heading in enumerate(headings):
        table.add_column(heading, no_wrap=position == 0, overflow="fold")
    for row in rows:
        table.add_row(*row)
    screen = console()
    with screen.capture() as rendered:
        screen.print(table)
    for line in rendered.get().splitlines():
        print(line.rstrip())


def moment(time: datetime | None) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if time else "never"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def command_line(*arguments: str) -> str:
    """One of our commands, spelled so that it runs when pasted into another shell."""
    if config := os.environ.get("STOREHAND_CONFIG"):
        arguments = ("--config", str(Path(config).absolute()), *arguments)
    script = Path(sys.argv[0]).absolute()
    if script.name != "storehand":
        return shlex.join([sys.executable, "-m", "server", *arguments])
    on_path = shutil.which("storehand")
    is_this = on_path and Path(on_path).resolve() == script.resolve()
    return shlex.join(["storehand" if is_this else os.fspath(script), *arguments])
