"""Requests about members."""

from functools import partial

from golutra_py.agents.observations import Answer
from golutra_py.protocol import requests
from golutra_py.protocol.errors import ForbiddenError, RefusedError
from golutra_py.protocol.models import CliCommand, Member, MemberSpec, PlannedCommand
from golutra_py.protocol.phrases import Phrase
from golutra_py.server.dispatch import handles, require_own_workspace
from golutra_py.server.engine import Engine
from golutra_py.server.guard import Caller
from golutra_py.terminal.keys import encode_keys, sanitize_for_bracketed_paste


@handles
async def add_member(engine: Engine, request: requests.AddMember) -> Member:
    spec = MemberSpec.model_validate(request.model_dump(exclude={"workspace_id", "goes_on_from", "env"}))
    engine.teams.require_fallback(request.workspace_id, spec)
    origin = None
    if request.goes_on_from:
        spec = engine.teams.validated(spec, (await engine.workplaces.of_user(request.workspace_id, request.env)).env)
        origin = await engine.teams.origins.of_import(request.workspace_id, spec, request.goes_on_from, request.env)
    return await engine.teams.add(request.workspace_id, spec, request.env, origin=origin)


@handles
async def control_member(engine: Engine, request: requests.ControlMember) -> None:
    match request.action:
        case "start" | "restart" | "restart_fresh" as action:
            restart, fresh = action != "start", action == "restart_fresh"
            await engine.teams.start(request.member_id, request.env, restart=restart, fresh=fresh)
        case "stop":
            await engine.teams.stop(request.member_id)
            await engine.servers.forget_ended(request.member_id)
        case "sleep":
            await engine.sleep.put_to_sleep(request.member_id)
        case "interrupt":
            engine.teams.member(request.member_id).interrupt()
        case "remove":
            await engine.teams.remove(request.member_id, discard=request.discard)


@handles
def set_dnd(engine: Engine, request: requests.SetDnd) -> None:
    engine.teams.set_dnd(request.member_id, request.on)


@handles
def read_screen(engine: Engine, request: requests.ReadScreen, caller: Caller) -> list[str]:
    require_own_workspace(engine, caller, engine.store.members.get(request.member_id).workspace_id)
    if caller.member_id not in (None, request.member_id):
        raise ForbiddenError("A member can only read its own screen, since a teammate's shows that teammate's chat.")
    return [row.rstrip() for row in engine.teams.member(request.member_id).terminal.screen.display]


@handles
def press_keys(engine: Engine, request: requests.PressKeys) -> None:
    terminal = engine.teams.member(request.member_id).terminal
    if not terminal.alive:
        raise RefusedError(Phrase.NOT_RUNNING.code(name=engine.store.members.get(request.member_id).name))
    terminal.type(encode_keys(request.keys, terminal.screen))


@handles
async def update_member(engine: Engine, request: requests.UpdateMember) -> Member:
    return await engine.teams.update(request.member_id, request.spec, restart=request.restart)


@handles
def list_questions(engine: Engine, request: requests.ListQuestions) -> list[Member]:
    return [member for member in engine.teams.describe(request.workspace_id).members if member.question]


@handles
async def answer_question(engine: Engine, request: requests.AnswerQuestion) -> None:
    member, choices = engine.teams.member(request.member_id), (request.choice, *request.more_choices)
    conversation_id = member.answering_in or engine.store.conversations.direct_chat_id(member.id)
    answer = Answer(tuple(dict.fromkeys(choices)), sanitize_for_bracketed_paste(request.words).strip())
    question = member.describe().question
    reason = member.answer(request.question_id, answer)
    if question and any(one.effect == "refuse" for at, one in enumerate(question.options) if at in answer.choices):
        # Stored before the keys are pressed, since the turn may go on and hand the work to a teammate.
        await engine.store.save(partial(engine.router.note_refusal, member.id))
    if reason:
        engine.router.reason_for_refusal(member.id, conversation_id, reason)


@handles
async def list_commands(engine: Engine, request: requests.ListCommands) -> list[CliCommand]:
    return await engine.teams.member(request.member_id).commands()


@handles
def stop_all(engine: Engine, request: requests.StopAll) -> None:
    try:
        engine.board.stop_all(request.workspace_id)
    finally:
        engine.teams.stop_all(request.workspace_id)


@handles
def export_team(engine: Engine, request: requests.ExportTeam) -> str:
    return engine.team_files.export(request.workspace_id)


@handles
async def plan_import(engine: Engine, request: requests.PlanImport) -> list[PlannedCommand]:
    return await engine.team_files.plan(request.workspace_id, request.text, request.env)


@handles
async def import_team(engine: Engine, request: requests.ImportTeam) -> None:
    await engine.team_files.import_(request.workspace_id, request.text, request.env)
