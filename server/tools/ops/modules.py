"""The modules that a store has installed."""

from pydantic import StrictBool

from server.errors import ToolError
from server.magento.reader import StoreReader
from server.magento.routes.companion import ops
from server.magento.routes.store import MODULES
from server.tools.kit.args import Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("ops")


class ModuleSearch(PageArgs):
    name: Text | None = None
    """Part of a module's name, or of its Composer package's."""
    enabled: StrictBool | None = None
    third_party: StrictBool = False
    """Leave out Magento's own."""


class Module(Result):
    name: str
    enabled: bool
    version: str | None = None
    package: str | None = None


class Modules(Page[Module]):
    note: str | None = None


@tools.read("List the installed modules", right=ops.OPS_RIGHT, routes=[MODULES], may_use=[ops.MODULES])
async def list_modules(store: StoreReader, args: ModuleSearch) -> Modules:
    """List the installed modules (extensions), third-party ones first, with their versions and whether
    each is enabled. A disabled module does nothing."""
    if reason := store.model.why_closed(ops.MODULES):
        if args.enabled is False:
            raise ToolError(f"Disabled modules cannot be seen, since {reason}. Leave `enabled` out.")
        modules = [Module(name=name, enabled=True) for name in await store.get(MODULES())]
    else:
        modules = [Module(**each) for each in await store.get(ops.MODULES())]
    found = [each for each in modules if _matches(each, args)]
    page = Modules.among(args, sorted(found, key=lambda each: (_is_magentos(each), each.name)))
    page.note = reason and f"Only enabled modules are shown, and no versions, since {reason}."
    return page


def _matches(module: Module, args: ModuleSearch) -> bool:
    return (
        (args.name or "").casefold() in f"{module.name} {module.package or ''}".casefold()
        and args.enabled in (None, module.enabled)
        and not (args.third_party and _is_magentos(module))
    )


def _is_magentos(module: Module) -> bool:
    return module.name.startswith("Magento_")
