"""The tools of the area `reports`, answered from the mirror. See docs/reports.md."""
