import sys
from textwrap import dedent

import pytest

from server.tools.kit.catalogue import collect

MODULE = dedent('''
    from server.tools.kit.args import Args
    from server.tools.kit.results import Result
    from server.tools.kit.tool import Toolset

    tools = Toolset("garden")

    @tools.read("A title", right="Garden::view", everyday=True)
    async def NAME(store, args: Args) -> Result:
        """Two lines
        of description."""
''')


@pytest.fixture
def package(tmp_path, monkeypatch):
    def write(**tool_by_module):
        for module, tool in {"__init__": None, "deep/__init__": None, **tool_by_module}.items():
            file = tmp_path / "garden" / f"{module}.py"
            file.parent.mkdir(exist_ok=True)
            file.write_text(MODULE.replace("NAME", tool) if tool else "")
        monkeypatch.syspath_prepend(tmp_path)
        return "garden"

    yield write
    for name in [name for name in sys.modules if name.partition(".")[0] == "garden"]:
        del sys.modules[name]


def test_a_function_is_its_tools_whole_definition(package):
    tool = collect([package(beds="get_bed")])["get_bed"]
    assert (tool.area, tool.title, tool.right) == ("garden", "A title", "Garden::view")
    assert (tool.description, tool.everyday, tool.writes) == ("Two lines of description.", True, False)
    assert (tool.args.__name__, tool.result.__name__) == ("Args", "Result")


def test_packages_are_walked_in_a_stable_order_and_once(package):
    name = package(**{"trees": "get_tree", "deep/roots": "get_root", "beds": "get_bed"})
    assert list(collect([name, name])) == ["get_bed", "get_root", "get_tree"]


def test_two_tools_cannot_share_a_name(package):
    with pytest.raises(ValueError, match="Two tools are called get_bed"):
        collect([package(beds="get_bed", trees="get_bed")])
