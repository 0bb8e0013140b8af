"""Turns a row of a diff into a canvas."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QFontMetricsF, QImage, QPainter

from golutra_py.gui.appearance.icons import paint_icon
from golutra_py.gui.appearance.theme import UI_PX
from golutra_py.gui.language.wording import translate
from golutra_py.gui.review.code_layout import columns, lay_out_code
from golutra_py.gui.review.rows import CodeRow, CommentRow, FileHeader, Gap, Note, Pictures, Row
from golutra_py.gui.review.section import LINK, SIDES, Section
from golutra_py.gui.transcript.canvas import Canvas, Control, text_width
from golutra_py.gui.transcript.text import CAPTION, SMALL, SMALL_CODE, Face, font_of, token_color
from golutra_py.protocol.changes import ChangedFile, Comment, Side

HEADER_HEIGHT = 36
UNFOLD_STEP = 20  # lines
CARD_MARGIN = 12
WIDEST_CARD = 640

Commands = Mapping[str, QAction]  # a control is there only if the view has its command

_GAP_HEIGHT = 28
_TALLEST_IMAGE = 260
_PATH = Face(UI_PX, 20, "text_muted")
_NAME = Face(UI_PX, 20, "text_strong", bold=True)
_COMMENT = Face(UI_PX, 20)


def lay_out(section: Section, row: Row, width: int, commands: Commands) -> Canvas:
    if isinstance(row, CodeRow):
        return lay_out_code(section, row, width)
    canvas = Canvas(0, width)
    match row:
        case FileHeader():
            _write_header(canvas, section, commands)
        case Gap():
            _write_gap(canvas, section, row, commands)
        case CommentRow():
            _write_comment(canvas, row.comment, commands)
        case Note():
            _write_note(canvas, section, row, commands)
        case Pictures():
            _write_pictures(canvas, section)
        case _:
            canvas.y = 14
    return canvas


def lines_label(side: Side, first: int, last: int) -> str:
    if first == last:
        text = translate("Review", "Line {first}") if side == "new" else translate("Review", "Old line {first}")
    elif side == "new":
        text = translate("Review", "Lines {first}–{last}")
    else:
        text = translate("Review", "Old lines {first}–{last}")
    return text.format(first=first, last=last)


def spoken(section: Section, row: Row) -> str:
    """Return what a screen reader says for the row."""
    match row:
        case CodeRow():
            signs = {"added": "+", "removed": "−", "context": ""}
            lines = dict.fromkeys(row.lines)
            return "\n".join(f"{line.number(line.side)} {signs[line.kind]} {line.text[:300]}" for line in lines)
        case Gap():
            return _gap_label(row)
        case CommentRow():
            return " ".join(filter(None, (_standing(row.comment), row.comment.author, row.comment.text)))
        case Note():
            return _note_text(section, row)
    return f"{section.file.path} +{section.file.added} −{section.file.removed}"


def _control(action: QAction) -> Control:
    return Control(action.toolTip(), action.trigger, look="area")


def _icon_button(canvas: Canvas, action: QAction, icon: str, area: QRectF, color: str = "text_muted") -> None:
    canvas.draw(area, lambda painter: paint_icon(painter, icon, area, token_color(color), 14))
    canvas.control(_control(action), area)


def _write_header(canvas: Canvas, section: Section, commands: Commands) -> None:
    file, width = section.file, canvas.width
    canvas.box(QRectF(0, 0, width, HEADER_HEIGHT), "sidebar")
    canvas.box(QRectF(0, HEADER_HEIGHT - 1, width, 1), "border")
    canvas.y, canvas.right = 8, width - 6
    if "viewed" in commands:
        _write_viewed_mark(canvas, file.viewed, commands["viewed"])
    if "revert_file" in commands and not file.too_large:
        canvas.right -= 28
        _icon_button(canvas, commands["revert_file"], "undo", QRectF(canvas.right, 6, 26, 24))
    canvas.right -= 8
    write_counts(canvas, file)
    statuses = {
        "added": translate("Review", "New"),
        "deleted": translate("Review", "Deleted"),
        "renamed": translate("Review", "Renamed"),
    }
    if status := statuses.get(file.status):
        write_from_the_right(canvas, status, CAPTION)
    write_unsure_mark(canvas, file)
    canvas.icon("chevron-right" if section.folded else "chevron-down", "text_muted", 10)
    canvas.left = 30
    _write_path(canvas, file.path, file.old_path)
    fold = _control(commands["fold"])
    fold.label = f"{file.old_path} → {file.path}" if file.old_path else file.path
    canvas.control(fold, QRectF(4, 4, canvas.right - 4, HEADER_HEIGHT - 9))
    canvas.y = HEADER_HEIGHT


def write_counts(canvas: Canvas, file: ChangedFile) -> None:
    for count, sign, color in ((file.removed, "−", "danger"), (file.added, "+", "success")):
        if count:
            write_from_the_right(canvas, f"{sign}{count}", CAPTION._replace(color=color))


def unsure_mark(file: ChangedFile) -> str:
    """Return the word for a change that may be someone else's, and nothing for any other."""
    return translate("Review", "Unsure") if file.by == "unsure" else ""


