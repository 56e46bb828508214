"""Changes a category's default values, or those of one store view."""

from typing import Any

from pydantic import Field, StrictBool

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento import names
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import ALL_VIEWS
from server.magento.routes import categories
from server.magento.routes.companion.products import CATEGORY_OVERRIDES, CATEGORY_USE_DEFAULT
from server.tools.categories import lookup, urls, views
from server.tools.categories.fields import (
    TOP_LEVEL,
    CategoryFields,
    Values,
    ViewField,
    as_body,
    overrides,
    values_of,
)
from server.tools.categories.lookup import LOOKUP_ROUTES, RIGHT, OneCategory
from server.tools.kit.args import StoreName, Text, UndoOnly
from server.tools.kit.tool import Toolset
from server.tools.products.overrides import flag

tools = Toolset("categories")

_INFERRED = (
    "Magento's API does not show overrides, so they are inferred by comparing the view with the default. "
    "One that equals the default counts as inherited."
)
_EFFECTS = {
    ("active", False): "Its page answers 404, and it leaves the menu with its subcategories. Their pages "
    "and its products stay.",
    ("in_menu", False): "It leaves the menu with its subcategories. Their pages stay.",
    ("anchor", False): "Its page no longer lists its subcategories' products, or offers attribute filters.",
    ("anchor", True): "Its page also lists its subcategories' products.",
    ("display", "block"): "Its page no longer lists products.",
}


class CategoryEdit(CategoryFields, OneCategory):
    name: Text | None = None
    store: StoreName = None
    use_default: list[ViewField] = Field(default_factory=list)
    """With `store`: fields in which that view goes back to the default value."""
    redirect: StrictBool = True
    """Whether the old URLs redirect (301) after a change of `url_key`."""
    restoring: UndoOnly[dict[str, Any] | None] = None  # in a view, None is the default value


async def _edited(store: StoreReader, sent: Sent) -> Observed:
    category = await store.find(categories.CATEGORY(sent.facts["category_id"], scope=sent.facts["scope"]))
    values = values_of(category or {})
    if (
        sent.facts.get("is_exact")
        and (known := await views.known_overrides(store, sent.facts["category_id"])) is not None
    ):
        values |= {flag(field): field in known.get(sent.facts["scope"], ()) for field in values}
    return Observed(values=values)


@tools.write(
    "Edit a category",
    right=RIGHT,
    read_back=_edited,
    routes=[*LOOKUP_ROUTES, categories.SAVE],
    may_use=[CATEGORY_OVERRIDES, CATEGORY_USE_DEFAULT],
    destructive=True,
    idempotent=True,
)
async def update_category(store: StoreReader, args: CategoryEdit) -> Plan:
    """Change a category's name, switches, URL key or texts, for all views or with `store` for one. What is
    left out stays; "" clears a text. A new name does not change the URL. To move it use move_category."""
    view = await names.view(store, args.store)
    wanted = args.restoring or _wanted(args, view)
    default = await lookup.find_category(store, args.category)
    current = await lookup.category_in(store, default["id"], view) if view else default
    before, inherited = values_of(current), values_of(default) if view else {}
    after = {field: inherited.get(field) if value is None else value for field, value in wanted.items()}
    changes, entities = differences(before, after), [lookup.category_entity(default["id"])]
    known = await views.known_overrides(store, default["id"]) if view else None
    is_exact = known is not None
    if view and known is not None:
        own = {field: before[field] for field in known.get(view.code, ())}
        changes += _unseen(wanted, own, changes, restoring=bool(args.restoring))
    else:
        own = overrides(default, current) if view else before
    subject = await lookup.path_of(store, default) + (f" in the view {view.code}" if view else "")
    if not changes:
        return Plan(
            summary=f"The category {subject} is already as asked",
            entities=entities,
            warnings=[_INFERRED] if view and not is_exact else [],
        )
    changed = {each.field for each in changes}
    after = {field: value for field, value in after.items() if changed & {field, flag(field)}}
    moved = {field: value for field, value in after.items() if field in changed}
    scope = names.scope_of(view)
    if "url_key" in moved or moved.get("active") is False:
        lookup.refuse_root(default, "be disabled or given a URL key")
    if "url_key" in moved:
        siblings = await lookup.children_of(store, default["parent_id"], scope)
        urls.check_key_is_free(after["url_key"], siblings, "Choose another.")
    sent = {field: after[field] if field in TOP_LEVEL and not is_exact else wanted[field] for field in after}
    if view:
        crossing = [field for field in after if None in (wanted[field], own.get(field))]
        warnings = [*(() if is_exact else _limits(crossing)), *_elsewhere(store, default, view)]
    else:
        warnings = await _unaffected_views(store, default, after)
    return Plan(
        summary=f"Edit the category {subject}",
        entities=entities,
        changes=changes,
        effects=[
            *(_EFFECTS[each] for each in moved.items() if each in _EFFECTS),
            *([_url_effect(redirect=args.redirect)] if "url_key" in moved else []),
        ],
        warnings=warnings,
        steps=_steps(default["id"], sent, after, scope, redirect=args.redirect),
        inverse=ToolCall(
            tool="update_category",
            arguments={
                "category": str(default["id"]),
                "store": scope,
                "redirect": args.redirect,
                "restoring": {field: own.get(field) for field in after},
            },
        ),
        facts={"category_id": default["id"], "scope": scope, "is_exact": is_exact},
    )


