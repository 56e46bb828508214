"""A real store's admin panel, for what no REST route does: admins, roles and the console's address."""

import html
import os
import re
import secrets
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

import httpx2
import pytest

from tests.support.browser import new_context

_VARIABLES = ("STOREHAND_LIVE_ADMIN_URL", "STOREHAND_LIVE_ADMIN_USER", "STOREHAND_LIVE_ADMIN_PASSWORD")
_FAILURES_THAT_LOCK = 6
_SLOW_PAGE = 240_000  # milliseconds: Magento may first compile its styles


@dataclass
class PanelAdmin:
    id: str
    name: str
    password: str
    role_id: str


def new_password():
    return f"Pw1-{secrets.token_hex(8)}"


class AdminPanel:
    """It only posts, since a POST takes the form key where a GET needs a secret key for each page."""

    def __init__(self, http, url, password, undo):
        self.url, self._http, self._password, self._undo = url, http, password, undo

    async def sign_in(self, name):
        self._read_form_key(await self._http.get(self.url))
        form = {"login[username]": name, "login[password]": self._password, "form_key": self._form_key}
        self._read_form_key(await self._http.post(self.url, data=form))

    async def set_console_url(self, url):
        fields = {"groups[console][fields][url][value]": url}
        await self._post("system_config/save/section/storehand", fields, "You saved the configuration")

    async def add_admin(self, resources):
        """In a new role. Both are deleted afterwards."""
        name = f"test{secrets.token_hex(4)}"
        roles = await self._save_role(name, resources)
        admin = PanelAdmin("", name, new_password(), self._id_beside(name, "rid", roles))
        self._undo.push_async_callback(self._post, "user_role/delete", {"rid": admin.role_id})
        admin.id = self._id_beside(name, "user_id", await self.save(admin, password=admin.password))
        self._undo.push_async_callback(self.delete, admin)
        return admin

    async def set_rights(self, admin, resources):
        await self._save_role(admin.name, resources, role_id=admin.role_id)

    async def save(self, admin, **changed):
        fields = {
            **({"user_id": admin.id} if admin.id else {}),
            "username": admin.name,
            "firstname": "Test",
            "lastname": "Admin",
            "roles[]": admin.role_id,
            "email": f"{admin.name}@example.com",
            "interface_locale": "en_US",
            "is_active": "1",
            "expires_at": "",
            "password": "",
            "password_confirmation": changed.get("password", ""),
        }
        admin.password = changed.get("password", admin.password)
        return await self._post("user/save", fields | changed, "You saved the user")

    async def delete(self, admin):
        await self._post("user/delete", {"user_id": admin.id})

    async def force_sign_in(self, admin):
        await self._post("user/invalidateToken", {"user_id": admin.id}, "You have revoked")

    async def lock(self, admin):
        """By wrong passwords on their own account page, where no CAPTCHA gets in the way."""
        async with _signed_in(self.url, admin.name, admin.password) as theirs:
            for _ in range(_FAILURES_THAT_LOCK):
                await theirs._post("system_account/save", {"current_password": "wrong"})

    async def unlock(self, admin):
        await self._post("locks/massUnlock", {"unlock[]": admin.id}, "Unlocked 1 user")

    async def _save_role(self, name, resources, **more):
        fields = {"rolename": name, "all": "0", "resource[]": list(resources), **more}
        return await self._post("user_role/saverole", fields, "You saved the role")

    async def _post(self, action, fields, expected=""):
        form = {"form_key": self._form_key, "current_password": self._password, **fields}
        page = html.unescape((await self._http.post(f"{self.url}/admin/{action}/", data=form)).text)
        assert expected in page, re.findall(r'data-ui-id="messages[^>]*>([^<]*)', page)
        return page

    def _read_form_key(self, response):
        self._form_key = re.search(r"""(?:FORM_KEY = '|name="form_key"[^>]*value=")(\w+)""", response.text)[1]

    @staticmethod
    def _id_beside(name, parameter, grid):
        [row] = [row for row in grid.split("<tr")[1:] if name in row.partition("</tr>")[0]]
        return re.search(rf"/{parameter}/(\d+)/", row)[1]


@asynccontextmanager
async def admin_panel(store):
    async with _signed_in(*_full_admin(store)) as panel:
        yield panel


@asynccontextmanager
async def admin_in_chromium(store, browser):
    """A page on which the full admin has signed in."""
    url, name, password = _full_admin(store)
    async with await new_context(browser, viewport={"width": 1500, "height": 1000}) as context:
        context.set_default_timeout(_SLOW_PAGE)
        page = await context.new_page()
        await page.goto(url)
        await page.locator("#username").fill(name)
        await page.locator("#login").fill(password)
        await page.get_by_role("button", name="Sign in").click()
        await page.locator("#nav").wait_for()
        yield page


def _full_admin(store):
    if store.demo or not all(map(os.environ.get, _VARIABLES)):
        pytest.skip(f"it takes a real store, and {', '.join(_VARIABLES)}")
    return [os.environ[each] for each in _VARIABLES]


@asynccontextmanager
async def _signed_in(url, name, password):
    async with (
        httpx2.AsyncClient(follow_redirects=True, timeout=170, trust_env=False) as http,
        AsyncExitStack() as undo,
    ):
        panel = AdminPanel(http, url.rstrip("/"), password, undo)
        await panel.sign_in(name)
        yield panel
