"""What the store model shows to be lacking: permissions, schemas and the companion."""

from collections.abc import Iterator, Mapping, Sequence

from server.companion import gains
from server.companion.export import shipped_version
from server.doctor.finding import Finding, fault, fine, note
from server.magento.companion import MODULE
from server.magento.model import StoreModel
from server.permissions import some_of
from server.settings import Settings
from server.tools.extensions import for_store
from server.tools.kit.catalogue import Catalogue


def examine_permissions(model: StoreModel, missing: Mapping[str, Sequence[str]]) -> Iterator[Finding]:
    for resource, uses in missing.items():
        yield note("Permissions", f"The integration lacks {resource}. Tick it for {some_of(uses)}.")
    if missing:
        yield note(
            "Permissions",
            "They are under System > Extensions > Integrations, on the API tab. After ticking, run "
            "`bin/magento cache:clean config_webservice`.",
        )
    elif model.routes is not None:
        yield fine("Permissions", "The integration has all that the tools need.")


def examine_schemas(model: StoreModel, settings: Settings) -> Iterator[Finding]:
    if not model.rest_schema.operations:
        yield note("Abilities", "The store hides /rest/all/schema, so there are no REST abilities.")
    if settings.graphql and (reason := model.graphql_schema.missing_because):
        yield note("Abilities", f"There are no GraphQL abilities: {reason.rstrip('.')}.")


def examine_companion(model: StoreModel, tools: Catalogue, *, briefly: bool = False) -> Iterator[Finding]:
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
        areas = gains.tools_by_area(for_store(tools, model))
        details = "." if briefly else f" ({', '.join(areas)}). {' '.join(gains.IMPROVEMENTS)}"
        yield note(
            "Companion",
            f"It is not installed; `storehand companion export DIR` writes it out. It would add "
            f"{sum(map(len, areas.values()))} tools{details}",
        )
