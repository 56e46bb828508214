"""What invoices, shipments and credit memos share: their heads, comments, e-mails and reading routes."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from server.demo.money import NOTHING, Money, cents, total
from server.demo.rest.criteria import Columns, children_of, search
from server.demo.rest.errors import MagentoError
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, pick, visible
from server.demo.subjects.order_states import by_id

Quantities = dict[int, Decimal]  # by the id of the order's line; none at all means all that is left
Lines = list[tuple[Row, Decimal]]  # lines of the order, each with its quantity in the document
HEAD_COLUMNS = "entity_id increment_id order_id store_id created_at updated_at email_sent"
CURRENCY_COLUMNS = (
    *(f"{kind}_currency_code" for kind in ("global", "base", "store", "order")),
    *(f"{pair}_rate" for pair in ("base_to_global", "base_to_order", "store_to_base", "store_to_order")),
)
_NEW_COMMENT = {"comment": str, "is_visible_on_front": int, "extension_attributes": {}}
COMMENT = {**_NEW_COMMENT, **texts("created_at"), **integers("entity_id parent_id is_customer_notified")}


@dataclass(frozen=True, slots=True, kw_only=True)
class Remainder:
    """What is still to be invoiced, or refunded, on an order's line: each amount, and what is gone of it."""

    qty: Decimal
    row_total: tuple[Money, Money]
    discount: tuple[Money, Money]
    tax: tuple[Money, Money]


class _Shares:
    """PHP works them out in floats, whose error is carried on too and decides where half a cent goes."""

    def __init__(self) -> None:
        self._carried = {"shown": 0.0, "base": 0.0}

    def take(self, span: tuple[Money, Money], qty: Decimal, of: Decimal, sign: int = 1) -> Money:
        whole, gone = span
        if qty == of or whole == gone:
            return whole - gone
        amounts = {}
        for side, carried in self._carried.items():
            left = float(getattr(whole, side)) - float(getattr(gone, side))
            exact = left / float(of) * float(qty) + sign * carried
            amounts[side] = cents(Decimal(format(exact, ".15g")))
            self._carried[side] = sign * (exact - float(amounts[side]))
        return Money(**amounts)


