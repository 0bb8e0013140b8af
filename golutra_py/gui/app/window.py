"""The main window: the rail of workspaces, and beside it the page of one machine."""

import asyncio
import sys
from functools import partial
from typing import cast

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow

from golutra_py.gui.app.menus import fill_menu_bar
from golutra_py.gui.app.page import MachinePage
from golutra_py.gui.app.tray import Tray
from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.catalogues import use_language
from golutra_py.gui.rail.rail import Rail
from golutra_py.gui.remote.questions import ask
from golutra_py.gui.state.absence import Absence
from golutra_py.gui.state.attention import Target
from golutra_py.gui.state.machines import Machine, Machines
from golutra_py.gui.state.preferences import Preferences
from golutra_py.gui.state.settings import EngineSettings, preferred_language
from golutra_py.gui.widgets.basics import boxed, row
from golutra_py.gui.widgets.enter_key import EnterKey
from golutra_py.protocol.places import Place


class Window(QMainWindow):
    """Shows the page of the machine that is wanted. Without a `place`, it opens the workspace that was on show last.

    It connects to the engines once it has been painted. After `closed`, await `shut_down`.
    """

    closed = Signal()
    _first_painted = Signal()

    def __init__(self, place: Place | None) -> None:
        super().__init__()
        self._painted = False
        self._has_started = False
        self._quitting = False
        self.wants_reopening = False
        self.preferences = preferences = Preferences()
        self._language, mode = preferred_language(preferences), preferences.get("theme", "system")
        use_language(self._language)
        fonts = preferences.get("ui_font", ""), preferences.get("mono_font", "")
        theme().set_fonts(*fonts, chinese=self._language == "zh_CN")
        theme().set_mode("dark" if mode == "dark" else "light" if mode == "light" else "system")

        self.machines = machines = Machines(preferences)
        machines.ask = partial(ask, machines.local, self)
        self._was_asked_for, self._first_place = place is not None, place or machines.last_place
        self._wanted: tuple[Machine, Target | None] | None = None
        self._local_settings = EngineSettings(machines.local, preferences, self._language)
        self._pages: dict[Machine, MachinePage] = {}
        self.rail = Rail(machines, lambda: self.page.commands)
        self._columns = row(self.rail, spacing=0)
        self.page = self._page_of(machines.by_host[None])
        self.tray = Tray(machines, self.page.commands, preferences, self)
        self._absence = Absence(machines, preferences, self)
        EnterKey(self)
        self._build_layout()
        self._join_signals()
        self._bring_out(self.page)
        if self._first_place:
            self.page.show_opening(self._first_place)

    def summon(self, place: Place | None) -> None:
        """Come forward for a second launch, and open its workspace."""
        self.bring_forward()
        if place:
            self._was_asked_for, self._first_place = True, place
            self.machines.open(place)

    def bring_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def quit(self) -> None:
        if not self._quitting:
            self._quitting = True
            self._absence.stop()
            self._save_layout()
            if self.tray.icon:
                self.tray.icon.hide()
            self.hide()
            self.closed.emit()

    def reopen(self) -> None:
        """Have a new window take this one's place, for a new language or font."""
        self.wants_reopening = True
        QTimer.singleShot(0, self, self.quit)

    async def shut_down(self) -> None:
        await asyncio.gather(*(page.shut_down() for page in self._pages.values()))
        await self.machines.close()
        self.preferences.flush()

    def report(self, error: BaseException) -> None:
        """Show an error that nothing caught."""
        self.page.mirror.report(error)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._painted:
            self._painted = True
            self._first_painted.emit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if (
            event.type() == QEvent.Type.ActivationChange
            and self.isActiveWindow()
            and self._has_started
            and not self._quitting
        ):
            self.machines.reload()  # the user may be back from the command line

    def closeEvent(self, event: QCloseEvent) -> None:
        logging_out = cast(QApplication, QApplication.instance()).isSavingSession()
        if event.spontaneous() and self.page.leaving.must_tell and not logging_out:
            event.ignore()
            self.page.leaving.close()
        elif self.tray.icon:
            self._save_layout()
        else:
            self.quit()

    def _save_layout(self) -> None:
        self.preferences.set("geometry", bytes(self.saveGeometry().data()).hex())
        for page in self._pages.values():
            page.work_area.save()

    def _build_layout(self) -> None:
        content = boxed(self._columns)
        self.setCentralWidget(content)
        self.setWindowTitle("golutra-py")
        self.setWindowIcon(icon("app", size=64))
        self.setMinimumSize(760, 520)
        self.resize(self.screen().availableSize().boundedTo(QSize(1360, 860)))
        self.restoreGeometry(QByteArray.fromHex(self.preferences.get("geometry", "").encode()))

    def _join_signals(self) -> None:
        self.machines.wanted.connect(self._on_wanted)
        self.machines.dropped.connect(self._on_dropped)
        self.machines.changed.connect(self._show_title)
        self.rail.chosen.connect(lambda listed: self.page.workspaces.open(listed))
        self.tray.window_requested.connect(self.bring_forward)
        self.tray.notification_clicked.connect(self.bring_forward)
        self.tray.notification_clicked.connect(self.machines.go_to)
        self._absence.missed_something.connect(lambda: self.page.banners.offer_digest())
        self._local_settings.language_changed.connect(self.reopen)
        self._first_painted.connect(self._connect, Qt.ConnectionType.QueuedConnection)
        if sys.platform == "darwin":
            cast(QApplication, QApplication.instance()).applicationStateChanged.connect(self._on_dock_clicked)

    def _connect(self) -> None:
        self.machines.start(self._first_place, quietly=not self._was_asked_for)
        self.tray.start()
        self._absence.start()
        self._has_started = True

    def _page_of(self, machine: Machine) -> MachinePage:
        if machine not in self._pages:
            settings = self._local_settings
            if machine.mirror.host:
                settings = EngineSettings(machine.mirror, self.preferences, self._language, local=settings)
            page = self._pages[machine] = MachinePage(self, self.machines, machine, settings, self.preferences)
            page.leaving.close_requested.connect(self.close)
            page.leaving.quit_requested.connect(self.quit)
            page.waiting_requested.connect(self._show_waiting)
            page.fonts_changed.connect(self.reopen)
            self._columns.addWidget(page, 1)
        return self._pages[machine]

    def _on_wanted(self, machine: Machine, target: Target | None) -> None:
        self._page_of(machine)  # at once, so that it hears the machine's first answers
        self._wanted = machine, target
        self._show_wanted()

    def _show_wanted(self) -> None:
        if self._wanted is None:
            return
        machine, target = self._wanted
        page, dialog = self._pages[machine], QApplication.activeModalWidget()
        if page is not self.page and isinstance(dialog, QDialog) and dialog in self.page.findChildren(QDialog):
            # It would seem to be about the other machine.
            dialog.finished.connect(self._show_wanted, Qt.ConnectionType.QueuedConnection)
            return
        self._wanted = None
        if target:
            page.go_to(target)  # before the page is shown, which would mark its last conversation as read
        if page is not self.page:
            self.page.finding.dismiss()
            self.page.put_away()
            self._bring_out(page)

    def _bring_out(self, page: MachinePage) -> None:
        self.page = page
        page.bring_out()
        self.machines.show(page.mirror)
        if sys.platform == "darwin":
            self.menuBar().clear()
            fill_menu_bar(self.menuBar(), page.commands)

    def _on_dropped(self, machine: Machine) -> None:
        if page := self._pages.pop(machine, None):
            page.work_area.close_terminals()
            machine.mirror.closed.connect(page.deleteLater)

    def _on_dock_clicked(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive and self.isHidden() and not self._quitting:
            self.bring_forward()

    def _show_title(self) -> None:
        mirror = self.page.mirror
        where = mirror.where(mirror.workspace.id) if mirror.workspace else mirror.host
        self.setWindowTitle(f"{where} – golutra-py" if where else "golutra-py")

    def _show_waiting(self) -> None:
        from golutra_py.gui.overview.needs_you import NeedsYouPage

        self.bring_forward()
        if not any(each.isVisible() for each in self.findChildren(NeedsYouPage)):  # the tray's menu still works
            NeedsYouPage(self.machines, self.page).open()
