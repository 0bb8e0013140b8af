"""Batches of named tasks, each in a session of its own."""

import asyncio
import graphlib
import os
from pathlib import Path

from golutra_py.protocol import tools
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.tools import Task, TaskResult
from golutra_py.sandbox.policy import Access
from golutra_py.sandbox.system import Sandbox
from golutra_py.shells.agent import Agent
from golutra_py.shells.markdown import fenced
from golutra_py.shells.offer import valid_command
from golutra_py.shells.session import Session
from golutra_py.shells.sessions import Sessions, WorkplaceLike, resolve
from golutra_py.shells.transcript import shorten
from golutra_py.shells.waiting import now
from golutra_py.terminal.piped import run_piped
from golutra_py.terminal.pty import Command

_under_way: set[asyncio.Task[tools.TaskResults]] = set()


class Batch:
    """Refused as a whole, before anything runs, if its plan cannot work."""

    def __init__(self, sessions: Sessions, agent: Agent, place: WorkplaceLike, plan: tools.TasksArguments) -> None:
        _validate(plan.tasks)
        self._sessions = sessions
        self._agent = agent
        self._place = place
        self._tasks = plan.tasks
        self._summary = resolve(plan.output_file, place) if plan.output_file else None
        self._share = tools.MAX_RESULT_CHARS // len(plan.tasks)
        self._results: dict[str, asyncio.Task[TaskResult]] = {}
        if self._summary and not _can_write(self._summary, place.sandbox):
            raise RefusedError(f"{self._summary} cannot be written. Give an output_file in a folder that exists.")

    async def run(self) -> tools.TaskResults:
        """Goes on if the caller stops waiting, as MCP clients do after a while: the summary is still written."""
        work = asyncio.create_task(self._run_all())
        _under_way.add(work)
        work.add_done_callback(_under_way.discard)
        return await asyncio.shield(work)

    async def _run_all(self) -> tools.TaskResults:
        self._results = {task.name: asyncio.create_task(self._run(task)) for task in self._tasks}
        results = await asyncio.gather(*self._results.values())
        if self._summary:
            try:
                await _write(self._summary, _summarise(results), self._place.sandbox)
            except OSError as error:
                states = ", ".join(f"{result.name} {result.state}" for result in results)
                raise RefusedError(f"The tasks ran ({states}), but the summary was not written: {error}") from error
        return tools.TaskResults(tasks=results)

    async def _run(self, task: Task) -> TaskResult:
        for name in task.after or ():
            if (await self._results[name]).state != "succeeded":
                return TaskResult(name=task.name, state="skipped", exit_code=None, output="")
        outputs: list[str] = []
        exit_code = None
        try:
            wanted = tools.SpawnArguments(name=task.name, cwd=task.cwd)
            session = self._sessions.open(self._agent, wanted, self._place)
            try:
                exit_code = await self._run_commands(session, task.commands, outputs)
            finally:
                await self._sessions.destroy(session)
        except (RefusedError, OSError) as error:
            outputs.append(str(error))
        lines = "\n".join(filter(None, outputs)).split("\n")
        output, _ = shorten([], lines, 0, len(lines), self._share)
        return TaskResult(
            name=task.name, state="succeeded" if exit_code == 0 else "failed", exit_code=exit_code, output=output
        )

    async def _run_commands(self, session: Session, commands: list[str], outputs: list[str]) -> int | None:
        deadline = now() + tools.MAX_WAIT_S
        for command in commands:
            result = await session.execute(self._agent, command, deadline - now(), self._share)
            outputs.append(result.output)
            if result.timeout:
                outputs.append(f"[stopped: it waited for input, or took over {tools.MAX_WAIT_S} s]")
            if result.exit_code != 0:
                return result.exit_code
        return 0


def _validate(tasks: list[Task]) -> None:
    names = [task.name for task in tasks]
    for task in tasks:
        if names.count(task.name) > 1:
            raise RefusedError(f"Two tasks are named {task.name!r}. Give each a name of its own.")
        if unknown := set(task.after or ()) - set(names):
            raise RefusedError(f"Task {task.name!r} comes after {min(unknown)!r}, which is not among the tasks.")
        for command in task.commands:
            valid_command(command)
    try:
        graphlib.TopologicalSorter({task.name: task.after or () for task in tasks}).prepare()
    except graphlib.CycleError as error:
        cycle = " -> ".join(error.args[1])
        raise RefusedError(f"The tasks wait for each other in a cycle: {cycle}. Remove one `after`.") from None


async def _write(path: Path, text: str, sandbox: Sandbox | None) -> None:
    """Write a file for the caller. For a confined one a confined process does it, whatever links were made since."""
    if sandbox is None:
        path.write_text(text, "utf-8")
        return
    command = Command(["/bin/sh", "-c", '/bin/cat > "$0"', str(path)], "/", {})
    written = await run_piped(command, stdin=text.encode(), limit_s=tools.DEFAULT_WAIT_S, confine=sandbox.confine)
    if written.exit_code:
        raise OSError(written.errors)


def _can_write(path: Path, sandbox: Sandbox | None) -> bool:
    try:
        if sandbox and sandbox.policy.access(path := sandbox.on_disk(path)) is not Access.WRITE:
            return False
        if path.exists():
            return path.is_file() and os.access(path, os.W_OK)
        return path.parent.is_dir() and os.access(path.parent, os.W_OK)
    except (OSError, ValueError):
        return False


def _summarise(results: list[TaskResult]) -> str:
    parts = []
    for result in results:
        code = "" if result.exit_code is None else f" (exit code {result.exit_code})"
        parts.append(f"## {' '.join(result.name.split())}: {result.state}{code}")
        parts += [fenced(result.output)] if result.output else []
    return "\n\n".join(parts) + "\n"
