"""The facets of an adapter. Each has one job for one launch of a CLI, and here does what most CLIs need.

A method that only asks changes nothing. A facet learns in its methods `follow…` and `on_…`, and the record also
when it is opened and read.
"""

import asyncio
import json
import re
import shlex
import sys
import time
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from golutra_py.agents import timing
from golutra_py.agents.adapters.kit.keystrokes import DOWN, ENTER, ESCAPE, UP
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Activity, Answer, Recorded, Retry, ScreenReading, ShownQuestion, View
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.locations import own_command
from golutra_py.protocol.phrases import Code
from golutra_py.terminal.commands import STATUS_OSC
from golutra_py.terminal.keys import bracketed_paste
from golutra_py.terminal.windows_command import for_powershell

if TYPE_CHECKING:
    from golutra_py.agents.adapter import Adapter

CLOCK_SLACK_S = 0.01  # records are stamped in whole milliseconds
_STATES = {"working": Activity.WORKING, "blocked": Activity.BLOCKED}
_STATES |= dict.fromkeys(("idle", "done", "error"), Activity.IDLE)
_A = TypeVar("_A", bound="Adapter")


class Facet(Generic[_A]):
    """A part of an adapter. It reaches the other parts through `cli`."""

    def __init__(self, cli: _A) -> None:
        self.cli = cli
        self.launch = cli.launch
        self.view = cli.launch.view

    def reading(self) -> ScreenReading:
        return read_screen(self.view(), self.cli.layout)

    def on_entered(self, text: str) -> None:
        """Note that this text is being entered, by us or by a person."""

    def on_cleared(self) -> None:
        """Note that a command was entered that begins a new conversation."""


class Record(Facet[_A]):
    """The CLI's own record of the conversation, and that conversation's id."""

    marks_ends: ClassVar[bool] = True

    def __init__(self, cli: _A) -> None:
        super().__init__(cli)
        self.session_id = cli.launch.session_id
        self.file: RecordFile | None = None
        self.launched_at = time.time() - CLOCK_SLACK_S
        # It names the current record. A CLI's start hook rewrites it after `/clear` and `/resume`.
        self._announcement = cli.launch.scratch / "session.json"

    def find(self) -> Path | None:
        """Return where the record of `session_id` is, once it exists."""
        return None

    def parse(self, record: Json) -> Iterable[Recorded]:
        return ()

    def awaits_entries(self) -> bool:
        """Return True while the record may grow with nothing drawn on the screen, so that it must be polled."""
        return False

    def open(self) -> None:
        """Begin at the end of a resumed conversation's record, before the process starts."""
        self._announcement.unlink(missing_ok=True)
        if self.session_id and (path := self._announce_found()):
            self.file = RecordFile(path, self.parse, since=self.launched_at, skip_existing=True)

    def choose_id(self) -> None:
        """Give a new conversation its id. The user's arguments pick the conversation until the member has one."""
        if not (self.session_id or self.cli.theirs.has(*self.cli.flags.session)):
            self.session_id = self.cli.theirs.value("--session-id") or str(uuid.uuid4())

    def read_new(self) -> list[Recorded]:
        """Return the entries since the last call."""
        path = self._follow_announcement() or self._announce_found()
        if path and (self.file is None or path != self.file.path):
            self.file = RecordFile(path, self.parse, since=self.file.last_stamp if self.file else self.launched_at)
        return self.file.read_new() if self.file else []

    def recover(self, moment: float) -> list[Recorded]:
        """Take over the conversation of the member's last process, and return its entries from that moment on."""
        path = self._follow_announcement()
        return RecordFile(path, self.parse, since=moment - CLOCK_SLACK_S).read_new() if path else []

    def announce(self, path: Path) -> None:
        self.launch.write(self._announcement.name, {"session_id": self.session_id, "transcript_path": str(path)})

    def hook_words(self) -> list[str]:
        """Return the command with which a CLI's start hook announces its record."""
        return [*own_command(), "hook", str(self.launch.scratch)]

    def hook_command(self) -> str:
        """Return that command for the CLI's shell, which on Windows is PowerShell."""
        return (for_powershell if sys.platform == "win32" else shlex.join)(self.hook_words())

    def _announce_found(self) -> Path | None:
        if path := self.find():
            self.announce(path)
        return path

    def _follow_announcement(self) -> Path | None:
        """Switch to the conversation that was announced last, and return its record's path."""
        try:
            announced = json.loads(self._announcement.read_bytes())
            path, self.session_id = Path(announced["transcript_path"]), str(announced["session_id"])
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return path if self.launch.may_read(path) else None


