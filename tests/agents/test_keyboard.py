"""What a person's keys do in a member's terminal."""

import asyncio
import sys

import pytest

from golutra_py.agents.keyboard import SharedTerminal

ECHO = "import os, tty; tty.setraw(0); print('ready', flush=True); print(os.read(0, 99))"


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+Z suspends nothing there")
async def test_ctrl_z_does_not_reach_the_cli(tmp_path):
    terminal, printed = SharedTerminal(scrollback=0), asyncio.Event()
    terminal.output.connect(lambda _: printed.set())
    terminal.spawn([sys.executable, "-I", "-c", ECHO], cwd=str(tmp_path), env={})
    await printed.wait()
    terminal.type(b"a\x1ab")
    await terminal.wait()
    assert "b'ab'" in "".join(terminal.screen.display)
