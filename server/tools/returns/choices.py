"""The four lists that returns are described with. Each has the same three tools."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any, TypeVar, cast

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall, differences
from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.kit.args import Args, Id, Text, UndoOnly
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.returns import EXTENSION, FORK, routes
from server.tools.returns.routes import CONDITION, REASON, RESOLUTION_TYPE, STATUS, Table
from server.tools.returns.setup import Setup
from server.tools.sales.comments import EMOJI

tools = Toolset(EXTENSION.area)

F = TypeVar("F", bound=Callable[..., Any])

# The extension's code looks these up. Its admin panel guards them, and its REST route does not.
_BUILT_IN = frozenset(
    {
        "new_request",
        "approved",
        "rejected",
        "shipped_by_customer",
        "received_by_admin",
        "canceled_by_customer",
        "resolved",
    }
)
_MARKUP = re.compile(r"<\S|\{\{")
_LONGEST_CODE = 64
_AFTER_THE_LAST = 10

Code = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=_LONGEST_CODE)]
ViewLabels = Annotated[dict[Text, Annotated[str, Field(max_length=255)]], Field(max_length=100)]


class ChoiceEdit(Args):
    entity_id: Id | None = None
    """Omit it to create one."""
    label: Text | None = None
    code: Code | None = None
    """Only for a new one. Default: made from the label."""
    active: bool | None = None
    sort_order: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    store_labels: ViewLabels | None = None
    """Translations by store view; "" removes one."""
    as_it_was: UndoOnly[bool] = False  # the label that it had may be one that we would refuse


class OneChoice(Args):
    entity_id: Id
    only_if_unused: UndoOnly[bool] = False


class Choice(Result):
    entity_id: int
    code: str
    label: str
    active: bool
    sort_order: int
    store_labels: dict[str, str] | None
    uses: int | None
    """How many returns, or items on them, have it."""


@dataclass(frozen=True)
class _Choices:
    """The bodies of one table's tools."""

    table: Table

    async def show(self, store: StoreReader, args: PageArgs) -> Page[Choice]:
        shown = [
            Choice(
                entity_id=each["entity_id"],
                **_plain_values(each),
                store_labels=_view_labels(each, store.model) or None,
                uses=each.get("uses"),
            )
            for each in await self._rows(store, counted=True)
        ]
        return Page[Choice].among(args, shown)

    async def save(self, store: StoreReader, args: ChoiceEdit) -> Plan:
        table, rows = self.table, await self._rows(store)
        old = self._find(rows, args.entity_id) if args.entity_id else {}
        if old and args.code not in (None, old["code"]):
            raise ToolError(
                f"A code cannot change, since integrations rely on it. This one is {old['code']!r}."
            )
        for label in () if args.as_it_was else (args.label or "", *(args.store_labels or {}).values()):
            _check_label(label)
        given = {"label": args.label, "is_active": args.active, "sort_order": args.sort_order}
        # `store_labels` is left out unless it changes: the extension answers with it as a bare list, and
        # would take the positions in that list for the ids of views.
        body = {key: old[key] for key in ("entity_id", "code", *given)} if old else self._new(rows, args)
        body |= {
            key: int(each) if isinstance(each, bool) else each
            for key, each in given.items()
            if each is not None
        }
        new = old | body
        if args.store_labels:
            body["store_labels"] = await _translated(store, old, args.store_labels)
            new["view_labels"] = [{"store_id": int(k), "label": v} for k, v in body["store_labels"].items()]
        before = _values(old, store.model) if old else {}
        changes = differences(before, dict.fromkeys(before) | _values(new, store.model))
        what = f"the return {table.noun} {new['label']!r}"
        if not changes:
            return Plan(summary=f"Nothing to change in {what}", entities=[self._entity])
        request = (
            table.save(old["entity_id"], body=self._body(body))
            if old
            else table.create(body=self._body(body))
        )
        namesakes = [each["code"] for each in rows if each != old and each["label"] == new["label"]]
        return Plan(
            summary=f"{'Update' if old else 'Create'} {what}",
            entities=[self._entity],
            changes=changes,
            effects=self._effects(changes, new),
            warnings=[f"{each} has the same label." for each in namesakes],
            steps=[Step(does=f"save the {table.noun}", request=request)],
            inverse=self._restoring(old, changes),
            facts={"code": new["code"], "fields": [each.field for each in changes]},
        )

    async def saved(self, store: StoreReader, sent: Sent) -> Observed:
        row = next((each for each in await self._rows(store) if each["code"] == sent.facts["code"]), None)
        values = dict.fromkeys(sent.facts["fields"]) | (_values(row, store.model) if row else {})
        return Observed(values=values, result={"entity_id": row["entity_id"]} if row else {})

    async def delete(self, store: StoreReader, args: OneChoice) -> Plan:
        table, row = self.table, self._find(await self._rows(store, counted=True), args.entity_id)
        what = f"{table.noun} {row['label']!r}"
        instead = f"To stop offering it, set `active` to false with save_rma_{table.name}."
        built_in = _BUILT_IN | ({"refunded"} if EXTENSION.module_in(store.model) == FORK else set())
        if table is STATUS and row["code"] in built_in:
            raise ToolError(f"The extension itself relies on the {what}. {instead}")
        uses = await self._uses(store, row)
        if uses and (table is not CONDITION or args.only_if_unused):
            raise ToolError(f"The {what} is in use ({uses} times), so it cannot be deleted. {instead}")
        if table is CONDITION:
            warning = f"{'Any' if uses is None else uses} returned items that have it lose their condition."
        else:
            warning = "The store will refuse if any return has it."
        return Plan(
            summary=f"Delete the return {what}",
            entities=[self._entity],
            changes=[Change(field=table.name, before=row["label"])],
            warnings=[] if uses == 0 else [f"{warning} {instead}"],
            steps=[Step(does=f"delete the {table.noun}", request=table.delete(row["entity_id"]))],
            final_because="One that is made again has another id, and no return has it.",
            facts={"entity_id": row["entity_id"]},
        )

    async def deleted(self, store: StoreReader, sent: Sent) -> Observed:
        return Observed(
            happened=all(each["entity_id"] != sent.facts["entity_id"] for each in await self._rows(store))
        )

    @property
    def _entity(self) -> str:
        return f"return {self.table.plural.replace('_', ' ')}"

    def _body(self, row: Record) -> Record:
        return {self.table.name: row}

    async def _rows(self, store: StoreReader, *, counted: bool = False) -> Sequence[Record]:
        rows = (await Setup.read(store, self.table, counted=counted)).choices[self.table]
        # Asked again only so that the store's own refusal is raised.
        return await store.search_all(self.table.search, Criteria()) if rows is None else rows

    def _find(self, rows: Sequence[Record], row_id: int) -> Record:
        if row := next((each for each in rows if each["entity_id"] == row_id), None):
            return row
        raise ToolError(f"There is no {self.table.noun} {row_id}. See list_rma_{self.table.plural}.")

    def _new(self, rows: Sequence[Record], args: ChoiceEdit) -> Record:
        if args.label is None:
            raise ToolError(f"A new {self.table.noun} needs a label. To change one, give its entity_id.")
        code = args.code or _code_for(args.label)
        if taken := next((each for each in rows if each["code"].casefold() == code), None):
            raise ToolError(
                f"The code {code!r} is that of {taken['label']!r}. To change that one, give entity_id "
                f"{taken['entity_id']}; for a new one, give another `code`."
            )
        last = max((each["sort_order"] for each in rows), default=0)
        return {"code": code, "is_active": 1, "sort_order": last + _AFTER_THE_LAST}

    def _effects(self, changes: Sequence[Change], row: Record) -> Sequence[str]:
        if any(each.field == "active" for each in changes):
            where = "staff" if self.table is STATUS else "customers and staff"
            return [f"It is {'' if row['is_active'] else 'not '}offered to {where} from now on."]
        return ["Returns that have it show the change too."]

    def _restoring(self, old: Record, changes: Sequence[Change]) -> ToolCall:
        if not old:
            return ToolCall(
                tool=f"delete_rma_{self.table.name}",
                arguments={"only_if_unused": True},
                from_result={"entity_id": "entity_id"},
            )
        arguments: dict[str, Any] = {"entity_id": old["entity_id"], "as_it_was": True}
        for each in changes:
            name, _, view = each.field.partition(" in ")
            if view:
                arguments.setdefault("store_labels", {})[view] = each.before or ""
            else:
                arguments[name] = each.before
        return ToolCall(tool=f"save_rma_{self.table.name}", arguments=arguments)

    async def _uses(self, store: StoreReader, row: Record) -> int | None:
        if "uses" in row or self.table is CONDITION or not EXTENSION.offers(store.model, routes.RETURNS):
            return row.get("uses")
        criteria = Criteria(fields="entity_id").where(f"{self.table.name}_id", row["entity_id"])
        return (await store.search(routes.RETURNS, criteria, 1)).total


