"""The workspaces of every machine, one above the other."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QRectF, Qt, Signal
from PySide6.QtGui import QFont, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QScrollArea, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role, theme
from golutra_py.gui.rail.tile import RAIL_WIDTH, Tile
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.machines import Listed, Machines
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import STRETCH, boxed, clear_layout, column, plain_tooltip, pop_up, row
from golutra_py.protocol.places import Destination, Place

_OPENING_ACTIONS = ("open_folder", "open_remote")


class Rail(QWidget):
    """Is hidden while there is nothing to switch to. `actions` gives those of the page on show.

    Signals: chosen(Listed).
    """

    chosen = Signal(object)

    def __init__(self, machines: Machines, actions: Callable[[], Actions]) -> None:
        super().__init__()
        self._machines = machines
        self._actions = actions
        self._current: Place | None = None
        self.tiles: dict[Place, Tile] = {}
        self.setAccessibleName(self.tr("Workspaces"))
        self.setFixedWidth(RAIL_WIDTH)
        self._column = column(spacing=0)
        holder = boxed(column(self._column, STRETCH, spacing=0))
        self._scroller = QScrollArea(widgetResizable=True)
        self._scroller.setWidget(holder)
        self._scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # it follows the focus among its tiles
        set_role(self._scroller, "bare")
        for transparent in (holder, self._scroller.viewport()):
            transparent.setAutoFillBackground(False)
        self.add_button = IconButton("plus", self.tr("Add a workspace"), size=32)
        self.add_button.clicked.connect(self._offer_to_open)
        self.overview_button = IconButton("people", self.tr("All members"), size=32)
        self.overview_button.clicked.connect(lambda: actions()["overview"].trigger())
        buttons = (row(STRETCH, each, STRETCH, spacing=0) for each in (self.add_button, self.overview_button))
        self.setLayout(column(self._scroller, *buttons, spacing=4, margins=(0, 2, 1, 9)))
        self.hide()
        machines.changed.connect(self.refresh)

    def refresh(self) -> None:
        listed, current = self._machines.listed(), self._machines.place
        if [each.place for each in listed] != list(self.tiles):
            self._rebuild(listed)
        for number, each in enumerate(listed, 1):
            self.tiles[each.place].show_workspace(each, is_current=each.place == current, keys=self._keys(number))
        self.setVisible(len(listed) > 1)
        if current != self._current and current in self.tiles:
            self._column.activate()
            self._scroller.ensureWidgetVisible(self.tiles[current], 0, 24)
        self._current = current

    def menu(self, listed: Listed) -> QMenu:
        menu = QMenu(self)
        if listed.place.host and listed.state is not LinkState.UP:
            menu.addAction(self.tr("Reconnect"), self._machines.mirror(listed.place.host).link.connect_now)
        menu.addAction(self.tr("Take off this list"), partial(self._machines.forget, listed.place))
        return menu

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), theme().colors.sidebar)
            painter.fillRect(self.width() - 1, 0, 1, self.height(), theme().colors.border)

    def _rebuild(self, listed: list[Listed]) -> None:
        clear_layout(self._column)
        self.tiles, host = {}, None
        for each in listed:
            if each.place.host and each.place.host != host:
                self._column.addWidget(_HostName(host := each.place.host))
            tile = self.tiles[each.place] = Tile(each)
            tile.clicked.connect(partial(self._choose, tile))
            tile.customContextMenuRequested.connect(partial(self._show_menu, tile))
            self._column.addWidget(tile)
        for tile in self.tiles.values():
            QWidget.setTabOrder(self.add_button.previousInFocusChain() or self, tile)

    def _keys(self, number: int) -> str:
        name = f"workspace_number_{number}"
        is_bound = name in self._actions().defaults
        return self._actions()[name].shortcut().toString(QKeySequence.SequenceFormat.NativeText) if is_bound else ""

    def _choose(self, tile: Tile, _: bool = False) -> None:
        self.chosen.emit(tile.listed)

    def _show_menu(self, tile: Tile, position: QPoint) -> None:
        pop_up(self.menu(tile.listed), tile.mapToGlobal(position))

    def _offer_to_open(self) -> None:
        menu = QMenu(self)
        menu.addActions([action for action in self._actions() if action.objectName() in _OPENING_ACTIONS])
        pop_up(menu, self.add_button.mapToGlobal(self.add_button.rect().topRight()))


class _HostName(QWidget):
    """A line, and below it the name of the machine whose workspaces follow."""

    def __init__(self, host: str) -> None:
        super().__init__()
        name = Destination.parse(host).name
        self._name = name if name[-1].isdigit() else name.partition(".")[0]  # an address stays whole
        self.setToolTip(plain_tooltip(host))
        self.setFixedHeight(28)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(16, 6, RAIL_WIDTH - 32, 1, theme().colors.outline)
            painter.setFont(theme().ui_font(10, QFont.Weight.Medium))
            painter.setPen(theme().colors.text_muted)
            name = painter.fontMetrics().elidedText(self._name, Qt.TextElideMode.ElideMiddle, RAIL_WIDTH - 6)
            painter.drawText(QRectF(0, 12, RAIL_WIDTH, 16), Qt.AlignmentFlag.AlignCenter, name)
