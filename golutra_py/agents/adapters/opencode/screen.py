"""OpenCode's screen. It has no glyphs: prompts, tools, errors and the input box all have one bar, in other colours."""

import re
from dataclasses import replace
from itertools import groupby, takewhile

from golutra_py.agents.observations import Box, QuestionKind, ScreenReading, ShownQuestion, View
from golutra_py.agents.screen.layout import SCROLLED_AWAY, Layout, indentation, plain_line
from golutra_py.agents.screen.reader import unframed
from golutra_py.protocol.lines import Line

_BAR = "┃"
_TEXT_COLUMN = 5
_SIDEBAR_COLUMNS = 42
_BUSY = re.compile(r"[■⬝]{4}|\[⋯\]|esc (?:again to )?interrupt")
_SIGNED_OUT = re.compile(r"Run /connect to add an\b")  # a tip that anyone may get goes on with "API keys"
_QUESTION = re.compile(r"  ┃  △ (?:Permission required|Always allow)")
_BUTTON = re.compile(r"Allow once|Allow always|Reject|Confirm|Cancel")
_TOAST = re.compile(r"(?<=.{6})┃.*┃\s*$")
_INLINE_TOOL = re.compile(r" {5}(?:[$→←✱⚙%◈◇│~⠁-⣿] |✓ .* Task\b|(?:\S+ ){0,3}view subagents)")
_PANEL_TITLE = re.compile(r"\S {8,}(esc(?:/enter)?)(?: |$)")
_SIDEBAR_ROW = re.compile(r"  (?:• OpenCode \S+|\d+% used) *")


def _has_sidebar(lines: list[Line], width: int) -> bool:
    """Tell it by its background or, in a transparent theme, by its own rows."""
    is_shaded = all(line.style_at(width - 1).bg != line.style_at(0).bg for line in lines)
    return is_shaded or any(_SIDEBAR_ROW.fullmatch(line.text.ljust(width)[-_SIDEBAR_COLUMNS:]) for line in lines)


def _texts(lines: list[Line]) -> list[str]:
    """Return the rows without toasts and a wide terminal's sidebar."""
    width = max((sum(run.cells for run in line.runs) for line in lines), default=0)
    edge = width - _SIDEBAR_COLUMNS
    if edge <= 0 or not _has_sidebar(lines, width):
        edge = width

    def left_part(line: Line) -> str:
        text, room = "", edge
        for run in line.runs:
            text += run.text if run.cells <= room else run.text[: max(room, 0)]
            room -= run.cells
        return text

    return [_TOAST.sub("", left_part(line)).rstrip() for line in lines]


def _box_rows(view: View, texts: list[str]) -> tuple[int, int, int] | None:
    """Return the bar's column, its first row, and the row of its foot."""
    column = indentation(texts[view.cursor_row])
    rows = range(len(texts))
    foot = next((row for row in rows[view.cursor_row :] if texts[row][column : column + 1] != _BAR), None)
    if view.cursor_hidden or foot is None or foot < view.cursor_row + 2:
        return None
    has_blank_foot = not texts[foot] and " · " in texts[foot - 1]  # in a transparent theme
    if texts[foot][column : column + 1] != "╹" and not has_blank_foot:
        return None
    top = view.cursor_row
    while top > 0 and texts[top - 1][column : column + 1] == _BAR:
        top -= 1
    return column, top, foot


def agent_shown(view: View) -> str:
    texts = _texts(view.lines)
    found = _box_rows(view, texts)
    return texts[found[2] - 1][found[0] + 1 :].partition("·")[0].strip() if found else ""


def panel_rows(view: View) -> list[str]:
    """Return the rows of the panel that lies over the conversation. Its background tells where it ends."""
    for top, line in enumerate(view.lines if view.cursor_hidden else ()):
        if title := _PANEL_TITLE.search(line.text):
            ground = line.style_at(title.start(1)).bg
            rows = ("".join(run.text for run in row.runs if run.style.bg == ground) for row in view.lines[top:])
            return [re.sub(r" {8,}esc(?:/enter)? *$", "", row).rstrip() for row in takewhile(bool, rows)]
    return []


def _read_screen(view: View) -> ScreenReading:
    texts = _texts(view.lines)
    found = _box_rows(view, texts)
    if found is None:
        return ScreenReading(question=_dialog(view, texts))
    column, top, foot = found
    text = "\n".join(row[column + 3 :] for row in texts[top : foot - 1]).strip("\n")
    at_start = view.cursor_column == column + 3 and view.cursor_row <= top + 1
    box = Box(top, None if at_start and (not text or text.startswith("Ask anything")) else text)
    footer = "\n".join(texts[foot + 1 :])
    if _SIGNED_OUT.search(footer):  # it would send the message to a hosted model that nobody chose
        return ScreenReading(box, question=ShownQuestion(QuestionKind.SIGN_IN, unframed(texts[foot + 1 :])))
    return ScreenReading(box, busy=bool(_BUSY.search(footer)))