def write_unsure_mark(canvas: Canvas, file: ChangedFile) -> None:
    if mark := unsure_mark(file):
        write_from_the_right(canvas, mark, CAPTION._replace(color="warning"))


def write_from_the_right(canvas: Canvas, text: str, face: Face) -> None:
    left = canvas.right - text_width(text, face) - 2
    canvas.caption(left, text, face)
    canvas.right = left - 5


def _write_viewed_mark(canvas: Canvas, viewed: bool, action: QAction) -> None:
    text = translate("Review", "Viewed")
    area = QRectF(0, 6, round(text_width(text, CAPTION)) + 36, 24)
    area.moveRight(canvas.right)
    canvas.left = area.left() + 7
    canvas.check_box("done" if viewed else "todo", CAPTION.line_height)
    canvas.caption(canvas.left + 21, text, CAPTION)
    canvas.left = 0
    canvas.control(_control(action), area)
    canvas.right = area.left()


def _write_path(canvas: Canvas, path: str, old_path: str | None) -> None:
    """Write the name in full if it fits. The folders before it give way first."""
    folder, slash, name = path.replace("\n", "␊").rpartition("/")
    lead = (f"{old_path} → " if old_path else "") + folder + slash
    room = canvas.width - text_width(name, _NAME) - 4
    if text_width(lead, _PATH) > room:
        lead = QFontMetricsF(font_of(_PATH)).elidedText(lead, Qt.TextElideMode.ElideLeft, room)
    canvas.caption(canvas.caption(canvas.left, lead, _PATH) - 1, name, _NAME)


def _gap_label(gap: Gap) -> str:
    if len(gap.old) == 1:
        return translate("Review", "1 unchanged line")
    return translate("Review", "{count} unchanged lines").format(count=len(gap.old))


def _write_gap(canvas: Canvas, section: Section, gap: Gap, commands: Commands) -> None:
    canvas.box(QRectF(0, 0, canvas.width, _GAP_HEIGHT), "gap")
    canvas.y, canvas.right, x = 4, canvas.width - 8, 6
    steps = [("unfold_down", "chevron-down")] * (not gap.at_start) + [("unfold_up", "chevron-up")] * (not gap.at_end)
    for name, icon in steps if len(gap.old) > UNFOLD_STEP else [("unfold_all", "unfold")]:
        _icon_button(canvas, commands[name], icon, QRectF(x, 2, 26, 24), "accent")
        x += 26
    left = columns(section, canvas.width, 1)[0].text_left
    end = canvas.caption(left, _gap_label(gap), CAPTION._replace(color="accent"))
    canvas.control(_control(commands["unfold_all"]), QRectF(left - 6, 2, end - left + 12, 24))
    canvas.caption(end + 14, gap.heading, SMALL_CODE._replace(color="text_muted", line_height=CAPTION.line_height))
    canvas.y = _GAP_HEIGHT


def _standing(comment: Comment) -> str:
    return translate("Review", "Sent") if comment.sent else translate("Review", "Draft")


