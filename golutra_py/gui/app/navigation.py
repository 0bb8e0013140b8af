"""Decides which conversation is open."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from golutra_py.gui.chat.pane import ChatPane
from golutra_py.gui.sidebar.conversations import ConversationList
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol.ids import ConversationId, MemberId, MessageId
from golutra_py.protocol.models import Message

_NO_CHAT, _NOBODY = ConversationId(0), MemberId(0)


class Navigation(QObject):
    """Keeps the chat pane and the sidebar on the same conversation, and remembers it for each workspace.

    One that the mirror lacks opens when it arrives: a request's answer may beat its event, or the workspace is another.
    """

    def __init__(
        self, mirror: Mirror, preferences: Preferences, chat: ChatPane, conversations: ConversationList
    ) -> None:
        super().__init__()
        self._mirror = mirror
        self._preferences = preferences
        self._chat = chat
        self._conversations = conversations
        self._wanted_conversation, self._wanted_member = _NO_CHAT, _NOBODY
        self._on_arrival: Callable[[], None] | None = None
        conversations.chosen.connect(self.show_conversation)
        conversations.entered.connect(chat.focus_composer)
        mirror.team_changed.connect(self._open_wanted)

    def show_conversation(self, conversation_id: ConversationId) -> None:
        conversation = self._mirror.conversations[conversation_id]
        self._chat.show_conversation(conversation)
        self._conversations.set_current(conversation_id)
        self._preferences.set(self._mirror.preference_key(f"conversation/{conversation.workspace_id}"), conversation_id)

    def enter_conversation(self, conversation_id: ConversationId) -> None:
        """Show the conversation, with the focus in its composer."""
        self.enter(conversation_id, None)

    def enter_chat_with(self, member_id: MemberId) -> None:
        self.enter(None, member_id)

    def enter(
        self, conversation_id: ConversationId | None, member_id: MemberId | None, then: Callable[[], None] | None = None
    ) -> None:
        """Enter the conversation or else the member's chat, and call `then` once it is open."""
        self._wanted_conversation, self._wanted_member = conversation_id or _NO_CHAT, member_id or _NOBODY
        self._on_arrival = then
        self._open_wanted()

    def show_message(self, message: Message, query: str) -> None:
        if message.conversation_id in self._mirror.conversations:
            self.enter_conversation(message.conversation_id)
            self._chat.transcript.jump_to(message.id, query)

    def enter_at(self, conversation_id: ConversationId, message_id: MessageId) -> None:
        self.enter_conversation(conversation_id)
        self._chat.transcript.jump_to(message_id)

    def forward(self, message: Message, conversation_id: ConversationId) -> None:
        """Quote the message in that conversation's draft, where the user says what to do with it."""
        self.enter_conversation(conversation_id)
        self._chat.composer.quote(message)

    def _open_wanted(self) -> None:
        mirror = self._mirror
        if mirror.workspace is None:
            return
        if wanted := mirror.conversations.get(self._wanted_conversation) or mirror.chat_with(self._wanted_member):
            self._wanted_conversation, self._wanted_member = _NO_CHAT, _NOBODY
            then, self._on_arrival = self._on_arrival, None
            self.show_conversation(wanted.id)
            self._chat.focus_composer()
            if then:
                then()
        elif self._chat.conversation is None and mirror.conversations:
            last = self._preferences.get(mirror.preference_key(f"conversation/{mirror.workspace.id}"), 0)
            self.show_conversation(ConversationId(last) if last in mirror.conversations else min(mirror.conversations))
            self._chat.focus_composer()
