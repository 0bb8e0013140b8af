"""Makes, changes and clears conversations."""

from golutra_py.chat.names import valid_channel_name
from golutra_py.protocol import limits
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.models import Conversation, fold_name
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import UpdateConversation
from golutra_py.protocol.roles import LEAD_OPENINGS
from golutra_py.storage.store import Store

GENERAL = "#general"


def create_channel(store: Store, workspace_id: WorkspaceId, name: str) -> Conversation:
    return store.conversations.add_channel(store.workspaces.get(workspace_id).id, _free_name(store, workspace_id, name))


def update_conversation(store: Store, request: UpdateConversation) -> None:
    conversation = store.conversations.get(request.conversation_id)
    changes = request.model_dump(exclude={"conversation_id"}, exclude_none=True)
    if conversation.member_id and changes.keys() & {"name", "lead_id"}:
        raise RefusedError("A direct chat has its member's name, and no lead.")
    if request.name is not None:
        if conversation.name == GENERAL:
            raise RefusedError(f"{GENERAL} keeps its name.")
        changes["name"] = _free_name(store, conversation.workspace_id, request.name, renaming=conversation.id)
    if request.lead_id:
        lead = store.members.get(request.lead_id)
        if lead.workspace_id != conversation.workspace_id or not lead.spec.is_agent:
            raise RefusedError(
                "The lead must be an agent of this workspace: a shell would run everything that is said."
            )
    elif request.lead_id == 0:
        changes["lead_id"] = None
    if changes:
        store.conversations.update(conversation.id, **changes)


def first_lead_id(store: Store, conversation: Conversation) -> MemberId | None:
    """Return who is to lead a new #general: the agent whose role is Lead, or else the only agent.

    Once a message there has reached a member, having no lead is the user's choice.
    """
    if conversation.name != GENERAL or conversation.lead_id or store.messages.has_involved_members(conversation.id):
        return None
    agents = [member for member in store.members.of_workspace(conversation.workspace_id) if member.spec.is_agent]
    leads = [agent.id for agent in agents if agent.spec.role.startswith(LEAD_OPENINGS)]
    return next(iter(leads), agents[0].id if len(agents) == 1 else None)


def clear_conversation(store: Store, conversation: Conversation, *, delete: bool) -> None:
    """Delete a conversation's messages, also those that still wait, and with `delete` the channel itself."""
    if delete and (conversation.member_id or conversation.name == GENERAL):
        raise RefusedError(f"{GENERAL} and direct chats can be cleared, but not deleted.")
    with store.transaction():
        store.messages.clear(conversation.id)
        if delete:
            store.conversations.delete(conversation.id)


def _free_name(store: Store, workspace_id: WorkspaceId, name: str, *, renaming: int | None = None) -> str:
    name = valid_channel_name(name)
    others = [other for other in store.conversations.of_workspace(workspace_id) if other.id != renaming]
    if any(fold_name(other.name) == fold_name(name) for other in others):
        raise RefusedError(Phrase.CHANNEL_EXISTS.code(name=name))
    if sum(other.member_id is None for other in others) >= limits.CHANNELS:
        raise RefusedError(Phrase.TOO_MANY_CHANNELS.code(most=limits.CHANNELS))
    return name
