"""Prepares a new checkout of ours: its submodules, the workspace's set-up command, and then filters and hook."""

import asyncio
import os
import shutil
from pathlib import Path

from golutra_py.protocol.merging import CommandResult
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import filling
from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.git import with_project_last
from golutra_py.vcs.object_store import SUBMODULE
from golutra_py.work.command_terminal import CommandTerminal
from golutra_py.work.workplace import MemberWorkplace, Workplace
from golutra_py.work.workplaces import Workplaces

_SHOWN_CHARS = 3000  # it goes with every message that could not be delivered
_SUBMODULES = ("submodule", "update", "--recursive", "--force")
_NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")


class SetUpError(Exception):
    """The set-up of a checkout has failed."""

    def __init__(self, result: CommandResult) -> None:
        self.result = result
        self.reason = Phrase.SETUP_FAILED.code(result.output[-_SHOWN_CHARS:], code=result.exit_code)
        super().__init__(self.reason)


async def fetch_submodules(commands: CommandTerminal, user: Workplace, checkout: Checkout, *, new: bool = True) -> bool:
    """Check the submodules out; without `new`, only those that the repository knows. Say whether they are new copies.

    Fetching takes the user's sign-ins. Git would obey what confined code has left in a submodule, so that goes first.
    """
    if not (checkout.root / ".gitmodules").exists():
        return False
    if checkout.sandbox:
        inside = checkout.without_hooks().with_variables(GIT_TERMINAL_PROMPT="0")
        if (await inside.run(*_SUBMODULES, *["--init"] * new)).exit_code == 0:
            return False
        entries = (entry.partition("\t") for entry in await checkout.paths("ls-tree", "-r", "HEAD"))
        folders = [checkout.root / path for facts, _, path in entries if facts.startswith(SUBMODULE)]
        for folder in (checkout.git_dir / "modules", *folders):
            if folder.parent.resolve() == folder.parent:
                await asyncio.to_thread(_remove, folder)
    place = Workplace(str(checkout.root), with_project_last(user.env, user.folder))
    _require_success(await commands.run_program(place, ["git", *_NO_HOOKS, *_SUBMODULES, *["--init"] * new]))
    return checkout.sandbox is not None


def _remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)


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
