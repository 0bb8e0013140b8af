"""The `shell` member: each message is a command, and the reply is its output."""

import asyncio
from collections.abc import Callable

from golutra_py.agents import timing
from golutra_py.agents.adapter import Launch
from golutra_py.agents.observations import Ended, Outcome
from golutra_py.agents.reports import Accepted, Exited, Finished, Progress, Reply, Report, RunnerState
from golutra_py.agents.runner import Runner, guarded
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.phrases import Phrase
from golutra_py.shells.dialects import NO_PAGER, find_shell
from golutra_py.shells.login import login_shell
from golutra_py.shells.markdown import fenced
from golutra_py.shells.shell import FIRST_PROMPT_S, Shell
from golutra_py.shells.transcript import Command
from golutra_py.shells.waiting import until
from golutra_py.terminal.keys import bracketed_paste, sanitize_for_bracketed_paste
from golutra_py.terminal.terminal import Terminal


class ShellRunner(Runner):
    """Runs a shell. What a person runs in its terminal makes it busy, but stays out of the chat."""

    def __init__(self, report: Callable[[Report], None], *, scrollback: int) -> None:
        super().__init__(report)
        self.terminal = Terminal(scrollback=scrollback)
        self._shell = Shell(self.terminal, scrollback)
        self._turn: asyncio.Task[None] | None = None
        self._typed: Command | None = None
        self._cut_off: Outcome | None = None
        self._overdue_at = 0.0
        self._shell.changed.connect(self.check)
        self.terminal.exited.connect(self._on_exit)

    def start(self, launch: Launch) -> None:
        program = find_shell(launch.program or login_shell(launch.env), launch.cwd, launch.env)
        self._shell.start(
            program,
            cwd=launch.cwd,
            env=launch.env | NO_PAGER,
            folder=launch.scratch / "shell",
            extra_args=launch.extra_args,
        )
        loop = asyncio.get_running_loop()
        self._overdue_at = loop.time() + FIRST_PROMPT_S
        loop.call_later(FIRST_PROMPT_S + timing.CHECK_INTERVAL_S, self.check)
        self.check()

    @guarded
    def send(self, prompt: str) -> None:
        self._cut_off, self._open_reply = None, Reply()
        self._turn = self._spawn(self._take_turn(prompt))
        self.check()

    def paste(self, prompt: str) -> None:
        if self.terminal.screen.bracketed_paste:
            self.terminal.type(bracketed_paste(prompt))
        elif set("\n\t") & set(text := sanitize_for_bracketed_paste(prompt)):
            raise RefusedError(Phrase.SHELL_TAKES_NO_PASTE.code())
        else:
            self.terminal.type(text.encode())

    def interrupt(self) -> None:
        self._cut_off = Outcome.INTERRUPTED
        if self._turn and not self._typed:
            self._shell.changed.emit()
        elif self._shell.running:
            self._shell.type(b"\x03", "chat")

    async def stop(self) -> None:
        self._cut_off = Outcome.EXITED
        await super().stop()

    def _forget_tasks(self) -> None:
        self._turn = self._typed = None

    @guarded
    def check(self) -> None:
        shell = self._shell
        if not self.terminal.alive:
            self._set_state(RunnerState())
            return
        hold = Phrase.DRAFT.code() if shell.has_draft else None
        if shell.starting and asyncio.get_running_loop().time() >= self._overdue_at:
            hold = Phrase.UNKNOWN_SCREEN.code()
        busy = bool(self._turn or (shell.running and not shell.hookless_prompt))
        self._set_state(
            RunnerState(running=True, starting=shell.starting, busy=busy, ready=shell.is_free and not busy, hold=hold)
        )

    async def _take_turn(self, text: str) -> None:
        shell = self._shell
        await until(lambda: self._cut_off or shell.prepare(), shell.changed, None)
        try:
            if not self._cut_off:
                command = self._typed = shell.run(text, None)
                self._report(Accepted())
                await self._stream(command)
        except (RefusedError, OSError) as error:
            self._finish(Ended(Outcome.ERROR, as_detail(error)))
        else:
            self._finish(Ended(self._outcome()))

    async def _stream(self, command: Command) -> None:
        shell, shown_at = self._shell, 0.0

        def over() -> bool:  # a command that opens another shell has done its work once that shows its prompt
            return command.done or shell.hookless_prompt is not None

        while not await until(over, shell.changed, timing.STREAM_INTERVAL_S):
            shown_at = shell.last_output_at
            self._report(Progress(self._reply()))
            await until(lambda: over() or shell.last_output_at != shown_at, shell.activity, None)  # noqa: B023

    def _reply(self) -> Reply:
        if not self._typed:
            return Reply()
        output, code = self._shell.output_of(self._typed).text, self._typed.exit_code
        parts = [fenced(output)] if output else []
        return Reply("\n\n".join(parts if code is None else [*parts, f"Exit code {code}"]))

    def _outcome(self) -> Outcome:
        if self._typed and self._typed.exit_code == 0:  # it was too quick to be cut off
            return Outcome.DONE
        return self._cut_off or (Outcome.DONE if self._typed else Outcome.EXITED)

    def _finish(self, ending: Ended) -> None:
        reply, self._turn, self._typed = self._reply(), None, None
        try:
            self._report(Finished(reply, ending))
        finally:
            self.check()

    @guarded
    def _on_exit(self, code: int) -> None:
        if self._turn:
            self._turn.cancel()
            self._finish(Ended(self._outcome()))
        self._report(Exited(Phrase.EXIT_CODE.code(code=code)))
