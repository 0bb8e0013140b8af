"""Passes work between agents, brings the answers back, and limits how much agents may say to each other.

A delivery is an *ask* (`asker_id` is the member who asked, or None for a person) or a *return*, which carries the
answers to the asks in its `returns`. A teammate's ask is a *debt* until it has an `answer_id` or a `failure`. A member
that asks others before it answers passes its debt along in `debt_id`, and gets it back with the return.

For example, you ask ada, ada asks bob, and bob asks cy:

    id  message            to   asker_id  debt_id  returns
    1   you: "Fix it"      ada
    2   ada: "@bob look"   bob  ada       1
    3   bob: "@cy test"    cy   bob       2                 bob has handed on, so 2 stays open
    4   cy:  "It passes"   bob            2        [3]      3 has its answer_id
    5   bob: "Fixed"       ada            1        [2]      bob's turn for 4 pays debt 2
        ada: "Done"                                         1 has no asker, so nothing returns

All five belong to the chain of your message, and 2 to 5 each use one of its hand-offs. Everything is in the database,
so a chain goes on after a crash.
"""

from enum import Enum, auto
from typing import Unpack

from golutra_py.chat.wakeups import Wakeups
from golutra_py.protocol import limits
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import DeliveryId, MemberId, MessageId
from golutra_py.protocol.mentions import EVERYONE, handed_to, said_in
from golutra_py.protocol.models import DeliveryState, Message
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.deliveries import DeliveryFields, StoredDelivery
from golutra_py.storage.delivery_rules import Circumstance
from golutra_py.storage.members import StoredMember
from golutra_py.storage.settings_file import SettingsFile
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Cause, Turn


class Obstacle(Enum):
    """Why a chain can pay for no further hand-off."""

    STOPPED = auto()
    NO_BUDGET = auto()


