"""One machine's open workspace, kept current by the engine's events."""

import asyncio
import itertools
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any
from urllib.parse import quote

from PySide6.QtCore import QObject, Signal

from golutra_py.client.questions import Ask
from golutra_py.client.replica import Read, Replica
from golutra_py.gui.language.wording import worded_error
from golutra_py.gui.state.browser import Browser
from golutra_py.gui.state.editors import find_editor
from golutra_py.gui.state.far_link import FarLink
from golutra_py.gui.state.faults import log_if_unexpected
from golutra_py.gui.state.link import Link, LinkState
from golutra_py.gui.state.local_link import LocalLink
from golutra_py.protocol import events
from golutra_py.protocol.errors import EngineUnavailableError, RefusedError
from golutra_py.protocol.ids import ConversationId, MemberId, WorkspaceId
from golutra_py.protocol.models import (
    SHELL,
    CliInfo,
    Conversation,
    Member,
    Profile,
    Status,
    Team,
    Workspace,
    fold_name,
)
from golutra_py.protocol.overview import Counts, CountWorkspaces
from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.protocol.places import Place
from golutra_py.protocol.requests import ListClis, ListProfiles, ListWorkspaces, OpenWorkspace, Request, Result
from golutra_py.protocol.sandbox import GetSandbox, WorkspaceSandbox
from golutra_py.protocol.sessions import ListSessions, ShellSession


