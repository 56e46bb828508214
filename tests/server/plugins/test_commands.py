"""The commands know a plug-in's tools, and name a broken one."""

import json

from server import api
from tests.server.plugins.test_extending import SEE, USE, saying


def test_commands_know_its_tools_abilities_and_area(plugin, storehand, store):
    @plugin.tools("loyalty").write("Give points", right=[USE, SEE], read_back=saying("unused"))
    async def give_points(store: api.StoreReader, args: api.Args) -> api.Plan:
        """Give points."""
        return api.Plan(summary="Nothing to give", entities=[])

    @plugin.source("loyalty")
    def one_for_each_view(tools, model):
        for view in model.views:
            tools.read(view.name, right=USE, name=f"acme.{view.code}.get")(saying(view.locale))

    plugin.exposure_rule(lambda tool: "we never do" if tool.name == "cancel_order" else None)
    storehand.set(allow_writes=True, **store.settings)

    assert storehand.row("tools", having="give_points").split()[:3] == ["give_points", "loyalty", "write"]
    assert json.loads(storehand("call", "acme.default.get"))["word"] == "en_US"
    assert json.loads(storehand("call", "give_points", "--scope", "write:loyalty"))["status"] == "unchanged"
    assert "lacks the grant write:loyalty" in storehand.refusal("call", "give_points", "--scope", "read")
    role = storehand("role", "add", "clerk", "--allow", "loyalty", "--withhold", "acme.default.get")
    assert USE in role
    assert SEE in role
    storehand("admin", "add", "ada", "--role", "clerk", "--password-stdin", stdin="a long enough password")
    storehand("client", "create", "till", "--area", "loyalty")
    assert storehand.row("check", "loyalty", having="give_points").endswith("allowed")
    assert "the role clerk withholds it" in storehand.run("check", "acme.default.get").out
    assert "the plug-in acme denies it: we never do" in storehand.run("check", "cancel_order").out


def test_commands_name_a_broken_one_until_it_is_switched_off(install, storehand, store):
    install("import absent")
    storehand.set(**store.settings)
    for command in ("serve", "tools", "check", "call list_stores", "role list", "token list", "migrate"):
        assert storehand.refusal(*command.split()) == (
            "storehand: The plug-in acme is broken: ModuleNotFoundError: No module named 'absent'. "
            "Fix it, or name it in STOREHAND_DISABLED_PLUGINS."
        )
    storehand.set(disabled_plugins="acme")
    assert "list_stores" in storehand("tools")
