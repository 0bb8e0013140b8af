"""What a member may read of its workspace: the channels, its own direct chat, and the answers to what it asked."""

from contextlib import suppress

from golutra_py.protocol import events
from golutra_py.protocol.errors import ForbiddenError, NotFoundError
from golutra_py.protocol.ids import ConversationId, MemberId
from golutra_py.protocol.models import Conversation, Member, Message, Team
from golutra_py.server.engine import Engine
from golutra_py.shells.agent import Agent

_PRIVATE = "A member can only read the channels and its own direct chat."


class MemberView:
    """Leaves out what one member may not read. Whoever uses it keeps the member to its own workspace."""

    def __init__(self, engine: Engine, member_id: MemberId) -> None:
        self._store = engine.store
        self._sessions = engine.sessions
        self._member_id = member_id

    def require_readable(self, conversation_id: ConversationId) -> None:
        if not self._reads(conversation_id):
            raise ForbiddenError(_PRIVATE)

    def thread(self, message: Message, replies: list[Message]) -> list[Message]:
        """Return a message with the replies that the member may read, or refuse."""
        if not self._reads_message(message):
            raise ForbiddenError(_PRIVATE)
        return [message, *(replies if self._asked_with(message) else filter(self._reads_message, replies))]

    def team(self, team: Team) -> Team:
        members, conversations = map(self._member, team.members), map(self._conversation, team.conversations)
        return team.model_copy(update={"members": list(members), "conversations": list(conversations)})

    def event(self, event: events.Event) -> events.Event | None:
        """Return the event as the member hears it, or None if it does not."""
        with suppress(NotFoundError):  # the session is hidden, or the conversation is gone by now
            match event:
                case events.MemberChanged(member=member, chat=chat):
                    shown = {"member": self._member(member), "chat": chat and self._conversation(chat)}
                    return event.model_copy(update=shown)
                case events.ConversationChanged(conversation=conversation):
                    return event.model_copy(update={"conversation": self._conversation(conversation)})
                case events.MessageChanged(message=message):
                    return event if self._reads_message(message) else None
                case events.ReplyGrew(conversation_id=conversation_id):
                    return event if self._reads(conversation_id) else None
                case events.SessionChanged(session=session):
                    name = self._store.members.get(self._member_id).name
                    self._sessions.get(session.id, Agent(name, self._member_id))
            return event
        return None

    def _member(self, member: Member) -> Member:
        """Leave out what comes from a teammate's terminal, and the parts of its command line that may hold a key."""
        if member.id == self._member_id:
            return member
        spec = member.spec.model_copy(update={"extra_args": [], "definition": ""})
        hidden: dict[str, object] = {
            "question": None,
            "detail": None,
            "background": [],
            "waits": None,
            "also_waits": [],
        }
        return member.model_copy(update={"spec": spec, **hidden})

    def _conversation(self, conversation: Conversation) -> Conversation:
        """Leave out the user's draft. A teammate's chat stays listed, since the member can write to it."""
        return conversation.model_copy(update={"draft": ""})

    def _reads(self, conversation_id: ConversationId) -> bool:
        conversation = self._store.conversations.get(conversation_id)
        return conversation.member_id in (None, self._member_id) and conversation.task_id is None

    def _reads_message(self, message: Message) -> bool:
        if self._reads(message.conversation_id) or message.member_id == self._member_id:
            return True
        cause = self._store.messages.find(message.reply_to)
        return cause is not None and self._asked_with(cause)

    def _asked_with(self, message: Message) -> bool:
        """Say whether the member asked a teammate with this message. What follows a mere answer is not for it."""
        return any(self._store.deliveries.get(one.id).asker_id == self._member_id for one in message.deliveries)
