"""A merchant's routines, written as they would ask for them. MCP offers each as a prompt."""

from server.routines.reviewing import MORNING_BRIEFING, WEEKLY_STOCK_REVIEW
from server.routines.selling import HANDLE_REFUND_REQUEST, LAUNCH_PRODUCT, RUN_SALE

ROUTINES = {
    each.name: each
    for each in (MORNING_BRIEFING, WEEKLY_STOCK_REVIEW, HANDLE_REFUND_REQUEST, LAUNCH_PRODUCT, RUN_SALE)
}
