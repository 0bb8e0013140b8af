"""The dialog that merges a member's work, or commits it if the member has no worktree."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import abridged, sentence_and_detail, translate
from golutra_py.gui.merging.form import FileList, MergeForm
from golutra_py.gui.merging.output import FinishedOutput, LiveOutput
from golutra_py.gui.merging.own_edits import OwnEditsDialog
from golutra_py.gui.merging.pull_request import PullRequestDialog
from golutra_py.gui.merging.run import MergeRun, progress_label
from golutra_py.gui.merging.sandbox_bars import SandboxBars
from golutra_py.gui.merging.sandbox_dialog import SandboxDialog
from golutra_py.gui.merging.workspace_commands import WorkspaceCommandsDialog
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, button, column, label, row, show_text
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.protocol import merging
from golutra_py.protocol.merging import MergePlan, MergeResult
from golutra_py.protocol.models import Member
from golutra_py.protocol.phrases import Phrase, phrase_of

_WIDTH, _PAGE_HEIGHT, _LEAST_PAGE_HEIGHT = 620, 330, 220
_ERROR_LINES = 8
_ABOUT_THE_SANDBOX = (Phrase.SANDBOX_DENIED, Phrase.CHECKS_NEED_LEAVE)


class MergeDialog(FormDialog):
    """Shows one of three things: the choices, the work under way, or what stopped it. Signals: handed_over."""

    handed_over = Signal()

    def __init__(self, mirror: Mirror, parent: QWidget, member: Member, run: MergeRun) -> None:
        has_worktree = member.spec.worktree
        title = (
            translate("MergeDialog", "Merge {name}'s work")
            if has_worktree
            else translate("MergeDialog", "Commit {name}'s work")
        )
        super().__init__(mirror, parent, title.format(name=member.name))
        self._member = member
        self._merge_attempt = run
        self._plan: MergePlan | None = None
        self._plan_failed = False
        self.summary = label(role="muted", wrap=True)
        self._heading.addWidget(self.summary)
        self.form = MergeForm(run, member)
        self.vacant = label(role="vacant", wrap=True)
        self.terminal = LiveOutput(mirror, member.id)
        self.output = FinishedOutput()
        self.problem_files = FileList()
        self.sandbox = SandboxBars(mirror, in_dialog=True)
        self._pages = QStackedWidget()
        for page in (self.vacant, self.form, self.terminal, self.output, self.problem_files):
            self._pages.addWidget(page)

        self.push_button = button("", self._push, "quiet")
        self.back_button = button(self.tr("Back"), self._go_back, "quiet")
        self.stop_button = button(self.tr("Stop"), lambda: mirror.request(merging.CancelMerge(member_id=member.id)))
        self.cancel_button = button("", self.reject)
        self.send_button = button(self.tr("Send to {name}").format(name=member.name), self._send, "primary")
        self.again_button = button(self.tr("Show it as it is now"), self._look_again, "primary")
        self.commands_button = button(self.tr("Set-up command…"), self._edit_commands, "primary")
        self.sandbox_button = button(self.tr("Sandbox…"), self._edit_sandbox, "primary")
        self.rewrite_button = button(
            self.tr("Have {name} rewrite it").format(name=member.name), self._rewrite, "primary"
        )
        self._remedies = (
            self.send_button,
            self.again_button,
            self.commands_button,
            self.sandbox_button,
            self.rewrite_button,
        )
        self.action_button = button(self.tr("Merge") if has_worktree else self.tr("Commit"), self._merge, "primary")
        self._optional_buttons = (
            self.push_button,
            self.back_button,
            self.stop_button,
            *self._remedies,
            self.action_button,
        )
        buttons = row(
            self.push_button,
            self.back_button,
            STRETCH,
            self.stop_button,
            self.cancel_button,
            *self._remedies,
            self.action_button,
        )
        self.setLayout(
            column(self._heading, self._pages, self.sandbox, self.error, buttons, spacing=14, margins=(24, 22, 24, 20))
        )
        self.setFixedWidth(_WIDTH)

        QShortcut(QKeySequence("Ctrl+Return"), self, self._merge)
        self.form.check_requested.connect(self._edit_commands)
        self.form.commit_requested.connect(self._commit_own_edits)
        self.form.edited.connect(self._refresh)
        self.sandbox.cleared.connect(run.try_again)
        mirror.sandbox_changed.connect(self._refresh)
        run.changed.connect(self._refresh)
        mirror.member_changed.connect(self._on_member_changed)
        self._refresh()
        self.run(self._load_plan)

    async def _load_plan(self) -> None:
        try:
            self._plan = await self._mirror.call(merging.PlanMerge(member_id=self._member.id))
            self.form.show_plan(self._plan)
            self._ask_for_message_if_needed(self._plan)
        finally:
            self._plan_failed = self._plan is None
            self._refresh()

    def _ask_for_message_if_needed(self, plan: MergePlan) -> None:
        """Ask once for each state of the work, and not in the middle of a turn, which may still change it."""
        run = self._merge_attempt
        is_occupied = self._member.busy or progress_label(self._member, run) or run.has_problem or run.error
        if plan.needs_message and self.isVisible() and not (is_occupied or run.message or run.written_for == plan.tree):
            run.ask_for_message(plan.tree)

    def _on_member_changed(self, member: Member) -> None:
        if member.id == self._member.id:
            was_merged_elsewhere = self._member.merge_stage and not (
                member.merge_stage or self._merge_attempt.under_way
            )
            self._member = member
            self._refresh()
            if was_merged_elsewhere:
                self.run(self._load_plan)

    def _refresh(self) -> None:
        run, before = self._merge_attempt, self._pages.currentWidget()
        self.cancel_button.setText(self.tr("Close"))
        if progress := progress_label(self._member, run):
            page, buttons = self._show_progress(progress)
        elif run.result and run.has_problem:
            page, buttons = self._show_problem(run.result)
        else:
            page, buttons = self._show_choices()
        self.sandbox.setVisible(not progress and self._asks_about_sandbox())
        for each in self._optional_buttons:
            each.setVisible(each in buttons)
        for each in self._remedies:
            each.setDefault(each in buttons)
        if run.error:
            self.show_error(abridged(run.error, _ERROR_LINES))
        self._pages.setCurrentWidget(page)
        self._pages.setVisible(page is not self.vacant or bool(self.vacant.text()))
        if page is not before:
            remedy = next((each for each in self._remedies if each in buttons), self.cancel_button)
            (self.form.message if page is self.form else remedy).setFocus()

    def _asks_about_sandbox(self) -> bool:
        result = self._merge_attempt.result
        return result is not None and result.outcome == "cannot_check" and self.sandbox.has_question

    def _fit(self) -> None:
        """Take as much of the page's height away as the window is too short for."""
        self._pages.setFixedHeight(_PAGE_HEIGHT)
        if (layout := self.layout()) and (parent := self.parentWidget()):
            excess = layout.totalHeightForWidth(self.width()) - parent.window().height()
            self._pages.setFixedHeight(max(_PAGE_HEIGHT - max(excess, 0), _LEAST_PAGE_HEIGHT))
        super()._fit()

    def _show_progress(self, progress: str) -> tuple[QWidget, list[QPushButton]]:
        stage = self._member.merge_stage
        self.show_error("")
        self.cancel_button.setText(self.tr("Go on in the background"))
        self.stop_button.setEnabled(stage != "merging")
        self.vacant.setText(progress)
        has_terminal = stage in ("checking", "pushing")
        self._summarise(progress if has_terminal else self._route())
        return self.terminal if has_terminal else self.vacant, [self.stop_button] if stage else []

    def _show_problem(self, result: MergeResult) -> tuple[QWidget, list[QPushButton]]:
        sentence, detail = sentence_and_detail(result.reason)
        if self._asks_about_sandbox() and phrase_of(result.reason) in _ABOUT_THE_SANDBOX:
            sentence = self.tr("This cannot go on without your answer. If you agree, it is tried again.")
        output = result.check.output if result.check and result.check.exit_code else ""
        summary = abridged(f"{sentence}\n{detail}", _ERROR_LINES) if output else sentence
        self._summarise(summary, "error" if result.member_can_fix else "warning")
        self.problem_files.show_files(result.files)
        self.output.show_output(output or detail)
        self.vacant.setText("")
        page = self.problem_files if result.files else self.output if self.output.toPlainText() else self.vacant
        return page, self._ways_out(result)

    def _ways_out(self, result: MergeResult) -> list[QPushButton]:
        match result.outcome:
            case "changed":
                return [self.again_button]
            case "cannot_check" if phrase_of(result.reason) in _ABOUT_THE_SANDBOX:
                return [self.back_button] if self.sandbox.has_question else [self.back_button, self.sandbox_button]
            case "cannot_check":
                return [self.back_button, self.commands_button]
            case "message_refused" if self._member.is_agent and self._member.spec.worktree:
                return [self.back_button, self.rewrite_button]
        return [self.back_button, *[self.send_button] * (result.member_can_fix and self._member.is_agent)]

    def _show_choices(self) -> tuple[QWidget, list[QPushButton]]:
        plan, has_worktree = self._plan, self._member.spec.worktree
        self._summarise(self._route())
        if plan is None:
            self.vacant.setText("" if self._plan_failed else self.tr("Looking for changes…"))
            return self.vacant, []
        if not plan.files:
            text = (
                self.tr("{branch} already has all of this work.")
                if plan.target
                else self.tr("There is nothing to merge.")
            )
            self.vacant.setText(text.format(branch=plan.target))
            return self.vacant, []
        self.cancel_button.setText(self.tr("Cancel"))
        has_message = bool(self._message().strip()) or not self._merge_attempt.is_writing
        self.action_button.setEnabled(
            has_message and bool(self._branch() if has_worktree else self.form.files.ticked())
        )
        self.push_button.setText(self.tr("Open a pull request…") if plan.has_forge else self.tr("Push the branch"))
        # A pull request is always for the work's own target.
        self.push_button.setEnabled(has_message and plan.target is not None and self._branch() == plan.target)
        return self.form, [self.action_button, *[self.push_button] * bool(has_worktree and plan.remote)]

    def _branch(self) -> str | None:
        return self.form.branch.value or (self._plan.target if self._plan else None)

    def _route(self) -> str:
        if self._plan is None or not self._plan.files:
            return ""
        if not self._member.spec.worktree:
            text = self.tr(
                "The ticked files are committed to {target}. At first, those are the ones that {name} changed."
            )
        elif self._branch() is None:
            text = self.tr("This work has no branch to go to yet. Choose one.")
        elif self._plan.target not in (None, self._branch()):
            text = self.tr(
                "This work was made for {own}. Only its own changes go into {target}, and nothing else of {own}."
            )
        else:
            text = self.tr("Its committed and uncommitted changes go into {target}. Your own uncommitted work stays.")
        return text.format(target=self._branch(), own=self._plan.target, name=self._member.name)

    def _summarise(self, text: str, role: str = "muted") -> None:
        show_text(self.summary, text)
        set_role(self.summary, role)

    def _merge(self) -> None:
        if not (self._plan and self.action_button.isVisible() and self.action_button.isEnabled()):
            return
        member_id, message = self._member.id, self._message()
        if self._member.spec.worktree:
            self._merge_attempt.start(
                merging.MergeMember(
                    member_id=member_id,
                    message=message,
                    squash=self._merge_attempt.squash,
                    into=self._branch(),
                    tree=self._plan.tree,
                )
            )
        else:
            self._merge_attempt.start(
                merging.CommitFiles(member_id=member_id, message=message, files=self.form.files.ticked())
            )

    def _push(self) -> None:
        if (plan := self._plan) and plan.has_forge and (window := self.parentWidget()):
            self.reject()
            PullRequestDialog(self._mirror, window, self._member.id, tree=plan.tree).open()
        elif plan:
            self._merge_attempt.start(
                merging.PushBranch(member_id=self._member.id, message=self._message(), tree=plan.tree)
            )

    def _message(self) -> str:
        return self.form.message.toPlainText().replace("\0", "")[: merging.MAX_MESSAGE_CHARS]

    def _go_back(self) -> None:
        self._merge_attempt.forget_result()
        self.run(self._load_plan)

    def _look_again(self) -> None:
        self._plan = None
        self._go_back()

    def _rewrite(self) -> None:
        if self._plan and (result := self._merge_attempt.result) and result.reason:
            self._merge_attempt.ask_for_message(self._plan.tree, result.reason.worded_detail())

    def _send(self) -> None:
        async def send(problem: MergeResult) -> None:
            try:
                await self._mirror.call(merging.SendMergeProblem(member_id=self._member.id, problem=problem))
            finally:
                self.send_button.setEnabled(True)
            self.accept()
            self.handed_over.emit()

        if problem := self._merge_attempt.result:
            self.send_button.setEnabled(False)
            self.run(lambda: send(problem))

    def _commit_own_edits(self) -> None:
        if self._plan:
            dialog = OwnEditsDialog(self._mirror, self, self._member.id, self._plan)
            dialog.accepted.connect(self._go_back, Qt.ConnectionType.QueuedConnection)
            dialog.open()

    def _edit_sandbox(self) -> None:
        dialog = SandboxDialog(self._mirror, self, self._member.workspace_id)
        dialog.finished.connect(self._go_back, Qt.ConnectionType.QueuedConnection)
        dialog.open()

    def _edit_commands(self) -> None:
        dialog = WorkspaceCommandsDialog(self._mirror, self, self._member.workspace_id)
        dialog.accepted.connect(self._go_back, Qt.ConnectionType.QueuedConnection)
        dialog.open()
