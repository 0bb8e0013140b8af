"""The workspaces that were opened before."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.state.machines import Listed, Machines
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, boxed, button, clear_layout, column, row
from golutra_py.gui.widgets.marks import location_label
from golutra_py.protocol.places import Place


class RecentList(QWidget):
    def __init__(self, machines: Machines, on_open: Callable[[Listed], None], most: int) -> None:
        super().__init__()
        self._machines = machines
        self._on_open, self._most = on_open, most
        self._shown: list[tuple[Place, bool]] = []
        self._rows = column(spacing=6)
        self.setLayout(self._rows)
        machines.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        recent = self._machines.recent()[: self._most]
        if (shown := [(each.place, each.is_gone) for each in recent]) != self._shown:  # new rows would lose the focus
            self._shown = shown
            clear_layout(self._rows)
            for listed in recent:
                self._rows.addWidget(self._entry(listed))

    def _entry(self, listed: Listed) -> QWidget:
        opener = button("", lambda: self._on_open(listed))
        opener.setAccessibleName(listed.name)
        opener.setFixedHeight(38)
        name, place = ElidedLabel("muted" if listed.is_gone else "field"), ElidedLabel("caption")
        name.set_text(listed.name)
        can_be_located = listed.is_gone and listed.place.host is None
        place.set_text(self.tr("The folder is gone. Locate it…") if can_be_located else location_label(listed))
        opener.setAccessibleDescription(place.text())
        for text in (name, place):
            text.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        opener.setLayout(row(name, STRETCH, place, spacing=16, margins=(14, 0, 14, 0)))
        hider = IconButton("close", self.tr("Take {name} off this list").format(name=listed.name))
        hider.clicked.connect(lambda: self._machines.forget(listed.place))
        return boxed(row(opener, hider, spacing=4))
