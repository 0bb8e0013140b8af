"""Requests about merging a member's work. None is open to members."""

from golutra_py.protocol import merging
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import MergePlan, MergeResult, RemovalPlan, UpdateResult, WorkspaceCommands
from golutra_py.protocol.models import Message
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import SendMessage
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.work import wording as merge_wording


@handles
def get_workspace_commands(engine: Engine, request: merging.GetWorkspaceCommands) -> WorkspaceCommands:
    return engine.store.workspaces.commands(request.workspace_id)


@handles
def set_workspace_commands(engine: Engine, request: merging.SetWorkspaceCommands) -> None:
    engine.store.workspaces.set_commands(request.workspace_id, request.commands)


@handles
async def refresh_branches(engine: Engine, request: merging.RefreshBranches) -> str | None:
    return await engine.branches.refresh(request.workspace_id)


@handles
async def plan_merge(engine: Engine, request: merging.PlanMerge) -> MergePlan:
    plan = await engine.merges.plan(await engine.workplaces.of(request.member_id, request.env))
    task = engine.board.in_review(request.member_id)
    return plan.model_copy(update={"message": task.spec.title}) if task else plan


@handles
async def merge_member(engine: Engine, request: merging.MergeMember) -> MergeResult:
    check = engine.store.workspaces.commands(engine.store.members.get(request.member_id).workspace_id).check
    result = await engine.merges.merge(
        await engine.workplaces.of(request.member_id, request.env),
        check=check,
        message=request.message,
        squash=request.squash,
    )
    if result.outcome == "done":
        engine.board.note_merged(request.member_id, check)
    return result


@handles
def cancel_merge(engine: Engine, request: merging.CancelMerge) -> None:
    engine.merges.cancel(request.member_id)


@handles
async def update_worktree(engine: Engine, request: merging.UpdateWorktree) -> UpdateResult:
    return await engine.merges.update(await engine.workplaces.of(request.member_id, request.env))


@handles
async def send_merge_problem(engine: Engine, request: merging.SendMergeProblem) -> Message:
    member, problem = engine.store.members.get(request.member_id), request.problem
    if not member.spec.is_agent:
        raise RefusedError(Phrase.SHELL_TAKES_NO_REQUEST.code(name=member.name))
    if not problem.member_can_fix:
        raise RefusedError("Only conflicts, a failed check or a refused commit can be sent to a member.")
    if problem.outcome == "conflicts":
        conflicts = (await engine.merges.update(await engine.workplaces.of(request.member_id, request.env))).conflicts
        text = merge_wording.request_to_resolve(conflicts, await engine.branches.refresh(member.workspace_id) or "")
    else:
        text = merge_wording.request_to_fix(problem, engine.store.workspaces.commands(member.workspace_id).check)
    chat_id = engine.store.conversations.direct_chat_id(member.id)
    message_id = engine.router.from_user(SendMessage(conversation_id=chat_id, text=text, env={}))
    engine.workplaces.offer(member.workspace_id, request.env)
    return engine.store.messages.get(message_id)


@handles
async def commit_files(engine: Engine, request: merging.CommitFiles) -> MergeResult:
    return await engine.merges.commit(
        await engine.workplaces.of(request.member_id, request.env), request.files, request.message
    )


@handles
async def push_branch(engine: Engine, request: merging.PushBranch) -> MergeResult:
    return await engine.merges.push(await engine.workplaces.of(request.member_id, request.env), request.message)


@handles
async def plan_removal(engine: Engine, request: merging.PlanRemoval) -> RemovalPlan:
    return await engine.workplaces.plan_removal(await engine.workplaces.of(request.member_id, request.env))
