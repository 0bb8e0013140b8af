"""A shell as agents use it: owned, taking turns, and logged."""

import asyncio
import contextlib
import re
import signal
import sys
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.sessions import ShellSession
from golutra_py.protocol.tools import BUILD_WAIT_S, DEFAULT_WAIT_S, MAX_RESULT_CHARS, Executed, Output
from golutra_py.shells.agent import Agent
from golutra_py.shells.logs import Log
from golutra_py.shells.offer import valid_command
from golutra_py.shells.ownership import Ownership
from golutra_py.shells.shell import FIRST_PROMPT_S, Shell
from golutra_py.shells.transcript import Command
from golutra_py.shells.waiting import now, until
from golutra_py.terminal.keys import encode_keys

ANSWER_QUIET_S = 0.3
"""After input, a program has answered when it has been silent this long."""

ANSWER_S = 2.0
"""And one that keeps writing is left to `read_output` after this long."""

_SUMMARY_CHARS = 200
# As keys they also reach a program behind ssh.
if sys.platform == "win32":
    _SIGNAL_KEYS = {"SIGINT": b"\x03", "EOF": b"\x1a\r"}
else:
    _SIGNAL_KEYS = {"SIGINT": b"\x03", "EOF": b"\x04", "SIGTSTP": b"\x1a", "SIGQUIT": b"\x1c"}
_BUILDS = re.compile(
    r"""(?:^|[;&|(]) [ \t]* (?: (?:\w+=\S*|time|sudo|env|npx|(?:uv|poetry|pdm)\ run|bundle\ exec) [ \t]+ ){0,8}
    (?:[\w.~/-]{0,200}/)?
    (?: make|cmake|ctest|ninja|meson|bazel|mvnw?|gradlew?|sbt|xcodebuild|msbuild|tsc|webpack|gcc|g\+\+|clang|rustc
      | pytest|tox|nox|mypy|jest|vitest|rspec|rake|phpunit
      | python[\d.]*\ -m\ (?:pytest|unittest|build|pip|mypy)
      | (?:npm|pnpm|yarn|bun|deno|cargo|go|dotnet|swift|mix|zig|flutter|docker|podman|vite|next|pip3?|uv|playwright)
        \ (?:run\ )?(?:build|test|check|clippy|vet|lint|compile|install|ci|sync)
    ) (?![\w.-])""",
    re.MULTILINE | re.VERBOSE,
)


def default_wait(command: str) -> float:
    return BUILD_WAIT_S if _BUILDS.search(command[:4096]) else DEFAULT_WAIT_S


