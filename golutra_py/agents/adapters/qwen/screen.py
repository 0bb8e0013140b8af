"""How Qwen Code draws its conversation and its box, in any of its languages."""

import re
from dataclasses import replace

from golutra_py.agents.observations import Box, QuestionKind, ScreenReading, View
from golutra_py.agents.screen.layout import Layout
from golutra_py.agents.screen.reader import read_screen

_TEXT_COLUMN = 2
_TRUST = "Do you trust"
_VIM_MODE = re.compile(r"\s*-- (?:NORMAL|INSERT) --")
_COUNTDOWN = re.compile(r"  ↻\ufe0e? \D*(?P<seconds>\d+)\D+(?P<attempt>\d+)/\d+")
_SIGN_IN_TITLES = (
    *("Connect a Provider", "连接服务商", "連接服務商", "プロバイダーに接続", "Anbieter verbinden"),
    *("Connecter un fournisseur", "Conectar um provedor", "Подключить провайдера", "Connectar un proveïdor"),
)

_PATTERNS = Layout(
    prompt=re.compile("  > "),
    reply=re.compile("  ◆\ufe0e? "),
    box=re.compile("[>*] "),
    frame=re.compile("─{8}"),
    busy=re.compile("^  [\u2801-\u28ff] |esc to cancel|Enter to steer", re.MULTILINE),  # the spinner is in Braille
    status_rows=3,
    indent=4,
    right_margin=2,
    error=re.compile("  ✕\ufe0e? "),
    interrupted=re.compile("  (?:●\ufe0e? Request cancelled|- \\S)"),
    blocked=re.compile(
        r"  ✕\ufe0e? UserPromptSubmit operation\b(?:\s+blocked\s+by\s+hook:(?P<reason>.*?)\n\n  Original prompt:)?",
        re.DOTALL,
    ),
    dialog_top=re.compile(r"  \? | {0,2}[╭┌]"),
    dialogs=(
        # In every language the spinner stands still at this frame while a tool waits for an answer.
        (re.compile(r"⠏ \S|Allow execution of|Apply this change\?|Do you want to proceed"), QuestionKind.PERMISSION),
        (re.compile(_TRUST), QuestionKind.TRUST),
        (re.compile("|".join(_SIGN_IN_TITLES)), QuestionKind.SIGN_IN),
    ),
)


def _read(view: View) -> ScreenReading:
    """Read the screen. The hint in an empty box is known by its place: two blanks after a cursor at the start."""
    reading = read_screen(view, _PATTERNS)
    box, question = reading.box, reading.question
    if question and question.kind is QuestionKind.TRUST:  # its frame stands further right, so the banner was read too
        return replace(reading, question=replace(question, text=question.text[max(question.text.find(_TRUST), 0) :]))
    if box and box.draft and box.draft.startswith("  "):
        at_start = (view.cursor_row, view.cursor_column) == (box.top + 1, _TEXT_COLUMN)
        return replace(reading, box=Box(box.top, None)) if at_start else reading
    return reading


LAYOUT = replace(_PATTERNS, reader=_read)


def is_in_vim_mode(view: View) -> bool:
    return any(_VIM_MODE.match(line.text) for line in view.lines[view.cursor_row + 1 :])


def countdown(view: View) -> tuple[int, int] | None:
    """Return the attempt and the seconds until the next, if shown. A reply's rows start further right."""
    shown = next(filter(None, (_COUNTDOWN.match(line.text) for line in reversed(view.lines))), None)
    return (int(shown["attempt"]), int(shown["seconds"])) if shown else None
