"""Turns a message into a canvas."""

import re
from collections.abc import Callable
from datetime import date

from PySide6.QtCore import QDate, QLocale, QRectF
from PySide6.QtGui import QColor, QLinearGradient, QPainter

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.wording import (
    gist,
    is_notice,
    sentence_and_detail,
    time_label,
    tokens_label,
    translate,
    translate_phrase,
)
from golutra_py.gui.transcript.canvas import Canvas, Control, text_width
from golutra_py.gui.transcript.changes import write_changes
from golutra_py.gui.transcript.deliveries import write_deliveries
from golutra_py.gui.transcript.item import Host, Item
from golutra_py.gui.transcript.pictures import write_thumbnails
from golutra_py.gui.transcript.steps import write_activity, write_steps_after_text, write_steps_before_text, write_todos
from golutra_py.gui.transcript.text import BODY, CAPTION, CODE, DETAIL, SMALL, Span
from golutra_py.gui.widgets.avatar import paint_avatar, paint_icon_tile
from golutra_py.protocol.models import Message
from golutra_py.protocol.phrases import Code, Phrase, phrase_of

MARGIN = 20
AVATAR = 32
TEXT_LEFT = MARGIN + AVATAR + 12
WIDEST_TEXT = 820
# A message beyond the first pair folds to the second, so that unfolding always reveals a good deal.
FOLD_LINES, FOLD_CHARACTERS = 60, 6000
FOLDED_LINES, FOLDED_CHARACTERS = 24, 2000

_DETAIL_LINES = 3  # a notice with more folds them away
_SIGN_LEFT = MARGIN + AVATAR / 2 - 7  # of an icon that stands in an avatar's place
_AUTHOR = BODY._replace(bold=True, color="text_strong")
# The last line of a shell's reply. It is part of the text, which agents and scripts read too.
_EXIT_CODE = re.compile("^" + Phrase.EXIT_CODE.format(code=r"(-?\d+)") + r"\Z", re.MULTILINE)
_ALARMING = (
    Phrase.API_ERROR,
    Phrase.EXITED,
    Phrase.CANNOT_START,
    Phrase.ENGINE_STOPPED,
    Phrase.PROMPT_BLOCKED,
    Phrase.USAGE_LIMIT,
    Phrase.USAGE_LIMIT_UNTIL,
)


def lay_out(item: Item, host: Host, earlier: Canvas | None = None) -> Canvas:
    """Return the message's canvas. The paragraphs that did not change are taken from its earlier one."""
    canvas = Canvas(TEXT_LEFT, min(item.width - MARGIN, TEXT_LEFT + WIDEST_TEXT), earlier)
    if item.starts_day:
        _write_separator(canvas, item, _day_label(item.message.created_at.astimezone().date()), "text_muted", "border")
    if item.starts_unread:
        _write_separator(canvas, item, translate("Transcript", "New"), "accent", "accent")
    canvas.y += 0 if item.continues else 10
    canvas.content_top = canvas.y
    canvas.y += 2
    message = item.message
    for section in NOTICE_SECTIONS if is_notice(message) else PROMPT_SECTIONS if message.is_from_app else SECTIONS:
        section(canvas, item, host)
    canvas.y += 3
    return canvas


def _write_separator(canvas: Canvas, item: Item, text: str, color: str, rule: str) -> None:
    face = CAPTION._replace(bold=True, color=color)
    canvas.y += 12
    end = round(canvas.caption(MARGIN, text, face)) + 10
    canvas.box(QRectF(end, canvas.y + 10, item.width - MARGIN - end, 1), rule)
    canvas.y += 18


def _day_label(day: date) -> str:
    age = (date.today() - day).days
    if age in (0, 1):
        return translate("Transcript", "Yesterday") if age else translate("Transcript", "Today")
    return QLocale().toString(QDate(day.year, day.month, day.day), QLocale.FormatType.LongFormat)


