"""Adding, editing and deleting a customer's saved addresses."""

from typing import Annotated, Any

from pydantic import Field, StrictBool

from server.changes.plan import Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import customers
from server.tools.addresses import (
    ADDRESS_ROUTES,
    AddressEdit,
    WholeAddress,
    address_changes,
    address_values,
    flat_address,
    resolve_address,
    restoring_address,
)
from server.tools.customers.book import (
    NEW,
    Defaults,
    address_body,
    address_with,
    addresses_of,
    default_changes,
    default_values,
    defaults_of,
    restored_defaults,
    save_book,
)
from server.tools.customers.lookup import (
    LOOKUP_ROUTES,
    MANAGE,
    OneCustomer,
    customer_entity,
    find_customer,
    home_scope,
)
from server.tools.customers.saving import SAVE_ROUTES, check_addresses, side_effects
from server.tools.kit.args import Id, UndoOnly
from server.tools.kit.tool import Toolset

tools = Toolset("customers")

_NATURAL_KEY = ("lastname", "street", "city", "postcode")
_ORDERS_KEEP_THEIRS = "Orders already placed keep their own copy of the address."


class _Flags(OneCustomer):
    default_billing: StrictBool | None = None
    default_shipping: StrictBool | None = None


class OneAddress(OneCustomer):
    address_id: Annotated[Id, Field(description="From get_customer.")]
    former_defaults: UndoOnly[Defaults | None] = None


class NewAddress(_Flags):
    address: WholeAddress
    custom_attributes: UndoOnly[list[Record] | None] = None
    defaults_left: UndoOnly[Defaults | None] = None  # by the deletion; one set since is not taken over


class SavedAddressEdit(_Flags, OneAddress):
    address: AddressEdit | None = None


async def _added(store: StoreReader, sent: Sent) -> Observed:
    account = await _account_now(store, sent)
    known, key = sent.facts["address_ids"], sent.facts["natural_key"]
    fresh = [
        each for each in addresses_of(sent.answers[0] if sent.answers else account) if each["id"] not in known
    ]
    ours = [each["id"] for each in fresh if sent.answers or _natural_key(each) == key]
    address = address_with(account, ours[0]) if ours else None
    if address is None:
        return Observed(values=address_values(None), happened=False)
    return Observed(
        values=address_values(address) | default_values(account, new=address["id"]),
        result={"address_id": address["id"]},
        notes=await side_effects(store, account, sent.facts["group_id"]),
    )


@tools.write(
    "Add a customer's address",
    right=MANAGE,
    read_back=_added,
    routes=[*SAVE_ROUTES, *ADDRESS_ROUTES],
    idempotent=True,
    shows_people=True,
)
async def create_customer_address(store: StoreReader, args: NewAddress) -> Plan:
    """Add an address to a customer's address book, optionally as the default for billing or shipping."""
    account = await find_customer(store, args)
    entity, book = customer_entity(account["id"]), addresses_of(account)
    address = await resolve_address(store, args.address, scope=home_scope(account, store.model))
    twin = next((each for each in book if address_values(each) == address_values(address)), None)
    if twin and not args.address.as_it_was:
        already = f"Customer {account['id']} already has that address, as address {twin['id']}"
        if any(_wanted_defaults(args, account, twin["id"]).values()):
            raise ToolError(f"{already}. Make it the default with update_customer_address.")
        return Plan(summary=already, entities=[entity])
    await check_addresses(store, book, address)
    former = defaults_of(account)
    taken = [flag for flag, left in (args.defaults_left or {}).items() if former[flag] not in (left, None)]
    defaults = {flag: to for flag, to in _wanted_defaults(args, account, NEW).items() if flag not in taken}
    body = {name: value for name, value in address_body(address).items() if value != ""}
    if args.custom_attributes:
        body["custom_attributes"] = args.custom_attributes
    return Plan(
        summary=f"Add an address for {entity}",
        entities=[entity],
        changes=[*address_changes(None, address), *default_changes(account, defaults)],
        effects=["It comes back under a new id."] if args.address.as_it_was else [],
        warnings=[f"{flag} has been set to address {former[flag]} since, and stays so." for flag in taken],
        steps=[save_book(store, account, "add the address", defaults, {NEW: body})],
        inverse=ToolCall(
            tool="delete_customer_address",
            arguments={
                "customer": account["id"],
                "former_defaults": {flag: former[flag] for flag in defaults},
            },
            from_result={"address_id": "address_id"},
        ),
        facts=_facts(store, account)
        | {"address_ids": [each["id"] for each in book], "natural_key": _natural_key(address)},
    )


async def _edited(store: StoreReader, sent: Sent) -> Observed:
    account = await _account_now(store, sent)
    return Observed(
        values=address_values(address_with(account, sent.facts["address_id"])) | default_values(account),
        notes=await side_effects(store, account, sent.facts["group_id"]) if account else [],
    )


