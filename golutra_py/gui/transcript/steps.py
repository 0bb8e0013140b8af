"""What an agent did on the way to its reply, and what it is doing now."""

import time

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from golutra_py.gui.language.wording import duration_label, translate
from golutra_py.gui.transcript.canvas import BUTTON_HEIGHT, Canvas, Control, paint_line, text_width
from golutra_py.gui.transcript.item import Host, Item
from golutra_py.gui.transcript.text import CAPTION, DETAIL, SMALL, Span


def write_steps(canvas: Canvas, item: Item, host: Host) -> None:
    message = item.message
    if not (message.steps or message.streaming):
        return
    x, is_open = canvas.left, "steps" in item.unfolded
    canvas.y += 2 if message.text else 0
    if message.steps:
        count = len(message.steps)
        toggle = Control(
            translate("Steps", "Hide steps") if is_open else translate("Steps", "Show steps"),
            lambda: host.toggle(message.id, "steps"),
            "chevron-down" if is_open else "chevron-right",
            "quiet",
            caption=(translate("Steps", "1 step") if count == 1 else translate("Steps", "{count} steps")).format(
                count=count
            ),
        )
        canvas.control(toggle, QRectF(x - 8, canvas.y, toggle.width(), BUTTON_HEIGHT))
        x = toggle.area.right() + 2
    if message.streaming:
        _write_activity(canvas, item, QRectF(x, canvas.y, canvas.right - x, BUTTON_HEIGHT))
    canvas.y += BUTTON_HEIGHT
    if is_open:
        top = canvas.y
        with canvas.inset(18):
            for step in message.steps:
                canvas.y += 4
                if step.kind == "tool":
                    canvas.write((Span(f"{step.tool} ", bold=True, color="text"), Span(step.text)), DETAIL)
                else:
                    canvas.write(step.text, SMALL)
        canvas.box(QRectF(canvas.left + 5, top + 2, 1, canvas.y - top - 2), "border")


def _write_activity(canvas: Canvas, item: Item, area: QRectF) -> None:
    message = item.message
    word = translate("Steps", "Waiting for you") if item.waits_for_user else translate("Steps", "Working")
    face = CAPTION._replace(bold=True, color="warning" if item.waits_for_user else "accent")
    last = message.steps[-1] if message.steps else None
    current = " ".join(f"{last.tool} {last.text[:300]}".split()) if last else ""

    def paint(painter: QPainter) -> None:
        elapsed = duration_label(time.time() - message.created_at.timestamp())
        paint_line(painter, area, word, face)
        rest = area.adjusted(text_width(word, face) + 8, 0, 0, 0)
        paint_line(painter, rest, elapsed, CAPTION)
        # Measured with zeros, so that the step does not shift every second.
        room = text_width("".join("0" if each.isdigit() else each for each in elapsed), CAPTION) + 10
        paint_line(painter, rest.adjusted(room, 0, 0, 0), current, DETAIL)

    canvas.draw(area, paint)
    canvas.ticking = True