class Session:
    def __init__(self, session_id: str, name: str, shell: Shell, owner: Agent, folder: Path, *, shared: bool) -> None:
        self.id = session_id
        self.name = name
        self.shell = shell
        self.shared = shared
        self.opened_by = owner
        self.ownership = Ownership(owner)
        self._turn = asyncio.Lock()
        self._shells_left = 0
        self._read_up_to: dict[Agent, int] = {}
        self._log = Log(folder / "session.log")
        shell.terminal.output.connect(Log(folder / "raw.log").write)
        shell.terminal.exited.connect(lambda _: self.ownership.end())
        shell.left.connect(self._on_left)
        shell.wrote.connect(self._log.write_lines)
        shell.beginning.connect(self._on_beginning)
        shell.finished.connect(self._on_finished)

    @property
    def alive(self) -> bool:
        return self.shell.terminal.alive

    def describe(self) -> ShellSession:
        running, owner = self.shell.running, self.ownership.owner
        return ShellSession(
            id=self.id,
            name=self.name,
            shell=Path(self.shell.program).stem,
            owner=owner.name if owner else None,
            shared=self.shared,
            cwd=self.shell.cwd,
            running=_summary(running) if running else None,
            running_for=running.agent if running else None,
            alive=self.alive,
            exit_code=self.shell.terminal.exit_code,
            terminal=f"session-{self.id}",
            log=str(self._log.path),
        )

    async def started(self) -> None:
        await self.shell.started()
        if not self.alive:
            screen = "\n".join(row.rstrip() for row in self.shell.terminal.screen.display).strip()[-1000:]
            raise RefusedError(
                f"The shell exited at once with code {self.shell.terminal.exit_code}. Try another shell.\n{screen}"
            )

    def forget(self, agent: Agent) -> None:
        self._read_up_to.pop(agent, None)
        if self.ownership.owner == agent:
            self.ownership.release(agent)

    # Writing

    async def execute(self, agent: Agent, text: str, wait: float | None, limit: int = MAX_RESULT_CHARS) -> Executed:
        shell, text = self.shell, valid_command(text)
        wait = default_wait(text) if wait is None else wait
        deadline, shells_left = now() + wait, self._shells_left
        await self._claim(agent, wait)
        command = await self._run_in_turn(agent, text, deadline, shells_left)
        # A command that opens another shell has done its work once that shows its prompt.
        await until(lambda: command.done or shell.hookless_prompt, shell.changed, deadline - now())
        if command.done and not command.began:
            self._require_alive()
            raise RefusedError("The command was not run: other input got in its way. Look with read_screen.")
        output = shell.output_of(command, limit)
        self._read_up_to[agent] = output.next_line
        return Executed(
            output=output.text,
            exit_code=command.exit_code,
            timeout=not command.done,
            cwd=shell.cwd,
            truncated=output.truncated,
            first_line=output.first_line,
            next_line=output.next_line,
            session_ended=not self.alive,
        )

    async def _run_in_turn(self, agent: Agent, text: str, deadline: float, shells_left: int) -> Command:
        shell = self.shell
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(deadline - now()):
                await self._turn.acquire()
            try:
                ready = await shell.become_ready(deadline - now())
                # However short the wait, the shell gets the moment that it needs to show its next prompt.
                if ready or (shell.is_between_commands and await shell.become_ready(FIRST_PROMPT_S)):
                    if shells_left != self._shells_left:
                        raise RefusedError(
                            "The command was not run: the shell that it waited for has ended, and another shows its "
                            "prompt. Look with read_screen, and send it again if it is meant for that one."
                        )
                    return shell.run(text, agent.name)
            finally:
                self._turn.release()
        self._require_alive()
        raise RefusedError(f"The command was not typed: {self._obstacle()}")

    def _obstacle(self) -> str:
        if running := self.shell.running:
            return (
                f"the session is still running `{_summary(running)}` for {running.agent or 'the user'}. Wait with "
                "read_output, answer it with send_input, stop it with send_signal, or use another session."
            )
        if self.shell.has_draft:
            return "the user has half a line at its prompt. Try again later, or use another session."
        return "the shell shows no prompt yet. Look with read_screen, then answer with send_input or try again."

    async def send_input(self, agent: Agent, text: str, keys: list[str]) -> Output:
        if not text and not keys:
            raise RefusedError('Give text, keys or both. To press Enter, give keys: ["Enter"].')
        await self._claim(agent, DEFAULT_WAIT_S)
        await self.shell.started()
        if self.shell.has_stray_input:
            await self.shell.become_ready(FIRST_PROMPT_S)
        if self.shell.has_draft:
            raise RefusedError(f"Nothing was typed: {self._obstacle()}")
        typed = text.replace("\r\n", "\r").replace("\n", "\r").encode()
        start = self._position()
        self.shell.type(typed + encode_keys(keys, self.shell.terminal.screen), agent.name)
        return await self._answer(agent, start)

    async def send_signal(self, agent: Agent, name: str) -> Output:
        await self._claim(agent, DEFAULT_WAIT_S)
        await self.shell.started()
        start = self._position()
        if self.shell.has_draft:
            raise RefusedError(f"Nothing was sent: {self._obstacle()}")
        if name in _SIGNAL_KEYS:
            self.shell.type(_SIGNAL_KEYS[name], agent.name)
        elif name not in ("SIGTERM", "SIGKILL"):
            raise RefusedError(f"Windows has no {name}. Send SIGINT, or SIGTERM to end the command.")
        elif self.shell.running:
            self.shell.terminal.signal_foreground(getattr(signal, name, signal.SIGTERM))  # Windows has no SIGKILL
        else:
            raise RefusedError("No command is running. Use `kill` for a background job, destroy_session for the shell.")
        return await self._answer(agent, start)

    async def _answer(self, agent: Agent, start: int) -> Output:
        shell, sent_at = self.shell, now()
        settled = shell.command if not shell.running else None

        def ended() -> bool:
            return not self.alive or (shell.command is not settled and not shell.running)

        while not ended():
            silent_at = min(max(sent_at, shell.last_output_at) + ANSWER_QUIET_S, sent_at + ANSWER_S)
            if silent_at <= now():
                break
            await until(ended, shell.changed, silent_at - now())
        return await self.read_on(agent, start)

    async def _claim(self, agent: Agent, seconds: float) -> None:
        if not self.shared:
            await self.ownership.claim(agent, seconds)
        self._require_alive()

    def _require_alive(self) -> None:
        if self.shell.stopping or not self.alive:
            how = (
                "because it was destroyed" if self.shell.stopping else f"with exit code {self.shell.terminal.exit_code}"
            )
            raise RefusedError(f"This session has ended {how}, so this was not run. Start another with spawn_session.")

    def _on_left(self) -> None:
        self._shells_left += 1

    # Reading

    def read(self, start: int, max_lines: int | None = None) -> Output:
        shell = self.shell
        first = max(start, shell.transcript.first)
        known, settled_end = shell.lines_from(first)
        lines: list[str] = []
        size = 0
        for line in known[:max_lines]:
            size += len(line) + 1
            if lines and size > MAX_RESULT_CHARS:
                break
            lines.append(line)
        latest = shell.command
        return Output(
            lines=lines,
            next_line=min(first + len(lines), settled_end),
            dropped=first - start,
            running=bool(latest and not latest.done),
            exit_code=latest.exit_code if latest else None,
        )

    async def read_on(self, agent: Agent, start: int | None, max_lines: int | None = None, wait: float = 0) -> Output:
        shell, latest = self.shell, self.shell.command
        first = self._read_up_to.get(agent, 0) if start is None else start
        if latest and not latest.done:
            await until(lambda: latest.done or shell.hookless_prompt, shell.changed, wait)
        else:
            await until(lambda: not self.alive or shell.lines_from(first)[0], shell.activity, wait)
        output = self.read(first, max_lines)
        self._read_up_to[agent] = output.next_line
        return output

    def _position(self) -> int:
        return self.shell.lines_from(self.shell.transcript.end)[1]

    # The log

    def _on_beginning(self, command: Command) -> None:
        tag = f"[{command.agent or 'user'}] $ "
        if self.shared:  # its readers must be able to tell whose output follows
            self.shell.add_lines([tag + _summary(command)])
        if not self.shared or _summary(command) != command.text:
            self._log.write_lines([tag + command.text])

    def _on_finished(self, command: Command) -> None:
        if command.exit_code is not None:
            self._log.write_lines([f"[exit code {command.exit_code}]"])


def _summary(command: Command) -> str:
    text = command.text.strip()
    start = "".join(filter(str.isprintable, text[:_SUMMARY_CHARS].partition("\n")[0].replace("\t", " ")))
    return start if len(start) == len(text) else f"{start} …"
