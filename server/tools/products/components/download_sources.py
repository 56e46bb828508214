"""Where a download or a sample comes from: a file in the store, or a URL that the store fetches."""

import hashlib
from collections.abc import Iterable
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from server.errors import ToolError
from server.magento.paging import Record
from server.tools.kit.args import Args, FileId, Text, WithFiles
from server.tools.products.components.uploads import Base64, file_name, same_content, upload_from

Slot = Literal["link", "sample"]  # the prefix of Magento's fields

# Magento's general/file/protected_extensions.
_REFUSED = """
    php php3 php4 php5 php7 phtml phpt pht phar htaccess jsp pl py asp aspx sh cgi
    htm html shtml xhtml svg svgz xml
"""


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or len(url.split()) > 1:
        raise ValueError("give a whole address that begins with https://")
    return url


class Source(Args):
    file_id: FileId | None = None
    base64: Base64 | None = None
    name: Text | None = None
    """The file's name, with its extension."""
    url: (
        Annotated[
            Text,
            AfterValidator(_web_address),
            Field(description="On one of the store's downloadable_domains."),
        ]
        | None
    ) = None


async def source_fields(args: WithFiles, source: Source | None, slot: Slot, old: Record | None) -> Record:
    """Magento's fields for this source; none if there is no source, or the record has that file already."""
    if source is None or not (source.file_id or source.base64 or source.url or source.name):
        return {}
    if source.url:
        if source.file_id or source.base64 or source.name:
            raise ToolError("Give either a url or a file, not both.")
        return {f"{slot}_type": "url", f"{slot}_url": source.url}
    upload = await upload_from(args, source.file_id, source.base64, source.name)
    if not upload.extension:
        raise ToolError("The file needs a name with an extension, such as guide.pdf.")
    if upload.extension.rpartition(".")[2] in _REFUSED.split():
        raise ToolError(f"Magento stores no {upload.extension} files. Put it in a ZIP archive.")
    name = upload.stored_name(upload.extension, slot)
    if old and described(old, slot) == name:
        return {}
    content = {"file_data": upload.base64, "name": name}
    return {f"{slot}_type": "file", f"{slot}_file": name, f"{slot}_file_content": content}


def described(record: Record, slot: Slot) -> str | None:
    """Never the address, which may be all that it takes to get what the store sells."""
    if record.get(f"{slot}_type") == "url":
        url = record.get(f"{slot}_url") or ""
        return f"a URL on {urlsplit(url).hostname} (digest {hashlib.sha256(url.encode()).hexdigest()[:8]})"
    return file_name(record.get(f"{slot}_file") or "") if record.get(f"{slot}_type") else None


def check_not_given_away(links: Iterable[Record], samples: Iterable[Record]) -> None:
    sold = [each for link in links if (each := described(link, "link"))]
    for sample in filter(None, (described(each, "sample") for each in samples)):
        if any(sample == each or same_content(sample, each) for each in sold):
            raise ToolError(
                "Anyone can download a sample, and that is the very file being sold. Use an excerpt."
            )
