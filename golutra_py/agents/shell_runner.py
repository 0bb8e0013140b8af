"""The `shell` member: each message is a command, and the reply is its output."""

import asyncio
from collections.abc import Callable

from golutra_py.agents import timing
from golutra_py.agents.adapter import Launch
from golutra_py.agents.observations import Ended, Outcome
from golutra_py.agents.reports import (
    Accepted,
    Exited,
    Finished,
    Notice,
    Progress,
    QueueLost,
    Reply,
    Report,
    RunnerState,
)
from golutra_py.agents.runner import Runner, guarded
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.shells.dialects import NO_PAGER, find_shell, in_folder
from golutra_py.shells.last_folder import LastFolder
from golutra_py.shells.login import login_shell
from golutra_py.shells.markdown import fenced
from golutra_py.shells.offer import valid_command
from golutra_py.shells.shell import FIRST_PROMPT_S, Shell
from golutra_py.shells.transcript import Command
from golutra_py.shells.waiting import until
from golutra_py.terminal.keys import bracketed_paste, sanitize_for_bracketed_paste
from golutra_py.terminal.terminal import Spawn, Terminal


class ShellRunner(Runner):
    """Runs a shell. What a person runs in its terminal makes it busy, but stays out of the chat."""

    queue_outlives_program = False

    def __init__(self, report: Callable[[Report], None], *, scrollback: int, spawn: Spawn) -> None:
        super().__init__(report)
        self.terminal = Terminal(scrollback=scrollback)
        self._shell = Shell(self.terminal, scrollback, spawn)
        self._turn: asyncio.Task[None] | None = None
        self._typed: Command | None = None
        self._cut_off: Outcome | None = None
        self._overdue_at = 0.0
        self._own_folder = ""
        self._last_folder: LastFolder | None = None
        self._news: Code | None = None  # what the next reply says about the shell
        self._shell.changed.connect(self.look)
        self._shell.left.connect(self._on_left)
        self.terminal.exited.connect(self._on_exit)

    def start(self, launch: Launch) -> None:
        program = find_shell(launch.program or login_shell(launch.env), launch.cwd, launch.env)
        self._own_folder = launch.cwd
        self._last_folder = LastFolder(launch.scratch, launch.cwd)
        earlier = self._last_folder.read()
        self._news = Phrase.NEW_SHELL.code(folder=earlier) if earlier else None
        self._shell.start(
            program,
            cwd=earlier or launch.cwd,
            env=launch.env | NO_PAGER,
            folder=launch.scratch / "shell",
            extra_args=launch.extra_args,
        )
        loop = asyncio.get_running_loop()
        self._cut_off = None
        self._overdue_at = loop.time() + FIRST_PROMPT_S
        loop.call_later(FIRST_PROMPT_S + timing.LOOK_INTERVAL_S, self.look)
        self.look()

    def send(self, prompt: str) -> None:
        self._send(prompt, None)

    def send_scheduled(self, prompt: str) -> None:
        """Run the command in the member's own folder, wherever its shell is."""
        self._send(prompt, self._own_folder)

    @guarded
    def _send(self, prompt: str, folder: str | None) -> None:
        self._cut_off, self._open_reply = None, Reply()
        self._turn = self._run_apart(self._take_turn(prompt, folder))
        self.look()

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
        await self._shell.stop()
        await super().stop()

    def _forget_tasks(self) -> None:
        self._turn = self._typed = None

    @guarded
    def look(self) -> None:
        shell = self._shell
        if not self.terminal.alive:
            self._set_state(RunnerState())
            return
        if self._last_folder and shell.command:
            self._last_folder.keep(None if shell.running else shell.cwd)  # a running one may be on another machine
        obstacle = Phrase.DRAFT.code() if shell.has_draft else None
        if shell.starting and asyncio.get_running_loop().time() >= self._overdue_at:
            obstacle = Phrase.UNKNOWN_SCREEN.code()
        busy = bool(self._turn or (shell.running and not shell.hookless_prompt))
        self._set_state(
            RunnerState(
                running=True, starting=shell.starting, busy=busy, ready=shell.is_free and not busy, obstacle=obstacle
            )
        )

    async def _take_turn(self, text: str, folder: str | None) -> None:
        shell = self._shell
        await until(lambda: self._cut_off or shell.prepare(), shell.changed, None)
        try:
            if not self._cut_off:
                if folder and shell.is_in_another_shell:
                    raise RefusedError(Phrase.IN_ANOTHER_SHELL.code())
                text = in_folder(shell.program, folder, valid_command(text)) if folder else text
                command = self._typed = shell.run(text, None)
                self._report(Accepted())
                await self._stream(command)
        except (RefusedError, OSError) as error:
            self._finish(Ended(Outcome.ERROR, as_detail(error)))
        else:
            self._finish(self._ending())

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

    def _ending(self) -> Ended:
        if self._typed and self._typed.exit_code == 0:  # it was too quick to be cut off
            return Ended(Outcome.DONE)
        if self._typed and self._typed.began:
            return Ended(self._cut_off or Outcome.DONE)
        if self._cut_off is Outcome.INTERRUPTED:
            return Ended(Outcome.INTERRUPTED)
        if self._cut_off or not self.terminal.alive:
            return Ended(Outcome.EXITED, Phrase.SHELL_GONE.code())
        return Ended(Outcome.ERROR, Phrase.COMMAND_NOT_TAKEN.code())

    def _tell(self, phrase: Phrase) -> None:
        """Say it under the reply that is being written, or else in the chat."""
        if self._turn:
            self._news = phrase.code(self._news or "")
        else:
            self._report(Notice(phrase.code()))

    def _finish(self, ending: Ended) -> None:
        reply, self._turn, self._typed = self._reply(), None, None
        news, self._news = self._news, None
        try:
            self._report(Finished(reply, ending, notice=news))
            if news and ending.outcome is not Outcome.DONE:  # the reply's notice says how the turn ended
                self._report(Notice(news))
        finally:
            self.look()

    @guarded
    def _on_left(self) -> None:
        self._tell(Phrase.SHELL_LEFT)
        self._report(QueueLost())
        if self._turn and not self._typed:
            self._cut_off = Outcome.EXITED

    @guarded
    def _on_exit(self, code: int) -> None:
        if not self._shell.stopping:
            self._tell(Phrase.SHELL_ENDED)
        if self._turn:
            self._turn.cancel()
            self._finish(self._ending())
        self._report(Exited(Phrase.EXIT_CODE.code(code=code)))
