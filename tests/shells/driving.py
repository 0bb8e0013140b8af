"""Real shells in a throw-away home, without an engine around them."""

import asyncio
import time

from golutra_py.protocol.models import Settings
from golutra_py.protocol.tools import SpawnArguments
from golutra_py.shells.agent import Agent
from golutra_py.shells.sessions import Sessions
from golutra_py.work.workplace import Workplace
from tests.rig.powershell import require_powershell

ALICE, BOB = Agent("alice"), Agent("bob")
PATIENCE = 30


class Bench:
    def __init__(self, home):
        self.home, self.events = home, []
        self.sessions = Sessions(lambda: Settings(scrollback_lines=2000), self.events.append)
        env = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        self.workplace = Workplace(str(home), env)
        # Without these, the first start of fish and zsh builds completions for seconds.
        (home / ".local/share/fish/generated_completions").mkdir(parents=True)
        (home / ".zshenv").write_text("skip_global_compinit=1\n")

    async def spawn(self, shell="bash", owner=ALICE, **options):
        shell = require_powershell() if shell == "pwsh" else shell
        session = self.sessions.open(owner, SpawnArguments(shell=shell, **options), self.workplace)
        await until(lambda: not session.shell.starting, session)
        return session


def screen(session):
    return "\n".join(row.rstrip() for row in session.shell.terminal.screen.display).rstrip()


async def until(condition, session=None):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, session and screen(session)
        await asyncio.sleep(0.01)


async def shows(session, text):
    await until(lambda: text in screen(session), session)


async def run(session, command, agent=ALICE):
    """The output and the exit code."""
    result = await session.execute(agent, command, PATIENCE)
    assert not result.timeout, screen(session)
    return result.output, result.exit_code


async def begin(session, command, until_output=""):
    """Leaves the command running."""
    result = await session.execute(ALICE, command, 0)
    assert result.timeout
    running = session.shell.command
    await until(lambda: running.began and until_output in session.shell.output_of(running).text, session)
    return result


async def outcome(session):
    return await session.read_on(ALICE, None, wait=PATIENCE if session.shell.running else 0)
