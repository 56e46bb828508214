from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento import names
from server.magento.model import StoreModel, View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.magento.routes.companion.products import OVERRIDES, SAVE_IN_VIEW
from server.tools.kit.args import Sku, StoreName, UndoOnly
from server.tools.kit.tool import Toolset
from server.tools.products import asking, forms, overrides, specials, urls, values
from server.tools.products.asking import field_of
from server.tools.products.saving import RIGHT, SAVE_ROUTES, find_with_overrides, product_entity, save_request
from server.tools.products.values import AttributeValue, Stored

tools = Toolset("products")

_NEVER_EMPTY = ("status", "visibility", "url_key")


class ProductEdit(asking.ProductValues):
    sku: Sku
    store: StoreName = None
    clear: asking.Codes | None = None
    """Fields or attribute codes to empty."""
    use_default: asking.Codes | None = None
    """With `store`: those whose override to remove."""
    restore: UndoOnly[dict[str, Stored] | None] = None

    def given(self) -> list[tuple[str, AttributeValue | None]]:
        emptied = (*(self.clear or ()), *(self.use_default or ()))
        return [*super().given(), *((name, None) for name in emptied), *(self.restore or {}).items()]


@dataclass(frozen=True)
class _Scope:
    """A product in one view, or in none. In its edits, a None stands for what that scope inherits."""

    model: StoreModel
    form: forms.Form
    view: View | None
    record: Record
    default_record: Record
    overridden: list[str] | None  # by the view, if the companion has said

    @property
    def is_exact(self) -> bool:
        return self.overridden is not None

    @cached_property
    def held(self) -> dict[str, Any]:
        return values.stored_values(self.record)

    @cached_property
    def inherited(self) -> dict[str, Any]:
        return values.stored_values(self.default_record) if self.view else {}

    def after(self, edits: Mapping[str, Stored]) -> dict[str, Any]:
        return self.held | {code: value or self.inherited.get(code) for code, value in edits.items()}

    def own(self, code: str) -> Stored:
        """The value that this scope itself holds."""
        if self.overridden is None:
            return self._unless_default(code, self.held.get(code))
        return self.held.get(code) if code in self.overridden else None

    def needed(self, edits: Mapping[str, Stored], *, restoring: bool = False) -> dict[str, Stored]:
        """Asking for the default's own value removes an override. Only an undo brings such a one back."""
        after, as_given = self.after(edits), restoring and self.is_exact
        return {
            code: value if as_given else self._unless_default(code, value)
            for code, value in edits.items()
            if not self._same(code, after[code], self.held.get(code))
            or ((as_given or value is None) and self._crosses(code, value))
        }

    def changes(self, edits: Mapping[str, Stored]) -> list[Change]:
        moved = differences(
            *(asking.as_fields(self.model, each, edits) for each in (self.held, self.after(edits)))
        )
        return moved + [
            Change(field=overrides.flag(field_of(code)), before=not value, after=bool(value))
            for code, value in edits.items()
            if self._crosses(code, value) and all(each.field != field_of(code) for each in moved)
        ]

    def scope_of(self, code: str) -> str:
        return str(self.form.detailed[code].get("scope"))

    def _crosses(self, code: str, value: Stored) -> bool:
        """Whether the view is known to start or stop inheriting it."""
        return self.overridden is not None and (code in self.overridden) != bool(value)

    def _unless_default(self, code: str, value: Stored) -> Stored:
        return None if self._same(code, value, self.inherited.get(code)) else value

    def _same(self, code: str, one: Stored, other: Stored) -> bool:
        return bool(values.shown(self.model, code, one) == values.shown(self.model, code, other))


async def _values_now(store: StoreReader, sent: Sent) -> Observed:
    record = await store.find(catalog.PRODUCT(sent.facts["sku"], scope=sent.facts["scope"]))
    if record is None:
        return Observed(happened=False)
    held, codes = values.stored_values(record), sent.facts["codes"]
    await values.learn_labels(store, [{code: held[code] for code in codes if code in held}])
    # Where overrides are inferred, one that equalled the old default shows only now.
    kept = await overrides.out_of_reach(store, record, sent.facts["overridable"])
    notes = [each for each in kept if each not in sent.facts["announced"]]
    shown = asking.as_fields(store.model, held, codes)
    if (view_id := sent.facts.get("exact_in")) and (
        known := await overrides.by_view(store, record["sku"])
    ) is not None:
        shown |= {overrides.flag(field_of(code)): code in known.get(view_id, ()) for code in codes}
    return Observed(values=shown, notes=notes)


