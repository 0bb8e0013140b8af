"""A shell in a terminal: whether it can take a command, and where each command's output starts and ends."""

import asyncio
import contextlib
import re
import shutil
from enum import Enum, auto
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.tools import MAX_RESULT_CHARS
from golutra_py.shells import dialects, hookless
from golutra_py.shells.line_editor import LineEditor
from golutra_py.shells.offer import Offer, new_nonce, valid_command
from golutra_py.shells.transcriber import Transcriber
from golutra_py.shells.transcript import Command, Excerpt, OutputLines, shorten
from golutra_py.shells.waiting import now, until
from golutra_py.terminal.keys import bracketed_paste
from golutra_py.terminal.signal import Signal
from golutra_py.terminal.terminal import Spawn, Terminal

FIRST_PROMPT_S = 3.0
"""Input is held back until the first prompt, or this long."""

QUIET_S = 0.1
"""After this much silence, the screen is checked for the prompt of a shell without hooks."""

# A: a prompt starts, B: it has ended, C: a typed command starts, E: one of ours starts, D: it has ended.
# The serial counts prompts, so that markers replayed from the raw log are out of date.
# E and D of one of our commands carry its own proofs in place of the shell's nonce.
_MARKER = re.compile(r"([A-E]);(\w+)(?:;(\d{1,9}))?(?:;(-?\d{1,10});(.*))?")
_MARKER_OSC = 633


class _State(Enum):
    STARTING = auto()
    PROMPT = auto()
    RUNNING = auto()
    PROMPT_DUE = auto()


