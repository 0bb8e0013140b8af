"""The card above the composer for a member who needs the user."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QApplication, QPushButton, QSizePolicy, QTextEdit, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, set_role, theme
from golutra_py.gui.language.wording import sentence_and_detail
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.avatar import AvatarButton
from golutra_py.gui.widgets.basics import button, clear_layout, column, label, row
from golutra_py.protocol.records import Member, Question
from golutra_py.protocol.requests import AnswerQuestion

SETTLE_MS = 700  # longer than a double click, and than it takes to notice that something has changed
_PARTS_OF_WINDOW = 4  # the text scrolls once it takes one of them


class ChoiceButton(QPushButton):
    """Its words wrap: what the user agrees to is never cut short."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.setAccessibleName(text)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        set_role(self, "choice")
        self._row = row(label(text, "choice", wrap=True), margins=(10, 5, 10, 5))
        self.setLayout(self._row)

    def sizeHint(self) -> QSize:
        return QSize(100, self._row.heightForWidth(self.width()))


class QuestionCard(QWidget):
    """It takes no focus, and no click until it has stood still for a moment.

    Signals: terminal_requested(member id); left: the keyboard focus should go back to the composer.
    """

    terminal_requested = Signal(int)
    left = Signal()

    def __init__(self, mirror: Mirror) -> None:
        super().__init__()
        self._mirror = mirror
        self._shown: tuple[int, Question | None] | None = None
        self._answered = False
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settling.timeout.connect(self._enable)
        self.choices: list[ChoiceButton] = []
        set_role(self, "attention")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.avatar = AvatarButton()
        self.avatar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.avatar.clicked.connect(self._on_terminal_clicked)
        self.title, self.reason = label(role="field"), label(role="warning", wrap=True)
        self.title.setMinimumWidth(1)
        self.terminal_button = button(self.tr("Open terminal"), self._on_terminal_clicked)
        self.text = QTextEdit(readOnly=True, tabChangesFocus=True)
        set_role(self.text, "well")
        self.text.setAccessibleName(self.tr("What its terminal shows"))
        self.text.setFont(theme().mono_font(CAPTION_PX))
        self.text.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.text.document().setDocumentMargin(8)
        self.text.document().documentLayout().documentSizeChanged.connect(self._fit_text)
        self._choices = column(spacing=4)
        heading = row(self.avatar, column(self.title, self.reason, spacing=1), self.terminal_button, spacing=4)
        heading.setStretch(1, 1)
        self._dialog = QWidget()
        self._dialog.setLayout(column(self.text, self._choices, margins=(4, 0, 0, 4)))
        self.setLayout(column(heading, self._dialog, spacing=6, margins=(8, 8, 12, 8)))
        self.hide()

    def show_members(self, members: list[Member], terminals_below: Collection[str] = ()) -> None:
        """The first of them, or the one who is on show already. It leaves the room to that member's terminal."""
        if not members:
            self._give_back_focus()
            self._shown = None
            self.hide()
            return
        member = next((each for each in members if self._shown and each.id == self._shown[0]), members[0])
        reason, detail = sentence_and_detail(member.detail_code, member.detail)
        title = self.tr("{name} needs you").format(name=member.name)
        if len(members) > 1:
            title += " " + self.tr("({count} more waiting)").format(count=len(members) - 1)
        self.title.setText(title)
        self.reason.setText(reason)
        self.avatar.show_member(member, with_status=False)
        self.setAccessibleName(title)
        self.setAccessibleDescription(reason)
        if (member.id, member.question) != self._shown:
            self._shown = member.id, member.question
            self._show_question(member.question.text if member.question else detail, member.question)
        has_dialog = bool(self.choices) or not self.text.isHidden()
        self._dialog.setVisible(has_dialog and member.terminal not in terminals_below)
        self.show()

    def focus_choices(self) -> None:
        """On the text, one Tab from the choices, so that no key that is already on its way answers."""
        (self.text if self.text.isVisible() else self.terminal_button).setFocus(Qt.FocusReason.TabFocusReason)

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Move, QEvent.Type.Resize):
            self._unsettle()
        return super().event(event)

    def _show_question(self, text: str, question: Question | None) -> None:
        self._give_back_focus()
        self._answered = False
        self.text.setPlainText(text.strip("\n"))
        self.text.setVisible(bool(text.strip()))
        clear_layout(self._choices)
        self.choices = [ChoiceButton(choice) for choice in (question.choices if question else [])]
        for number, choice in enumerate(self.choices):
            choice.clicked.connect(partial(self._answer, self._shown, number))
            self._choices.addWidget(choice)
            self.setTabOrder(self.choices[number - 1] if number else self.text, choice)
        self._unsettle()

    def _fit_text(self) -> None:
        most = self.window().height() // _PARTS_OF_WINDOW
        self.text.setFixedHeight(min(round(self.text.document().size().height()) + 2, most))

    def _give_back_focus(self) -> None:
        if self.isAncestorOf(QApplication.focusWidget()):  # type: ignore[arg-type]  # None is no descendant
            self.left.emit()

    def _unsettle(self) -> None:
        self._settling.start()
        self._enable()

    def _enable(self) -> None:
        settled, question = not self._settling.isActive(), self._shown[1] if self._shown else None
        if not settled and any(each.hasFocus() for each in (*self.choices, self.terminal_button)):
            self.left.emit()
        self.terminal_button.setEnabled(settled)
        self.avatar.setEnabled(settled)
        for choice in self.choices:
            choice.setEnabled(settled and not self._answered and bool(question and question.id))

    def _answer(self, meant: object, choice: int, *_: object) -> None:
        if self._shown and self._shown == meant and (question := self._shown[1]):
            self._give_back_focus()
            self._answered = True
            self._enable()
            request = AnswerQuestion(member_id=self._shown[0], question_id=question.id, choice=choice)
            self._mirror.spawn(self._send(request))

    async def _send(self, request: AnswerQuestion) -> None:
        try:
            await self._mirror.call(request)
        finally:
            self._answered = False
            self._unsettle()

    def _on_terminal_clicked(self) -> None:
        if self._shown:
            self.terminal_requested.emit(self._shown[0])