def _check_label(label: str) -> None:
    if EMOJI.search(label):
        raise ToolError("Leave the emoji out of the label: most Magento stores cannot keep one.")
    if _MARKUP.search(label):
        raise ToolError(
            "A label is plain text, and the extension may put it into e-mails unescaped. Leave out `{{`, and "
            "put a space after any `<`."
        )


def _plain_values(row: Record) -> dict[str, Any]:
    return {
        "code": row["code"],
        "label": row["label"],
        "active": bool(row["is_active"]),
        "sort_order": row["sort_order"],
    }


def _view_labels(row: Record, model: StoreModel) -> dict[str, str]:
    return {model.view_code(each["store_id"]): each["label"] for each in row.get("view_labels") or ()}


def _values(row: Record, model: StoreModel) -> dict[str, Any]:
    return _plain_values(row) | {f"label in {view}": each for view, each in _view_labels(row, model).items()}


async def _translated(store: StoreReader, old: Record, given: dict[str, str]) -> dict[str, str]:
    """All of its translations by view id, since a save replaces them all."""
    if not EXTENSION.offers(store.model, routes.SETUP):
        raise ToolError(
            "`store_labels` needs the companion module: the extension's API does not say which view a label "
            "is for, so the others could not be kept."
        )
    labels = {str(each["store_id"]): each["label"] for each in old.get("view_labels") or ()}
    for name, label in given.items():
        if (view := await names.view(store, name)) is None:
            raise ToolError("The label for all store views is `label`.")
        labels[str(view.id)] = label
    return {view_id: label for view_id, label in labels.items() if label}


