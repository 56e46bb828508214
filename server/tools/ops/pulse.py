"""Whether cron is alive, judged by the store's own clock."""

from datetime import datetime, timedelta
from typing import Literal

from pydantic import BaseModel

from server.magento.paging import Record

CronState = Literal["running", "stopped", "never_ran", "switched_off"]
JobTrouble = Literal["failing", "stuck", "missing_its_turns"]

# Stock Magento has several jobs that run each minute.
_SILENCE = timedelta(minutes=10)
_LONGEST_RUN = timedelta(hours=2)


def in_words(span: timedelta) -> str:
    minutes = max(0, int(span.total_seconds()) // 60)
    if minutes < 120:
        return f"{minutes} minute{'s' * (minutes != 1)}"
    return f"{minutes // 60} hours" if minutes < 48 * 60 else f"{span.days} days"


class Pulse(BaseModel):
    enabled: bool
    now: datetime
    last_run_at: str | None = None
    last_index_run_at: str | None = None

    def since(self, stored: str) -> timedelta:
        return self.now - datetime.fromisoformat(stored)

    @property
    def state(self) -> CronState:
        if not self.enabled:
            return "switched_off"
        if not self.last_run_at:
            return "never_ran"
        return "running" if self.since(self.last_run_at) <= _SILENCE else "stopped"

    @property
    def evidence(self) -> str:
        if not self.enabled:
            return "Cron is switched off in app/etc/env.php."
        if not self.last_run_at:
            return "No cron job has ever run."
        return f"A cron job last ran {in_words(self.since(self.last_run_at))} ago."

    @property
    def remedy(self) -> str:
        if not self.enabled:
            return "Set cron/enabled to 1 in app/etc/env.php; on Adobe's cloud, run ece-tools cron:enable."
        return "On the server, check the crontab and var/log/cron.log; bin/magento cron:install sets it up."

    def why_indexing_waits(self, indexers: list[Record]) -> str | None:
        """The index jobs run in a process of their own, which can die while the rest of cron lives."""
        if self.state != "running":
            return self.evidence
        busy = any("working" in (each["status"], each.get("backlog_status")) for each in indexers)
        if not self.last_index_run_at:
            return None if busy else "Cron runs, but its index jobs never have."
        quiet = self.since(self.last_index_run_at)
        if busy or quiet <= _SILENCE:
            return None
        return f"Cron runs, but its index jobs last did {in_words(quiet)} ago."

    def trouble_of(self, job: Record) -> JobTrouble | None:
        """Only what no later success has put behind it."""
        succeeded = job.get("last_success_at", "")
        started = job.get("running_since", "")
        if job.get("last_failure_at", "") > max(succeeded, started):
            return "failing"
        if started > succeeded and self.since(started) > _LONGEST_RUN:
            return "stuck"
        # Magento misses a turn now and then, and keeps misses far longer than successes.
        missed = job.get("last_miss_at", "")
        if missed > max(succeeded, started) and job["missed"] > 2 and self.since(missed) < timedelta(hours=1):
            return "missing_its_turns"
        return None
