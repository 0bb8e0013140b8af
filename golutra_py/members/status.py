"""Describes a member to clients."""

import time

from golutra_py.agents.observations import ShownQuestion
from golutra_py.members.program import Program
from golutra_py.members.turn_writer import TurnWriter
from golutra_py.protocol.ids import ConversationId
from golutra_py.protocol.models import Member, Question, Status
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.deliveries import StoredDelivery
from golutra_py.storage.delivery_rules import Circumstance
from golutra_py.storage.members import StoredMember
from golutra_py.work.workplaces import Standing


def describe_member(
    member: StoredMember,
    program: Program,
    writer: TurnWriter,
    *,
    next_delivery: StoredDelivery | None,
    trouble: Code | None,
    standing: Standing,
    no_sandbox: Code | None,
) -> Member:
    """Put together the stored member, what its program is doing, and any `trouble` with the disk or its sign-in."""
    over_budget = next_delivery and next_delivery.circumstance is Circumstance.OVER_BUDGET
    trouble = trouble or standing.waits_for_you or (next_delivery.reason if next_delivery and over_budget else None)
    state, turn = program.runner.state, writer.open_turn()
    background, has_queue = writer.background.running(), next_delivery is not None
    has_agents = any(job.kind == "agent" for job in background)
    busy = state.busy or turn is not None or has_agents
    wait = Phrase.SETTING_UP.code() if standing.is_setting_up else state.waiting or wait_for_reset(next_delivery)
    if wait is None and background and turn is None:
        wait = Phrase.IN_BACKGROUND.code("\n".join(job.description for job in background))
    asleep = member.asleep and not program.is_active
    if state.question or trouble or (state.obstacle and has_queue):
        status = Status.NEEDS_YOU
    elif member.dnd and not asleep:
        status = Status.DND
    elif program.is_starting:
        status = Status.STARTING
    elif not state.running:
        status = Status.OFFLINE
    else:
        status = Status.WORKING if busy or has_queue else Status.ONLINE
    question = _question(state.question, state.question_id, writer.conversation_id(turn)) if state.question else None
    detail = trouble or (state.obstacle if program.is_active else program.offline_reason) or wait
    if asleep and detail is None:
        detail = Phrase.ASLEEP.code()
    is_confined = program.is_confined if state.running else member.spec.wants_sandbox
    return Member(
        id=member.id,
        workspace_id=member.workspace_id,
        name=member.name,
        cli=member.cli,
        spec=member.spec,
        folder=member.folder,
        question=question,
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
