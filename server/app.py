"""Wires the parts together: a runtime from the settings, and a generation of workers from a runtime."""

import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import timedelta
from functools import cache, partial

import oauth
import workers
from server import audit, keeper
from server.abilities import exposure, offering
from server.abilities.assembly import ExposureRule, Source, exposed, gather
from server.abilities.graphql.source import graphql_abilities
from server.abilities.rest.source import rest_abilities
from server.access.grants import RAW_AREAS, all_grants
from server.collector import collector_paused
from server.console import PAGES, console_site, gate
from server.db.cluster import private_cluster
from server.db.connection import Connection
from server.errors import OperatorError
from server.keyring import Keyring, new_secret_key
from server.magento.client import StoreAddress
from server.magento.model import StoreModel
from server.magento.names import suggest
from server.mcp.endpoint import McpEndpoint
from server.monitoring import counts, probes
from server.plugins import loading, routing
from server.plugins.installed import Plugins
from server.plugins.tools import is_dotted
from server.runtime import Links, Runtime, open_links
from server.settings import Settings, parse_settings
from server.tools.extensions import for_store
from server.tools.kit.catalogue import Catalogue, collect
from server.tools.kit.tool import WriteTool
from server.web import Endpoint, Site, by_method, route
from workers.messages import Handler, Request, Response

# With the slash too, and with no redirect: claude.ai loses its token on one.
_MCP_PATHS = ("/mcp", "/mcp/")
_SOURCES: list[Source] = []
_RULES: list[ExposureRule] = [*exposure.RULES, offering.switched_off]


@cache
@collector_paused()
def catalogue() -> Catalogue:
    """The built-in tools."""
    # Not all of `server.abilities`, which would import graphql-core.
    finders = ["server.abilities.finding", "server.abilities.running"]
    return collect(["server.tools", "server.reports", *finders, "server.changes.tools", "server.audit.tools"])


def plugins(settings: Settings) -> Plugins:
    """Raises an `OperatorError` that names the first broken one."""
    installed = Plugins(loading.load(frozenset(settings.disabled_plugins)))
    installed.tools(catalogue())
    if installed.routes:
        installed.check_routes(built_in_paths())
    return installed


def declared_tools(settings: Settings) -> Catalogue:
    """Ours and the plug-ins': all that is known without the store, as the exposure rules leave it."""
    installed = plugins(settings)
    tools = installed.tools(catalogue())
    offering.check_names(settings, tools, installed.source_areas)
    return exposed(tools, [*_RULES, installed.denial], settings)


@cache
def built_in_paths() -> dict[str, set[str]]:
    """By listener, whatever the settings switch on. A command needs them too, and has no runtime."""
    widest = parse_settings({"secret_key": new_secret_key(), "allow_dynamic_registration": True})
    return {
        "public": {*_MCP_PATHS, *oauth.routes(_oauth_config(widest, []))},
        "console": {*gate.site(PAGES), *probes.SITE},
    }


@contextmanager
def database_url(settings: Settings) -> Iterator[str]:
    """The configured database, or the private cluster, which runs for the length of the block."""
    if settings.database_url:
        yield settings.database_url.get_secret_value()
    else:
        with private_cluster(settings.state_dir) as url:
            yield url


def store_address(settings: Settings) -> StoreAddress:
    url, credentials = settings.store()
    try:
        tls = ssl.create_default_context(cafile=settings.store_ca_file) if settings.store_ca_file else _tls()
    except OSError:
        raise OperatorError(
            f"STOREHAND_STORE_CA_FILE: {settings.store_ca_file} is no readable PEM file."
        ) from None
    return StoreAddress(
        url=url,
        credentials=credentials,
        tls=tls,
        timeout=settings.store_timeout,
        graphql_url=settings.graphql_url,
    )


def oauth_config(settings: Settings, model: StoreModel | None = None) -> oauth.Config:
    """Given the store's model, it has no grant for an extension that the store lacks."""
    tools = declared_tools(settings) if model is None else for_store(declared_tools(settings), model)
    return _oauth_config(settings, all_grants(tools, plugins(settings).source_areas))


