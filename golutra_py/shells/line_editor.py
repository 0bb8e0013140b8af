"""What people and agents have typed into a shell's line editor, so that no command is ever merged with it."""

import asyncio
import re
import sys
from collections.abc import Callable

import psutil

from golutra_py.shells.dialects import INTERRUPT
from golutra_py.shells.hookless import HooklessPrompt
from golutra_py.shells.transcriber import Transcriber
from golutra_py.shells.waiting import now

PERSON_PAUSE_S = 0.7
"""A person who pressed a key this recently is still typing."""

ECHO_S = 0.05
"""Keys that were typed ahead show this soon after the prompt."""

SLOW_ECHO_S = 10.0
"""A shell that is at work, or waits for the processor, has this long to show the keys that it got."""

LATE_TRIGGER_S = 0.25
"""A trigger that the shell has not read this long after a prompt is typed again."""

NEW_PROMPT_S = 1.0
"""A request for a new prompt is repeated after this long."""

_LINE_ENDS = (b"\r", b"\n", INTERRUPT, b"\x04", b"\x1a", b"\x1c")
_ENTER = re.compile(rb"\r\n?|\n")
_DRAFT_LINES = 100


class LineEditor:
    """At a prompt, output is that of background jobs until someone types. From then on it is their draft."""

    def __init__(
        self, transcriber: Transcriber, record_background: Callable[[], None], changed: Callable[[], None]
    ) -> None:
        self.pid = 0  # of the shell
        self.recording = False  # the recorder holds the draft
        self.used = False  # it got keys at this prompt: though it looks empty, it may hold blanks or be in another mode
        self.has_stray_input = False  # it may hold what nobody typed for it, such as the terminal's answer to a query
        self.renewals = 0  # how often a new prompt was asked for since the last command
        self._transcriber = transcriber
        self._transcribe_background = record_background
        self._changed = changed
        self._typist: str | None = None  # an agent, or None for a person
        self._person_done_at = 0.0
        self._entered = False
        self._typed_ahead = False
        self._begun_at: str | None = None  # for a line not yet entered: the hookless prompt before it, or ""
        self._scrolled_off: list[str] = []
        self._echo_overdue_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def settling(self) -> bool:
        """It is too early to tell what the latest keys did."""
        return self._timer is not None

    @property
    def has_draft(self) -> bool:
        return self.recording and self._typist is None and bool(self._text())

    def on_input(self, data: bytes, agent: str | None, *, at_prompt: bool, other_prompt: HooklessPrompt | None) -> None:
        if agent is None or not self.has_draft:
            self._typist = agent
        if agent is None:
            self._person_done_at = now() + PERSON_PAUSE_S
        _, *after_enter = _ENTER.split(data, 1)
        if data == INTERRUPT:  # the terminal throws away what was not read, unless a program has turned that off
            self.has_stray_input |= self._typed_ahead
            self._typed_ahead = False
        elif self._entered or not at_prompt or any(after_enter):
            self._typed_ahead = True
        if data.endswith(_LINE_ENDS):
            self._begun_at = None
        elif not self._begun_at:
            self._begun_at = other_prompt.text if other_prompt else ""
        if at_prompt:
            self._entered |= bool(after_enter)
            self.used = True
            if not self.recording:
                self._note_draft()
        self._settle(ECHO_S)

    def on_report(self) -> None:
        self.has_stray_input = True

    def on_command(self) -> None:
        self.has_stray_input, self.renewals = False, 0

    def on_lost_trigger(self) -> None:
        """A prompt came in place of the command. The trigger was garbled, or is still to be read."""
        self.has_stray_input = True
        self._settle(LATE_TRIGGER_S)

    def on_new_prompt(self) -> None:
        self.close()
        self.recording = self.used = self._typed_ahead
        self._entered = self._typed_ahead = False
        self._begun_at = None

    def on_prompt_drawn(self) -> None:
        if self._typed_ahead and not self._entered:  # while the prompt was being drawn
            self.recording = self.used = True
            self._typed_ahead = False
        if self.recording:
            self._note_draft()
            if not self.settling:
                self._settle(ECHO_S)
        else:
            self._transcribe_background()

    def expect_new_prompt(self) -> None:
        self._note_draft()
        self._typist = ""
        self.used, self.has_stray_input = True, False
        self.renewals += 1
        self._settle(NEW_PROMPT_S)

    def on_output(self) -> None:
        if self.recording:
            self._changed()

    def stands_in(self, prompt: HooklessPrompt) -> bool:
        """Whether half a line may stand at that prompt."""
        if self._begun_at:
            return prompt.text != self._begun_at
        return self._begun_at is not None and not prompt.is_bare

    def take_line(self) -> tuple[str, str | None]:
        """The line that was entered, and by whom."""
        text = self._text() if self.recording else ""
        self._typed_ahead |= not self._entered  # the line itself was typed ahead, and more may follow it
        self.recording = False
        return text, self._typist or None

    def close(self) -> None:
        self.recording = False
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _text(self) -> str:
        return "\n".join(self._scrolled_off + self._transcriber.pending()[0]).strip()

    def _note_draft(self) -> None:
        self._transcriber.start(self._keep, trim=True)
        self.recording, self._scrolled_off = True, []

    def _keep(self, lines: list[str]) -> None:
        self._scrolled_off = (self._scrolled_off + lines)[:_DRAFT_LINES]

    def _settle(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        seconds = max(seconds, self._person_done_at - now())
        self._echo_overdue_at = now() + seconds + SLOW_ECHO_S
        self._timer = asyncio.get_running_loop().call_later(seconds, self._on_settled, False)

    def _on_settled(self, was_idle: bool) -> None:
        self._timer = None
        if self.recording and not self._text():
            # The line is empty only if the shell has been idle for long enough that we have read all it wrote.
            is_idle = _is_idle(self.pid)
            if not (was_idle and is_idle) and now() < self._echo_overdue_at:
                self._timer = asyncio.get_running_loop().call_later(ECHO_S / 2, self._on_settled, is_idle)
                return
            self.recording = False
            self._transcribe_background()
        self._changed()


def _is_idle(pid: int) -> bool:
    """Say whether all of the process's threads wait for something. Only Linux tells."""
    try:
        threads = psutil.Process(pid).threads() if sys.platform == "linux" else []
        return all(psutil.Process(thread.id).status() == psutil.STATUS_SLEEPING for thread in threads)
    except psutil.Error:
        return True
