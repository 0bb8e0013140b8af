"""Adds the commands for the member on show, and the answers about the sandbox, to the action registry."""

from collections.abc import Callable

from PySide6.QtCore import SignalInstance

from golutra_py.gui.language.wording import translate
from golutra_py.gui.merging.commands import MergeCommands
from golutra_py.gui.merging.run import is_setting_up, set_up_failure
from golutra_py.gui.merging.sandbox_bars import SandboxBars
from golutra_py.gui.widgets.actions import Actions
from golutra_py.protocol.models import Member


def add_merge_actions(
    actions: Actions, merges: MergeCommands, member_on_show: Callable[[], Member | None], *changes: SignalInstance
) -> None:
    """Add the commands. `changes` are the signals after which the member on show may be another, or differ."""

    def add(name: str, text: str, run: Callable[[Member], object], keys: str = "") -> None:
        actions.add(name, text, lambda: (member := member_on_show()) and run(member), keys)

    add("merge", translate("Commands", "Merge, commit or push this member's work…"), merges.merge, "Ctrl+Shift+Y")
    add("update_worktree", translate("Commands", "Update this member's worktree"), merges.update)
    add("show_set_up", translate("Commands", "Show the set-up of this member's worktree…"), merges.show_set_up)
    _enable(actions, None)
    for signal in changes:
        signal.connect(lambda: _enable(actions, member_on_show()))


def add_sandbox_answers(actions: Actions, bars: SandboxBars) -> None:
    """Add a command for each button of the bars, which is enabled while its question is on show."""
    answers = {
        "allow_denied": (translate("Commands", "Allow the path that the sandbox denied"), bars.denied.yes_button),
        "refuse_denied": (translate("Commands", "Turn down the path that the sandbox denied"), bars.denied.no_button),
        "free_checks": (translate("Commands", "Let checks run without a sandbox"), bars.asks.yes_button),
        "confine_checks": (translate("Commands", "Run checks only in a sandbox"), bars.asks.no_button),
        "confine_members": (translate("Commands", "Confine these members in a sandbox"), bars.offered.yes_button),
        "leave_members": (translate("Commands", "Leave these members without a sandbox"), bars.offered.no_button),
    }

    def enable() -> None:
        for name, (_, answer) in answers.items():
            actions[name].setEnabled(answer.isVisibleTo(bars))

    for name, (text, answer) in answers.items():
        actions.add(name, text, answer.click)
    bars.changed.connect(enable)
    enable()


def _enable(actions: Actions, member: Member | None) -> None:
    actions["merge"].setEnabled(member is not None)
    actions["update_worktree"].setEnabled(member is not None and member.spec.worktree)
    actions["show_set_up"].setEnabled(member is not None and (is_setting_up(member) or bool(set_up_failure(member))))
