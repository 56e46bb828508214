"""Retakes the README's pictures of the demo: `python -m scripts.screenshots`. It needs Chromium."""

import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2
from playwright.async_api import Page, async_playwright

from tests.server.console.harness import Applicant
from tests.support.browser import approve, enter_code, new_context, sign_in
from tests.support.mcp import Assistant

IMAGES = Path(__file__).parent.parent / "docs" / "images"
BROWSER = {"User-Agent": "Mozilla/5.0 Firefox/140.0"}
NEXT_WEEK = str(datetime.now(UTC).date() + timedelta(weeks=1))
CLEARANCE = {"sku": "PK-110", "price": "169.00", "special_price": "79.00", "special_to": NEXT_WEEK}


@contextmanager
def running_demo() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        ready = Path(folder, "ready.json")
        command = [sys.executable, "-m", "server", "demo", "--port", "0", "--ready-file", str(ready)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                while not ready.exists():
                    if process.poll() is not None:
                        sys.exit("The demo did not start.")
                    time.sleep(0.2)
                yield json.loads(ready.read_text())
            finally:
                process.terminate()


async def take(page: Page, name: str) -> None:
    await page.evaluate("document.activeElement.blur(); scrollTo(0, 0)")
    await page.mouse.move(0, 0)
    await page.screenshot(path=IMAGES / f"{name}.png")


async def tour(page: Page, http: httpx2.AsyncClient, demo: dict[str, str]) -> None:
    claude = await Applicant(http).begin()
    await sign_in(page, demo["console_url"], demo["admin"], demo["password"])
    await enter_code(page, claude.code)
    for area in ("Prices", "Products", "Stock"):
        await page.get_by_role("group", name="Making changes").get_by_label(area).check()
    await page.wait_for_selector("form[data-previews]:not([aria-busy])")
    await take(page, "review")

    await approve(page)
    assistant = Assistant(http, demo["mcp_url"], (await claude.tokens())["access_token"])
    waiting = await assistant.confirm(await assistant.preview("update_product", **CLEARANCE))
    await page.goto(f"{demo['console_url']}/approvals?id={waiting['change_id']}")
    await take(page, "approval")

    await page.goto(f"{demo['console_url']}/overview")
    while not await page.locator(".ranking li").count():  # until the orders are mirrored
        await page.wait_for_timeout(1000)
        await page.reload()
    await take(page, "home")


async def main(demo: dict[str, str]) -> None:
    server = demo["mcp_url"].removesuffix("/mcp")
    http = httpx2.AsyncClient(base_url=server, headers=BROWSER, timeout=90, trust_env=False)
    async with http, async_playwright() as playwright:
        program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        # Grey edges on the letters make smaller files.
        browser = await playwright.chromium.launch(executable_path=program, args=["--disable-lcd-text"])
        context = await new_context(browser, viewport={"width": 1280, "height": 774}, locale="en-US")
        await tour(await context.new_page(), http, demo)


if __name__ == "__main__":
    with running_demo() as running:
        asyncio.run(main(running))
