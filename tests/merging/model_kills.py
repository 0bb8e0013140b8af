"""Kills the `office`'s engine in the middle of whatever it does."""

import asyncio

from golutra_py.vcs.checkout import Checkout

WRITING = {"reset", "merge", "commit-tree", "read-tree", "update-ref", "--force"}


class Killer:
    """Stops the engine's git before or after a command that writes, and then replaces the engine."""

    def __init__(self, project, monkeypatch):
        self._project, self._points_left, self._struck = project, None, asyncio.Event()
        self._is_dead = False
        real = Checkout.run

        async def run(checkout, *arguments, **options):
            await self._pass_point(arguments)
            result = await real(checkout, *arguments, **options)
            await self._pass_point(arguments)
            return result

        monkeypatch.setattr(Checkout, "run", run)

    async def _pass_point(self, arguments):
        if self._is_dead:
            raise asyncio.CancelledError
        if self._points_left is not None and not WRITING.isdisjoint(arguments):
            self._points_left -= 1
            if self._points_left < 0:
                self._struck.set()
                await asyncio.Future()

    async def kill_during(self, action, point):
        """Begin the action, and kill the engine at that point of it, or else at its end."""
        self._points_left = point
        running, struck = asyncio.create_task(action), asyncio.create_task(self._struck.wait())
        await asyncio.wait([running, struck], return_when=asyncio.FIRST_COMPLETED)
        engine = self._project.office.engine
        loops = [engine.teams.member(member.id)._loop for member in engine.store.members.all()]
        for loop in loops:
            loop.cancel()
        await asyncio.wait([loop._task for loop in loops])  # closing would wait for one that is still ending its git
        self._is_dead, self._points_left = True, None
        for task in (running, struck, *engine.jobs._running.values()):
            task.cancel()
        await self._project.restart_engine()
        self._is_dead = False
        self._struck.clear()
        if running.done() and not running.cancelled():
            running.result()
