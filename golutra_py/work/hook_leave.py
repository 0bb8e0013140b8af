"""Decides where the user's hooks may run on an agent's tree, and tells the user when that is what stops them."""

from golutra_py.protocol.merging import CommandResult, MergeResult
from golutra_py.sandbox.system import Sandbox
from golutra_py.vcs import hooks
from golutra_py.vcs.checkout import Checkout
from golutra_py.work.command_terminal import OUTPUT_CHARS
from golutra_py.work.sandboxes import NeedsLeaveError
from golutra_py.work.workplace import MemberWorkplace
from golutra_py.work.workplaces import Workplaces


async def sandbox_for_hooks(
    workplaces: Workplaces, place: MemberWorkplace, own: Checkout, *names: str
) -> Sandbox | None:
    """Return the sandbox for the user's hooks of these names; None if there are none, or they may run without one."""
    if not await hooks.has_any(own, *names):
        return None
    workplaces.sandboxes.require_leave(place.member.workspace_id)
    return await workplaces.sandboxes.for_checks(place.member.workspace_id, place.user)


async def require_nothing_denied_to_hook(
    workplaces: Workplaces, place: MemberWorkplace, own: Checkout, sandbox: Sandbox | None, output: str
) -> None:
    failure, text = CommandResult(exit_code=1, output=output[-OUTPUT_CHARS:]), await hooks.texts(own)
    await workplaces.sandboxes.require_nothing_denied(place.member.workspace_id, sandbox, place.user.env, text, failure)


def without_leave(error: NeedsLeaveError) -> MergeResult:
    return MergeResult(outcome="cannot_check", reason=error.code, check=error.result)
