"""Taking changes back: a whole turn, a file or a hunk."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.merging.form import FileList
from golutra_py.gui.review.editing import EditDialog, lines_to_edit
from golutra_py.gui.review.follower import Follower
from golutra_py.gui.review.rows import CodeRow
from golutra_py.gui.review.scroller import RowPosition
from golutra_py.gui.review.view import DiffView
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import column, label
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.notice_bar import NoticeBar
from golutra_py.protocol.changes import EditLines, RestoreReverted, RevertChange, UndoResult, UndoTurn
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MessageId
from golutra_py.protocol.models import Message

_MOST_NAMED = 10
_MOST_IN_A_NOTICE = 3


async def undo_turn(mirror: Mirror, parent: QWidget, message_id: MessageId, *, redo: bool) -> None:
    """Undo or redo a turn. It asks first only if there is something to know or to choose."""
    request = UndoTurn(message_id=message_id, redo=redo)
    preview = await mirror.call(request.model_copy(update={"preview": True}))
    if preview.conflicts:
        _show_conflicts(mirror, parent, preview)
    elif preview.kept or _warnings(preview):
        title = translate("Undo", "Redo this turn?") if redo else translate("Undo", "Undo this turn?")
        _ask(mirror, parent, title, request, preview)
    else:
        await _carry_out(mirror, parent, request)


async def undo_more(mirror: Mirror, parent: QWidget, reply: Message) -> None:
    """Offer the files that the undo of this reply's turn has kept."""
    unsure = [change.path for change in reply.changes or [] if change.by == "unsure"]
    preview = await mirror.call(UndoTurn(message_id=reply.id, paths=unsure, preview=True))
    kept = sorted({*preview.files, *preview.conflicts, *preview.kept})
    _offer_kept(mirror, parent, reply.id, preview.model_copy(update={"kept": kept}))


def _offer_kept(mirror: Mirror, parent: QWidget, message_id: MessageId, result: UndoResult) -> None:
    title = translate("Undo", "Take back more of this turn?")
    _ask(mirror, parent, title, UndoTurn(message_id=message_id), result.model_copy(update={"files": []}))


def _ask(mirror: Mirror, parent: QWidget, title: str, request: UndoTurn, preview: UndoResult) -> None:
    dialog, kept = FormDialog(mirror, parent, title, "\n\n".join(_warnings(preview))), FileList()
    body = column(spacing=8)
    if preview.files:
        body.addWidget(_file_list(preview.files))
    if preview.kept:
        hint = translate("Undo", "These changes may be someone else's. They stay unless you tick them.")
        body.addWidget(label(hint, "muted", wrap=True))
        body.addWidget(kept)
        kept.show_files(preview.kept, ticked=set())
        kept.ensurePolished()
        kept.setFixedHeight(min(len(preview.kept), _MOST_NAMED) * kept.sizeHintForRow(0) + 12)

    async def start() -> None:  # the dialog does not stay up for as long as a turn may run
        paths = kept.ticked() if preview.kept else []
        mirror.spawn(_carry_out(mirror, parent, request.model_copy(update={"paths": paths})))

    dialog.build(body, action=translate("Undo", "Redo") if request.redo else translate("Undo", "Undo"), work=start)
    if preview.kept and not preview.files:
        dialog.action_button.setEnabled(False)
        kept.itemChanged.connect(lambda: dialog.action_button.setEnabled(bool(kept.ticked())))
    dialog.open()


async def _carry_out(mirror: Mirror, parent: QWidget, request: UndoTurn) -> None:
    result = await mirror.call(request)
    if result.conflicts:
        _show_conflicts(mirror, parent, result)
    elif result.kept:
        names = result.kept[:_MOST_IN_A_NOTICE] + ["…"] * (len(result.kept) > _MOST_IN_A_NOTICE)
        mirror.advised.emit(
            translate("Undo", "The undo kept the changes to {names}.").format(names=", ".join(names)),
            translate("Undo", "Take back more…"),
            partial(_offer_kept, mirror, parent, request.message_id, result),
        )


