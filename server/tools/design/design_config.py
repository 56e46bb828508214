"""Content > Design > Configuration: the theme, the head, header and footer of every page, and robots.txt."""

from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from server.changes.plan import Content, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento.names import suggest
from server.magento.reader import StoreReader
from server.magento.routes.companion.config import DESIGN, SAVE_DESIGN
from server.tools.config.scopes import Scope, Scoped, as_arguments
from server.tools.config.settings import Setting, ShownSetting, Value, stale_caches
from server.tools.kit.args import Text
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.replacing import Replacements, replaced
from server.tools.text_diff import text_diff

tools = Toolset("design")

_RIGHT = "Magento_Config::config_design"
_MOST_FIELDS = 20
_THEME = "theme_theme_id"
_THEME_CACHES = ["layout", "translate"]
_ON_EVERY_PAGE = {"head_includes": "the <head>", "footer_absolute_footer": "the end"}


class DesignQuery(Scoped):
    words: Text | None = None
    """Only fields with these in their names, such as `footer`."""


class DesignEdit(Scoped):
    values: dict[Text, Value] = Field({}, max_length=_MOST_FIELDS)
    """By field, as get_design_config names them: header_welcome, footer_copyright, theme_theme_id…"""
    replace: dict[Text, Replacements] = Field({}, max_length=_MOST_FIELDS)
    """Small edits to a long text, by field."""
    inherit: list[Text] = Field([], max_length=_MOST_FIELDS)
    """Fields that drop this scope's own value."""

    @model_validator(mode="after")
    def _each_field_once(self) -> Self:
        named = [*self.values, *self.replace, *self.inherit]
        if not 0 < len(named) <= _MOST_FIELDS or len(set(named)) < len(named):
            raise ValueError(
                f"name 1 to {_MOST_FIELDS} fields, each once, in `values`, `replace` or `inherit`"
            )
        return self


class DesignConfig(Result):
    scope: str
    fields: dict[str, ShownSetting]


class _Form(NamedTuple):
    scope: Scope  # in single-store mode the website, whichever was asked for
    settings: dict[str, Setting]
    caches: list[str]

    def writable(self, name: str) -> Setting:
        if name not in self.settings:
            raise ToolError(f"No design field {name!r}. {suggest(name, self.settings)}")
        self.settings[name].check_writable()
        return self.settings[name]


@tools.read("Read the design configuration", right=_RIGHT, routes=[DESIGN])
async def get_design_config(store: StoreReader, args: DesignQuery) -> DesignConfig:
    """Show the design settings of the default scope, a website or a store view: theme, logo, page title,
    head scripts, welcome text, footer copyright, robots.txt, watermarks, and e-mails' header and footer."""
    form = await _load(store, await args.scope(store))
    words = (args.words or "").casefold().split()
    fields = {
        name: ShownSetting(**setting.shown(with_options=True))
        for name, setting in form.settings.items()
        if all(word in f"{name} {setting.record['path']}".casefold() for word in words)
    }
    if not fields:
        raise ToolError(f"No design field has {args.words!r} in its name. Leave `words` out to see them all.")
    return DesignConfig(scope=form.scope.in_words(store.model), fields=fields)


async def _saved(store: StoreReader, sent: Sent) -> Observed:
    form = await _load(store, Scope.of(dict(sent.facts)))
    touched = (setting for name, setting in form.settings.items() if name in sent.facts["fields"])
    return Observed(values={field: value for each in touched for field, value in each.values_now().items()})


@tools.write(
    "Change the design configuration",
    right=_RIGHT,
    read_back=_saved,
    routes=[DESIGN, SAVE_DESIGN],
    destructive=True,
    idempotent=True,
)
async def update_design_config(store: StoreReader, args: DesignEdit) -> Plan:
    """Change design settings for the default scope, a website or a store view: theme, page title, head
    scripts, welcome text, footer copyright, robots.txt, demo notice. What is left out stays. Not images."""
    form = await _load(store, await args.scope(store))
    edits = [(each, value) for each, value in _wanted(form, args) if value != each.own_value]
    where, entities = form.scope.in_words(store.model), ["design configuration"]
    if not edits:
        return Plan(summary=f"The design of the {where} is already as asked", entities=entities)
    after = {each.name: each.value_with(value) for each, value in edits}
    scripts = [warning for name, value in after.items() for warning in _script_warnings(name, value)]
    fields = [{"name": each.name} | ({} if value is None else {"value": value}) for each, value in edits]
    restoring: dict[str, Any] = {
        "values": {each.name: each.own_value for each, _ in edits if each.own_value is not None},
        "inherit": [each.name for each, _ in edits if each.own_value is None],
    }
    return Plan(
        summary=f"Change the design of the {where}",
        entities=entities,
        changes=[c for each, value in edits for c in differences(each.values_now(), each.values_with(value))],
        contents=[Content(field=each.name, before=each.value, after=after[each.name]) for each, _ in edits],
        effects=[
            *(line for each, _ in edits for line in text_diff(each.name, each.value, after[each.name])),
            *(line for each, _ in edits for line in each.reach()),
            *stale_caches(form.caches + (_THEME_CACHES if _THEME in after else [])),
        ],
        warnings=[
            *scripts,
            *(each for name, value in after.items() for each in _warnings(name, value)),
        ],
        steps=[
            Step(does="save the design", request=SAVE_DESIGN(body={**form.scope._asdict(), "fields": fields}))
        ],
        inverse=ToolCall(
            tool="update_design_config", arguments=restoring | as_arguments(form.scope, store.model)
        ),
        facts={"fields": list(after), **form.scope._asdict()},
        concerns=["script"] if scripts else [],
    )


async def _load(store: StoreReader, asked: Scope) -> _Form:
    answer = await store.get(DESIGN(query=asked.query))
    scope = Scope.of(answer)
    settings = {each["label"]: Setting(each["label"], each, scope, store.model) for each in answer["items"]}
    return _Form(scope, settings, answer["stale_caches"])


def _wanted(form: _Form, args: DesignEdit) -> list[tuple[Setting, str | None]]:
    """Each field with the value that this scope will have of its own."""
    wanted: list[tuple[Setting, str | None]] = []
    for name in [*args.values, *args.replace, *args.inherit]:
        setting, value = form.writable(name), None
        if name in args.values:
            value = setting.stored(args.values[name])
        elif name in args.replace:
            value = setting.stored(replaced(name, setting.value, args.replace[name]))
        # Magento keeps no design value that only repeats the scope above.
        repeats = form.scope != Scope() and value == setting.value_with(None) and value != setting.own_value
        wanted.append((setting, None if repeats else value))
    return wanted


def _script_warnings(name: str, value: str) -> list[str]:
    if name in _ON_EVERY_PAGE:
        return [
            f"{name} goes as raw HTML into {_ON_EVERY_PAGE[name]} of every page, checkout included. "
            "A script there can read all that shoppers type."
        ]
    return []


def _warnings(name: str, value: str) -> list[str]:
    if name == _THEME:
        return [
            "Widgets belong to a theme, so those of the old one may stop showing. In production mode the new "
            "theme's static files must already be deployed, or pages lose their styles."
        ]
    if name == "default_robots" and "NOINDEX" in value:
        return ["NOINDEX tells search engines to drop every page of this scope from their results."]
    if name == "custom_instructions" and "disallow:/" in value.casefold().replace(" ", "").split():
        return ["`Disallow: /` closes the whole site to the crawlers that it is addressed to."]
    if name == "head_demonotice" and value == "1":
        return ["Every page will tell shoppers that orders are not fulfilled."]
    return []
