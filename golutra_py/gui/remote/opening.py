"""Asks for a host, connects to it, and then asks for a folder there."""

from functools import partial
from pathlib import PurePosixPath

from PySide6.QtWidgets import QWidget

from golutra_py.client.remote.ssh_config import configured_hosts
from golutra_py.gui.language.wording import translate
from golutra_py.gui.remote.connecting import WaitingDialog, connect
from golutra_py.gui.remote.installing import offer_remedy, remedy_for
from golutra_py.gui.remote.ssh_words import has_key_changed, in_brief, show_changed_key
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.machines import Machines
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.choices import Choice, matching
from golutra_py.gui.widgets.path_picker import PathPicker
from golutra_py.gui.widgets.suggestions import Suggestions
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.places import Destination, Place, is_far


class HostDialog(WaitingDialog):
    """Takes a host, or a whole `ssh://` address. A host on which no folder is opened is let go again."""

    def __init__(self, machines: Machines, parent: QWidget) -> None:
        title = translate("HostDialog", "Open on another machine")
        intro = translate("HostDialog", "Your team runs there, and keeps working when this computer sleeps.")
        super().__init__(machines.local, parent, title, intro)
        self._machines = machines
        self._parent = parent
        self._place = Place(None, "")  # its path is empty until the user has named one
        self.suggestions = Suggestions(self.tr("Host"), self.tr("Hosts in your ssh configuration"), height=128)
        self.host = self.suggestions.line
        self.host.setPlaceholderText(self.tr("A host of your ssh configuration, or user@host:port"))
        body = self.host, self.suggestions, self.progress
        self.build(*body, action=self.tr("Connect"), work=self._connect, width=440)
        self.host.textChanged.connect(self._suggest)
        self.accepted.connect(self._go_on)
        self.rejected.connect(machines.drop_unused)
        self._known = list(dict.fromkeys([*filter(None, machines.by_host), *configured_hosts()]))
        self._suggest()

    def _suggest(self) -> None:
        choices = [Choice(host, partial(self._connect_to, host), "terminal") for host in self._known]
        found = matching(choices, self.host.text())
        if not self._known:
            state = self.tr("Your ssh configuration names no host. Any machine that ssh can reach will do.")
        else:
            state = "" if found else self.tr("Your ssh configuration has no such host. It may still work.")
        self.suggestions.show_choices(found, state)

    def _connect_to(self, host: str) -> None:
        if self.action_button.isEnabled():
            self.host.setText(host)
            self.action_button.click()

    async def _connect(self) -> None:
        text = self.host.text().strip()
        if not text:
            raise RefusedError(self.tr("Type a host, or pick one."))
        self._place = Place.parse(text) if is_far(text) else Place(text, "")
        Destination.parse(self._place.host or "")
        self._machines.drop_unused()  # the host of an attempt that failed
        mirror = self._machines.mirror(self._place.host)
        if mirror.link.state is not LinkState.UP:
            self.show_progress(self.tr("Connecting to {host}…").format(host=mirror.host))
            await connect(mirror)
        if has_key_changed(mirror.link.error):
            show_changed_key(mirror, self, self.action_button.click)
        if mirror.link.state is not LinkState.UP and not remedy_for(mirror):
            raise RefusedError(in_brief(mirror.link.error) or mirror.link.problem)

    def _go_on(self) -> None:
        mirror = self._machines.mirror(self._place.host)
        offer_remedy(
            mirror, self._parent, partial(_open_folder, self._machines, mirror, self._parent, self._place.path)
        )


def _open_folder(machines: Machines, mirror: Mirror, parent: QWidget, path: str) -> None:
    """Open the folder, after asking for one if the path is empty."""

    def open_at(chosen: str) -> None:
        machines.open(Place(mirror.host, chosen))

    if mirror.link.state is not LinkState.UP:
        machines.drop_unused()
    elif path:
        open_at(path)
    else:
        picker = PathPicker(mirror, parent, translate("HostDialog", "Open a project folder"), open_at)
        picker.rejected.connect(machines.drop_unused)
        picker.open_at(str(PurePosixPath(mirror.recent[0].path).parent) if mirror.recent else "~")
