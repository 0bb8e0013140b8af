"""Says whether a turn has left its member waiting for the user: on a question in its reply, or at a usage limit."""

from golutra_py.chat.questions import closing_question
from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.protocol.models import DeliveryState, Wait
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Turn


def note_waits(store: Store, turn: Turn) -> None:
    """Store what a turn that has just ended waits for. It settles an earlier question only if it was the user's."""
    member, new = store.members.get(turn.member_id), _wait_after(store, turn)
    delivery = store.deliveries.find(turn.delivery_id) if member.waits else None
    cause = store.messages.find(delivery.message_id) if delivery and turn.parent_id is None else None
    is_users = cause and cause.author_kind == "user" and not store.schedules.has_sent(cause.id)
    drops_question = is_users or (new and new.kind == "question")
    kept = [one for one in _holding(store, member) if not (one.kind == "question" and drops_question)]
    waits = [one for one in kept if not new or one.message_id != new.message_id] + ([new] if new else [])
    if waits != member.waits:
        store.members.update(member.id, waits=waits)


def _wait_after(store: Store, turn: Turn) -> Wait | None:
    delivery, reply = store.deliveries.find(turn.delivery_id), store.messages.find(turn.reply_id)
    if delivery and delivery.is_at_limit and delivery.state is DeliveryState.FAILED and delivery.reason:
        return Wait(kind="limit", text=delivery.reason, message_id=delivery.message_id, delivery_id=delivery.id)
    if not (reply and reply.notice is None and store.members.get(turn.member_id).spec.is_agent):
        return None
    first = store.messages.find(turn.chain_id)
    ask = store.deliveries.find(delivery.debt_id) if delivery and delivery.returns else delivery
    has_asked_others = any(one.deliveries for one in (reply, *store.messages.posted_in(turn.id)))
    # A task goes on to its check and its review, whatever its member says.
    is_for_the_user = not (ask and ask.asker_id) and not (first and first.is_from_app) and not has_asked_others
    if is_for_the_user and not (first and store.messages.is_command(first.id)):
        question = closing_question(reply.text)
        return Wait(kind="question", text=Phrase.ASKS_YOU.code(question), message_id=reply.id) if question else None
    return None


def stored_waits(store: Store, member: StoredMember) -> list[Wait]:
    """Return the first message that waits at a limit, and then the member's question."""
    holding = _holding(store, member)
    limits, questions = ([one for one in holding if one.kind == kind] for kind in ("limit", "question"))
    return [*limits[:1], *questions]


def drop_wait(store: Store, member_id: MemberId, message_id: MessageId | None) -> None:
    waits = store.members.get(member_id).waits
    store.members.update(member_id, waits=[one for one in waits if one.message_id != message_id])


def _holding(store: Store, member: StoredMember) -> list[Wait]:
    """Leave out those whose message has gone, or was sent again."""

    def holds(wait: Wait) -> bool:
        if delivery := store.deliveries.find(wait.delivery_id):
            return delivery.state is DeliveryState.FAILED and delivery.is_at_limit
        return store.messages.conversation_of(wait.message_id) is not None

    return [*filter(holds, member.waits)]
