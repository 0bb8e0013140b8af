"""A task's body as Markdown, with the facts about it."""

from golutra_py.gui.board.reading import Reading
from golutra_py.gui.language.tasks import numbers_label
from golutra_py.gui.language.wording import translate
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.text import BODY, SMALL, Span
from golutra_py.protocol.tasks import Task


class Description(Reading):
    """Shows a task's description and settings."""

    def __init__(self) -> None:
        super().__init__(translate("Description", "Description"), margin=16)
        self._task: Task | None = None

    def show_task(self, task: Task) -> None:
        if task != self._task:
            self._task = task
            self.show_source(task.body)

    def _write(self, canvas: Canvas) -> None:
        if (task := self._task) is None:
            return
        if task.body:
            super()._write(canvas)
        else:
            canvas.write(self.tr("This task has no description."), BODY._replace(color="text_muted"))
        canvas.y += 16
        for name, value in self._facts(task):
            if value:
                canvas.write((Span(f"{name}  ", bold=True), Span(value, color="text")), SMALL)
                canvas.y += 2

    def _facts(self, task: Task) -> list[tuple[str, str]]:
        merge = self.tr("As soon as the check passes") if task.merge else self.tr("When you accept it")
        return [
            (self.tr("Members"), ", ".join(task.members)),
            (self.tr("Comes after"), numbers_label(task.after)),
            (self.tr("For the branch"), task.target or ""),
            (self.tr("Check"), task.check or self.tr("No check")),
            (self.tr("Merge"), self.tr("By a pull request") if task.accept_pushes else merge),
            (self.tr("Made from"), (task.source and task.source.url) or ""),
            (self.tr("Added by"), task.creator or ""),
            (self.tr("Part of"), numbers_label([task.parent_id] if task.parent_id else [])),
            (self.tr("Note"), task.note),
        ]