class Signals(Facet[_A]):
    """What the CLI says of its own state: idle, working or blocked, and why it has to wait."""

    titles: ClassVar[tuple[tuple[str, Activity], ...]] = ()  # patterns for the start of its terminal's title
    status: Activity | None = None  # by OSC 7501
    waiting: Code | None = None  # why the turn under way makes no progress
    _retry: Retry | None = None

    def activity(self, title: str) -> Activity | None:
        return self.status or next((activity for start, activity in self.titles if re.match(start, title)), None)

    def accepts_input(self) -> bool:
        """Return False while the CLI shows a ready box that does not work yet."""
        return self.cli.channel is None or self.cli.channel.is_open

    def retry(self) -> Retry | None:
        """Return the failed request that the CLI is trying again, if there is one."""
        return None

    def shows_limit(self, question: ShownQuestion | None) -> bool:
        """Say whether it stands still at a usage limit, in this dialog or in a display of its own."""
        return False

    def waits_for_reset(self) -> bool:
        """Say whether the next try of the turn under way is so far off that only a usage limit explains it."""
        until = self.waiting.arguments.get("until") if self.waiting else None
        return until is not None and float(until) - time.time() > timing.LIMIT_WAIT_S

    def pause_after_interrupt(self) -> Code | None:
        """Return `PAUSED_UNTIL` while the CLI looks idle after an interrupt but would only queue a message."""
        return None

    def on_osc(self, code: int, payload: str) -> None:
        if code == STATUS_OSC and (state := re.search(r"(?:^|:)state=(\w+)", payload)):
            self.status = _STATES.get(state[1])

    def follow(self, title: str) -> None:
        """Take in the title and the screen as they are now, before `activity` is asked."""

    def follow_retry(self) -> None:
        """Bring `waiting` up to date, in a turn. A countdown keeps the time that it first gave."""
        before, self._retry = self._retry, self.retry()
        if not (before and self._retry and before.words == self._retry.words):
            self.waiting = self._retry.code(time.time()) if self._retry else None


class Typing(Facet[_A]):
    """How text gets into the CLI's box, and which keys do what under the user's settings and on the present screen."""

    enter_needs_gap: ClassVar[bool] = False

    def steers(self) -> bool:
        """Say whether a message that is entered during a turn joins it, or follows at once."""
        return self.cli.has_record

    def prepare(self, text: str) -> str:
        """Make the CLI pass a message on as words. The final space keeps a backslash or `@name` from eating Enter."""
        return text + " "

    def pastes(self, text: str) -> list[bytes]:
        """Split the text into pastes. Each is written once the CLI has shown the one before."""
        return [bracketed_paste(text)]

    def enter_keys(self) -> bytes:
        return ENTER

    def interrupt_keys(self) -> bytes:
        return ESCAPE

    def list_keys(self) -> tuple[bytes, bytes, bytes]:
        """Return the keys that move a list's mark up and down, and the one that confirms it."""
        return UP, DOWN, ENTER

    def close_keys(self) -> bytes:
        """Return the keys that close a command's panel."""
        return ESCAPE

    def clear_keys(self, text: str) -> bytes:
        """Return the keys that empty a box holding `text`: go to the line's end, delete it, join the line above."""
        return b"\x05\x15\x7f" * (text.count("\n") + 1)

    def stop_background_keys(self) -> bytes:
        """Return the keys that end all background agents from an idle and empty box, if there are any."""
        return b""


class Dialogs(Facet[_A]):
    """What the CLI asks on its screen, as whole cards, and how each is answered."""

    def follow(self, shown: ShownQuestion | None) -> ShownQuestion | None:
        """Take in what the screen reader found, and return the dialog made whole from the record.

        The result must stay equal for as long as the dialog stays.
        """
        return shown

    async def answer(self, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        """Answer the dialog that is on the screen. Before any key but the first, check that the screen is right."""
        await keys.press_number(answer.choices[0])

    async def pick(self, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        """Move the mark of a plain list to the choice, and confirm only once it is seen there."""

        def marks(_view: View, choice: int) -> bool:
            shown = self.follow(self.reading().question)
            return shown is not None and (shown.choices, shown.selected) == (question.choices, choice)

        up, down, confirm = self.cli.typing.list_keys()
        await keys.move(question.selected, answer.choices[0], marks, up=up, down=down)
        await asyncio.sleep(timing.ENTER_GAP_S)
        await keys.expect(lambda view: marks(view, answer.choices[0]))
        await keys.press(confirm)


class OwnCommands(Facet[_A]):
    """The CLI's own commands, such as `/compact`: which there are, how one is typed, and where its output is."""

    panels: ClassVar[tuple[str, ...]] = ()  # they only show something, in a panel that must be closed
    clears: ClassVar[tuple[str, ...]] = ("/clear", "/new")  # they begin a new conversation

    def described(self) -> Mapping[str, str]:
        """Return each command with its description, the user's and the project's too. This runs in a thread."""
        return {}

    def on_typing(self, command: str) -> None:
        """Note that we are about to type this command."""

    def text(self, command: str) -> str:
        """Return what to type. The final space closes the completions, which would take Enter."""
        return command + " "

    def output_rows(self, name: str, rows: list[str]) -> list[str]:
        """Return the rows in which the output of the command with that name would be, given those above the box."""
        return rows
