"""Every setting, from `STOREHAND_*` variables, the credentials file and `storehand.toml`, in that order."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    FilePath,
    HttpUrl,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict, SettingsError

from oauth import DEFAULT_REDIRECT_URIS, is_usable_redirect
from server.changes.rules import DEFAULT_RULES, ApprovalRule, DefaultRule
from server.errors import OperatorError
from server.magento.names import suggest
from server.magento.signing import BearerToken, Credentials, IntegrationKeys
from workers.options import MOST_WORKERS

CONFIG_FILE = "storehand.toml"
CREDENTIALS_FILE = "storehand.credentials.toml"
DEMO_FILE = "demo.toml"  # in the state folder while a demo runs, so that commands find its store
SHORTEST_KEY = 32
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")


def _base_url(text: str) -> str:
    if not text.lower().startswith(("https://", "http://")):
        raise ValueError("it must begin with https:// or http://")
    url = HttpUrl(text)
    if url.username or url.query or url.fragment:
        raise ValueError("give a URL with no user name, query or fragment")
    return str(url).rstrip("/")


def _graphql_url(text: str) -> str:
    url = _base_url(text)
    if not urlsplit(url).path.endswith("/graphql"):
        raise ValueError("it must end in /graphql")
    return url


def _origin(text: str) -> str:
    url = urlsplit(_base_url(text).removesuffix("/mcp"))
    if url.path:
        raise ValueError("give just the scheme and host, such as https://mcp.example.com")
    return url.geturl()


def _public_origin(text: str) -> str:
    return _service_url(_origin(text))


def _service_url(text: str) -> str:
    url = urlsplit(_base_url(text))
    if url.scheme != "https" and url.hostname not in LOOPBACK_HOSTS:
        raise ValueError("it must be https, unless it is on loopback")
    return url.geturl()


def _database_url(url: SecretStr) -> SecretStr:
    try:
        scheme = urlsplit(url.get_secret_value()).scheme
    except ValueError:  # its own words could quote the password
        raise ValueError("it is malformed: percent-encode the password") from None
    if scheme not in ("postgresql", "postgres"):
        raise ValueError("it must begin with postgresql://")
    return url


def _webhook_url(url: SecretStr) -> SecretStr:
    try:
        return SecretStr(str(HttpUrl(url.get_secret_value())))
    except ValueError:  # its own words would quote the URL, which is often a secret
        raise ValueError("it must be an https:// or http:// URL") from None


def _redirect(text: str) -> str:
    if not is_usable_redirect(text):
        raise ValueError("give an absolute URL with no fragment, and plain http only on loopback")
    return text


def _rule_names(value: Any) -> Any:
    return [] if value == "none" else _split(value)


def _long_enough(key: SecretStr) -> SecretStr:
    if len(key) < SHORTEST_KEY:
        raise ValueError(f"it must have at least {SHORTEST_KEY} characters")
    return key


def _split(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _lower(value: Any) -> str:
    return str(value).lower()


def _in_home(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError("there is no such home folder") from None


def _default_state_dir() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "storehand"


Port = Annotated[int, Field(ge=0, le=65535)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]
Host = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:%-]+$")]
Origin = Annotated[str, AfterValidator(_origin)]
ServiceUrl = Annotated[str, AfterValidator(_service_url)]
Key = Annotated[SecretStr, AfterValidator(_long_enough)]
StoreKey = Annotated[SecretStr, Field(min_length=1)]
Listed = (NoDecode, BeforeValidator(_split))


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="STOREHAND_", env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    # The store
    store_url: Annotated[str, AfterValidator(_base_url)] | None = None
    """The store's base URL, exactly as Magento sees it."""
    store_consumer_key: StoreKey | None = None
    """The Magento integration's consumer key."""
    store_consumer_secret: StoreKey | None = None
    """Its consumer secret."""
    store_access_token: StoreKey | None = None
    """Its access token. Given alone, it is sent as a Bearer token."""
    store_access_token_secret: StoreKey | None = None
    """Its access token secret."""
    store_ca_file: FilePath | None = None
    """A PEM file of certificate authorities to trust for the store, instead of the system's."""
    store_timeout: Seconds = 30
    """Seconds to wait for one answer from the store."""
    store_concurrency: int = Field(16, ge=1)
    """Tool calls that may wait on the store at once. One more is told to try again."""
    model_refresh_seconds: Seconds = 300
    """How often the keeper looks for changed views, attributes, categories and permissions."""

    # State
    state_dir: Annotated[Path, AfterValidator(_in_home)] = Field(default_factory=_default_state_dir)
    """Holds the private PostgreSQL, and the secret key if none is set. `~/.local/state/storehand`."""
    database_url: Annotated[SecretStr, AfterValidator(_database_url)] | None = None
    """A PostgreSQL URL. Without one, a private cluster runs in the state folder."""
    secret_key: Key | None = None
    """Seals TOTP seeds, and keys signatures and pseudonyms. The same on every machine."""
    previous_secret_keys: Annotated[list[Key], *Listed] = []
    """Earlier secret keys, kept until `storehand migrate` has sealed everything with the new one."""

    # Listeners
    public_url: Annotated[str, AfterValidator(_public_origin)] | None = None
    """The origin that clients use, such as `https://mcp.example.com`. Without it, the listener's own."""
    host: Host = "127.0.0.1"
    """The address of the public listener."""
    port: Port = 7361
    """Its port."""
    console_url: Origin | None = None
    """The origin that admins use for the console. Without it, the listener's own."""
    console_host: Host = "127.0.0.1"
    """The address of the console's listener."""
    console_port: Port = 7362
    """Its port."""
    trusted_proxies: Annotated[list[IPvAnyNetwork], *Listed] = []
    """Addresses or networks whose `X-Forwarded-For` is believed. List nginx's here."""
    allowed_origins: Annotated[list[Origin], *Listed] = ["https://claude.ai", "https://claude.com"]
    """Browser origins that may call `/mcp`, besides our own."""

    # Workers
    max_workers: int = Field(32, ge=2, le=MOST_WORKERS)
    """The most workers at once, draining ones included. Each holds a database connection."""
    spare_workers: int = Field(4, ge=1)
    """Workers kept warm for the next connections."""
    requests_per_connection: int = Field(10_000, ge=1)
    """Requests that a worker serves before it closes its connection. 1 gives a process per request."""
    timeout: Seconds = 120
    """Seconds after which a request's worker is killed."""

    # Sign-in
    allow_dynamic_registration: bool = False
    """Let any client register itself at `/register`."""
    allow_loopback_redirects: bool = False
    """Accept `http://localhost` and its like as redirects, which Claude Code and other local clients need."""
    allowed_redirect_uris: Annotated[list[Annotated[str, AfterValidator(_redirect)]], *Listed] = list(
        DEFAULT_REDIRECT_URIS
    )
    """The callbacks that a client may use."""
    accept_magento_tokens: bool = False
    """For scripts: take a Magento admin's or integration's token as a Bearer token. Needs the companion."""
    access_token_minutes: int = Field(60, ge=1, le=1440)
    """How long an access token lasts."""
    connection_days: int = Field(30, ge=1, le=365)
    """How long a connection lasts from its approval, however much it is used."""

    # Policy
    allow_writes: bool = False
    """Offer the tools that change the store."""
    rate_limit: int = Field(120, ge=0)
    """Tool calls a minute for each caller; 0 for no limit."""
    write_rate_limit: int = Field(30, ge=0)
    """Confirmed writes a minute for each caller; 0 for no limit."""

    # Abilities
    enabled_areas: Annotated[list[str], *Listed] = []
    """The only [areas](finding-tools.md) that this server offers. Empty for all of them."""
    disabled_tools: Annotated[list[str], *Listed] = []
    """Named tools that nobody may use, nor the raw abilities that do their job."""
    expose_anonymous: bool = False
    """Offer the [abilities](abilities.md) that any guest may call, GraphQL's among them."""
    denied_abilities: Annotated[list[str], *Listed] = []
    """Abilities that nobody may use, by name or by a pattern such as `tax.*`."""
    abilities_needing_confirmation: Annotated[list[str], *Listed] = []
    """Abilities that are always previewed and confirmed, even if they read or a script calls them."""
    abilities_needing_approval: Annotated[list[str], *Listed] = []
    """Abilities that always wait for a person, whatever the approval rules say."""
    read_abilities: Annotated[list[str], *Listed] = []
    """Extensions' POST and PUT routes that only read."""
    write_abilities: Annotated[list[str], *Listed] = []
    """REST abilities that change the store, although they look like reads."""

    # GraphQL
    graphql: bool = True
    """Read the storefront's schema, and make [abilities](graphql.md) of its queries."""
    graphql_mutations: bool = False
    """Make abilities of its mutations too."""
    graphql_url: Annotated[str, AfterValidator(_graphql_url)] | None = None
    """Its endpoint, where that is not the store's URL followed by `/graphql`."""
    graphql_view: str | None = None
    """The code of the store view that these abilities run in. Without it, Magento's default view."""

    # Changes
    default_approvals: Annotated[list[DefaultRule], NoDecode, BeforeValidator(_rule_names)] = list(
        DEFAULT_RULES
    )
    """The built-in approval rules that apply; `none` for none."""
    approval_rules: list[ApprovalRule] = []
    """Further approval rules: tables in the file, or JSON in the variable. See [Changes](changes.md)."""
    approval_webhook_url: Annotated[SecretStr, AfterValidator(_webhook_url)] | None = None
    """Is sent a JSON message for each change that waits for a person."""
    approval_webhook_secret: SecretStr | None = None
    """Signs those messages."""
    settle_seconds: Seconds = 300
    """How long Magento may still commit a write whose answer was lost. Keep it above PHP's time limit."""
    audit_reads: Annotated[Literal["off", "personal_data", "all"], BeforeValidator(_lower)] = "off"
    """Which reads go to the audit log: none, those of tools that show people, or all."""
    retention_days: int = Field(90, ge=1, le=36_500)
    """How long changes, with the personal data in their plans, and audit entries are kept."""
    file_retention_days: int = Field(7, ge=1, le=36_500)
    """How long uploaded files and saved searches are kept. One that a change still needs stays."""

    # Advisories
    advisory_lookups: bool = False
    """Let `security_status` and `upgrade_compatibility` ask the [public services](platform.md) below."""
    release_service_url: ServiceUrl = "https://magento.watch/api/v1"
    """Magento's releases, their requirements and Adobe's bulletins. It is sent the store's release."""
    advisory_service_url: ServiceUrl = "https://packagist.org"
    """Advisories about Composer packages. It is sent the names of the installed ones."""
    package_repository_url: ServiceUrl = "https://repo.packagist.org"
    """A Composer repository, asked for the newest versions of the store's own dependencies."""
    magento_repository_url: ServiceUrl = "https://mirror.mage-os.org"
    """A Composer repository that has Magento's packages and needs no keys."""

    # Reports
    mirror: bool = True
    """Keep [a copy of the orders](mirror.md) for reports. Without it, they are not offered."""
    mirror_pace: float = Field(0.5, gt=0, le=1)
    """The share of the time in which the first copy has a request open. Later checks take a tenth of that."""

    # Plug-ins
    disabled_plugins: Annotated[list[str], *Listed] = []
    """Installed [plug-ins](plugins.md) that are not loaded, by the names of their entry points."""

    # Logs
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(_lower)] = "info"
    """The least severe level that is logged."""

    @model_validator(mode="after")
    def _spares_fit(self) -> Self:
        if "spare_workers" in self.model_fields_set and self.spare_workers > self.max_workers:
            raise ValueError("spare_workers cannot be more than max_workers")
        return self

    def store(self) -> tuple[str, Credentials]:
        """The store's URL and keys, which only some commands need."""
        if not self.store_url:
            raise OperatorError("No store is set up: run `storehand init`, or set STOREHAND_STORE_URL.")
        names = ("consumer_key", "consumer_secret", "access_token", "access_token_secret")
        keys = {name: key.get_secret_value() for name in names if (key := getattr(self, f"store_{name}"))}
        if keys.keys() == {"access_token"}:
            return self.store_url, BearerToken(keys["access_token"])
        if missing := [f"STOREHAND_STORE_{name.upper()}" for name in names if name not in keys]:
            raise OperatorError(f"The store's keys are incomplete: set {', '.join(missing)}.")
        return self.store_url, IntegrationKeys(**keys)

    def secrets(self) -> list[str]:
        """Every secret value, for the log to strike out."""
        found = [value for _, value in self if isinstance(value, SecretStr)] + self.previous_secret_keys
        values = [secret.get_secret_value() for secret in found]
        password = urlsplit(self.database_url.get_secret_value()).password if self.database_url else None
        return [*values, password, unquote(password)] if password else values


