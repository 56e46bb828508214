"""Magento's scheduled jobs."""

from pydantic import StrictBool

from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import ops
from server.privacy import ShopperText
from server.tools.kit.args import Args, Text
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.ops.pulse import CronState, JobTrouble, Pulse

tools = Toolset("ops")


class CronQuestion(Args):
    job: Text | None = None
    """Part of a job's code, or a group such as `index`: show these jobs, in trouble or not."""
    all_jobs: StrictBool = False


class Job(Result):
    code: str
    group: str | None = None
    schedule: str | None = None
    trouble: JobTrouble | None
    succeeded: int
    """Magento keeps successes for an hour and failures for three days, unless set otherwise."""
    failed: int
    missed: int
    pending: int
    last_success_at: str | None = None
    last_failure_at: str | None = None
    last_error: ShopperText | None = None
    running_since: str | None = None


class Cron(Result):
    state: CronState
    summary: str
    last_run_at: str | None
    job_count: int
    jobs: list[Job]


@tools.read("Check that cron is running", right=ops.OPS_RIGHT, routes=[ops.CRON], shows_people=True)
async def cron_status(store: StoreReader, args: CronQuestion) -> Cron:
    """Say whether Magento's cron is running, and which scheduled jobs fail, hang or are missed. Without
    cron, indexers are not rebuilt, queues are not worked off, and catalog rules do not start or end."""
    cron = await store.get(ops.CRON())
    pulse, zone = Pulse(**cron["pulse"]), store.model.zone()

    def shown(job: Record) -> Job:
        times = ("last_success_at", "last_failure_at", "running_since")
        local = {name: local_time(job.get(name), zone) for name in times}
        return Job(**job | local, trouble=pulse.trouble_of(job))

    jobs = sorted(map(shown, cron["jobs"]), key=lambda job: (not job.trouble, job.code))
    troubled = [each for each in jobs if each.trouble]
    if pulse.state == "running":
        summary = f"Cron is running. {pulse.evidence} Jobs in trouble: {len(troubled)}."
    else:
        summary = f"Cron is not running. {pulse.evidence} {pulse.remedy}"
    return Cron(
        state=pulse.state,
        summary=summary,
        last_run_at=local_time(pulse.last_run_at, zone),
        job_count=len(jobs),
        jobs=_matching(args.job, jobs) if args.job else jobs if args.all_jobs else troubled,
    )


def _matching(name: str, jobs: list[Job]) -> list[Job]:
    if found := [each for each in jobs if name.casefold() in each.code.casefold() or name == each.group]:
        return found
    raise ToolError(f"No cron job or group {name!r}. {suggest(name, (each.code for each in jobs))}")
