"""The bars that ask what the user is yet to decide about the workspace's sandbox."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPushButton, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import printable, sentence_and_detail
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import column, label, plain_tooltip, row
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.requests import Request
from golutra_py.protocol.sandbox import (
    AllowPath,
    AnswerSandboxOffer,
    ConfineChecks,
    DisallowPath,
    WorkspaceSandbox,
)

Answer = Request[WorkspaceSandbox]


class _AnswerButton(QPushButton):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Drop the second click, which would answer the next question unread."""


class QuestionBar(QWidget):
    """A question, with a button for yes and one for no. It is hidden while there is none."""

    def __init__(self, role: str, yes: str, no: str, send: Callable[[Answer], object]) -> None:
        super().__init__()
        self._answers: dict[QPushButton, Answer] = {}
        set_role(self, role)
        self.label = label(wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.label.setMinimumSize(1, 28)
        self.yes_button, self.no_button = _AnswerButton(yes), _AnswerButton(no)
        self.yes_button.clicked.connect(lambda: send(self._answers[self.yes_button]))
        self.no_button.clicked.connect(lambda: send(self._answers[self.no_button]))
        self.setLayout(row(self.label, 4, self.yes_button, self.no_button, margins=(14, 6, 8, 6), grows=self.label))
        self.hide()

    def ask(self, text: str, yes: Answer, no: Answer) -> None:
        self._answers = {self.yes_button: yes, self.no_button: no}
        self.label.setText(text)
        self.label.setToolTip(plain_tooltip(text))
        self.setAccessibleName(text)
        for each in self._answers:
            each.setAccessibleDescription(text)
        self.show()


class SandboxBars(QWidget):
    """Asks about a denied path, about checks where there is no sandbox, and about members that could be confined.

    `in_dialog` leaves out the last, which stops no check.

    Signals: changed; cleared, when the user has given a check all that it waited for.
    """

    changed = Signal()
    cleared = Signal()

    def __init__(self, mirror: Mirror, *, in_dialog: bool = False) -> None:
        super().__init__()
        self._mirror = mirror
        self._in_dialog = in_dialog
        role = "attention" if in_dialog else "banner"
        self.denied = QuestionBar(role, self.tr("Allow"), self.tr("Do not allow"), self._send)
        self.asks = QuestionBar(role, self.tr("Let them run"), self.tr("Only in a sandbox"), self._send)
        self.offered = QuestionBar(role, self.tr("Confine them"), self.tr("Leave them"), self._send)
        self.setLayout(column(self.denied, self.asks, self.offered, spacing=6 if in_dialog else 0))
        mirror.sandbox_changed.connect(self._refresh)
        mirror.team_changed.connect(self._refresh)
        self._refresh()

    @property
    def has_question(self) -> bool:
        return not all(bar.isHidden() for bar in (self.denied, self.asks, self.offered))

    def _refresh(self) -> None:
        if workspace := self._mirror.workspace:
            sandbox = self._mirror.sandbox or WorkspaceSandbox()
            self._show_denied(workspace.id, sandbox)
            self._show_asks(workspace.id, sandbox)
            self._show_offered(workspace.id, sandbox)
        self.changed.emit()

    def _show_denied(self, workspace_id: WorkspaceId, sandbox: WorkspaceSandbox) -> None:
        if not sandbox.denied:
            self.denied.hide()
            return
        first, count = sandbox.denied[0], len(sandbox.denied)
        text = (
            self.tr(
                "The sandbox denied {path}. May this workspace's confined commands and members read it (read only)?"
            )
            if first.read_only
            else self.tr(
                "The sandbox denied {path}. May this workspace's confined commands and members read and write it?"
            )
        ).format(path=printable(first.path))
        if count > 1:
            text += " " + self.tr("(1 of {count})").format(count=count)
        self.denied.ask(
            text,
            AllowPath(workspace_id=workspace_id, path=first.path, read_only=first.read_only),
            DisallowPath(workspace_id=workspace_id, path=first.path),
        )

    def _show_asks(self, workspace_id: WorkspaceId, sandbox: WorkspaceSandbox) -> None:
        if not sandbox.asks:
            self.asks.hide()
            return
        question = self.tr("May this workspace's checks and hooks run agents' code with your own rights?")
        self.asks.ask(
            f"{sentence_and_detail(sandbox.unavailable)[0]} {question}".strip(),
            ConfineChecks(workspace_id=workspace_id, on=False),
            ConfineChecks(workspace_id=workspace_id, on=True),
        )

    def _show_offered(self, workspace_id: WorkspaceId, sandbox: WorkspaceSandbox) -> None:
        names = [member.name for member in self._mirror.members.values() if member.id in sandbox.offered]
        if self._in_dialog or sandbox.unavailable or not names:
            self.offered.hide()
            return
        text = self.tr(
            "These members work unasked with your own rights: {names}. "
            "Confine them in a sandbox, away from your other files and keys?"
        )
        self.offered.ask(
            text.format(names=", ".join(names)),
            AnswerSandboxOffer(workspace_id=workspace_id, confine=True),
            AnswerSandboxOffer(workspace_id=workspace_id, confine=False),
        )

    def _send(self, answer: Answer) -> None:
        async def send() -> None:
            left = await self._mirror.call(answer)
            gave_leave = isinstance(answer, AllowPath) or (isinstance(answer, ConfineChecks) and not answer.on)
            if gave_leave and not (left.denied or left.asks):
                self.cleared.emit()

        self._mirror.spawn(send())
