"""An account's address book as Magento saves it, and which of its addresses are the defaults.

Magento adds or edits an address only by saving the account with its whole book, and deletes those that are
not listed. An address listed by its id alone stays as it is.
"""

from server.changes.plan import Change, Step
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.customers.saving import cleared, save_step

Defaults = dict[str, int | None]  # the id of the address, for either or both of the flags

NEW = 0  # stands for the id of the address that is being added

_FLAGS = ("default_billing", "default_shipping")
_REGION = ("region", "region_code", "region_id")


def addresses_of(account: Record) -> list[Record]:
    return account.get("addresses") or []


def address_with(account: Record, address_id: int | None) -> Record | None:
    return next((each for each in addresses_of(account) if each["id"] == address_id), None)


def address_body(flat: Record) -> Record:
    region = {"region": flat["region"], "region_id": flat["region_id"] or 0}
    postal = cleared({name: value for name, value in flat.items() if name not in _REGION})
    return postal | {"region": region, "region_id": region["region_id"]}


def save_book(
    store: StoreReader, account: Record, does: str, defaults: Defaults, edits: dict[int, Record | None]
) -> Step:
    """`edits` has an address's changed fields by its id, or None to delete it."""
    entries: dict[int, Record | None] = {each["id"]: {} for each in addresses_of(account)}
    book = {key: dict(fields) for key, fields in (entries | edits).items() if fields is not None}
    for flag, holder in defaults.items():
        marked = defaults_of(account)[flag] if holder is None else holder
        if marked in book:
            book[marked][flag] = holder is not None
    listed = [fields if key == NEW else {"id": key, **fields} for key, fields in book.items()]
    return save_step(store, account, does, {"addresses": listed})


def defaults_of(account: Record) -> Defaults:
    book = addresses_of(account)
    return {flag: next((each["id"] for each in book if each.get(flag)), None) for flag in _FLAGS}


def restored_defaults(account: Record, former: Defaults | None) -> Defaults:
    """Those that change. An address that has been deleted since cannot be the default again."""
    possible = {flag: to if address_with(account, to) else None for flag, to in (former or {}).items()}
    return {flag: to for flag, to in possible.items() if to != defaults_of(account)[flag]}


def default_changes(account: Record, defaults: Defaults) -> list[Change]:
    before = default_values(account)
    return [Change(field=flag, before=before[flag], after=_label(to)) for flag, to in defaults.items()]


def default_values(account: Record, new: int = NEW) -> dict[str, str | None]:
    """By `Change.field`. `new` is the id that the added address was given."""
    return {flag: _label(NEW if holder == new else holder) for flag, holder in defaults_of(account).items()}


def _label(address_id: int | None) -> str | None:
    return {None: None, NEW: "the new address"}.get(address_id, f"address {address_id}")
