"""Finding a setting and reading it."""

from typing import Annotated, Self

from pydantic import AfterValidator, model_validator

from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion.config import SETTINGS
from server.tools.config.scopes import Scope, Scoped
from server.tools.config.settings import Setting, ShownSetting
from server.tools.kit.args import Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.tool import Toolset

tools = Toolset("config")

RIGHT = "Magento_Config::config"

_SCOPE_NAMES = {"default": "default", "websites": "website", "stores": "store view"}


def _trimmed(path: str) -> str:
    if not (trimmed := path.strip("/* ")):
        raise ValueError("give at least a section, such as `catalog`")
    return trimmed


Path = Annotated[Text, AfterValidator(_trimmed)]


class SettingSearch(Scoped, PageArgs):
    path: Path | None = None
    """A setting's path, or a section or group such as `carriers/flatrate`."""
    words: Text | None = None
    """Words from its label or path, such as `store phone`."""

    @model_validator(mode="after")
    def _narrowed(self) -> Self:
        if not (self.path or self.words):
            raise ValueError("give `path`, or `words` to search for")
        return self


class ConfigValue(ShownSetting):
    path: str
    label: str
    found_under: str | None
    comment: str | None
    can_be_set_for: list[str]


@tools.read("Read store configuration", right=RIGHT, routes=[SETTINGS])
async def get_config(store: StoreReader, args: SettingSearch) -> Page[ConfigValue]:
    """Read or find settings of Stores > Configuration by path, section or words: each value, and whether the
    default, a website or a store view sets it. A single match shows its options. Secrets are withheld."""
    scope = await args.scope(store)
    query = {"path": args.path, "words": args.words, "offset": str(args.offset), "limit": str(args.page_size)}
    found = await store.get(SETTINGS(query={k: v for k, v in query.items() if v} | scope.query))
    if not found["total_count"] and args.path and not args.words:
        raise no_such_setting(args.path)
    items = [
        ConfigValue(
            **Setting(each["path"], each, scope, store.model).shown(with_options=found["total_count"] == 1),
            path=each["path"],
            label=each["label"],
            found_under=each.get("location"),
            comment=each.get("comment"),
            can_be_set_for=[_SCOPE_NAMES[name] for name in each["scopes"]],
        )
        for each in found["items"]
    ]
    return Page[ConfigValue].of(args, items, found["total_count"])


async def settings_at(store: StoreReader, path: str, scope: Scope) -> Record:
    answer: Record = await store.get(SETTINGS(query={"path": path, "limit": "1", **scope.query}))
    return answer


def no_such_setting(path: str) -> ToolError:
    if path.casefold().partition("/")[0] == "design":
        return ToolError(
            "Design settings have tools of their own: get_design_config and update_design_config."
        )
    return ToolError(f"No setting has the path {path!r}. Look for it with get_config and `words`.")
