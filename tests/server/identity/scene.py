"""Shorthand for tests with Magento's own admins."""

from tests.server.console.harness import Screen

EVERYTHING = ["Magento_Backend::all"]
PAIR = "Storehand_Companion::pair"
VIEW = "Magento_Sales::actions_view"
HOLD = "Magento_Sales::hold"


async def post_assertion(visitor, assertion, origin):
    response = await visitor.http.post(
        "/sign-in/magento", data={"assertion": assertion}, headers={"Origin": origin}
    )
    visitor.screen = Screen(response)
    return visitor


async def status_of(assistant):
    return (await assistant.request("tools/list")).status_code


def senders(demo):
    """For whom each REST request was made, other than the questions about accounts. It clears the log."""
    paths = [each.path for each in demo.requests if "/rest/" in each.path and "/identity/" not in each.path]
    demo.requests.clear()
    return {path.split("/")[4] if "/storehand-as/" in path else "the integration" for path in paths}