def _oauth_config(settings: Settings, grants: list[str]) -> oauth.Config:
    return oauth.Config(
        public_url=settings.public_url or _own_origin(settings.host, settings.port),
        scopes=grants,
        secret_key=Keyring.of(settings).key_for("oauth"),
        tls=_tls(),
        audit=audit.record,
        in_good_standing=_in_good_standing,
        redirect_uris=settings.allowed_redirect_uris,
        allow_loopback_redirects=settings.allow_loopback_redirects,
        allow_registration=settings.allow_dynamic_registration,
        access_token_lifetime=timedelta(minutes=settings.access_token_minutes),
        connection_lifetime=timedelta(days=settings.connection_days),
    )


def abilities(settings: Settings, model: StoreModel) -> tuple[Catalogue, Catalogue]:
    """The named tools and the abilities with dotted names, as the exposure rules leave them."""
    installed = plugins(settings)
    declared = for_store(declared_tools(settings), model)
    named = {name: tool for name, tool in declared.items() if not is_dotted(name)}
    sources: list[Source] = [
        installed.abilities,
        *_SOURCES,
        partial(rest_abilities, named),
        partial(graphql_abilities, named),
    ]
    return named, exposed(gather(sources, model, settings), [*_RULES, installed.denial], settings)


def build_runtime(settings: Settings, database: str, model: StoreModel) -> Runtime:
    _check_approval_rules(settings)
    named, unlisted = abilities(settings, model)
    exposure.warn_of_idle_overrides(list(unlisted), settings)
    return Runtime(
        settings=settings,
        database_url=database,
        console_url=settings.console_url or _own_origin(settings.console_host, settings.console_port),
        keyring=Keyring.of(settings),
        store=store_address(settings),
        model=model,
        catalogue=named,
        unlisted=unlisted,
        oauth=oauth_config(settings, model),
        tls=_tls(),
        store_slots=_slots("store"),
        waiting_slots=_slots("waiting"),
        plugins=plugins(settings),
    )


def sites(runtime: Runtime) -> dict[str, Site]:
    """What each listener serves."""
    mcp = McpEndpoint(runtime)
    signing_in = {
        path: by_method({method: _with_links(endpoint) for method, endpoint in methods.items()})
        for path, methods in oauth.routes(runtime.oauth).items()
    }
    public: Site = {**dict.fromkeys(_MCP_PATHS, mcp), **signing_in}
    counts.declare(runtime.catalogue)
    return routing.mounted(
        {"public": public, "console": {**console_site(runtime), **probes.SITE}}, runtime.plugins
    )


def generation(runtime: Runtime) -> workers.Generation:
    settings, served = runtime.settings, sites(runtime)
    _ = runtime.index  # built now, in the master, so that the workers share it

    @asynccontextmanager
    async def open_worker() -> AsyncIterator[Handler]:
        async with open_links(runtime) as links:
            await links.database.warm_up()
            yield partial(route, served, links)

    options = workers.Options(
        max_workers=settings.max_workers,
        spare_workers=min(settings.spare_workers, settings.max_workers),
        timeout=settings.timeout,
        requests_per_connection=settings.requests_per_connection,
        trusted_proxies=settings.trusted_proxies,
    )
    return workers.Generation(options=options, open_worker=open_worker, keeper=partial(keeper.keep, runtime))


def _check_approval_rules(settings: Settings) -> None:
    """A rule with a misspelt name would let through what it was meant to hold."""
    writers = [tool for tool in declared_tools(settings).values() if isinstance(tool, WriteTool)]
    tools, areas = {tool.name for tool in writers}, {tool.area for tool in writers} | RAW_AREAS
    areas |= plugins(settings).source_areas
    for rule in settings.approval_rules:
        for noun, named, known in (("tool", rule.tools, tools), ("area", rule.areas, areas)):
            if unknown := sorted({*named} - known):
                raise OperatorError(
                    f"An approval rule names {unknown[0]!r}, which is no {noun} that changes the store. "
                    f"{suggest(unknown[0], sorted(known))}"
                )


def _with_links(endpoint: oauth.Endpoint) -> Endpoint:
    async def serve(request: Request, links: Links) -> Response:
        return await endpoint(request, links.database.connection)

    return serve


async def _in_good_standing(db: Connection, admin_id: str) -> bool:
    return bool(await db.fetchval("SELECT active AND barred IS NULL FROM admins WHERE id = $1", admin_id))


def _own_origin(host: str, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


@cache
def _slots(purpose: str) -> workers.Slots:
    """One count for the life of the master, so that draining workers share it with their successors."""
    return workers.Slots()
