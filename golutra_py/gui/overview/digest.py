"""Since you left: what was merged, what failed, what waits and what it cost, on every machine."""

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import duration_label, translate, worded_error
from golutra_py.gui.overview.digest_lines import Digests, Line, LineDelegate, cost_summary, lines_of
from golutra_py.gui.overview.rows import ROW_ROLE
from golutra_py.gui.state.machines import Machines
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import ElidedLabel, boxed, button, column, label, plain_tooltip, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import Select
from golutra_py.protocol.attention import GetDigest, MarkAllRead
from golutra_py.protocol.errors import RefusedError

_HOUR_S = 3600
_FRAME_WIDTH, _FRAME_HEIGHT = 110, 230  # of the title, the period and the buttons, with a margin to the window


class DigestPage(FormDialog):
    """Shows each machine's answer as it comes. `away_s` is how long ago the user's last absence began."""

    def __init__(self, machines: Machines, parent: QWidget, away_s: float | None) -> None:
        super().__init__(machines.local, parent, translate("DigestPage", "Since you left"))
        self._machines = machines
        self._digests: Digests = {}
        self._readings: list[asyncio.Task[None]] = []
        self._problems: dict[str | None, str] = {}
        self.lines: list[Line] = []
        periods: list[tuple[str, object]] = [
            (self.tr("The last hour"), _HOUR_S),
            (self.tr("The last 8 hours"), 8 * _HOUR_S),
            (self.tr("The last 24 hours"), 24 * _HOUR_S),
            (self.tr("The last 7 days"), 7 * 24 * _HOUR_S),
        ]
        if away_s:
            periods.insert(0, (self.tr("Since you left ({time})").format(time=duration_label(away_s)), away_s))
        self.period = Select(periods, away_s or 24 * _HOUR_S)
        self.period.setSizeAdjustPolicy(Select.SizeAdjustPolicy.AdjustToContents)
        self.period.setAccessibleName(self.tr("How far back"))
        self.cost, self.unread = ElidedLabel("muted"), label(role="muted")
        self.notice = label(role="vacant", wrap=True)
        self.list = QListWidget()
        self.list.setMouseTracking(True)
        set_role(self.list, "bare")
        self.list.setAccessibleName(self.windowTitle())
        self.list.setItemDelegate(LineDelegate(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.list.itemClicked.connect(self._go_to)
        self.read_button = button(self.tr("Mark all read"), lambda: self.run(self._mark_read))
        self.build(
            row(self.cost, self.period, grows=self.cost),
            boxed(column(self.notice, self.list), height=min(500, parent.window().height() - _FRAME_HEIGHT)),
            extra=(self.read_button, self.unread),
            width=min(720, parent.window().width() - _FRAME_WIDTH),
        )
        self.period.currentIndexChanged.connect(self._read_all)
        self.finished.connect(self._stop_reading)
        self._read_all()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.list.hasFocus():
            self._go_to(self.list.currentItem())
        else:
            super().keyPressEvent(event)

    def _stop_reading(self) -> None:
        for reading in self._readings:
            reading.cancel()

    def _read_all(self) -> None:
        self._stop_reading()
        connected = self._machines.connected()
        self._digests = {}
        self._problems = {
            host: self.tr("{machine} is not connected, so it is left out.").format(
                machine=host or self.tr("This computer's engine")
            )
            for host, machine in self._machines.by_host.items()
            if machine.mirror not in connected
        }
        self._readings = [mirror.spawn(self._read(mirror)) for mirror in connected]
        self._show()

    async def _read(self, mirror: Mirror) -> None:
        try:
            self._digests[mirror.host] = await mirror.call(GetDigest(seconds=self.period.value))
        except RefusedError as error:
            self._problems[mirror.host] = ": ".join(filter(None, [mirror.host, worded_error(error)]))
        self._show()

    def _show(self) -> None:
        self.lines = lines_of(self._digests)
        self.list.clear()
        for line in self.lines:
            item = QListWidgetItem(", ".join(line.words()), self.list)
            item.setData(ROW_ROLE, line)
            item.setToolTip(plain_tooltip("\n".join(line.words())))
            if not line.link:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
        self.list.setCurrentRow(1)
        if self._digests:
            self.notice.setText(self.tr("Nothing was merged or has failed in this time, and nothing waits."))
        elif len(self._problems) < len(self._machines.by_host):
            self.notice.setText(self.tr("Loading…"))
        else:
            self.notice.setText(self.tr("What has happened could not be read."))
        self.notice.setVisible(not self.lines)
        self.list.setVisible(bool(self.lines))
        self.cost.set_text(cost_summary(self._digests) if self._digests else "")
        self._show_unread()
        self.show_error("\n".join(self._problems.values()))

    def _show_unread(self) -> None:
        count = sum(each.unread for each in self._digests.values())
        self.unread.setText(self.tr("Unread messages: {count}").format(count=count) if self._digests else "")

    async def _mark_read(self) -> None:
        for mirror in self._machines.connected():
            await mirror.call(MarkAllRead())
            if digest := self._digests.get(mirror.host):
                digest.unread = 0
            self._show_unread()

    def _go_to(self, item: QListWidgetItem | None) -> None:
        if item and (link := item.data(ROW_ROLE).link):
            place, target = link
            self.accept()
            self._machines.go_to(target)
            if self._machines.describe(place).workspace is None:  # it was taken off the lists
                self._machines.open(place)
