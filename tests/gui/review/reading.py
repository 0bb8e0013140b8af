"""Reads and drives the review as its user does."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.gui.review.rows import CodeRow, CommentRow, FileHeader, Gap, Note, Pictures
from tests.gui.driving import until

SIGNS = {"context": " ", "added": "+", "removed": "-"}


def described(place):
    match place.row:
        case FileHeader():
            return f"# {place.section.file.path}"
        case CodeRow(cells=cells):
            return " | ".join(SIGNS[line.kind] + line.text if line else "" for line in cells)
        case Gap(old=old):
            return f"… {len(old)}"
        case CommentRow(comment=comment):
            return f"{'>>' if comment.sent else '>'} {comment.text}"
        case Note(kind=kind):
            return f"({kind})"
        case Pictures():
            return "(pictures)"
    return ""


def in_view(view):
    return [text for placed in view.viewport.scroller.placed if (text := described(placed.place))]


def cursor(view):
    return described(view.viewport.selection.cursor)


def placed_row(view, text):
    return next(each for each in view.viewport.rows_in_view() if described(each.place) == text)


def point_in(view, text, column=0, cell=-1):
    """The point of a character in a row of code."""
    placed = placed_row(view, text)
    written = placed.canvas.texts[cell]
    x = written.paragraph.layout.lineAt(0).cursorToX(column)[0]
    return QPoint(round(written.origin.x() + x + 1), placed.top + 8)


def click_control(view, text, command):
    """Click the control of a command in the row with this text."""
    placed, label = placed_row(view, text), view.commands[command].toolTip()
    control = next(
        each for each in view.pointer.controls_of(placed, view.viewport.row_width - 1) if each.label == label
    )
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=control.area.center().toPoint() + QPoint(0, placed.top))


def keys(*sequences):
    """Press keys such as "N" or "Shift+Down" in whatever has the focus."""
    for sequence in sequences:
        QTest.keySequence(QApplication.focusWidget(), sequence)


async def settled(panel):
    await until(lambda: panel.follower.loaded and "(loading)" not in in_view(panel.view))
    return panel


async def open_review(window):
    keys("Ctrl+Shift+D")
    return await settled(window.review.panel)


async def write_comment(panel, text):
    await until(lambda: panel.commenting.box and panel.commenting.box.editor.hasFocus())
    panel.commenting.box.editor.insertPlainText(text)
    keys("Return")
