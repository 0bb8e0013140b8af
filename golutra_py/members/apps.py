"""Runs the workspace's run command in members' folders."""

import asyncio
import contextlib
import logging
from dataclasses import dataclass

from golutra_py.members.confinement import guarded_names
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.store import Store
from golutra_py.terminal.signal import Signal
from golutra_py.terminal.terminal import Terminal
from golutra_py.vcs.worktrees import set_up_marker
from golutra_py.work.command_terminal import CommandTerminal
from golutra_py.work.workplace import ClientEnv, MemberWorkplace
from golutra_py.work.workplaces import Workplaces

log = logging.getLogger(__name__)

_READ_AFTER_S, _READ_LINES = 1.0, 200


@dataclass
class _App:
    commands: CommandTerminal
    life: asyncio.Task[None] | None = None
    prepared: asyncio.Future[None] | None = None  # done once the command is about to start
    ending: Code | None = None  # why its last life ended by itself
    client: ClientEnv | None = None  # that last started it


class Apps:
    """The members' apps. Each has a terminal apart from its member's program, so it outlives a sleep or a restart.

    Signals:
        stirred(): an app has started, printed something or ended.
    """

    def __init__(self, store: Store, settings: SettingsFile, workplaces: Workplaces) -> None:
        self.stirred: Signal[*tuple[()]] = Signal()
        self._store = store
        self._settings = settings
        self._workplaces = workplaces
        self._apps: dict[MemberId, _App] = {}
        self._is_closed = False

    @property
    def is_active(self) -> bool:
        return any(map(self.runs, self._apps))

    def runs(self, member_id: MemberId) -> bool:
        return (app := self._apps.get(member_id)) is not None and app.life is not None and not app.life.done()

    def terminal(self, member_id: MemberId) -> Terminal:
        return self._app(member_id).commands.terminal

    def terminals(self) -> dict[Terminal, MemberId]:
        return {app.commands.terminal: member_id for member_id, app in self._apps.items()}

    def why_not_running(self, member_id: MemberId) -> Code:
        return self._app(member_id).ending or Phrase.APP_NOT_RUNNING.code(name=self._store.members.get(member_id).name)

    async def start(self, member_id: MemberId, client: ClientEnv | None) -> None:
        """Start the member's app unless it runs, or refuse and say why it cannot."""
        app = self._app(member_id)
        if app.life and app.life.cancelling():
            await asyncio.wait([app.life])
        member = self._store.members.get(member_id)
        if not (self.runs(member_id) or self._is_closed):
            if not (command := self._store.workspaces.commands(member.workspace_id).run):
                raise RefusedError(Phrase.NO_RUN_COMMAND.code())
            if member.worktree and set_up_marker(member.worktree).exists():
                raise RefusedError(Phrase.NOT_SET_UP.code(name=member.name))
            app.ending, app.prepared = None, asyncio.get_running_loop().create_future()
            app.client = client
            app.life = asyncio.create_task(self._live(member_id, app, command, client))
            app.life.add_done_callback(lambda _: self._announce(member_id))
            self._announce(member_id)
        if app.life and (prepared := app.prepared):
            await asyncio.wait([app.life, prepared], return_when=asyncio.FIRST_COMPLETED)
            if not prepared.done() and app.ending:
                raise RefusedError(app.ending)

    async def stop(self, member_id: MemberId) -> None:
        """End the member's app, with all that it has started."""
        if (app := self._apps.get(member_id)) and app.life and not app.life.done():
            if not app.life.cancelling():  # a second time would cut short the wait for its processes
                app.life.cancel()
            await asyncio.wait([app.life])

    async def restart_all(self, workspace_id: WorkspaceId) -> None:
        """Start a workspace's apps again, with the rights that the user has chosen now."""
        for member_id in (member.id for member in self._store.members.of_workspace(workspace_id)):
            if self.runs(member_id):
                await self.stop(member_id)
                with contextlib.suppress(RefusedError):
                    await self.start(member_id, self._app(member_id).client)

    async def forget(self, member_id: MemberId) -> None:
        await self.stop(member_id)
        self._apps.pop(member_id, None)

    async def close(self) -> None:
        self._is_closed = True
        await asyncio.gather(*map(self.stop, self._apps))

    def _app(self, member_id: MemberId) -> _App:
        if self._store.members.get(member_id).id not in self._apps:
            app = self._apps[member_id] = _App(CommandTerminal(self._settings, on_silence=None))
            app.commands.terminal.output.connect(lambda _: self.stirred.emit())
        return self._apps[member_id]

    async def _live(self, member_id: MemberId, app: _App, command: str, client: ClientEnv | None) -> None:
        try:
            place = await self._workplace(member_id, client)
            assert app.prepared is not None
            app.prepared.set_result(None)
            listening = asyncio.create_task(self._listen_for_denials(app.commands.terminal, place))
            try:
                result = await app.commands.run(place, command)
            finally:
                listening.cancel()
            await self._workplaces.sandboxes.require_nothing_denied(
                place.member.workspace_id, place.sandbox, place.user.env, command, result
            )
            app.ending = Phrase.APP_ENDED.code(result.output, code=result.exit_code)
        except RefusedError as error:
            app.ending = error.code or Phrase.CANNOT_START.code(str(error))
            app.commands.terminal.feed(f"\r\n{error}\r\n".encode())
        except Exception:
            log.exception("The app of member %d ran into a fault", member_id)
            app.ending = Phrase.UNEXPECTED.code()

    async def _listen_for_denials(self, terminal: Terminal, place: MemberWorkplace) -> None:
        """Ask for a sibling that the app misses. A development server only complains of that, and goes on."""
        spoke = asyncio.Event()
        disconnect = terminal.output.connect(lambda _: spoke.set())
        try:
            while place.sandbox and await spoke.wait():
                await asyncio.sleep(_READ_AFTER_S)
                spoke.clear()
                end = terminal.screen.top_line + terminal.screen.lines
                rows = terminal.screen.read_text(max(0, end - _READ_LINES), end)
                output = "".join(text if wrapped else f"{text}\n" for text, wrapped in rows)
                await self._workplaces.sandboxes.ask_for_siblings(
                    place.member.workspace_id, place.sandbox, place.user.env, output
                )
        finally:
            disconnect()

    async def _workplace(self, member_id: MemberId, client: ClientEnv | None) -> MemberWorkplace:
        place = await self._workplaces.of(member_id, client)
        place = await self._workplaces.for_app(place, *guarded_names(place, self._store))
        return self._workplaces.ports.for_app(member_id, place)

    def _announce(self, member_id: MemberId) -> None:
        if self._store.members.find(member_id):
            self._workplaces.show(member_id, app_runs=self.runs(member_id))
        self.stirred.emit()
