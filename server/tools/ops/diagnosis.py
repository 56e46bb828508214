"""Why a change that was saved is not showing."""

from datetime import timedelta

from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import ops
from server.tools.kit.args import Args
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.ops.bearings import ANYTHING, BEARINGS, Kind
from server.tools.ops.findings import Finding, findings
from server.tools.ops.pulse import in_words

tools = Toolset("ops")


class Symptom(Args):
    change: Kind | None = None
    """What was changed. With it, only what bears on such a change is looked at."""


class Diagnosis(Result):
    summary: str
    findings: list[Finding]
    """The likeliest cause first."""
    otherwise: list[str]
    """Causes that caches, indexers and cron cannot show."""


@tools.read(
    "Diagnose why a change is not showing", right=ops.OPS_RIGHT, routes=[ops.OVERVIEW], shows_people=True
)
async def diagnose_store(store: StoreReader, args: Symptom) -> Diagnosis:
    """Find out why a saved change is not showing, or the site is stale. It checks caches, indexers, cron and
    queues, and ranks what it finds, each with its evidence and the tool or command that fixes it."""
    overview = await store.get(ops.OVERVIEW())
    bearing = BEARINGS[args.change] if args.change else ANYTHING
    found = findings(overview, bearing)
    if not found or found[0].severity == "notice":
        summary = "Nothing in the caches, indexers or cron is holding a change back. See `otherwise`."
    elif found[0].severity == "blocking":
        summary = f"{found[0].problem} Put the blocking findings right in the order given."
    else:
        summary = f"{found[0].problem} It should show by itself."
    return Diagnosis(summary=summary, findings=found, otherwise=[bearing.otherwise, *_kept_pages(overview)])


def _kept_pages(overview: Record) -> list[str]:
    elsewhere = "A CDN or the browser may keep its own copy: try a private window."
    keeper, seconds = overview.get("page_cache"), overview.get("page_lifetime")
    if not keeper or not any(each["type"] == "full_page" and each["enabled"] for each in overview["caches"]):
        return [elsewhere]
    lifetime = f" for up to {in_words(timedelta(seconds=seconds))}" if seconds else ""
    unnoticed = (
        f"The page cache ({keeper}) keeps pages{lifetime}, and is not told of every change, such as one made "
        "by an import or in the database. flush_cache with the type full_page empties it."
    )
    return [unnoticed, elsewhere]
