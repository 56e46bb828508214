"""Reads a form that carries files. They stay in memory, and never touch the disk."""

from typing import Any

from python_multipart import FormParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from server.console.page import Fields, Upload
from workers.messages import Refusal, Request

MULTIPART = "multipart/form-data"

_ROOM_FOR_FIELDS = 16 * 1024
_MOST_PARTS = 20
_DAMAGED = "The upload arrived damaged. Reload its page and try again."


async def multipart_fields(request: Request, most_megabytes: int) -> Fields:
    limit = most_megabytes * 1024 * 1024 + _ROOM_FOR_FIELDS
    try:
        body = await request.body(limit)
    except Refusal as refusal:
        if refusal.status == 413:
            raise Refusal(413, f"A file may be {most_megabytes} MB at most.") from None
        raise
    boundary = parse_options_header(request.headers["content-type"])[1].get(b"boundary")
    if not boundary or body.count(b"--" + boundary) > _MOST_PARTS:
        raise Refusal(400, _DAMAGED)
    pairs: list[tuple[str, str]] = []
    uploads: list[Upload] = []

    def on_field(field: Any) -> None:
        pairs.append((_text(field.field_name), _text(field.value)))

    def on_file(file: Any) -> None:
        if file.file_name:  # a form with no file chosen still sends the part
            uploads.append(Upload(_text(file.file_name), file.file_object.getvalue()))

    try:
        parser = FormParser(
            MULTIPART, on_field, on_file, boundary=boundary, config={"MAX_MEMORY_FILE_SIZE": limit}
        )
        parser.write(body)
        parser.finalize()
    except FormParserError:
        raise Refusal(400, _DAMAGED) from None
    return Fields(pairs, uploads)


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace").replace("\0", "")
