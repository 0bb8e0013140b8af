"""What can be done to a member."""

from typing import Literal

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QWidget

from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.members.apps import AppCommands
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import copy_text
from golutra_py.gui.widgets.dialogs import FormDialog, ask_name, confirm
from golutra_py.gui.widgets.fields import CheckBox
from golutra_py.protocol.ids import DeliveryId, MemberId
from golutra_py.protocol.merging import PlanRemoval, RemovalPlan
from golutra_py.protocol.models import SHELL, Member, MemberSpec, Message
from golutra_py.protocol.requests import AddMember, ControlMember, SetDnd, UpdateMember

_NAMED_FILES = 12


class MemberCommands(QObject):
    """Carries out what a member's menu offers. Signals: terminal_requested(member id), added(member id)."""

    terminal_requested = Signal(int)
    added = Signal(int)

    def __init__(self, mirror: Mirror, window: QWidget) -> None:
        super().__init__(window)
        self._mirror = mirror
        self._window = window
        self.apps = AppCommands(mirror, window)

    def control(self, member: Member, action: Literal["start", "restart", "stop", "sleep", "interrupt"]) -> None:
        self._mirror.request(ControlMember(member_id=member.id, action=action))

    def sleep(self, member: Member | None) -> None:
        if member:
            self.control(member, "sleep")
        else:
            self._mirror.failed.emit(self.tr("Open the chat with a member first."))

    def show_dialog(self, member: Member | None = None) -> None:
        """Open the dialog that edits this member, or adds one."""
        from golutra_py.gui.members.dialog import MemberDialog

        dialog = MemberDialog(self._mirror, self._window, self.add, member)
        dialog.restart_needed.connect(self._offer_restart)
        dialog.open()

    async def add(self, spec: MemberSpec, goes_on_from: str = "") -> None:
        if workspace := self._mirror.workspace:
            request = AddMember(workspace_id=workspace.id, goes_on_from=goes_on_from, **spec.model_dump())
            self.added.emit((await self._mirror.call(request)).id)

    def fork(self, reply: Message) -> None:
        from golutra_py.gui.members.accounts import ForkDialog

        if author := self._mirror.members.get(reply.member_id or MemberId(0)):
            dialog = ForkDialog(self._mirror, self._window, author, reply)
            dialog.forked.connect(self.added)
            dialog.open()

    def continue_with(self, member_id: MemberId, delivery_id: DeliveryId | None = None) -> None:
        """Ask on which account to go on with that delivery, or else with the turn under way."""
        from golutra_py.gui.members.accounts import ContinueDialog

        if member := self._mirror.members.get(member_id):
            ContinueDialog(self._mirror, self._window, member, delivery_id).open()

    def show_reach(self, member: Member | None) -> None:
        from golutra_py.gui.members.reach import ReachDialog

        if member:
            ReachDialog(self._mirror, self._window, member).open()

    def add_shell(self) -> None:
        self._mirror.spawn(self.add(MemberSpec(name=self._mirror.free_name(SHELL), cli=SHELL)))

    def fill_menu(self, menu: QMenu, member: Member) -> None:
        menu.addAction(icon("terminal"), self.tr("Open terminal"), lambda: self.terminal_requested.emit(member.id))
        if member.busy:
            menu.addAction(icon("close"), self.tr("Interrupt"), lambda: self.control(member, "interrupt"))
        menu.addAction(
            icon("mute"),
            self.tr("Turn off do not disturb") if member.dnd else self.tr("Do not disturb"),
            lambda: self._mirror.request(SetDnd(member_id=member.id, on=not member.dnd)),
        )
        menu.addSeparator()
        self.apps.fill_menu(menu, member)
        menu.addAction(icon("detach"), self.tr("Open in editor"), lambda: self._mirror.open_in_editor(member.folder))
        menu.addAction(icon("folder"), self.tr("Copy path"), lambda: copy_text(member.folder))
        menu.addSeparator()
        menu.addAction(icon("settings"), self.tr("Edit…"), lambda: self.show_dialog(member))
        if member.sandbox:
            menu.addAction(icon("shield"), self.tr("What it can reach…"), lambda: self.show_reach(member))
        menu.addAction(icon("edit"), self.tr("Rename…"), lambda: self._rename(member))
        menu.addAction(icon("copy"), self.tr("Duplicate…"), lambda: self._duplicate(member))
        menu.addSeparator()
        if member.running:
            menu.addAction(icon("restart"), self.tr("Restart"), lambda: self.control(member, "restart"))
        else:
            menu.addAction(icon("play"), self.tr("Start"), lambda: self.control(member, "start"))
        if member.is_agent:
            menu.addAction(icon("restart"), self.tr("Restart without memory…"), lambda: self._restart_fresh(member))
        if member.running and member.is_agent:
            menu.addAction(icon("moon"), self.tr("Sleep until the next message"), lambda: self.sleep(member))
        if member.running:
            menu.addAction(icon("stop"), self.tr("Stop member"), lambda: self.control(member, "stop"))

    def remove(self, member: Member) -> None:
        async def ask_first() -> None:
            self._confirm_removal(member, await self._mirror.call(PlanRemoval(member_id=member.id)))

        if member.spec.worktree:
            self._mirror.spawn(ask_first())
        else:
            self._confirm_removal(member, None)

    def _confirm_removal(self, member: Member, plan: RemovalPlan | None) -> None:
        consequence = self.tr("Its program is stopped and your chat with it is deleted. Your files stay.")
        if plan and not plan.deletes_worktree:
            consequence += " " + self.tr("Its worktree is kept, because it holds work that is not merged.")
        elif plan and plan.ignored:
            warning = self.tr("Its work is merged. Its worktree is kept for these ignored files, which git lacks:")
            more = ["…"] * (len(plan.ignored) > _NAMED_FILES)
            consequence += "\n\n" + "\n".join([warning, *plan.ignored[:_NAMED_FILES], *more])
        elif plan:
            consequence += " " + self.tr("Its work is merged, so its worktree is deleted.")
        discard = CheckBox(self.tr("Delete the worktree with these files"))

        async def remove() -> None:
            await self._mirror.call(ControlMember(member_id=member.id, action="remove", discard=discard.isChecked()))

        dialog = FormDialog(self._mirror, self._window, self.tr("Remove {name}?").format(name=member.name), consequence)
        body = [discard] if plan and plan.deletes_worktree and plan.ignored else []
        dialog.build(*body, action=self.tr("Remove"), work=remove, role="danger")
        dialog.open()

    def _offer_restart(self, member: Member) -> None:
        self._mirror.advised.emit(
            self.tr("{name} keeps its old settings until it restarts.").format(name=member.name),
            self.tr("Restart"),
            lambda: self.control(member, "restart"),
        )

    def _rename(self, member: Member) -> None:
        async def rename(name: str) -> None:
            await self._mirror.call(
                UpdateMember(member_id=member.id, spec=member.spec.model_copy(update={"name": name}))
            )

        title = self.tr("Rename {name}").format(name=member.name)
        ask_name(self._mirror, self._window, title, member.name, self.tr("Rename"), rename)

    def _duplicate(self, member: Member) -> None:
        async def duplicate(name: str) -> None:
            await self.add(member.spec.model_copy(update={"name": name}))

        title = self.tr("Duplicate {name}").format(name=member.name)
        ask_name(
            self._mirror, self._window, title, self._mirror.free_name(member.name), self.tr("Duplicate"), duplicate
        )

    def _restart_fresh(self, member: Member) -> None:
        confirm(
            self._mirror,
            self._window,
            self.tr("Restart {name} without memory?").format(name=member.name),
            self.tr("It forgets everything that was said so far. Its role and your chat with it stay."),
            self.tr("Restart"),
            lambda: self._mirror.call(ControlMember(member_id=member.id, action="restart_fresh")),
        )
