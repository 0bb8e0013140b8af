"""What Claude Code draws."""

import re
from collections.abc import Sequence

from golutra_py.agents.observations import QuestionKind, Retry, ShownQuestion, View
from golutra_py.agents.screen.layout import Layout, is_note
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.lines import Line

# In the spinner's place. A reply's rows are indented, or begin with its bullet.
_RETRY = re.compile(r"[^\w\s●⏺❯] (?P<reason>.+?) · [Rr]etrying in (?P<wait>(?:\d+[dhms] ?)+)(?P<rest>.*)")
_WAIT_FOR_RESET = "Stop and wait for limit"
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
# The bullet of a running call blinks, so its row is an item of its own or the end of the remark above, by turns.
_FOLDED_CALLS = re.compile(r"[●⏺ ] (?:\S.*\(ctrl\+o to expand\)|Waiting for permission…)")


def _is_tool(rows: Sequence[Line]) -> bool:
    if is_note(rows[:1], _FOLDED_CALLS) or is_note(rows[:2], _FOLDED_CALLS):
        return True
    results = [row.text for row in rows if row.text.startswith("  ⎿") and "Interrupted" not in row.text]
    call = rows[0].style_at(2).bold and re.match(r". [\w:. -]+(?:\(|$)", rows[0].text) and "(" in rows[0].text
    return bool(results or (call and not rows[0].style_at(rows[0].text.index("(")).bold))


LAYOUT = Layout(
    prompt=re.compile(r"❯\s"),
    reply=re.compile(r"[●⏺] "),
    box=re.compile(r"❯\s"),
    frame=re.compile("─{8}"),
    placeholder=re.compile(r'Try "|Send a message to |Press up to edit '),  # under NO_COLOR they are not faint
    busy=re.compile("esc to interrupt"),
    is_tool=_is_tool,
    trailer=_FOLDED_CALLS,
    error=re.compile(r"∷ |[●⏺] (?=API Error)"),
    interrupted=re.compile(r"(?:\s+⎿|∷)\s+Interrupted"),
    dialog_top=re.compile("─{8}"),
    dialogs=(
        (re.compile(r"Do you want to (?!use this API key)|Would you like to proceed"), QuestionKind.PERMISSION),
        (
            re.compile(f"{_WAIT_FOR_RESET}|Resume full session|running in Bypass Permissions mode"),
            QuestionKind.MENU,
        ),
        (re.compile(r"[Tt]rust this (?:folder|repository)|Do you trust"), QuestionKind.TRUST),
        (re.compile(r"Select login method|use this API key|Paste code here"), QuestionKind.SIGN_IN),
    ),
    footer_warnings=((re.compile("Not logged in"), QuestionKind.SIGN_IN),),
)


def is_in_vim_insert_mode(view: View) -> bool:
    return any(line.text.lstrip().startswith("-- INSERT --") for line in view.lines[view.cursor_row + 1 :])


def is_limit_menu(question: ShownQuestion | None) -> bool:
    choices = question.choices if question and question.kind is QuestionKind.MENU else ()
    return any(choice.startswith(_WAIT_FOR_RESET) for choice in choices)


def counts_down_to_reset(view: View) -> bool:
    return any(line.text.lstrip().startswith("Continuing automatically") for line in view.lines[view.cursor_row + 1 :])


def read_retry(view: View) -> Retry | None:
    """Read the countdown to the next try of a failed request."""
    box = read_screen(view, LAYOUT).box
    above = [line.text for line in view.lines[: box.top if box else 0] if line.text[:1].strip()]
    retry = _RETRY.match(above[-1]) if above else None
    if retry is None:
        return None
    wait = sum(int(count) * _SECONDS[unit] for count, unit in re.findall(r"(\d+)(\w)", retry["wait"]))
    return Retry(f"{retry['reason']} {retry['rest'].strip()}".strip(), wait)


class Rewinds:
    """A watch for the moment of a rewind. The transcript shows one only with the next prompt."""

    _menu_was_open = False

    def follow(self, view: View) -> bool:
        """Take in the screen. Return True if the menu has just given way to a box with the prompt taken back."""
        box = read_screen(view, LAYOUT).box
        if box is None:
            self._menu_was_open |= any(re.match(r"\s*❯ \d\. Restore .*conversation", line.text) for line in view.lines)
            return False
        was_open, self._menu_was_open = self._menu_was_open, False
        return was_open and box.draft is not None