def config_path() -> Path:
    return Path(os.environ.get("STOREHAND_CONFIG") or CONFIG_FILE)


def credentials_path() -> Path:
    """Beside the settings, unless systemd has handed it over with `LoadCredential=`."""
    handed_over = os.environ.get("CREDENTIALS_DIRECTORY")
    if handed_over and (path := Path(handed_over, CREDENTIALS_FILE)).exists():
        return path
    return config_path().parent / CREDENTIALS_FILE


def load_settings(**flags: Any) -> Settings:
    """The settings as they are now, with a command's flags on top. Any fault is one line."""
    in_file = read_toml(config_path(), required=bool(os.environ.get("STOREHAND_CONFIG")))
    values = in_file | read_toml(credentials_path()) | environment_settings(**flags)
    settings = parse_settings(values)
    if not settings.store_url and (demo := read_toml(settings.state_dir / DEMO_FILE)):
        return parse_settings(demo | values)
    return settings


def environment_settings(**flags: Any) -> dict[str, Any]:
    """The values of the `STOREHAND_*` variables, and on top of them the flags that were given."""
    try:
        environment = EnvSettingsSource(Settings)()
    except SettingsError as error:
        raise OperatorError(f"A STOREHAND_* variable is not valid JSON: {error}.") from None
    return environment | {name: value for name, value in flags.items() if value is not None}


