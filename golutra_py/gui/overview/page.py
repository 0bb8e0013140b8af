"""Every member of every workspace: what it is doing, since when, its task and its memory."""

import asyncio

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import translate, worded_error
from golutra_py.gui.overview.rows import ROW_ROLE, Row, RowDelegate, memory_label
from golutra_py.gui.state.attention import Target
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.machines import Machines
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import boxed, column, label, plain_tooltip
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.marks import location_label, trouble_label
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Status
from golutra_py.protocol.overview import ListActivities, MemberActivity
from golutra_py.protocol.places import Place

REFRESH_MS = 2000
_FRAME_WIDTH, _FRAME_HEIGHT = 110, 200  # of the title and the buttons, with a margin to the window


class OverviewPage(FormDialog):
    """Asks each machine apart, for as long as it is open, so that a slow one holds up no other."""

    def __init__(self, machines: Machines, parent: QWidget) -> None:
        super().__init__(machines.local, parent, translate("OverviewPage", "All members"))
        self._machines = machines
        self._activities: dict[Mirror, list[MemberActivity]] = {}
        self._readings: dict[Mirror, asyncio.Task[None]] = {}
        self._problems: dict[Mirror, str] = {}
        self.rows: list[Row] = []
        self.totals = label(role="muted")
        self._heading.addWidget(self.totals)
        self.notice = label(role="vacant", wrap=True)
        self.list = QListWidget()
        self.list.setMouseTracking(True)
        set_role(self.list, "bare")
        self.list.setAccessibleName(self.windowTitle())
        self.list.setItemDelegate(RowDelegate(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.itemClicked.connect(self._go_to)
        body = boxed(column(self.notice, self.list), height=min(520, parent.window().height() - _FRAME_HEIGHT))
        self.build(body, width=min(780, parent.window().width() - _FRAME_WIDTH))

        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._read_all)
        self._timer.start()
        self.finished.connect(self._stop_reading)
        machines.changed.connect(self._read_all)
        self._read_all()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.list.hasFocus() and self.rows:
            self._go_to(self.list.currentItem())
        else:
            super().keyPressEvent(event)

    def _stop_reading(self) -> None:
        self._timer.stop()
        self._machines.changed.disconnect(self._read_all)
        for reading in self._readings.values():
            reading.cancel()

    def _read_all(self) -> None:
        for machine in self._machines.by_host.values():
            mirror = machine.mirror
            if mirror.link.state is not LinkState.UP:
                self._activities.pop(mirror, None)
            elif mirror not in self._readings:
                self._readings[mirror] = mirror.spawn(self._read(mirror))
        self._show()

    async def _read(self, mirror: Mirror) -> None:
        try:
            self._activities[mirror] = await mirror.call(ListActivities())
            self._problems.pop(mirror, None)
        except RefusedError as error:
            self._problems[mirror] = ": ".join(filter(None, [mirror.host, worded_error(error)]))
        finally:
            del self._readings[mirror]
        self._show()

    def _list_rows(self) -> list[Row]:
        """Return the members in the rail's order. Those of workspaces that are not in the rail come last."""
        by_place: dict[Place, list[tuple[Mirror, MemberActivity]]] = {
            each.place: [] for each in self._machines.listed()
        }
        for mirror, activities in self._activities.items():
            for activity in activities:
                by_place.setdefault(Place(mirror.host, activity.workspace.path), []).append((mirror, activity))
        largest = max((each.memory or 1 for found in self._activities.values() for each in found), default=1)
        rows = []
        for place, found in by_place.items():
            listed = self._machines.describe(place)
            if found or trouble_label(listed):
                rows.append(Row(listed))
            for mirror, activity in found:
                cli = (mirror if mirror.clis else self._machines.local).cli_title(activity.member.cli)
                rows.append(Row(listed, activity, cli, (activity.memory or 0) / largest))
        return rows

    def _show(self) -> None:
        """Update the rows in place, so that scrolling and the keyboard's place are not disturbed."""
        chosen = self.rows[self.list.currentRow()].key if self.list.currentRow() >= 0 else None
        was_empty, self.rows = not self.rows, self._list_rows()
        while self.list.count() > len(self.rows):
            self.list.takeItem(len(self.rows))
        for number, row in enumerate(self.rows):
            item = self.list.item(number) or QListWidgetItem()
            item.setData(ROW_ROLE, row)
            item.setText(", ".join(row.words()))
            # The keyboard skips the headings, so a screen reader needs the workspace in each row.
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, location_label(row.listed))
            item.setToolTip(plain_tooltip("\n".join(row.words())))
            usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
            item.setFlags(usable if row.activity else Qt.ItemFlag.NoItemFlags)
            if number == self.list.count():
                self.list.addItem(item)
        members = {row.key: number for number, row in enumerate(self.rows) if row.activity}
        current = members.get(chosen or (), min(members.values(), default=-1))
        if current != self.list.currentRow():
            self.list.setCurrentRow(current)
        self.list.doItemsLayout()
        self._show_totals([row.activity for row in self.rows if row.activity])
        if was_empty and self.rows:
            self.list.setFocus()

    def _show_totals(self, activities: list[MemberActivity]) -> None:
        totals = self.tr("Members: {members} · Working: {working} · Memory: {memory}").format(
            members=len(activities),
            working=sum(each.member.status is Status.WORKING for each in activities),
            memory=memory_label(sum(each.memory or 0 for each in activities)) or "0 MB",
        )
        self.totals.setText(totals if activities else "")
        if self._activities:
            self.notice.setText(self.tr("No workspace has a member yet."))
        elif self._readings and not self._problems:
            self.notice.setText(self.tr("Loading…"))
        else:
            self.notice.setText(self.tr("The members could not be read."))
        self.notice.setVisible(not self.rows)
        self.list.setVisible(bool(self.rows))
        self.show_error("\n".join(self._problems.values()))

    def _go_to(self, item: QListWidgetItem | None) -> None:
        row: Row | None = item.data(ROW_ROLE) if item else None
        if row and row.activity:
            self.accept()
            member, place = row.activity.member, row.listed.place
            self._machines.go_to(Target(place.host, member.workspace_id, member_id=member.id))
            if row.listed.workspace is None:  # it was taken off the lists, so its id leads nowhere
                self._machines.open(place)
