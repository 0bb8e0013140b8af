"""The workspaces that were opened before."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, clear_layout, column, row, short_path
from golutra_py.protocol.records import Workspace

Command = Callable[[Workspace], None]


class RecentList(QWidget):
    def __init__(self, mirror: Mirror, on_open: Command, on_hide: Command, most: int | None = None) -> None:
        super().__init__()
        self._mirror = mirror
        self._on_open, self._on_hide, self._most = on_open, on_hide, most
        self._rows = column(spacing=6)
        self.setLayout(self._rows)
        mirror.recent_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        clear_layout(self._rows)
        for workspace in self._mirror.recent[: self._most]:
            self._rows.addWidget(self._entry(workspace))

    def _entry(self, workspace: Workspace) -> QWidget:
        opener = button("", lambda: self._on_open(workspace))
        opener.setAccessibleName(workspace.name)
        opener.setFixedHeight(38)
        name, place = ElidedLabel("field" if workspace.exists else "muted"), ElidedLabel("caption")
        name.set_text(workspace.name)
        place.set_text(short_path(workspace.path) if workspace.exists else self.tr("The folder is gone. Locate it…"))
        opener.setAccessibleDescription(place.text())
        for text in (name, place):
            text.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        opener.setLayout(row(name, STRETCH, place, spacing=16, margins=(14, 0, 14, 0)))
        hider = IconButton("close", self.tr("Take {name} off this list").format(name=workspace.name))
        hider.clicked.connect(lambda: self._on_hide(workspace))
        entry = QWidget()
        entry.setLayout(row(opener, hider, spacing=4))
        return entry
