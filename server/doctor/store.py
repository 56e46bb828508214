"""The way to the store: its keys, clock and permissions, and the companion."""

import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

from server import app
from server.companion import gains
from server.companion.export import shipped_version
from server.doctor.finding import Finding, fault, fine, note
from server.doctor.probe import NoAnswer, probe
from server.errors import OperatorError
from server.magento.client import StoreAddress, StoreClient
from server.magento.companion import MODULE
from server.magento.errors import BadSignature, StoreError
from server.magento.facts import fetch_model
from server.magento.model import StoreModel
from server.magento.signing import Dialect, Signable, authorization
from server.permissions import missing_permissions, some_of
from server.settings import Settings
from server.tools.kit.catalogue import Catalogue

_MODULES = "/rest/all/V1/modules"
_NOTICEABLE_SECONDS = 30
_REFUSED_SECONDS = 600  # Magento refuses a signature from further in the future


async def examine_store(settings: Settings) -> AsyncIterator[Finding]:
    try:
        address = app.store_address(settings)
    except OperatorError as error:
        yield fault("Store", str(error))
        return
    if clock := await _clock(address):
        yield clock
    tools = app.declared_tools(settings)
    async with StoreClient(address) as client:
        try:
            model = await fetch_model(client, graphql=settings.graphql)
        except StoreError as error:
            origin = await _signed_origin(address) if isinstance(error, BadSignature) else None
            yield origin or fault("Store", str(error))
            return
        yield fine("Store", f"{address.url} accepts the keys.")
        missing = await missing_permissions(client, model, tools)
    for resource, uses in missing.items():
        yield note("Permissions", f"The integration lacks {resource}. Tick it for {some_of(uses)}.")
    if not missing and model.routes is not None:
        yield fine("Permissions", "The integration has all that the tools need.")
    for finding in (*_schemas(model, settings), *_companion(model, tools)):
        yield finding


async def _clock(address: StoreAddress) -> Finding | None:
    try:
        answer = await probe("GET", address.url + _MODULES, address.tls)
        ahead = time.time() - parsedate_to_datetime(answer.headers.get("date", "")).timestamp()
    except (NoAnswer, ValueError):
        return None
    if abs(ahead) < _NOTICEABLE_SECONDS:
        return fine("Clock", "This machine's agrees with the store's.")
    return (fault if ahead > _REFUSED_SECONDS else note)(
        "Clock",
        f"This machine's is {abs(ahead):.0f} s {'ahead of' if ahead > 0 else 'behind'} the store's, and "
        "signatures carry the time. Run NTP on both.",
    )


async def _signed_origin(address: StoreAddress) -> Finding | None:
    """Wrong secrets and a wrong origin get the same 401, so try the origins that a proxy can cause."""
    url = urlsplit(address.url)
    own, host = f"{url.scheme}://{url.netloc}", url.netloc.removesuffix(f":{url.port}")
    origins = {f"{scheme}://{netloc}" for scheme in ("http", "https") for netloc in (url.netloc, host)} - {
        own
    }
    for origin in sorted(origins):
        signable = Signable("GET", origin, url.path + _MODULES, {})
        headers = {"Authorization": authorization(address.credentials, signable, Dialect.UP_TO_2_4_7)}
        with suppress(NoAnswer):
            if (await probe("GET", address.url + _MODULES, address.tls, headers)).status == 200:
                fix = (
                    "pass the port on, with `fastcgi_param HTTP_HOST $http_host` in nginx"
                    if origin.startswith(f"{url.scheme}:")
                    else "tell PHP the scheme that clients use, with `fastcgi_param HTTPS` in nginx"
                )
                return fault(
                    "Store",
                    f"The keys are right, but Magento takes itself for {origin}, not {own}, and so rejects "
                    f"our signatures. Have its web server {fix}.",
                )
    return None


def _schemas(model: StoreModel, settings: Settings) -> Iterator[Finding]:
    if not model.rest_schema.operations:
        yield note("Abilities", "The store hides /rest/all/schema, so there are no REST abilities.")
    if settings.graphql and (reason := model.graphql_schema.missing_because):
        yield note("Abilities", f"There are no GraphQL abilities: {reason.rstrip('.')}.")


def _companion(model: StoreModel, tools: Catalogue) -> Iterator[Finding]:
    if model.companion and model.why_no_companion:
        yield fault("Companion", f"It is not used, since {model.why_no_companion}.")
    elif model.companion:
        shipped = (
            ""
            if model.companion.version == shipped_version()
            else f" This Storehand ships {shipped_version()}."
        )
        yield fine("Companion", f"{MODULE} {model.companion.version} fits.{shipped}")
    elif MODULE in model.modules:
        yield fault(
            "Companion", "It is enabled, but its routes are missing. Run `bin/magento setup:upgrade`."
        )
    else:
        areas = gains.tools_by_area(tools)
        yield note(
            "Companion",
            f"It is not installed; `storehand companion export DIR` writes it out. It would add "
            f"{sum(map(len, areas.values()))} tools ({', '.join(areas)}). {' '.join(gains.IMPROVEMENTS)}",
        )
