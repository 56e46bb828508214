"""Figures for the end of a run. They travel in the tests' reports, so they arrive under xdist too."""

import pytest


@pytest.fixture
def report_figure(request):
    return lambda line: request.node.user_properties.append(("figure", line))


def pytest_terminal_summary(terminalreporter):
    reports = [*terminalreporter.getreports("passed"), *terminalreporter.getreports("failed")]
    lines = [
        line
        for report in sorted(reports, key=lambda each: each.nodeid)
        for name, line in getattr(report, "user_properties", ())
        if name == "figure"
    ]
    if lines:
        terminalreporter.section("figures")
        terminalreporter.line("\n".join(lines))
