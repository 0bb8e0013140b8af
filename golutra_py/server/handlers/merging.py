"""Requests about merging a member's work. None is open to members."""

import asyncio
import contextlib
from pathlib import Path

from golutra_py.board.commit_messages import ask_for_message
from golutra_py.protocol import merging
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import MergePlan, MergeResult, RemovalPlan, UpdateResult, WorkspaceCommands
from golutra_py.protocol.models import Message
from golutra_py.protocol.phrases import Phrase
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.work import wording
from golutra_py.work.checked_commits import Order
from golutra_py.work.toolchains import suggested_commands
from golutra_py.work.workplace import MemberWorkplace


def _check_for(engine: Engine, place: MemberWorkplace) -> str:
    return engine.store.workspaces.commands(place.member.workspace_id).check


@handles
def get_workspace_commands(engine: Engine, request: merging.GetWorkspaceCommands) -> WorkspaceCommands:
    return engine.store.workspaces.commands(request.workspace_id)


@handles
async def suggest_commands(engine: Engine, request: merging.SuggestCommands) -> WorkspaceCommands:
    return await asyncio.to_thread(suggested_commands, Path(engine.store.workspaces.get(request.workspace_id).path))


@handles
def set_workspace_commands(engine: Engine, request: merging.SetWorkspaceCommands) -> None:
    engine.store.workspaces.set_commands(request.workspace_id, request.commands)
    engine.board.check_unchecked(request.workspace_id)


@handles
async def refresh_branches(engine: Engine, request: merging.RefreshBranches) -> str | None:
    engine.sizes.measure_unknown(request.workspace_id)
    return await engine.branches.refresh(request.workspace_id)


@handles
async def plan_merge(engine: Engine, request: merging.PlanMerge) -> MergePlan:
    place = await engine.workplaces.of(request.member_id, request.env)
    if not place.member.worktree:
        return await engine.committing.plan(place)
    plan, message = await engine.merges.plan(place), await engine.board.commit_message(place)
    if plan.remote and place.member.spec.is_agent:
        with contextlib.suppress(RefusedError):
            engine.workplaces.offer(place.member.workspace_id, request.env)
            plan.has_forge = bool(await engine.routes.of(place.member.workspace_id, plan.target))
    return plan.model_copy(update={"message": message, "needs_message": False}) if message else plan


@handles
async def write_commit_message(engine: Engine, request: merging.WriteCommitMessage) -> str:
    place = await engine.workplaces.of(request.member_id, request.env)
    engine.workplaces.offer(place.member.workspace_id, request.env)
    return await ask_for_message(engine.board.workshop, place, request.refusal)


@handles
async def merge_member(engine: Engine, request: merging.MergeMember) -> MergeResult:
    place = await engine.workplaces.of(request.member_id, request.env)
    check, message = _check_for(engine, place), request.message or await engine.board.commit_message(place) or ""
    result = await engine.merges.merge(place, Order(check, message, request.squash, request.into, request.tree))
    if result.outcome == "done":
        await engine.board.note_merged(place, check, result)
    return result


@handles
def cancel_merge(engine: Engine, request: merging.CancelMerge) -> None:
    engine.jobs.cancel(request.member_id)


@handles
async def update_worktree(engine: Engine, request: merging.UpdateWorktree) -> UpdateResult:
    place = await engine.workplaces.of(request.member_id, request.env)
    has_task = engine.store.attempts.open_for(request.member_id) is not None
    return await engine.worktrees.update(place, into=request.into, may_change_target=not has_task)


@handles
async def send_merge_problem(engine: Engine, request: merging.SendMergeProblem) -> Message:
    place, problem = await engine.workplaces.of(request.member_id, request.env), request.problem
    member = place.member
    if not member.spec.is_agent:
        raise RefusedError(Phrase.SHELL_TAKES_NO_REQUEST.code(name=member.name))
    if not problem.member_can_fix:
        raise RefusedError("Only conflicts, a failed check or a refused commit can be sent to a member.")
    if problem.outcome == "conflicts":
        conflicts = (await engine.worktrees.update(place, into=problem.branch)).conflicts
        text = wording.request_to_resolve(conflicts, problem.branch or "")
    else:
        text = wording.request_to_fix(problem, _check_for(engine, place))
    message_id = engine.router.from_app(member, text, forced=False)
    engine.workplaces.offer(member.workspace_id, request.env)
    return engine.store.messages.get(message_id)


@handles
async def commit_files(engine: Engine, request: merging.CommitFiles) -> MergeResult:
    place = await engine.workplaces.of(request.member_id, request.env)
    return await engine.committing.commit(place, request.files, request.message)


@handles
async def push_branch(engine: Engine, request: merging.PushBranch) -> MergeResult:
    place = await engine.workplaces.of(request.member_id, request.env)
    return await engine.pushes.push(place, Order(_check_for(engine, place), request.message, tree=request.tree))


@handles
async def plan_removal(engine: Engine, request: merging.PlanRemoval) -> RemovalPlan:
    return await engine.worktrees.plan_removal(await engine.workplaces.of(request.member_id, request.env))
