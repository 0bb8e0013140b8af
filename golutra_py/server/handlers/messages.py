"""Requests about conversations and their messages."""

from golutra_py.chat import channels
from golutra_py.members.budgets import allow_again
from golutra_py.protocol import requests
from golutra_py.protocol.errors import ForbiddenError
from golutra_py.protocol.models import Conversation, DeliveryState, Message
from golutra_py.protocol.phrases import Phrase
from golutra_py.server.dispatch import handles, require_own_workspace
from golutra_py.server.engine import Engine
from golutra_py.server.guard import Caller
from golutra_py.server.member_view import MemberView
from golutra_py.storage.delivery_rules import Circumstance


@handles
async def send_message(engine: Engine, request: requests.SendMessage, caller: Caller) -> Message:
    if caller.member_id is None:
        message_id = engine.router.from_user(request)
        engine.workplaces.offer(engine.store.conversations.workspace_of(request.conversation_id), request.env)
    elif request.command:
        raise ForbiddenError("Only the user can send a CLI's own command.")
    else:
        message_id = engine.router.from_member(caller.member_id, request.conversation_id, request.text, request.key)
    await engine.teams.catch_up(one.member_id for one in engine.store.messages.get(message_id).deliveries)
    return engine.store.messages.get(message_id)


@handles
async def control_delivery(engine: Engine, request: requests.ControlDelivery) -> None:
    delivery = engine.store.deliveries.get(request.delivery_id)
    match request.action:
        case "send" if delivery.circumstance is Circumstance.OVER_BUDGET:
            allow_again(engine.store, delivery)
            workspace_id = engine.store.members.get(delivery.member_id).workspace_id
            engine.workplaces.offer(workspace_id, request.env)
            await engine.teams.catch_up(one.id for one in engine.teams.members(workspace_id))
        case "send" | "resume_at_reset":
            with engine.store.transaction():
                (engine.router.send_again if request.action == "send" else engine.router.resume_at_reset)(delivery)
                engine.board.transitions.take_up_again(delivery)
            engine.workplaces.offer(engine.store.members.get(delivery.member_id).workspace_id, request.env)
            if delivery.state is DeliveryState.QUEUED:  # a CLI may read a new sign-in only at its start
                engine.teams.member(delivery.member_id).restart_when_idle()
        case "send_now":
            engine.router.send_now(delivery)
        case "cancel":
            engine.router.withdraw(delivery, Phrase.CANCELLED.code())
        case "paste":
            engine.router.require_allowed(delivery, "paste")
            engine.teams.member(delivery.member_id).paste(delivery)
            engine.router.withdraw(delivery, Phrase.PASTED.code())
    await engine.teams.catch_up([delivery.member_id])


@handles
def list_messages(engine: Engine, request: requests.ListMessages, caller: Caller) -> bytes:
    require_own_workspace(engine, caller, engine.store.conversations.workspace_of(request.conversation_id))
    if caller.member_id is not None:
        MemberView(engine, caller.member_id).require_readable(request.conversation_id)
    return engine.store.messages.page_as_json(
        request.conversation_id, before=request.before, after=request.after, limit=request.limit
    ).encode()


@handles
def get_thread(engine: Engine, request: requests.GetThread, caller: Caller) -> list[Message]:
    message = engine.store.messages.get(request.message_id)
    require_own_workspace(engine, caller, engine.store.conversations.workspace_of(message.conversation_id))
    replies = engine.store.messages.replies_to(message.id)
    if caller.member_id is None:
        return [message, *replies]
    return MemberView(engine, caller.member_id).thread(message, replies)


@handles
def mark_read(engine: Engine, request: requests.MarkRead) -> None:
    if request.up_to > engine.store.conversations.get(request.conversation_id).read_up_to:
        engine.store.conversations.update(request.conversation_id, read_up_to=request.up_to)


@handles
def save_draft(engine: Engine, request: requests.SaveDraft) -> None:
    engine.store.conversations.save_draft(request.conversation_id, request.text)


@handles
async def search_messages(engine: Engine, request: requests.SearchMessages) -> list[Message]:
    return await engine.store.messages.search(request.workspace_id, request.query, request.limit)


@handles
def list_closed_chats(engine: Engine, request: requests.ListClosedChats) -> list[Conversation]:
    return engine.store.conversations.closed(request.workspace_id, request.among)


@handles
def create_channel(engine: Engine, request: requests.CreateChannel) -> Conversation:
    return channels.create_channel(engine.store, request.workspace_id, request.name)


@handles
def update_conversation(engine: Engine, request: requests.UpdateConversation) -> None:
    channels.update_conversation(engine.store, request)


@handles
def clear_conversation(engine: Engine, request: requests.ClearConversation) -> None:
    engine.teams.clear(request.conversation_id, delete=request.delete)
