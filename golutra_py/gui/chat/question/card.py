"""The card above the composer for a member who needs the user."""

from collections.abc import Collection

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QPushButton, QSizePolicy, QWidget
from shiboken6 import isValid

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.chat.question.choices import Choices
from golutra_py.gui.chat.question.sheet import Content, Sheet
from golutra_py.gui.language.wording import sentence_and_detail, translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.links import file_reference, is_web_link
from golutra_py.gui.widgets.avatar import AvatarButton
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, boxed, button, clear_layout, column, label, row
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.models import Member, Question
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import AnswerQuestion

SETTLE_MS = 700  # longer than a double click, and than it takes to notice that something has changed
_HEADING_GAPS = 40  # its margins, and the room between its parts


def reason_for(member: Member) -> str:
    """Return the line that says why the member waits."""
    if (question := member.question) and question.count > 1:
        text = translate("QuestionCard", "Question {number} of {count}")
        return text.format(number=question.number, count=question.count)
    return sentence_and_detail(member.detail)[0]


class QuestionCard(QWidget):
    """Shows what a member asks, and takes the answer.

    It takes no focus, and no click until it has stood still for a moment.
    A bare one has no frame or heading. With no composer beside it, it takes numbers whenever it has the focus.

    Signals:
        terminal_requested(member id), file_requested(FileReference, member id).
        account_requested(member id): it should continue with another account.
        left: the keyboard focus should go back to the composer.
        typed(text): keys reached the card that belong in the composer.
        answered: the engine has taken an answer.
    """

    terminal_requested = Signal(int)
    account_requested = Signal(int)
    file_requested = Signal(object, object)
    left = Signal()
    typed = Signal(str)
    answered = Signal()

    def __init__(self, mirror: Mirror, *, is_bare: bool = False) -> None:
        super().__init__()
        self._mirror = mirror
        self._is_bare = is_bare
        self._member_id: MemberId | None = None
        self._question: Question | None = None
        self._answered = False
        self._takes_numbers = False
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settling.timeout.connect(self._enable)
        self.answers: Choices | None = None
        set_role(self, "" if is_bare else "attention")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.avatar = AvatarButton()
        self.avatar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.avatar.clicked.connect(self._on_terminal_clicked)
        self.title, self.reason = ElidedLabel("field"), label(role="warning", wrap=True)
        self.hint = ElidedLabel("caption")
        self.terminal_button = button(self.tr("Open terminal"), self._on_terminal_clicked)
        self.continue_button = button(self.tr("Continue with…"), self._on_continue_clicked)
        self.sheet = Sheet()
        self.sheet.link_clicked.connect(self._on_link_clicked)
        self._answer_widgets = column(spacing=6)
        words = column(row(self.title, self.hint, STRETCH), self.reason, spacing=1)
        heading = boxed(row(self.avatar, words, self.continue_button, self.terminal_button, spacing=4, grows=words))
        inset = (0, 0, 0, 0) if is_bare else (4, 0, 0, 4)
        self._dialog = boxed(column(self.sheet, self._answer_widgets, spacing=6, margins=inset))
        self.setLayout(column(heading, self._dialog, spacing=6, margins=inset if is_bare else (8, 8, 12, 8)))
        heading.setHidden(is_bare)
        self.hide()
        if isinstance(app := QApplication.instance(), QApplication):
            app.focusChanged.connect(self._on_focus_changed)

    @property
    def choices(self) -> list[QPushButton]:
        """The button of each of the question's choices, in the CLI's order."""
        return self.answers.buttons if self.answers else []

    def show_members(self, members: list[Member], terminals_below: Collection[str] = ()) -> None:
        """Show the first of them, or the one who is on show already. It leaves the room to that member's terminal."""
        if not members:
            self._give_back_focus()
            self._member_id = None
            self.hide()
            return
        member = next((each for each in members if each.id == self._member_id), members[0])
        question = member.question
        reason, detail = reason_for(member), sentence_and_detail(member.detail)[1]
        title = self.tr("{name} needs you").format(name=member.name)
        if len(members) > 1:
            title += " " + self.tr("({count} more waiting)").format(count=len(members) - 1)
        self.title.set_text(title)
        self.reason.setText(reason)
        self.avatar.show_member(member, with_status=False)
        self.continue_button.setVisible(member.at_limit)
        self.setAccessibleName(title)
        self.setAccessibleDescription(reason)
        if (member.id, question) != (self._member_id, self._question):
            if member.id != self._member_id or _without_id(question) != _without_id(self._question):
                self._build(question, detail, goes_on=member.id == self._member_id)
            self._member_id, self._question, self._answered = member.id, question, False
            self.unsettle()
        self._dialog.setVisible(bool(self.choices or self.sheet.source()) and member.terminal not in terminals_below)
        self._fit_hint()
        self.show()

    def set_shortcut(self, keys: str) -> None:
        """Name the keys that lead to the card, if there are any."""
        self.hint.set_text(self.tr("{keys}, then a number").format(keys=keys) if keys else "")

    def focus_choices(self, *, with_numbers: bool) -> None:
        """Put the focus on the text, one Tab from the choices, so that no key that is already on its way answers.

        In a chat, only this leads to the number keys: after a click, a digit may as well be the start of a message.
        """
        (self.sheet if self.sheet.isVisible() else self.terminal_button).setFocus(Qt.FocusReason.TabFocusReason)
        self._takes_numbers = with_numbers and self._dialog.isVisible()

    def unsettle(self) -> None:
        """Take no click for a moment, since the card has changed or moved."""
        self._settling.start()
        self._enable()

    def close_choices(self) -> None:
        """Take no answer until a question is shown again. What was typed stays."""
        self._question = self._question and self._question.model_copy(update={"id": ""})
        self._enable()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Move, QEvent.Type.Resize):
            self._fit_hint()
            self.unsettle()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        text, answers = event.text(), self.answers
        if self._takes_numbers and answers and text.isascii() and text.isdigit():
            if not event.isAutoRepeat():
                answers.press_key(int(text))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self._takes_numbers and answers and answers.submit and not event.isAutoRepeat():
                answers.submit.click()
        elif event.key() == Qt.Key.Key_Escape:
            self.left.emit()
        elif text and text.isprintable():
            self.left.emit()
            self.typed.emit(text)
        else:
            event.ignore()

    def _build(self, question: Question | None, detail: str, *, goes_on: bool) -> None:
        if not (goes_on and question and question.number > 1 and self.sheet.hasFocus()):
            self._give_back_focus()
        if question is None:
            self.sheet.show_content(Content(detail))
        else:
            is_markdown = question.kind.phrase in (Phrase.QUESTION, Phrase.PLAN)
            self.sheet.show_content(Content(question.text, question.diff, is_markdown))
        clear_layout(self._answer_widgets)
        self.answers = answers = Choices(question) if question and question.options else None
        if answers:
            answers.chosen.connect(self._answer)
            for widget in answers.widgets:
                self._answer_widgets.addWidget(widget)
            for before, after in zip([self.sheet, *answers.tab_order], answers.tab_order, strict=False):
                self.setTabOrder(before, after)

    def _fit_hint(self) -> None:
        """Show the keys only where they cut neither the title nor themselves."""
        needed = sum(each.sizeHint().width() for each in (self.title, self.hint, self.terminal_button))
        needed += 0 if self.continue_button.isHidden() else self.continue_button.sizeHint().width()
        fits = needed + self.avatar.width() + _HEADING_GAPS <= self.width()
        self.hint.setVisible(fits and bool(self.choices) and not self._dialog.isHidden())

    def _has_focus(self) -> bool:
        return self.isAncestorOf(QApplication.focusWidget())  # type: ignore[arg-type]  # None is no descendant

    def _give_back_focus(self) -> None:
        if self._has_focus():
            self.left.emit()

    def _on_focus_changed(self) -> None:
        self._takes_numbers = (self._takes_numbers or self._is_bare) and self._has_focus()

    def _enable(self) -> None:
        settled = not self._settling.isActive()
        if not settled and self._has_focus() and isinstance(QApplication.focusWidget(), QPushButton):
            self.left.emit()
        self.terminal_button.setEnabled(settled)
        self.continue_button.setEnabled(settled)
        self.avatar.setEnabled(settled)
        if self.answers:
            self.answers.set_enabled(settled and not self._answered and bool(self._question and self._question.id))

    def _answer(self, choices: list[int], words: str) -> None:
        question = self._question
        if self._member_id is None or question is None or self.sender() is not self.answers:
            return
        if question.number < question.count and self._has_focus():
            self.sheet.setFocus()  # for the next of the questions
        else:
            self._give_back_focus()
        self._answered = True
        self._enable()
        request = AnswerQuestion(
            member_id=self._member_id, question_id=question.id, choice=choices[0], more_choices=choices[1:], words=words
        )
        self._mirror.spawn(self._send(request))

    async def _send(self, request: AnswerQuestion) -> None:
        try:
            await self._mirror.call(request)
        finally:
            self._answered = False
            if isValid(self):  # in a list, it goes with its entry
                self.unsettle()
        if isValid(self):
            self.answered.emit()

    def _on_link_clicked(self, target: str) -> None:
        if reference := file_reference(target):
            self.file_requested.emit(reference, self._member_id)
        elif is_web_link(target):
            self._mirror.open_in_browser(target)

    def _on_continue_clicked(self) -> None:
        if self._member_id is not None:
            self.account_requested.emit(self._member_id)

    def _on_terminal_clicked(self) -> None:
        if self._member_id is not None:
            self.terminal_requested.emit(self._member_id)


def _without_id(question: Question | None) -> Question | None:
    """Return what stays the same when a key in the terminal ends an id. What the user typed or ticked stays with it."""
    return question.model_copy(update={"id": ""}) if question else None
