"""What the engine needs to know about a CLI. Only subclasses know a CLI's name, glyphs or flags."""

import json
import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar

from golutra_py.agents.adapters.kit.arguments import Arguments, Flags
from golutra_py.agents.adapters.kit.providers import Api
from golutra_py.agents.archive import Archive
from golutra_py.agents.facets import Dialogs, Facet, OwnCommands, Record, Signals, Typing
from golutra_py.agents.observations import Gauges, View
from golutra_py.agents.plan import PlanStep
from golutra_py.agents.record_file import Json
from golutra_py.agents.screen.layout import Layout
from golutra_py.agents.side_channel import SideChannel
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import write_private
from golutra_py.protocol.handshake import ENGINE_URL_VARIABLE, MEMBER_TOKEN_VARIABLE
from golutra_py.protocol.lines import Line
from golutra_py.protocol.models import Approval, CliCommand, ListedModel
from golutra_py.protocol.tools import MAX_WAIT_S
from golutra_py.sandbox.policies import CliFiles, settings_in
from golutra_py.sandbox.policy import Access
from golutra_py.sandbox.system import Sandbox
from golutra_py.sandbox.variables import MODEL_KEY

TOOL_VARIABLES = (MEMBER_TOKEN_VARIABLE, ENGINE_URL_VARIABLE, "GOLUTRA_HOME")
KEY_VARIABLE = "GOLUTRA_PROVIDER_KEY"
TOOL_TIMEOUT_MS = (MAX_WAIT_S + 60) * 1000  # for a CLI that would cut a long call of our tools short
# The ends of the names by which Gemini CLI and its fork Qwen Code find an editor.
IDE_VARIABLES = ("SERVER_PORT", "SERVER_STDIO_COMMAND", "SERVER_STDIO_ARGS", "WORKSPACE_PATH", "AUTH_TOKEN", "PID")
_ANY_PROVIDERS_KEY = rf"(?!CLAUDE_|COPILOT_|CODEX_){MODEL_KEY}|OPENAI_\w+"

facet = cached_property
"""Declares a facet of an adapter, which is made from that adapter at its first use."""


@dataclass(frozen=True)
class ToolServer:
    """An MCP server of ours. It needs `TOOL_VARIABLES` from the launch environment, never from a command line."""

    name: str
    command: list[str]
    preapproved: bool  # never true for tools that run commands

    def entry(self, **more: object) -> Json:
        """Return its entry in a CLI's settings, in the form that most of them share."""
        return {"command": self.command[0], "args": self.command[1:], **more}


@dataclass(frozen=True)
class Provider:
    endpoint: str
    key: str = field(repr=False)
    context_size: int | None = None  # of its model, in tokens

    @property
    def assumed_context_size(self) -> int:
        """A size for a CLI that must be given one. It is never shown."""
        return self.context_size or 128_000


def _blank_view() -> View:
    return View([Line()], cursor_row=0, cursor_column=0, cursor_hidden=True, columns=1)


@dataclass(frozen=True, kw_only=True)
class Launch:
    """Everything that one start of a member's program is given."""

    cwd: str
    env: dict[str, str]
    scratch: Path  # a private folder of this member's that outlives the process
    sandbox: Sandbox | None = field(default=None, repr=False)  # ours, in which it will run
    project: str = ""  # the user's own folder, if `cwd` is a worktree of it
    introduction: str = ""
    session_id: str | None = None  # the conversation to resume
    fork_of: str | None = None  # without one, the conversation of which an adapter that `forks` starts a copy
    switches_model: bool = False  # that conversation last had another model or provider
    extra_args: list[str] = field(default_factory=list)
    use_record: bool = True
    program: str = ""  # instead of the usual one
    model: str = ""
    effort: str = ""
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

    def may_read(self, path: Path) -> bool:
        """Say whether the CLI itself could read this file, which it has named to us."""
        return (
            self.sandbox is None
            or self.sandbox.policy.access(path) > Access.HIDDEN
            or self.scratch in path.resolve().parents
        )

    def remove_links(self) -> None:
        """Remove the links that a confined process has left in `scratch`, through which we would write elsewhere."""
        for folder, folders, files in os.walk(self.scratch):
            for path in (Path(folder, name) for name in (*folders, *files)):
                if path.is_symlink() or not (path.is_file() or path.is_dir()):
                    path.unlink()

    def write(self, name: str, content: str | Json) -> Path:
        """Replace a file in `scratch` with text or JSON. Write one that the CLI keeps open before its start."""
        (self.scratch / name).parent.mkdir(0o700, parents=True, exist_ok=True)
        return write_private(self.scratch / name, content if isinstance(content, str) else json.dumps(content))


