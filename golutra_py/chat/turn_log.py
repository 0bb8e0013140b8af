"""Writes one member's turns into the chat: one message a turn, under the message that caused it."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager

from golutra_py.agents.observations import Outcome
from golutra_py.agents.reports import Finished, Reply
from golutra_py.chat.deliveries import StoredDelivery
from golutra_py.chat.handoffs import Handoffs
from golutra_py.chat.roster import StoredMember
from golutra_py.chat.store import Store
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import DeliveryState, Message

_RECORD_LAG_S = 5  # a turn that a person typed began at most this long before we saw it


class TurnLog:
    def __init__(self, store: Store, handoffs: Handoffs, member: StoredMember) -> None:
        self._handoffs = handoffs
        self._posted: list[Message] = []
        self._store = store
        self._member = member
        self.delivery: StoredDelivery | None = None
        self._reply_id: int | None = None

    @property
    def is_open(self) -> bool:
        return self.delivery is not None or self._reply_id is not None

    def sending(self, delivery: StoredDelivery) -> None:
        """On the disk before the first key, so that a crash can never lead to typing it again."""
        with self._store.transaction():
            self._store.deliveries.move(delivery, DeliveryState.SENDING, sent_at=time.time(), reply_id=None)
        self.delivery = delivery

    def reopen(self, delivery: StoredDelivery) -> None:
        self.delivery, self._reply_id = delivery, delivery.reply_id

    def accepted(self) -> None:
        message, conversation_id = self._message(), self.conversation_id()
        with self._store.transaction():
            reply_id = self._store.messages.add(
                *(conversation_id, self._member.spec.name, "member", ""),
                member_id=self._member.id,
                streaming=True,
                reply_to=message.id if message else None,
            )
            if self.delivery:
                self._store.deliveries.move(self.delivery, DeliveryState.DELIVERED, reply_id=reply_id)
        self._reply_id = reply_id

    def began(self, prompt: str, user_name: str) -> None:
        with self._all_or_nothing():
            if prompt:
                message_id = self._store.messages.add(self._direct_chat_id(), user_name, "user", prompt)
                columns = {"chain_id": message_id, "sent_at": time.time() - _RECORD_LAG_S}
                self.delivery = self._store.deliveries.add(message_id, self._member, DeliveryState.DELIVERED, **columns)
            self.accepted()

    def progress(self, reply: Reply) -> None:
        if self._reply_id:
            self._store.messages.write_reply(self._reply_id, reply.text, reply.steps)

    def posted(self, message: Message) -> None:
        """The member posted this by tool."""
        if self.is_open:
            self._posted.append(message)

    def unconfirmed(self) -> None:
        if delivery := self.delivery:
            with self._all_or_nothing():
                self.delivery = None
                self._handoffs.fail(delivery, DeliveryState.UNCERTAIN, Phrase.UNCONFIRMED)

    def finished(self, finished: Finished, *, stopped_by: Phrase | None = None) -> None:
        """The reply, the delivery's end and what it sets off are one transaction: a crash loses no hand-off."""
        state, notice = _verdict(finished, stopped_by)
        reply, messages = finished.reply, self._store.messages
        with self._all_or_nothing():
            if self._reply_id is None and (reply.text or reply.steps):
                self.accepted()
            twin = self._posted_twin(reply.text)
            delivery, reply_id, posted = self.delivery, self._reply_id, self._posted
            self.delivery, self._reply_id, self._posted = None, None, []
            if reply_id and twin:
                messages.take_the_place_of(reply_id, twin.id)
                reply_id = twin.id
            if reply_id:
                messages.write_reply(reply_id, reply.text, reply.steps, notice=notice)
            if state is DeliveryState.ANSWERED:
                self._handoffs.answer(self._member, delivery, messages.find(reply_id or 0), posted)
            elif delivery:
                self._handoffs.fail(delivery, state, notice)

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        """If the disk fails, the turn stays as it was, so that the same call can be made again."""
        before = self.delivery, self._reply_id, self._posted
        try:
            with self._store.transaction():
                yield
        except sqlite3.OperationalError:
            self.delivery, self._reply_id, self._posted = before
            raise

    def conversation_id(self) -> int:
        message = self._message()
        return message.conversation_id if message else self._direct_chat_id()

    def _message(self) -> Message | None:
        """None also if the conversation was cleared meanwhile."""
        return self._store.messages.find(self.delivery.message_id) if self.delivery else None

    def _posted_twin(self, text: str) -> Message | None:
        here = (post for post in self._posted if post.conversation_id == self.conversation_id())
        return next((post for post in here if post.text.split() == text.split()), None)

    def _direct_chat_id(self) -> int:
        return self._store.conversations.direct_chat(self._member.id).id


def _verdict(finished: Finished, stopped_by: Phrase | None) -> tuple[DeliveryState, str]:
    detail = str(finished.ending.detail)
    match finished.ending.outcome:
        case Outcome.DONE if finished.cut_short:
            return DeliveryState.UNCERTAIN, Phrase.CUT_SHORT
        case Outcome.DONE:
            return DeliveryState.ANSWERED, "" if finished.reply.text else Phrase.NO_TEXT
        case Outcome.INTERRUPTED:
            return DeliveryState.CANCELLED, Phrase.INTERRUPTED
        case Outcome.ERROR:
            return DeliveryState.FAILED, Phrase.API_ERROR.detailed(detail)
        case Outcome.EXITED if stopped_by is Phrase.STOPPED:
            return DeliveryState.CANCELLED, stopped_by
        case Outcome.EXITED:
            return DeliveryState.FAILED, stopped_by or Phrase.EXITED.detailed(detail)
