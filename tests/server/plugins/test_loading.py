"""What a plug-in may declare, and the one line that names a broken one."""

import ast
import re

import pytest

from server import api, app
from server.errors import OperatorError
from server.magento.model import StoreModel
from server.settings import parse_settings
from tests.support.daemon import ROOT
from tests.support.server import SECRET_KEY

PRELUDE = '''
from server.api import *
plugin = Plugin()
tools, R = plugin.tools("sales"), "Acme_Shop::use"
async def look(store: StoreReader, args: Args) -> Result:
    """Look."""
async def change(store: StoreReader, args: Args) -> Plan:
    """Change."""
async def two(first, second): ...
'''
BROKEN = {
    "import nowhere_to_be_found": "ModuleNotFoundError: No module named 'nowhere_to_be_found'",
    "def (": "SyntaxError",
    "raise SystemExit('two\\nlines')": "SystemExit: two lines",
    "del plugin": "has no attribute 'plugin'",
    "plugin = tools": "is a Tools, not a server.api.Plugin",
    "plugin.tools('My Area')": "the area 'My Area' needs a name",
    "tools.read('T', right=R, name='Look Up')(look)": "'Look Up' is neither a tool's name",
    "tools.read('T', right=R, name='acme.look')(look)": "'acme.look' is neither",
    "tools.read('T', right=R, name='a.b.' + 'c' * 252)(look)": "is neither",
    "tools.read('T', right=None)(look)": "look needs a right",
    "tools.read('T', right=[])(look)": "look needs a right",
    "tools.write('T', right='', read_back=two)(change)": "change needs a right",
    "tools.read(' ', right=R)(look)": "look needs a title and a docstring",
    "tools.read('T', right=R, writes=True)(look)": "unknown option 'writes'",
    "tools.read('T', right=R, routes=['orders'])(look)": "must each be a Route",
    "tools.read('T', right=R, name='a.b.c', everyday=True)(look)": "cannot be listed",
    "tools.read('T', right=R)(change)": "must annotate `return` as a kind of Result",
    "plugin.tools('changes').write('T', right=R, read_back=two)(change)": "has no write grant",
    "class A(Args): confirm: bool\nlook.__annotations__['args'] = A\ntools.read('T', right=R)(look)": (
        "the argument confirm, which is Storehand's own"
    ),
    "tools.read('T', right=R, name='get_order')(look)": "get_order is built in",
    "tools.read('T', right=R, replaces=True)(look)": "nothing built in has that name",
    "tools.read('T', right=R, name='hold_order', replaces=True)(look)": "of its own kind and area (sales)",
    "tools.read('T', right=R, name='get_product', replaces=True)(look)": "its own kind and area (products)",
    "for _ in 'ab': tools.read('T', right=R)(look)": "it has look twice",
    "plugin.guard(lambda store, call: None)": "must be `async def <lambda>(store, call)`",
    "plugin.on_finished(two)": "must be `async def two(finished)`",
    "plugin.exposure_rule(lambda tool: 1 / 0)": "ZeroDivisionError",
    "plugin.exposure_rule(lambda tool: False)": "must return a reason or None",
    "plugin.source('sales')(lambda tools, model: model.views[0])": "IndexError",
    "plugin.source('sales')(lambda tools, model: [tools.read('T', right=R)(look)].clear())": "from a source",
    "plugin.route('GET', '/token', listener='public')(two)": "GET /token on the public listener is built in",
    "plugin.page('/files', right=R)(two)": "GET /files on the console listener is built in",
    "plugin.page('/acme', right=None)(two)": "the page /acme needs a right",
    "plugin.route('GET', '/a', listener='public', replaces=True)(two)": "nothing built in has that name",
    "plugin.route('GET', '/a/{id}', listener='public')(two)": "needs a fixed path",
    "plugin.route('GET', '/a', listener='admin')(two)": "one of public, console",
}


def loaded(**settings):
    named, unlisted = app.abilities(parse_settings({"secret_key": SECRET_KEY, **settings}), StoreModel())
    return {**named, **unlisted}


def test_the_public_names_stay_and_are_all_in_the_manual():
    promised = """Args Call Change ChangeInfo Content Criteria Finished FreeText LayoutSource Money Observed
        OneOrder Page PageArgs Personal Plan Plugin Request Response Result Route Sent ShopperText Step
        StoreModel StoreReader StoredLayout Sum ToolCall ToolError ToolInfo Tools UndoOnly View answer_to
        find_order stamp"""
    assert api.__all__ == promised.split() == sorted(name for name in vars(api) if name[0] != "_")
    for kind, methods in (
        (api.Plugin, "exposure_rule guard layout_source on_finished on_started page route source tools"),
        (api.Tools, "read write"),
    ):
        assert [name for name in dir(kind) if name[0] != "_"] == methods.split()
    manual = (ROOT / "docs/plugins.md").read_text()
    assert not [name for name in api.__all__ if f"`{name}" not in manual]


def test_the_example_imports_only_the_api_and_the_manual_quotes_it_truly():
    source = "\n".join(path.read_text() for path in (ROOT / "examples/disputes").rglob("*.py"))
    imports = (ast.unparse(each) for each in ast.parse(source).body if "Import" in type(each).__name__)
    ours = [each for each in imports if re.match(r"(from|import) (server|workers|oauth)\b", each)]
    assert ours
    assert all(re.match(r"from server import api$|from server\.api import", each) for each in ours)
    quotes = re.findall(r"```python example\n(.*?)```", (ROOT / "docs/plugins.md").read_text(), re.DOTALL)
    assert quotes
    assert not [each for each in quotes if each not in source]


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_plugin_is_named_in_one_line_and_can_be_switched_off(install, fault):
    built_in = loaded().keys()
    install(PRELUDE + fault)
    with pytest.raises(OperatorError, match=r"^The plug-in acme is broken: [^\n]+$") as raised:
        loaded()
    assert BROKEN[fault] in str(raised.value)
    assert loaded(disabled_plugins=["acme"]).keys() == built_in


@pytest.mark.parametrize(
    ("both", "second", "said"),
    [
        ("tools.read('T', right=R)(look)", "beta", "the plug-in acme has look too"),
        ("tools.read('T', right=R, name='a.b.c')(look)", "beta", "the plug-in acme has a.b.c too"),
        ("tools.read('T', right=R, name='get_order', replaces=True)(look)", "beta", "acme has get_order too"),
        ("plugin.route('GET', '/a', listener='public')(two)", "beta", "acme has GET /a on the public"),
        ("", "acme", "two installed packages use this name"),
    ],
)
def test_two_plugins_cannot_share_a_name(install, both, second, said):
    install(PRELUDE + both)
    install(PRELUDE + both, second)
    with pytest.raises(OperatorError, match=f"The plug-in {second} is broken: .*{said}"):
        loaded()


def test_a_misspelt_switch_is_refused_rather_than_leave_the_plugin_on(plugin):
    with pytest.raises(OperatorError, match="Did you mean 'acme'"):
        loaded(disabled_plugins=["acmee"])