@tools.write(
    "Update a product",
    right=RIGHT,
    read_back=_values_now,
    routes=[*SAVE_ROUTES, catalog.PRODUCTS],
    may_use=[OVERRIDES, SAVE_IN_VIEW],
    destructive=True,
    idempotent=True,
    everyday=True,
)
async def update_product(store: StoreReader, args: ProductEdit) -> Plan:
    """Change only the given fields of a product: the default values, or with `store` that view's overrides.
    Stock, categories and images have tools of their own."""
    scope, edits = await _read(store, args)
    sku, view, type_id = scope.record["sku"], scope.view, scope.record["type_id"]
    where = f" in the view {view.code}" if view else ""
    inferred = [] if scope.is_exact else [overrides.INFERRED]
    if not edits:
        hidden = inferred if args.use_default else []
        return Plan(summary=f"{sku} is as asked{where}", entities=[product_entity(sku)], warnings=hidden)

    zone, after = store.model.zone(view), scope.after(edits)
    today = specials.today_in(zone)
    if args.restore is None:
        specials.check(type_id, after, edits, today)
    if "url_key" in edits:
        await _check_url_key(
            store, scope, after["url_key"], is_new=bool(edits["url_key"]) and not args.restore
        )
    overridable = [code for code in edits if not view and scope.scope_of(code) != "global"]
    reach = inferred if view else await overrides.out_of_reach(store, scope.record, overridable)
    cut, rise = specials.moves(type_id, scope.held, after, today)
    restore = {code: scope.own(code) for code in edits}
    return Plan(
        summary=f"Update {sku}{where}",
        entities=[product_entity(sku)],
        changes=scope.changes(edits),
        effects=[
            *specials.effects(type_id, after, edits, zone),
            *_effects_on_shoppers(scope.held, edits, after),
            *(_effects_in_view(scope, view, edits) if view else ()),
        ],
        warnings=[*specials.warnings(type_id, after, edits, today), *reach],
        steps=_steps(scope, edits),
        inverse=ToolCall(
            tool="update_product",
            arguments={"sku": sku, "store": names.scope_of(view), "restore": dict(restore)},
        ),
        facts={
            "sku": sku,
            "scope": names.scope_of(view),
            "codes": list(edits),
            "overridable": list(overridable),
            "announced": list(reach),
            "exact_in": view.id if view and scope.is_exact else None,
        },
        further_areas=asking.areas_of(store.model, edits),
        price_cut_percent=cut,
        price_rise_percent=rise,
    )


async def _read(store: StoreReader, args: ProductEdit) -> tuple[_Scope, dict[str, Stored]]:
    """The product as it is, and the edits that would change something."""
    view, asked = await names.view(store, args.store), await asking.by_code(store, args)
    if not asked:
        raise ToolError("Give at least one field to change, such as price, status or attributes.")
    record, default, overridden = await find_with_overrides(store, args.sku, view)
    days = [code for code in specials.CODES if specials.PRICE in asked]
    form = await forms.form_of(store, record["attribute_set_id"], record["type_id"], {*asked, *days})
    await values.learn_labels(store, map(values.custom_values, (record, default)))
    scope = _Scope(store.model, form, view, record, default, overridden)
    if args.restore is not None:
        for code in args.restore:
            form.field(code)
        return scope, scope.needed(args.restore, restoring=True)

    edits = await asking.to_store(store, form, asked, scope.held)
    _check_scope(scope, edits, [await asking.code_of(store, name) for name in args.use_default or ()])
    if not view:
        edits |= specials.stale_days(scope.held, edits, specials.today_in(store.model.zone()))
    needed = scope.needed(edits)
    asking.check_editable(needed)
    return scope, needed


