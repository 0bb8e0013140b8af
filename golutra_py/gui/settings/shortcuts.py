"""The page on which keys are rebound."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QKeySequenceEdit, QLineEdit, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.state.preferences import Preferences
from golutra_py.gui.terminal.keyboard import TerminalCommand, default_keys, preference_of
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import STRETCH, button, column, label, row
from golutra_py.gui.widgets.fields import scrolling
from golutra_py.protocol.errors import RefusedError


class Binding(NamedTuple):
    title: str
    default: str
    edit: QKeySequenceEdit
    in_terminal: bool


class ShortcutsPage(QWidget):
    def __init__(self, actions: Actions, preferences: Preferences, height: int) -> None:
        super().__init__()
        self._preferences = preferences
        self.bindings: dict[str, Binding] = {}  # by the name of the preference
        self._rows = column(spacing=4, margins=(0, 0, 6, 0))
        self._rows.addWidget(label(self.tr("In the window"), "field"))
        for action in actions:
            name = action.objectName()
            self._add(f"shortcuts/{name}", action.text().removesuffix("…"), actions.defaults[name], in_terminal=False)
        self._rows.addSpacing(10)
        self._rows.addWidget(label(self.tr("In a terminal"), "field"))
        for command, title in self._terminal_titles().items():
            self._add(preference_of(command), title, default_keys(command)[0], in_terminal=True)
        self.reset_button = button(self.tr("Restore the defaults"), self._reset, "link")
        heading = row(label(self.tr("Click a box and press the new keys."), "muted"), STRETCH, self.reset_button)
        self.setLayout(column(heading, scrolling(self._rows, height - 34)))

    def check(self) -> None:
        taken: dict[tuple[bool, str], str] = {}
        for binding in self.bindings.values():
            if (sequence := binding.edit.keySequence()).isEmpty():
                continue
            keys, pressed = sequence.toString(QKeySequence.SequenceFormat.NativeText), sequence[0]  # type: ignore[index]
            held = pressed.keyboardModifiers() & ~Qt.KeyboardModifier.ShiftModifier
            if (
                not held
                and not Qt.Key.Key_PageUp <= pressed.key() <= Qt.Key.Key_F35
                and pressed.key() != Qt.Key.Key_Insert
            ):
                raise RefusedError(self.tr("{keys} is needed for typing. Add Ctrl or Alt.").format(keys=keys))
            if (other := taken.setdefault((binding.in_terminal, keys), binding.title)) != binding.title:
                problem = self.tr("{keys} is given to both “{first}” and “{second}”.")
                raise RefusedError(problem.format(keys=keys, first=other, second=binding.title))

    def save(self) -> None:
        for name, binding in self.bindings.items():
            keys = binding.edit.keySequence()
            self._preferences.set(name, None if keys == QKeySequence(binding.default) else keys.toString())

    def _add(self, name: str, title: str, default: str, *, in_terminal: bool) -> None:
        edit = QKeySequenceEdit(QKeySequence(self._preferences.get(name, default)))
        edit.setMaximumSequenceLength(1)
        edit.setFixedWidth(190)
        for widget in (edit, *edit.findChildren(QLineEdit)):
            widget.setAccessibleName(title)
        self.bindings[name] = Binding(title, default, edit, in_terminal)
        clear = IconButton("close", self.tr("No keys for “{action}”").format(action=title))
        clear.clicked.connect(edit.clear)
        self._rows.addLayout(row(label(title), STRETCH, edit, clear, spacing=4))

    def _reset(self) -> None:
        for binding in self.bindings.values():
            binding.edit.setKeySequence(QKeySequence(binding.default))

    def _terminal_titles(self) -> dict[TerminalCommand, str]:
        return {
            TerminalCommand.LEAVE: self.tr("Leave the terminal"),
            TerminalCommand.COPY: self.tr("Copy"),
            TerminalCommand.PASTE: self.tr("Paste"),
            TerminalCommand.SELECT_ALL: self.tr("Select all"),
            TerminalCommand.FIND: self.tr("Find"),
            TerminalCommand.ZOOM_IN: self.tr("Zoom in"),
            TerminalCommand.ZOOM_OUT: self.tr("Zoom out"),
            TerminalCommand.ZOOM_RESET: self.tr("Reset the zoom"),
            TerminalCommand.LINE_UP: self.tr("Scroll a line up"),
            TerminalCommand.LINE_DOWN: self.tr("Scroll a line down"),
            TerminalCommand.PAGE_UP: self.tr("Scroll a page up"),
            TerminalCommand.PAGE_DOWN: self.tr("Scroll a page down"),
            TerminalCommand.TOP: self.tr("Oldest output"),
            TerminalCommand.BOTTOM: self.tr("Latest output"),
            TerminalCommand.NEXT_TAB: self.tr("Next tab"),
            TerminalCommand.PREVIOUS_TAB: self.tr("Previous tab"),
            TerminalCommand.CLOSE_TAB: self.tr("Close the tab"),
        }
