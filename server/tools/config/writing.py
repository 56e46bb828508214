"""Changing one setting. What may be changed at all is decided in the companion."""

from fnmatch import fnmatchcase
from typing import Any, Self

from pydantic import StrictBool, model_validator

from server.changes.plan import Content, Observed, Plan, Sent, Step, ToolCall, differences
from server.magento.errors import Refused
from server.magento.reader import StoreReader
from server.magento.routes.companion.config import CHECK_SETTING, SAVE_SETTING, SETTINGS
from server.tools.config.reading import RIGHT, Path, no_such_setting, settings_at
from server.tools.config.scopes import Scope, Scoped, as_arguments
from server.tools.config.settings import Setting, Value, stale_caches
from server.tools.kit.tool import Toolset
from server.tools.text_diff import text_diff

tools = Toolset("config")

_WARNINGS = {
    "web/*secure/*": "A wrong value can put the store out of reach, of Storehand too, and so of an undo.",
    "web/url/use_store": "This changes every address of the storefront.",
    "web/cookie/cookie_[dp]*": "A wrong value keeps shoppers from signing in and from filling a cart.",
    "catalog/seo/*_url_suffix": "Magento rewrites the addresses at once, and the old ones get no redirect.",
    "catalog/seo/generate_category_product_rewrites": (
        "Switching it off deletes the category URL rewrites of all products, and no undo restores them."
    ),
    "catalog/price/scope": "Going global discards the websites' own prices, and no undo restores them.",
    "currency/options/base": "Prices are not converted: the same numbers are charged in the new currency.",
}


class SettingEdit(Scoped):
    path: Path
    """From get_config."""
    value: Value | None = None
    """An option goes by its label or value; several in a list."""
    inherit: StrictBool = False
    """Instead of a value: drop this scope's own."""

    @model_validator(mode="after")
    def _value_or_inherit(self) -> Self:
        if self.inherit != (self.value is None):
            raise ValueError("give either `value` or `inherit: true`")
        return self


async def _saved(store: StoreReader, sent: Sent) -> Observed:
    setting, _ = await _find(store, sent.facts["path"], Scope.of(dict(sent.facts)))
    return Observed(values=setting.values_now())


@tools.write(
    "Change a configuration setting",
    right=RIGHT,
    read_back=_saved,
    routes=[SETTINGS, CHECK_SETTING, SAVE_SETTING],
    destructive=True,
    idempotent=True,
)
async def set_config(store: StoreReader, args: SettingEdit) -> Plan:
    """Change a setting of Stores > Configuration for the default scope, a website or a store view, or let it
    inherit again. Only paths that the store's administrator has listed as writable, and never secrets."""
    scope = await args.scope(store)
    setting, caches = await _find(store, args.path, scope)
    setting.check_writable()
    value = None if args.value is None else setting.stored(args.value)
    where, entities = scope.in_words(store.model), [f"setting {args.path}"]
    if value == setting.own_value:
        return Plan(summary=f"{args.path} is already as asked in the {where}", entities=entities)
    await store.get(CHECK_SETTING(body=_body(setting, value)))
    after = setting.value_with(value)
    final_because = await _why_no_way_back(store, setting)
    restoring: dict[str, Any] = (
        {"inherit": True} if setting.own_value is None else {"value": setting.own_value}
    )
    arguments = {"path": args.path, **restoring, **as_arguments(scope, store.model)}
    return Plan(
        summary=f"Change {setting.record['label']!r} ({setting.record['location']}) in the {where}",
        entities=entities,
        changes=differences(setting.values_now(), setting.values_with(value)),
        contents=[Content(field=args.path, before=setting.value, after=after)],
        effects=[*text_diff(args.path, setting.value, after), *setting.reach(), *stale_caches(caches)],
        warnings=[warning for pattern, warning in _WARNINGS.items() if fnmatchcase(args.path, pattern)],
        steps=[Step(does="save the setting", request=SAVE_SETTING(body=_body(setting, value)))],
        inverse=None if final_because else ToolCall(tool="set_config", arguments=arguments),
        final_because=final_because,
        facts={"path": args.path, **scope._asdict()},
        concerns=["configuration"],
    )


async def _find(store: StoreReader, path: str, scope: Scope) -> tuple[Setting, list[str]]:
    found = await settings_at(store, path, scope)
    if not found["items"] or found["items"][0]["path"] != path:
        raise no_such_setting(path)
    return Setting(path, found["items"][0], scope, store.model), found["stale_caches"]


async def _why_no_way_back(store: StoreReader, setting: Setting) -> str | None:
    """A value that came by another way than the admin panel may break its rules."""
    try:
        if setting.own_value is not None:
            await store.get(CHECK_SETTING(body=_body(setting, setting.own_value)))
    except Refused as refusal:
        return f"The present value could not be saved again. {refusal}"
    return None


def _body(setting: Setting, value: str | None) -> dict[str, Any]:
    return {"path": setting.name, **setting.scope._asdict(), **({} if value is None else {"value": value})}