def _write_author(canvas: Canvas, item: Item, host: Host) -> None:
    if item.continues:
        return
    message, member_id = item.message, item.message.member_id
    area = QRectF(MARGIN, canvas.y + 4, AVATAR, AVATAR)
    if message.author_kind == "user":
        canvas.draw(area, lambda painter: paint_icon_tile(painter, area, "person"))
    else:
        canvas.draw(area, lambda painter: paint_avatar(painter, area, message.author, member_id, item.avatar))
        if member_id is not None and item.member_exists and not item.is_folded:
            label = translate("Transcript", "Open the terminal of {name}").format(name=message.author)
            canvas.control(Control(label, lambda: host.open_terminal(member_id), look="area"), area)
    end = canvas.caption(canvas.left, message.author, _AUTHOR)
    facts = filter(None, (time_label(message.created_at), _usage_label(message)))
    canvas.caption(end + 7, " · ".join(facts), CAPTION._replace(line_height=24))
    canvas.y += _AUTHOR.line_height


def _usage_label(message: Message) -> str:
    if message.usage is None:
        return ""
    read, written = tokens_label(message.usage.input_tokens), tokens_label(message.usage.output_tokens)
    if message.usage.input_tokens == 1:
        return translate("Transcript", "1 token in, {written} out").format(written=written)
    return translate("Transcript", "{read} tokens in, {written} out").format(read=read, written=written)


def _write_tokens(canvas: Canvas, item: Item, host: Host) -> None:
    """Write a reply's tokens where no line with its author holds them."""
    if item.continues and (tokens := _usage_label(item.message)):
        canvas.caption(canvas.left, tokens, CAPTION)
        canvas.y += CAPTION.line_height


def _write_text(canvas: Canvas, item: Item, host: Host) -> None:
    # Its libraries would delay the first paint.
    from golutra_py.gui.transcript.markdown import write_growing_markdown, write_markdown

    message, text = item.message, item.message.text
    if not text:  # a turn without words
        return
    if item.from_shell and not message.streaming and (ending := _EXIT_CODE.search(text)):
        text = text[: ending.start()]  # `_write_exit_code` shows it
    for thumbnail in item.thumbnails:
        text = text.replace(thumbnail.replaces, "")
    if message.streaming:
        write_growing_markdown(canvas, text, message.id)
        return
    is_long = len(text) > FOLD_CHARACTERS or text.count("\n") >= FOLD_LINES
    folded = is_long and "text" not in item.unfolded
    shown = len("\n".join(text[:FOLDED_CHARACTERS].split("\n")[:FOLDED_LINES])) if folded else None
    if item.with_shell and message.author_kind == "user":  # as Markdown, `rm *a* b` would lose its stars
        canvas.write(text[:shown], CODE)
    else:
        write_markdown(canvas, text, shown, item.mentioned)
    if folded:
        _fade_out(canvas)
    if is_long:
        label = translate("Transcript", "Show all") if folded else translate("Transcript", "Show less")
        canvas.y += 6
        canvas.buttons(
            [Control(label, lambda: host.toggle(message.id, "text"), "chevron-down" if folded else "chevron-up")]
        )
        canvas.y += 2


def _write_exit_code(canvas: Canvas, item: Item, host: Host) -> None:
    if item.from_shell and not item.message.streaming and (ending := _EXIT_CODE.search(item.message.text)):
        icon, color = ("check", "text_muted") if ending[1] == "0" else ("alert", "danger")
        canvas.y += 4 if ending.start() else 0
        sentence = Phrase.EXIT_CODE.code(code=ending[1]).sentence(translate_phrase)
        _write_remark(canvas, icon, color, (Span(sentence, color=color),), "")


def _fade_out(canvas: Canvas) -> None:
    area = QRectF(canvas.left - 2, canvas.y - 40, canvas.width + 4, 41)

    def paint(painter: QPainter) -> None:
        clear = QColor(theme().colors.background)
        clear.setAlpha(0)
        gradient = QLinearGradient(area.topLeft(), area.bottomLeft())
        gradient.setStops([(0, clear), (1, theme().colors.background)])
        painter.fillRect(area, gradient)

    canvas.draw(area, paint, in_front=True)


def _write_notice(canvas: Canvas, item: Item, host: Host) -> None:
    message = item.message
    if not message.notice:
        return
    sentence, detail = sentence_and_detail(message.notice)
    canvas.y += 2
    if phrase_of(message.notice) in _ALARMING:
        canvas.y += 2
        with canvas.panel("danger_tint", padding=(10, 7)):
            _write_remark(canvas, "alert", "danger", (Span(sentence, color="danger"),), detail)
    else:
        _write_remark(canvas, "info", "text_muted", (Span(sentence),), detail)


