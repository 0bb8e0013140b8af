"""Says whether a turn has left its member waiting for the user: on a question in its reply, or at a usage limit."""

from golutra_py.chat.questions import closing_question
from golutra_py.protocol.models import DeliveryState, Wait
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Turn


def wait_after(store: Store, turn: Turn) -> Wait | None:
    """Return what a turn that has just been stored waits for."""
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


def stored_wait(store: Store, member: StoredMember) -> Wait | None:
    """Return what the member's last turn left it waiting for, unless its message has gone or was sent again."""
    if not (wait := member.waits):
        return None
    if wait.delivery_id:
        delivery = store.deliveries.find(wait.delivery_id)
        return wait if delivery and delivery.state is DeliveryState.FAILED else None
    return wait if store.messages.conversation_of(wait.message_id) else None
