"""What holds for every command."""

import os

import pytest

from server import __version__
from server.cli import COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(shell, command):
    assert f"Usage: storehand {command} " in shell(command, "--help")


def test_the_version(shell):
    assert shell("--version") == f"storehand {__version__}\n"


def test_a_state_folder_that_cannot_be_used_is_one_line(shell, tmp_path):
    (tmp_path / "state/postgres.users").mkdir(parents=True)
    shell.set(state_dir="state")
    assert "Cannot use the state folder state: Is a directory" in shell.refusal("migrate")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_root_leaves_another_accounts_database_alone(shell, tmp_path):
    (folder := tmp_path / "state/postgres").mkdir(parents=True)
    os.chown(folder, 1, 1)
    shell.set(state_dir="state", secret_key="k" * 32)
    assert f"belongs to {folder.owner()}: run this as that account" in shell.refusal("migrate")
    assert list(folder.parent.iterdir()) == [folder]