def _write_remark(canvas: Canvas, icon: str, color: str, spans: tuple[Span, ...], detail: str) -> None:
    canvas.icon(icon, color, canvas.left)
    with canvas.inset(20):
        canvas.write(spans, SMALL)
        if detail:
            canvas.write(detail, DETAIL)


def _write_system(canvas: Canvas, item: Item, host: Host) -> None:
    message = item.message
    sentence, detail = sentence_and_detail(message.notice or message.text)
    alarming = phrase_of(message.notice) in _ALARMING
    if detail.count("\n") >= _DETAIL_LINES:
        if _write_fold(canvas, item, host, sentence, "danger" if alarming else "text_muted"):
            canvas.write(detail, DETAIL)
        return
    canvas.icon("alert" if alarming else "info", "danger" if alarming else "text_muted", _SIGN_LEFT)
    time = time_label(message.created_at)
    with canvas.inset(0, text_width(time, CAPTION) + 8):
        written = canvas.write(sentence, SMALL._replace(color="danger") if alarming else SMALL)
    canvas.y -= written.height
    canvas.caption(canvas.left + written.width + 8, time, CAPTION)
    canvas.y += written.height
    if detail:
        further = message.notice and message.notice.detail
        is_sentence = isinstance(further, Code) and not further.detail  # ours, and not a program's words
        canvas.write(detail, SMALL if is_sentence else DETAIL)


def _write_notice_actions(canvas: Canvas, item: Item, host: Host) -> None:
    if offered := [control for action in host.notice_actions if (control := action(item.message))]:
        canvas.y += 2
        canvas.buttons(offered)


def _write_prompt(canvas: Canvas, item: Item, host: Host) -> None:
    """Write what the app has said to a member as one line, which unfolds to all of it."""
    from golutra_py.gui.transcript.markdown import write_markdown  # its libraries would delay the first paint

    text = item.message.text
    if _write_fold(canvas, item, host, gist(text.partition("\n\n")[0]).removesuffix(":")):
        canvas.y += 4
        top = canvas.y
        write_markdown(canvas, text, face=SMALL._replace(color="text"))
        canvas.box(QRectF(_SIGN_LEFT + 6, top, 1, canvas.y - top), "border")


def _write_fold(canvas: Canvas, item: Item, host: Host, summary: str, color: str = "text_muted") -> bool:
    """Write the line that folds and unfolds a message, and return whether that is unfolded."""
    message, is_open = item.message, "text" in item.unfolded
    time = time_label(message.created_at)
    canvas.icon("chevron-down" if is_open else "chevron-right", color, _SIGN_LEFT)
    with canvas.inset(0, text_width(time, CAPTION) + 8):
        end = canvas.caption(canvas.left, summary, SMALL._replace(color=color))
    end = canvas.caption(end + 7, time, CAPTION)
    label = translate("Transcript", "Show less") if is_open else translate("Transcript", "Show all")
    toggle = Control(label, lambda: host.toggle(message.id, "text"), look="area")
    canvas.control(toggle, QRectF(MARGIN, canvas.y, end - MARGIN, SMALL.line_height))
    canvas.y += SMALL.line_height
    return is_open


def _add_actions(canvas: Canvas, item: Item, host: Host) -> None:
    offered = [control for action in host.message_actions if (control := action(item.message)) and control.icon]
    for number, control in enumerate(reversed(offered), start=1):
        control.look = "icon"
        control.area = QRectF(item.width - MARGIN + 2 - 28 * number, canvas.content_top, 26, 24)
        canvas.hover_controls.append(control)


Section = Callable[[Canvas, Item, Host], None]
# From top to bottom.
SECTIONS: tuple[Section, ...] = (
    _write_author,
    write_steps_before_text,
    _write_text,
    _write_exit_code,
    write_thumbnails,
    write_steps_after_text,
    write_todos,
    write_activity,
    _write_notice,
    write_changes,
    _write_tokens,
    write_deliveries,
    _add_actions,
)
NOTICE_SECTIONS: tuple[Section, ...] = (_write_system, _write_notice_actions, write_deliveries)
PROMPT_SECTIONS: tuple[Section, ...] = (_write_prompt, write_deliveries, _add_actions)
