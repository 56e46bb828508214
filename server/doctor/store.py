"""The way to the store: its keys and clock, the host that it signs, and what it offers."""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from server import app
from server.doctor.clock import MODULES_PATH, examine_store_clock
from server.doctor.finding import Finding, fault, fine
from server.doctor.fit import examine_companion, examine_permissions, examine_schemas
from server.doctor.probe import NoAnswer, probe
from server.errors import OperatorError
from server.magento.client import StoreAddress, StoreClient
from server.magento.errors import BadCredentials, BadSignature, StoreError
from server.magento.facts import fetch_model
from server.magento.signing import Dialect, Signable, authorization
from server.permissions import missing_permissions
from server.settings import Settings

_NEW_KEYS = (
    "Run `storehand init` with the four keys that Magento shows under System > Extensions > Integrations. "
    "Reauthorizing an integration replaces its access token."
)


async def examine_store(settings: Settings) -> AsyncIterator[Finding]:
    try:
        address = app.store_address(settings)
    except OperatorError as error:
        yield fault("Store", str(error))
        return
    if clock := await examine_store_clock(address):
        yield clock
    tools = app.declared_tools(settings)
    async with StoreClient(address) as client:
        try:
            model = await fetch_model(client, graphql=settings.graphql)
        except StoreError as error:
            yield fault("Store", await _diagnosis(address, error))
            return
        yield fine("Store", f"{address.url} accepts the keys.")
        missing = await missing_permissions(client, model, tools)
    for finding in (
        *examine_permissions(model, missing),
        *examine_schemas(model, settings),
        *examine_companion(model, tools),
    ):
        yield finding


async def _diagnosis(address: StoreAddress, error: StoreError) -> str:
    if isinstance(error, BadSignature):
        return await _signed_origin(address) or str(error)
    if isinstance(error, BadCredentials) and "integration's keys:" in str(error):
        return f"{str(error).rstrip('.')}. {_NEW_KEYS}"
    return str(error)


async def _signed_origin(address: StoreAddress) -> str | None:
    """Wrong secrets and a wrong origin get the same 401. Only the signature varies, never where we send."""
    url = urlsplit(address.url)
    own = f"{url.scheme}://{url.netloc}"
    for origin, fix in _mistaken_origins(address.url):
        signable = Signable("GET", origin, url.path + MODULES_PATH, {})
        headers = {"Authorization": authorization(address.credentials, signable, Dialect.UP_TO_2_4_7)}
        with suppress(NoAnswer):
            if (await probe("GET", address.url + MODULES_PATH, address.tls, headers)).status == 200:
                return (
                    f"The keys are right, but Magento takes itself for {origin}, not {own}, and so rejects "
                    f"our signatures. Have its web server {fix}."
                )
    return None


def _mistaken_origins(store_url: str) -> Iterator[tuple[str, str]]:
    """What a proxy can make of the store's origin, each with its cure."""
    url = urlsplit(store_url)
    twin = url.netloc.removeprefix("www.") if url.netloc.startswith("www.") else f"www.{url.netloc}"
    hosts = {
        twin: "pass the host on unchanged, with `proxy_set_header Host $http_host` in nginx",
        url.netloc.removesuffix(f":{url.port}"): (
            "pass the port on, with `fastcgi_param HTTP_HOST $http_host` in nginx"
        ),
        url.netloc: "",
    }
    schemes = {
        url.scheme: "",
        "https" if url.scheme == "http" else "http": (
            "tell PHP the scheme that clients use, with `fastcgi_param HTTPS` in nginx"
        ),
    }
    for scheme, scheme_fix in schemes.items():
        for host, host_fix in hosts.items():
            if fix := ", and ".join(filter(None, (scheme_fix, host_fix))):
                yield f"{scheme}://{host}", fix
