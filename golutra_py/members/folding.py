"""The last step of a rewind, in one transaction: the chat folds, hand-overs fall due, and the new message goes."""

from golutra_py.chat.router import Router
from golutra_py.members import branches
from golutra_py.members.accounts import account_of
from golutra_py.members.loop import Parts
from golutra_py.protocol.ids import MessageId
from golutra_py.protocol.models import DeliveryState
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import SendMessage
from golutra_py.storage.folds import Fold, Memory, Rewind
from golutra_py.storage.members import StoredMember


class Folding:
    """Stores one rewind whose files are written."""

    def __init__(self, parts: Parts, router: Router, rewind: Rewind) -> None:
        self._parts = parts
        self._store = parts.store
        self._router = router
        self._rewind = rewind
        self._dropped = branches.dropped_at(parts.store, rewind.message_id)

    def store(self) -> None:
        store, rewind, dropped = self._store, self._rewind, self._dropped
        message_ids, line_id = branches.messages_of(store, dropped, rewind.newest_id), None
        if message_ids:
            self._call_off(message_ids)
            remark = branches.note_on_kept(rewind.kept)
            line_id = store.messages.fold(dropped.message.conversation_id, message_ids, remark)
        for turn_ids, undone in ((rewind.undone, True), (rewind.redone, False)):
            for turn_id in turn_ids:
                store.turns.update(turn_id, undone=undone)
        for member in dropped.members:
            if member.spec.is_agent:
                memory = self._memory_after(member)
                self._parts.hand_overs.rewind(member, memory.remembers_after, memory.conversation)
            self._parts.changes.announce(member.folder)
        replacement = self._bring_back(dropped.fold) if dropped.fold else self._send()
        if line_id:
            fold = Fold(
                branch=dropped.branch,
                memories={one.id: _memory_of(one) for one in dropped.members},
                undone=rewind.undone,
                first_id=dropped.first_id,
                replaced_by=replacement,
            )
            store.folds.add(line_id, fold, [turn.id for turn in dropped.turns])
        self._return_answers_again()

    def _bring_back(self, fold: Fold) -> MessageId | None:
        self._store.folds.open(self._rewind.message_id)
        self._store.messages.unfold(self._rewind.message_id)
        return fold.first_id

    def _send(self) -> MessageId:
        text, key = self._rewind.text or "", self._rewind.key or ""
        command = self._store.messages.is_command(self._rewind.message_id) and text.startswith("/")
        chat_id = self._dropped.message.conversation_id
        return self._router.from_user(SendMessage(conversation_id=chat_id, text=text, key=key, command=command, env={}))

    def _call_off(self, message_ids: set[MessageId]) -> None:
        """End all that is still on its way from these messages, and the answers to them that wait for their asker."""
        deliveries, handoffs = self._store.deliveries, self._parts.handoffs
        ask_ids = [one.id for one in deliveries.of_messages(sorted(message_ids))]
        for chain_id in {deliveries.get(one).chain_id for one in ask_ids} & message_ids:
            handoffs.stop_chain(chain_id)
        for ask in map(deliveries.get, ask_ids):
            if not ask.state.settled or ask.is_paused:
                handoffs.fail(ask, DeliveryState.CANCELLED, Phrase.CANCELLED.code())
        for member in self._dropped.members:
            for queued in deliveries.in_state(member.id, DeliveryState.QUEUED):
                if not set(queued.returns).isdisjoint(ask_ids):
                    handoffs.fail(queued, DeliveryState.CANCELLED, Phrase.CANCELLED.code())

    def _return_answers_again(self) -> None:
        """Queue the answers that a member has now forgotten, while it still remembers that it asked."""
        deliveries = self._store.deliveries
        for delivery in filter(None, map(deliveries.find, {turn.delivery_id for turn in self._dropped.turns})):
            still_asks = any(map(deliveries.find, delivery.returns))
            if still_asks and delivery.state.settled and not self._store.turns.first_for(delivery.id):
                self._parts.handoffs.send_again(delivery)

    def _memory_after(self, member: StoredMember) -> Memory:
        if (fold := self._dropped.fold) and member.id in fold.memories:
            return fold.memories[member.id]
        first = next((turn for turn in self._dropped.turns if turn.member_id == member.id), member)
        return Memory(remembers_after=first.remembers_after, conversation=None)


def _memory_of(member: StoredMember) -> Memory:
    conversation = None if member.is_leaving else member.conversation_on(account_of(member.spec))
    return Memory(remembers_after=member.remembers_after, conversation=conversation)
