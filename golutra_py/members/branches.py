"""Says what lies after a point of the chat: the turns that a rewind drops, their messages, and what stays of them."""

from dataclasses import dataclass
from pathlib import PurePath

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, MessageId
from golutra_py.protocol.models import Message, Step
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.tasks import UNDER_WAY, AttemptState
from golutra_py.storage.folds import Branch, Fold
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Turn

_NAMED_FILES = 20


@dataclass(frozen=True)
class Dropped:
    """All that follows a branch, as the database has it now."""

    message: Message  # the user's, or the line of the fold that comes back
    fold: Fold | None  # that one
    branch: Branch
    members: list[StoredMember]
    turns: list[Turn]
    first_id: MessageId | None  # the user's message that goes: that one, or the one that had replaced the fold's


def dropped_at(store: Store, message_id: MessageId) -> Dropped:
    """Return what a resend of that message drops or, for a fold's line, what makes way for its return."""
    message, fold = store.messages.get(message_id), store.folds.find(message_id)
    if store.conversations.get(message.conversation_id).task_id:
        raise RefusedError(Phrase.CHAT_IS_CLOSED.code())
    if fold is None and message.author_kind != "user":
        raise RefusedError(Phrase.NOT_YOUR_MESSAGE.code())
    first = store.messages.find(fold.replaced_by) if fold else message
    last_turns = (_last_turns_before(store, first) if first else {}) | (fold.branch.last_turns if fold else {})
    branch = Branch(message_id=fold.branch.message_id if fold else message.id, last_turns=last_turns)
    members = [*filter(None, map(store.members.find, branch.last_turns))]
    turns = [turn for one in members for turn in store.turns.after(one.id, branch.last_turns[one.id])]
    dropped = Dropped(message, fold, branch, members, turns, first.id if first else None)
    for member in members:
        _require_free(store, member, dropped)
    return dropped


def _require_free(store: Store, member: StoredMember, dropped: Dropped) -> None:
    """Refuse if the member has work under way on which a task or a teammate waits."""
    attempt, turn = store.attempts.open_for(member.id), store.turns.open_for(member.id)
    if attempt and (attempt.state in UNDER_WAY or (attempt.message_id or 0) > dropped.branch.message_id):
        raise RefusedError(Phrase.REWIND_IN_TASK.code(name=member.name, id=attempt.task_id))
    delivery = store.deliveries.find(turn.delivery_id) if turn else None
    ask = store.deliveries.find(delivery.debt_id) if delivery and delivery.returns else delivery
    if turn and ask and ask.asker_id and turn.chain_id not in messages_of(store, dropped, 0):
        raise RefusedError(Phrase.REWIND_IN_HAND_OFF.code(name=member.name))


def _last_turns_before(store: Store, message: Message) -> dict[MemberId, int]:
    last_turns: dict[MemberId, int] = {}
    for delivery in (store.deliveries.get(one.id) for one in message.deliveries):
        if own := store.turns.first_for(delivery.id):
            last_turns[delivery.member_id] = own.id - 1
        elif joined := store.turns.first_for(delivery.joins):
            last_turns[delivery.member_id] = joined.id
        elif delivery.state.settled and (later := store.turns.first_behind(delivery.member_id, delivery.id)):
            last_turns[delivery.member_id] = later.id - 1
    return last_turns


def messages_of(store: Store, dropped: Dropped, newest_id: int) -> set[MessageId]:
    """Return the messages to fold. One that a teammate wrote stays, and so does one that a teammate also got."""
    member_ids, branch = [one.id for one in dropped.members], dropped.branch
    found = {dropped.first_id} if dropped.first_id else set()
    for turn in dropped.turns:
        found |= {one.id for one in _said_in(store, turn)}
        delivery = store.deliveries.find(turn.delivery_id) if turn.parent_id is None else None
        is_retry = delivery and store.turns.first_for(delivery.id) not in dropped.turns  # of a turn that stays
        cause = store.messages.find(delivery.message_id) if delivery and not is_retry else None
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
    targets = {merged_into(store, turn) for turn in dropped.turns if has_changes(store, turn)}
    codes = [Phrase.STAYS_MERGED.code(branch=target) for target in sorted(filter(None, targets))]
    codes += [Phrase.STAYS_HANDED_OFF.code(names=", ".join(helpers))] if helpers else []
    used_tools = [message for message in said if any(step.kind == "tool" for step in message.steps)]
    has_run = any(_reaches_further(step) for one in used_tools for step in one.steps)
    if has_run or any(not member.spec.is_agent for member in dropped.members):
        codes.append(Phrase.STAYS_RUN.code())
    if any(one.changes is None and not (one.streaming or one.changes_pending) for one in used_tools):
        codes.append(Phrase.STAYS_UNRECORDED.code())
    if any(turn.outcome is None for turn in dropped.turns):
        codes.append(Phrase.STAYS_UNFINISHED.code())
    if busy := [one.name for one in dropped.members if store.background.of_member(one.id)]:
        codes.append(Phrase.ENDS_BACKGROUND.code(names=", ".join(busy)))
    if any(store.deliveries.get(one.id).joins for one in dropped.message.deliveries):
        codes.append(Phrase.STAYS_JOINED.code())
    return codes


def _reaches_further(step: Step) -> bool:
    """Say whether a step may have done more than read, or change the workspace's files."""
    if step.path:
        return bool(step.diff) and (PurePath(step.path).is_absolute() or ".." in PurePath(step.path).parts)
    return step.kind == "tool" and not step.todos


def merged_into(store: Store, turn: Turn) -> str | None:
    """Return the branch that has the turn's work already. To take that back would make the next merge delete it."""
    work, attempt = store.work.find(turn.member_id), store.attempts.of_chain(turn.chain_id)
    if work and turn.started_at < (work.merged_at or 0):
        return work.merged_into
    return work.target if work and attempt and attempt.state is AttemptState.ACCEPTED else None


def note_on_kept(paths: list[str]) -> Code | None:
    more = ["…"] * (len(paths) > _NAMED_FILES)
    return Phrase.STAYS_UNSURE.code("\n".join([*paths[:_NAMED_FILES], *more])) if paths else None