def unknown_variables() -> list[str]:
    """Worth a warning but not a refusal: Kubernetes, for one, makes up variables with a service's name."""
    known = {f"STOREHAND_{name.upper()}" for name in (*Settings.model_fields, "config", "token")}
    return sorted(name for name in os.environ if name.startswith("STOREHAND_") and name.upper() not in known)


def parse_settings(values: dict[str, Any]) -> Settings:
    """Exactly these values and the defaults, whatever the environment holds."""
    if unknown := sorted(values.keys() - Settings.model_fields.keys()):
        raise OperatorError(
            f"There is no setting {unknown[0]!r}. {suggest(unknown[0], Settings.model_fields)}"
        )
    try:
        return _Given(**values)
    except ValidationError as error:
        raise OperatorError(" ".join(map(_describe, error.errors(include_input=False)))) from None


class _Given(Settings):
    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, init_settings: Any, *_: Any, **__: Any) -> Any:
        return (init_settings,)


def read_toml(path: Path, *, required: bool = False) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        if isinstance(error, FileNotFoundError) and not required:
            return {}
        raise OperatorError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None


def _describe(problem: Any) -> str:
    message = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:
        return f"Wrong settings: {message}."
    name = str(problem["loc"][0])
    where = ".".join(map(str, problem["loc"]))
    return f"Wrong setting {where} (STOREHAND_{name.upper()}): {message[0].lower()}{message[1:]}."
