"""One member's merge as the window knows it. It outlasts the dialog, which can be closed during a long check."""

from PySide6.QtCore import QObject, Signal

from golutra_py.gui.language.wording import translate, worded, worded_error
from golutra_py.gui.state.faults import log_if_unexpected
from golutra_py.gui.state.mirror import Mirror
from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.merging import (
    CommitFiles,
    MergeMember,
    MergeResult,
    PushBranch,
    UpdateWorktree,
    WriteCommitMessage,
)
from golutra_py.protocol.models import Member
from golutra_py.protocol.phrases import Code, Phrase, phrase_of


class MergeRun(QObject):
    """Runs a merge, commit, push or update, and keeps its result.

    Signals: changed; ended, after which `result` or `error` says how.
    """

    changed = Signal()
    ended = Signal()

    def __init__(self, mirror: Mirror, member_id: MemberId, parent: QObject) -> None:
        super().__init__(parent)
        self._mirror = mirror
        self.member_id = member_id
        self.message = ""  # as the user has edited it; kept until the work is merged
        self.squash = True
        self.into: str | None = None  # a branch that the user chose in place of the target
        self.is_writing = False  # the member has been asked for a message, and has not answered yet
        self.written_for: str | None = None  # the tree of the work that it was last asked about
        self.written = ""  # its answer
        self.under_way: MergeMember | CommitFiles | PushBranch | UpdateWorktree | None = None
        self._last: MergeMember | CommitFiles | PushBranch | UpdateWorktree | None = None
        self.result: MergeResult | None = None
        self.error = ""

    @property
    def has_problem(self) -> bool:
        return self.result is not None and self.result.outcome not in ("done", "cancelled")

    def start(self, request: MergeMember | CommitFiles | PushBranch | UpdateWorktree) -> None:
        if self.under_way is None:
            self.under_way = self._last = request
            self.forget_result()
            self._mirror.spawn(self._run(request))

    def try_again(self) -> None:
        """Repeat the request that met a problem. It still names the work as it was shown."""
        if self._last and self.has_problem:
            self.start(self._last)

    def ask_for_message(self, tree: str | None, refusal: str = "") -> None:
        """Have the member write the commit message, in place of any that there is."""
        if not self.is_writing:
            self.is_writing, self.written_for, self.written, self.message = True, tree, "", ""
            self.forget_result()
            self._mirror.spawn(self._write(WriteCommitMessage(member_id=self.member_id, refusal=refusal)))

    async def _write(self, request: WriteCommitMessage) -> None:
        try:
            self.written = await self._mirror.call(request)
        finally:
            self.is_writing = False
            self.changed.emit()

    def forget_result(self) -> None:
        self.result, self.error = None, ""
        self.changed.emit()

    async def _run(self, request: MergeMember | CommitFiles | PushBranch | UpdateWorktree) -> None:
        try:
            if isinstance(request, UpdateWorktree):
                self.result = await self._update(request)
            else:
                self.result = await self._mirror.call(request)
                if self.result.outcome == "done":
                    self.message, self.into = "", None
        except Exception as error:
            log_if_unexpected(error)
            self.error = worded_error(error)
        self.under_way = None
        self.changed.emit()
        self.ended.emit()

    async def _update(self, request: UpdateWorktree) -> MergeResult:
        name = self._mirror.members[self.member_id].name
        if conflicts := (await self._mirror.call(request)).conflicts:
            return MergeResult(outcome="conflicts", reason=Phrase.UNRESOLVED.code(name=name), files=conflicts)
        return MergeResult(outcome="done")


def progress_label(member: Member, attempt: MergeRun) -> str:
    """Say what is being done to the member's work, by this window or by anyone else. Empty if nothing is."""
    match member.merge_stage, attempt.under_way:
        case None, None:
            return ""
        case _ if phrase_of(member.detail) is Phrase.WAITS_FOR_REBASE:
            return worded(member.detail)
        case "checking", _ if phrase_of(member.detail) is Phrase.CHECK_IS_SILENT:
            return translate("Merging", "The check is silent, and may be waiting for a key.")
        case "checking", _:
            return translate("Merging", "Running the check…")
        case "pushing", _:
            return translate("Merging", "Pushing…")
        case "waiting" | None, _ if member.busy:
            return translate("Merging", "Waiting for {name}'s turn to end…").format(name=member.name)
        case "waiting", _:
            return translate("Merging", "Waiting for other merges…")
        case None, UpdateWorktree():
            return translate("Merging", "Updating…")
        case None, CommitFiles() | PushBranch():
            return translate("Merging", "Committing…")
    return translate("Merging", "Merging…")


def is_setting_up(member: Member) -> bool:
    return phrase_of(member.detail) is Phrase.SETTING_UP


def set_up_failure(member: Member) -> Code | None:
    """Return why the member's worktree could not be set up, with the command's output as the detail."""
    return member.detail if phrase_of(member.detail) is Phrase.SETUP_FAILED else None
