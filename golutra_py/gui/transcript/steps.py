"""Lays out what an agent said and did besides its last words, and what it is doing now."""

import re
import time
from itertools import groupby

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from golutra_py.gui.language.wording import duration_label, translate
from golutra_py.gui.transcript.canvas import BUTTON_HEIGHT, Canvas, Control, paint_line, text_width
from golutra_py.gui.transcript.item import Host, Item
from golutra_py.gui.transcript.text import BODY, CAPTION, DETAIL, SMALL, Face, Span
from golutra_py.gui.transcript.tool_steps import write_tool_step
from golutra_py.protocol.models import Message, Step

PASSING_BYTES = 160  # in UTF-8, where a Chinese character weighs about as much as the letters that it stands for
_LINES_OR_MENTION = re.compile(r"\n|(?<![A-Za-z0-9])[@＠]\w")  # a mention may hand work on


def write_steps_before_text(canvas: Canvas, item: Item, host: Host) -> None:
    _write_steps(canvas, item, host, range(_text_position(item.message)))


def write_steps_after_text(canvas: Canvas, item: Item, host: Host) -> None:
    _write_steps(canvas, item, host, range(_text_position(item.message), len(item.message.steps)))


def _text_position(message: Message) -> int:
    return len(message.steps) if message.text_at is None else min(message.text_at, len(message.steps))


def _stays_visible(step: Step, sought: tuple[str, ...]) -> bool:
    """Say whether it is more than a passing remark such as "Let me look", or holds a word that was searched for."""
    if step.kind != "remark":
        return False
    text = step.text.strip()
    is_passing = len(text.encode(errors="replace")) <= PASSING_BYTES and not _LINES_OR_MENTION.search(text)
    return not is_passing or any(word in text.casefold() for word in sought)


def _write_steps(canvas: Canvas, item: Item, host: Host, positions: range) -> None:
    steps = item.message.steps
    for visible, run in groupby(positions, lambda position: _stays_visible(steps[position], item.sought)):
        if visible:
            for position in run:
                _write_remark(canvas, item, steps[position].text, BODY)
        else:
            _write_group(canvas, item, host, list(run))


def _write_remark(canvas: Canvas, item: Item, text: str, face: Face) -> None:
    from golutra_py.gui.transcript.markdown import write_markdown  # its libraries would delay the first paint

    mentioned = item.mentioned
    canvas.y += 2
    canvas.part((text, face, mentioned), lambda part: write_markdown(part, text, None, mentioned, face))
    canvas.y += 2


def _write_group(canvas: Canvas, item: Item, host: Host, positions: list[int]) -> None:
    """Write one line that counts the steps and their failures, and unfolds to them."""
    steps, message_id, part = item.message.steps, item.message.id, f"steps from {positions[0]}"
    is_open = part in item.unfolded
    count = translate("Steps", "1 step") if len(positions) == 1 else translate("Steps", "{count} steps")
    toggle = Control(
        translate("Steps", "Hide steps") if is_open else translate("Steps", "Show steps"),
        lambda: host.toggle(message_id, part),
        "chevron-down" if is_open else "chevron-right",
        "quiet",
        caption=count.format(count=len(positions)),
    )
    canvas.control(toggle, QRectF(canvas.left - 8, canvas.y, toggle.width(), BUTTON_HEIGHT))
    if failed := sum(steps[position].status == "failed" for position in positions):
        face = CAPTION._replace(color="danger", line_height=BUTTON_HEIGHT)
        canvas.caption(toggle.area.right() + 2, translate("Steps", "{count} failed").format(count=failed), face)
    canvas.y += BUTTON_HEIGHT
    if is_open:
        top = canvas.y
        with canvas.inset(18):
            for position in positions:
                if steps[position].kind == "tool":
                    write_tool_step(canvas, item, host, position)
                else:
                    _write_remark(canvas, item, steps[position].text, SMALL)
        canvas.box(QRectF(canvas.left + 5, top + 2, 1, canvas.y - top - 2), "border")
        canvas.y += 4


def write_todos(canvas: Canvas, item: Item, host: Host) -> None:
    """Write the agent's to-do list as the turn's last change left it."""
    todos = next((step.todos for step in reversed(item.message.steps) if step.todos is not None), None)
    if not todos:
        return
    canvas.y += 6
    with canvas.panel("", "border"):
        done = sum(todo.state == "done" for todo in todos)
        title = translate("Steps", "To do: {done} of {count} done").format(done=done, count=len(todos))
        canvas.caption(canvas.left, title, CAPTION._replace(bold=True))
        canvas.y += CAPTION.line_height + 2
        for todo in todos:
            canvas.check_box(todo.state, SMALL.line_height)
            color = {"todo": "text", "doing": "text_strong", "done": ""}[todo.state]
            with canvas.inset(22):
                lead = "\n- [x] " if todo.state == "done" else "\n- [ ] "
                canvas.write((Span(todo.text, bold=todo.state == "doing", color=color),), SMALL, lead)
            canvas.y += 2
    canvas.y += 4


def write_activity(canvas: Canvas, item: Item, host: Host) -> None:
    message = item.message
    if not message.streaming:
        return
    word = translate("Steps", "Waiting for you") if item.waits_for_user else translate("Steps", "Working")
    face = CAPTION._replace(bold=True, color="warning" if item.waits_for_user else "accent")
    tools = [step for step in message.steps if step.kind == "tool"]
    last = next((step for step in reversed(tools) if step.status == "running"), tools[-1] if tools else None)
    current = " ".join(f"{last.tool} {last.text[:300]}".split()) if last and last.status in (None, "running") else ""
    area = QRectF(canvas.left, canvas.y, canvas.width, BUTTON_HEIGHT)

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
    canvas.y += BUTTON_HEIGHT
