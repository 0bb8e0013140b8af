"""Drives a real CLI through its runner alone, as the user of a world that has no engine."""

import asyncio
import contextlib
import tempfile
from pathlib import Path

from golutra_py.agents.adapter import Launch
from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.cli_runner import CliRunner
from golutra_py.agents.reports import Exited, Finished, ResumeIdChanged
from golutra_py.terminal.terminal import Terminal


class Driver:
    def __init__(self, world, cli):
        self.world, self.reports = world, []
        self.runner = CliRunner(lambda: adapter_for(cli), self.reports.append, scrollback=1000, spawn=Terminal.spawn)

    @property
    def screen(self):
        return "\n".join(row.rstrip() for row in self.runner.terminal.screen.display).rstrip()

    @property
    def session_id(self):
        return self.reported(ResumeIdChanged)[-1].session_id

    def reported(self, kind):
        return [report for report in self.reports if isinstance(report, kind)]

    async def until(self, condition, timeout=120):
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not condition():
                    await asyncio.sleep(0.03)
        assert condition(), f"{self.runner.state}\n{self.screen}"

    async def send(self, *steps):
        """Send a message to which the model answers with these steps, and return it."""
        await self.until(lambda: self.runner.state.ready)
        self.runner.send(key := self.world.script(*steps))
        return key

    async def ask(self, *steps):
        """Send such a message, and return it once its turn has ended."""
        ended = len(self.reported(Finished))
        key = await self.send(*steps)
        await self.until(lambda: len(self.reported(Finished)) > ended)
        return key

    async def leave(self):
        """Quit the CLI as a person does, so that all it writes at its end is reported."""
        await self.until(lambda: self.runner.state.ready)
        self.runner.type_command("/exit")
        await self.until(lambda: self.reported(Exited))


@contextlib.asynccontextmanager
async def driven(world, cli, **launch):
    launch.setdefault("scratch", Path(tempfile.mkdtemp(dir=world.home.parent)))
    launch.setdefault("cwd", str(world.project))
    driver = Driver(world, cli)
    driver.runner.start(Launch(env=world.env, approval="never", **launch))
    try:
        yield driver
    finally:
        await driver.runner.stop()