@tools.write(
    "Edit a customer's address",
    right=MANAGE,
    read_back=_edited,
    routes=[*SAVE_ROUTES, *ADDRESS_ROUTES],
    destructive=True,
    idempotent=True,
    shows_people=True,
)
async def update_customer_address(store: StoreReader, args: SavedAddressEdit) -> Plan:
    """Change parts of a saved address, or whether it is the default for billing or shipping. An order that
    has been placed needs update_order_address."""
    parts = args.address or AddressEdit()
    if not parts.model_fields_set and args.default_billing is None and args.default_shipping is None:
        raise ToolError("Give what to change: parts in `address`, `default_billing` or `default_shipping`.")
    account, current = await _find_address(store, args)
    entity, address_id = customer_entity(account["id"]), current["id"]
    address = await resolve_address(store, parts, current, home_scope(account, store.model))
    defaults = _wanted_defaults(args, account, address_id) | restored_defaults(account, args.former_defaults)
    edits = address_changes(current, address)
    if not edits and not defaults:
        return Plan(summary=f"Address {address_id} of {entity} is already as asked", entities=[entity])
    await check_addresses(store, (each for each in addresses_of(account) if each is not current), address)
    before, former = address_body(flat_address(current)), defaults_of(account)
    body = {name: value for name, value in address_body(address).items() if value != before[name]}
    return Plan(
        summary=f"Edit address {address_id} of {entity}",
        entities=[entity],
        changes=[*edits, *default_changes(account, defaults)],
        effects=[_ORDERS_KEEP_THEIRS] if edits else [],
        steps=[save_book(store, account, "save the address", defaults, {address_id: body})],
        inverse=ToolCall(
            tool="update_customer_address",
            arguments={
                "customer": account["id"],
                "address_id": address_id,
                "address": restoring_address(current, address),
                "former_defaults": {flag: former[flag] for flag in defaults},
            },
        ),
        facts=_facts(store, account) | {"address_id": address_id},
    )


async def _deleted(store: StoreReader, sent: Sent) -> Observed:
    account = await _account_now(store, sent)
    return Observed(happened=address_with(account, sent.facts["address_id"]) is None)


@tools.write(
    "Delete a customer's address",
    right=MANAGE,
    read_back=_deleted,
    routes=[*LOOKUP_ROUTES, customers.DELETE_ADDRESS],
    may_use=SAVE_ROUTES,
    destructive=True,
    idempotent=True,
    shows_people=True,
)
async def delete_customer_address(store: StoreReader, args: OneAddress) -> Plan:
    """Remove an address from a customer's address book."""
    account, address = await _find_address(store, args)
    entity, address_id = customer_entity(account["id"]), address["id"]
    held = [flag for flag, holder in defaults_of(account).items() if holder == address_id]
    if args.former_defaults is not None and (since := set(held) - args.former_defaults.keys()):
        raise ToolError(
            f"Address {address_id} has since become the {' and '.join(sorted(since))} address, so it is not "
            "deleted by an undo. If it must go all the same, use delete_customer_address."
        )
    defaults: Defaults = dict.fromkeys(held) | restored_defaults(account, args.former_defaults)
    step = Step(does="delete the address", request=customers.DELETE_ADDRESS(address_id))
    if any(defaults.values()):
        step = save_book(store, account, step.does, defaults, {address_id: None})
    unset = [flag.removeprefix("default_") for flag, holder in defaults.items() if holder is None]
    return Plan(
        summary=f"Delete address {address_id} of {entity}",
        entities=[entity],
        changes=[*address_changes(address, None), *default_changes(account, defaults)],
        effects=[_ORDERS_KEEP_THEIRS, "An undo brings it back under a new id."],
        warnings=[f"The customer is left without a default {' or '.join(unset)} address."] if unset else [],
        steps=[step],
        inverse=ToolCall(
            tool="create_customer_address",
            arguments={
                "customer": account["id"],
                "address": restoring_address(address),
                "custom_attributes": address.get("custom_attributes"),
                "defaults_left": dict(defaults),
                **dict.fromkeys(held, True),
            },
        ),
        facts=_facts(store, account) | {"address_id": address_id},
    )


async def _find_address(store: StoreReader, args: OneAddress) -> tuple[Record, Record]:
    account = await find_customer(store, args)
    if address := address_with(account, args.address_id):
        return account, address
    ids = ", ".join(str(each["id"]) for each in addresses_of(account)[:20])
    there = f"Their addresses are {ids}; get_customer shows them." if ids else "They have none."
    raise ToolError(f"Customer {account['id']} has no address {args.address_id}. {there}")


def _facts(store: StoreReader, account: Record) -> dict[str, Any]:
    scope = home_scope(account, store.model)
    return {"customer_id": account["id"], "group_id": account["group_id"], "scope": scope}


async def _account_now(store: StoreReader, sent: Sent) -> Record:
    """Empty if it has been deleted. The view gives regions the names that its directory has."""
    return await store.find(customers.CUSTOMER(sent.facts["customer_id"], scope=sent.facts["scope"])) or {}


def _natural_key(address: Record) -> str:
    values = address_values(address)
    return " ".join(str(values[part]) for part in _NATURAL_KEY).casefold()


def _wanted_defaults(args: _Flags, account: Record, address_id: int) -> Defaults:
    """Those that change."""
    return {
        flag: address_id if wanted else None
        for flag, holder in defaults_of(account).items()
        if (wanted := getattr(args, flag)) is not None and wanted != (holder == address_id)
    }
