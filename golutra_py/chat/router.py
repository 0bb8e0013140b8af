"""Takes messages in and decides whose queues they join."""

from golutra_py.chat.handoffs import Handoffs
from golutra_py.protocol import limits
from golutra_py.protocol.errors import ForbiddenError, RefusedError
from golutra_py.protocol.mentions import mentioned, recipients
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.records import APP_NAME, SHELL, DeliveryState
from golutra_py.protocol.requests import SendMessage
from golutra_py.storage.deliveries import StoredDelivery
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

    def from_user(self, request: SendMessage) -> int:
        """Store and queue the user's message, and return its id."""
        if known := self._store.messages.id_with_key(request.key):
            return known
        text = checked_text(request.text)
        conversation = self._store.conversations.get(request.conversation_id)
        if request.command and not (conversation.member_id and text.startswith("/") and text.isprintable()):
            raise RefusedError(Phrase.BAD_COMMAND.code())
        with self._store.transaction():
            message_id = self._store.messages.add(
                *(conversation.id, self._settings.user_name(), "user", text),
                client_key=request.key,
                is_command=request.command,
            )
            for member in recipients(text, conversation, self._store.members.of_workspace(conversation.workspace_id)):
                self._handoffs.from_person(message_id, member, urgent=request.now and not request.command)
        return message_id

    def from_member(self, member_id: int, conversation_id: int, text: str, key: str | None = None) -> int:
        """Store and queue what a member posts by tool, charged to the chain that it works for, and return its id."""
        if known := self._store.messages.id_with_key(key):
            return known
        author, conversation = self._store.members.get(member_id), self._store.conversations.get(conversation_id)
        if author.workspace_id != conversation.workspace_id:
            raise ForbiddenError("A member can only post in its own workspace.")
        team = self._store.members.of_workspace(author.workspace_id)
        names = mentioned(checked_text(text), (member.name for member in team))
        if conversation.member_id and conversation.member_id != member_id:
            addressee = self._store.members.get(conversation.member_id)
            if addressee.cli == SHELL:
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

    def from_app(self, member: StoredMember, text: str, *, chain_id: int | None = None, forced: bool = True) -> int:
        """Store and queue the app's own words in a member's direct chat, and return the message's id.

        Without `chain_id` the message begins a chain.
        """
        with self._store.transaction():
            chat_id = self._store.conversations.direct_chat_id(member.id)
            message_id = self._store.messages.add(chat_id, APP_NAME, "system", text)
            self._handoffs.from_app(message_id, member, chain_id or message_id, forced=forced)
        return message_id

    def send_again(self, delivery: StoredDelivery) -> None:
        if not delivery.state.settled or delivery.state is DeliveryState.ANSWERED:
            raise RefusedError(f"This message is already {delivery.state}.")
        self._store.members.get(delivery.member_id)  # refuses if the member has been removed
        with self._store.transaction():
            self._handoffs.send_again(delivery)

    def to_member(self, member_id: int, conversation_id: int, text: str) -> None:
        """Store the user's words for one member, whomever they mention, and put them first in its queue."""
        with self._store.transaction():
            message_id = self._store.messages.add(
                conversation_id, self._settings.user_name(), "user", checked_text(text)
            )
            self._handoffs.from_person(message_id, self._store.members.get(member_id), urgent=True)

    def send_now(self, delivery: StoredDelivery) -> None:
        check_queued(delivery)
        if self._store.messages.is_command(delivery.message_id):
            raise RefusedError("A CLI takes its own commands only between turns.")
        with self._store.transaction():
            self._handoffs.make_urgent(delivery)

    def resume_at_reset(self, delivery: StoredDelivery) -> None:
        """Have the member go on with a message once the usage limit that ended its turn has reset."""
        if delivery.limit_resets_at is None:
            raise RefusedError("No usage limit with a known reset has ended this message's turn.")
        self._store.members.get(delivery.member_id)  # refuses if the member has been removed
        with self._store.transaction():
            self._handoffs.send_again(delivery, resume_at=delivery.limit_resets_at)

    def withdraw(self, delivery: StoredDelivery, reason: Code) -> None:
        """Take a delivery out of its queue."""
        check_queued(delivery)
        with self._store.transaction():
            self._handoffs.fail(delivery, DeliveryState.CANCELLED, reason)


def check_queued(delivery: StoredDelivery) -> None:
    if delivery.state is not DeliveryState.QUEUED:
        raise RefusedError(f"This message is no longer waiting: it is {delivery.state}.")


def checked_text(text: str) -> str:
    if len(text.encode()) > limits.MESSAGE_BYTES:
        raise RefusedError(Phrase.MESSAGE_TOO_LONG.code(most=limits.MESSAGE_BYTES // 1024))
    if not sanitize_for_bracketed_paste(text).strip():
        raise RefusedError("The message is empty.")
    return text
