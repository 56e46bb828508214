"""Whether the store has the companion module, and whether the two sides fit; and what it says of routes."""

from pydantic import BaseModel, ConfigDict

from server import __version__

MODULE = "Storehand_Companion"
PREFIX = "storehand/"  # of its routes, below /V1/
PROTOCOL = 1  # the one that we speak


class Companion(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: str
    oldest_protocol: int
    newest_protocol: int


class Service(BaseModel):
    """What stands behind a REST route."""

    model_config = ConfigDict(frozen=True)

    interface: str
    method: str
    resources: list[str]


def why_unusable(companion: Companion | None) -> str | None:
    if companion is None:
        return f"the store lacks the companion module, {MODULE}"
    both = f"the store has {MODULE} {companion.version}, which is too {{}} for Storehand {__version__}"
    if companion.newest_protocol < PROTOCOL:
        return both.format("old") + ": install the one that `storehand companion export` writes"
    if companion.oldest_protocol > PROTOCOL:
        return both.format("new") + ": upgrade Storehand"
    return None
