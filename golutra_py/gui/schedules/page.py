"""The schedules page: each one's timing, next times and history, and what can be done with it."""

from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QPlainTextEdit, QTreeWidget, QTreeWidgetItem, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role, theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.schedules.dialog import ScheduleDialog
from golutra_py.gui.schedules.words import moment_label, moments_label, outcome_label, timing_label
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, column, label, plain_tooltip, row
from golutra_py.gui.widgets.dialogs import confirm
from golutra_py.gui.widgets.list_page import ListPage
from golutra_py.protocol.events import Event, SchedulesChanged
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.schedules import ControlSchedule, ListSchedules, Schedule, ScheduleRun

Action = Literal["run", "pause", "resume", "remove"]


class SchedulesPage(ListPage):
    def __init__(self, mirror: Mirror, parent: QWidget, workspace_id: WorkspaceId) -> None:
        intro = translate(
            "SchedulesPage", "A schedule sends a message of yours at set times, with the window closed too."
        )
        super().__init__(mirror, parent, translate("SchedulesPage", "Schedules"), intro)
        self._workspace_id = workspace_id
        self._schedules: dict[str, Schedule] = {}
        self.name = ElidedLabel("title")
        run = button(self.tr("Run now"), lambda: self._control("run"))
        self.pause = button("", lambda: self._control("resume" if self._schedules[self.chosen].paused else "pause"))
        remove = IconButton("trash", self.tr("Remove…"))
        remove.clicked.connect(self._remove)
        self.timing = ElidedLabel()
        self.text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName(self.tr("Message"))
        self.text.setFixedHeight(58)
        self.times = label()
        next_label = label(self.tr("Next"), "muted")
        for each in (next_label, self.times):
            each.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.history = _History()
        head = row(self.name, STRETCH, run, self.pause, remove, spacing=6)
        detail = column(
            head,
            self.timing,
            self.text,
            row(next_label, self.times, STRETCH, spacing=12),
            self.history,
            grows=self.history,
        )
        self.build_page(detail, button(self.tr("New schedule…"), self._add, "primary"))
        mirror.heard.connect(self._on_event)

    async def load(self, choose: str = "") -> None:
        found = await self._mirror.call(ListSchedules(workspace_id=self._workspace_id))
        self._schedules = {schedule.name: schedule for schedule in found}
        captions = {one.name: moment_label(one.next_at) if one.next_at else self.tr("Paused") for one in found}
        empty = self.tr("No schedules yet. One could have a member look at the new issues every morning.")
        self.show_entries(captions, empty, choose)

    def show_chosen(self) -> None:
        if schedule := self._schedules.get(self.chosen):
            self.name.set_text(schedule.name)
            self.pause.setText(self.tr("Resume") if schedule.paused else self.tr("Pause"))
            self.timing.set_text(self.tr("{timing}, to {to}").format(timing=timing_label(schedule), to=schedule.to))
            if self.text.toPlainText() != schedule.text:
                self.text.setPlainText(schedule.text)
            self.times.setText(moments_label(schedule.next_times) or self.tr("Not until it is resumed"))
            self.history.show_runs(schedule.runs)

    def _on_event(self, event: Event) -> None:
        if isinstance(event, SchedulesChanged) and event.workspace_id == self._workspace_id:
            self.reload()

    def _request(self, action: Action) -> ControlSchedule:
        return ControlSchedule(workspace_id=self._workspace_id, name=self.chosen, action=action)

    def _control(self, action: Action) -> None:
        request = self._request(action)
        self.run(lambda: self._mirror.call(request))

    def _add(self) -> None:
        dialog = ScheduleDialog(self._mirror, self, self._workspace_id)
        dialog.added.connect(lambda name: self.run(lambda: self.load(choose=name)))
        dialog.open()

    def _remove(self) -> None:
        request = self._request("remove")
        question = self.tr("Remove the schedule {name}?").format(name=request.name)
        consequence = self.tr("Its history goes with it. The messages that it has sent stay in the chat.")
        confirm(self._mirror, self, question, consequence, self.tr("Remove"), lambda: self._mirror.call(request))


class _History(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setAllColumnsShowFocus(True)
        set_role(self, "figures")
        self.setAccessibleName(self.tr("History"))
        self.setHeaderLabels([self.tr("History"), ""])
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setSectionsMovable(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)

    def show_runs(self, runs: list[ScheduleRun]) -> None:
        self.clear()
        for run in runs:
            item = QTreeWidgetItem(self, [moment_label(run.at), outcome_label(run)])
            item.setToolTip(1, plain_tooltip(item.text(1)))
            colors = theme().colors
            item.setForeground(
                1, {"sent": colors.text_muted, "skipped": colors.warning}.get(run.outcome, colors.danger)
            )
        if not runs:
            QTreeWidgetItem(self, [self.tr("It has not run yet.")]).setForeground(0, theme().colors.text_muted)
