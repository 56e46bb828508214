"""The writes that clients ask for. Each would show in the store if it were applied twice."""

import asyncio
import itertools
from collections import Counter, deque
from dataclasses import dataclass
from functools import partial

from tests.soak.clients import PAUSE_SECONDS
from tests.soak.store import SKUS

_UNDER_WAY = ("previewing", "queued", "running", "applying", "outcome_unknown")


@dataclass(frozen=True)
class Write:
    tool: str
    arguments: dict
    effects: dict[str, Counter]  # by the name of the row, for a job; otherwise under ""

    def applied(self, outcome):
        """Its effects, as far as the outcome says that they came about."""
        rows = outcome.get("rows") or [{"row": "", "status": outcome["status"]}]
        return sum((self.effects[row["row"]] for row in rows if row.get("status") == "applied"), Counter())


class Writes:
    """Few orders and SKUs are in play at a time, so that writes contend for them."""

    def __init__(self, store):
        self._store, self._numbers = store, itertools.count(1)
        self.orders = deque((store.new_order(shipped=True) for _ in range(6)), maxlen=6)

    def note(self, chance):
        label = self._label("note")
        arguments = {"order": self._order(chance), "comment": label}
        return Write("add_order_comment", arguments, {"": Counter([label])})

    def refund(self, chance):
        label = self._label("refund")
        arguments = {"order": self._order(chance), "adjustment": "0.05", "comment": label}
        return Write("create_credit_memo", arguments, {"": Counter([label])})

    def delivery(self, chance):
        """Of uneven sizes, so that one lost and another doubled do not cancel out."""
        sku, units = chance.choice(SKUS), chance.randint(1, 999)
        return Write("update_stock", {"sku": sku, "adjust_by": units}, {"": Counter({sku: units})})

    def deliveries(self, chance):
        added = {sku: chance.randint(1, 999) for sku in chance.sample(SKUS, 6)}
        rows = [{"sku": sku, "quantity_change": units} for sku, units in added.items()]
        effects = {sku: Counter({sku: units}) for sku, units in added.items()}
        return Write("bulk_update_products", {"rows": rows}, effects)

    def parcels(self, chance):
        labels = {self._store.new_order(shipped=False): self._label("parcel") for _ in range(3)}
        rows = [{"order": order, "tracking_number": label} for order, label in labels.items()]
        effects = {f"order {order}": Counter([label]) for order, label in labels.items()}
        return Write("bulk_ship_orders", {"rows": rows, "carrier_code": "ups"}, effects)

    def _label(self, kind):
        return f"{kind}-{next(self._numbers)}"

    def _order(self, chance):
        if chance.random() < 0.1:
            self.orders.append(self._store.new_order(shipped=True))
        return chance.choice(self.orders)


async def in_two_steps(client, write, at_once=1, previewed=None):
    """As an assistant does it. It may confirm several times at once, and after the barrier `previewed`."""
    outcome = await _followed(client, await client.call(write.tool, **write.arguments))
    if previewed:
        await previewed.wait()
    while outcome["status"] in ("preview", "not_applied"):
        confirm = partial(client.call, "apply_change", plan_id=_id(outcome))
        outcome = await _followed(client, (await asyncio.gather(*(confirm() for _ in range(at_once))))[-1])
    return outcome


async def in_one_step(client, write, key):
    """As a script does it."""
    while True:
        answer = await client.call(write.tool, **write.arguments, confirm=True, idempotency_key=key)
        if (outcome := await _followed(client, answer))["status"] not in ("preview", "not_applied"):
            return outcome


async def _followed(client, outcome):
    if outcome["status"] == "not_applied":
        await asyncio.sleep(PAUSE_SECONDS)
    while outcome["status"] in _UNDER_WAY:
        await asyncio.sleep(PAUSE_SECONDS)
        outcome = await client.call("get_change", change_id=_id(outcome))
    return outcome


def _id(outcome):
    return outcome.get("plan_id") or outcome["change_id"]
