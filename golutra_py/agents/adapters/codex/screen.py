"""How Codex draws its conversation, and what only its screen tells."""

import re
from collections.abc import Sequence
from dataclasses import replace

from golutra_py.agents.adapters.codex.panels import REQUEST, menu_panel, question_panel
from golutra_py.agents.observations import QuestionKind, ScreenReading, ShownQuestion, View
from golutra_py.agents.screen.layout import Layout, indentation
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.lines import Line

# The key is the user's choice, and without animations the row has no bullet.
_STATUS = r"(?:[•◦] )?(?P<state>\S.*?) (?P<clock>\(\d[\dhms ]*• [^()]+ to interrupt\))"


def _is_tool(rows: Sequence[Line]) -> bool:
    """Tell a tool call by its bullet: bold or coloured, or faint like a reply's before a bold verb and a └ row."""
    glyph = rows[0].style_at(0)
    if not glyph.faint or re.fullmatch(r"• Context compacted · [\dhms ]+", rows[0].text):
        return True
    return rows[0].style_at(2).bold and any(row.text.startswith("  └ ") for row in rows[1:2])


_PATTERNS = Layout(
    prompt=re.compile(r"› "),
    reply=re.compile(r"• (?!.*• [^()]+ to interrupt\))"),
    box=re.compile(r"[›»] "),  # » at the highest reasoning effort
    shows_cursor=True,
    # Not in the footer's first row, which repeats the first message as a title.
    busy=re.compile(rf"(?m)^{_STATUS}|\S to interrupt.*\s*\Z"),
    status_rows=6,
    is_tool=_is_tool,
    trailer=re.compile(r"  (?:Worked for .* • \d|Tip: |\d+ background terminals? running)"),
    error=re.compile("■ "),
    interrupted=re.compile("■ Conversation interrupted"),
    dialog_top=re.compile(f"  {REQUEST}"),
    dialogs=(
        (re.compile(f"^{REQUEST}"), QuestionKind.PERMISSION),
        (re.compile(r"Trust this folder|Do you trust"), QuestionKind.TRUST),
        (re.compile(r"Sign in with ChatGPT"), QuestionKind.SIGN_IN),
        (re.compile(r"Update available|Try new model.*Use existing model"), QuestionKind.UPDATE),
    ),
)


def _read(view: View) -> ScreenReading:
    """Read the screen. A question comes first: the field for its notes would pass for the input box."""
    if panel := question_panel(view):
        return ScreenReading(question=ShownQuestion(QuestionKind.QUESTION, panel.head))
    if panel := menu_panel(view):
        return ScreenReading(question=ShownQuestion(QuestionKind.MENU, panel.head))
    return read_screen(view, _PATTERNS)


LAYOUT = replace(_PATTERNS, reader=_read)


def retry_reason(view: View) -> str | None:
    """Return what the status row says while Codex tries a request again, without its clock."""
    for first, *rest in _last_blocks(view)[:3]:  # messages that wait for the turn are listed below it
        status = re.match(_STATUS, first.text)
        if status and first.style_at(status.start("clock")).faint:  # which a reply's words never are
            # The row also shows headings of the model's reasoning, but those have no count and no cause.
            state, cause = status["state"], _detail(rest)
            is_retry = re.search(r"(?i)reconnecting(?:\.\.\.)? (?:\d+/\d+|waiting for network)$", state)
            return f"{state}: {cause}" if is_retry and cause else state if is_retry else None
    return None


def blocking_reason(view: View) -> str | None:
    """Return why a hook blocked the prompt, if that is the last thing in the conversation."""
    for first, *rest in _last_blocks(view)[:1]:
        if re.match(r"• \w+ by hook", first.text) and not first.style_at(0).faint:
            return _detail(rest) or first.text[2:].strip()
    return None


def shows_rewind(view: View) -> bool:
    return any(rows[0].text.startswith("• Conversation reverted") for rows in _last_blocks(view)[:1])


def shows_pager(view: View) -> bool:
    return any(line.text.strip() == "q close" for line in view.lines[-3:])


def _last_blocks(view: View) -> list[list[Line]]:
    """Return the blocks above the input box, the last one first. A block begins in the first column."""
    starts = [row for row in range(view.cursor_row + 1) if view.lines[row].text[:1].strip()]
    if view.cursor_hidden or not starts or not LAYOUT.box.match(view.lines[starts[-1]].text.ljust(2)):
        return []
    return [view.lines[top:end] for top, end in zip(starts[-2::-1], starts[:0:-1], strict=True)]


def _detail(rows: Sequence[Line]) -> str:
    """Return the text that hangs from a block's first row by a └."""
    texts = [row.text for row in rows]
    if not (texts and texts[0].startswith("  └ ")):
        return ""
    end = next((at for at in range(1, len(texts)) if indentation(texts[at]) < 4), len(texts))
    return " ".join(" ".join(text[4:] for text in texts[:end]).split())
