"""Questions for a person at a terminal. Without one, each answer is the next line of standard input."""

import getpass
import sys

import typer

from server.errors import OperatorError


def at_terminal() -> bool:
    return sys.stdin.isatty()


def ask(question: str, default: str = "", *, hidden: bool = False) -> str:
    """An empty answer, or the end of piped input, gives the default."""
    if not at_terminal():
        return _next_line().strip() or default
    shown = f" [{'unchanged' if hidden else default}]" if default else ""
    return _typed(f"{question}{shown}: ", hidden=hidden).strip() or default


def confirm(question: str, *, default: bool = False) -> bool:
    answer = ask(f"{question} [{'Y/n' if default else 'y/N'}]").lower()
    return answer in ("y", "yes") if answer else default


def new_password(*, from_stdin: bool) -> str:
    if from_stdin and not at_terminal():
        return _next_line().rstrip("\r\n")
    if not at_terminal():
        raise OperatorError("There is no terminal to ask on: pipe the password in, with --password-stdin.")
    password = _typed("Password: ", hidden=True)
    if password != _typed("Once more: ", hidden=True):
        raise OperatorError("The two passwords differ.")
    return password


def _next_line() -> str:
    try:
        return sys.stdin.buffer.readline().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise OperatorError("Standard input is not UTF-8 text.") from None


def _typed(prompt: str, *, hidden: bool) -> str:
    try:
        return getpass.getpass(prompt) if hidden else input(prompt)
    except EOFError:
        raise typer.Abort from None
