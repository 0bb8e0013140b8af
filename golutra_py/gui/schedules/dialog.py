"""The dialog that adds a schedule, and shows its first times while the user types."""

import asyncio
import re

from PySide6.QtCore import QLocale, Signal
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import clock_label, time_pattern, translate, worded_error
from golutra_py.gui.schedules.words import day_name, moments_label, timing_label
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import boxed, label, row, show_text
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import Select, field
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.schedules import AddSchedule, PreviewTiming, ScheduleSpec, Timing

_INTERVAL, _CRON = "interval", "cron"  # any other choice of `repeat` is a crontab's days of the week
_TIME = re.compile(r"([0-9]{1,2})(?:[:：.]([0-5][0-9]))?\s*(?:([ap])m)?")


class ScheduleDialog(FormDialog):
    """Adds a schedule. Signals: added(name)."""

    added = Signal(str)

    def __init__(self, mirror: Mirror, parent: QWidget, workspace_id: WorkspaceId) -> None:
        super().__init__(mirror, parent, translate("ScheduleDialog", "New schedule"))
        self._workspace_id = workspace_id
        self._previewing: asyncio.Task[None] | None = None
        self.name = QLineEdit(placeholderText=self.tr("One word, such as triage"))
        chats = sorted(mirror.conversations.values(), key=lambda chat: chat.member_id is None)
        self.to = Select([(chat.name, chat.name) for chat in chats])
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setFixedHeight(72)
        weekly = [(self.tr("Every {day}").format(day=day_name(day)), str(day)) for day in range(1, 8)]
        daily = [(self.tr("Monday to Friday"), "mon-fri"), (self.tr("Every day"), "*")]
        self.repeat = Select([*daily, *weekly, (self.tr("At an interval"), _INTERVAL), (self.tr("By cron"), _CRON)])
        self.repeat.setMaxVisibleItems(self.repeat.count())
        self.time = QLineEdit(clock_label(9))
        self.interval = QLineEdit("2h", maxLength=20)
        self.cron = QLineEdit("0 9 * * mon-fri", maxLength=200)
        self._time_field = field(self.tr("Time"), self.time)
        self._interval_field = field(self.tr("Interval"), self.interval)
        self._cron_field = field(self.tr("Cron expression"), self.cron)
        self.timing = label(role="field", wrap=True)
        self.times = label(role="muted")
        preview = boxed(row(self.timing, self.times, margins=(12, 6, 12, 6), even=True), "card", height=76)
        when = (self._time_field, self._interval_field, self._cron_field)
        self.build(
            row(field(self.tr("Name"), self.name), field(self.tr("Send to"), self.to), even=True),
            field(self.tr("Message"), self.text),
            row(field(self.tr("Repeat"), self.repeat), *when, even=True),
            preview,
            action=self.tr("Add"),
            work=self._add,
            width=460,
        )
        self.repeat.currentIndexChanged.connect(self._on_timing_changed)
        for edit in (self.time, self.interval, self.cron):
            edit.textChanged.connect(self._on_timing_changed)
        self.finished.connect(self._stop_previewing)
        self._on_timing_changed()

    def _timing(self) -> Timing:
        if self.repeat.value == _INTERVAL:
            return Timing(every=self.interval.text().strip())
        if self.repeat.value == _CRON:
            return Timing(cron=self.cron.text().strip())
        if (own := QLocale().toTime(self.time.text().strip(), time_pattern())).isValid():  # as the window writes it
            return Timing(cron=f"{own.minute()} {own.hour()} * * {self.repeat.value}")
        found = _TIME.fullmatch(self.time.text().strip().lower())
        if not found or int(found[1]) > (12 if found[3] else 23):
            raise RefusedError(self.tr("Write the time like {time}.").format(time=clock_label(17, 30)))
        hour = int(found[1]) % 12 + 12 * (found[3] == "p") if found[3] else int(found[1])
        return Timing(cron=f"{int(found[2] or 0)} {hour} * * {self.repeat.value}")

    def _on_timing_changed(self) -> None:
        self._time_field.setVisible(self.repeat.value not in (_INTERVAL, _CRON))
        self._interval_field.setVisible(self.repeat.value == _INTERVAL)
        self._cron_field.setVisible(self.repeat.value == _CRON)
        self._stop_previewing()
        self._previewing = self._mirror.spawn(self._preview())

    def _stop_previewing(self) -> None:
        if self._previewing:
            self._previewing.cancel()

    async def _preview(self) -> None:
        try:
            timing = self._timing()
            times = await self._mirror.call(PreviewTiming(timing=timing))
        except RefusedError as error:
            self._show_preview(worded_error(error).partition("\n")[0], "")
        else:
            self._show_preview(timing_label(timing), moments_label(times))

    def _show_preview(self, timing: str, times: str) -> None:
        self.timing.setText(timing)
        set_role(self.timing, "field" if times else "warning")
        show_text(self.times, times)
        for edit in (self.time, self.interval, self.cron):
            edit.setAccessibleDescription(f"{timing}\n{times}")

    async def _add(self) -> None:
        spec = ScheduleSpec(
            name=self.name.text(), to=self.to.value, text=self.text.toPlainText(), **self._timing().model_dump()
        )
        self.added.emit((await self._mirror.call(AddSchedule(workspace_id=self._workspace_id, spec=spec))).name)
