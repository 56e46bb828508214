"""Saving an account. Magento keeps what a save leaves out, but checks all of its addresses every time."""

from collections.abc import Iterable

from server.changes.plan import Step
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import customers
from server.tools.customers.lookup import LOOKUP_ROUTES, group_name, home_scope

SAVE_ROUTES = (*LOOKUP_ROUTES, customers.ADDRESS_FORM, customers.SAVE)

# What a store's settings can make required, with the argument for each.
_OPTIONAL_PARTS = {name: name for name in ("prefix", "suffix", "company", "fax")} | {"telephone": "phone"}


def save_step(store: StoreReader, account: Record, does: str, edits: Record) -> Step:
    """To Magento a null means "leave it"; it takes "" to clear a field."""
    body = {"customer": {"id": account["id"], **edits}}
    request = customers.SAVE(account["id"], body=body, scope=home_scope(account, store.model))
    return Step(does=does, request=request)


def cleared(fields: Record) -> Record:
    return {name: "" if value is None else value for name, value in fields.items()}


async def check_addresses(store: StoreReader, others: Iterable[Record], ours: Record | None = None) -> None:
    """`ours` is the address being saved, and `others` those that stay as they are."""
    others = list(others)
    if not others and not ours:
        return
    form = {each["attribute_code"]: each for each in await store.get(customers.ADDRESS_FORM())}
    if ours and (fault := _fault(ours, form)):
        raise ToolError(f"In this store an address {fault}.")
    for address in others:
        if fault := _fault(address, form):
            raise ToolError(
                f"Magento will not save this account while its address {address['id']} is as it is: an "
                f"address {fault}. First correct it with update_customer_address, or delete it."
            )


async def side_effects(store: StoreReader, account: Record, expected_group: int) -> list[str]:
    """For a read-back: what a store's settings may make of any save."""
    if account["group_id"] == expected_group:
        return []
    await store.refresh("customer_groups")
    return [
        f"The customer is now in the group {group_name(store.model, account['group_id'])!r}. A store that "
        "assigns groups by VAT number does so at every save, unless disable_auto_group_change is set."
    ]


def required_in(form: Iterable[Record]) -> set[str]:
    return {each["attribute_code"] for each in form if each.get("required") and each.get("visible")}


def _fault(address: Record, form: dict[str, Record]) -> str | None:
    required = required_in(form.values())
    if missing := [
        part for name, part in _OPTIONAL_PARTS.items() if name in required and not address.get(name)
    ]:
        return f"needs {', '.join(missing)}"
    most_lines = form["street"].get("multiline_count") or 1
    if len(address.get("street") or ()) > most_lines:
        return f"may have at most {most_lines} street lines"
    return None