class Introduced(Enum):
    AT_LAUNCH = auto()  # through the CLI's own channel for instructions
    WITH_FIRST_MESSAGE = auto()
    TYPED = auto()


class Adapter(ABC):
    """A CLI and how it is started; an instance serves one launch. What follows the start is the job of its facets."""

    name: ClassVar[str]
    title: ClassVar[str]
    program: ClassVar[str]
    install: ClassVar[str] = ""
    tested_version: ClassVar[str] = ""
    layout: ClassVar[Layout]
    has_record: ClassVar[bool] = True
    resumes: ClassVar[bool] = True
    resumes_across_accounts: ClassVar[bool] = True  # its provider takes a conversation that another sign-in began
    forks: ClassVar[bool] = False  # it can start with an exact copy of one of its folder's conversations
    archive: ClassVar[type[Archive]] = Archive
    sandboxes_itself: ClassVar[bool] = False  # in `edits` and `never` it runs commands unasked, in its own sandbox
    loads_skills: ClassVar[bool] = False  # it reads `launch.skills` at its start, so the introduction leaves them out
    takes_lines: ClassVar[bool] = False  # a message must be one line, of a length that the terminal driver keeps

    flags: ClassVar[Flags] = Flags()
    approval_arguments: ClassVar[Mapping[Approval, tuple[str, ...]]] = {}
    efforts: ClassVar[tuple[str, ...]] = ()  # its levels of reasoning
    effort_flag: ClassVar[str] = ""  # if it takes one as an argument
    own_models: ClassVar[re.Pattern[str] | None] = None  # those whose context it knows behind any endpoint
    credentials: ClassVar[tuple[str, ...]] = ()  # variables that would compete with a provider's; none if it takes none
    api: ClassVar[Api | None] = None  # in which it speaks to another vendor's endpoint
    home_variable: ClassVar[str] = ""  # moves its configuration and sign-in to another folder
    account_keys: ClassVar[str] = MODEL_KEY  # a pattern for further variables that would beat the sign-in in that home
    # For a confined launch. Names are from `config_folder`, whose other files it gets as copies.
    conversations: ClassVar[tuple[str, ...]] = ()  # folders that it shares with the user's own runs
    sign_ins: ClassVar[tuple[str, ...]] = ()
    own_keys: ClassVar[str] = _ANY_PROVIDERS_KEY  # a pattern for the variables with keys that it keeps
    project_settings: ClassVar[tuple[str, ...]] = ()  # what it obeys in a project, its folder there first
    # Files that it adds to a folder of those, with their text. It does not start if it cannot.
    own_project_files: ClassVar[Mapping[str, str]] = MappingProxyType({})
    parent_markers: ClassVar[tuple[str, ...]] = ()  # variables that make it believe it runs in another, or in an editor
    pinned_variables: ClassVar[Mapping[str, str]] = {}  # for every launch; Stop would cut a self-update off half way

    plan: ClassVar[tuple[PlanStep, ...]] = ()
    introduced: ClassVar[Introduced] = Introduced.AT_LAUNCH
    stale_session: ClassVar[re.Pattern[str] | None] = None  # what it prints when it cannot resume
    port_taken: ClassVar[re.Pattern[str] | None] = None  # and when it lost a race for its port or its own files
    starts_before_its_tools = False  # it reports ready while our MCP servers are still starting
    channel: SideChannel | None = None

    record = facet(Record[Any])
    signals = facet(Signals[Any])
    typing = facet(Typing[Any])
    dialogs = facet(Dialogs[Any])
    own_commands = facet(OwnCommands[Any])

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "archive" in vars(cls):
            cls.archive.cli = cls

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.theirs = Arguments(launch.extra_args, self.flags)
        self._model_in_use = launch.model

    @property
    def facets(self) -> tuple[Facet[Any], ...]:
        return self.record, self.signals, self.typing, self.dialogs, self.own_commands

    def prepare(self) -> None:
        """Open the record, choose the conversation and write the launch's files, once, before the process starts."""
        self.record.open()

    @abstractmethod
    def command(self) -> list[str]:
        """Return the program and its arguments, after `prepare`. They resume `launch.session_id` if there is one."""

    def environment(self) -> dict[str, str]:
        if self.launch.provider is None:
            return {**self.launch.env, **self.pinned_variables}
        rest = {name: value for name, value in self.launch.env.items() if name not in self.credentials}
        return {**rest, **self._provider_variables(self.launch.provider), **self.pinned_variables}

    def _provider_variables(self, provider: Provider) -> dict[str, str]:
        return {KEY_VARIABLE: provider.key}

    def chosen_arguments(self) -> Arguments:
        """Return the user's model, effort, approval mode and extra arguments. The extra ones win."""
        effort = (self.effort_flag, self.launch.effort) if self.effort_flag and self.launch.effort else ()
        approval = self.approval_arguments.get(self.launch.approval, ())
        return self.theirs.after([*self._model_arguments(), *effort, *approval])

    @classmethod
    def without_conversation(cls, words: list[str]) -> list[str]:
        """Return the user's arguments without those that choose a conversation."""
        return list(Arguments(words, cls.flags).without(*cls.flags.session, "--session-id", "--fork-session"))

    def _model_arguments(self) -> list[str]:
        return ["--model", self.launch.model] if self.launch.model else []

    @classmethod
    def list_models(cls, env: dict[str, str]) -> list[ListedModel]:
        """Return the models that it offers this user. This blocks."""
        return []

    def without_guesses(self, gauges: Gauges) -> Gauges:
        """Return the readings with the context's true size, or with none where the CLI only assumes one."""
        provider, size = self.launch.provider, gauges.context_size
        model = self._model_in_use = gauges.model or self._model_in_use
        if provider and provider.context_size:
            return replace(gauges, context_size=provider.context_size)
        if self.own_models and self.own_models.search(model):
            return gauges
        is_guess = (provider and provider.endpoint) or (size and self._assumes_context_size(model, size))
        return replace(gauges, context_size=0) if is_guess else gauges

    def _assumes_context_size(self, model: str, size: int) -> bool:
        """Say whether that is merely the size which it gives to a model that it does not know."""
        return False

    def plain_command(self) -> list[str]:
        """Return the command to show to the user, without the arguments that are the same for every launch."""
        return [self.program, *self.chosen_arguments()]

    def launch_layout(self) -> Layout:
        """Return the layout of this launch, which a setting of the user's may change."""
        return self.layout

    def commands(self) -> list[CliCommand]:
        """List the CLI's own commands. This runs in a thread."""
        return [CliCommand(name=name, description=text) for name, text in sorted(self.own_commands.described().items())]

    @classmethod
    def config_folder(cls, env: Mapping[str, str], cwd: str) -> Path:
        """Return the folder that `home_variable` names, and otherwise the usual one."""
        return Path(cwd, env.get(cls.home_variable) or home_in(env) / f".{cls.name}")

    @classmethod
    def files_to_confine(cls, env: Mapping[str, str], cwd: str, arguments: Sequence[str]) -> CliFiles:
        """Return what it needs of the user's files and keys in a sandbox. This blocks."""
        folder, usual = cls.config_folder(env, cwd), cls.config_folder({"HOME": "/"}, "/").relative_to("/")
        for name in cls.conversations:
            (folder / name).mkdir(0o700, parents=True, exist_ok=True)
        settings = settings_in(folder, usual) if cls.home_variable else {}
        return CliFiles(
            settings={name: path for name, path in settings.items() if path.name not in cls.sign_ins},
            conversations={f"{usual}/{name}": folder / name for name in cls.conversations},
            sign_ins={f"{usual}/{name}": folder / name for name in cls.sign_ins},
            keys=cls.own_keys,
            moved_by=cls.home_variable,
        )

    @cached_property
    def folder(self) -> Path:
        return self.config_folder(self.launch.env, self.launch.cwd)

    @classmethod
    def unsupported_settings(cls, env: Mapping[str, str], cwd: str) -> list[str]:
        """Name each setting of the user's, with its file, under which messages cannot be delivered safely."""
        return []

    @classmethod
    def can_link_tools(cls, env: dict[str, str]) -> bool:
        return False

    @classmethod
    async def link_tools(cls, tools: tuple[ToolServer, ...], env: dict[str, str]) -> None:
        """Add our MCP servers to a CLI that takes them only from its configuration, once the user has agreed."""
        raise RefusedError(f"{cls.title} needs no linking.")


def modes_of(flag: str, *, ask: str, edits: str, never: str) -> Mapping[Approval, tuple[str, ...]]:
    """Return the `approval_arguments` of a CLI that has one flag for all modes."""
    return {"ask": (flag, ask), "edits": (flag, edits), "never": (flag, never)}


def home_in(env: Mapping[str, str]) -> Path:
    return Path(env.get("USERPROFILE" if sys.platform == "win32" else "HOME") or Path.home())


def expanded(folder: str, env: Mapping[str, str], cwd: str) -> Path:
    """Return the folder that a setting names, which may begin with `~/`."""
    return home_in(env) / folder[2:] if folder.startswith("~/") else Path(cwd, folder)


def escape_mentions(text: str) -> str:
    """Escape each `@`, for a CLI that takes `@word` for a file to attach."""
    return re.sub(r"(?<!\\)@(?=\S)", r"\\@", text)
