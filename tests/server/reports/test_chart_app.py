"""The MCP App in Chromium, inside the official host bridge."""

import pytest
from playwright.async_api import expect

from tests.support.browser import complaints_of, new_context
from tests.support.mcp_tools import installed, run_tool

HOSTILE = '<img src=x onerror="document.title=1">'
HOST = """
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

window.host = async (page, theme) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox = "allow-scripts";
  frame.style = "width: 100%; border: 0";
  window.bridge = new AppBridge(null, { name: "host", version: "1" }, {}, { hostContext: { theme } });
  bridge.onsizechange = ({ height }) => (frame.height = height);
  const ready = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";
  const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
  frame.srcdoc = page.replace("<title>", `${meta}<title>`);
  await ready;
};
"""


@pytest.fixture
def demo_options():
    return {"orders": 120}


@pytest.fixture
def host_script(tmp_path):
    (tmp_path / "node_modules").symlink_to(installed("node_modules"))
    (tmp_path / "host.js").write_text(HOST)
    run_tool("rolldown", "host.js", "--format=iife", "--file=bundle.js", home=tmp_path).check_returncode()
    return tmp_path / "bundle.js"


async def test_it_draws_trends_and_rankings_in_the_hosts_theme(
    mirror, assistant, db, browser, host_script, tmp_path
):
    await mirror.fill()
    await db.execute("UPDATE mirror_products SET name = $1 WHERE sku = 'SH-200'", HOSTILE)
    listed = (await assistant.request("tools/list", {})).json()["result"]["tools"]
    [uri] = {tool["_meta"]["ui"]["resourceUri"] for tool in listed if "_meta" in tool}
    [app] = (await assistant.request("resources/read", {"uri": uri})).json()["result"]["contents"]
    assert app["mimeType"] == "text/html;profile=mcp-app"

    page = await (
        await new_context(browser, viewport={"width": 640, "height": 480}, locale="en-US")
    ).new_page()
    problems = complaints_of(page)
    await page.set_content("<body></body>")
    await page.add_script_tag(path=host_script)
    await page.evaluate("([page, theme]) => host(page, theme)", [app["text"], "light"])
    frame = page.frame_locator("iframe")

    async def show(tool, **arguments):
        answer = await assistant.request("tools/call", {"name": tool, "arguments": arguments})
        await page.evaluate("result => bridge.sendToolResult(result)", result := answer.json()["result"])
        return result.get("structuredContent")

    trend = await show(
        "sales_by_period", period="last_6_months", interval="month", compare_to="previous_period"
    )
    await expect(frame.locator(".columns .bar")).to_have_count(
        len(trend["items"]) + len(trend["earlier_items"])
    )
    first = trend["items"][0]
    said = await frame.locator(".columns li").first.get_attribute("aria-label")
    assert said.startswith(f"{first['period']}: ${float(first['ordered']):,.2f}, against ")
    await expect(frame.locator("body")).to_have_css("color", "rgb(26, 33, 30)")
    await page.screenshot(path=tmp_path / "light.png")

    await page.evaluate(
        "document.documentElement.style.colorScheme = 'dark'; bridge.setHostContext({theme: 'dark'})"
    )
    await show("top_products", period="all_time", limit=100)
    await expect(frame.locator(".ranking li")).to_have_count(12)
    await expect(frame.get_by_text(HOSTILE)).to_be_visible()
    await expect(frame.locator("body")).to_have_css("color", "rgb(233, 238, 235)")
    await page.wait_for_function("document.querySelector('iframe').height > 340")
    await page.screenshot(path=tmp_path / "dark.png")

    await show("top_products", period="never")
    await expect(frame.locator(".chart")).to_have_count(0)
    await page.evaluate("bridge.teardownResource({})")
    assert not problems