def _dialog(view: View, texts: list[str]) -> ShownQuestion | None:
    """Return the last panel on the screen, if it has a row of buttons of which one is lit in the colour of its bar."""
    end = max((row for row, text in enumerate(texts) if text.startswith("  " + _BAR)), default=0)
    top = end
    while top > 0 and texts[top - 1].startswith("  " + _BAR):
        top -= 1
    if not any(_QUESTION.match(text) for text in texts[top : top + 2]):
        return None
    for row in range(end, top, -1):
        buttons = list(_BUTTON.finditer(texts[row]))
        line = view.lines[row]
        lit = [at for at, button in enumerate(buttons) if line.style_at(button.start()).bg == line.style_at(2).fg]
        if len(buttons) > 1 and len(lit) == 1:
            return ShownQuestion(
                QuestionKind.PERMISSION, unframed(texts[top:row]), tuple(button[0] for button in buttons), lit[0]
            )
    return ShownQuestion(QuestionKind.PERMISSION, unframed(texts[top : end + 1]))


def _restate(lines: list[Line]) -> tuple[Layout, list[Line]]:
    texts = _texts(lines)
    muted = _muted_color(lines, texts)
    bare_output = _bare_output_rows(lines, texts)
    restated: list[str] = []
    in_reply = False
    for has_bar, group in groupby(range(len(texts)), lambda row: texts[row].startswith("  " + _BAR)):
        rows = list(group)
        first = next((row for row in rows if texts[row][_TEXT_COLUMN:]), None)
        for row in rows:
            words, glyph = texts[row][_TEXT_COLUMN:], " "
            if has_bar:
                in_reply = False
                glyph = _panel_glyph(lines, row, muted) if row == first else glyph
            elif row in bare_output:
                in_reply, glyph = False, " " if row - 1 in bare_output else "·"
            elif words.startswith("▣  Compaction"):
                in_reply, glyph = False, "·"
                _demote_last_reply(restated)
            elif texts[row].startswith("  ──"):
                in_reply, glyph = False, "·"
            elif words.startswith("▣  "):
                in_reply, glyph = False, "■" if words.endswith("· interrupted") else "·"
            elif _INLINE_TOOL.match(texts[row]) and not (row and texts[row - 1] and in_reply):
                in_reply, glyph = False, "■" if lines[row].style_at(_TEXT_COLUMN + 2).strike else "·"
            elif words.strip() and not in_reply and not (row and restated[-1].strip()):
                in_reply, glyph = True, "•"
            restated.append(glyph.ljust(_TEXT_COLUMN) + words)
    if len(restated) > 2 and not any(text.startswith("›") for text in restated):
        cut = next((text[0] for text in restated if text.strip()), "") == "•" or restated[1].startswith("•")
        restated[:2] = ["›    " + SCROLLED_AWAY, "•    […]" if cut else "·"]
        if cut and (start := next((at for at in range(2, 4) if restated[at:][:1] and restated[at][0] == "•"), 0)):
            restated[start] = " " + restated[start][1:]
    return _RESTATED, [plain_line(text.rstrip()) for text in restated]


def _demote_last_reply(restated: list[str]) -> None:
    """Mark the last block as the CLI's own, if it was taken for a reply: a summary is drawn like one."""
    row = max((row for row, text in enumerate(restated) if text[:1].strip()), default=None)
    if row is not None and restated[row].startswith("•"):
        restated[row] = "·" + restated[row][1:]


def _bare_output_rows(lines: list[Line], texts: list[str]) -> set[int]:
    """Return the rows of commands whose panel a transparent theme hides. Two blank rows stand on either side."""
    rows: set[int] = set()
    inside = False
    for row in range(2, len(texts)):
        if texts[row] and not texts[row - 1] and not texts[row - 2]:
            inside = texts[row].startswith("     $ ") and lines[row].style_at(0).bg is None
        if inside:
            rows.add(row)
    return rows


def _muted_color(lines: list[Line], texts: list[str]) -> int | str | None:
    """Return the theme's colour for muted text, which the model's name under a reply has."""
    rows = (row for row, text in enumerate(texts) if text.startswith("     ▣  ") and "·" in text)
    return next((lines[row].style_at(texts[row].rindex("·")).fg for row in rows), None)


def _panel_glyph(lines: list[Line], row: int, muted: int | str | None) -> str:
    """Tell panels apart: a tool's bar has the colour of the background; an error's is red, before muted text."""
    bar, text = lines[row].style_at(2), lines[row].style_at(_TEXT_COLUMN)
    if bar.fg == lines[row].style_at(0).bg:
        return "·"
    is_muted = text.fg != bar.fg if muted is None else text.fg == muted  # an agent's colour may be red too
    return "✕" if _is_red(bar.fg) and is_muted else "›"


def _is_red(color: int | str | None) -> bool:
    if isinstance(color, str):
        red, green, blue = bytes.fromhex(color[1:])
        return red > 1.6 * max(green, blue)
    return color in (1, 9)


_RESTATED = Layout(
    prompt=re.compile("› {4}"),
    reply=re.compile("• {4}"),
    box=re.compile(f" *{_BAR}  "),
    indent=_TEXT_COLUMN,
    right_margin=3,
    error=re.compile("✕ {4}"),
    interrupted=re.compile("■"),
    dialog_top=_QUESTION,
    full_screen=True,
)
LAYOUT = replace(_RESTATED, reader=_read_screen, restate=_restate)
