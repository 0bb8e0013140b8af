"""A command runs in a given folder or not at all, in every shell, which stays where it was."""

import pytest

from golutra_py.shells.dialects import in_folder
from tests.rig.powershell import require_powershell
from tests.shells.driving import run

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["bash", "zsh", "fish", "dash", "pwsh"])
async def test_it_runs_there_with_its_exit_code_and_not_if_the_folder_is_gone(bench, tmp_path, name):
    session = await bench.spawn(require_powershell() if name == "pwsh" else name)
    folder, shell = tmp_path.resolve() / "it's $a [b]", session.shell
    folder.mkdir()
    before = await run(session, "/bin/pwd")
    done = await run(session, in_folder(shell.program, str(folder), "/bin/pwd # here\ncd /; sh -c 'exit 3'"))
    assert done == (str(folder), 3)
    gone = await run(session, in_folder(shell.program, str(folder / "gone"), f"true\ntouch {tmp_path}/wrong"))
    assert (gone[1] > 0, (tmp_path / "wrong").exists()) == (True, False)
    assert (await run(session, "/bin/pwd"), shell.is_in_another_shell) == (before, False)