def _warnings(preview: UndoResult) -> list[str]:
    sentences = (
        (
            [preview.merged_into] if preview.merged_into else [],
            translate("Undo", "This turn is already merged into {names}, and that branch stays as it is."),
        ),
        (preview.waits_for, translate("Undo", "It will wait until this folder is free of work by {names}.")),
        (preview.too_large, translate("Undo", "These files are too large, and stay as they are: {names}")),
    )
    return [sentence.format(names=", ".join(names[:_MOST_NAMED])) for names, sentence in sentences if names]


def _file_list(paths: list[str]) -> QWidget:
    more = translate("Undo", "and {count} more").format(count=len(paths) - _MOST_NAMED)
    return label("\n".join(paths[:_MOST_NAMED] + [more] * (len(paths) > _MOST_NAMED)), wrap=True)


def _show_conflicts(mirror: Mirror, parent: QWidget, result: UndoResult) -> None:
    reason = translate("Undo", "Later edits touch the same lines in these files.")
    dialog = FormDialog(mirror, parent, translate("Undo", "Nothing was changed"), reason)
    dialog.build(_file_list(result.conflicts))
    dialog.open()


class Reverting(QObject):
    """Gives a diff view its commands that revert and edit. They ask nothing, since the notice can take each back."""

    def __init__(self, mirror: Mirror, view: DiffView, follower: Follower, notice: NoticeBar) -> None:
        super().__init__(view)
        self._mirror = mirror
        self._view = view
        self._follower = follower
        self._notice = notice
        self._reverts: list[tuple[int, str, str]] = []  # each one's id, its notice and that one's button
        view.add_command("revert_hunk", view.on_cursor(self._revert_hunk)).setAutoRepeat(False)
        view.add_command("revert_file", view.on_cursor(self._revert_file)).setAutoRepeat(False)
        view.add_command("edit_lines", self._edit_lines)

    def forget(self) -> None:
        self._reverts.clear()
        self._notice.hide()

    def _edit_lines(self) -> None:
        async def save(edit: EditLines) -> None:
            done = self.tr("You edited {path}.").format(path=edit.path)
            self._reverts.append((await self._mirror.call(edit), done, self.tr("Take it back")))
            self._offer_last()

        if (scope := self._follower.scope) and (selection := self._view.viewport.selection):
            try:
                EditDialog(self._mirror, self._view.window(), lines_to_edit(scope, selection), save).open()
            except RefusedError as error:
                self._mirror.report(error)

    def _revert_hunk(self, place: RowPosition) -> None:
        if isinstance(place.row, CodeRow) and place.row.hunk is not None:
            self._mirror.spawn(self._revert(place, place.row.hunk, self.tr("A hunk of {path} was reverted.")))

    def _revert_file(self, place: RowPosition) -> None:
        self._mirror.spawn(self._revert(place, None, self.tr("{path} was reverted.")))

    async def _revert(self, place: RowPosition, hunk: int | None, done: str) -> None:
        if scope := self._follower.scope:
            file = place.section.file
            try:
                revert_id = await self._mirror.call(RevertChange(scope=scope, file=file, hunk=hunk))
            except RefusedError:
                self._follower.read()  # the file may no longer be as it is shown
                raise
            self._reverts.append((revert_id, done.format(path=file.path), self.tr("Bring it back")))
            self._offer_last()

    def _offer_last(self) -> None:
        if self._reverts:
            _, text, way_back = self._reverts[-1]
            self._notice.show_notice(text, way_back, lambda: self._mirror.spawn(self._restore()))

    async def _restore(self) -> None:
        revert_id, *_ = self._reverts.pop()
        result = await self._mirror.call(RestoreReverted(revert_id=revert_id))
        if result.conflicts:
            _show_conflicts(self._mirror, self._view.window(), result)
        self._offer_last()
