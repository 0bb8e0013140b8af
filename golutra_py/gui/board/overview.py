"""The whole board: its progress, a line to add a task, and the columns."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from golutra_py.gui.appearance.theme import HEADER_HEIGHT, set_role, theme
from golutra_py.gui.board.columns import Columns
from golutra_py.gui.board.tasks import Tasks
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    boxed,
    button,
    centered,
    column,
    label,
    row,
    smooth_painter,
)
from golutra_py.gui.widgets.fields import Select
from golutra_py.gui.widgets.notice_bar import NoticeBar
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.tasks import MAX_TITLE_CHARS, AddTask, TaskSpec, TaskState


class _ProgressBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.share = 0.0
        self.setFixedSize(96, 6)

    def paintEvent(self, event: QPaintEvent) -> None:
        with smooth_painter(self) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            for color, share in ((theme().colors.selected, 1.0), (theme().colors.success, self.share)):
                painter.setBrush(color)
                painter.drawRoundedRect(QRectF(0, 0, self.width() * share, self.height()), 3, 3)


class BoardOverview(QWidget):
    def __init__(self, mirror: Mirror, tasks: Tasks, actions: Actions) -> None:
        super().__init__()
        self._mirror, self._tasks = mirror, tasks
        self._offered: list[tuple[str, MemberId]] = []
        self._bar = _ProgressBar()
        self.progress = ElidedLabel("muted")
        self.new_button = button(self.tr("New task…"), actions["new_task"].trigger)
        header = QWidget()
        set_role(header, "header")
        header.setFixedHeight(HEADER_HEIGHT)
        title = label(self.tr("Tasks"), "title")
        header.setLayout(row(title, 6, self._bar, self.progress, STRETCH, self.new_button, margins=(16, 0, 12, 0)))
        self.held = NoticeBar("banner")
        self._continue_all = actions["continue_tasks"]
        self.quick_add = QLineEdit(maxLength=MAX_TITLE_CHARS, placeholderText=self.tr("Add a task, and press Enter"))
        self.quick_add.setAccessibleName(self.tr("Title of a new task"))
        self.member = Select()
        self.member.setAccessibleName(self.tr("Who gets the new task"))
        self.member.setFixedWidth(150)
        self.columns = Columns(mirror, tasks)
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.retry_button = button(self.tr("Try again"), tasks.load)
        self._blank = boxed(centered(column(self.message, row(STRETCH, self.retry_button, STRETCH), spacing=12), 380))
        self._pages = QStackedWidget()
        self._pages.addWidget(self._blank)
        self._pages.addWidget(self.columns)
        adding = row(self.quick_add, self.member, spacing=6, margins=(12, 10, 12, 10))
        self.setLayout(column(header, self.held, adding, self._pages, spacing=0, grows=self._pages))

        self.quick_add.returnPressed.connect(self._on_title_entered)
        tasks.changed.connect(self._show_state)
        mirror.team_changed.connect(self._offer_members)
        self._offer_members()
        self._show_state()

    def take_focus(self) -> None:
        if self.columns.current_id is None:
            self.quick_add.setFocus()
        else:
            self.columns.take_focus()

    def _offer_members(self) -> None:
        agents = [each for each in self._mirror.members.values() if each.is_agent]
        offered = [(self.tr("For {name}").format(name=each.name), each.id) for each in agents]
        offered.append((self.tr("No member yet"), MemberId(0)))
        if offered != self._offered:
            chosen = self.member.value if len(self._offered) > 1 else None
            self._offered = offered
            self.member.set_options(offered, chosen)

    def _show_state(self) -> None:
        tasks = self._tasks
        states = [each.state for each in tasks.by_id.values()]
        done, total = states.count(TaskState.DONE), len(states) - states.count(TaskState.CANCELLED)
        self.progress.set_text(self.tr("{done} of {total} done").format(done=done, total=total) if total else "")
        self._bar.share = done / max(1, total)
        self._bar.setVisible(bool(total))
        self._bar.update()
        if held := sum(each.held for each in tasks.by_id.values()):
            text = self.tr("Held tasks: {count}. They wait until you let them go on.").format(count=held)
            self.held.show_notice(text, self.tr("Continue all"), self._continue_all.trigger)
        else:
            self.held.hide()
        empty = self.tr(
            "No tasks yet. A task goes to a member, and is done only when its check has passed and its work is merged."
        )
        self.message.setText(tasks.error or (empty if tasks.loaded else self.tr("Loading…")))
        self.retry_button.setVisible(bool(tasks.error))
        self._pages.setCurrentWidget(self.columns if tasks.loaded and tasks.by_id and not tasks.error else self._blank)

    def _on_title_entered(self) -> None:
        if (title := self.quick_add.text().strip()) and (workspace := self._mirror.workspace):
            self.quick_add.clear()
            spec = TaskSpec(title=title, member_ids=[self.member.value] if self.member.value else [])
            self._mirror.spawn(self._add(AddTask(workspace_id=workspace.id, spec=spec)))

    async def _add(self, request: AddTask) -> None:
        try:
            await self._mirror.call(request)
        except Exception:
            self.quick_add.setText(self.quick_add.text() or request.spec.title)
            raise
