"""An order's comments, and its confirmation e-mail."""

import re
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, PrivateAttr

from server.changes.plan import Change, Observed, Plan, Sent, Step
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.sales.lookup import OneOrder, find_order, order_entity
from server.tools.sales.orders import Comment, comments, people_of

tools = Toolset("sales")

# Where the tables are utf8mb3, as up to 2.4.7, such a character is stored as question marks.
EMOJI = re.compile("[\U00010000-\U0010ffff]")
_TAG = re.compile(r"<[^\s]")  # what PHP's strip_tags takes for the start of one


class CommentsArgs(PageArgs, OneOrder):
    pass


class Comments(Page[Comment]):
    _people: Sequence[Result] = PrivateAttr(())

    def mentioned(self) -> Sequence[Result]:
        return self._people


class NewComment(OneOrder):
    comment: Annotated[str, Field(min_length=1, max_length=10_000)]
    notify: bool = False
    """E-mail it to the customer."""
    visible_to_customer: bool = False
    """Show it on the order's page in the shop."""

    def further_rights(self) -> set[str]:
        # The admin panel asks for the same, and without it silently sends nothing.
        return {"Magento_Sales::emails"} if self.notify else set()


@tools.read(
    "List an order's comments", right="Magento_Sales::actions_view", routes=[sales.ORDERS], shows_people=True
)
async def list_order_comments(store: StoreReader, args: CommentsArgs) -> Comments:
    """List an order's comments and status history, newest first."""
    order = await find_order(store, args)
    page = Comments.among(args, comments(order, store.model))
    page._people = people_of(order, store.model)
    return page


async def _new_comment(store: StoreReader, sent: Sent) -> Observed:
    """The customer may read it, so it has no stamp: it is known by its text, among the newer ones."""
    order = await store.get(sales.ORDER(sent.facts["order_id"]))
    newer = (each for each in _history(order) if each["entity_id"] > sent.facts["last_comment_id"])
    wanted = as_kept(sent.facts["comment"])
    found = any(each.get("comment") and as_kept(each["comment"]) == wanted for each in newer)
    return Observed(happened=found, result={"status": order.get("status")})


@tools.write(
    "Comment on an order",
    right="Magento_Sales::comment",
    read_back=_new_comment,
    routes=[sales.ORDERS, sales.ORDER, sales.ADD_ORDER_COMMENT],
    everyday=True,
    shows_people=True,
)
async def add_order_comment(store: StoreReader, args: NewComment) -> Plan:
    """Add a comment to an order, by default for staff only. The order keeps its status."""
    order = await find_order(store, args)
    entry = {
        "comment": args.comment,
        # Magento gives the order the comment's status, and without one erases it.
        "status": order.get("status"),
        "entity_name": "order",
        "is_customer_notified": int(args.notify),
        "is_visible_on_front": int(args.visible_to_customer),
    }
    request = sales.ADD_ORDER_COMMENT(order["entity_id"], body={"statusHistory": entry})
    return Plan(
        summary=f"Add a comment to order {order['increment_id']}",
        entities=[order_entity(order)],
        changes=[Change(field="comment", after=args.comment, personal="text")],
        effects=_audience(args),
        warnings=_losses(args),
        steps=[Step(does="add the comment", request=request)],
        final_because="Magento cannot edit or delete a comment.",
        facts={
            "order_id": order["entity_id"],
            "last_comment_id": max((each["entity_id"] for each in _history(order)), default=0),
            "comment": args.comment,
        },
    )


async def _what_magento_said(store: StoreReader, sent: Sent) -> Observed:
    """An e-mail leaves nothing in the store to tell it from the one sent at checkout."""
    if not sent.answers:
        return Observed()
    declined = (
        "Magento did not send it. Order e-mails are switched off for the store, its mail server failed, or "
        "it sends e-mails asynchronously and has queued this one."
    )
    return Observed(result={"sent": bool(sent.answers[0])}, notes=[] if sent.answers[0] else [declined])


@tools.write(
    "Send an order's confirmation e-mail",
    right="Magento_Sales::email",
    read_back=_what_magento_said,
    routes=[sales.ORDERS, sales.EMAIL_ORDER],
    shows_people=True,
)
async def send_order_email(store: StoreReader, args: OneOrder) -> Plan:
    """E-mail the order confirmation to the customer, again if it was sent before. The result's `sent` says
    whether Magento sent it."""
    order = await find_order(store, args)
    number = order["increment_id"]
    if order.get("state") == "canceled":
        raise ToolError(
            f"Order {number} is cancelled, so a confirmation would mislead the customer. To write to them, "
            "use add_order_comment with `notify`."
        )
    unsent = any(
        each.get("entity_name") == "order" and each.get("is_customer_notified") == 0
        for each in _history(order)
    )
    mislabels = 'Magento marks the latest unsent comment as "customer notified", though it does not send it.'
    return Plan(
        summary=f"E-mail the confirmation of order {number}",
        entities=[order_entity(order)],
        changes=[Change(field="recipient", after=order.get("customer_email"), personal="email")],
        effects=[
            f"E-mails the customer the order confirmation{' again' if order.get('email_sent') else ''}."
        ],
        warnings=[mislabels] if unsent else [],
        steps=[Step(does="send the e-mail", request=sales.EMAIL_ORDER(order["entity_id"]))],
        final_because="An e-mail cannot be called back.",
    )


def _history(order: Record) -> list[Record]:
    return order.get("status_histories") or []


def as_kept(text: str) -> str:
    return EMOJI.sub("", text).replace("?", "").strip()


def _audience(args: NewComment) -> list[str]:
    told = {
        "E-mails the comment to the customer.": args.notify,
        "The customer can read it on the order's page in the shop.": args.visible_to_customer,
    }
    return [effect for effect, applies in told.items() if applies] or ["Only staff can read it."]


def _losses(args: NewComment) -> list[str]:
    losses = {
        "Most Magento stores keep an emoji as question marks.": EMOJI.search(args.comment),
        "Magento takes text after a `<` for HTML, and leaves it out of the e-mail.": (
            args.notify and _TAG.search(args.comment)
        ),
    }
    return [warning for warning, applies in losses.items() if applies]
