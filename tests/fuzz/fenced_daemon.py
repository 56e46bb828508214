"""`storehand`, able to reach its store and nothing else."""

import os
from urllib.parse import urlsplit

from server.cli import main
from tests.fuzz.fence import fenced

if __name__ == "__main__":
    with fenced({urlsplit(os.environ["STOREHAND_STORE_URL"]).port}):
        main()
