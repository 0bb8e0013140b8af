"""Says what lies after a point of the chat: the turns that a rewind drops, their messages, and what stays of them."""

from dataclasses import dataclass

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.protocol.models import Message
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import UNDER_WAY
from golutra_py.storage.folds import Branch, Fold
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Turn


@dataclass(frozen=True)
class Dropped:
    """All that follows a branch, as the database has it now."""

    message: Message  # the user's, or the line of the fold that comes back
    fold: Fold | None  # that one
    branch: Branch
    members: list[StoredMember]
    turns: list[Turn]


def dropped_at(store: Store, message_id: MessageId) -> Dropped:
    """Return what a resend of that message drops or, for a fold's line, what makes way for its return."""
    message, fold = store.messages.get(message_id), store.folds.find(message_id)
    if store.conversations.get(message.conversation_id).task_id:
        raise RefusedError(Phrase.CHAT_IS_CLOSED.code())
    if fold is None and message.author_kind != "user":
        raise RefusedError(Phrase.NOT_YOUR_MESSAGE.code())
    branch = fold.branch if fold else _branch_before(store, message)
    members = [*filter(None, map(store.members.find, branch.last_turns))]
    turns = [turn for one in members for turn in store.turns.after(one.id, branch.last_turns[one.id])]
    for member in members:
        attempt = store.attempts.open_for(member.id)
        if attempt and (attempt.state in UNDER_WAY or (attempt.message_id or 0) > branch.message_id):
            raise RefusedError(Phrase.REWIND_IN_TASK.code(name=member.name, id=attempt.task_id))
    return Dropped(message, fold, branch, members, turns)


def _branch_before(store: Store, message: Message) -> Branch:
    last_turns: dict[MemberId, int] = {}
    for delivery in (store.deliveries.get(one.id) for one in message.deliveries):
        if own := store.turns.first_for(delivery.id):
            last_turns[delivery.member_id] = own.id - 1
        elif joined := store.turns.first_for(delivery.joins):
            last_turns[delivery.member_id] = joined.id
    return Branch(message_id=message.id, last_turns=last_turns)


def messages_of(store: Store, dropped: Dropped, newest_id: int) -> set[MessageId]:
    """Return the messages to fold. One that a teammate wrote stays, and so does one that a teammate also got."""
    member_ids, branch = [one.id for one in dropped.members], dropped.branch
    found = set() if dropped.fold else {dropped.message.id}
    for turn in dropped.turns:
        found |= {one.id for one in _said_in(store, turn)}
        delivery = store.deliveries.find(turn.delivery_id) if turn.parent_id is None else None
        cause = store.messages.find(delivery.message_id) if delivery else None
        if cause and cause.author_kind != "member" and all(one.member_id in member_ids for one in cause.deliveries):
            found.add(cause.id)
    for chat_id in {dropped.message.conversation_id, *map(store.conversations.direct_chat_id, member_ids)}:
        found.update(store.folds.turnless_messages(chat_id, branch.message_id, newest_id, member_ids))
    for line_id, fold in store.folds.shown().items():  # it can only come back onto the turns that go now
        if any(last > branch.last_turns.get(member_id, last) for member_id, last in fold.branch.last_turns.items()):
            found.add(line_id)
    return found


def _said_in(store: Store, turn: Turn) -> list[Message]:
    return [*store.messages.posted_in(turn.id), *filter(None, [store.messages.find(turn.reply_id)])]


def has_changes(store: Store, turn: Turn) -> bool:
    """Say whether the turn's record has changes that are still in force."""
    reply = store.messages.find(turn.reply_id)
    return bool(reply and reply.changes and not turn.undone)


def lasting(store: Store, dropped: Dropped) -> list[Code]:
    """Say what those turns did that no rewind takes back."""
    said = [message for turn in dropped.turns for message in _said_in(store, turn)]
    asks = [ask for message in said for ask in message.deliveries if ask.member_id not in dropped.branch.last_turns]
    helpers = sorted({ask.member for ask in asks if store.turns.first_for(ask.id)})
    codes = [Phrase.STAYS_MERGED.code(branch=branch) for branch in _merged_into(store, dropped.turns)]
    codes += [Phrase.STAYS_HANDED_OFF.code(names=", ".join(helpers))] if helpers else []
    used_tools = [message for message in said if any(step.kind == "tool" for step in message.steps)]
    has_run = any(step.kind == "tool" and not (step.path or step.todos) for one in used_tools for step in one.steps)
    if has_run or any(not member.spec.is_agent for member in dropped.members):
        codes.append(Phrase.STAYS_RUN.code())
    if any(one.changes is None and not (one.streaming or one.changes_pending) for one in used_tools):
        codes.append(Phrase.STAYS_UNRECORDED.code())
    if any(store.deliveries.get(one.id).joins for one in dropped.message.deliveries):
        codes.append(Phrase.STAYS_JOINED.code())
    return codes


def _merged_into(store: Store, turns: list[Turn]) -> list[str]:
    branches = set()
    for turn in turns:
        work = store.work.find(turn.member_id)
        if work and work.merged_into and turn.started_at < (work.merged_at or 0) and has_changes(store, turn):
            branches.add(work.merged_into)
    return sorted(branches)
