"""The last line of a member's header: its branch, how far that is from its target, and what to do next."""

import asyncio
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import set_role, theme
from golutra_py.gui.merging.commands import MergeCommands
from golutra_py.gui.merging.run import is_setting_up, progress_label, set_up_failure
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, plain_tooltip, row
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.merging import RefreshBranches
from golutra_py.protocol.models import Member

_HEIGHT = 34
_KEPT_WIDTH = 110
_ICON_LEFT, _ICON_WIDTH = 18, 28  # under the avatar
_REFRESH_MS = 4000  # nothing announces a commit that the user makes elsewhere


class BranchBar(QWidget):
    """Shows a member's branch, and offers Merge or Commit.

    It is hidden in a channel, and in a workspace that is on no branch unless the member has a worktree.
    """

    def __init__(self, mirror: Mirror, merges: MergeCommands) -> None:
        super().__init__()
        self._mirror = mirror
        self._merges = merges
        self._member: Member | None = None
        self._workspace_branch: str | None = None
        self._asking: asyncio.Task[None] | None = None
        set_role(self, "branch_bar")
        self.setFixedHeight(_HEIGHT)
        self.branch = ElidedLabel("branch")
        self.target = ElidedLabel("branch")
        self.position = ElidedLabel("caption")
        self.set_up_button = button(self.tr("Show output"), partial(self._on_member, merges.show_set_up))
        self.update_button = button(self.tr("Update"), partial(self._on_member, merges.update), "quiet")
        self.merge_button = button("", partial(self._on_member, merges.merge))
        buttons = row(self.set_up_button, self.update_button, self.merge_button, spacing=4)
        margins = (_ICON_LEFT + _ICON_WIDTH + 6, 0, 12, 1)
        self.setLayout(
            row(row(self.branch, self.target, spacing=4), self.position, STRETCH, buttons, spacing=10, margins=margins)
        )
        self.hide()

        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._ask_if_active)
        self._timer.start()
        merges.changed.connect(self._refresh)

    def show_member(self, member: Member | None) -> None:
        before, self._member = self._member, member
        if member and (before is None or (before.id, before.busy) != (member.id, member.busy)):
            self._ask()
        self._refresh()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_icon(painter, "branch", QRectF(_ICON_LEFT, 0, _ICON_WIDTH, _HEIGHT), theme().colors.text_muted, 14)

    def _on_member(self, run: Callable[[Member], None]) -> None:
        if self._member:
            run(self._member)

    def _ask_if_active(self) -> None:
        if self.isVisible() and self.isActiveWindow():
            self._ask()

    def _ask(self) -> None:
        async def ask(workspace_id: WorkspaceId) -> None:
            self._workspace_branch = await self._mirror.call(RefreshBranches(workspace_id=workspace_id))
            self._refresh()

        is_connected = self._mirror.link.state is LinkState.UP  # a request would start an engine that was stopped
        if self._member and is_connected and (self._asking is None or self._asking.done()):
            self._asking = self._mirror.spawn(ask(self._member.workspace_id))

    def _refresh(self) -> None:
        member = self._member
        self.setVisible(member is not None and (member.spec.worktree or self._workspace_branch is not None))
        if member is None:
            return
        attempt, has_worktree = self._merges.run(member.id), member.spec.worktree
        progress, in_set_up = progress_label(member, attempt), is_setting_up(member) or bool(set_up_failure(member))
        self.branch.set_text((member.branch if has_worktree else self._workspace_branch) or self.tr("No branch"))
        self.branch.setToolTip(plain_tooltip(member.folder))
        self.target.set_text(f"→ {member.target}" if has_worktree and member.target else "")
        self.target.setVisible(bool(self.target.text()))
        self.target.setToolTip(plain_tooltip(self.tr("Its work is for {branch}.").format(branch=member.target)))
        self.position.set_text(progress or self._position(member))
        for each in (self.target, self.position):  # a task's long branch gives way first
            each.setMinimumWidth(min(each.sizeHint().width(), _KEPT_WIDTH))
        self.set_up_button.setVisible(in_set_up)
        self.update_button.setVisible(bool(member.behind) and not (progress or in_set_up))
        self.update_button.setToolTip(
            plain_tooltip(self.tr("Bring {branch} into this branch").format(branch=member.target))
        )
        self.merge_button.setVisible(not in_set_up)
        if progress or attempt.has_problem:
            self.merge_button.setText(self.tr("Show…"))
        else:
            self.merge_button.setText(self.tr("Merge…") if has_worktree else self.tr("Commit…"))

    def _position(self, member: Member) -> str:
        if is_setting_up(member):
            return self.tr("Setting up…")
        if set_up_failure(member):
            return self.tr("Set-up failed")
        if not member.spec.worktree:
            return self.tr("In your folder")
        facts = []
        if (size := member.size) and size.files:
            files = self.tr("1 file") if size.files == 1 else self.tr("{count} files").format(count=size.files)
            facts.append(f"{files}, +{size.added} −{size.removed}")
        elif size:
            facts.append(self.tr("Nothing to merge"))
        if member.behind:
            facts.append(self.tr("{count} behind").format(count=member.behind))
        return " · ".join(facts)
