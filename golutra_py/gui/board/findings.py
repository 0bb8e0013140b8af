"""What the user should know about the attempt on show, and what they can do with it besides accepting it."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.tasks import doubts_about
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, boxed, button, column, label, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import field, scrolling
from golutra_py.protocol.ids import AttemptId
from golutra_py.protocol.merging import MAX_MESSAGE_CHARS, CancelMerge, Flag
from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.protocol.tasks import AnswerTask, Attempt, TakeInEarlierWork, Task

_TALLEST_DOUBTS = 110


class Findings(QWidget):
    """Each of its lines is there only while it applies.

    Signals: accept_requested(member id, commit message), commands_changed.
    """

    accept_requested = Signal(int, str)
    commands_changed = Signal()

    def __init__(self, mirror: Mirror, actions: Actions) -> None:
        super().__init__()
        self._mirror = mirror
        self._shown: tuple[Task, Attempt] | None = None
        self._drafts: dict[AttemptId, str] = {}  # of the answers that the user has begun
        self.doubts = label(wrap=True)
        self.doubts.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._doubts_area = scrolling(column(self.doubts), 0)
        if page := self._doubts_area.widget():
            page.setAutoFillBackground(False)
        self.commands_button = button(self.tr("Set-up command…"), lambda: actions["workspace_commands"].trigger())
        self._doubts_box = boxed(row(self._doubts_area, self.commands_button, margins=(12, 8, 8, 8)))
        self.rivals = ElidedLabel("muted")
        self.earlier = ElidedLabel("muted")
        self.take_in_button = button(self.tr("Take it into the task"), self._take_in, "link")
        self._earlier_line = boxed(row(self.earlier, self.take_in_button, STRETCH, spacing=4))
        self.message = ElidedLabel("muted")
        self.message_button = button(self.tr("Edit and accept…"), self._edit_message, "link")
        self.reply_button = button(self.tr("Ask for a change…"), self._begin_answer, "link")
        self.pr_button = button(self.tr("Open a pull request…"), actions["task_pr"].trigger, "link")
        self.stop_button = button(self.tr("Stop the check"), self._stop_check, "link")
        self.answer = QLineEdit()
        self.answer_button = button(self.tr("Send"), self._send_answer)
        self._answer_line = boxed(row(self.answer, self.answer_button))
        last = row(
            self.message, self.message_button, STRETCH, self.pr_button, self.reply_button, self.stop_button, spacing=4
        )
        lines = column(self.rivals, self._earlier_line, last, spacing=2, margins=(8, 0, 0, 0))
        self.setLayout(column(self._doubts_box, self._answer_line, lines, spacing=6))
        self.answer.textEdited.connect(self._keep_draft)
        self.answer.returnPressed.connect(self._send_answer)

    def show_attempt(self, task: Task, attempt: Attempt | None) -> None:
        self._shown = (task, attempt) if attempt else None
        self.setVisible(attempt is not None)
        if attempt is None:
            return
        self._show_doubts(attempt)
        self._show_answer(attempt)
        verdicts = {
            True: self.tr("It passes the tests that {name} wrote."),
            False: self.tr("It fails the tests that {name} wrote."),
        }
        self.rivals.set_text(" ".join(verdicts[each.passed].format(name=each.member) for each in attempt.rivals_tests))
        self.rivals.setVisible(bool(attempt.rivals_tests))
        earlier = self.tr("What {name} had made before this task is on the branch {branch}.")
        self.earlier.set_text(earlier.format(name=attempt.member, branch=attempt.earlier_branch))
        self._earlier_line.setVisible("take_in" in attempt.actions)
        subject = (attempt.commit_message or "").partition("\n")[0]
        unwritten = self.tr("The commit is named after the task.")
        self.message.set_text(self.tr("Commit message: {subject}").format(subject=subject) if subject else unwritten)
        for each in (self.message, self.message_button):
            each.setVisible("accept" in attempt.actions and bool(attempt.files))
        self.pr_button.setVisible({"pr", "accept"} <= set(attempt.actions) and not task.has_open_pull_request)
        member = self._mirror.members.get(attempt.member_id)
        self.stop_button.setVisible(attempt.is_under_way and member is not None and member.merge_stage == "checking")
        self.commands_changed.emit()

    def commands(self) -> dict[str, Callable[[], object]]:
        """Return what its buttons now offer, by the name of its action."""
        buttons = {
            "task_take_in": self.take_in_button,
            "task_message": self.message_button,
            "task_answer": self.reply_button,
            "task_stop_check": self.stop_button,
        }
        return {name: each.click for name, each in buttons.items() if self._shown and each.isVisibleTo(self)}

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_doubts()

    def _show_doubts(self, attempt: Attempt) -> None:
        self.doubts.setText("\n".join(doubts_about(attempt)))
        self._doubts_box.setVisible(bool(self.doubts.text()))
        set_role(self._doubts_box, "attention" if attempt.actions else "card")
        self.commands_button.setVisible(phrase_of(attempt.reason) is Phrase.CANNOT_CHECK)
        self._fit_doubts()

    def _fit_doubts(self) -> None:
        beside = 0 if self.commands_button.isHidden() else self.commands_button.sizeHint().width() + 8
        self._doubts_area.setFixedHeight(
            min(max(0, self.doubts.heightForWidth(self.width() - beside - 24)), _TALLEST_DOUBTS)
        )

    def _show_answer(self, attempt: Attempt) -> None:
        is_open = attempt.id in self._drafts or Flag(kind="empty") in attempt.flags
        self._answer_line.setVisible("answer" in attempt.actions and is_open)
        self.reply_button.setVisible("answer" in attempt.actions and not is_open)
        self.answer.setPlaceholderText(
            self.tr("Answer {name}, who then goes on with the task").format(name=attempt.member)
        )
        self.answer.setAccessibleName(self.answer.placeholderText())
        if (draft := self._drafts.get(attempt.id, "")) != self.answer.text():
            self.answer.setText(draft)
        self.answer_button.setEnabled(bool(draft.strip()))

    def _keep_draft(self, text: str) -> None:
        if self._shown:
            self._drafts[self._shown[1].id] = text
            self._show_answer(self._shown[1])

    def _begin_answer(self) -> None:
        self._keep_draft("")
        self.answer.setFocus()

    def _send_answer(self) -> None:
        if self._shown and self.answer.text().strip():
            task, attempt = self._shown
            request = AnswerTask(task_id=task.id, member_id=attempt.member_id, text=self._drafts.pop(attempt.id))
            self._show_answer(attempt)
            self._mirror.spawn(self._deliver(request, attempt.id))

    async def _deliver(self, request: AnswerTask, attempt_id: AttemptId) -> None:
        try:
            await self._mirror.call(request)
        except Exception:
            self._drafts.setdefault(attempt_id, request.text)
            if self._shown:
                self._show_answer(self._shown[1])
            raise

    def _take_in(self) -> None:
        if self._shown:
            task, attempt = self._shown
            self._mirror.request(TakeInEarlierWork(task_id=task.id, member_id=attempt.member_id))

    def _stop_check(self) -> None:
        if self._shown:
            self._mirror.request(CancelMerge(member_id=self._shown[1].member_id))

    def _edit_message(self) -> None:
        if self._shown is None:
            return
        task, attempt = self._shown
        box = QPlainTextEdit(attempt.commit_message or task.title, tabChangesFocus=True)
        box.setFixedHeight(140)

        async def accept() -> None:  # the dialog does not stay up for as long as a check may run
            self.accept_requested.emit(attempt.member_id, box.toPlainText().replace("\0", "")[:MAX_MESSAGE_CHARS])

        dialog = FormDialog(
            self._mirror, self.window(), self.tr("Accept the work of {name}").format(name=attempt.member)
        )
        dialog.build(field(self.tr("Commit message"), box), action=self.tr("Accept"), work=accept, width=520)
        dialog.open()
        box.setFocus()
