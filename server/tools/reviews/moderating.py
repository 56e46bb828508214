from typing import Annotated

from pydantic import Field

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import reviews
from server.tools.kit.args import Args, Id, UndoOnly
from server.tools.kit.tool import Toolset
from server.tools.reviews.reading import RIGHT, STATUS_IDS, Status, reviews_by_id, status_of

tools = Toolset("reviews")

_MOST_AT_ONCE = 100


class Moderation(Args):
    review_ids: Annotated[list[Id], Field(min_length=1, max_length=_MOST_AT_ONCE)]
    status: Status
    """`not_approved` rejects."""
    exceptions: UndoOnly[dict[int, Status]] = Field(default_factory=dict)  # those that had another status


async def _statuses_now(store: StoreReader, sent: Sent) -> Observed:
    fields = sent.facts["fields"]
    found = await reviews_by_id(store, fields)
    now = {str(review_id): status_of(review) for review_id, review in found.items()}
    return Observed(values={field: now.get(review_id) for review_id, field in fields.items()})


@tools.write(
    "Moderate reviews",
    right=RIGHT,
    read_back=_statuses_now,
    routes=[reviews.REVIEWS, reviews.SET_STATUS],
    destructive=True,
    idempotent=True,
)
async def set_review_status(store: StoreReader, args: Moderation) -> Plan:
    """Approve or reject one or many reviews, or put them back to pending. Only approved ones are published
    and count towards a product's rating. Their text and votes stay."""
    wanted = {each: args.exceptions.get(each, args.status) for each in sorted({*args.review_ids})}
    found = await reviews_by_id(store, wanted)
    if missing := [each for each in wanted if each not in found]:
        raise ToolError(f"There is no review {_listed(missing)}. Find the ids with search_reviews.")
    before = {each: status_of(found[each]) for each in wanted if status_of(found[each]) != wanted[each]}
    if not before:
        return Plan(summary=f"Already {args.status}: review {_listed([*wanted])}", entities=_entities(found))
    fields = {each: _field(found[each]) for each in before}
    by_status = {status: [each for each in before if wanted[each] == status] for status in STATUS_IDS}
    counts = [f"{len(ids)} to {status}" for status, ids in by_status.items() if ids]
    nowhere = [each for each in by_status["approved"] if not found[each]["store_ids"]]
    unknown = {*before.values()} - {*STATUS_IDS}
    return Plan(
        summary=f"Set the status of reviews: {', '.join(counts)}",
        entities=_entities({each: found[each] for each in before}),
        changes=[Change(field=fields[each], before=was, after=wanted[each]) for each, was in before.items()],
        effects=_effects(len(by_status["approved"]), [*before.values()].count("approved")),
        warnings=[f"In no store view, so still not shown: review {_listed(nowhere)}."] if nowhere else [],
        steps=[
            Step(
                does=f"set {len(ids)} to {status}",
                request=reviews.SET_STATUS(body={"review_ids": ids, "status_id": STATUS_IDS[status]}),
                fields=[fields[each] for each in ids],
            )
            for status, ids in by_status.items()
            if ids
        ],
        listed_records=len(before),
        inverse=None if unknown else _restoring(before),
        final_because="Only Magento's own three statuses can be set." if unknown else None,
        facts={"fields": {str(each): field for each, field in fields.items()}},
    )


def _effects(published: int, withdrawn: int) -> list[str]:
    effects = [f"Publishes {published} on the storefront, under the reviewer's nickname."] * bool(published)
    effects += [f"Takes {withdrawn} off the storefront."] * bool(withdrawn)
    return [*effects, "The products' ratings and review counts follow at once."] if effects else []


def _restoring(before: dict[int, str]) -> ToolCall:
    status = next(iter(before.values()))
    exceptions = {str(each): was for each, was in before.items() if was != status}
    return ToolCall(
        tool="set_review_status",
        arguments={"review_ids": [*before], "status": status, "exceptions": {**exceptions}},
    )


def _field(review: Record) -> str:
    return f"review {review['id']} of {review.get('sku') or 'a deleted product'}"


def _entities(found: dict[int, Record]) -> list[str]:
    """By product, since two changes that sum up one rating at once would each miss the other."""
    return sorted({f"reviews of {each.get('sku')}" for each in found.values()})


def _listed(ids: list[int]) -> str:
    return ", ".join(map(str, ids))
