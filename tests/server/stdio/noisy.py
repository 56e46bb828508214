"""`storehand`, with a library that prints in every way while the command starts."""

import os
import subprocess
import sys

from server.cli import main


def print_on_import(event, arguments):
    if event == "import" and arguments[0] == "server.mcp.methods":
        print("noise from Python")
        print("noise from the original stream", file=sys.__stdout__, flush=True)
        os.write(1, b"noise from C\n")
        subprocess.run(["sh", "-c", "cat; echo noise from a child"], check=True)


if __name__ == "__main__":
    sys.addaudithook(print_on_import)
    main()
