"""`storehand`, with the two of the conformance suite's own tools that the tool kit can express."""

from server import app
from server.cli import main
from server.errors import ToolError
from server.magento.reader import StoreReader
from server.tools.kit.args import Args
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("store")


class Said(Result):
    text: str


@tools.read("Succeed", right=None)
async def test_simple_text(store: StoreReader, args: Args) -> Said:
    """Return some text."""
    return Said(text="All is well.")


@tools.read("Fail", right=None)
async def test_error_handling(store: StoreReader, args: Args) -> Said:
    """Fail, as asked."""
    raise ToolError("This tool always fails.")


if __name__ == "__main__":
    catalogue = {**app.catalogue(), **{tool.name: tool for tool in tools.tools}}
    app.catalogue = lambda: catalogue
    main()
