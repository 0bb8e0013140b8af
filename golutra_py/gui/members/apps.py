"""Running a member's app, and opening what it serves."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from golutra_py.gui.appearance.icons import IconButton, icon
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import button, clear_layout, pop_up, row
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import GetWorkspaceCommands
from golutra_py.protocol.models import Member, Port
from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.protocol.running import AwaitApp, RunApp, StopApp

_SHOWN_PORTS = 2


class AppCommands(QObject):
    """Starts and stops members' apps. Signals: terminal_requested(member id)."""

    terminal_requested = Signal(int)

    def __init__(self, mirror: Mirror, window: QWidget) -> None:
        super().__init__(window)
        self._mirror = mirror
        self._window = window

    def toggle(self, member: Member, *, shows_terminal: bool = True) -> None:
        if member.app_runs:
            self._mirror.request(StopApp(member_id=member.id))
        else:
            self._mirror.spawn(self._run(member, shows_terminal, may_ask=True))

    def toggle_label(self, member: Member) -> str:
        return self.tr("Stop the app") if member.app_runs else self.tr("Run the app")

    def fill_menu(self, menu: QMenu, member: Member) -> None:
        menu.addAction(
            icon("stop" if member.app_runs else "play"), self.toggle_label(member), lambda: self.toggle(member)
        )
        if member.app_runs:
            menu.addAction(icon("terminal"), self.tr("Show the app's output"), lambda: self.watch(member))

    def watch(self, member: Member) -> None:
        self.terminal_requested.emit(member.id)

    async def _run(self, member: Member, shows_terminal: bool, *, may_ask: bool) -> None:
        if not (await self._mirror.call(GetWorkspaceCommands(workspace_id=member.workspace_id))).run:
            if may_ask:
                self._ask_for_command(member, shows_terminal)
            return
        await self._mirror.call(RunApp(member_id=member.id))
        if shows_terminal:
            self.watch(member)
            return
        try:
            await self._mirror.call(AwaitApp(member_id=member.id))
        except RefusedError as error:
            if phrase_of(error.code) is Phrase.APP_ENDED:
                text = self.tr("The app of {name} has ended.").format(name=member.name)
                self._mirror.advised.emit(text, self.tr("Show output"), partial(self.watch, member))

    def _ask_for_command(self, member: Member, shows_terminal: bool) -> None:
        from golutra_py.gui.merging.workspace_commands import WorkspaceCommandsDialog

        dialog = WorkspaceCommandsDialog(self._mirror, self._window, member.workspace_id, for_running=True)
        dialog.accepted.connect(lambda: self._mirror.spawn(self._run(member, shows_terminal, may_ask=False)))
        dialog.open()


class AppButtons(QWidget):
    """Has a button for each port on which a member listens, and one that runs or stops its app."""

    def __init__(self, mirror: Mirror, apps: AppCommands, *, shows_terminal: bool) -> None:
        super().__init__()
        self._mirror = mirror
        self._member: Member | None = None
        self._shown_ports: list[Port] = []
        self._ports = row(spacing=0)
        self.run_button, self.stop_button = (
            IconButton("play", self.tr("Run the app")),
            IconButton("stop", self.tr("Stop the app")),
        )
        for each in (self.run_button, self.stop_button):
            each.clicked.connect(lambda: self._member and apps.toggle(self._member, shows_terminal=shows_terminal))
        self.setLayout(row(self._ports, self.run_button, self.stop_button, spacing=2))
        self.hide()

    def show_member(self, member: Member | None) -> None:
        self._member = member
        self.setVisible(member is not None)
        self.run_button.setVisible(bool(member and not member.app_runs))
        self.stop_button.setVisible(bool(member and member.app_runs))
        if (ports := member.ports if member else []) != self._shown_ports:
            self._shown_ports = ports
            clear_layout(self._ports)
            for port in ports[:_SHOWN_PORTS]:
                link = button(f":{port.port}", partial(self._open, port), "link")
                link.setToolTip(self.tr("Open {address} in the browser").format(address=port.url))
                link.setAccessibleName(link.toolTip())
                self._ports.addWidget(link)
            if more := ports[_SHOWN_PORTS:]:
                self._ports.addWidget(button(f"+{len(more)}", self._offer_all, "link"))

    def _offer_all(self) -> None:
        menu = QMenu(self)
        for port in self._shown_ports:
            menu.addAction(port.url, partial(self._open, port))
        pop_up(menu, self.mapToGlobal(self.rect().bottomLeft()))

    def _open(self, port: Port) -> None:
        self._mirror.open_in_browser(port.url, self._member)
