"""Words for a member's approval modes."""

from golutra_py.gui.language.wording import translate
from golutra_py.protocol.models import Approval


def approval_title(approval: Approval) -> str:
    return {
        "default": translate("Approval", "As the CLI is set up"),
        "ask": translate("Approval", "Always ask"),
        "edits": translate("Approval", "Edit without asking"),
        "never": translate("Approval", "Never ask"),
    }[approval]


def approval_warning(approval: Approval) -> str:
    """Return what the user gives up in this mode; empty if nothing."""
    return {
        "edits": translate("Approval", "It will change files without asking you."),
        "never": translate(
            "Approval", "It will run any command and change any file without asking you, also at another agent's word."
        ),
    }.get(approval, "")
