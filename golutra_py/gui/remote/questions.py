"""Puts ssh's questions to the user. An answer goes to ssh and is kept nowhere."""

import asyncio

import shiboken6
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from golutra_py.client.questions import SshQuestion
from golutra_py.gui.language.wording import translate
from golutra_py.gui.remote.ssh_words import words_box
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.dialogs import FormDialog

_MOST_CHARACTERS = 4000


async def ask(mirror: Mirror, window: QWidget, question: SshQuestion) -> str | None:
    """Return the answer, or None if the user gives up. The dialog also closes when ssh stops waiting."""
    dialog = QuestionDialog(mirror, QApplication.activeModalWidget() or window, question)
    dialog.open()
    try:
        return await dialog.answer
    finally:
        if shiboken6.isValid(dialog) and dialog.isVisible():
            dialog.reject()


class QuestionDialog(FormDialog):
    """The title is ours and names the host, since a server can make ssh ask anything."""

    def __init__(self, mirror: Mirror, parent: QWidget, question: SshQuestion) -> None:
        if question.kind == "confirm":
            title = translate("QuestionDialog", "Connect to {host}?")
            intro = translate("QuestionDialog", "Go on only if what ssh shows is what you expect of that machine.")
        else:
            title, intro = translate("QuestionDialog", "Sign in to {host}"), ""
            if question.kind == "secret":
                intro = translate("QuestionDialog", "Your answer goes to ssh, and is not stored.")
        super().__init__(mirror, parent, title.format(host=question.host), intro)
        self.answer: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        self.words = words_box(question.text[-_MOST_CHARACTERS:])
        self.secret: QLineEdit | None = None
        if question.kind == "secret":
            self.secret = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
            self.secret.setAccessibleName(self.words.toPlainText())
            self.build(self.words, self.secret, action=self.tr("Sign in"), work=self._give_answer, width=420)
            self.secret.setFocus()
        elif question.kind == "confirm":  # with no default button, so that a stray Enter trusts no key
            self.build(self.words, action=self.tr("Yes, connect"), work=self._give_answer, role="", width=540)
        else:
            self.build(self.words, width=420)
            self.cancel_button.setText(self.tr("Cancel"))
        self.rejected.connect(lambda: self._settle(None))

    async def _give_answer(self) -> None:
        self._settle(self.secret.text() if self.secret else "yes")

    def _settle(self, answer: str | None) -> None:
        if not self.answer.done():
            self.answer.set_result(answer)
