"""Requests about what waits for the user, the digest and alerts."""

from golutra_py.attention.digest import digest_of
from golutra_py.members.waiting import drop_wait
from golutra_py.protocol import alerts, attention
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import ControlDelivery
from golutra_py.protocol.tasks import RetryTask
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.server.handlers.messages import control_delivery
from golutra_py.server.handlers.tasks import retry_task


def _allowing(engine: Engine, key: str, action: attention.AttentionAction) -> attention.AttentionEntry:
    if action not in (entry := engine.attention.get(key)).actions:
        raise RefusedError(Phrase.WAITS_NO_MORE.code())
    return entry


def _dismiss(engine: Engine, entry: attention.AttentionEntry) -> None:
    engine.attention.dismiss(entry)
    if (member := entry.member) and entry.message_id:
        drop_wait(engine.store, member.id, entry.message_id)
        engine.teams.member(member.id).announce()
        for other in engine.attention.entries() if member.at_limit else ():  # its CLI still stands at that same limit
            if other.member and other.member.id == member.id and other.kind == "limit" and not other.message_id:
                engine.attention.dismiss(other)


@handles
def list_attention(engine: Engine, request: attention.ListAttention) -> list[attention.AttentionEntry]:
    return engine.attention.entries()


@handles
async def act_on_attention(engine: Engine, request: attention.ActOnAttention) -> None:
    entry = _allowing(engine, request.key, request.action)
    match request.action:
        case "dismiss":
            _dismiss(engine, entry)
        case "retry" if entry.task:
            await retry_task(engine, RetryTask(task_id=entry.task.id, env=request.env))
        case "send" | "resume_at_reset" as action if entry.delivery_id:
            await control_delivery(
                engine, ControlDelivery(delivery_id=entry.delivery_id, action=action, env=request.env)
            )


@handles
async def reply_to_attention(engine: Engine, request: attention.ReplyToAttention) -> None:
    entry = _allowing(engine, request.key, "reply")
    assert entry.member and entry.conversation_id
    engine.router.to_member(entry.member.id, entry.conversation_id, request.text)
    engine.workplaces.offer(entry.workspace_id, request.env)
    engine.teams.member(entry.member.id).announce()
    await engine.teams.catch_up([entry.member.id])


@handles
async def get_digest(engine: Engine, request: attention.GetDigest) -> attention.Digest:
    return await digest_of(engine.store, engine.teams, engine.attention, engine.sizes, request.seconds)


@handles
def mark_all_read(engine: Engine, request: attention.MarkAllRead) -> None:
    with engine.store.transaction():
        engine.store.conversations.mark_all_read()


@handles
async def add_alert_service(engine: Engine, request: alerts.AddAlertService) -> alerts.AlertService:
    return await engine.alerts.add(request.url, with_text=request.with_text)


@handles
def list_alert_services(engine: Engine, request: alerts.ListAlertServices) -> list[alerts.AlertService]:
    return engine.alerts.describe()


@handles
async def try_alert_services(engine: Engine, request: alerts.TryAlertServices) -> list[alerts.AlertService]:
    await engine.alerts.test()
    return engine.alerts.describe()


@handles
def remove_alert_service(engine: Engine, request: alerts.RemoveAlertService) -> None:
    engine.alerts.remove(request.name_or_url)