def _write_comment(canvas: Canvas, comment: Comment, commands: Commands) -> None:
    canvas.left, canvas.right = CARD_MARGIN, min(canvas.right - CARD_MARGIN, CARD_MARGIN + WIDEST_CARD)
    canvas.y = 6
    with canvas.panel("raised", "outline", padding=(12, 7)):
        right = canvas.right + 6
        if (remove := commands.get("delete_comment")) and comment.sent:
            resolve = Control(translate("Review", "Resolve"), remove.trigger, "check", "quiet")
            right -= resolve.width()
            canvas.control(resolve, QRectF(right, canvas.y - 2, resolve.width(), 24))
        elif remove:
            right -= 26
            _icon_button(canvas, remove, "trash", QRectF(right, canvas.y - 2, 26, 24))
        if write := commands.get("comment"):
            right -= 26
            _icon_button(
                canvas, write, "edit" if comment.can_be_edited else "plus", QRectF(right, canvas.y - 2, 26, 24)
            )
        with canvas.inset(0, canvas.right + 6 - right):
            face = CAPTION._replace(color="accent" if comment.sent else "warning", bold=True)
            end = canvas.caption(canvas.left, _standing(comment), face)
            facts = [*filter(None, [comment.author]), lines_label(comment.side, comment.line, comment.end_line)]
            facts += [translate("Review", "These lines have changed since")] * comment.outdated
            canvas.caption(end + 8, " · ".join(facts), CAPTION)
        canvas.y += CAPTION.line_height + 2
        if comment.outdated:
            canvas.write(comment.code[:400].rstrip("\n"), SMALL_CODE._replace(color="text_muted"))
        canvas.write(comment.text, _COMMENT)
    canvas.y += 6


def _mode_label(mode: str | None) -> str:
    labels = {"100755": translate("Review", "an executable file"), LINK: translate("Review", "a symbolic link")}
    return labels.get(mode or "", translate("Review", "a plain file"))


def _note_text(section: Section, note: Note) -> str:
    file = section.file
    commits = {"old": (file.old_id or "–")[:10], "new": (file.new_id or "–")[:10]}
    modes = {"old": _mode_label(file.old_mode), "new": _mode_label(file.new_mode)}
    return {
        "loading": translate("Review", "Loading…"),
        "failed": section.error,
        "binary": translate("Review", "This is a binary file, so it has no lines to show."),
        "too_large": translate("Review", "This file is too large. Its content was not kept."),
        "empty": translate("Review", "This file has no lines to show."),
        "same": translate("Review", "Its content is unchanged."),
        "mode": translate("Review", "It was {old}, and is now {new}.").format(**modes),
        "link": translate("Review", "This is a symbolic link. Its line says where it points."),
        "submodule": translate("Review", "A repository of its own: commit {old} → {new}").format(**commits),
        "cut_short": translate("Review", "The rest of this file's changes is too long to show."),
    }[note.kind]


def _write_note(canvas: Canvas, section: Section, note: Note, commands: Commands) -> None:
    canvas.left, canvas.right, canvas.y = 30, canvas.right - CARD_MARGIN, 10
    canvas.write(_note_text(section, note), SMALL._replace(color="danger") if note.kind == "failed" else SMALL)
    if note.kind == "failed":
        canvas.y += 6
        canvas.buttons([Control(translate("Review", "Try again"), commands["enter"].trigger)])
    canvas.y += 10
    if note.kind == "loading":  # about as tall as its lines will be, so that little moves when they come
        canvas.y = max(canvas.y, SMALL_CODE.line_height * (section.weight - 4))


def _write_pictures(canvas: Canvas, section: Section) -> None:
    titles = {"old": translate("Review", "Before"), "new": translate("Review", "After")}
    room, bottom = (canvas.width - 3 * CARD_MARGIN) // 2, 0.0
    for place, side in enumerate(side for side in SIDES if side in section.images):
        image, left = section.images[side], CARD_MARGIN + place * (room + CARD_MARGIN)
        color = "danger" if side == "old" else "success"
        canvas.y = 8
        end = canvas.caption(left, titles[side], CAPTION._replace(color=color))
        canvas.caption(end + 8, f"{image.width()} × {image.height()}", CAPTION)
        bottom = max(bottom, _draw_picture(canvas, image, left, QSize(room, _TALLEST_IMAGE), color))
    canvas.y = round(bottom) + 6


def _draw_picture(canvas: Canvas, image: QImage, left: int, room: QSize, color: str) -> float:
    size = image.size().scaled(room.boundedTo(image.size()), Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
    area = QRectF(left + 1, 32, size.width(), size.height())
    # Twice the size is sharp on any screen, and spares each frame the scaling of a photograph.
    wanted, smooth = (size * 2).boundedTo(image.size()), Qt.TransformationMode.SmoothTransformation
    scaled = image.scaled(wanted, Qt.AspectRatioMode.IgnoreAspectRatio, smooth)

    def paint(painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, scaled)

    canvas.box(area.adjusted(-1, -1, 1, 1), "selected", color)
    canvas.draw(area, paint)
    return area.bottom()
