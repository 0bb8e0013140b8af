"""Prepares a new checkout of ours: its submodules, the workspace's set-up command, and then filters and hook."""

import asyncio
import os
from pathlib import Path

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.merging import CommandResult
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import filling
from golutra_py.vcs.checkout import Checkout, split_paths
from golutra_py.vcs.diffs import printable
from golutra_py.vcs.git import run_git, with_project_last
from golutra_py.vcs.object_store import SUBMODULE, delete_folder
from golutra_py.vcs.worktrees import linked_git_dir
from golutra_py.work.command_terminal import CommandTerminal
from golutra_py.work.workplace import MemberWorkplace, Workplace
from golutra_py.work.workplaces import Workplaces

_SHOWN_CHARS = 3000  # it goes with every message that could not be delivered
_SUBMODULES = ["git", "-c", f"core.hooksPath={os.devnull}", "submodule", "update", "--recursive", "--force"]


class SetUpError(Exception):
    """The set-up of a checkout has failed."""

    def __init__(self, result: CommandResult) -> None:
        self.result = result
        self.reason = Phrase.SETUP_FAILED.code(result.output[-_SHOWN_CHARS:], code=result.exit_code)
        super().__init__(self.reason)


async def fetch_submodules(commands: CommandTerminal, user: Workplace, checkout: Checkout, *, new: bool = True) -> None:
    """Check the submodules out with the user's sign-ins. Without `new`, only those that their repository knows."""
    if (checkout.root / ".gitmodules").exists():
        await _remove_foreign_repositories(checkout, checkout.root)
        env = with_project_last(user.env, user.folder)
        updating = [*_SUBMODULES, *["--init"] * new]
        _require_success(await commands.run_program(Workplace(str(checkout.root), env), updating))


async def _remove_foreign_repositories(checkout: Checkout, folder: Path) -> None:
    """Remove each submodule that confined code has given a repository of its making, whose settings git would run."""
    listed = await run_git(checkout.env, str(folder), "-c", "core.fsmonitor=false", "ls-files", "--stage", "-z")
    for entry in split_paths(listed.output):
        if entry.startswith(SUBMODULE) and os.path.lexists(link := folder / entry.partition("\t")[2] / ".git"):
            if link.parent.resolve() != link.parent:
                raise RefusedError(Phrase.NESTED_REPOSITORY.code(printable(str(link.parent))))
            if link.is_file() and checkout.git_dir / "modules" in linked_git_dir(link).parents:
                await _remove_foreign_repositories(checkout, link.parent)
            else:
                await asyncio.to_thread(delete_folder, link.parent)


async def run_set_up(workplaces: Workplaces, place: MemberWorkplace, there: Workplace, command: str) -> None:
    """Run the set-up command `there`, in the terminal of the member whose `place` that is for."""
    if command:
        result, workspace_id = await workplaces.commands(place.member.id).run(there, command), place.member.workspace_id
        await workplaces.sandboxes.require_nothing_denied(workspace_id, there.sandbox, place.user.env, command, result)
        _require_success(result)


async def finish_checkout(checkout: Checkout, own: Checkout, *, is_filtered: bool) -> None:
    """Do what `git worktree add` would have done, now that the folder has what that may need."""
    if not is_filtered:
        await filling.apply_filters(checkout)
    await filling.run_checkout_hook(checkout, own)


def _require_success(result: CommandResult) -> None:
    if result.exit_code:
        raise SetUpError(result)
