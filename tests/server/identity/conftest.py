from datetime import timedelta

import pytest

from tests.server.console.conftest import new_applicant, new_http, new_visitor  # noqa: F401
from tests.server.identity.scene import post_assertion


@pytest.fixture
def demo_options():
    return {"orders": 3}


@pytest.fixture
def from_menu(server, demo, new_visitor):  # noqa: F811
    """A browser in which the admin has chosen Storehand in Magento's menu."""

    async def choose(account):
        assertion = demo.sign_in_assertion(account, server.console_url)
        return await post_assertion(new_visitor(), assertion, demo.base_url)

    return choose


@pytest.fixture
def connect(server, db, from_menu):
    """An assistant with every grant, as the admin."""

    async def connect(account):
        browser = await from_menu(account)
        admin_id = await db.fetchval("SELECT id FROM admins WHERE magento_account = $1", account["id"])
        assistant = await server.assistant(admin_id=admin_id)
        assistant.browser = browser
        return assistant

    return connect


@pytest.fixture
def wait(db):
    """Lets seconds pass since Magento was last asked about its admins."""

    async def wait(seconds=10):
        await db.execute(
            """UPDATE admins
               SET checked_at = checked_at - $1::interval, check_failed_at = check_failed_at - $1""",
            timedelta(seconds=seconds),
        )

    return wait
