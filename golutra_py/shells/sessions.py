"""Every shell session of the engine."""

import asyncio
import os
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, Self

from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.events import Event, MemberRemoved, SessionChanged, SessionRemoved
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.models import Settings
from golutra_py.protocol.sessions import ShellSession
from golutra_py.protocol.tools import MAX_SESSIONS, SpawnArguments
from golutra_py.sandbox.system import Sandbox
from golutra_py.shells import dialects, logs
from golutra_py.shells.agent import Agent
from golutra_py.shells.session import Session
from golutra_py.shells.shell import Shell
from golutra_py.terminal.terminal import Spawn, Terminal

ENDED_SESSIONS_KEPT = 20
_PRUNE_EVERY_S = 3600
_ANNOUNCE_AFTER_S = 0.05  # a run of quick commands makes one event, or none


class WorkplaceLike(Protocol):
    """What a session needs of the workplace in which it starts."""

    @property
    def folder(self) -> str: ...
    @property
    def env(self) -> dict[str, str]: ...
    @property
    def sandbox(self) -> Sandbox | None: ...

    @property
    def spawn(self) -> Spawn: ...

    def writing(self, *folders: Path) -> Self: ...


class Sessions:
    """All shell sessions. One whose shell has ended stays readable until it is destroyed or newer ones push it out."""

    def __init__(
        self,
        settings: Callable[[], Settings],
        publish: Callable[[Event], None],
        find_workspace: Callable[[MemberId | None, str | None], WorkspaceId | None] = lambda member_id, folder: None,
        is_confined: Callable[[MemberId], bool] = lambda member_id: False,
    ) -> None:
        """`find_workspace` is given the id of the member who starts a session, if any, and its first folder."""
        self._find_workspace = find_workspace
        self._is_confined = is_confined
        self._confined: set[str] = set()
        self._settings = settings
        self._publish = publish
        self._sessions: dict[str, Session] = {}
        self._workspace_ids: dict[str, WorkspaceId | None] = {}
        self._announced: dict[str, ShellSession] = {}
        self._announcing: set[str] = set()
        self._closed = False
        self._ending: set[asyncio.Task[None]] = set()
        self._prune_logs()

    @property
    def is_active(self) -> bool:
        return any(session.alive for session in self._sessions.values())

    def describe(self, agent: Agent | None = None) -> list[ShellSession]:
        """Return all sessions, or those that this agent may see."""
        return [self.describe_one(session) for session in self._sessions.values() if self._shows(session, agent)]

    def _shows(self, session: Session, agent: Agent | None) -> bool:
        """A member sees its workspace's sessions, the user's only if shared. Others have the user's token."""
        if agent is None or agent.member_id is None:
            return True
        if self._is_confined(agent.member_id):  # any other has rights, or a token, that it lacks
            return session.id in self._confined and session.opened_by.member_id == agent.member_id
        is_private, workspace_id = session.opened_by.is_user and not session.shared, self._workspace_ids[session.id]
        return (
            not is_private and workspace_id is not None and workspace_id == self._find_workspace(agent.member_id, None)
        )

    def describe_one(self, session: Session) -> ShellSession:
        return session.describe().model_copy(update={"workspace_id": self._workspace_ids[session.id]})

    def terminals(self) -> dict[Terminal, Agent]:
        """Return each session's terminal, with who opened it."""
        return {session.shell.terminal: session.opened_by for session in self._sessions.values()}

    def runs_for(self, member_id: MemberId) -> bool:
        """Say whether a command runs in a session that this member owns."""
        return any(
            session.shell.running and (owner := session.ownership.owner) and owner.member_id == member_id
            for session in self._sessions.values()
        )

    def get(self, session_id: str, agent: Agent | None = None) -> Session:
        """Return a session. For an agent, one that it may not see does not exist."""
        if session_id not in self._sessions or not self._shows(self._sessions[session_id], agent):
            raise NotFoundError(
                f"There is no session {session_id!r}: sessions end with the engine. "
                "Call list_sessions to see those that exist, or spawn_session to start one."
            )
        return self._sessions[session_id]

    def open(self, owner: Agent, wanted: SpawnArguments, place: WorkplaceLike) -> Session:
        if self._closed:
            raise RefusedError("The engine is stopping. Try again in a moment.")
        if sum(session.alive for session in self._sessions.values()) >= MAX_SESSIONS:
            raise RefusedError(f"At most {MAX_SESSIONS} sessions can run. End one with destroy_session, or reuse one.")
        settings = self._settings()
        env = place.env | dialects.NO_PAGER | (wanted.env or {})
        cwd = existing_folder(wanted.cwd, place)
        program = dialects.find_shell(wanted.shell or settings.default_shell, cwd, env)
        workspace_id = self._find_workspace(owner.member_id, cwd)
        session_id = secrets.token_hex(4)
        folder = logs.new_folder(session_id, owner.member_id, in_use=self._sessions)
        shell = Shell(
            Terminal(wanted.rows, wanted.cols, settings.scrollback_lines),
            settings.scrollback_lines,
            place.writing(folder / "shell").spawn,
        )
        try:
            shell.start(program, cwd=cwd, env=env, folder=folder / "shell", extra_args=[])
        except (RefusedError, OSError):
            shutil.rmtree(folder, ignore_errors=True)
            raise
        name = _printable(wanted.name or "") or Path(program).stem
        self._workspace_ids[session_id] = workspace_id
        self._confined |= {session_id} if place.sandbox else set()
        session = self._sessions[session_id] = Session(session_id, name, shell, owner, folder, shared=wanted.shared)
        shell.changed.connect(lambda: self._announce_soon(session))
        session.ownership.changed.connect(lambda: self._announce_soon(session))
        shell.terminal.exited.connect(lambda _: self._drop_old())
        self._announce(session)
        return session

    def rename(self, session: Session, name: str) -> None:
        """Give the session that name. An empty one gives it its shell's again."""
        session.name = _printable(name).strip() or Path(session.shell.program).stem
        self._announce(session)

    async def destroy(self, session: Session) -> None:
        session.shell.terminal.exited.connect(lambda _: self._remove(session))  # also if the caller stops waiting
        await session.shell.stop()
        self._remove(session)

    def release_all(self, agent: Agent) -> None:
        for session in self._sessions.values():
            session.forget(agent)

    def hear(self, event: Event) -> None:
        if isinstance(event, MemberRemoved):
            task = asyncio.create_task(self._end_those_of(event.member_id))
            self._ending.add(task)
            task.add_done_callback(self._ending.discard)

    async def _end_those_of(self, member_id: MemberId) -> None:
        """End the sessions that a removed member opened and nobody else has taken over, and delete its logs."""
        own = [
            session
            for session in self._sessions.values()
            if session.opened_by.member_id == member_id
            and (session.ownership.owner or session.opened_by).member_id == member_id
        ]
        await asyncio.gather(*map(self.destroy, own))
        logs.delete_of_member(member_id, in_use=self._sessions)

    async def close(self) -> None:
        self._closed = True
        self._pruning.cancel()
        await asyncio.gather(*self._ending, *map(self.destroy, list(self._sessions.values())))

    def _prune_logs(self) -> None:
        logs.prune(in_use=[session.id for session in self._sessions.values() if session.alive])
        self._pruning = asyncio.get_running_loop().call_later(_PRUNE_EVERY_S, self._prune_logs)

    def _drop_old(self) -> None:
        for session in [session for session in self._sessions.values() if not session.alive][:-ENDED_SESSIONS_KEPT]:
            self._remove(session)

    def _remove(self, session: Session) -> None:
        if self._sessions.pop(session.id, None):
            del self._announced[session.id]
            self._confined.discard(session.id)
            self._publish(SessionRemoved(workspace_id=self._workspace_ids.pop(session.id), session_id=session.id))

    def _announce_soon(self, session: Session) -> None:
        if session.id not in self._announcing:
            self._announcing.add(session.id)
            asyncio.get_running_loop().call_later(_ANNOUNCE_AFTER_S, self._announce, session)

    def _announce(self, session: Session) -> None:
        self._announcing.discard(session.id)
        if session.id in self._sessions and (record := self.describe_one(session)) != self._announced.get(session.id):
            self._announced[session.id] = record
            self._publish(SessionChanged(workspace_id=record.workspace_id, session=record))


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, name))


def resolve(path: str | None, place: WorkplaceLike) -> Path:
    if place.sandbox and path and path.partition("/")[0] == "~":
        path = place.sandbox.policy.variables["HOME"] + path[1:]
    return Path(place.folder, os.path.expanduser(path or "."))  # noqa: PTH111 - Path's raises on an unknown user


def existing_folder(path: str | None, place: WorkplaceLike) -> str:
    folder = os.path.normpath(resolve(path, place))
    on_disk = place.sandbox.on_disk(Path(folder)) if place.sandbox else Path(folder)
    if not os.path.isdir(on_disk) or (place.sandbox and not place.sandbox.policy.access(on_disk)):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise RefusedError(f"The folder {folder[:500]} does not exist. Give an existing folder as cwd.")
    return folder
