from playwright.async_api import expect

from server.access.caller import OPERATOR
from server.files import storage
from server.files.file import MOST_BYTES
from tests.server.console.harness import PASSWORD, Screen, events
from tests.support.browser import new_context, sign_in

PAGE = b"<script>alert(1)</script>\r\n\x00\xff"


async def upload(visitor, name, content, origin=None, **fields):
    hidden = (await visitor.open("/files")).hidden
    headers = {"Origin": origin or str(visitor.http.base_url).rstrip("/")}
    files = {"file": (name, content, "text/html")}
    return Screen(await visitor.http.post("/files", data=hidden | fields, files=files, headers=headers))


def ids(screen):
    return [button.attributes["value"] for button in screen.all(name="delete")]


async def test_a_file_is_its_admins_and_downloads_only_as_an_attachment(db, owner, add_admin, signed_in):
    screen = await upload(owner, "C:\\Users\\me\\<b>März.html", PAGE)
    [file_id] = ids(screen)
    assert f"To use “<b>März.html”, give your assistant this id: {file_id}" in screen.text()

    download = await owner.http.get("/files", params={"download": file_id})
    assert (download.content, download.headers["content-type"]) == (PAGE, "application/octet-stream")
    assert download.headers["content-disposition"] == "attachment; filename*=UTF-8''%3Cb%3EM%C3%A4rz.html"
    assert download.headers["content-security-policy"].startswith("sandbox")
    assert download.headers["x-content-type-options"] == "nosniff"

    operators = await storage.save(db, str(OPERATOR), "orders.csv", b"order", "search")
    bob = await signed_in(await add_admin("bob"))
    assert ids(await bob.open("/files")) == []
    assert (await bob.post("/files", delete=file_id)).status == 404
    assert (await bob.open("/files", download=file_id)).status == 404

    assert ids(await owner.post("/files", delete=file_id)) == [operators]
    for event in ("file_uploaded", "file_downloaded", "file_deleted"):
        assert [(row["admin"], row["detail"]["file_id"]) for row in await events(db, event)] == [
            ("alice", file_id)
        ]


async def test_uploads_that_are_refused(server, db, owner):
    for screen, status, words in (
        (await upload(owner, "a.csv", b"x", csrf="stale"), 403, "out of date"),
        (await upload(owner, "a.csv", b"x", origin=server.url), 403, "own address"),
        (await upload(owner, "a.csv", b""), 400, "a.csv is empty"),
        (await upload(owner, "", b""), 400, "Choose one file"),
        (await upload(owner, "a.csv", bytes(MOST_BYTES + 1)), 400, "larger than 16 MB"),
        (await upload(owner, "a.csv", bytes(MOST_BYTES + 20_000)), 413, "16 MB at most"),
        (await owner.post("/files", {"Content-Type": "multipart/form-data; boundary=x"}), 400, "damaged"),
    ):
        assert (screen.status, words in screen.text("error")) == (status, True), words
    assert await db.fetchval("SELECT count(*) FROM files") == 0


async def test_upload_copy_download_and_delete_in_chromium(server, alice, browser, tmp_path):
    context = await new_context(browser, permissions=["clipboard-read", "clipboard-write"])
    page, path = await context.new_page(), tmp_path / "Preise März.csv"
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await page.get_by_role("link", name="Files").click()
    chooser = page.get_by_label("A CSV or XLSX file")

    path.write_bytes(bytes(MOST_BYTES + 1))
    await chooser.set_input_files(path)
    await expect(chooser).to_have_js_property("validationMessage", "A file may be 16 MB at most.")
    await chooser.set_input_files([])
    path.write_bytes(PAGE)
    await chooser.set_input_files(path)
    await page.get_by_role("button", name="Upload").click()

    notice = page.get_by_role("status")
    await notice.get_by_role("button", name="Copy").click()
    await expect(notice.get_by_role("button")).to_have_text("Copied")
    await expect(notice.locator("code")).to_have_text(await page.evaluate("navigator.clipboard.readText()"))
    async with page.expect_download() as started:
        await page.get_by_role("link", name=path.name).click()
    download = await started.value
    assert (download.suggested_filename, (await download.path()).read_bytes()) == (path.name, PAGE)

    await page.get_by_role("button", name="Delete…").click()
    await page.get_by_role("button", name="Delete", exact=True).click()
    await expect(page.get_by_role("heading", name="No files")).to_be_visible()
