"""The whole board: its progress, a line to add a task, and the columns."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from golutra_py.gui.appearance.theme import HEADER_HEIGHT, set_role, theme
from golutra_py.gui.board.columns import Columns
from golutra_py.gui.board.new_agents import new_agents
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
        self._offered: dict[str, TaskSpec] = {}  # by label
        self._is_chosen = False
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
        self.member.setFixedWidth(190)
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
        mirror.clis_changed.connect(self._offer_members)
        self.member.activated.connect(self._note_choice)
        self._offer_members()
        self._show_state()

    def take_focus(self) -> None:
        if self.columns.current_id is None:
            self.quick_add.setFocus()
        else:
            self.columns.take_focus()

    def _offer_members(self) -> None:
        agents = [each for each in self._mirror.members.values() if each.is_agent and each.task_id is None]
        offered = {text: TaskSpec(title="", agents=[spec]) for text, spec in new_agents(self._mirror).items()}
        offered |= {
            self.tr("For {name}").format(name=each.name): TaskSpec(title="", member_ids=[each.id]) for each in agents
        }
        offered[self.tr("No member yet")] = TaskSpec(title="")
        if list(offered) != list(self._offered):
            self.member.set_options([(text, text) for text in offered], self.member.value if self._is_chosen else None)
        self._offered = offered

    def _note_choice(self) -> None:
        self._is_chosen = True

    def _show_state(self) -> None:
        tasks = self._tasks
        states = [each.state for each in tasks.by_id.values()]
        done, total = states.count(TaskState.DONE), len(states) - states.count(TaskState.CANCELLED)
        self.progress.set_text(self.tr("{done} of {total} done").format(done=done, total=total) if total else "")
        self._bar.share = done / max(1, total)
        self._bar.setVisible(bool(total))
        self._bar.update()
        if held := sum(each.held and not each.unconfirmed for each in tasks.by_id.values()):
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
            spec = self._offered[self.member.value].model_copy(update={"title": title})
            self._mirror.spawn(self._add(AddTask(workspace_id=workspace.id, spec=spec)))

    async def _add(self, request: AddTask) -> None:
        try:
            await self._mirror.call(request)
        except Exception:
            self.quick_add.setText(self.quick_add.text() or request.spec.title)
            raise
