"""Writes turns that took place elsewhere into a new member's chat: those of a fork or of an import."""

from collections.abc import Sequence
from dataclasses import dataclass

from golutra_py.protocol.ids import ConversationId, MessageId
from golutra_py.protocol.models import DeliveryState, Step
from golutra_py.protocol.phrases import Code
from golutra_py.storage.database import Database
from golutra_py.storage.members import StoredMember
from golutra_py.storage.search import SearchIndex
from golutra_py.storage.steps import StepTable
from golutra_py.storage.turns import Cause

MOST_TURNS = 500
_MOST_STEPS = 5000  # together, since they are written in one transaction


@dataclass(frozen=True)
class Said:
    """A message that went to a member."""

    author: str
    author_kind: str
    text: str


@dataclass(frozen=True)
class PastTurn:
    """The messages that a member got, and its reply."""

    requests: Sequence[Said]
    text: str
    steps: Sequence[Step]
    at: float
    text_at: int | None = None
    notice: Code | None = None


class PastTurnWriter:
    """Nothing is announced, since the chat is not yet known. The turns have no usage, and hand nothing on."""

    def __init__(self, database: Database, search: SearchIndex) -> None:
        self._db = database
        self._search = search
        self._steps = StepTable(database)

    def add(self, member: StoredMember, chat_id: ConversationId, turns: Sequence[PastTurn]) -> None:
        """Write them as read. The oldest lose their steps if there are very many."""
        steps_left = sum(len(turn.steps) for turn in turns)
        for turn in turns:
            reply_id = self._add_turn(member, chat_id, turn)
            if steps_left <= _MOST_STEPS:
                self._steps.change(reply_id, [], turn.steps)
                self._db.update("messages", reply_id, text_at=turn.text_at)
            steps_left -= len(turn.steps)
            self._db.update("conversations", chat_id, read_up_to=reply_id)

    def _add_turn(self, member: StoredMember, chat_id: ConversationId, turn: PastTurn) -> MessageId:
        whose = {"member_id": member.id, "member": member.name, "state": DeliveryState.ANSWERED}
        request_id = delivery_id = None
        for said in turn.requests:
            message_id = self._add_message(chat_id, said, turn.at)
            request_id = request_id or message_id
            added = self._db.insert(
                "deliveries", message_id=message_id, chain_id=request_id, joins=delivery_id, **whose
            )
            delivery_id = delivery_id or added
        reply = Said(member.name, "member", turn.text)
        reply_id = self._add_message(
            chat_id, reply, turn.at, member_id=member.id, reply_to=request_id, notice=turn.notice
        )
        self._db.insert(
            "turns",
            member_id=member.id,
            cause=Cause.DELIVERY if delivery_id else Cause.BACKGROUND,
            delivery_id=delivery_id,
            chain_id=request_id or reply_id,
            reply_id=reply_id,
            started_at=turn.at,
            ended_at=turn.at,
            outcome=DeliveryState.ANSWERED,
        )
        return reply_id

    def _add_message(self, chat_id: ConversationId, said: Said, at: float, **more: object) -> MessageId:
        message_id: MessageId = self._db.insert(
            "messages", conversation_id=chat_id, created_at=at, finished_at=at, **vars(said), **more
        )
        self._search.add(message_id, said.text)
        return message_id