class Handoffs:
    """Passes work and answers between members. Call its methods inside a transaction."""

    def __init__(self, store: Store, settings: SettingsFile, wakeups: Wakeups) -> None:
        self._store = store
        self._deliveries = store.deliveries
        self._chains = store.chains
        self._settings = settings
        self._wakeups = wakeups

    def from_person(self, message_id: MessageId, member: StoredMember, *, urgent: bool = False) -> None:
        """Queue a person's message, which begins a chain."""
        if not self._has_room(member):
            raise RefusedError(Phrase.QUEUE_FULL.code(name=member.name, most=limits.QUEUE_LENGTH))
        if member.dnd:
            reason = Phrase.DO_NOT_DISTURB.code()
            self._deliveries.add(message_id, member, DeliveryState.SKIPPED, reason=reason, chain_id=message_id)
        else:
            self._deliveries.add(message_id, member, DeliveryState.QUEUED, chain_id=message_id, urgent=urgent)
            self._wakeups.wake(member.id)

    def from_app(self, message_id: MessageId, member: StoredMember, chain_id: MessageId, *, forced: bool) -> None:
        """Queue a message of the app's in a chain, at no charge. A `forced` one goes past do-not-disturb."""
        if member.dnd and not forced:
            reason = Phrase.DO_NOT_DISTURB.code()
            self._deliveries.add(message_id, member, DeliveryState.SKIPPED, reason=reason, chain_id=chain_id)
        else:
            self._deliveries.add(message_id, member, DeliveryState.QUEUED, chain_id=chain_id, forced=forced)
            self._wakeups.wake(member.id)

    def charge(self, chain_id: MessageId) -> Obstacle | None:
        """Use up one of a chain's hand-offs, or return why that cannot be."""
        chain = self._chains.get(chain_id)
        if chain.stopped or chain.used >= self._settings.last_good().handoff_budget:
            return Obstacle.STOPPED if chain.stopped else Obstacle.NO_BUDGET
        self._chains.update(chain_id, used=chain.used + 1)
        return None

    def note_refusal(self, member_id: MemberId, chain_id: MessageId) -> None:
        """Let a member's hand-offs in a chain wait for the user, so that no teammate does what was refused to it."""
        self._chains.update(chain_id, refused=sorted({*self._chains.get(chain_id).refused, member_id}))

    def was_refused(self, member_id: MemberId, chain_id: MessageId) -> bool:
        return member_id in self._chains.get(chain_id).refused

    def agents_named(self, author: StoredMember, names: list[str]) -> list[StoredMember]:
        """Return the author's teammates with those names. Shells are left out: an agent's words never reach one."""
        agents = (one for one in self._store.members.of_workspace(author.workspace_id) if one.spec.is_agent)
        return [one for one in agents if one.id != author.id and (EVERYONE in names or one.name in names)]

    def ask(self, author: StoredMember, turn: Turn | None, message_id: MessageId, members: list[StoredMember]) -> None:
        """Queue an agent's message for teammates. `turn` is the one in which it was written, if any."""
        delivery = self._deliveries.find(turn.delivery_id) if turn else None
        chain_id = turn.chain_id if turn else self.last_chain(author.id)
        debt_id = _debt_id(delivery) if delivery else None
        origin: DeliveryFields = {"chain_id": chain_id, "asker_id": author.id, "debt_id": debt_id}
        for ask in [self._deliveries.add(message_id, member, DeliveryState.QUEUED, **origin) for member in members]:
            self._admit(ask)

    def answer(self, author: StoredMember, turn: Turn, reply: Message | None, *, more_to_come: bool) -> None:
        """End a turn's delivery as answered, and pass the reply on: to those it names, or else to whoever asked.

        With `more_to_come`, agents still work for it in the background: the delivery stays open, and the asker gets
        their reports in place of a first "Started".
        """
        delivery = self._deliveries.find(turn.delivery_id)
        has_asked = reply is not None and author.spec.is_agent and self._hand_on(author, turn, reply)
        is_report = turn.cause is Cause.BACKGROUND
        if delivery:
            answer = None if has_asked or (more_to_come and not is_report) else reply
            self.settle(delivery, answer, further=is_report, more_to_come=more_to_come)

    def settle(self, delivery: StoredDelivery, answer: Message | None, *, further: bool, more_to_come: bool) -> None:
        """End a delivery as answered, and return the answer to whoever asked. A `further` one follows an earlier."""
        if delivery.state is DeliveryState.QUEUED:
            pass  # the user has sent it again meanwhile
        elif more_to_come:
            self._deliveries.move(
                delivery, DeliveryState.DELIVERED, Phrase.IN_BACKGROUND.code(), circumstance=Circumstance.IN_BACKGROUND
            )
        else:
            self._deliveries.move(delivery, DeliveryState.ANSWERED)
        for joined in self._deliveries.joined_to(delivery.id):
            self.settle(joined, answer, further=further, more_to_come=more_to_come)
        if answer and further:
            self._reopen_debts(delivery)
        if answer and (debt := self._unpaid_debt(delivery)):
            self._deliveries.update_unseen(debt.id, answer_id=answer.id, failure=None, returned=False)
            self._return_answers(debt)

    def _hand_on(self, author: StoredMember, turn: Turn, reply: Message) -> bool:
        """Pass the reply to those whom it names, and return whether the turn has asked anyone, also by tool."""
        asked = {ask.member_id for post in self._store.messages.posted_in(turn.id) for ask in post.deliveries}
        team = [one.name for one in self._store.members.of_workspace(author.workspace_id)]
        names = [name for words in said_in(reply) for name in handed_to(words, team)]
        members = [member for member in self.agents_named(author, names) if member.id not in asked]
        self.ask(author, turn, reply.id, members)
        return bool(members or asked)

    def _reopen_debts(self, delivery: StoredDelivery) -> None:
        """Let a further answer travel the whole way that the first one took."""
        debt = self._deliveries.find(_debt_id(delivery))
        while debt and debt.asker_id and debt.returned:
            self._deliveries.update_unseen(debt.id, answer_id=None, failure=None, returned=False)
            debt = self._deliveries.find(debt.debt_id)

    def fail(
        self, delivery: StoredDelivery, state: DeliveryState, reason: Code, **fields: Unpack[DeliveryFields]
    ) -> None:
        """End a delivery without an answer, and tell whoever waits for one."""
        self._deliveries.move(delivery, state, reason, **fields)
        self._fail_debt(delivery, reason)
        for joined in self._deliveries.joined_to(delivery.id):
            self.fail(joined, state, reason, **fields)
        self._wakeups.wake(delivery.member_id)

    def end_queue(self, member_id: MemberId, state: DeliveryState, reason: Code) -> None:
        """End all that waits for a member. What the user sent past do-not-disturb is not skipped."""
        for delivery in self._deliveries.in_state(member_id, DeliveryState.QUEUED):
            if not (state is DeliveryState.SKIPPED and delivery.forced):
                self.fail(delivery, state, reason)

    def send_again(self, delivery: StoredDelivery, *, resume_at: float | None = None) -> None:
        """Queue an ended delivery again or, if it is paused, continue its whole chain with a new budget."""
        self._chains.update(delivery.chain_id, stopped=False)
        if delivery.is_paused:
            paused = [one for one in self._deliveries.of_chain(delivery.chain_id) if one.is_paused]
            # The user has seen only these hand-offs, so a refusal to a member that has made none still holds.
            refused = set(self._chains.get(delivery.chain_id).refused) - {one.asker_id for one in paused}
            self._chains.update(delivery.chain_id, used=0, refused=sorted(refused))
            for other in paused:
                self._admit(other)
            return
        if delivery.state is DeliveryState.QUEUED:  # it waits for a sign-in, with all of its queue
            self._deliveries.end_wait_for_sign_in(delivery.member_id)
            self._wakeups.wake(delivery.member_id)
            return
        if debt := self._unpaid_debt(delivery):
            self._deliveries.update_unseen(debt.id, failure=None, returned=False)
        tried = delivery.tried if resume_at else []
        self._deliveries.move(
            delivery, DeliveryState.QUEUED, forced=True, resume_at=resume_at, joins=None, urgent=False, tried=tried
        )
        self._wakeups.wake(delivery.member_id)

    def make_urgent(self, delivery: StoredDelivery) -> None:
        """Let a queued delivery go into the turn under way."""
        self._deliveries.move(
            delivery, DeliveryState.QUEUED, delivery.reason, circumstance=delivery.circumstance, urgent=True
        )
        self._wakeups.wake(delivery.member_id)

    def stop_all(self, member_ids: list[MemberId]) -> None:
        """Stop these members' chains and queues, so that a turn that ends before its interrupt hands nothing on."""
        for member_id in member_ids:
            skipped = self._deliveries.in_state(member_id, DeliveryState.SKIPPED)
            waiting = self._deliveries.in_state(member_id, DeliveryState.QUEUED)
            waiting += [delivery for delivery in skipped if delivery.is_paused]
            under_way = [*self._deliveries.in_state(member_id, DeliveryState.DELIVERED), *waiting]
            chains = [turn.chain_id for turn in self._store.background.turns_of(member_id)]
            for chain_id in {self.last_chain(member_id), *chains, *(delivery.chain_id for delivery in under_way)}:
                self._chains.update(chain_id, stopped=True)
            for delivery in waiting:
                self.fail(delivery, DeliveryState.CANCELLED, Phrase.STOPPED_ALL.code())

    def resume_chain(self, chain_id: MessageId) -> None:
        """Give a chain a new budget, since a person has spoken in it."""
        self._chains.update(chain_id, used=0, stopped=False)

    def stop_chain(self, chain_id: MessageId) -> None:
        """Cancel what waits in a chain, and let its turns under way hand nothing on."""
        self._chains.update(chain_id, stopped=True)
        for delivery in self._deliveries.of_chain(chain_id):
            if delivery.state is DeliveryState.QUEUED or delivery.is_paused:
                self.fail(delivery, DeliveryState.CANCELLED, Phrase.CANCELLED.code())

    def forget_member(self, member_id: MemberId) -> None:
        """Fail all that a removed member still owes, so that nobody waits for ever."""
        stopped = Phrase.STOPPED.code()
        self.end_queue(member_id, DeliveryState.CANCELLED, stopped)
        for ask in self._deliveries.owed_by(member_id):
            if ask.is_paused:
                self._deliveries.move(ask, DeliveryState.CANCELLED, stopped)
            self._fail_debt(ask, stopped)
        for delivery in self._deliveries.in_state(member_id, DeliveryState.DELIVERED):
            self.fail(delivery, DeliveryState.CANCELLED, stopped)
        self._chains.delete(_own_chain(member_id))

    def present_chain(self, member_id: MemberId) -> MessageId:
        """Return the chain of a member's open turn, or else the one that it worked for last."""
        turn = self._store.turns.open_for(member_id)
        return turn.chain_id if turn else self.last_chain(member_id)

    def last_chain(self, member_id: MemberId) -> MessageId:
        """Return the chain that a member worked for last, which pays for what it does unasked."""
        turn = self._store.turns.last_of(member_id)
        return turn.chain_id if turn else _own_chain(member_id)

    def _has_room(self, member: StoredMember) -> bool:
        return self._deliveries.queue_length(member.id) < limits.QUEUE_LENGTH

    def _admit(self, delivery: StoredDelivery) -> None:
        """Let a delivery from one agent to another into its queue, and charge the chain for it."""
        chain = self._chains.get(delivery.chain_id)
        member = self._store.members.find(delivery.member_id)
        if chain.stopped or member is None:
            reason = Phrase.STOPPED_ALL if chain.stopped else Phrase.STOPPED
            self.fail(delivery, DeliveryState.CANCELLED, reason.code())
        elif member.dnd:
            self.fail(delivery, DeliveryState.SKIPPED, Phrase.DO_NOT_DISTURB.code())
        elif delivery.asker_id in chain.refused:
            self.pause(delivery, Phrase.AFTER_REFUSAL.code(name=self._store.members.get(delivery.asker_id).name))
        elif not self._has_room(member) or self.charge(delivery.chain_id):
            self.pause(delivery, Phrase.BUDGET.code())
        else:
            self._deliveries.move(delivery, DeliveryState.QUEUED)
            self._wakeups.wake(member.id)

    def pause(self, delivery: StoredDelivery, reason: Code) -> None:
        self._deliveries.move(delivery, DeliveryState.SKIPPED, reason, circumstance=Circumstance.PAUSED)

    def release(self, delivery: StoredDelivery) -> None:
        """Put a paused delivery into its queue, at no charge."""
        self._deliveries.move(delivery, DeliveryState.QUEUED)
        self._wakeups.wake(delivery.member_id)

    def _unpaid_debt(self, delivery: StoredDelivery) -> StoredDelivery | None:
        """Return the teammate's ask that the turn for this delivery works for, unless that has its answer."""
        debt = self._deliveries.find(_debt_id(delivery))
        return debt if debt and debt.asker_id and debt.answer_id is None else None

    def _fail_debt(self, delivery: StoredDelivery, reason: Code) -> None:
        if debt := self._unpaid_debt(delivery):
            self._deliveries.update_unseen(debt.id, failure=debt.failure or reason)
            self._return_answers(debt)

    def _return_answers(self, debt: StoredDelivery) -> None:
        """Return the teammates' answers to the asker, once all who were asked in that message have answered."""
        asker = self._store.members.find(debt.asker_id)
        asks = self._deliveries.unreturned_asks(debt.message_id, asker.id) if asker else []
        if not (asker and asks) or any(ask.answer_id is None and ask.failure is None for ask in asks):
            return
        for ask in asks:
            self._deliveries.update_unseen(ask.id, returned=True)
        if not asker.spec.is_agent:  # a shell would run the answers as commands
            return
        # A person who cancelled every ask, or stopped the chain, wants no further turn.
        if self._chains.get(debt.chain_id).stopped or all(map(_was_called_off, asks)):
            if upstream := self._deliveries.find(debt.debt_id):
                self._fail_debt(upstream, Phrase.CANCELLED.code())
            return
        messages = self._store.messages
        answers = [answer.id for ask in asks if (answer := messages.find(ask.answer_id))]
        conversation_id = messages.get(debt.message_id).conversation_id
        carrier = max(answers) if answers else messages.add_notice(conversation_id, Phrase.NO_ANSWERS.code())
        origin: DeliveryFields = {
            "chain_id": debt.chain_id,
            "debt_id": debt.debt_id,
            "returns": [ask.id for ask in asks],
        }
        self._admit(self._deliveries.add(carrier, asker, DeliveryState.QUEUED, **origin))


def _was_called_off(ask: StoredDelivery) -> bool:
    """Say whether a person cancelled the ask. Refusing one request for permission is news that the asker needs."""
    return ask.state is DeliveryState.CANCELLED and ask.circumstance is not Circumstance.REFUSED


def _debt_id(delivery: StoredDelivery) -> DeliveryId | None:
    """Return the ask that a turn for this delivery has to answer: the delivery itself, unless it is a return."""
    return delivery.debt_id if delivery.returns else delivery.id


def _own_chain(member_id: MemberId) -> MessageId:
    """Return the chain of a member that has had no turn yet. No message has a negative id."""
    return MessageId(-member_id)
