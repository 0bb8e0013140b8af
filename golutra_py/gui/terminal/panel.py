"""The terminal panel: which terminals are open, which are on show, and where."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError
from PySide6.QtCore import QByteArray, QSignalBlocker, Signal
from PySide6.QtWidgets import QApplication, QWidget

from golutra_py.client.connection import Client
from golutra_py.gui.appearance.theme import UI_PX, theme
from golutra_py.gui.terminal.detached import DetachedWindow
from golutra_py.gui.terminal.find_bar import FindBar
from golutra_py.gui.terminal.header import LAYOUTS, PanelHeader
from golutra_py.gui.terminal.keyboard import TerminalCommand
from golutra_py.gui.terminal.pane import TerminalPane
from golutra_py.gui.terminal.stage import Stage
from golutra_py.gui.widgets.basics import column

SMALLEST_FONT_PX, LARGEST_FONT_PX = 8, 40


class _SavedTab(BaseModel):
    key: str
    title: str
    window: str | None = None  # the geometry of its own window, if it has one


class _SavedPanel(BaseModel):
    tabs: list[_SavedTab] = []
    layout: str = "single"
    shown: list[str] = []
    current: str | None = None


class TerminalPanel(QWidget):
    """Closing a tab or the panel stops no program. Font sizes are in pixels.

    Signals:
        emptied: nothing is left to show, or the user closed the panel; hide it.
        show_requested: a terminal came back from its own window; show the panel.
        start_requested(key): the user pressed Start in an offline member's terminal.
        leave_requested: move the keyboard focus out of the terminal.
        font_size_changed(pixels): the user zoomed.
        arranged: other terminals may be on show.
    """

    emptied = Signal()
    show_requested = Signal()
    start_requested = Signal(str)
    leave_requested = Signal()
    font_size_changed = Signal(int)
    arranged = Signal()

    def __init__(self, client: Client, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.panes: dict[str, TerminalPane] = {}
        self.windows: dict[str, DetachedWindow] = {}
        self._client = client
        self._recent: list[TerminalPane] = []  # the panes that have a tab, the current one last
        self._layout = "single"
        self._arranging = False
        self._family, self._font_px = theme().mono_family, UI_PX
        self.header = PanelHeader()
        self.stage = Stage()
        self.find_bar = FindBar(self.stage, lambda: self._recent)
        self.setLayout(column(self.header, self.stage, spacing=0))
        self.setAccessibleName(self.tr("Terminals"))

        self.header.tab_chosen.connect(self._on_tab_chosen)
        self.header.tab_closed.connect(self.close_terminal)
        self.header.layout_chosen.connect(self.set_layout)
        self.header.find_button.clicked.connect(self.find_bar.open)
        self.header.detach_button.clicked.connect(self._on_detach_clicked)
        self.header.hide_button.clicked.connect(self.emptied)
        self.find_bar.pane_wanted.connect(self._select)
        self.destroyed.connect(partial(_delete_windows, self.windows))
        self._arrange([])

    @property
    def current(self) -> TerminalPane | None:
        return self._recent[-1] if self._recent else None

    def open_terminal(self, key: str, title: str) -> None:
        """Adds or selects the tab and focuses it, or raises the terminal's own window."""
        if key not in self.panes:
            self._add(key, title)
        self.set_title(key, title)
        if key in self.windows:
            if not self._recent:
                self.emptied.emit()
            self.windows[key].bring_forward()
        else:
            self._select(self.panes[key])
            self.panes[key].setFocus()

    def close_terminal(self, key: str) -> None:
        if (pane := self.panes.pop(key, None)) is None:
            return
        if window := self.windows.pop(key, None):
            window.hide()
            window.deleteLater()
        else:
            self._remove_tab(pane)
        pane.view.disconnect_terminal()
        pane.deleteLater()

    def set_title(self, key: str, title: str) -> None:
        if key in self.panes:
            self.panes[key].set_title(title)
            if key in self.windows:
                self.windows[key].show_title()
            else:
                self.header.set_title(key, title)

    def set_font(self, family: str, size: int) -> None:
        """An empty family is the theme's."""
        self._family, self._font_px = family or theme().mono_family, min(max(size, SMALLEST_FONT_PX), LARGEST_FONT_PX)
        for pane in self.panes.values():
            pane.view.set_terminal_font(self._family, self._font_px)

    def set_layout(self, name: str) -> None:
        self._layout = name
        self._arrange(self.stage.panes)

    def has_terminal_focus(self) -> bool:
        return any(pane.view is QApplication.focusWidget() for pane in self.panes.values())

    def detach(self, key: str) -> None:
        self._move_to_window(key).bring_forward()

    def attach(self, key: str) -> None:
        window, pane = self.windows.pop(key), self.panes[key]
        window.find_bar.dismiss()
        self._add_tab(pane)
        window.hide()
        window.deleteLater()
        self.show_requested.emit()
        self.activateWindow()
        self.open_terminal(key, pane.title)

    def save_state(self) -> dict[str, Any]:
        tabs = [_SavedTab(key=key, title=self.panes[key].title) for key in self.header.tab_keys]
        for key, window in self.windows.items():
            geometry = bytes(window.saveGeometry().data()).hex()
            tabs.append(_SavedTab(key=key, title=window.pane.title, window=geometry))
        shown, current = [pane.key for pane in self.stage.panes], self.current.key if self.current else None
        return _SavedPanel(tabs=tabs, layout=self._layout, shown=shown, current=current).model_dump()

    def restore_state(self, state: Mapping[str, Any]) -> None:
        """Replaces what is open. It takes no focus and emits nothing; a state that cannot be read is an empty one."""
        try:
            saved = _SavedPanel.model_validate(state)
        except ValidationError:
            saved = _SavedPanel()
        with QSignalBlocker(self):
            for key in list(self.panes):
                self.close_terminal(key)
            for tab in {tab.key: tab for tab in saved.tabs}.values():
                self._add(tab.key, tab.title)
                if tab.window is not None:
                    window = self._move_to_window(tab.key)
                    window.restoreGeometry(QByteArray.fromHex(tab.window.encode()))
                    window.show()
        self._layout = saved.layout if saved.layout in LAYOUTS else "single"
        self._recent.sort(key=lambda pane: (pane.key == saved.current, pane.key in saved.shown))
        self._arrange([pane for key in dict.fromkeys(saved.shown) for pane in self._recent if pane.key == key])

    def _add(self, key: str, title: str) -> None:
        pane = self.panes[key] = TerminalPane(self._client, key, title)
        pane.view.set_terminal_font(self._family, self._font_px)
        pane.start_requested.connect(self.start_requested)
        pane.view.commanded.connect(partial(self._on_command, key))
        pane.view.focused.connect(partial(self._on_focused, key))
        pane.view.updated.connect(self.find_bar.on_output)
        self._add_tab(pane)

    def _add_tab(self, pane: TerminalPane) -> None:
        pane.setParent(self.stage)
        pane.hide()
        self._recent.insert(0, pane)
        self.header.add_tab(pane.key, pane.title)

    def _remove_tab(self, pane: TerminalPane) -> None:
        had_focus = pane.view.hasFocus()
        pane.view.set_marks(0, {})
        self._recent.remove(pane)
        self.header.remove_tab(pane.key)
        self._arrange(self.stage.panes)
        self.find_bar.restart()
        if self.current is None:
            self.find_bar.dismiss()
            self.emptied.emit()
        elif had_focus:
            self.current.setFocus()

    def _move_to_window(self, key: str) -> DetachedWindow:
        self._remove_tab(self.panes[key])
        window = self.windows[key] = DetachedWindow(self.panes[key])
        window.return_requested.connect(self.attach)
        window.closed.connect(self.close_terminal)
        return window

    def _select(self, pane: TerminalPane) -> None:
        """A terminal that is not on show takes a free place, or else that of the current one."""
        before, shown = self.current, self.stage.panes
        self._recent.remove(pane)
        self._recent.append(pane)
        if pane not in shown and len(shown) == LAYOUTS[self._layout]:
            shown = [pane if each is before else each for each in shown]
        self._arrange(shown)
        if pane is not before:
            self.find_bar.on_pane_changed()

    def _arrange(self, order: list[TerminalPane]) -> None:
        """Shows the current terminal, then those of `order`, then the most recent, as far as there is room."""
        kept = [pane for pane in order if pane in self._recent]
        wanted = list(dict.fromkeys([*self._recent[-1:], *kept, *reversed(self._recent)]))[: LAYOUTS[self._layout]]
        tabs = [self.panes[key] for key in self.header.tab_keys]
        if len(wanted) != len(kept) or len(order) != len(kept):
            kept = []  # the places change anyway, so they follow the tabs
        shown = [pane for pane in dict.fromkeys([*kept, *tabs]) if pane in wanted]
        self.header.show_state(self.current.key if self.current else None, self._layout)
        for pane in shown:
            pane.set_caption(shown=len(shown) > 1, active=pane is self.current)
        self._arranging = True
        self.stage.arrange(shown)
        self._arranging = False
        self.find_bar.raise_()
        self.arranged.emit()

    def _zoom_to(self, pixels: int) -> None:
        before = self._font_px
        self.set_font(self._family, pixels)
        if self._font_px != before:
            self.font_size_changed.emit(self._font_px)

    def _on_tab_chosen(self, key: str) -> None:
        by_keyboard = self.header.tabs.hasFocus()
        self._select(self.panes[key])
        if not by_keyboard:
            self.panes[key].setFocus()

    def _on_focused(self, key: str) -> None:
        # Hiding a pane passes its focus to a neighbour, which is not the user's choice.
        if not self._arranging and (pane := self.panes.get(key)) in self._recent[:-1]:
            self._select(pane)

    def _on_detach_clicked(self) -> None:
        if self.current:
            self.detach(self.current.key)

    def _on_command(self, key: str, command: TerminalCommand) -> None:
        window, keys = self.windows.get(key), self.header.tab_keys
        match command:
            case TerminalCommand.FIND:
                (window or self).find_bar.open()
            case TerminalCommand.ZOOM_IN | TerminalCommand.ZOOM_OUT:
                self._zoom_to(self._font_px + (1 if command == TerminalCommand.ZOOM_IN else -1))
            case TerminalCommand.ZOOM_RESET:
                self._zoom_to(UI_PX)
            case TerminalCommand.NEXT_TAB | TerminalCommand.PREVIOUS_TAB if not window:
                self._on_tab_chosen(
                    keys[(keys.index(key) + (1 if command == TerminalCommand.NEXT_TAB else -1)) % len(keys)]
                )
            case TerminalCommand.CLOSE_TAB:
                self.close_terminal(key)
            case TerminalCommand.LEAVE if window:
                window.return_button.setFocus()
            case TerminalCommand.LEAVE:
                self.leave_requested.emit()


def _delete_windows(windows: dict[str, DetachedWindow], *_: object) -> None:
    for window in windows.values():
        window.deleteLater()
