"""What a turn changed, under its reply."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF

from golutra_py.gui.language.wording import translate, worded
from golutra_py.gui.transcript.canvas import BUTTON_HEIGHT, Canvas, Control, text_width
from golutra_py.gui.transcript.item import Host, Item
from golutra_py.gui.transcript.text import CAPTION
from golutra_py.protocol.models import Change, Message

_LINE = CAPTION._replace(line_height=BUTTON_HEIGHT)


def changes_label(changes: Sequence[Change]) -> str:
    """Return a summary such as "3 files, +40 −7"."""
    return " ".join(text for text, _ in _summary(changes))


def write_changes(canvas: Canvas, item: Item, host: Host) -> None:
    message = item.message
    if message.changes:
        canvas.y += 5
        _write_summary(canvas, item, host, message.changes)
        canvas.y += BUTTON_HEIGHT + 3
    elif message.changes_notice:
        canvas.icon("info", "text_muted", canvas.left)
        with canvas.inset(20):
            canvas.write(_no_changes_known(message), CAPTION)


def _no_changes_known(message: Message) -> str:
    return " ".join(worded(message.changes_notice).split("\n"))


def _summary(changes: Sequence[Change]) -> list[tuple[str, str]]:
    """Return the summary's pieces with their colours."""
    added, removed = sum(each.added for each in changes), sum(each.removed for each in changes)
    files = translate("Changes", "1 file,") if len(changes) == 1 else translate("Changes", "{count} files,")
    pieces = [(files.format(count=len(changes)), "text"), (f"+{added}", "success"), (f"−{removed}", "danger")]
    if unsure := sum(each.by == "unsure" for each in changes):
        pieces.append((translate("Changes", "({count} unsure)").format(count=unsure), "warning"))
    return pieces


def _write_summary(canvas: Canvas, item: Item, host: Host, changes: list[Change]) -> None:
    message, pieces = item.message, _summary(changes)
    width = round(sum(text_width(text, _LINE) + 4 for text, _ in pieces)) + 34
    area = QRectF(canvas.left, canvas.y, min(width, canvas.width), BUTTON_HEIGHT)
    canvas.box(area, "raised", "border", radius=6)
    canvas.icon("diff", "text_muted", canvas.left + 8, BUTTON_HEIGHT)
    x = canvas.left + 27
    for text, color in pieces:
        x = canvas.caption(x, text, _LINE._replace(color="text_muted" if message.undone else color)) + 3
    x = area.right() + 6
    if message.undone:
        x = canvas.caption(x + 2, translate("Changes", "Undone"), _LINE._replace(color="warning", bold=True)) + 6
    if item.is_folded or not item.member_exists:  # a member's snapshots go with it
        return
    label = translate("Changes", "Show the changes: {summary}").format(summary=changes_label(changes))
    canvas.control(Control(label, lambda: host.show_changes(message), look="area"), area)
    if message.undone:
        undo = Control(translate("Changes", "Redo"), lambda: host.undo_turn(message), "redo", "quiet")
    else:
        undo = Control(translate("Changes", "Undo"), lambda: host.undo_turn(message), "undo", "quiet")
    canvas.control(undo, QRectF(x, canvas.y, undo.width(), BUTTON_HEIGHT))
    if message.undone and any(each.by == "unsure" for each in changes):
        more = Control(translate("Changes", "Take back more…"), lambda: host.undo_more(message), "undo", "quiet")
        x += undo.width() + 2
        if x + more.width() > canvas.right:
            x, canvas.y = canvas.left, canvas.y + BUTTON_HEIGHT + 2
        canvas.control(more, QRectF(x, canvas.y, more.width(), BUTTON_HEIGHT))
