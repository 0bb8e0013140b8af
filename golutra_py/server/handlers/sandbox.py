"""Requests about the sandbox. None is open to members."""

from golutra_py.protocol import sandbox
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.sandbox import Reach, WorkspaceSandbox
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.server.folders import from_home


@handles
def get_sandbox(engine: Engine, request: sandbox.GetSandbox) -> WorkspaceSandbox:
    return engine.sandboxes.describe(request.workspace_id)


@handles
async def confine_checks(engine: Engine, request: sandbox.ConfineChecks) -> WorkspaceSandbox:
    await engine.sandboxes.prove_again()
    engine.sandboxes.choose(request.workspace_id, checks="on" if request.on else "off", asks=False, denied=[])
    engine.board.check_unchecked(request.workspace_id)
    await engine.apps.restart_all(request.workspace_id)
    return engine.sandboxes.describe(request.workspace_id)


@handles
async def allow_path(engine: Engine, request: sandbox.AllowPath) -> WorkspaceSandbox:
    engine.sandboxes.allow(request.workspace_id, from_home(request.path), read_only=request.read_only)
    return await _after_new_allowances(engine, request.workspace_id)


@handles
async def disallow_path(engine: Engine, request: sandbox.DisallowPath) -> WorkspaceSandbox:
    engine.sandboxes.disallow(request.workspace_id, from_home(request.path))
    return await _after_new_allowances(engine, request.workspace_id)


async def _after_new_allowances(engine: Engine, workspace_id: WorkspaceId) -> WorkspaceSandbox:
    for member in engine.teams.members(workspace_id):
        if member.is_confined:
            member.restart_when_idle()
    engine.board.check_unchecked(workspace_id)
    await engine.apps.restart_all(workspace_id)
    return engine.sandboxes.describe(workspace_id)


@handles
async def answer_sandbox_offer(engine: Engine, request: sandbox.AnswerSandboxOffer) -> WorkspaceSandbox:
    for member_id in engine.sandboxes.describe(request.workspace_id).offered if request.confine else ():
        spec = engine.store.members.get(member_id).spec
        await engine.teams.update(member_id, spec.model_copy(update={"sandbox": True}), restart=True)
    engine.sandboxes.choose(request.workspace_id, offered=[])
    return engine.sandboxes.describe(request.workspace_id)


@handles
async def get_reach(engine: Engine, request: sandbox.GetReach) -> Reach:
    return await engine.teams.member(request.member_id).reach()
