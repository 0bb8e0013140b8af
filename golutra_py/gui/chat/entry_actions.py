"""The buttons for what the engine allows on an entry of the attention list."""

from functools import partial
from typing import Literal

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from golutra_py.gui.chat.question.card import SETTLE_MS
from golutra_py.gui.language.budgets import is_about_a_budget
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import button, row
from golutra_py.protocol.attention import ActOnAttention, AttentionEntry, DirectAction

ButtonAction = DirectAction | Literal["continue_with"]
WAYS_ON: tuple[ButtonAction, ...] = ("resume_at_reset", "continue_with", "send", "retry")


def _send_label(entry: AttentionEntry) -> str:
    """Return the words that the same button has under the message."""
    if is_about_a_budget(entry.text):
        return translate("Delivery", "Allow as much again")
    waits = entry.member.waits if entry.member else None
    is_members_own = waits and waits.delivery_id == entry.delivery_id  # and not a paused chain's
    return translate("Delivery", "Retry") if is_members_own else translate("Delivery", "Continue")


class EntryActions(QWidget):
    """Shows those of its actions that the entry allows. None takes a click until it has stood still for a moment.

    Signals: left, when the button with the focus is about to be disabled.
    """

    left = Signal()

    def __init__(self, mirror: Mirror, *actions: ButtonAction) -> None:
        super().__init__()
        self._mirror = mirror
        self._entry: AttentionEntry | None = None
        labels = {
            "resume_at_reset": translate("Delivery", "Continue when it resets"),
            "continue_with": translate("CarryingOn", "Continue with…"),
            "retry": self.tr("Retry"),
            "dismiss": self.tr("Dismiss"),
        }
        self.buttons = {
            action: button(labels.get(action, ""), partial(self._act, action), "quiet" * (action == "dismiss"))
            for action in actions
        }
        self._box = row(*self.buttons.values(), spacing=6)
        self._box.addStretch(0)
        self.setLayout(self._box)
        self._settling = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settling.timeout.connect(self._enable)

    def show_entry(self, entry: AttentionEntry) -> None:
        before, self._entry = self._entry, entry
        if send := self.buttons.get("send"):
            send.setText(_send_label(entry))
        if before is None or (before.key, before.actions) != (entry.key, entry.actions):
            self.unsettle()
            for action, each in self.buttons.items():
                each.setVisible(action in entry.actions)
        self.setVisible(any(action in entry.actions for action in self.buttons))

    def unsettle(self) -> None:
        if any(each.hasFocus() for each in self.buttons.values()):
            self.left.emit()
        self._settling.start()
        self._enable()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Show, QEvent.Type.Move):
            self.unsettle()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        widths = [each.sizeHint().width() for each in self.buttons.values() if not each.isHidden()]
        fits = sum(widths) + self._box.spacing() * (len(widths) - 1) <= self.width()
        self._box.setDirection(QBoxLayout.Direction.LeftToRight if fits else QBoxLayout.Direction.TopToBottom)

    def _enable(self) -> None:
        for each in self.buttons.values():
            each.setEnabled(not self._settling.isActive())

    def _act(self, action: ButtonAction) -> None:
        from golutra_py.gui.members.accounts import ContinueDialog

        if (entry := self._entry) is None:
            return
        if action != "continue_with":
            self.unsettle()
            self._mirror.request(ActOnAttention(key=entry.key, action=action))
        elif entry.member:
            ContinueDialog(self._mirror, self.window(), entry.member, entry.delivery_id).open()
