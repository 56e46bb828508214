"""What was changed, what is running, and the audit log."""

from server.console.records import audit_log, history, jobs

PAGES = (history.PAGE, jobs.PAGE, audit_log.PAGE, audit_log.EXPORT)