class Mirror(QObject):
    """Holds a copy of the engine's records. Widgets read them here, and change them only by asking the engine.

    Signals:
        opening: the user asked for another folder.
        synced: everything was read afresh, for a new folder or after a reconnection.
        team_changed: a member or a conversation came, went or changed.
        member_changed(Member), member_removed(Member).
        clis_changed, sessions_changed, recent_changed, profiles_changed, sandbox_changed.
        counts_changed: `counts` did. closed: it has stopped all its work.
        advised(text, action, run): something that the user may want to do next.
        heard(Event): any event, of any workspace, before it is applied.
        failed(str): work that nobody waited for was refused or failed. The text is in the user's language.
    """

    opening = Signal()
    synced = Signal()
    team_changed = Signal()
    member_changed = Signal(object)
    member_removed = Signal(object)
    clis_changed = Signal()
    sessions_changed = Signal()
    recent_changed = Signal()
    profiles_changed = Signal()
    sandbox_changed = Signal()
    counts_changed = Signal()
    closed = Signal()
    advised = Signal(str, str, object)
    heard = Signal(object)
    failed = Signal(str)

    def __init__(self, host: str | None, ask: Ask) -> None:
        super().__init__()
        self.host = host  # None for this computer
        self.link: Link = (
            FarLink(self._catch_up, self.apply, host, ask) if host else LocalLink(self._catch_up, self.apply)
        )
        self.workspace: Workspace | None = None
        self.recent: list[Workspace] = []
        self.counts: dict[WorkspaceId, Counts] = {}  # by workspace id
        self.members: dict[MemberId, Member] = {}
        self.conversations: dict[ConversationId, Conversation] = {}
        self.has_tasks = self.has_repository = False
        self.clis: list[CliInfo] = []
        self.sessions: dict[str, ShellSession] = {}
        self.profiles: list[Profile] = []
        self.sandbox: WorkspaceSandbox | None = None  # None until it has been read
        self._reading_sandbox: asyncio.Task[None] | None = None
        self._wanted_folder: str | None = None
        self._replica = Replica(self.link.answer_to, self._apply_to_own)
        self._closed = False
        self._tasks: set[asyncio.Task[None]] = set()
        self.link.changed.connect(self._on_link_changed)
        self.link.faulted.connect(self.report)
        self._browser = Browser(self.link)

    @property
    def place(self) -> Place | None:
        return Place(self.host, self.workspace.path) if self.workspace else None

    @property
    def wanted_place(self) -> Place | None:
        """The workspace that was asked for and is not yet open."""
        return Place(self.host, self._wanted_folder) if self._wanted_folder else None

    @property
    def is_reached(self) -> bool:
        """Whether the members' statuses can be believed. They are only the last known ones while a host is silent."""
        return self.host is None or self.link.state in (LinkState.UP, LinkState.STOPPED, LinkState.FAILED)

    def open(self, folder: str | None, *, quietly: bool = False) -> None:
        """Open a folder of this machine. `quietly` keeps ssh from asking anything."""
        self._wanted_folder = folder
        self.opening.emit()
        if quietly:
            self.link.connect_quietly()
        else:
            self.link.connect_now()

    def preference_key(self, name: str) -> str:
        """Return the key of a preference that holds ids, and so belongs to one machine."""
        return f"hosts/{quote(self.host, safe='')}/{name}" if self.host else name

    def where(self, workspace_id: WorkspaceId) -> str:
        """Return the workspace's name, and its host if that is not this computer."""
        known = filter(None, [self.workspace, *self.recent])
        name = next((each.name for each in known if each.id == workspace_id), "")
        return " · ".join(filter(None, [name, self.host]))

    async def close(self) -> None:
        self._closed = True
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._browser.close()
        await self.link.close()
        self.closed.emit()

    async def call(self, request: Request[Result]) -> Result:
        return (await self.link.answer_to(request)).result

    def replica(self, apply: Callable[[events.Event], None]) -> Replica:
        """Return the replica for a copy of further records. It hears every event, of any workspace."""
        replica = Replica(self.link.answer_to, apply)
        self.heard.connect(replica.hear)
        self.synced.connect(replica.start_over)
        return replica

    def request(self, request: Request[Any]) -> None:
        self.spawn(self.call(request))

    def spawn(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Runs `work` in the background, for no longer than the window lives."""
        task = asyncio.ensure_future(self._run_reporting(work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: work.close())  # it never began if the task was cancelled at once
        if self._closed:  # the theme's signals outlive a window
            task.cancel()
        return task

    def report(self, error: BaseException) -> None:
        """Show the user an error that nobody waits for. The engine's absence has a banner of its own."""
        log_if_unexpected(error)
        if not isinstance(error, EngineUnavailableError) or phrase_of(error.code) is Phrase.UNEXPECTED:
            self.failed.emit(worded_error(error))

    def open_in_browser(self, address: str, member: Member | None = None) -> None:
        """Open a web address. If it is that of a member's server, this member's comes first."""
        self.spawn(self._browser.open(address, [*filter(None, [member]), *self.members.values()]))

    def open_in_editor(self, path: str, line: int | None = None) -> None:
        """Open a file of this machine at a line or, without one, a folder."""
        try:
            find_editor(self.host, for_folder=line is None).open(path, line or 1)
        except RefusedError as error:
            self.report(error)

    def member_of(self, conversation: Conversation | None) -> Member | None:
        return self.members.get(conversation.member_id) if conversation and conversation.member_id else None

    def chat_with(self, member_id: MemberId) -> Conversation | None:
        return next((each for each in self.conversations.values() if each.member_id == member_id), None)

    def busy_in(self, conversation: Conversation | None) -> list[Member]:
        """Return whom Stop would interrupt: a direct chat's member, or everyone in a channel."""
        if conversation is None:
            return []
        return [each for each in self.members.values() if each.busy and conversation.member_id in (None, each.id)]

    def at_limit_in(self, conversation: Conversation | None) -> list[Member]:
        """Return those of a conversation's members whose turn a usage limit holds up."""
        if conversation is None:
            return []
        return [each for each in self.members.values() if each.at_limit and conversation.member_id in (None, each.id)]

    def free_name(self, wanted: str) -> str:
        """Return this name, with a number after it if a member has it."""
        taken = {fold_name(member.name) for member in self.members.values()}
        names = itertools.chain([wanted], (f"{wanted}{number}" for number in itertools.count(2)))
        return next(name for name in names if fold_name(name) not in taken)

    def cli_title(self, name: str) -> str:
        if name == SHELL:
            return self.tr("Shell")
        return next((cli.title for cli in self.clis if cli.name == name), Path(name).stem)

    async def find_clis(self) -> None:
        self.clis = await self.call(ListClis())
        self.clis_changed.emit()

    async def load_recent(self) -> None:
        self.recent = await self.call(ListWorkspaces())
        self.recent_changed.emit()

    async def load_profiles(self) -> None:
        self.profiles = await self.call(ListProfiles())
        self.profiles_changed.emit()

    def apply(self, event: events.Event) -> None:
        self.heard.emit(event)
        self._browser.hear(event)
        self._replica.hear(event)

    def _apply_to_own(self, event: events.Event) -> None:
        workspace_id = self.workspace.id if self.workspace else None
        match event:
            case events.TaskChanged() if event.workspace_id == workspace_id and not self.has_tasks:
                self.has_tasks = True
            case events.WorkspaceCounted(workspace_id=counted, counts=counts) if counted:
                self.counts[counted] = counts
                self.counts_changed.emit()
                if all(each.id != counted for each in self.recent):  # another client may have made it
                    self.spawn(self.load_recent())
                return
            case events.SandboxChanged() if event.workspace_id == workspace_id:
                self._read_sandbox()
                return
            case events.SessionChanged(session=session) if self._shows(session):
                self.sessions[session.id] = session
                self.sessions_changed.emit()
                return
            case events.SessionRemoved(session_id=session_id):
                self.sessions.pop(session_id, None)
                self.sessions_changed.emit()
                return
            case events.MemberChanged(member=member, chat=chat) if member.workspace_id == workspace_id:
                self.members[member.id] = member
                if chat:
                    self.conversations[chat.id] = chat
                self.member_changed.emit(member)
            case events.MemberRemoved(member_id=member_id) if member_id in self.members:
                self.conversations = {
                    key: each for key, each in self.conversations.items() if each.member_id != member_id
                }
                self.member_removed.emit(self.members.pop(member_id))
            case events.ConversationChanged(conversation=conversation) if conversation.workspace_id == workspace_id:
                self.conversations[conversation.id] = conversation
            case events.ConversationRemoved(conversation_id=conversation_id) if conversation_id in self.conversations:
                del self.conversations[conversation_id]
            case _:
                return
        self.team_changed.emit()

    def _read_sandbox(self) -> None:
        async def read(workspace_id: WorkspaceId) -> None:
            self.sandbox = await self.call(GetSandbox(workspace_id=workspace_id))
            self.sandbox_changed.emit()

        if self._reading_sandbox:
            self._reading_sandbox.cancel()
        if self.workspace:
            self._reading_sandbox = self.spawn(read(self.workspace.id))

    def _shows(self, session: ShellSession) -> bool:
        """Return whether the session is of the open workspace, or of none."""
        return session.workspace_id in (None, self.workspace.id if self.workspace else None)

    async def _open_team(self, read: Read) -> Team | None:
        """Open the wanted folder or, if that is refused, the one that was open."""
        current = self.workspace.path if self.workspace else None
        for folder in filter(None, dict.fromkeys([self._wanted_folder, current])):
            try:
                return await read(OpenWorkspace(path=await self.link.client.full_path(folder)))
            except EngineUnavailableError:
                raise
            except RefusedError as error:
                self.report(error)
        return None

    async def _catch_up(self) -> None:
        """Read everything, and only then replace anything: on a slow link the window would show half of each."""
        with self._replica.reading() as read:
            team = await self._open_team(read)
            sessions, self.recent, self.counts = await asyncio.gather(
                read(ListSessions()), read(ListWorkspaces()), read(CountWorkspaces())
            )
            if team:
                if self.workspace and self.workspace.id != team.workspace.id:
                    self.sandbox = None
                self.workspace, self.has_tasks = team.workspace, team.has_tasks
                self.has_repository = team.has_repository
                self.members = {member.id: member for member in team.members}
                self.conversations = {conversation.id: conversation for conversation in team.conversations}
            self.sessions = {session.id: session for session in sessions if self._shows(session)}
        self._wanted_folder = None
        self._read_sandbox()
        self.recent_changed.emit()
        self.synced.emit()
        self.team_changed.emit()
        if self.workspace or not self.host:
            self.spawn(self.find_clis())

    def _on_link_changed(self) -> None:
        if self.link.state in (LinkState.STOPPED, LinkState.FAILED):  # no member outlives the engine
            gone = {"status": Status.OFFLINE, "detail": None, "running": False, "busy": False, "question": None}
            ended: dict[str, object] = {**gone, "app_runs": False, "ports": []}
            self.sessions = {}
            self.members = {key: member.model_copy(update=ended) for key, member in self.members.items()}
            self.team_changed.emit()
        elif self.host and self.workspace:  # since `is_reached` may have changed
            self.team_changed.emit()

    async def _run_reporting(self, work: Coroutine[Any, Any, object]) -> None:
        try:
            await work
        except Exception as error:
            self.report(error)