@dataclass(frozen=True, slots=True)
class Kind:
    name: str  # the shop's table is its plural
    url: str
    resource: str

    def table(self, shop: Shop) -> dict[int, Row]:
        table: dict[int, Row] = getattr(shop, f"{self.name}s")
        return table

    def called(self, call: Call) -> Row:
        return by_id(self.table(call.shop), call.arg("id", int))

    def quantities(self, call: Call) -> Quantities:
        line = {"order_item_id": int, "qty": Decimal, "extension_attributes": {}}
        items = call.optional(
            "items", ListOf(f"Sales\\Api\\Data\\{self.name.title()}ItemCreationInterface", line), []
        )
        return {item.get("order_item_id") or 0: Decimal(max(int(item.get("qty") or 0), 0)) for item in items}

    def refuse(self, problems: list[str]) -> None:
        if problems:
            raise MagentoError("\n".join([f"{self.name.title()} Document Validation Error(s):", *problems]))

    def add(self, shop: Shop, order: Row, items: list[Row], columns: Row) -> Row:
        document_id = shop.next_id(self.name)
        for item in items:
            item.update(entity_id=shop.next_id(f"{self.name}_item"), parent_id=document_id)
        document = self.table(shop)[document_id] = {
            "entity_id": document_id,
            "increment_id": shop.next_number(self.name, order["store_id"]),
            "order_id": order["entity_id"],
            **pick(order, "store_id", "billing_address_id"),
            "shipping_address_id": order.get("_shipping_address", {}).get("entity_id"),
            "created_at": shop.now,
            "updated_at": shop.now,
            **columns,
            "items": items,
            "comments": [],
        }
        order.setdefault(f"_{self.name}_ids", []).append(document_id)
        return document

    def of(self, shop: Shop, order: Row) -> list[Row]:
        return [self.table(shop)[document_id] for document_id in order.get(f"_{self.name}_ids", ())]

    def create(self, call: Call, make: Callable[[], Row]) -> str:
        """Makes a document with the comment and the e-mail that the call asks for, and gives its id."""
        comment, notify = call.optional("comment", _NEW_COMMENT), call.optional("notify", bool, False)
        in_email = notify and call.optional("appendComment", bool, False)
        document = make()
        # The comment is kept even without appendComment, which only puts it in the e-mail.
        if comment:
            self._add_comment(call.shop, document, {**comment, "is_customer_notified": int(in_email)})
        if notify:
            self._email(
                call.shop, document, self.name, comment.get("comment") if comment and in_email else None
            )
            document["email_sent"] = 1
        return str(document["entity_id"])

    def declare_routes(self, known: Columns, show: Callable[[Row], Row], comments_url: str) -> None:
        @route("GET", f"{self.name}s", self.resource)
        def search_documents(call: Call) -> Row:
            return search(call, self.table(call.shop).values(), known, show)

        @route("GET", f"{self.url}/:id", self.resource)
        def get_document(call: Call) -> Row:
            return show(self.called(call))

        @route("GET", f"{self.url}/:id/comments", self.resource)
        def list_comments(call: Call) -> Row:
            document_id = call.arg("id", int)
            return children_of(document_id, self.table(call.shop).get(document_id, {}).get("comments", []))

        route("POST", comments_url, self.resource)(self._post_comment)
        route("POST", f"{self.url}/:id/emails", self.resource)(self._post_email)

    def _post_comment(self, call: Call) -> Row:
        """The document is the one named in the body, even where the path has an id."""
        sent = call.arg("entity", COMMENT)
        document = self.table(call.shop).get(sent.get("parent_id"))
        if document is None or not sent.get("comment"):
            raise MagentoError(f"Could not save the {self.name} comment.")
        if sent.get("is_customer_notified"):
            self._email(call.shop, document, f"{self.name}_comment", sent["comment"])
        return self._add_comment(call.shop, document, sent)

    def _post_email(self, call: Call) -> bool:
        document = self.called(call)
        self._email(call.shop, document, self.name, None)
        return True

    def _add_comment(self, shop: Shop, document: Row, sent: Row) -> Row:
        comment = {
            "is_customer_notified": sent.get("is_customer_notified"),
            "parent_id": document["entity_id"],
            "comment": sent.get("comment"),
            "is_visible_on_front": sent.get("is_visible_on_front") or 0,
            "created_at": shop.now,
            "entity_id": shop.next_id(f"{self.name}_comment"),
        }
        document["comments"].append(comment)
        return comment

    def _email(self, shop: Shop, document: Row, template: str, comment: str | None) -> None:
        order = shop.orders[document["order_id"]]
        details = {"order": order["increment_id"], "document": document["increment_id"], "comment": comment}
        shop.send_email(template, order["customer_email"], **details)


def item_for(line: Row, qty: Decimal) -> Row:
    return {"order_item_id": line["item_id"], **pick(line, "product_id", "sku", "name", "price"), "qty": qty}


def priced_items(lines: Lines, left_of: Callable[[Row], Remainder]) -> list[Row]:
    """Each amount is a share of what is left of it on the line, so the last document takes the odd cent."""
    items = [item_for(line, qty) | pick(line, "price_incl_tax") for line, qty in lines]
    priced = [
        (line, item, left_of(line)) for (line, _), item in zip(lines, items, strict=True) if line["_priced"]
    ]
    shares = _Shares()
    for _, item, left in priced:
        item["row_total"] = shares.take(left.row_total, item["qty"], left.qty)
    for _, item, left in priced:
        item["discount_amount"] = shares.take(left.discount, item["qty"], left.qty, sign=-1) or None
    for line, item, left in priced:
        item["tax_amount"] = shares.take(left.tax, item["qty"], left.qty)
        item["row_total_incl_tax"] = line["row_total_incl_tax"].part(item["qty"], line["qty_ordered"])
        item["discount_tax_compensation_amount"] = NOTHING
    return items


def show_document(document: Row) -> Row:
    return {**visible(document), "items": [visible(item) for item in document["items"]]}


def summed(items: list[Row]) -> Row:
    """The amounts of an invoice or a credit memo, before shipping and adjustments."""

    def of_items(name: str) -> Money:
        return total(item[name] for item in items if item.get(name))

    subtotal, discount, tax = of_items("row_total"), of_items("discount_amount"), of_items("tax_amount")
    return {
        "subtotal": subtotal,
        "subtotal_incl_tax": of_items("row_total_incl_tax"),
        "discount_amount": -discount,
        "discount_tax_compensation_amount": NOTHING,
        "tax_amount": tax,
        "shipping_tax_amount": NOTHING,
        "grand_total": subtotal - discount + tax,
    }
