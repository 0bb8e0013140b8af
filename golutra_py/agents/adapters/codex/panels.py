"""Reads the panel that takes the place of Codex's input box while it asks something."""

import re
from dataclasses import dataclass

from golutra_py.agents.observations import View
from golutra_py.agents.screen.layout import indentation
from golutra_py.agents.screen.reader import last_list, unframed
from golutra_py.protocol.models import Option

REQUEST = r"(?:Would you like to |Allow the \S+ MCP server|Do you want to approve network access)"
CUT = re.compile(r"\n?\[… \d+ lines\][^\n]*\Z")
_QUESTION = re.compile(r"  Question (\d+)/(\d+)(?: \(\d+ unanswered\))?")
_CHOICE = re.compile(r"(?:  )?(?P<mark>[› ]) (?P<number>\d+)\. (?P<rest>.*)")
_NOTES = re.compile(r"to clear notes")
_MENU_FOOTER = re.compile(r"  \S+ select · \S+ back")


@dataclass(frozen=True)
class Panel:
    head: str  # all above the choices; it ends in a `CUT` mark if the terminal is too low for it
    options: dict[int, Option]  # the visible ones, counted from 0
    selected: int | None
    footer: str

    @property
    def question(self) -> tuple[int, int] | None:
        """Which of how many of a model's questions it shows."""
        heading = _QUESTION.match(f"  {self.head}")
        return (int(heading[1]), int(heading[2])) if heading else None

    @property
    def takes_notes(self) -> bool:
        return bool(_NOTES.search(self.footer))


def question_panel(view: View) -> Panel | None:
    rows = view.texts
    top = max((at for at, row in enumerate(rows) if _QUESTION.fullmatch(row)), default=None)
    # Below a reply that looks like a question there is always the input box, which starts in the first column.
    if top is None or any(row[:1].strip() for row in rows[top:]):
        return None
    panel = _panel(rows[top:], described=True)
    return panel if panel and re.search(r"to submit|to clear notes", panel.footer) else None


def menu_panel(view: View) -> Panel | None:
    rows = view.texts
    if not (view.cursor_hidden and rows and _MENU_FOOTER.fullmatch(rows[-1])):
        return None
    if (start := _list_start(rows)) is None:
        return None
    end = max((at for at in range(start) if rows[at].strip(" ↑")), default=0)
    top = max((at + 1 for at in range(end) if not rows[at]), default=0)
    return _panel(rows[top:], described=True)


def request_panel(view: View) -> Panel | None:
    """Return the request for permission, on a screen that is known to show one."""
    rows = view.texts
    # The first row of its kind after the conversation's last block: the command may hold such words too.
    start = _list_start(rows) or 0
    floor = max((at for at in range(start) if rows[at][:1].strip(" ↑")), default=0)
    top = next((at for at in range(floor, start) if re.match(f"  {REQUEST}", rows[at])), None)
    return None if top is None else _panel(rows[top:], described=rows[top].startswith("  Allow the"))


def _list_start(rows: list[str]) -> int | None:
    return next((at for at, _ in last_list(rows, _CHOICE)), None)


def _panel(rows: list[str], *, described: bool) -> Panel | None:
    """Split a panel's rows. With `described`, a second column holds what each choice means."""
    if (start := _list_start(rows)) is None:
        return None
    cells: dict[int, list[str]] = {}
    selected, number, column, end = None, 0, 0, start
    for row in rows[start:]:
        if choice := _CHOICE.match(row):
            number, column = int(choice["number"]) - 1, choice.start("rest")
            selected = number if choice["mark"] == "›" else selected
            cells[number] = [*re.split(r"  +", choice["rest"], maxsplit=1), ""] if described else [choice["rest"], ""]
        elif row and indentation(row) >= column:
            cells[number][described and indentation(row) > column] += f" {row.strip()}"
        else:
            break
        end += 1
    options = {at: Option(label=label, description=more.strip()) for at, (label, more, *_) in cells.items()}
    head = unframed([row for row in rows[:start] if row != "↑"])
    return Panel(head, options, selected, " ".join(" ".join(rows[end:]).split()))
