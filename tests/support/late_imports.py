"""`storehand`, with a line on standard error for each module that a forked child has to look for."""

import os
import sys

from server.cli import main

LATE = "late import: "


class _Witness:
    def find_spec(self, name, *_):
        os.write(2, f"{LATE}{name}\n".encode())


if __name__ == "__main__":
    os.register_at_fork(after_in_child=lambda: sys.meta_path.insert(0, _Witness()))
    main()
