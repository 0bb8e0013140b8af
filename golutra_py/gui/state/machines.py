"""Every machine that the window has workspaces on."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from golutra_py.client import far_workspaces
from golutra_py.client.questions import Ask, SshQuestion
from golutra_py.gui.state.attention import Attention, Target
from golutra_py.gui.state.drafts import Drafts
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Workspace
from golutra_py.protocol.overview import Counts
from golutra_py.protocol.places import Place
from golutra_py.protocol.requests import HideWorkspace

LAST_SAVE_S = 2
_LAST_PLACE = "last_workspace"


@dataclass(frozen=True, eq=False)
class Machine:
    """What the window keeps of one machine, on show or not. Ids mean something only within one of these."""

    mirror: Mirror
    attention: Attention
    drafts: Drafts


class Listed(NamedTuple):
    """A workspace as the rail and the lists show it."""

    place: Place
    workspace: Workspace | None  # None until its machine has answered
    counts: Counts | None  # None while they are not known
    state: LinkState  # of the link to its machine

    @property
    def name(self) -> str:
        return self.workspace.name if self.workspace else PurePath(self.place.path).name or self.place.path

    @property
    def is_gone(self) -> bool:
        """Whether its folder is known to be missing."""
        return self.workspace is not None and not self.workspace.exists


class Machines(QObject):
    """Holds a `Machine` for this computer and for each host, and remembers which workspaces the user has there.

    Signals:
        changed: a workspace came or went, or its counts or its link changed, or another one is on show.
        waiting_changed: a member or a task began or ceased to wait for the user.
        news(title, body, Target): something on any machine is worth a notification.
        wanted(Machine, Target or None): the window should show that machine, and then call `show`.
        dropped(Machine): its last workspace was forgotten, and it is being closed.
    """

    changed = Signal()
    waiting_changed = Signal()
    news = Signal(str, str, object)
    wanted = Signal(object, object)
    dropped = Signal(object)

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.ask: Ask | None = None  # puts ssh's questions to the user
        self.by_host: dict[str | None, Machine] = {}
        self._preferences = preferences
        self._far: list[Place] = []
        self.local = self.current = self._wanted = self.mirror(None)

    def mirror(self, host: str | None) -> Mirror:
        """Return the mirror of a host. A new one is not yet connected."""
        if host not in self.by_host:
            mirror = Mirror(host, self._ask_user)
            attention = Attention(mirror)
            self.by_host[host] = Machine(mirror, attention, Drafts(mirror, self._preferences))
            mirror.synced.connect(partial(self._remember, mirror))
            for signal in (mirror.recent_changed, mirror.counts_changed, mirror.link.changed, mirror.opening):
                signal.connect(self.changed)
            attention.changed.connect(self.waiting_changed)
            attention.news.connect(self._pass_on)
        return self.by_host[host].mirror

    @property
    def last_place(self) -> Place | None:
        """The workspace that was on show last."""
        match self._preferences.get(_LAST_PLACE, list[object]()):
            case [str() | None as host, str(path)]:
                return Place(host, path)
        return None

    @property
    def place(self) -> Place | None:
        """The workspace that is on show, or about to be."""
        return self.current.wanted_place or self.current.place

    @property
    def waiting_count(self) -> int:
        """How many entries wait for the user, on the machines that can be reached."""
        return sum(len(each.entries) for each in self.attentions().values())

    def attentions(self) -> dict[Mirror, Attention]:
        """Return who waits, by machine. Those on one that is out of reach cannot be helped, and may have gone on."""
        return {each.mirror: each.attention for each in self.by_host.values() if not each.mirror.link.out_of_reach}

    def connected(self) -> list[Mirror]:
        """Return the machines that can be asked now. A request would start an engine that was stopped."""
        return [each.mirror for each in self.by_host.values() if each.mirror.link.state is LinkState.UP]

    def start(self, place: Place | None, *, quietly: bool) -> None:
        """Open the first workspace, and connect to every remembered host. `quietly` keeps ssh from asking anything."""
        if place and not (place.host or quietly):  # the user has named it, as a command's `--workspace` does
            self.local.link.client.folder = place.path
        if place:
            self.open(place, quietly=quietly)
        if not place or place.host:
            self.local.open(None)
        self.reload()

    def reload(self) -> None:
        """Read the list of far workspaces, which the command line also adds to, and connect to new hosts."""
        try:
            self._far = far_workspaces.far_workspaces()
        except (RefusedError, OSError) as error:
            self.current.report(error)
        for host in {place.host for place in self._far} - self.by_host.keys():
            self.mirror(host).link.connect_quietly()
        self.changed.emit()

    def listed(self) -> list[Listed]:
        """Return the workspaces in an order that stays: this computer's by age, then each host's."""
        local = [Place(None, each.path) for each in sorted(self.local.recent, key=lambda each: each.id)]
        places = dict.fromkeys([*local, *self._far, *filter(None, [self.place])])
        hosts = list(dict.fromkeys([None, *(place.host for place in places)]))
        return [self.describe(place) for place in sorted(places, key=lambda place: hosts.index(place.host))]

    def recent(self) -> list[Listed]:
        """Return this computer's workspaces, the most recently opened first, and then the far ones."""
        places = [*(Place(None, each.path) for each in self.local.recent), *self._far]
        return [self.describe(place) for place in places]

    def describe(self, place: Place) -> Listed:
        mirror = self.mirror(place.host)
        workspace = next((each for each in mirror.recent if each.path == place.path), None)
        counts = mirror.counts.get(workspace.id) if workspace and mirror.link.state is LinkState.UP else None
        return Listed(place, workspace, counts, mirror.link.state)

    def open(self, place: Place, *, quietly: bool = False) -> None:
        mirror = self._wanted = self.mirror(place.host)
        if (mirror.place, mirror.wanted_place, mirror.link.state) != (place, None, LinkState.UP):
            mirror.open(place.path, quietly=quietly)
        self.wanted.emit(self.by_host[place.host], None)

    def go_to(self, target: Target) -> None:
        if machine := self.by_host.get(target.host):  # a notification may outlive its host
            self._wanted = machine.mirror
            self.wanted.emit(machine, target)

    def show(self, mirror: Mirror) -> None:
        self.current = mirror
        self._remember(mirror)
        self.drop_unused()

    def forget(self, place: Place) -> None:
        """Take a workspace off the lists. Its members go on, and opening it again brings it back."""

        async def hide(workspace: Workspace) -> None:
            await self.local.call(HideWorkspace(workspace_id=workspace.id))
            await self.local.load_recent()

        others = [each.place for each in self.listed() if each.place != place and not each.is_gone]
        if others and place == self.place:  # the one on show is always listed
            self.open(others[0], quietly=True)
        if place == self.last_place:
            self._preferences.set(_LAST_PLACE, None)
        if place.host:
            far_workspaces.forget(place)
            self.reload()
            self.drop_unused()
        elif workspace := self.describe(place).workspace:
            self.local.spawn(hide(workspace))

    def drop_unused(self) -> None:
        """Disconnect from the hosts on which the user has no workspace."""
        used = {None, self.current.host, self._wanted.host, *(place.host for place in self._far)}
        for host in self.by_host.keys() - used:
            machine = self.by_host.pop(host)
            self.dropped.emit(machine)
            self.local.spawn(_close(machine))
            self.waiting_changed.emit()

    async def close(self) -> None:
        await asyncio.gather(*map(_close, self.by_host.values()))

    async def _ask_user(self, question: SshQuestion) -> str | None:
        return await self.ask(question) if self.ask else None

    def _remember(self, mirror: Mirror) -> None:
        place = mirror.place
        if place and mirror is self.current:
            self._preferences.set(_LAST_PLACE, [place.host, place.path])
        if place and place.host and mirror is self._wanted and place not in self._far:
            try:
                far_workspaces.remember(place)
            except (RefusedError, OSError) as error:
                mirror.report(error)
            self._far.append(place)
        self.changed.emit()

    def _pass_on(self, title: str, body: str, target: Target) -> None:
        """Add to a notification's title where it is from, unless that is the workspace on show."""
        if target.host not in self.by_host:
            return
        mirror = self.mirror(target.host)
        if not (mirror is self.current and mirror.workspace and mirror.workspace.id == target.workspace_id):
            title = " · ".join(filter(None, [title, mirror.where(target.workspace_id)]))
        self.news.emit(title, body, target)


async def _close(machine: Machine) -> None:
    try:
        with suppress(RefusedError, TimeoutError):
            await asyncio.wait_for(machine.drafts.flush(), LAST_SAVE_S)
    finally:
        machine.drafts.keep_unsaved()
        await machine.mirror.close()
