"""Takes messages in and decides whose queues they join."""

from golutra_py.chat.channels import first_lead_id
from golutra_py.chat.handoffs import Handoffs
from golutra_py.protocol import limits
from golutra_py.protocol.errors import ForbiddenError, RefusedError
from golutra_py.protocol.ids import ConversationId, MemberId, MessageId
from golutra_py.protocol.mentions import mentioned, recipients
from golutra_py.protocol.models import APP_NAME, Conversation, DeliveryAction, DeliveryState
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.requests import SendMessage
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.delivery_rules import DeliveryFacts
from golutra_py.storage.members import StoredMember
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.store import Store
from golutra_py.terminal.keys import sanitize_for_bracketed_paste


class Router:
    """A message is on the disk when its method returns. One that is sent twice with the same key is stored once."""

    def __init__(self, store: Store, handoffs: Handoffs, settings: SettingsFile) -> None:
        self._store = store
        self._handoffs = handoffs
        self._settings = settings

    def from_user(self, request: SendMessage) -> MessageId:
        """Store and queue the user's message, and return its id."""
        if known := self._store.messages.id_with_key(request.key):
            return known
        text = valid_text(request.text)
        conversation = self._open_conversation(request.conversation_id)
        if request.command and not (conversation.member_id and text.startswith("/") and text.isprintable()):
            raise RefusedError(Phrase.BAD_COMMAND.code())
        with self._store.transaction():
            if request.picks_lead and (lead_id := first_lead_id(self._store, conversation)):
                self._store.conversations.update(conversation.id, lead_id=lead_id)
                conversation.lead_id = lead_id
            message_id = self._store.messages.add(
                *(conversation.id, self._settings.user_name(), "user", text),
                client_key=request.key,
                is_command=request.command,
            )
            for member in recipients(text, conversation, self._store.members.of_workspace(conversation.workspace_id)):
                self._handoffs.from_person(message_id, member, urgent=request.now and not request.command)
                if member.waits and not (request.command or self._store.schedules.has_sent(message_id)):
                    self._store.members.update(member.id, waits=[])
        return message_id

    def _open_conversation(self, conversation_id: ConversationId) -> Conversation:
        if (conversation := self._store.conversations.get(conversation_id)).task_id:
            raise RefusedError(Phrase.CHAT_IS_CLOSED.code())
        return conversation

    def from_member(
        self, member_id: MemberId, conversation_id: ConversationId, text: str, key: str | None = None
    ) -> MessageId:
        """Store and queue what a member posts by tool, charged to the chain that it works for, and return its id."""
        if known := self._store.messages.id_with_key(key):
            if self._store.messages.get(known).member_id != member_id:
                raise ForbiddenError("Someone else's message has that key.")
            return known
        author, conversation = self._store.members.get(member_id), self._open_conversation(conversation_id)
        if author.workspace_id != conversation.workspace_id:
            raise ForbiddenError("A member can only post in its own workspace.")
        team = self._store.members.of_workspace(author.workspace_id)
        names = mentioned(valid_text(text), (member.name for member in team))
        if conversation.member_id and conversation.member_id != member_id:
            addressee = self._store.members.get(conversation.member_id)
            if not addressee.spec.is_agent:
                raise ForbiddenError(f"{addressee.name} is a shell, which takes commands only from the user.")
            names = [addressee.name]
        turn = self._store.turns.open_for(member_id)
        with self._store.transaction():
            message_id = self._store.messages.add(
                *(conversation_id, author.name, "member", text),
                member_id=member_id,
                client_key=key,
                posted_in=turn.id if turn else None,
            )
            self._handoffs.ask(author, turn, message_id, self._handoffs.agents_named(author, names))
        return message_id

    def from_app(
        self, member: StoredMember, text: str, *, chain_id: MessageId | None = None, forced: bool = True
    ) -> MessageId:
        """Store and queue the app's own words in a member's direct chat, and return the message's id.

        Without `chain_id` the message begins a chain.
        """
        with self._store.transaction():
            chat_id = self._store.conversations.direct_chat_id(member.id)
            message_id = self._store.messages.add(chat_id, APP_NAME, "system", text)
            self._handoffs.from_app(message_id, member, chain_id or message_id, forced=forced)
        return message_id

    def require_allowed(self, delivery: StoredDelivery, action: DeliveryAction) -> None:
        is_command = self._store.messages.is_command(delivery.message_id)
        facts = DeliveryFacts(delivery.state, delivery.circumstance, delivery.limit_resets_at, is_command)
        if refusal := facts.refusal(action):
            raise RefusedError(refusal)

    def into_chain(self, member: StoredMember, text: str, chain_id: MessageId) -> None:
        """Store and queue the user's words in a member's direct chat, as a part of work that is under way."""
        with self._store.transaction():
            chat_id = self._store.conversations.direct_chat_id(member.id)
            message_id = self._store.messages.add(chat_id, self._settings.user_name(), "user", valid_text(text))
            self._handoffs.resume_chain(chain_id)
            self._handoffs.from_app(message_id, member, chain_id, forced=True)

    def send_again(self, delivery: StoredDelivery) -> None:
        self.require_allowed(delivery, "send")
        self._store.members.get(delivery.member_id)  # refuses if the member has been removed
        with self._store.transaction():
            self._handoffs.send_again(delivery)

    def note_refusal(self, member_id: MemberId) -> None:
        """Note that the user has refused the request that a member is making."""
        with self._store.transaction():
            self._handoffs.note_refusal(member_id, self._handoffs.present_chain(member_id))

    def to_member(self, member_id: MemberId, chat_id: ConversationId, text: str, *, urgent: bool = False) -> MessageId:
        """Store and queue the user's words for one member, whomever they mention."""
        with self._store.transaction():
            message_id = self._store.messages.add(chat_id, self._settings.user_name(), "user", valid_text(text))
            self._handoffs.from_person(message_id, self._store.members.get(member_id), urgent=urgent)
            self._store.members.update(member_id, waits=[])
        return message_id

    def reason_for_refusal(self, member_id: MemberId, conversation_id: ConversationId, text: str) -> None:
        """Store the user's reason for one member, whomever it mentions, and put it first in its queue."""
        with self._store.transaction():
            message_id = self.to_member(member_id, conversation_id, text, urgent=True)
            self._handoffs.note_refusal(member_id, message_id)  # the same work may go on in this message's chain

    def send_now(self, delivery: StoredDelivery) -> None:
        self.require_allowed(delivery, "send_now")
        with self._store.transaction():
            self._handoffs.make_urgent(delivery)

    def resume_at_reset(self, delivery: StoredDelivery) -> None:
        """Have the member go on with a message once the usage limit that ended its turn has reset."""
        self.require_allowed(delivery, "resume_at_reset")
        self._store.members.get(delivery.member_id)  # refuses if the member has been removed
        with self._store.transaction():
            self._handoffs.send_again(delivery, resume_at=delivery.limit_resets_at)

    def withdraw(self, delivery: StoredDelivery, reason: Code) -> None:
        """Take a delivery out of its queue."""
        self.require_allowed(delivery, "cancel")
        with self._store.transaction():
            self._handoffs.fail(delivery, DeliveryState.CANCELLED, reason)


def valid_text(text: str) -> str:
    if len(text.encode()) > limits.MESSAGE_BYTES:
        raise RefusedError(Phrase.MESSAGE_TOO_LONG.code(most=limits.MESSAGE_BYTES // 1024))
    if not sanitize_for_bracketed_paste(text).strip():
        raise RefusedError("The message is empty.")
    return text
