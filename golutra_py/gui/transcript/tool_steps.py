"""Lays out one call of a tool: how it went, and on request what it printed or changed."""

from pathlib import PurePath
from urllib.parse import quote

from PySide6.QtCore import QRectF

from golutra_py.gui.language.wording import translate
from golutra_py.gui.transcript.canvas import Canvas, Control
from golutra_py.gui.transcript.diff import read_diff, write_diff
from golutra_py.gui.transcript.item import Host, Item
from golutra_py.gui.transcript.text import DETAIL, SMALL_CODE, Span
from golutra_py.protocol.models import Step

SUMMARY_CHARACTERS = 160
# Longer output or a longer diff is cut to the second number, so that "Show all" always reveals a good deal.
MANY_LINES, FEW_LINES = 40, 24
_LOOKS = {"running": ("clock", "accent"), "ok": ("check", "text_muted"), "failed": ("close", "danger")}


def write_tool_step(canvas: Canvas, item: Item, host: Host, position: int) -> None:
    step, streaming = item.message.steps[position], item.message.streaming
    is_open, is_whole = f"step {position}" in item.unfolded, f"all of step {position}" in item.unfolded
    shown = step.tool, step.text, step.status, step.path, step.output, step.diff, is_open, is_whole, streaming
    canvas.part((position, shown), lambda part: _write(part, item, host, position, is_open, is_whole))


def _write(canvas: Canvas, item: Item, host: Host, position: int, is_open: bool, is_whole: bool) -> None:
    step, message_id = item.message.steps[position], item.message.id
    status = None if step.status == "running" and not item.message.streaming else step.status
    summary = " ".join(step.text[: 2 * SUMMARY_CHARACTERS].split())
    if len(summary) > SUMMARY_CHARACTERS:
        summary = summary[:SUMMARY_CHARACTERS] + "…"
    top = canvas.y
    canvas.y += 2
    if status:
        canvas.icon(*_LOOKS[status], canvas.left, DETAIL.line_height)
    else:
        canvas.box(QRectF(canvas.left + 5, canvas.y + 7, 4, 4), "text_muted", radius=2)
    with canvas.inset(20):
        with canvas.inset(0, 20):
            heading = canvas.write(_heading(step, step.text if is_open else summary, item.root), DETAIL)
        canvas.y += 2
        if not (step.output or step.diff or summary != step.text.strip()):
            return
        bottom, canvas.y = canvas.y, top + 2
        chevron = "chevron-down" if is_open else "chevron-right"
        canvas.icon(chevron, "text_muted", canvas.left + heading.width + 4, DETAIL.line_height)
        canvas.y = bottom
        label = translate("Steps", "Fold {step}") if is_open else translate("Steps", "Unfold {step}")
        label = label.format(step=f"{step.tool} {summary[:60]}".strip())
        toggle = Control(label, lambda: host.toggle(message_id, f"step {position}"), look="area")
        canvas.control(toggle, QRectF(canvas.left - 20, top, heading.width + 40, bottom - top))
        if is_open and _write_result(canvas, step, is_whole):
            label = translate("Transcript", "Show less") if is_whole else translate("Transcript", "Show all")
            icon = "chevron-up" if is_whole else "chevron-down"
            canvas.buttons([Control(label, lambda: host.toggle(message_id, f"all of step {position}"), icon)])
            canvas.y += 6


def _heading(step: Step, text: str, root: str) -> tuple[Span, ...]:
    """Return the tool's name and what it was given. Its file is a link, named from the workspace's root."""
    name = Span(f"{step.tool} ", bold=True, color="danger" if step.status == "failed" else "text")
    if not step.path:
        return name, Span(text)
    whole = PurePath(root, step.path)
    short = str(whole.relative_to(root) if whole.is_relative_to(root) else whole)
    link = Span(short, color="accent", link=quote(step.path))
    for spelling in (str(whole), step.path, whole.name):
        before, found, after = text.partition(spelling)
        if found:
            return name, Span(before), link, Span(after)
    return name, Span(f"{text} ".lstrip()), link


def _write_result(canvas: Canvas, step: Step, is_whole: bool) -> bool:
    """Write the start of the diff and the end of the output. Return whether either is too long to show unasked."""
    changes = list(read_diff(step.diff)) if step.diff else []
    if step.path and changes and [line.kind for line in changes].count("file") == 1:
        changes = [line for line in changes if line.kind != "file"]  # the heading names it
    printed = step.output.strip("\n").splitlines() if step.output and (step.status == "failed" or not changes) else []
    if changes:
        with canvas.panel("sunken", "border", (10, 6)):
            write_diff(canvas, changes if is_whole or len(changes) <= MANY_LINES else changes[:FEW_LINES])
        canvas.y += 4
    if printed:
        with canvas.panel("sunken", "border", (10, 6)):
            is_cut = not is_whole and len(printed) > MANY_LINES
            for line in ["⋯", *printed[-FEW_LINES:]] if is_cut else printed:
                canvas.write(line, SMALL_CODE)
        canvas.y += 4
    return max(len(changes), len(printed)) > MANY_LINES