def _code_for(label: str) -> str:
    plain = unicodedata.normalize("NFKD", label.casefold()).encode("ascii", "ignore").decode()
    code = "_".join(re.findall(r"[a-z0-9]+", plain))[:_LONGEST_CODE]
    if not code[:1].isalpha():
        raise ToolError("No code can be made from that label. Give a `code` that begins with a letter.")
    return code


def _add_tools(table: Table, purpose: str) -> None:
    choices, noun, nouns = _Choices(table), table.noun, table.plural.replace("_", " ")

    def named(name: str, description: str, method: F) -> F:
        """A tool takes its name and description from its function, which a bound method cannot be given."""
        function = wraps(method)(lambda store, args: method(store, args))
        function.__name__, function.__doc__ = name, description
        return cast(F, function)

    tools.read(f"List return {nouns}", right=table.right, routes=[table.search], may_use=[routes.SETUP])(
        named(f"list_rma_{table.plural}", f"List the {nouns} for returns: {purpose}.", choices.show)
    )
    tools.write(
        f"Add or edit a return {noun}",
        right=table.right,
        read_back=choices.saved,
        routes=[table.search, table.create, table.save],
        may_use=[routes.SETUP],
        destructive=True,
        idempotent=True,
    )(
        named(
            f"save_rma_{table.name}",
            f"Create one of the {nouns} that returns can have, or rename, translate, reorder or deactivate "
            "one. Omitted fields keep their values.",
            choices.save,
        )
    )
    in_use = "Items that have it lose it" if table is CONDITION else "One that a return has cannot be deleted"
    tools.write(
        f"Delete a return {noun}",
        right=table.right,
        read_back=choices.deleted,
        routes=[table.search, table.delete],
        may_use=[routes.SETUP] if table is CONDITION else [routes.SETUP, routes.RETURNS],
        destructive=True,
        idempotent=True,
    )(
        named(
            f"delete_rma_{table.name}",
            f"Delete one of the {nouns} that returns can have. {in_use}, so deactivating it with "
            f"save_rma_{table.name} is usually better.",
            choices.delete,
        )
    )


_add_tools(STATUS, "the steps of their workflow")
_add_tools(REASON, "why customers may send goods back")
_add_tools(RESOLUTION_TYPE, "what customers may ask for, such as a repair or an exchange")
_add_tools(CONDITION, "the states that goods come back in, such as unopened or damaged")
