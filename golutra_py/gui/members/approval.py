"""A member's approval mode and sandbox: the words for them, and the controls that choose them."""

from collections.abc import Iterable

from PySide6.QtCore import QObject

from golutra_py.gui.language.wording import sentence_and_detail, translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import label, show_text
from golutra_py.gui.widgets.fields import CheckBox, Select
from golutra_py.protocol.models import Approval, MemberSpec


def approval_title(approval: Approval) -> str:
    return {
        "default": translate("Approval", "As the CLI is set up"),
        "ask": translate("Approval", "Always ask"),
        "edits": translate("Approval", "Edit without asking"),
        "never": translate("Approval", "Never ask"),
    }[approval]


def approval_warning(approval: Approval, *, confined: bool) -> str:
    """Return what the user gives up in this mode; empty if nothing."""
    if approval == "never" and confined:
        return translate(
            "Approval", "It will run any command without asking you, in a sandbox. The network stays open."
        )
    return {
        "edits": translate("Approval", "It will change files without asking you."),
        "never": translate(
            "Approval", "It will run any command and change any file without asking you, also at another agent's word."
        ),
    }.get(approval, "")


class ApprovalControls(QObject):
    """The controls for an agent's approval mode and sandbox, which the dialog lays out.

    The sandbox follows the mode until the user chooses. Where there is none, no control claims one.
    """

    def __init__(self, mirror: Mirror, spec: MemberSpec, parent: QObject) -> None:
        super().__init__(parent)
        self._mirror = mirror
        self._own_mode = spec.approval
        self._spec = spec.model_copy()
        self.mode = Select()
        self.confine = CheckBox(self.tr("Confine it in a sandbox, away from your other files and keys"))
        self.warning = label(role="warning", wrap=True)
        self.mode.currentIndexChanged.connect(self._refresh)
        self.confine.clicked.connect(self._on_confine_clicked)
        mirror.sandbox_changed.connect(self._refresh)

    @property
    def values(self) -> dict[str, object]:
        """The chosen fields of a `MemberSpec`."""
        return {"approval": self.mode.value, "sandbox": self._spec.sandbox}

    def offer(self, modes: Iterable[Approval], chosen: Approval, *, with_own: bool = True) -> None:
        """List a CLI's modes, and the one that the member has. If `chosen` is not among them, it asks if it can."""
        offered = dict.fromkeys([*modes, *[self._own_mode] * with_own])
        options = [(approval_title(each), each) for each in offered]
        self.mode.set_options(options, chosen if chosen in offered else "ask")
        self.mode.setEnabled(len(offered) > 1)
        self._refresh()

    def _on_confine_clicked(self, is_ticked: bool) -> None:
        # Clearing the box for an agent that asks does not free it of the sandbox once it stops asking.
        self._spec.sandbox = is_ticked if is_ticked or self.mode.value == "never" else None
        self._refresh()

    def _refresh(self) -> None:
        mode, sandbox = self.mode.value, self._mirror.sandbox
        is_available = sandbox is not None and sandbox.unavailable is None
        is_wanted = self._spec.model_copy(update={"approval": mode}).wants_sandbox
        why_not = sentence_and_detail(sandbox.unavailable if sandbox else None)[0]
        offers_sandbox = is_available and self._spec.sandbox is not False
        unasked = self.tr("Work unasked, in a sandbox") if offers_sandbox else approval_title("never")
        self.mode.setItemText(self.mode.findData("never"), unasked)
        self.confine.setVisible(is_available)
        self.confine.setChecked(is_available and is_wanted)
        warnings = [approval_warning(mode, confined=self.confine.isChecked()), why_not if is_wanted else ""]
        show_text(self.warning, " ".join(filter(None, warnings)))
