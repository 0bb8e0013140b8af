"""What the engine needs to know about a CLI. Only subclasses know a CLI's name, glyphs or flags."""

import json
import re
import shlex
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import ClassVar

from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Activity, Answer, Dialog, Recorded, View
from golutra_py.agents.plan import ExtractSessionId, Introduction, PlanStep
from golutra_py.agents.record_file import Json, RecordFile
from golutra_py.agents.screen.layout import Layout
from golutra_py.agents.side_channel import SideChannel
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import write_private
from golutra_py.protocol.handshake import MEMBER_TOKEN_VARIABLE
from golutra_py.protocol.lines import Line
from golutra_py.protocol.locations import own_command
from golutra_py.protocol.phrases import Code
from golutra_py.protocol.records import DEFAULT_CONTEXT_SIZE, Approval, CliCommand, Profile
from golutra_py.terminal.commands import STATUS_OSC
from golutra_py.terminal.keys import bracketed_paste
from golutra_py.terminal.windows_command import for_powershell

TOOL_VARIABLES = (MEMBER_TOKEN_VARIABLE, "GOLUTRA_HOME")
KEY_VARIABLE = "GOLUTRA_PROVIDER_KEY"
_STATES = {"working": Activity.WORKING, "blocked": Activity.BLOCKED} | dict.fromkeys(
    ("idle", "done", "error"), Activity.IDLE
)
CLOCK_SLACK_S = 0.01  # records are stamped in whole milliseconds


@dataclass(frozen=True)
class ToolServer:
    """An MCP server of ours. It needs `TOOL_VARIABLES` from the launch environment, never from a command line."""

    name: str
    command: list[str]
    preapproved: bool  # never true for tools that run commands


@dataclass(frozen=True)
class Provider:
    endpoint: str
    key: str = field(repr=False)
    context_size: int = DEFAULT_CONTEXT_SIZE  # of its model, in tokens


def _blank_view() -> View:
    return View([Line()], cursor_row=0, cursor_column=0, cursor_hidden=True, columns=1)


@dataclass(frozen=True, kw_only=True)
class Launch:
    """Everything that one start of a member's program is given."""

    cwd: str
    env: dict[str, str]
    scratch: Path  # a private folder of this member's that outlives the process
    introduction: str = ""
    session_id: str | None = None  # the conversation to resume
    switches_model: bool = False  # that conversation last had another model or provider
    extra_args: list[str] = field(default_factory=list)
    use_record: bool = True
    program: str = ""  # instead of the usual one
    model: str = ""
    approval: Approval = "default"
    provider: Provider | None = None
    tools: tuple[ToolServer, ...] = ()
    attachments: Path | None = None  # a folder outside the project that the agent must be able to read
    skills: Path | None = None  # another such folder, with a folder for each skill
    commit_folders: tuple[Path, ...] = ()  # what git writes outside the member's own worktree to commit there
    git_settings: tuple[Path, ...] = ()  # files in those folders that must stay read-only
    view: Callable[[], View] = field(default=_blank_view, repr=False, compare=False)  # the runner gives its terminal's

    @property
    def skills_to_load(self) -> Path | None:
        """The folder of skills, unless it is empty."""
        return self.skills if self.skills and any(self.skills.iterdir()) else None

    @property
    def readable_folders(self) -> list[Path]:
        """The folders outside the project that the agent may read without asking."""
        return [folder for folder in (self.attachments, self.skills_to_load) if folder]


class Introduced(Enum):
    AT_LAUNCH = auto()  # through the CLI's own channel for instructions
    WITH_FIRST_MESSAGE = auto()
    TYPED = auto()


