"""Which rows of a screen count as a command's output."""

import pytest

from golutra_py.agents.command_output import CommandWatch
from golutra_py.shells.markdown import fenced

CHAT = ["", "A banner", "", "> one", "", "First.", "", "> two", "", "Second.", ""]
OUTPUT = ["Context", "", "17% used"]


@pytest.mark.parametrize("moved_up", [0, 1, 2, 3])
@pytest.mark.parametrize("before", [CHAT, [*CHAT, *OUTPUT, ""]])
def test_rows_that_only_moved_up_are_not_output(before, moved_up):
    rows = ["", *before[1 + moved_up :], *OUTPUT]
    watch = CommandWatch("/context", before, 0, opens_panel=False)
    assert watch._new_text(rows) == fenced("\n".join(OUTPUT))