class Shell:
    """Runs commands in one interactive shell, and follows its prompts.

    Signals:
    changed(): its state did. activity(): that, or there was output.
    beginning(command), finished(command); wrote(lines): they were added to the transcript.
    left(): a shell inside ours has ended, or `exec` has replaced one, so commands now go to another.
    """

    def __init__(self, terminal: Terminal, max_lines: int, spawn: Spawn) -> None:
        self.terminal = terminal
        self._spawn = spawn
        self.transcript = OutputLines(max_lines)
        self.changed: Signal[*tuple[()]] = Signal()
        self.activity: Signal[*tuple[()]] = Signal()
        self.beginning: Signal[Command] = Signal()
        self.finished: Signal[Command] = Signal()
        self.wrote: Signal[list[str]] = Signal()
        self.left: Signal[*tuple[()]] = Signal()
        self.program = self.cwd = ""
        self.command: Command | None = None  # the latest
        self.hookless_prompt: hookless.HooklessPrompt | None = None
        self.last_output_at = 0.0
        self._state = _State.STARTING
        self._outer: Command | None = None  # what our own shell runs, which may be another shell
        self._inner: tuple[str, hookless.HooklessPrompt] | None = None  # the nonce and prompt of a command in that one
        self._quiet: asyncio.TimerHandle | None = None
        self._reset()
        self.changed.connect(self.activity.emit)
        terminal.output.connect(self._on_output)
        terminal.typed.connect(lambda data: self._on_input(data, None))
        terminal.reported.connect(lambda: self._editor.on_report())
        terminal.exited.connect(self._on_exit)

    def _reset(self) -> None:
        self._transcriber = Transcriber(self.terminal.screen, self._on_answer, self._on_osc, self._on_clear)
        self._editor = LineEditor(self._transcriber, self._transcribe_background, self._on_editor_changed)
        self._nonce, self._serial = new_nonce(), 0
        self._offer: Offer | None = None  # the latest
        self._keys_since_run = False
        self._interrupted = False  # since our latest command was run
        self._hooks_may_be_lost = False
        self.stopping = False
        self._announces_commands = False  # bash before 4.4 cannot

    def start(self, program: str, *, cwd: str, env: dict[str, str], folder: Path, extra_args: list[str]) -> None:
        """Start the shell. `folder` is made for the shell, and removed when it ends."""
        self._reset()
        self.program, self.cwd, self._folder = program, cwd, folder
        self._dialect = dialects.dialect_of(program)
        folder.mkdir(0o700, exist_ok=True)
        argv = [program]
        if self._dialect:
            argv, env = dialects.prepare(self._dialect, program, env, folder, self._nonce)
        argv += extra_args
        self._state, self._started_at = _State.STARTING, now()
        self._spawn(self.terminal, argv, cwd=cwd, env=env)
        self._nesting = hookless.Nesting(hookless.Process(0, argv))  # its id is known once it writes
        if not self._dialect:
            self._transcribe_background()

    async def stop(self) -> None:
        """End the shell. From this moment it begins no command."""
        self.stopping = True
        if offer := self._open_offer:
            offer.withdraw()
        await self.terminal.stop()

    # What it is doing

    @property
    def starting(self) -> bool:
        return self.terminal.alive and self._state is _State.STARTING

    @property
    def running(self) -> Command | None:
        """The innermost command that has not ended."""
        return self.command if self.command and not self.command.done else self._outer

    @property
    def has_draft(self) -> bool:
        """A person is typing at the prompt, or has left half a line there."""
        return self._editor.has_draft

    @property
    def is_free(self) -> bool:
        """Say whether it can take a command. Nothing but a moment's wait stands before the next command."""
        if self.has_draft or self.stopping or self._open_offer or not self.terminal.alive:
            return False
        return self._state in (_State.PROMPT, _State.PROMPT_DUE) or self.hookless_prompt is not None

    @property
    def is_between_commands(self) -> bool:
        return self.is_free or bool(self.command and self.command.done and not self.has_draft)

    @property
    def is_in_another_shell(self) -> bool:
        """Whether the prompt is that of a shell which ours has started or become, perhaps on another machine."""
        return self.hookless_prompt is not None and self.hookless_prompt.process != self._nesting.own

    @property
    def has_stray_input(self) -> bool:
        """What nobody typed, such as the terminal's answer to a query, may stand alone at the prompt."""
        return self.is_free and self._editor.has_stray_input and not self._editor.used and not self.hookless_prompt

    @property
    def _open_offer(self) -> Offer | None:
        return self._offer if self._offer and self._offer.is_open else None

    async def started(self) -> None:
        await until(lambda: not self.starting, self.changed, self._started_at + FIRST_PROMPT_S - now())

    def prepare(self) -> bool:
        """Takes the next step toward a clean prompt. If true, `run` may follow at once; else ask again on `changed`."""
        return self.is_free and self._clean_prompt()

    def _clean_prompt(self) -> bool:
        editor = self._editor
        if editor.settling:
            return False
        if self._state is _State.PROMPT and (editor.used or editor.has_stray_input) and self._dialect:
            keys = self._dialect.new_prompt
            self._press(keys[editor.renewals % len(keys)])
            editor.expect_new_prompt()
            return False
        return self._state is not _State.PROMPT_DUE

    async def become_ready(self, seconds: float) -> bool:
        await until(lambda: not self.terminal.alive or self.prepare(), self.changed, seconds)
        return self.prepare()

    # Input

    def run(self, text: str, agent: str | None) -> Command:
        """Offer the command to the shell. If it is `done` and never `began`, none of it has run."""
        text = valid_command(text)
        command = Command(text, agent)
        if prompt := self.hookless_prompt:
            nonce = new_nonce()
            self._press(prompt.keys_to_run(text, nonce))
            self._editor.on_command()
            self._transcriber.stop(before_cursor=True)
            self._finish_inner(None)  # it started yet another shell
            self._inner, self.hookless_prompt = (nonce, prompt), None
        else:
            assert self._dialect
            rows_up = (self._prompt_width + len(self._dialect.trigger)) // self.terminal.screen.columns + 1
            self._offer = Offer(command, self._folder, self._prompt_width, rows_up)
            self._trigger(self._offer)
            self._outer = command
        self.command, self._keys_since_run, self._interrupted = command, False, False
        self.changed.emit()
        return command

    def type(self, data: bytes, agent: str) -> None:
        self.terminal.write(data)
        self._on_input(data, agent)

    def _press(self, keys: bytes) -> None:
        self.terminal.let_keys_through()
        self.terminal.write(keys)

    def _trigger(self, offer: Offer) -> None:
        assert self._dialect
        # A paste is text in any mode, even in an editor that starts in vi's command mode.
        takes_pastes = self._dialect.takes_pastes
        as_paste = offer.tries and (self.terminal.screen.bracketed_paste if takes_pastes is None else takes_pastes)
        self._press((bracketed_paste if as_paste else str.encode)(self._dialect.trigger) + b"\r")
        self._editor.on_command()
        offer.tries += 1
        self._hooks_may_be_lost = False
        self._transcriber.stop()
        self._state = _State.RUNNING

    def _on_editor_changed(self) -> None:
        if (offer := self._open_offer) and self._state is _State.PROMPT and not self.stopping and self._clean_prompt():
            self._trigger(offer)
        self.changed.emit()

    def _on_input(self, data: bytes, agent: str | None) -> None:
        if self._offer and not self._keys_since_run:
            self._offer.keep_unread()
        self._keys_since_run = True
        self.terminal.drops_reports &= b"\r" not in data
        self._interrupted |= dialects.INTERRUPT in data
        if self._open_offer and self._state is not _State.RUNNING:  # it waited to be tried again
            self._finish(None)
        at_prompt = self._state is _State.PROMPT
        self._editor.on_input(data, agent, at_prompt=at_prompt, other_prompt=self.hookless_prompt)
        self.hookless_prompt = None
        if at_prompt and not self._announces_commands and re.search(b"[\r\n]", data):
            self._begin_typed(skip=1)
        if self._inner and self.command and not self.command.began and dialects.INTERRUPT in data:
            self._finish_inner(None)  # its lines were thrown away unread
            self._transcribe_background()
        if self._quiet:  # over a slow link, the screen is out of date until the echo comes
            self._quiet.cancel()
            self._quiet = None
        self.changed.emit()

    # Output

    def lines_from(self, start: int) -> tuple[list[str], int]:
        """Those that are still known, and the number of the first line that may yet change."""
        pending, finished = ([], 0) if self._editor.recording else self._transcriber.pending()
        end = self.transcript.end
        return self.transcript.read(start, end) + pending[max(start - end, 0) :], end + finished

    def output_of(self, command: Command, limit: int = MAX_RESULT_CHARS) -> Excerpt:
        if not command.began:
            return Excerpt("", False, self.transcript.end, self.transcript.end)
        start = command.first_line
        if command.done:
            lines, end = self.transcript.read(start, command.end_line), command.end_line
            next_line = end
        else:
            start = self.transcript.end if self._transcriber.full_screen else start
            lines, next_line = self.lines_from(start)
            end = max(start, self.transcript.first) + len(lines)
        return Excerpt(*shorten(command.head, lines, start, end, limit), start, next_line)

    def add_lines(self, lines: list[str]) -> None:
        self.transcript.extend(lines)
        for command in {self._outer, self.command}:
            if command and command.began and not command.done:
                command.remember(lines)
        self.wrote.emit(lines)

    def _transcribe_background(self) -> None:
        self._transcriber.start(self.add_lines, trim=True)

    def _on_answer(self, answer: str) -> None:
        """Note an answer that may stay unread. What comes with every prompt is read by whatever draws that."""
        if self._dialect is dialects.POWERSHELL:
            if self._offer and not self._offer.command.done and not self._keys_since_run:
                self._offer.discard_unread()
            if answer.endswith("R"):
                return  # it asks where the cursor is all the time, and its hooks drop an answer too many
        if self._state is not _State.PROMPT_DUE and not (self._state is _State.PROMPT and self._editor.renewals):
            self._editor.on_report()

    def _on_clear(self) -> None:
        if command := self.running:
            command.start_at(self.transcript.end)

    def _on_output(self, data: bytes) -> None:
        if not self._editor.pid and self.terminal.alive:
            self._editor.pid = pid = self.terminal.program_pid()
            self._nesting = hookless.Nesting(self._nesting.own._replace(pid=pid))
        self.hookless_prompt, self.last_output_at = None, now()
        self._transcriber.feed(data)
        self._editor.on_output()
        self._look_when_quiet()
        self.activity.emit()

    # Markers

    def _on_osc(self, code: int, payload: str) -> None:
        marker = _MARKER.fullmatch(payload) if code == _MARKER_OSC else None
        if not marker:
            return
        kind, nonce, serial, exit_code, cwd = marker.groups()
        offer = self._offer if self._offer and not self._offer.command.done else None
        if offer and (kind, nonce) == ("E", offer.start_proof):
            if offer.is_open:
                self._state = _State.RUNNING
                self._begin(offer.command)
        elif offer and (kind, nonce) == ("D", offer.end_proof):
            self._on_end(int(exit_code or 0), cwd)
        elif nonce == self._nonce and serial:
            # Only its proof ends one of our commands, unless Ctrl+C may have cut the hook short that gives it.
            if not (offer and offer.command.began) or self._interrupted:
                self._on_own_marker(kind, int(serial), int(exit_code or 0), cwd)
        elif self._inner and nonce == self._inner[0] and self.command:
            if kind == "E" and not self.command.began:
                self._begin(self.command)
            elif kind == "D" and exit_code:
                self.cwd = cwd
                self._finish_inner(int(exit_code))
                self._transcribe_background()

    def _on_own_marker(self, kind: str, serial: int, exit_code: int, cwd: str | None) -> None:
        state = self._state
        if kind == "A" and serial > self._serial:
            self._on_end(None, None)
            self._serial, self._hooks_may_be_lost = serial, False
            self._editor.on_new_prompt()
            if self._open_offer and not self._editor.renewals:
                self._editor.on_lost_trigger()
        elif serial != self._serial:
            return
        elif kind == "A" and state is _State.PROMPT:  # redrawn
            self._transcriber.stop()
        elif kind == "B" and state in (_State.PROMPT, _State.PROMPT_DUE):
            self._state, self._prompt_width = _State.PROMPT, self._transcriber.column
            self._editor.on_prompt_drawn()
            self._on_editor_changed()
        elif kind == "C":
            self._announces_commands = True
            self._hooks_may_be_lost |= state is _State.STARTING  # the rc files have been read
            if state is _State.PROMPT and self._open_offer:  # the trigger was late
                self._state = _State.RUNNING
            elif state is _State.PROMPT:
                self._begin_typed(skip=0)
        elif kind == "D" and state is _State.RUNNING and (self._outer or not self._inner):
            self._on_end(exit_code, cwd)
        elif kind == "D" and state is _State.STARTING:
            self.cwd, self._hooks_may_be_lost = cwd or self.cwd, True

    def _on_end(self, exit_code: int | None, cwd: str | None) -> None:
        """Our own shell has finished a line."""
        self.cwd, self._state, self._hooks_may_be_lost = cwd or self.cwd, _State.PROMPT_DUE, True
        self.terminal.drops_reports = True  # a command may have left them turned on
        if self._nesting.enter(self._nesting.own):
            self.left.emit()
        offer = self._open_offer
        if not (offer and offer.has_tries_left and not self._keys_since_run):
            self._finish(exit_code)
        if exit_code is not None:
            self._transcribe_background()

    def _begin_typed(self, skip: int) -> None:
        self._state, self._hooks_may_be_lost = _State.RUNNING, bool(self._dialect and self._dialect.posix)
        self._outer = self.command = Command(*self._editor.take_line(), typed=True)
        self._begin(self._outer, skip)
        self.changed.emit()

    def _begin(self, command: Command, skip: int = 0) -> None:
        self._transcriber.stop()
        self.terminal.drops_reports = False
        self.beginning.emit(command)
        command.began = True
        command.start_at(self.transcript.end)
        self._transcriber.start(self.add_lines, skip=skip)

    def _finish(self, exit_code: int | None) -> None:
        self._transcriber.stop()
        self._finish_inner(exit_code)
        if offer := self._open_offer:
            offer.withdraw()
        if outer := self._outer:
            self._outer = None
            self._close(outer, exit_code)

    def _finish_inner(self, exit_code: int | None) -> None:
        if self._inner and self.command:
            self._transcriber.stop()
            self._inner = None
            self._close(self.command, exit_code)

    def _close(self, command: Command, exit_code: int | None) -> None:
        command.done, command.end_line = True, self.transcript.end
        command.exit_code = exit_code if command.began else None
        self.finished.emit(command)
        self.changed.emit()

    def _on_exit(self, code: int) -> None:
        self.hookless_prompt = None
        self._finish(code)
        self._editor.close()
        shutil.rmtree(self._folder, ignore_errors=True)
        self.changed.emit()

    # Shells without hooks

    def _look_when_quiet(self) -> None:
        if not self._quiet and self._state is not _State.PROMPT:
            self._quiet = asyncio.get_running_loop().call_later(QUIET_S, self._look_for_prompt)

    def _look_for_prompt(self) -> None:
        self._quiet = None
        if not self.terminal.alive or self._state is _State.PROMPT:
            return
        if now() - self.last_output_at < QUIET_S or self._editor.settling:
            self._look_when_quiet()
            return
        between_hookless = self._state is _State.RUNNING and self.command and self.command.done
        if between_hookless and self._editor.has_stray_input and not self._keys_since_run:
            self._press(dialects.INTERRUPT)
            self._editor.on_command()
            self._look_when_quiet()
            return
        prompt = hookless.find_prompt(self.terminal.screen, self._nesting.own.pid)
        if not prompt or self._editor.stands_in(prompt) or (self.command and not self.command.began and self.running):
            return
        if self._dialect and prompt.process.argv == self._nesting.own.argv and not self._hooks_may_be_lost:
            if self._interrupted and prompt.has_editor and self._dialect.posix:  # before it could put the hooks back
                self._interrupted = False
                self._ask_for_end(f"{dialects.POSIX_ENDING}\r".encode())
            return
        if self._inner and prompt.is_question_in(self._inner[1]):
            return
        if self._nesting.enter(prompt.process) and self._state is not _State.STARTING:
            self.left.emit()
        if self._inner and prompt.text.endswith(self._inner[1].text):
            self._ask_for_end(prompt.keys_to_end(self._inner[0]))
        else:
            self._state, self.hookless_prompt = _State.RUNNING, prompt
            self.changed.emit()

    def _ask_for_end(self, keys: bytes) -> None:
        self._transcriber.stop(before_cursor=True)
        with contextlib.suppress(RefusedError):
            self._press(keys)
