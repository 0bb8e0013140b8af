"""The engine's parts, wired together."""

import asyncio
import time
from functools import partial

from starlette.types import ASGIApp

from golutra_py.agents import catalog
from golutra_py.attention.alerts import Alerts
from golutra_py.attention.attention import Attention
from golutra_py.board.board import Board
from golutra_py.board.schedules import Schedules
from golutra_py.board.skills import Skills
from golutra_py.board.team_file import TeamFiles
from golutra_py.board.transitions import Transitions
from golutra_py.board.workshop import Workshop
from golutra_py.chat.handoffs import Handoffs
from golutra_py.chat.router import Router
from golutra_py.chat.wakeups import Wakeups
from golutra_py.chat.workspaces import workspace_id_for
from golutra_py.members.apps import Apps
from golutra_py.members.hand_overs import HandOvers
from golutra_py.members.launcher import Launcher
from golutra_py.members.loop import Parts
from golutra_py.members.rewinds import Rewinds
from golutra_py.members.servers import Servers
from golutra_py.members.sleep import Sleep
from golutra_py.members.teams import Teams
from golutra_py.phone.keys import Keys
from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.events import ConversationRemoved, Event, MemberRemoved, MessagesRemoved
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.locations import attachments_dir, config_dir, data_dir
from golutra_py.server.broadcast import Broadcast
from golutra_py.server.overview import Overview
from golutra_py.server.phone_door import Door
from golutra_py.server.terminal_socket import is_shown
from golutra_py.server.tool_presence import Presence
from golutra_py.shells.environment import Environments
from golutra_py.shells.sessions import Sessions
from golutra_py.storage.database import Database
from golutra_py.storage.eraser import Eraser
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.store import Store
from golutra_py.terminal.signal import Signal
from golutra_py.terminal.terminal import Terminal
from golutra_py.work.branches import Branches
from golutra_py.work.changes.comments import Comments
from golutra_py.work.changes.forgetting import Forgetting
from golutra_py.work.changes.remarks import Remarks
from golutra_py.work.changes.review import Review
from golutra_py.work.changes.tracker import ChangeTracker
from golutra_py.work.changes.undo import Undo
from golutra_py.work.checked_commits import CheckedCommits
from golutra_py.work.checks import Checks
from golutra_py.work.committing import Committing
from golutra_py.work.examinations import Examinations
from golutra_py.work.forge_accounts import ForgeAccounts
from golutra_py.work.jobs import Jobs
from golutra_py.work.merges import Merges
from golutra_py.work.pushes import Pushes
from golutra_py.work.reservations import Reservations
from golutra_py.work.routes import Routes
from golutra_py.work.sandboxes import Sandboxes
from golutra_py.work.sizes import Sizes
from golutra_py.work.workplaces import Workplaces
from golutra_py.work.worktrees import Worktrees

_ERASES_TURNS = (ConversationRemoved, MemberRemoved, MessagesRemoved)


