"""Each page in Chromium on the smallest phone, full of names that are long and look like markup."""

from urllib.parse import urlencode

import oauth
from server.console import PAGES
from tests.server.console.harness import HOSTILE, PASSWORD
from tests.support.browser import complaints_of, new_context, sign_in

NAME = HOSTILE + "W" * 20

FAULTS = """() => {
    const all = (selector) => [...document.querySelectorAll(selector)];
    const ids = all("[id]").map((each) => each.id);
    const { scrollWidth, clientWidth } = document.documentElement;
    const faults = {
        overflow: scrollWidth > clientWidth ? [scrollWidth] : [],
        markup: all("main img, main script").map((each) => each.outerHTML),
        headings: all("h1").length == 1 ? [] : [all("h1").length],
        repeatedIds: ids.filter((id, place) => ids.indexOf(id) != place),
        unlabelled: all("input:not([type=hidden], [hidden]), select, textarea")
            .filter((field) => !field.labels.length && !field.ariaLabel)
            .map((field) => field.name),
        outOfTabOrder: all("a, button, input, select, textarea, summary")
            .filter((each) => each.tabIndex || (each.tagName == "A" && !each.href))
            .map((each) => each.outerHTML),
    };
    return Object.fromEntries(Object.entries(faults).filter(([, found]) => found.length));
}"""


async def test_it_fits_labels_its_fields_and_keeps_names_as_text(server, db, browser, add_admin, shop):
    admin, config = await add_admin(NAME, owner=True), server.runtime.oauth
    other = await add_admin("M" * 100)
    client, _ = await oauth.create_client(db, config, name=NAME)
    await oauth.create_static_token(db, config, subject=admin.id, name=NAME, scopes=config.scopes)
    [token] = await oauth.list_connections(db)
    assistant = await server.assistant(admin_id=admin.id)
    order = (await shop.order())["increment_id"]
    applied = await assistant.apply("add_order_comment", order=order, comment=NAME)
    server.configure(approval_rules=[{"areas": ["sales"]}])
    waiting = await assistant.confirm(await assistant.preview("add_order_comment", order=order, comment=NAME))
    details = {
        "/admins": {"id": other.id},
        "/approvals": {"id": waiting["change_id"]},
        "/clients/one": {"id": client.id},
        "/connections/one": {"id": token.id},
        "/history": {"id": applied["change_id"]},
        "/roles": {"role": other.role.name},
        "/set-up": {"client": client.id, "assistant": "vs-code"},
    }
    paths = [page.path for page in PAGES if page.menu] + ["/account", "/clients/new", "/clients/safeguards"]
    paths += [f"{path}?{urlencode(query)}" for path, query in details.items()]

    page = await (await new_context(browser, viewport={"width": 320, "height": 640})).new_page()
    complaints = complaints_of(page)
    await sign_in(page, server.console_url, NAME, PASSWORD)
    found = {}
    for path in paths:
        response = await page.goto(server.console_url + path)
        found[path] = (response.status, await page.evaluate(FAULTS))
    assert found == dict.fromkeys(paths, (200, {}))
    assert complaints == []
