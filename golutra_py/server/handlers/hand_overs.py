"""Requests that carry a conversation on."""

from golutra_py.members.accounts import account_of, spec_like, title_of
from golutra_py.members.waiting import drop_wait
from golutra_py.protocol import hand_overs
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import DeliveryState, Member, Message
from golutra_py.protocol.phrases import Phrase
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.storage.deliveries import AT_ONCE

_FOLDED_SHOWN = 1000


@handles
async def plan_rewind(engine: Engine, request: hand_overs.PlanRewind) -> hand_overs.RewindPlan:
    return await engine.rewinds.preview(request)


@handles
async def resend(engine: Engine, request: hand_overs.Resend) -> Message:
    message = engine.store.messages.get(await engine.rewinds.resend(request))
    engine.workplaces.offer(engine.store.conversations.workspace_of(message.conversation_id), request.env)
    await engine.teams.catch_up(one.member_id for one in message.deliveries)
    return engine.store.messages.get(message.id)


@handles
async def bring_back(engine: Engine, request: hand_overs.BringBack) -> None:
    chat_id = engine.store.messages.get(request.message_id).conversation_id
    engine.workplaces.offer(workspace_id := engine.store.conversations.workspace_of(chat_id), request.env)
    await engine.rewinds.bring_back(request)
    await engine.teams.catch_up(one.id for one in engine.teams.members(workspace_id))


@handles
def list_folded(engine: Engine, request: hand_overs.ListFolded) -> list[Message]:
    return engine.store.messages.folded_under(engine.store.messages.get(request.message_id).id, _FOLDED_SHOWN)


@handles
async def fork(engine: Engine, request: hand_overs.Fork) -> Member:
    workspace_id, spec, origin = await engine.teams.origins.of_fork(request)
    return await engine.teams.add(workspace_id, spec, request.env, origin=origin)


@handles
async def list_accounts(engine: Engine, request: hand_overs.ListAccounts) -> list[hand_overs.OfferedAccount]:
    env = (await engine.workplaces.of_user(request.workspace_id)).env
    titles = {one.name: one.title for one in engine.launcher.clis(env) if one.path and one.is_agent}
    team = [one.spec for one in engine.store.members.of_workspace(request.workspace_id) if one.spec.is_agent]
    found = [(one.cli, one.profile, title_of(one)) for one in team]
    found += [(cli, "", title) for cli, title in titles.items()]
    found += [(one.cli, one.name, titles[one.cli]) for one in engine.store.profiles.all() if one.cli in titles]
    offered = (hand_overs.OfferedAccount(cli=cli, profile=profile, title=title) for cli, profile, title in found)
    return list(dict.fromkeys(offered))


@handles
async def continue_with(engine: Engine, request: hand_overs.ContinueWith) -> Member:
    store, live = engine.store, engine.teams.member(request.member_id)
    place = await engine.workplaces.of(live.id, request.env)
    member = store.members.get(live.id)
    delivery = store.deliveries.get(request.delivery_id) if request.delivery_id else None
    if not (delivery.is_at_limit and delivery.member_id == member.id if delivery else live.describe().at_limit):
        raise RefusedError(Phrase.NOT_AT_A_LIMIT.code())
    if delivery is None and (last := store.turns.last_of(member.id)) and last.outcome:
        delivery = store.deliveries.find(last.delivery_id)  # the CLI shows its menu after the turn's end
    like = engine.launcher.validated(spec_like(store, member.spec, request.account), place.user.env)
    stays = account_of(like) == account_of(member.spec)
    if stays and not (delivery and delivery.tried and delivery.tried[-1] != account_of(like)):
        raise RefusedError(Phrase.SAME_ACCOUNT.code(name=member.name))
    with store.transaction():
        if not stays:
            engine.hand_overs.move_unasked(member, engine.hand_overs.on_account(member, like))
        drop_wait(store, member.id, delivery.message_id if delivery else None)
        is_failed = delivery and delivery.is_at_limit and delivery.state is DeliveryState.FAILED
        if delivery and is_failed and engine.board.transitions.take_up_again(delivery):
            engine.handoffs.send_again(delivery, resume_at=AT_ONCE)
    await live.catch_up()
    return live.describe()


@handles
async def list_resumable(engine: Engine, request: hand_overs.ListResumable) -> list[hand_overs.Resumable]:
    return await engine.teams.origins.resumable(request)