def _check_scope(scope: _Scope, edits: Mapping[str, Stored], inheriting: list[str]) -> None:
    if inheriting and not scope.view:
        raise ToolError("use_default removes a view's overrides, so give `store` too.")
    for code, value in edits.items():
        name = field_of(code)
        if scope.view and scope.scope_of(code) == "global":
            raise ToolError(
                f"In this store {name} is the same in all views, so setting it for one would change it "
                "everywhere. If that is wanted, leave out `store`."
            )
        if scope.view and value is None and code not in inheriting:
            raise ToolError(
                f"Magento does not keep an empty {name} for one view. To follow the default, name it in "
                "use_default."
            )
        if not scope.view and value is None and code in (*_NEVER_EMPTY, *scope.form.required()):
            raise ToolError(f"{name} is required, so it cannot be emptied.")


async def _check_url_key(store: StoreReader, scope: _Scope, key: Stored, *, is_new: bool) -> None:
    if key and is_new:
        urls.check_form(key)
    if key:
        await urls.check_free(
            store, key, scope.record["sku"], overrides.website_ids(scope.record), scope.view
        )


def _steps(scope: _Scope, edits: dict[str, Stored]) -> list[Step]:
    def step(does: str, sent: dict[str, Stored], codes: list[str]) -> Step:
        request = save_request(
            scope.record, scope.form, sent, scope.view, by_companion=scope.is_exact, inherited=scope.inherited
        )
        fields = [field_of(code) for code in codes]
        return Step(
            does=does, request=request, fields=[*fields, *map(overrides.flag, fields * scope.is_exact)]
        )

    if not scope.view or edits.get("url_key", "kept") is not None:
        return [step("save the product", edits, list(edits))]
    # Magento makes a new key from the view's name, so the key inherits only in a save that has no name.
    name = edits.get("name", scope.own("name"))
    first = step(
        "save the product", edits | {"name": None}, [code for code in edits if code != "name" or not name]
    )
    again = {code: value for code, value in edits.items() if code != "url_key"} | {"name": name}
    return [first, step("set the view's name", again, ["name"])] if name else [first]


def _effects_on_shoppers(
    held: Mapping[str, Any], edits: Mapping[str, Stored], after: Mapping[str, Any]
) -> list[str]:
    hidden = str(values.VISIBILITIES["not_visible"])
    effects = []
    if (
        "url_key" in edits
        and held.get("url_key")
        and hidden not in (held.get("visibility"), after.get("visibility"))
    ):
        effects.append(f"Its old address, {held['url_key']}, redirects to the new one (301).")
    if "visibility" in edits and after["visibility"] == hidden:
        effects.append("Its own page and the redirects to it are removed. It can still be sold as a variant.")
    if "status" in edits and after["status"] == str(values.STATUSES["disabled"]):
        effects.append("Shoppers can no longer see or buy it, on its own or as part of another product.")
    return effects


def _effects_in_view(scope: _Scope, view: View, edits: Mapping[str, Stored]) -> list[str]:
    pins_first_day = not scope.is_exact and bool(scope.after(edits).get(specials.PRICE))
    following = [
        code for code in edits if edits[code] is None and (code != specials.FIRST_DAY or not pins_first_day)
    ]
    own = [code for code in edits if code not in following]
    shared = [code for code in edits if scope.scope_of(code) == "website"]
    siblings = [each.code for each in overrides.views_of(scope.model, [view.website.id]) if each != view]
    sentences = {
        f"{view.code} follows the default again for {_listed(following)}.": following,
        f"{view.code} overrides {_listed(own)}, so later changes of the default will not show there.": own,
        f"The whole website shares {_listed(shared)}, so {', '.join(siblings)} will change too.": shared
        and siblings,
        "A save in a view gives its website a copy of the special price's first day.": pins_first_day,
        "A save in a view gives it a copy of the images' labels.": not scope.is_exact
        and scope.record.get("media_gallery_entries"),
        f"Shoppers will not see it there: it is not on the website {view.website.code}.": (
            view.website.id not in overrides.website_ids(scope.record)
        ),
    }
    return [sentence for sentence, holds in sentences.items() if holds]


def _listed(codes: list[str]) -> str:
    return ", ".join(map(field_of, codes))
