"""A turn that a test plays step by step, while the user and teammates work in the same folder."""

import asyncio
import contextlib
import subprocess
import time

from golutra_py.agents.adapters.kit.edits import unified_diff
from golutra_py.agents.reports import Progress, Reply
from golutra_py.protocol.acts import Act
from golutra_py.work.changes import activity
from tests.changes.desk import GIT_ENV


async def later():
    """Let so much time pass that a file's clock tells what comes next from what came before."""
    await asyncio.sleep(1.5 * activity._SLACK_S)


class Turn:
    def __init__(self, desk, name):
        self.desk, self.name, self.acts, self.reply = desk, name, [], None

    @contextlib.asynccontextmanager
    async def step(self, **fields):
        await later()
        began_at = time.time()
        yield
        self.acts.append(Act(began_at=began_at, ended_at=time.time(), **fields))
        self.desk.office.runner(self.name).report(Progress(Reply(acts=tuple(self.acts))))
        await later()

    async def edit(self, path, text, *, has_diff=True):
        file = self.desk.folder(self.name) / path
        diff = unified_diff(path, file.read_bytes().decode() if file.exists() else "", text)
        async with self.step(writes=(path,), diff=diff if has_diff else ""):
            self.desk.write({path: text}, self.desk.folder(self.name))

    async def run(self, command):
        async with self.step(command=command):
            subprocess.run(["sh", "-c", command], cwd=self.desk.folder(self.name), env=GIT_ENV, check=True)

    async def pause(self):
        """Let the engine look at the folder, as it does every second."""
        member = self.desk.office.store.members.get(self.desk.office.member(self.name).id)
        await self.desk.office.engine.changes.folder(member).snapshots.take()

    @property
    def authors(self):
        return {one.path: one.by for one in self.reply.changes}


@contextlib.asynccontextmanager
async def turn_of(desk, name="ada"):
    await desk.begin(name)
    yield (turn := Turn(desk, name))
    turn.reply = await desk.end(name, acts=tuple(turn.acts))
