"""Words a member's stored turns for a new conversation: within a budget in its first prompt, and in pages by tool."""

from collections.abc import Iterator
from dataclasses import dataclass

from golutra_py.members import prompts
from golutra_py.members.accounts import adapter_of
from golutra_py.members.change_notes import listed
from golutra_py.protocol.models import Message, Step
from golutra_py.protocol.phrases import english
from golutra_py.storage.members import StoredMember
from golutra_py.storage.past_turns import PastTurn, Said
from golutra_py.storage.store import Store
from golutra_py.storage.turns import Cause, Turn

BUDGET_CHARS = 48_000
_LISTED_STEPS = 40
_STEP_CHARS = 160
_BATCH = 50


@dataclass(frozen=True)
class Handed:
    """The earlier turns that fit into a prompt."""

    text: str
    given: int
    count: int  # of all that the member remembers


def newest_first(store: Store, member: StoredMember, *, up_to: int, after: int | None = None) -> Iterator[Turn]:
    """Yield the turns that a member remembers, from that one backwards."""
    after = member.remembers_after if after is None else after
    while batch := store.turns.remembered(member.id, after, up_to, _BATCH):
        yield from batch
        up_to = batch[-1].id - 1


def handed_turns(store: Store, member: StoredMember, up_to: int) -> Handed:
    """Return the first request, the one that began the latest work, and as many of the latest turns as fit, whole."""
    count = store.turns.count_remembered(member.id, member.remembers_after, up_to)
    if not count or adapter_of(member.spec).takes_lines:
        return Handed("", 0, count)
    profile = store.profiles.find(member.spec.profile)
    # A character for each token of a small model's context is about a quarter of it.
    room = min(BUDGET_CHARS, (profile and profile.context_size) or BUDGET_CHARS)
    share, latest = room // 4, next(newest_first(store, member, up_to=up_to))
    firsts = (store.turns.first_remembered(member.id, member.remembers_after, one) for one in (None, latest.chain_id))
    words = {turn.id: _fitted(worded(store, turn), share) for turn in (*firsts, latest) if turn}
    for turn in newest_first(store, member, up_to=up_to):
        whole = worded(store, turn)
        if sum(map(len, (words | {turn.id: whole}).values())) <= room:
            words[turn.id] = whole
        elif turn.id not in words:
            break
    return Handed("\n".join(words[turn_id] for turn_id in sorted(words)), len(words), count)


def _fitted(words: str, room: int) -> str:
    if len(words) <= room:
        return words
    return f"{words[: room // 2]}\n> […  {len(words) - room} characters are left out]\n> {words[-room // 2 :]}"


def worded(store: Store, turn: Turn) -> str:
    """Return a turn as a quotation, in which no line can pass for a new message."""
    reply = store.messages.get(turn.reply_id)
    lines = [f"{said.author}: {said.text}" for said in _requests(store, turn)]
    lines += _steps(reply.steps)
    lines += [f"You answered: {reply.text}"] if reply.text else []
    lines += [f"It ended so: {english(reply.notice)}"] if reply.notice else []
    if reply.changes:
        fate = "Files that you changed, which the user then undid" if reply.undone else "Files that you changed"
        lines.append(f"{fate}: {listed([one.path for one in reply.changes])}")
    return f"Turn {turn.id}:\n" + prompts.quoted("\n".join(lines))


def _steps(steps: list[Step]) -> list[str]:
    lines = [f"({len(steps) - _LISTED_STEPS} earlier steps are left out.)"] * (len(steps) > _LISTED_STEPS)
    for step in steps[-_LISTED_STEPS:]:
        if step.kind == "remark":
            lines.append(f"You said: {step.text}")
        else:
            outcome = {"failed": " (failed)", "running": " (not finished)"}.get(step.status or "", "")
            lines.append(f"You used {step.tool}: {' '.join(step.text[:_STEP_CHARS].split())}{outcome}")
    if todos := next((step.todos for step in reversed(steps) if step.todos), None):
        lines.append("Your to-do list: " + "; ".join(f"{one.text} ({one.state})" for one in todos))
    return lines


def as_past(store: Store, turn: Turn) -> PastTurn:
    reply = store.messages.get(turn.reply_id)
    return PastTurn(_requests(store, turn), reply.text, reply.steps, turn.started_at, reply.text_at, reply.notice)


def _requests(store: Store, turn: Turn) -> list[Said]:
    """Return what a turn was about: its message or the answers that it carried, and the messages that joined it."""
    delivery = None if turn.cause is Cause.BACKGROUND else store.deliveries.find(turn.delivery_id)
    if delivery is None:
        return []
    ids = [ask.answer_id for ask in filter(None, map(store.deliveries.find, delivery.returns))] or [delivery.message_id]
    ids += [one.message_id for one in store.deliveries.sharing_turn_of(delivery.id)]
    messages: Iterator[Message] = filter(None, map(store.messages.find, ids))
    return [Said(one.author, one.author_kind, one.text_or_notice) for one in messages]
