"""Prepares a new checkout of ours: its submodules, the workspace's set-up command, and then filters and hook."""

from dataclasses import replace

from golutra_py.protocol.merging import CommandResult
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import filling
from golutra_py.vcs.checkout import Checkout
from golutra_py.work.command_terminal import CommandTerminal
from golutra_py.work.workplace import Workplace

_SHOWN_CHARS = 3000  # it goes with every message that could not be delivered
_SUBMODULES = ["git", "submodule", "update", "--init", "--recursive", "--force"]


class SetUpError(Exception):
    """The set-up of a checkout has failed."""

    def __init__(self, result: CommandResult) -> None:
        self.result = result
        self.reason = Phrase.SETUP_FAILED.code(result.output[-_SHOWN_CHARS:], code=result.exit_code)
        super().__init__(self.reason)


async def fetch_submodules(commands: CommandTerminal, place: Workplace, checkout: Checkout) -> None:
    if (checkout.root / ".gitmodules").exists():
        _require_success(await commands.run_program(replace(place, folder=str(checkout.root)), _SUBMODULES))


async def run_set_up(commands: CommandTerminal, place: Workplace, command: str) -> None:
    if command:
        _require_success(await commands.run(place, command))


async def finish_checkout(checkout: Checkout, own: Checkout, *, is_filtered: bool) -> None:
    """Do what `git worktree add` would have done, now that the folder has what that may need."""
    if not is_filtered:
        await filling.apply_filters(checkout)
    await filling.run_checkout_hook(checkout, own)


def _require_success(result: CommandResult) -> None:
    if result.exit_code:
        raise SetUpError(result)
