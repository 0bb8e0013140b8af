"""The open conversation."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from golutra_py.gui.chat.carrying_on import CarryingOn
from golutra_py.gui.chat.composer import Composer
from golutra_py.gui.chat.copies import likely_owners
from golutra_py.gui.chat.editor import attachments_in
from golutra_py.gui.chat.empty import EmptyState
from golutra_py.gui.chat.entry_bar import KINDS, EntryBar
from golutra_py.gui.chat.header import Header
from golutra_py.gui.chat.menu import ConversationCommands
from golutra_py.gui.chat.question.card import QuestionCard
from golutra_py.gui.chat.unconfined import UnconfinedBar
from golutra_py.gui.language.wording import is_notice
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.merging.bar import BranchBar
from golutra_py.gui.merging.commands import MergeCommands
from golutra_py.gui.state.attention import Attention
from golutra_py.gui.state.drafts import Drafts
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.transcript.canvas import Control
from golutra_py.gui.transcript.links import FileReference
from golutra_py.gui.transcript.view import TranscriptView
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import column
from golutra_py.protocol.ids import ConversationId, MemberId
from golutra_py.protocol.models import Conversation, Member, Message, Status
from golutra_py.protocol.requests import ControlDelivery


def _has_card_in(conversation: Conversation, member: Member) -> bool:
    if member.question is None and member.waits and member.waits.kind in KINDS:
        return False
    asked_here = member.question is not None and member.question.conversation_id == conversation.id
    return member.status is Status.NEEDS_YOU and (asked_here or conversation.member_id in (None, member.id))


def has_words(message: Message) -> bool:
    return not is_notice(message) and bool(message.text)


class ChatPane(QWidget):
    """Shows one conversation: its header, messages, card and composer.

    Signals: forward_requested(Message); conversation_shown; focus_wanted, before the composer takes it.
    """

    forward_requested = Signal(object)
    conversation_shown = Signal()
    focus_wanted = Signal()

    def __init__(
        self,
        mirror: Mirror,
        attention: Attention,
        drafts: Drafts,
        actions: Actions,
        members: MemberCommands,
        chats: ConversationCommands,
        merges: MergeCommands,
    ) -> None:
        super().__init__()
        self._mirror = mirror
        self._attention = attention
        self._conversation_id: ConversationId | None = None
        self._terminals_below: list[str] = []
        self.setMinimumWidth(380)

        self.header = Header(mirror, actions, members, chats)
        self.unconfined_bar = UnconfinedBar()
        self.branch_bar = BranchBar(mirror, merges)
        self.transcript = TranscriptView(mirror, [self._quote_action, self._forward_action])
        self.carrying_on = CarryingOn(mirror, members, self.transcript, self)
        self.empty = EmptyState(mirror, actions, members)
        self._body = QStackedWidget()
        self._body.setMinimumHeight(48)
        self._body.addWidget(self.transcript)
        self._body.addWidget(self.empty)
        self.question = QuestionCard(mirror)
        self.entry_bar = EntryBar(mirror)
        self.composer = Composer(mirror, drafts, self.transcript.history, self.carrying_on.edit_last_prompt, self)
        self.setLayout(
            column(
                self.header,
                self.unconfined_bar,
                self.branch_bar,
                self._body,
                column(self.entry_bar, self.question, self.composer, margins=(20, 4, 20, 16)),
                spacing=0,
                grows=self._body,
            )
        )

        self.setAcceptDrops(True)
        self.question.terminal_requested.connect(members.terminal_requested)
        self.question.account_requested.connect(members.continue_with)
        self.question.left.connect(self.focus_composer)
        self.entry_bar.choices.left.connect(self.focus_composer)
        self.entry_bar.dismissal.left.connect(self.focus_composer)
        self.question.typed.connect(self.composer.editor.insertPlainText)
        self.question.file_requested.connect(self._show_file)
        self.transcript.file_requested.connect(self._show_named_file)
        self.transcript.terminal_requested.connect(members.terminal_requested)
        self.transcript.history.changed.connect(self._refresh_body)
        self.transcript.history.reloaded.connect(self._refresh_body)
        self.composer.sent.connect(self._on_sent)
        self.composer.editor.page_requested.connect(self.transcript.scroll_pages)
        native = QKeySequence.SequenceFormat.NativeText
        actions.rebound.connect(lambda: self.question.set_shortcut(actions["answer"].shortcut().toString(native)))
        mirror.team_changed.connect(self._refresh)
        mirror.clis_changed.connect(self._refresh)
        attention.changed.connect(self._refresh_waiting)

    @property
    def conversation(self) -> Conversation | None:
        return self._mirror.conversations.get(self._conversation_id or ConversationId(0))

    @property
    def member(self) -> Member | None:
        """Whose direct chat is open."""
        return self._mirror.member_of(self.conversation)

    def show_conversation(self, conversation: Conversation) -> None:
        if conversation.id != self._conversation_id:
            self._conversation_id = conversation.id
            self.transcript.show_conversation(conversation)
            self.composer.show_conversation(conversation)
            self._refresh()
            self.conversation_shown.emit()

    def focus_composer(self) -> None:
        """Put the cursor in the message box.

        Not a focus proxy, with which Tab would skip the header and the messages.
        """
        self.focus_wanted.emit()
        self.composer.editor.setFocus()

    def focus_question(self) -> None:
        """Move the focus to the card. With a message half written, digits still go into that message."""
        self.question.focus_choices(with_numbers=not self.composer.editor.text())

    def send_queued_now(self) -> None:
        """Send the newest message that waits for a turn to end into that turn."""
        for message in reversed(self.transcript.history.messages):
            if waiting := [each for each in message.deliveries if "send_now" in each.actions]:
                for delivery in waiting:
                    self._mirror.request(ControlDelivery(delivery_id=delivery.id, action="send_now"))
                return

    def set_terminals_below(self, keys: list[str]) -> None:
        if keys != self._terminals_below:
            self._terminals_below = keys
            self._refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasImage() or any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete the file
        event.accept()
        self.composer.attach(attachments_in(event.mimeData()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.composer.completion.dismiss()

    def _refresh(self) -> None:
        if (conversation := self.conversation) is None:
            return
        self.header.show_conversation(conversation)
        self.unconfined_bar.show_member(self.member)
        self.branch_bar.show_member(self.member)
        self.empty.show_conversation(conversation)
        self._refresh_waiting()

    def _refresh_waiting(self) -> None:
        if (conversation := self.conversation) is None:
            return
        with_cards = {key: each for key, each in self._mirror.members.items() if _has_card_in(conversation, each)}
        self.question.show_members([*with_cards.values()], self._terminals_below)
        self.entry_bar.show_entries(
            [
                entry
                for entry in self._attention.entries.values()
                if entry.kind in KINDS and entry.member and entry.member.id not in with_cards
                if entry.conversation_id == conversation.id or entry.member.id == conversation.member_id
            ]
        )

    def _show_named_file(self, reference: FileReference, message: Message | None) -> None:
        if message:
            owners = likely_owners(self._mirror, reference.path, message, self.transcript.history.messages)
            self._show_file(reference, message.member_id, owners)
        else:
            self._show_file(reference, None)

    def _show_file(self, reference: FileReference, author_id: MemberId | None, owners: Sequence[Member] = ()) -> None:
        from golutra_py.gui.chat.viewer.dialog import FileViewer  # its libraries would delay the first paint

        if workspace := self._mirror.workspace:
            author_id = author_id if author_id in self._mirror.members else None
            FileViewer(self._mirror, self, workspace, reference, author_id, owners).open()

    def _quote_action(self, message: Message) -> Control | None:
        partner = self._mirror.member_of(self.conversation)
        if not has_words(message) or (partner and not partner.is_agent):  # there, a quote mark overwrites files
            return None
        return Control(self.tr("Quote"), lambda: self.composer.quote(message), "quote")

    def _forward_action(self, message: Message) -> Control | None:
        if not has_words(message):
            return None
        return Control(self.tr("Forward…"), lambda: self.forward_requested.emit(message), "forward")

    def _refresh_body(self) -> None:
        history = self.transcript.history
        self._body.setCurrentWidget(self.empty if history.loaded and not history.messages else self.transcript)

    def _on_sent(self) -> None:
        self.transcript.clear_unread_line()
        self.transcript.jump_to_latest()
