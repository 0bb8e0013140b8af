"""The dialog in which the user changes a few lines of the work that they review."""

import re
from collections.abc import Awaitable, Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import UI_PX, theme
from golutra_py.gui.language.wording import translate
from golutra_py.gui.review.layout import lines_label
from golutra_py.gui.review.selection import Selection
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.protocol.changes import MAX_EDITED_LINES, EditLines, Scope
from golutra_py.protocol.errors import RefusedError

_FEWEST_ROWS, _MOST_ROWS = 4, 14
_TAKEN_FOR_A_BREAK = re.compile("[\r\u2028\u2029\ufdd0\ufdd1]")  # by Qt's text box


def lines_to_edit(scope: Scope, selection: Selection) -> EditLines:
    """Return the request that would leave the selected lines as they are, or refuse if they cannot be edited."""
    lines = {line.new: line.text.removesuffix("\r") for _, line in selection.lines() if line.new}
    if not lines or len(lines) > MAX_EDITED_LINES or max(lines) - min(lines) >= len(lines):
        words = translate("Review", "Select up to {count} lines that follow each other in the new file.")
        raise RefusedError(words.format(count=MAX_EDITED_LINES))
    if any(map(_TAKEN_FOR_A_BREAK.search, lines.values())):
        raise RefusedError(translate("Review", "These lines hold a character that only your editor can keep."))
    shown = [text.removeprefix("\ufeff") if number == 1 else text for number, text in lines.items()]
    return EditLines(scope=scope, path=selection.cursor.section.file.path, line=min(lines), shown=shown, text="")


class EditDialog(FormDialog):
    def __init__(
        self, mirror: Mirror, parent: QWidget, edit: EditLines, save: Callable[[EditLines], Awaitable[None]]
    ) -> None:
        title = f"{edit.path} · {lines_label('new', edit.line, edit.line + len(edit.shown) - 1)}"
        intro = translate("Review", "This is your own edit, and the member is told of it. Ctrl+Enter saves it.")
        super().__init__(mirror, parent, title, intro)
        self._edit, self._save = edit, save
        self.box = QPlainTextEdit("\n".join(edit.shown))
        self.box.setAccessibleName(title)
        self.box.setFont(theme().mono_font(UI_PX))
        self.box.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.box.setTabStopDistance(self.box.fontMetrics().horizontalAdvance(" " * 4))
        rows = min(max(len(edit.shown) + 1, _FEWEST_ROWS), _MOST_ROWS)
        self.box.setFixedHeight(rows * self.box.fontMetrics().lineSpacing() + 28)
        self._at_first = self._text()
        self.build(self.box, action=translate("Dialog", "Save"), work=self._save_if_changed, width=640)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.action_button.click)
        self.box.setFocus()

    def _text(self) -> str:
        """Unlike `toPlainText`, this keeps no-break spaces."""
        return self.box.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    async def _save_if_changed(self) -> None:
        if self._text() != self._at_first:
            await self._save(EditLines.model_validate(vars(self._edit) | {"text": self._text()}))
