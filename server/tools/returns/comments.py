"""The conversation on a return: the customer's messages, replies, and notes for staff."""

from typing import Annotated

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.privacy import Name, ShopperText
from server.tools.kit.pages import LARGEST_PAGE, PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.returns import EXTENSION, routes
from server.tools.returns.lookup import FINDING, OneReturn, PageOfACase, comments_of, find_case, returns_of
from server.tools.returns.routes import MANAGE
from server.tools.sales.comments import EMOJI, as_kept

tools = Toolset(EXTENSION.area)

_AUTHOR = "Customer service"  # the customer sees it


class CommentsArgs(PageArgs, OneReturn):
    pass


class NewComment(OneReturn):
    comment: Annotated[str, Field(min_length=1, max_length=10_000)]
    visible_to_customer: bool
    """True for a reply, which the customer can read in the shop; false for a note to staff."""


class Comment(Result):
    comment_id: int
    created_at: str | None
    author_type: str
    """`customer` or `admin`."""
    author: Name
    visible_to_customer: bool
    comment: ShopperText


def shown_comment(comment: Record, model: StoreModel) -> Comment:
    return Comment(
        comment_id=comment["entity_id"],
        created_at=local_time(comment.get("created_at"), model.zone()),
        author_type=comment["author_type"],
        author=comment["author_name"],
        visible_to_customer=comment["is_visible_to_customer"],
        comment=comment["comment"],
    )


@tools.read("List a return's comments", right=MANAGE, routes=[*FINDING, routes.COMMENTS], shows_people=True)
async def list_rma_comments(store: StoreReader, args: CommentsArgs) -> PageOfACase[Comment]:
    """List the conversation on a return, newest first: the customer's messages, replies and staff notes."""
    case = await find_case(store, args)
    found = await comments_of(store, case.id, args.page_size, args.offset)
    comments = [shown_comment(each, store.model) for each in found.items]
    return PageOfACase[Comment].of(args, comments, found.total).about(case, store)


async def _new_comment(store: StoreReader, sent: Sent) -> Observed:
    """The customer may read it, so it has no stamp: it is known by its text, among the newer ones."""
    newer = await comments_of(store, sent.facts["rma_id"], LARGEST_PAGE, after=sent.facts["last_comment_id"])
    ours = [
        each["entity_id"]
        for each in newer.items
        if each["author_name"] == _AUTHOR and as_kept(each["comment"]) == as_kept(sent.facts["comment"])
    ]
    return Observed(happened=bool(ours), result={"comment_id": ours[-1]} if ours else {})


@tools.write(
    "Comment on a return",
    right=MANAGE,
    read_back=_new_comment,
    routes=[*FINDING, routes.COMMENTS, routes.ADD_COMMENT],
    shows_people=True,
)
async def add_rma_comment(store: StoreReader, args: NewComment) -> Plan:
    """Reply to the customer on a return, or leave a note for staff. It sends no e-mail."""
    case = await find_case(store, args)
    last = (await comments_of(store, case.id, 1)).items
    comment = {
        "author_type": "admin",
        "author_name": _AUTHOR,
        "comment": args.comment,
        "is_visible_to_customer": args.visible_to_customer,
    }
    reply = f'The customer can read it on the return\'s page in the shop, signed "{_AUTHOR}".'
    no_page = "The return is a guest's, and a guest has no page for it in the shop. To write to them, use "
    warnings = {
        "Most Magento stores keep an emoji as question marks.": EMOJI.search(args.comment),
        f"{no_page}add_order_comment with `notify`.": (
            args.visible_to_customer and not case.rma.get("customer_id")
        ),
    }
    return Plan(
        summary=f"Add a comment to return {case.number}",
        entities=[returns_of(case.order)],
        changes=[Change(field="comment", after=args.comment, personal="text")],
        effects=[reply if args.visible_to_customer else "Only staff can read it.", "Sends no e-mail."],
        warnings=[warning for warning, applies in warnings.items() if applies],
        steps=[Step(does="add the comment", request=routes.ADD_COMMENT(case.id, body={"comment": comment}))],
        final_because="The extension cannot delete a comment.",
        facts={
            "rma_id": case.id,
            "last_comment_id": last[0]["entity_id"] if last else 0,
            "comment": args.comment,
        },
    )
