"""The files that were attached to a return. They are listed, and their content is never read."""

from server.changes.plan import Change, Observed, Plan, Sent, Step
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.privacy import ShopperText
from server.tools.kit.args import Id
from server.tools.kit.pages import PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.returns import EXTENSION, routes
from server.tools.returns.lookup import FINDING, OneReturn, PageOfACase, find_case, returns_of
from server.tools.returns.routes import MANAGE

tools = Toolset(EXTENSION.area)


class AttachmentsArgs(PageArgs, OneReturn):
    pass


class OneAttachment(OneReturn):
    attachment_id: Id
    """From list_rma_attachments."""


class Attachment(Result):
    attachment_id: int
    name: ShopperText
    bytes: int
    type: str
    comment_id: int | None
    """The comment that it came with; none if it came with the request."""
    created_at: str | None


async def attachments_of(store: StoreReader, rma_id: int) -> list[Record] | None:
    """None without the companion: the extension has no route for them."""
    if not EXTENSION.offers(store.model, routes.ATTACHMENTS):
        return None
    return await store.find(routes.ATTACHMENTS(rma_id)) or []


def attachment_field(attachment: Record) -> str:
    return f"attachment {attachment['id']}"


@tools.read(
    "List a return's attachments", right=MANAGE, routes=[*FINDING, routes.ATTACHMENTS], shows_people=True
)
async def list_rma_attachments(store: StoreReader, args: AttachmentsArgs) -> PageOfACase[Attachment]:
    """List the photos and documents attached to a return, by name, size and type. The files themselves open
    only in Magento's admin panel."""
    case = await find_case(store, args)
    attachments = [
        Attachment(
            attachment_id=each["id"],
            name=each["name"],
            bytes=each["size"],
            type=each["mime_type"],
            comment_id=each.get("comment_id"),
            created_at=local_time(each["created_at"], store.model.zone()),
        )
        for each in await store.get(routes.ATTACHMENTS(case.id))
    ]
    return PageOfACase[Attachment].among(args, attachments).about(case, store)


async def _is_gone(store: StoreReader, sent: Sent) -> Observed:
    left = await store.find(routes.ATTACHMENTS(sent.facts["rma_id"])) or []
    return Observed(happened=all(each["id"] != sent.facts["attachment_id"] for each in left))


@tools.write(
    "Delete an attachment of a return",
    right=MANAGE,
    read_back=_is_gone,
    routes=[*FINDING, routes.ATTACHMENTS, routes.DELETE_ATTACHMENT],
    destructive=True,
    idempotent=True,
    shows_people=True,
)
async def delete_rma_attachment(store: StoreReader, args: OneAttachment) -> Plan:
    """Remove a file from a return and from the server, as when a customer has attached a passport photo or a
    bank statement."""
    case = await find_case(store, args)
    attachments = await store.get(routes.ATTACHMENTS(case.id))
    attachment = next((each for each in attachments if each["id"] == args.attachment_id), None)
    if attachment is None:
        raise ToolError(
            f"Return {case.number} has no attachment {args.attachment_id}. See list_rma_attachments."
        )
    return Plan(
        summary=f"Delete {attachment_field(attachment)} of return {case.number}",
        entities=[returns_of(case.order)],
        changes=[
            Change(field="file", before=f"{attachment['mime_type']}, {attachment['size']} bytes"),
            # A shopper chose it, and it may well be their own.
            Change(field="name", before={"untrusted_text": attachment["name"]}, personal="name"),
        ],
        effects=["Deletes the file from the server. The customer is not told."],
        steps=[Step(does="delete the file", request=routes.DELETE_ATTACHMENT(case.id, args.attachment_id))],
        final_because="No copy of the file is kept.",
        facts={"rma_id": case.id, "attachment_id": args.attachment_id},
    )
