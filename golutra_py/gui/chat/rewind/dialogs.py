"""The dialogs that go back in a conversation. Each first says what that would do."""

import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress

from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from golutra_py.gui.chat.rewind.summary import RewindSummary
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import CheckBox, field
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.hand_overs import BringBack, PlanRewind, Resend
from golutra_py.protocol.models import Message

_WIDTH, _TEXT_HEIGHT = 520, 120
_FRAME_HEIGHT = 380  # of all but the summary, with a margin to the window


class _RewindDialog(FormDialog):
    """Shows the engine's plan for a message, and goes on only with a plan that has no conflicts."""

    def __init__(self, mirror: Mirror, parent: QWidget, message: Message, title: str, intro: str) -> None:
        super().__init__(mirror, parent, title, intro)
        self._message_id = message.id
        self._can_go_on = False
        self._turns = self._turns_now()
        self.summary = RewindSummary(_WIDTH, max(120, parent.height() - _FRAME_HEIGHT))
        self.keep_files = CheckBox(translate("Rewind", "Keep the files as they are"))

    def _build(self, *body: QWidget, action: str, go_back: Callable[[], Awaitable[object]]) -> None:
        async def work() -> None:
            try:
                await go_back()
            except RefusedError:
                with suppress(RefusedError):  # the first refusal is the one to show
                    await self._read_plan()
                raise

        self.build(self.summary, row(self.keep_files, STRETCH), *body, action=action, work=work, width=_WIDTH)
        self.keep_files.hide()
        self.keep_files.toggled.connect(self._plan)
        self._mirror.synced.connect(self._plan)
        self._mirror.team_changed.connect(self._plan_if_stale)
        self._plan()

    def _enable(self) -> None:
        self.action_button.setEnabled(self._can_go_on)

    def _turns_now(self) -> set[int]:
        return {member.id for member in self._mirror.members.values() if member.busy}

    def _plan_if_stale(self) -> None:
        if self._turns != self._turns_now() and self.isVisible() and not self._pending:
            self._plan()

    def _plan(self) -> None:
        self._can_go_on, self._turns = False, self._turns_now()
        self._enable()
        self.run(self._read_plan)

    async def _read_plan(self) -> None:
        keep = self.keep_files.isChecked()
        plan = await self._mirror.call(PlanRewind(message_id=self._message_id, keep_files=keep))
        if keep == self.keep_files.isChecked():
            self.summary.show_plan(plan, keep_files=keep)
            self.keep_files.setVisible(keep or bool(plan.files or plan.conflicts))
            self._can_go_on = keep or not plan.conflicts
            self._enable()


class ResendDialog(_RewindDialog):
    """Sends other words in the place of a message of the user's."""

    def __init__(self, mirror: Mirror, parent: QWidget, message: Message) -> None:
        intro = translate("Rewind", "This message and all that followed are folded away. You can bring them back.")
        super().__init__(mirror, parent, message, translate("Rewind", "Edit and resend"), intro)
        self._key = uuid.uuid4().hex  # so that a second try after a lost answer sends nothing twice
        self.text = QPlainTextEdit(message.text, tabChangesFocus=True)
        self.text.setFixedHeight(_TEXT_HEIGHT)
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        self._build(field(self.tr("Your message"), self.text), action=self.tr("Resend"), go_back=self._resend)
        keys = QKeySequence("Ctrl+Return")
        QShortcut(keys, self).activated.connect(self.action_button.click)
        self.action_button.setToolTip(keys.toString(QKeySequence.SequenceFormat.NativeText))
        self.text.textChanged.connect(self._enable)
        self.text.setFocus()

    def _enable(self) -> None:
        self.action_button.setEnabled(self._can_go_on and bool(self.text.toPlainText().strip()))

    async def _resend(self) -> None:
        text, keep = self.text.toPlainText(), self.keep_files.isChecked()
        await self._mirror.call(Resend(message_id=self._message_id, text=text, keep_files=keep, key=self._key))


class BringBackDialog(_RewindDialog):
    """Brings back the messages under a fold's line."""

    def __init__(self, mirror: Mirror, parent: QWidget, line: Message) -> None:
        intro = translate(
            "Rewind", "They come back with their memory and files. What came in their place is folded away."
        )
        super().__init__(mirror, parent, line, translate("Rewind", "Bring back the folded messages?"), intro)
        self._build(action=self.tr("Bring back"), go_back=self._bring_back)

    async def _bring_back(self) -> None:
        await self._mirror.call(BringBack(message_id=self._message_id, keep_files=self.keep_files.isChecked()))
