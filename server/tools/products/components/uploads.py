"""A file's bytes, from base64 or from the console. A plan shows only its name, which carries a digest."""

import hashlib
import re
import unicodedata
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Annotated

from pydantic import Field

from server.errors import ToolError
from server.tools.kit.args import WithFiles

MOST_MEGABYTES = 4
_MOST_BYTES = MOST_MEGABYTES * 1024 * 1024
_LONGEST_STEM = 60  # Magento takes names of 90 characters
# Magento adds _1 to a name that is taken. With our digest in it, that is the same file.
_COPY_NUMBER = re.compile(r"(-[0-9a-f]{8}(?:\.tar)?)(?:_\d+)+(?=\.\w+$)")
_DIGEST = re.compile(r"-([0-9a-f]{8})(?:\.tar)?\.\w+$")

Base64 = Annotated[str, Field(min_length=1, description=f"The file's bytes, {MOST_MEGABYTES} MB at most.")]


@dataclass(frozen=True)
class Upload:
    name: str | None
    content: bytes = field(repr=False)

    @property
    def base64(self) -> str:
        return b64encode(self.content).decode()

    @property
    def extension(self) -> str:
        found = re.search(r"(\.tar)?\.[a-z0-9]{1,10}$", (self.name or "").lower())
        return found[0] if found else ""

    def stored_name(self, extension: str, otherwise: str) -> str:
        """A name that Magento leaves as it is, and by which a read-back knows the content."""
        given = PureWindowsPath(self.name or "").name.lower().removesuffix(self.extension)
        stem = _plain(given) or _plain(otherwise) or "file"
        return f"{stem}-{hashlib.sha256(self.content).hexdigest()[:8]}{extension}"


async def upload_from(args: WithFiles, file_id: str | None, encoded: str | None, name: str | None) -> Upload:
    if file_id and not encoded:
        stored = await args.file(file_id)
        if stored.origin == "search":
            raise ToolError(f"{stored.name} is a saved search, and those are never put into the store.")
        upload = Upload(name or stored.name, stored.content)
    elif encoded and not file_id:
        upload = Upload(name, _decoded(encoded))
    else:
        raise ToolError("Give the file in one way: as base64, or as the file_id of an upload in the console.")
    if len(upload.content) > _MOST_BYTES:
        raise ToolError(
            f"The file is larger than {MOST_MEGABYTES} MB. Shrink it, or use Magento's admin panel."
        )
    return upload


def file_name(path: str) -> str:
    return _COPY_NUMBER.sub(r"\1", path.rpartition("/")[2])


def same_content(path: str, other: str) -> bool:
    """Known only for the files that Storehand has named."""
    first, second = (_DIGEST.search(file_name(each)) for each in (path, other))
    return bool(first and second and first[1] == second[1])


def _decoded(text: str) -> bytes:
    if re.match(r"https?://", text, re.IGNORECASE):
        raise ToolError("Storehand fetches no URL. Upload the file in the console, and give its file_id.")
    try:
        content = b64decode("".join(re.sub(r"^data:[^,]{0,100};base64,", "", text).split()), validate=True)
    except ValueError:
        content = b""
    if not content:
        raise ToolError(
            "That is not valid base64. Upload the file in the console instead, and give its file_id."
        )
    return content


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return re.sub(r"[^a-z0-9]+", "-", letters).strip("-")[:_LONGEST_STEM].rstrip("-")
