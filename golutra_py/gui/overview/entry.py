"""One entry of Needs you: who waits, where, why and since when, with the means to answer."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.chat.entry_actions import WAYS_ON, EntryActions
from golutra_py.gui.chat.question.card import QuestionCard, reason_for
from golutra_py.gui.language.wording import abridged, age_label, gist, sentence_and_detail, when_label, worded
from golutra_py.gui.state.attention import target_of
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.links import FileReference
from golutra_py.gui.widgets.avatar import AvatarButton
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, column, label, row, show_text
from golutra_py.protocol.attention import AttentionEntry, ReplyToAttention
from golutra_py.protocol.phrases import Phrase

_MOST_LINES, _MOST_CHARACTERS = 8, 800


class EntryRow(QWidget):
    """Is updated in place, so that what is typed stays.

    Signals: opened(Target); answered, once typed words have been taken.
    """

    opened = Signal(object)
    answered = Signal()

    def __init__(self, mirror: Mirror, entry: AttentionEntry) -> None:
        super().__init__()
        self._mirror = mirror
        self.entry = entry
        self._is_sending = False
        set_role(self, "card")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a place for the focus where no key does anything
        self.avatar = AvatarButton()
        self.avatar.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.avatar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.who, self.where = ElidedLabel("field"), ElidedLabel("caption")
        self.why, self.detail = label(role="warning", wrap=True), label(wrap=True)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for each in (self.why, self.detail):
            each.setMinimumWidth(1)  # or one long word would widen the list
        self.open_button = button(self.tr("Review") if "review" in entry.actions else self.tr("Open chat"), self._open)
        self.card = QuestionCard(mirror, is_bare=True)
        self.reply = QLineEdit(placeholderText=self.tr("Your answer"))
        self.send_button = button(self.tr("Send"), self._send_reply, "primary")
        self.send_button.setEnabled(False)
        self.choices, self.dismissal = EntryActions(mirror, *WAYS_ON), EntryActions(mirror, "dismiss")
        names = column(STRETCH, self.who, self.where, STRETCH, spacing=1)
        heading = row(self.avatar, names, self.dismissal, self.open_button, spacing=4, grows=names)
        replying = row(self.reply, self.send_button, spacing=6, grows=self.reply)
        body = column(self.why, self.detail, self.card, replying, self.choices, spacing=6, margins=(4, 0, 0, 0))
        self.setLayout(column(heading, body, spacing=4, margins=(10, 8, 12, 12)))

        self.reply.textChanged.connect(lambda text: self.send_button.setEnabled(bool(text.strip())))
        self.reply.returnPressed.connect(self.send_button.click)
        self.card.file_requested.connect(self._show_file)
        self.card.answered.connect(self._on_answered)
        for signal in (self.card.left, self.choices.left, self.dismissal.left):
            signal.connect(self._hold_focus)

    @property
    def has_words(self) -> bool:
        """Whether the user has typed something here that is not yet taken."""
        return any(each.text().strip() for each in self.findChildren(QLineEdit))

    def show_entry(self, entry: AttentionEntry) -> None:
        self.entry, member = entry, entry.member
        who = f"#{entry.task.id} {entry.task.title}" if entry.task else member.name if member else ""
        asking = member if "answer" in entry.actions else None
        why, detail = sentence_and_detail(entry.text)
        if entry.kind == "question":
            detail = "\n".join(map(gist, detail.splitlines()))
        since = self.tr("since {time} ({age})").format(time=when_label(entry.since), age=age_label(entry.since))
        self.avatar.show_member(member, with_status=False, sign="board")
        self.who.set_text(who)
        self.where.set_text(" · ".join(filter(None, [self._mirror.where(entry.workspace_id), since])))
        self.why.setText(reason_for(asking) if asking else why)
        show_text(self.detail, "" if asking else abridged(detail.strip()[:_MOST_CHARACTERS], _MOST_LINES))
        self.card.show_members([asking] if asking else [])
        for each in (self.reply, self.send_button):
            each.setVisible("reply" in entry.actions)
        self.choices.show_entry(entry)
        self.dismissal.show_entry(entry)
        self.setAccessibleName(f"{who}, {self.where.text()}")
        self.setAccessibleDescription(self.why.text())
        self.reply.setAccessibleName(self.tr("Your answer to {name}").format(name=who))
        for control in (
            self.open_button,
            self.send_button,
            *self.choices.buttons.values(),
            *self.dismissal.buttons.values(),
        ):
            control.setAccessibleDescription(f"{who}: {self.why.text()}")

    def show_gone(self) -> None:
        """Say that the entry has left the list. What was typed can still be copied."""
        self.why.setText(worded(Phrase.WAITS_NO_MORE.code()))
        for each in (self.send_button, self.choices, self.dismissal):
            each.hide()
        self.card.close_choices()

    def unsettle(self) -> None:
        for each in (self.card, self.choices, self.dismissal):
            each.unsettle()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Move:
            self.unsettle()
        return super().event(event)

    def _hold_focus(self) -> None:
        self.setFocus()

    def _open(self) -> None:
        self.opened.emit(target_of(self._mirror.host, self.entry))

    def _send_reply(self) -> None:
        if not (self._is_sending or self.send_button.isHidden()):
            self._is_sending = True
            self._mirror.spawn(self._send(ReplyToAttention(key=self.entry.key, text=self.reply.text().strip())))

    async def _send(self, request: ReplyToAttention) -> None:
        try:
            await self._mirror.call(request)
        finally:
            self._is_sending = False
        if isValid(self):
            self._on_answered()

    def _on_answered(self) -> None:
        for each in self.findChildren(QLineEdit):
            each.clear()
        self.answered.emit()

    def _show_file(self, reference: FileReference) -> None:
        from golutra_py.gui.chat.viewer.dialog import FileViewer

        entry = self.entry
        workspace = next((each for each in self._mirror.recent if each.id == entry.workspace_id), None)
        if workspace and entry.member:
            FileViewer(self._mirror, self.window(), workspace, reference, entry.member.id, ()).open()
