"""What can be done to a shell session."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import copy_text
from golutra_py.gui.widgets.dialogs import ask_name, confirm
from golutra_py.protocol.models import Member
from golutra_py.protocol.sessions import DestroySession, OpenSession, RenameSession, ShellSession


class SessionCommands(QObject):
    """Opens, renames and ends shell sessions. Signals: terminal_requested(ShellSession)."""

    terminal_requested = Signal(object)

    def __init__(self, mirror: Mirror, window: QWidget) -> None:
        super().__init__(window)
        self._mirror = mirror
        self._window = window

    def create(self, member: Member | None = None) -> None:
        """Open a shell in the member's folder, or else in the workspace's."""

        async def create(folder: str) -> None:
            session = await self._mirror.call(OpenSession(cwd=folder))
            self._mirror.sessions.setdefault(session.id, session)  # its event may still be on the way
            self.terminal_requested.emit(session)

        if self._mirror.workspace:
            self._mirror.spawn(create(member.folder if member else self._mirror.workspace.path))

    def menu(self, session: ShellSession) -> QMenu:
        menu = QMenu(self._window)
        menu.addAction(icon("terminal"), self.tr("Open terminal"), lambda: self.terminal_requested.emit(session))
        menu.addAction(icon("edit"), self.tr("Rename…"), lambda: self.rename(session))
        menu.addAction(icon("copy"), self.tr("Copy the path of its log"), lambda: copy_text(session.log))
        menu.addSeparator()
        menu.addAction(icon("trash"), self.tr("End session…"), lambda: self._destroy(session))
        return menu

    def rename(self, session: ShellSession | None) -> None:
        if session is None:
            self._mirror.failed.emit(self.tr("Open the session's terminal first."))
            return

        async def rename(name: str) -> None:
            await self._mirror.call(RenameSession(session_id=session.id, name=name))

        title = self.tr("Rename {name}").format(name=session.name)
        ask_name(self._mirror, self._window, title, session.name, self.tr("Rename"), rename)

    def _destroy(self, session: ShellSession) -> None:
        confirm(
            self._mirror,
            self._window,
            self.tr("End the session {name}?").format(name=session.name),
            self.tr("Its shell and every program that runs in it are stopped, whoever started them."),
            self.tr("End session"),
            lambda: self._mirror.call(DestroySession(session_id=session.id)),
        )
