"""The official MCP tools, as scripts/mcp-tools.sh installs them."""

import os
import subprocess
from pathlib import Path

TOOLS = Path(__file__).parents[2] / ".tools/mcp"


def installed(name):
    assert (TOOLS / "installed").exists(), "Run scripts/mcp-tools.sh first, as `make test` does."
    return TOOLS / name


def start_tool(program, *arguments, home):
    """The running process, on the tools' own Node. Inspector keeps state in its home folder."""
    programs = installed("node_modules/.bin")
    return subprocess.Popen(
        [programs / program, *map(str, arguments)],
        cwd=home,
        env={"PATH": f"{programs}:{os.defpath}", "HOME": str(home), "NO_COLOR": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def run_tool(program, *arguments, home):
    with start_tool(program, *arguments, home=home) as process:
        try:
            output = process.communicate(timeout=150)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, *output)
