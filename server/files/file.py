"""A stored file, as a tool sees it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

MOST_MEGABYTES = 16
MOST_BYTES = MOST_MEGABYTES * 1024 * 1024


@dataclass(frozen=True, slots=True)
class StoredFile:
    name: str
    media_type: str  # going by the name, so check the content before you rely on it
    content: bytes = field(repr=False)
    origin: str = field(default="upload", compare=False)


OpenFile = Callable[[str], Awaitable[StoredFile]]
