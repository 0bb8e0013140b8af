"""Makes the mentions in schedules, and teammates' fallbacks, follow a member's new name."""

from golutra_py.protocol.mentions import mentioned, recipients, without_leading_mentions
from golutra_py.protocol.models import fold_name
from golutra_py.storage.members import StoredMember
from golutra_py.storage.store import Store

_PROBE = "0" * 8


def rename_fallbacks(store: Store, member: StoredMember, new: str) -> None:
    """Give the new name to those whose fallback is this member. With an empty one, they have none."""
    for other in store.members.of_workspace(member.workspace_id):
        if fold_name(other.spec.fallback) == fold_name(member.name):
            store.members.update(other.id, spec=other.spec.model_copy(update={"fallback": new}))


def rename_in_schedules(store: Store, member: StoredMember, new: str) -> None:
    """Rewrite the schedules that mention a member, which still has its old name. A shell's command stays as it is."""
    team = store.members.of_workspace(member.workspace_id)
    names = [one.name for one in team]
    chats = {one.id: one for one in store.conversations.of_workspace(member.workspace_id)}
    for schedule in store.schedules.of_workspace(member.workspace_id):
        text, chat = schedule.spec.text, chats.get(schedule.conversation_id)
        is_run = chat and any(not one.spec.is_agent for one in recipients(text, chat, team))
        command = without_leading_mentions(text, names) if is_run else ""
        renamed = _with_new_name(text.removesuffix(command), member.name, new, names) + command
        if renamed != text:
            store.schedules.set_text(schedule, renamed)


def _with_new_name(text: str, old: str, new: str, names: list[str]) -> str:
    """Return the text with `new` wherever it mentions `old`, one of `names`. Code and addresses stay as they are."""
    for at in reversed([at for at, letter in enumerate(text) if fold_name(letter) == "@"]):
        end = at + 1 + len(old)
        # The first says that no longer name is meant, and the second that a mention counts in this place.
        is_old = fold_name(text[at + 1 : end]) == fold_name(old) and old in mentioned(_one_mention(text[at:]), names)
        if is_old and _PROBE in mentioned(f"{text[: at + 1]}{_PROBE} {text[end:]}", [_PROBE]):
            text = text[: at + 1] + new + text[end:]
    return text


def _one_mention(text: str) -> str:
    return "@" + fold_name(text[1:]).partition("@")[0]
