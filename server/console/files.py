"""The Files page: what an admin uploads for a tool to read, and the searches that their assistants save."""

from datetime import timedelta
from urllib.parse import quote

from server.access.caller import OPERATOR
from server.access.roles import EVERYTHING
from server.console.page import Page, Visit, redirect
from server.errors import ToolError
from server.files import storage
from server.files.file import MOST_BYTES, MOST_MEGABYTES
from workers.messages import Refusal, Response

_GONE = "That file has been deleted, or is not yours."


async def _get(visit: Visit) -> Response:
    return await (_download if visit.fields.one("download") else _show)(visit)


async def _post(visit: Visit) -> Response:
    return await (_delete if visit.fields.one("delete") else _upload)(visit)


async def _show(visit: Visit, error: str | None = None) -> Response:
    files = await storage.entries(visit.db, _owners(visit))
    return visit.render(
        "files.html",
        400 if error else 200,
        files=files,
        uploaded=next((each for each in files if each.id == visit.fields.one("uploaded")), None),
        done=visit.fields.one("done"),
        error=error,
        kept_for=timedelta(days=visit.runtime.settings.file_retention_days),
        most_bytes=MOST_BYTES,
        most_megabytes=MOST_MEGABYTES,
    )


async def _upload(visit: Visit) -> Response:
    if len(visit.fields.uploads) != 1:
        return await _show(visit, "Choose one file to upload.")
    [(name, content)] = visit.fields.uploads
    try:
        file_id = await storage.save(visit.db, visit.admin.id, name, content, "upload")
    except ToolError as error:
        return await _show(visit, str(error))
    await visit.audit("file_uploaded", file_id=file_id, bytes=len(content))
    return redirect(PAGE.path, uploaded=file_id)


async def _download(visit: Visit) -> Response:
    file_id = visit.fields.one("download")
    file = await storage.find(visit.db, _owners(visit), file_id)
    if file is None:
        raise Refusal(404, _GONE)
    await visit.audit("file_downloaded", file_id=file_id)
    # Whatever it holds, a browser must only save it: as a page, it would share the console's origin.
    headers = [
        ("Content-Type", "application/octet-stream"),
        ("Content-Disposition", f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"),
        ("Content-Security-Policy", "sandbox allow-downloads"),
    ]
    return Response(200, file.content, headers)


async def _delete(visit: Visit) -> Response:
    file_id = visit.fields.one("delete")
    if not await storage.delete(visit.db, _owners(visit), file_id):
        raise Refusal(404, _GONE)
    await visit.audit("file_deleted", file_id=file_id)
    return redirect(PAGE.path, done="deleted")


def _owners(visit: Visit) -> list[str]:
    """The operator of the command line cannot sign in, so those with the same rights see its files."""
    return [visit.admin.id, *([str(OPERATOR)] if visit.admin.role.holds(EVERYTHING) else [])]


PAGE = Page(path="/files", menu="Files", right=None, get=_get, post=_post, upload_megabytes=MOST_MEGABYTES)