class Adapter(ABC):
    """The class describes a CLI; an instance serves one launch of it."""

    name: ClassVar[str]
    title: ClassVar[str]
    program: ClassVar[str]
    install: ClassVar[str] = ""
    tested_version: ClassVar[str] = ""
    layout: ClassVar[Layout]
    plan: ClassVar[tuple[PlanStep, ...]] = (Introduction(), ExtractSessionId())
    introduced: ClassVar[Introduced] = Introduced.AT_LAUNCH
    parent_markers: ClassVar[tuple[str, ...]] = ()  # variables that make a CLI believe it runs inside another
    titles: ClassVar[tuple[tuple[re.Pattern[str], Activity], ...]] = ()
    stale_session: ClassVar[re.Pattern[str] | None] = None  # what it prints when it cannot resume
    port_taken: ClassVar[re.Pattern[str] | None] = None  # and when it lost a race for its port or its own files
    resumes: ClassVar[bool] = True
    has_record: ClassVar[bool] = True
    record_marks_ends: ClassVar[bool] = True
    needs_bracketed_paste: ClassVar[bool] = True  # input before the CLI turns that mode on is lost
    enter_needs_gap: ClassVar[bool] = False
    approval_arguments: ClassVar[Mapping[Approval, tuple[str, ...]]] = {}
    takes_provider: ClassVar[bool] = False
    presets: ClassVar[tuple[Profile, ...]] = ()
    credentials: ClassVar[tuple[str, ...]] = ()  # variables that would compete with a provider's key or endpoint
    interrupt_keys: ClassVar[bytes] = b"\x1b"
    close_keys: ClassVar[bytes] = b"\x1b"  # close a panel
    stop_background_keys: ClassVar[bytes] = b""  # end all background agents, from an idle and empty box
    panels: ClassVar[tuple[str, ...]] = ()  # commands that only show something, in a panel that Escape closes
    home_variable: ClassVar[str] = ""  # moves its configuration and sign-in to another folder
    clears: ClassVar[tuple[str, ...]] = ("/clear", "/new")  # commands that begin a new conversation
    loads_skills: ClassVar[bool] = False  # it reads `launch.skills` at its start, so the introduction leaves them out
    takes_lines: ClassVar[bool] = False  # a message must be one line, of a length that the terminal driver keeps

    steers = False  # a message that is entered during a turn joins it, or follows at once
    starts_before_its_tools = False  # it reports ready while our MCP servers are still starting
    channel: SideChannel | None = None

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.session_id = launch.session_id
        self._status: Activity | None = None
        self._record: RecordFile | None = None
        self._launched_at = time.time() - CLOCK_SLACK_S

    @abstractmethod
    def command(self) -> list[str]:
        """Return the program and its arguments, resuming `launch.session_id` if there is one."""

    def view(self) -> View:
        """Return the CLI's visible screen."""
        return self.launch.view()

    def environment(self) -> dict[str, str]:
        if self.launch.provider is None:
            return dict(self.launch.env)
        rest = {name: value for name, value in self.launch.env.items() if name not in self.credentials}
        return rest | self.provider_variables(self.launch.provider)

    def provider_variables(self, provider: Provider) -> dict[str, str]:
        return {KEY_VARIABLE: provider.key}

    def find_record(self) -> Path | None:
        """Return where the record of `session_id` is, once it exists."""
        return None

    def parse(self, record: Json) -> Iterable[Recorded]:
        return ()

    def accepts_input(self) -> bool:
        """Return False while the CLI shows a ready box that does not work yet."""
        return True

    def waiting(self) -> Code | None:
        """Return why the turn under way makes no progress, as `MODEL_RETRY` or `MODEL_RETRY_AT`, if it does not."""
        return None

    def pause_after_interrupt(self) -> Code | None:
        """Return `PAUSED_UNTIL` while the CLI looks idle after an interrupt but would only queue a message."""
        return None

    def launch_layout(self) -> Layout:
        """Return the layout of this launch, which a setting of the user's may change."""
        return self.layout

    @classmethod
    def unsupported_settings(cls, env: Mapping[str, str], cwd: str) -> list[str]:
        """Name each setting of the user's, with its file, under which messages cannot be delivered safely."""
        return []

    def enter_keys(self) -> bytes:
        """Return the keys that submit what is in the box."""
        return b"\r"

    def keys_to_interrupt(self) -> bytes:
        """Return the keys that end the turn under way, given the user's settings and what the screen shows."""
        return self.interrupt_keys

    def keys_to_close(self) -> bytes:
        """Return the keys that close the panel on the screen."""
        return self.close_keys

    def awaits_entries(self) -> bool:
        """Return True while the record may grow with nothing drawn on the screen, so that it must be polled."""
        return False

    def escape(self, text: str) -> str:
        """Make the CLI pass the text on as words. The final space keeps a backslash or `@name` from eating Enter."""
        return text + " "

    def command_text(self, command: str) -> str:
        """Return what to type for a command. The final space closes the completions, which would take Enter."""
        return command + " "

    def on_entered(self, text: str) -> None:  # noqa: B027
        """Note that this text is being entered, by us or by a person."""

    def on_cleared(self) -> None:  # noqa: B027
        """Note that one of `clears` was entered."""

    def pastes(self, text: str) -> list[bytes]:
        """Split the text into pastes. Each is written once the CLI has shown the one before."""
        return [bracketed_paste(text)]

    def clear_keys(self, text: str) -> bytes:
        """Return the keys that empty a box holding `text`: go to the line's end, delete it, join the line above."""
        return b"\x05\x15\x7f" * (text.count("\n") + 1)

    def answer_keys(self, dialog: Dialog, choice: int) -> bytes:
        """Return the keys that pick that choice, counted from 0, of the permission dialog on the screen."""
        return str(choice + 1).encode()

    def describe_dialog(self, shown: Dialog | None) -> Dialog | None:
        """Return the dialog that is on the screen, made whole from the record: the full request, question or plan.

        `shown` is what the screen reader made of it. The result must stay equal for as long as the dialog stays.
        """
        return shown

    async def answer(self, dialog: Dialog, answer: Answer, keys: Keys) -> None:
        """Answer the dialog that is on the screen. Before any key but the first, check that the screen is right."""
        await keys.press(self.answer_keys(dialog, answer.choices[0]))

    def commands(self) -> list[CliCommand]:
        """Return the CLI's own commands, the user's and the project's too. This runs in a thread."""
        return []

    def command_rows(self, rows: list[str]) -> list[str]:
        """Return the rows in which a command's output would be, given those above the box."""
        return rows

    def chosen_arguments(self) -> list[str]:
        """Return the user's model, approval mode and extra arguments. They come last, so that they win."""
        model = ["--model", self.launch.model] if self.launch.model else []
        return [*model, *self.approval_arguments.get(self.launch.approval, ()), *self.launch.extra_args]

    def plain_command(self) -> list[str]:
        """Return the command to show to the user, without the arguments that are the same for every launch."""
        return [self.program, *self.chosen_arguments()]

    @classmethod
    def can_link_tools(cls, env: dict[str, str]) -> bool:
        return False

    @classmethod
    async def link_tools(cls, tools: tuple[ToolServer, ...], env: dict[str, str]) -> None:
        """Add our MCP servers to a CLI that takes them only from its configuration, once the user has agreed."""
        raise RefusedError(f"{cls.title} needs no linking.")

    def on_osc(self, code: int, payload: str) -> None:
        if code == STATUS_OSC and (state := re.search(r"(?:^|:)state=(\w+)", payload)):
            self._status = _STATES.get(state[1])

    def signal(self, title: str) -> Activity | None:
        return self._status or next((activity for pattern, activity in self.titles if pattern.search(title)), None)

    def prepare(self) -> None:
        """Set up files and the record, once, before the process starts."""
        self._announcement.unlink(missing_ok=True)
        if self.session_id and (path := self._find_and_announce()):
            self._record = RecordFile(path, self.parse, since=self._launched_at, skip_existing=True)

    def read_record(self) -> list[Recorded]:
        """Return the record's entries since the last call."""
        path = self._announced_record() or self._find_and_announce()
        if path and (self._record is None or path != self._record.path):
            since = self._record.last_stamp if self._record else self._launched_at
            self._record = RecordFile(path, self.parse, since=since)
        return self._record.read_new() if self._record else []

    def record_since(self, moment: float) -> list[Recorded]:
        """Return what the member's last process recorded from that moment on, and take over its `session_id`."""
        path = self._announced_record()
        return RecordFile(path, self.parse, since=moment - CLOCK_SLACK_S).read_new() if path else []

    @property
    def _announcement(self) -> Path:
        """The file that names the current record. A CLI's start hook rewrites it after `/clear` and `/resume`."""
        return self.launch.scratch / "session.json"

    def announce(self, path: Path) -> None:
        self.write_private("session.json", json.dumps({"session_id": self.session_id, "transcript_path": str(path)}))

    def write_private(self, name: str, text: str) -> Path:
        """Replace a file in the member's private folder. Write one that the CLI keeps open before its start."""
        return write_private(self.launch.scratch / name, text)

    def _find_and_announce(self) -> Path | None:
        if path := self.find_record():
            self.announce(path)
        return path

    def _announced_record(self) -> Path | None:
        try:
            announced = json.loads(self._announcement.read_bytes())
            path, self.session_id = Path(announced["transcript_path"]), str(announced["session_id"])
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return path

    def hook_words(self) -> list[str]:
        return [*own_command(), "hook", str(self.launch.scratch)]

    def hook_command(self) -> str:
        """Return the hook's command line for the CLI's shell, which on Windows is PowerShell."""
        return (for_powershell if sys.platform == "win32" else shlex.join)(self.hook_words())

    def home(self) -> Path:
        return home_in(self.launch.env)


def home_in(env: Mapping[str, str]) -> Path:
    return Path(env.get("USERPROFILE" if sys.platform == "win32" else "HOME") or Path.home())


def escape_mentions(text: str) -> str:
    """Escape each `@`, for a CLI that takes `@word` for a file to attach."""
    return re.sub(r"(?<!\\)@(?=\S)", r"\\@", text)
