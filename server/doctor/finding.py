from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    FINE = "ok"
    NOTE = "note"  # it works, but not for every client, or not as well as it could
    FAULT = "FAULT"


@dataclass(frozen=True)
class Finding:
    state: State
    subject: str
    text: str


def fine(subject: str, text: str) -> Finding:
    return Finding(State.FINE, subject, text)


def note(subject: str, text: str) -> Finding:
    return Finding(State.NOTE, subject, text)


def fault(subject: str, text: str) -> Finding:
    return Finding(State.FAULT, subject, text)
