"""Grants: what an admin ticks for a connection, returned to the client as OAuth scopes."""

from collections.abc import Iterable, Sequence

from server.errors import OperatorError
from server.magento.names import suggest
from server.tools.kit.catalogue import Catalogue

READ = "read"
PERSONAL_DATA = "personal_data"

# These areas' tools find other tools and carry out their changes, so no narrowing by area removes them.
SERVICE_AREAS = frozenset({"store", "changes"})
# Raw abilities write here too. Grants must not depend on the store's schema, which may not be known yet.
RAW_AREAS = frozenset({"cms", "config", "ops", "platform", "prices", "reviews", "stock"})


def write_grant(area: str) -> str:
    return f"write:{area}"


def all_grants(catalogue: Catalogue, more_areas: Iterable[str] = ()) -> list[str]:
    areas = (
        {tool.area for tool in catalogue.values() if tool.writes} | RAW_AREAS | {*more_areas}
    ) - SERVICE_AREAS
    return [READ, PERSONAL_DATA, *map(write_grant, sorted(areas))]


def parse_grants(words: Iterable[str], known: Sequence[str]) -> list[str]:
    """Grants as typed: split at commas or spaces, `all` for every one. Each of them implies `read`."""
    named = {name for word in words for name in word.replace(",", " ").split()}
    if unknown := sorted(named - {*known, "all"}):
        raise OperatorError(f"There is no grant {unknown[0]!r}. {suggest(unknown[0], [*known, 'all'])}")
    return [grant for grant in known if grant == READ or grant in named or "all" in named]