class Engine:
    """All parts of the engine."""

    def __init__(self, launcher_class: type[Launcher] = Launcher, environments: Environments | None = None) -> None:
        """Open the data folder and resume its members. The launcher decides what runs them."""
        self.stop_requested = asyncio.Event()
        self.broadcast = Broadcast()
        self.settings = SettingsFile(config_dir() / "settings.toml")
        clis = catalog.BUILT_IN.values()
        markers = [marker for cli in clis for marker in cli.parent_markers]
        self.environments = environments or Environments([cli.program for cli in clis], markers)
        self.presence = Presence()
        announced: Signal[Event] = Signal()
        announced.connect(self.broadcast.publish)
        self.store = Store(Database(data_dir() / "chat.sqlite3"), announced.emit)
        self.sessions = Sessions(
            self.settings.last_good,
            self._publish_of_session,
            partial(workspace_id_for, self.store),
            lambda member_id: self.teams.member(member_id).is_confined,
        )
        announced.connect(self.sessions.hear)
        self.presence.left.connect(self.sessions.release_all)
        wakeups = Wakeups()
        handoffs = self.handoffs = Handoffs(self.store, self.settings, wakeups)
        self.router = Router(self.store, handoffs, self.settings)
        self.launcher = launcher_class(self.store, self.settings, self.presence.count)
        self.sandboxes = Sandboxes(self.store, [name for cli in clis for name in cli.credentials])
        self.workplaces = Workplaces(self.store, self.settings, self.environments, self.sandboxes)
        self.reservations = Reservations(wakeups.wake)
        self.changes = ChangeTracker(self.store, self.workplaces, self.reservations)
        self.forgetting = Forgetting(self.store, self.changes)
        announced.connect(lambda event: self.forgetting.soon() if isinstance(event, _ERASES_TURNS) else None)
        self.review = Review(self.store, self.changes)
        self.undo = Undo(self.store, self.changes, self.review)
        self.comments = Comments(self.store, self.changes, self.router.from_user)
        self.remarks = Remarks(self.store, self.review, self.comments)
        self.branches = Branches(self.store, self.workplaces)
        self.worktrees = Worktrees(self.store, self.workplaces, self.reservations, self.branches)
        self.sizes = Sizes(self.store, self.workplaces)
        for changed in (self.changes.changed, self.worktrees.changed):
            changed.connect(self.sizes.measure_soon)
        self.apps = Apps(self.store, self.settings, self.workplaces)
        hand_overs = self.hand_overs = HandOvers(self.store, self.sandboxes, wakeups)
        parts = Parts(self.store, handoffs, hand_overs, self.launcher, self.workplaces, self.worktrees, self.changes)
        self.rewinds = Rewinds(parts, self.router, lambda member_id: self.teams.member(member_id))
        self.teams = Teams(parts, wakeups, self.apps)
        self.servers = Servers(self.store, self.teams, self.sessions, self.apps, self.workplaces)
        announced.connect(self.servers.hear)
        self.attention = Attention(self.store, lambda member_id: self.teams.member(member_id).describe())
        announced.connect(self.attention.hear)
        self.phone = Door(self.store, self._phone_page)
        self.alerts = Alerts(self.store, self.settings, self.attention, self.phone.link_to)
        announced.connect(self.alerts.hear)
        self.overview = Overview(self.store, self.teams, self.attention, self.broadcast.publish)
        announced.connect(self.overview.hear)
        checks, self.jobs = Checks(self.store, self.workplaces), Jobs(self.workplaces)
        commits = CheckedCommits(self.workplaces, checks, self.jobs)
        self.merges = Merges(self.store, self.workplaces, self.worktrees, commits, self.jobs)
        self.pushes = Pushes(self.store, self.workplaces, self.worktrees, commits, self.jobs)
        self.routes = Routes(self.workplaces, ForgeAccounts(self.store, self.environments))
        self.committing = Committing(self.store, self.changes, self.worktrees, self.merges)
        self.sleep = Sleep(self.store, self.teams, self.sessions, self.servers, self.settings, is_shown)
        workshop = Workshop(
            self.store,
            self.router,
            self.teams,
            self.sleep,
            self.workplaces,
            self.worktrees,
            Examinations(self.store, self.worktrees, self.reservations, self.changes, checks, self.jobs),
            self.merges,
            self.pushes,
            self.routes,
            self.jobs,
            Transitions(self.store, self.router, handoffs),
            announced,
            opened_at=time.time(),
        )
        self.board = Board(workshop, handoffs)
        self.schedules = Schedules(self.store, self.router, self.teams)
        self.skills = Skills(self.store, self.teams, self.launcher.skills)
        self.team_files = TeamFiles(self.store, self.teams, self.environments, self.launcher, self.schedules)
        self._looking_for_sleepers = asyncio.create_task(self.sleep.run())
        self._looking_for_ports = asyncio.create_task(self.servers.watch())
        self._erasing = asyncio.create_task(Eraser(self.store, attachments_dir()).run())

    def _publish_of_session(self, event: Event) -> None:
        self.broadcast.publish(event)
        self.servers.hear(event)

    def _phone_page(self, keys: Keys) -> ASGIApp:
        # Imported only now, so that an engine with no device starts without the templates.
        from golutra_py.phone.app import create_page
        from golutra_py.server.phone_rights import DeviceDesk

        return create_page(DeviceDesk(self), keys)

    @property
    def is_active(self) -> bool:
        parts = self.teams, self.jobs, self.board, self.schedules, self.sessions, self.apps, self.alerts, self.phone
        return any(part.is_active for part in parts)

    def terminal(self, key: str) -> Terminal:
        kind, _, number = key.partition("-")
        if kind == "member" and number.isdecimal():
            return self.teams.member(MemberId(int(number))).terminal
        if kind == "command" and number.isdecimal():
            return self.workplaces.commands(MemberId(int(number))).terminal
        if kind == "app" and number.isdecimal():
            return self.apps.terminal(MemberId(int(number)))
        if kind == "session":
            return self.sessions.get(number).shell.terminal
        raise NotFoundError("There is no such terminal.")

    async def stop_processes(self) -> None:
        self._erasing.cancel()
        self._looking_for_sleepers.cancel()
        self._looking_for_ports.cancel()
        self.schedules.close()
        self.alerts.close()
        self.attention.close()
        await self.phone.close()
        await self.board.close()
        await self.jobs.close()
        await self.routes.accounts.close()
        await self.worktrees.close()
        await self.sizes.close()
        await asyncio.gather(self.teams.close(), self.sessions.close(), self.apps.close())
        await self.changes.close()
        self.overview.close()
