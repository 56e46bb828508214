"""The official MCP tools, as scripts/mcp-tools.sh installs them."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".tools/mcp"


def installed(name):
    assert (TOOLS / "installed").exists(), "Run scripts/mcp-tools.sh first, as `make test` does."
    return TOOLS / name


@contextmanager
def started_tool(program, *arguments, home):
    """The running process, on the tools' own Node. Inspector keeps state in its home folder."""
    programs = installed("node_modules/.bin")
    with subprocess.Popen(
        [programs / program, *map(str, arguments)],
        cwd=home,
        env={"PATH": f"{programs}:{os.defpath}", "HOME": str(home), "NO_COLOR": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def run_tool(program, *arguments, home):
    with started_tool(program, *arguments, home=home) as process:
        output = process.communicate(timeout=150)
    return subprocess.CompletedProcess(process.args, process.returncode, *output)
