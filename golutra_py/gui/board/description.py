"""A task's body as Markdown, with the facts about it."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.tasks import numbers_label
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.links import open_web_link
from golutra_py.gui.transcript.markdown import write_markdown
from golutra_py.gui.transcript.text import BODY, SMALL, Span
from golutra_py.gui.widgets.basics import copy_text, smooth_painter
from golutra_py.protocol.tasks import Task

_MARGIN, _WIDEST = 16, 820


class Description(QAbstractScrollArea):
    """The copy key copies the whole body."""

    def __init__(self) -> None:
        super().__init__()
        self._task: Task | None = None
        self.canvas = Canvas(0, 0)
        self.setAccessibleName(self.tr("Description"))
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.verticalScrollBar().setSingleStep(24)
        theme().changed.connect(self._lay_out)

    def show_task(self, task: Task) -> None:
        if task != self._task:
            if self._task and task.id != self._task.id:
                self.verticalScrollBar().setValue(0)
            self._task = task
            self.setAccessibleDescription(task.body)
            self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        top = self.verticalScrollBar().value()
        with smooth_painter(self.viewport()) as painter:
            painter.translate(0, -top)
            self.canvas.paint(painter, top, top + self.height(), {})
            for control in self.canvas.controls_between(top, top + self.height()):
                control.paint(painter, hovered=False, done=False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point = event.position() + QPointF(0, self.verticalScrollBar().value())
        if event.button() != Qt.MouseButton.LeftButton:
            return
        if control := self.canvas.control_at(point):
            control.run()
        elif (text := self.canvas.text_at(point)) and (link := text.paragraph.link_at(point - text.origin)):
            open_web_link(link)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self._task:
            copy_text(self._task.body)
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        if (task := self._task) is None:
            return
        canvas = self.canvas = Canvas(_MARGIN, min(self.viewport().width() - _MARGIN, _WIDEST))
        canvas.y = _MARGIN
        if task.body:
            write_markdown(canvas, task.body)
        else:
            canvas.write(self.tr("This task has no description."), BODY._replace(color="text_muted"))
        canvas.y += 16
        for name, value in self._facts(task):
            if value:
                canvas.write((Span(f"{name}  ", bold=True), Span(value, color="text")), SMALL)
                canvas.y += 2
        self.verticalScrollBar().setRange(0, max(0, int(canvas.y) + _MARGIN - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.viewport().update()

    def _facts(self, task: Task) -> list[tuple[str, str]]:
        return [
            (self.tr("Members"), ", ".join(task.members)),
            (self.tr("Comes after"), numbers_label(task.after)),
            (self.tr("For the branch"), task.target or ""),
            (self.tr("Check"), task.check or self.tr("No check")),
            (self.tr("Merge"), self.tr("As soon as the check passes") if task.merge else self.tr("When you accept it")),
            (self.tr("Added by"), task.creator or ""),
            (self.tr("Part of"), numbers_label([task.parent_id] if task.parent_id else [])),
            (self.tr("Note"), task.note),
        ]