def _wanted(args: CategoryEdit, view: View | None) -> Values:
    given = args.given()
    if not (given or args.use_default):
        raise ToolError("Give what to change, such as `name`, `active`, `url_key` or `description`.")
    if not view:
        if args.use_default:
            raise ToolError("`use_default` needs `store`: the view that goes back to the default values.")
        return given
    if "anchor" in given:
        raise ToolError("`anchor` is the same in every view. Change it without `store`.")
    if both := sorted(given.keys() & set(args.use_default)):
        raise ToolError(f"Give {both[0]} a value or list it in `use_default`, not both.")
    if emptied := [field for field, value in given.items() if value is None]:
        raise ToolError(f"A view cannot have an empty {emptied[0]} of its own. List it in `use_default`.")
    return given | dict.fromkeys(args.use_default)


def _unseen(wanted: Values, own: Values, moved: list[Change], *, restoring: bool) -> list[Change]:
    """Overrides that equal the default: `use_default` removes one, and an undo brings it back."""
    return [
        Change(field=flag(field), before=field in own, after=value is not None)
        for field, value in wanted.items()
        if (field in own) != (value is not None) and (restoring or value is None)
        if all(each.field != field for each in moved)
    ]


def _steps(category_id: int, sent: Values, after: Values, scope: str, *, redirect: bool) -> list[Step]:
    def saving(does: str, values: Values) -> Step:
        body = as_body(values, redirect=redirect and "url_key" in values, id=category_id)
        request = categories.SAVE(category_id, body=body, scope=scope)
        return Step(does=does, request=request, fields=[*values, *map(flag, values)])

    dropped = [field for field in TOP_LEVEL if scope != ALL_VIEWS and sent.get(field, "") is None]
    saved = {field: value for field, value in sent.items() if field not in dropped}
    # Given only a null, Magento drops the view's key but can leave the path that was made from it.
    if sent.get("url_key", "") is None and after["url_key"]:
        steps = [
            saving("restore its URL", {"url_key": after["url_key"]}),
            saving("drop the overrides", saved),
        ]
    else:
        steps = [saving("save the category", saved)] if saved else []
    if dropped:
        body = {"attributeCodes": [TOP_LEVEL[field] for field in dropped]}
        request = CATEGORY_USE_DEFAULT(category_id, body=body, scope=scope)
        steps.append(Step(does="follow the default", request=request, fields=[*dropped, *map(flag, dropped)]))
    return steps


def _url_effect(*, redirect: bool) -> str:
    fate = "redirect (301) to the new ones" if redirect else "answer 404"
    return (
        "Its URL changes, as do those of its subcategories and any product URLs that include it. The old "
        f"ones {fate}."
    )


def _limits(crossing: list[str]) -> list[str]:
    """Those of stock REST. `crossing` are the fields that start or stop being inherited."""
    warnings = [_INFERRED]
    if stuck := [field for field in crossing if field in TOP_LEVEL]:
        warnings.append(
            f"Magento's API cannot remove a view's own {', '.join(stuck)}. Going back to the default, as an "
            "undo does, copies today's value, which later changes to the default do not reach. Only "
            '"Use Default Value" in the admin panel restores inheritance.'
        )
    return warnings


def _elsewhere(store: StoreReader, category: Record, view: View) -> list[str]:
    if view in lookup.views_showing(store.model, category):
        return []
    return [f"The view {view.code} has another root category, so its shoppers will not see this."]


async def _unaffected_views(store: StoreReader, category: Record, after: Values) -> list[str]:
    by_view = await views.overrides_in_each(store, category)
    return [
        f"These views have their own {field}, and keep it: {', '.join(codes)}."
        for field in after
        if (codes := [code for code, own in by_view.items() if field in own])
    ]
