"""Describes a member to clients."""

import time
from typing import Literal

from golutra_py.agents.observations import QuestionKind, ShownQuestion
from golutra_py.agents.reports import RunnerState
from golutra_py.members.program import Program
from golutra_py.members.turn_writer import TurnWriter
from golutra_py.protocol.ids import ConversationId
from golutra_py.protocol.models import Member, Question, Status, Wait
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.delivery_rules import Circumstance
from golutra_py.storage.members import StoredMember
from golutra_py.work.workplaces import Standing

_HOLDS: dict[Circumstance | None, Literal["sign_in", "limit"]] = {
    Circumstance.SIGNED_OUT: "sign_in",
    Circumstance.OVER_BUDGET: "limit",
}


def describe_member(
    member: StoredMember,
    program: Program,
    writer: TurnWriter,
    *,
    next_delivery: StoredDelivery | None,
    disk_trouble: Code | None,
    left_waiting: list[Wait],
    standing: Standing,
    no_sandbox: Code | None,
) -> Member:
    """Put together the stored member, what its program is doing, and what its turns have left it waiting for."""
    state, turn = program.runner.state, writer.open_turn()
    trouble = _trouble(disk_trouble, next_delivery, standing)
    background, has_queue = writer.background.running(), next_delivery is not None
    has_agents = any(job.kind == "agent" for job in background)
    busy = state.busy or turn is not None or has_agents
    wait = Phrase.SETTING_UP.code() if standing.is_setting_up else state.waiting or wait_for_reset(next_delivery)
    if wait is None and background and turn is None:
        wait = Phrase.IN_BACKGROUND.code("\n".join(job.description for job in background))
    asleep = member.asleep and not program.is_active
    held_up = trouble or _in_its_terminal(state, left_waiting, has_queue=has_queue)
    if held_up:
        status = Status.NEEDS_YOU
    elif member.dnd and not asleep:
        status = Status.DND
    elif program.is_starting:
        status = Status.STARTING
    elif not state.running:
        status = Status.OFFLINE
    elif busy or has_queue:
        status = Status.WORKING
    else:
        status = Status.NEEDS_YOU if left_waiting else Status.ONLINE
    question = _question(state.question, state.question_id, writer.conversation_id(turn)) if state.question else None
    detail = trouble.text if trouble else (state.obstacle if program.is_active else program.offline_reason) or wait
    if asleep and detail is None:
        detail = Phrase.ASLEEP.code()
    waits = held_up or next(iter(left_waiting), None)
    detail = detail or (waits.text if waits and status is Status.NEEDS_YOU else None)
    is_confined = program.is_confined if state.running else member.spec.wants_sandbox
    return Member(
        id=member.id,
        workspace_id=member.workspace_id,
        name=member.name,
        cli=member.cli,
        spec=member.spec,
        folder=member.folder,
        question=question,
        waits=waits,
        also_waits=[one for one in left_waiting if one != waits],
        background=background,
        model=member.gauges.model or member.spec.model or None,
        context_used=member.gauges.context_used,
        context_size=member.gauges.context_size or None,
        limits=list(member.gauges.limits),
        branch=standing.branch,
        target=standing.target,
        ahead=standing.ahead,
        behind=standing.behind,
        size=standing.size,
        task_id=member.task_id,
        task_title=member.task_title or "",
        merge_stage=standing.merge_stage,
        ports=list(standing.ports),
        app_runs=standing.app_runs,
        sandbox=None if no_sandbox and member.spec.is_agent else is_confined,
        no_sandbox=no_sandbox if member.spec.wants_sandbox else None,
        status=status,
        detail=detail,
        dnd=member.dnd,
        at_limit=state.at_limit,
        asleep=asleep,
        running=state.running,
        busy=busy,
        terminal=f"member-{member.id}",
    )


def _trouble(disk_trouble: Code | None, next_delivery: StoredDelivery | None, standing: Standing) -> Wait | None:
    if disk_trouble:
        return Wait(kind="card", text=disk_trouble)
    if next_delivery and next_delivery.reason and (kind := _HOLDS.get(next_delivery.circumstance)):
        return Wait(
            kind=kind, text=next_delivery.reason, message_id=next_delivery.message_id, delivery_id=next_delivery.id
        )
    return Wait(kind="check", text=standing.waits_for_you) if standing.waits_for_you else None


def _in_its_terminal(state: RunnerState, left_waiting: list[Wait], *, has_queue: bool) -> Wait | None:
    if state.at_limit:
        unnamed = Wait(kind="limit", text=Phrase.USAGE_LIMIT.code(state.waiting or ""))
        return next((one for one in left_waiting if one.kind == "limit"), unnamed)
    if state.question:
        is_sign_in = state.question.kind is QuestionKind.SIGN_IN
        return Wait(kind="sign_in" if is_sign_in else "card", text=state.obstacle or state.question.kind.code())
    return Wait(kind="card", text=state.obstacle) if state.obstacle and has_queue else None


def wait_for_reset(delivery: StoredDelivery | None) -> Code | None:
    """Return the reason why a delivery must not go yet, if it waits for a usage limit to reset."""
    if delivery and delivery.resume_at and delivery.resume_at > time.time():
        return Phrase.RESUMES_AT.code(until=round(delivery.resume_at))
    return None


def _question(question: ShownQuestion, question_id: str, conversation_id: ConversationId) -> Question:
    return Question(
        id=question_id,
        kind=question.kind.code(),
        text=question.text,
        conversation_id=conversation_id,
        options=list(question.options),
        multiple=question.multiple,
        diff=question.diff,
        number=question.number,
        count=question.count,
    )
