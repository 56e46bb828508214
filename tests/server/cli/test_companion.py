from pathlib import Path

from tests.support.companion import MODULE_DIR

TARGET = Path("app/code/Storehand/Companion")


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_export_writes_the_module_and_replaces_a_copy_whole_only_when_told(shell):
    assert "module:enable Storehand_Companion" in shell("companion", "export", TARGET)
    assert contents(TARGET) == contents(MODULE_DIR)
    assert TARGET.stat().st_mode & 0o005 == 0o005  # PHP runs as another user

    (TARGET / "Model/Withdrawn.php").write_text("<?php")
    assert "--overwrite" in shell.refusal("companion", "export", TARGET)
    assert (TARGET / "Model/Withdrawn.php").exists()
    shell("companion", "export", TARGET, "--overwrite")
    assert contents(TARGET) == contents(MODULE_DIR)
    assert list(TARGET.parent.iterdir()) == [TARGET]


def test_export_never_replaces_other_files(shell):
    Path("other").mkdir()
    Path("other/registration.php").write_text("'Acme_Notes'")
    assert "holds other files" in shell.refusal("companion", "export", "other", "--overwrite")
    assert "Cannot write" in shell.refusal("companion", "export", "other/registration.php")
    assert "in use here" in shell.refusal("companion", "export", MODULE_DIR)
    assert contents(Path("other")) == {Path("registration.php"): b"'Acme_Notes'"}
