"""Starts Pi with an extension of ours, and follows that extension's events."""

import itertools
import json
import re
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType

from golutra_py.agents.adapter import TOOL_VARIABLES, Adapter, facet, home_in, modes_of
from golutra_py.agents.adapters.kit.arguments import Flags
from golutra_py.agents.adapters.kit.trust import decisions_in, inherits_trust
from golutra_py.agents.adapters.pi import models
from golutra_py.agents.adapters.pi.archive import PiArchive
from golutra_py.agents.adapters.pi.commands import PiCommands
from golutra_py.agents.adapters.pi.events import Events
from golutra_py.agents.adapters.pi.keys import PiTyping
from golutra_py.agents.adapters.pi.screen import LAYOUT, read_list
from golutra_py.agents.facets import Dialogs, Record, Signals
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Answer, QuestionKind, Recorded, Retry, ShownQuestion
from golutra_py.agents.record_file import Json
from golutra_py.agents.side_channel import SideChannel
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.files import write_private
from golutra_py.protocol.locations import resource_dir
from golutra_py.protocol.models import ListedModel

_APPROVAL_FLAG = "--golutra-approval"  # our extension's
_TOOL_TIMEOUT_S = 24 * 3600  # our tools keep their own time limits


class _Orders(SideChannel):
    """A folder that our extension watches. It reads each file once, in the order of their names."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers = itertools.count()

    async def deliver(self, text: str) -> None:
        self._write({"type": "message", "text": text})

    def interrupt(self) -> bool:
        if self.is_open:
            self._write({"type": "interrupt"})
        return self.is_open

    def _write(self, order: Json) -> None:
        write_private(self._folder / f"{next(self._numbers):09}.json", json.dumps(order))


class _Record(Record["Pi"]):
    def __init__(self, cli: "Pi") -> None:
        super().__init__(cli)
        self.events = Events(self.launch.cwd)

    def parse(self, record: Json) -> Iterable[Recorded]:
        return self.events.read(record)

    def read_new(self) -> list[Recorded]:
        entries = super().read_new()
        self.cli.channel.is_open = self.events.is_listening
        return entries


class _Signals(Signals["Pi"]):
    def retry(self) -> Retry | None:
        return Retry(error) if (error := self.cli.record.events.error) else None


class _Dialogs(Dialogs["Pi"]):
    def follow(self, shown: ShownQuestion | None) -> ShownQuestion | None:
        if shown is None and not self.cli.record.events.has_model:
            return ShownQuestion(QuestionKind.SIGN_IN, "Pi has no model that it can use. Type /login in its terminal.")
        if shown and shown.kind is QuestionKind.PERMISSION and (request := self.cli.record.events.request):
            listed = read_list(self.view())
            choices = listed.choices if listed else ()
            return replace(shown, text=request.request(), diff=request.proposed_diff, choices=choices)
        return shown

    async def answer(self, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        await self.pick(question, answer, keys)


class Pi(Adapter):
    name = program = "pi"
    title = "Pi"
    install = "npm install -g @earendil-works/pi-coding-agent"
    tested_version = "1.10.0"
    layout = LAYOUT
    archive = PiArchive
    forks = True
    loads_skills = True
    flags = Flags(session=("--session ID", "--session-id ID", "--fork ID", "--continue|-c", "--resume|-r"))
    approval_arguments = modes_of(_APPROVAL_FLAG, ask="ask", edits="edits", never="never")
    efforts = ("off", "minimal", "low", "medium", "high", "xhigh", "max")
    effort_flag = "--thinking"
    credentials = ("ANTHROPIC_API_KEY", "ANTHROPIC_OAUTH_TOKEN", "OPENAI_API_KEY", "GEMINI_API_KEY")
    api = "chat_completions"
    home_variable = "PI_CODING_AGENT_DIR"
    conversations = ("sessions",)
    sign_ins = ("auth.json",)
    project_settings = (".pi",)
    parent_markers = ("PI_CODING_AGENT", "PI_SESSION_ID", "PI_SESSION_FILE")
    pinned_variables = MappingProxyType({"PI_PROGRAM_STATUS": "1", "PI_SKIP_VERSION_CHECK": "1"})
    stale_session = re.compile("No session found matching")
    starts_before_its_tools = True
    channel: _Orders

    record = facet(_Record)
    signals = facet(_Signals)
    typing = facet(PiTyping)
    dialogs = facet(_Dialogs)
    own_commands = facet(PiCommands)

    def prepare(self) -> None:
        super().prepare()
        launch, orders = self.launch, self.launch.scratch / "orders"
        if launch.provider and not launch.model:
            raise RefusedError("Pi needs a model with a profile. Name one in the profile or for the member.")
        shutil.rmtree(orders, ignore_errors=True)
        orders.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.channel = _Orders(orders)
        launch.write("events.jsonl", "")
        names_a_model = self.chosen_arguments().has("--model")
        env = {name: f"${{{name}}}" for name in TOOL_VARIABLES if name in launch.env}
        common = {"env": env, "exposure": "direct", "timeout": _TOOL_TIMEOUT_S}
        set_up = {
            "folder": str(launch.scratch),
            "introduction": launch.introduction,
            "servers": {server.name: server.entry(**common) for server in launch.tools},
            "preapproved": [f"mcp__{server.name}__" for server in launch.tools if server.preapproved],
            "provider": launch.provider and models.described(launch.provider, launch),
            "returnsToDefaultModel": launch.switches_model and not names_a_model,  # a conversation keeps its model
        }
        launch.write("set-up.json", set_up)

    def command(self) -> list[str]:
        theirs, skills, resumed = self.chosen_arguments(), self.launch.skills_to_load, self.launch.session_id
        return [
            *(self.program, "--extension", str(resource_dir() / "pi-extension" / "index.js")),
            *(_APPROVAL_FLAG, "ask"),  # Pi has no setting for this, and no default should run everything unasked
            *(("--provider", models.PROVIDER) if self.launch.provider else ()),
            *(("--approve",) if self._inherits_trust() else ()),
            *(("--skill", str(skills)) if skills else ()),
            *(["--session", resumed, *theirs.without(*self.flags.session)] if resumed else theirs),
            *(("--fork", self.launch.fork_of) if self.launch.fork_of else ()),
            *("--tui-mode", "regular"),  # the full screen has no scrollback
        ]

    def _inherits_trust(self) -> bool:
        saved = decisions_in(self.folder / "trust.json", self.launch)
        decisions = [(folder, decision) for folder, decision in saved.items() if isinstance(decision, bool)]
        return not self.theirs.has("--no-approve", "-na") and inherits_trust(self.launch, decisions)

    @classmethod
    def config_folder(cls, env: Mapping[str, str], cwd: str) -> Path:
        return Path(cwd, env.get(cls.home_variable) or home_in(env) / ".pi/agent")

    @classmethod
    def list_models(cls, env: dict[str, str]) -> list[ListedModel]:
        return models.listed_models(env)

    def _assumes_context_size(self, model: str, size: int) -> bool:
        return models.is_declared_without_size(self.folder, model)

    def environment(self) -> dict[str, str]:
        return super().environment() | {"GOLUTRA_PI_SET_UP": str(self.launch.scratch / "set-up.json")}
