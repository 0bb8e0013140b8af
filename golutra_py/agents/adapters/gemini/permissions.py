"""Makes Gemini CLI's requests for permission whole: its frame shows only the end of a long one.

The recording has the calls that are still open, but not which of them is being asked about. A call is taken only if
it is the one that agrees with all that the frame shows.
"""

import json
import re
from pathlib import Path

from golutra_py.agents.adapters.gemini.frame import Frame
from golutra_py.agents.adapters.gemini.steps import SHELL, Call
from golutra_py.agents.adapters.kit.edits import proposed_diff
from golutra_py.agents.adapters.tool_calls import text_in
from golutra_py.agents.observations import QuestionKind, ShownQuestion
from golutra_py.agents.record_file import Json
from golutra_py.agents.screen.layout import letters
from golutra_py.agents.screen.reader import is_refusal
from golutra_py.protocol.models import Option

_MCP_TOOL = re.compile(r'Allow execution of MCP tool "([^"]+)"')
_HEADING = re.compile(r"\? (?:Shell|Edit|WriteFile) +(.*?)(?: *\d+ of \d+)?")
_HIDDEN = re.compile(r"\.\.\. .*hidden")
_CHANGED = re.compile(r" *\d+ [+-]")
_NUMBERED = re.compile(r"^ *\d+ ")


def options_of(labels: list[str]) -> list[Option]:
    """Return the choices that make sense on a card, which one that opens an editor in the terminal does not."""
    return [
        Option(label=label, effect="refuse" if is_refusal(label) else "once" if label == "Allow once" else "always")
        for label in labels
        if not label.startswith("Modify with")
    ]


def whole_request(frame: Frame, calls: list[Json], cwd: str) -> ShownQuestion | None:
    labels = [choice.label for choice in frame.choices]
    if not (labels and labels[0] == "Allow once" and is_refusal(labels[-1])):
        return None
    rows = frame.above_choices
    inner_foot = max((at for at, row in enumerate(rows) if row.startswith("╰")), default=-1)
    asked = " ".join(" ".join(rows[inner_foot + 1 :]).split())  # with any warning of the CLI's
    found = {request for call in calls if (request := _request(Call.of(call), rows, asked, cwd))}
    if len(found) != 1:
        return None
    ((text, diff),) = found
    return ShownQuestion.of(QuestionKind.PERMISSION, text, options_of(labels), diff=diff)


def _request(call: Call, rows: tuple[str, ...], asked: str, cwd: str) -> tuple[str, str] | None:
    """Return the text and the diff that the call would have on a card, or None if the frame is about another."""
    name, arguments = call.name, call.args
    heading = match[1] if rows and (match := _HEADING.fullmatch(rows[0])) else ""
    body = [row.strip("│")[1:] for row in rows if row.startswith("│") and not _HIDDEN.search(row)]
    if name == SHELL and "Allow execution of [Shell]" in asked:
        command = text_in(arguments, "command")
        start, whole = letters(heading), letters(command)
        agrees = (whole.startswith(start) or start.startswith(whole)) and _are_in(body, command)
        folder = f"\n\ndir_path: {arguments['dir_path']}" if arguments.get("dir_path") else ""
        return (f"{command}{folder}\n\n{asked}", "") if agrees else None
    if name in ("write_file", "replace") and asked.endswith("Apply this change?"):
        path, old = text_in(arguments, "file_path"), text_in(arguments, "old_string") if name == "replace" else None
        new = text_in(arguments, "new_string" if name == "replace" else "content")
        diff = proposed_diff(path, cwd, old, new, everywhere=True)
        shown = [row for row in body if _CHANGED.match(row)] or body
        is_named = not heading or heading.endswith("…") or Path(path).name in heading
        agrees = is_named and _are_in([_NUMBERED.sub("", row) for row in shown], diff)
        return (f"{path}\n\n{asked}", diff) if agrees else None
    if (tool := _MCP_TOOL.search(asked)) and name.endswith(f"_{tool[1]}"):
        return f"{asked[tool.start() :]}\n\n{json.dumps(arguments, indent=2, ensure_ascii=False)}", ""
    return None


def _are_in(rows: list[str], text: str) -> bool:
    whole = letters(text)
    return all(letters(row) in whole for row in rows)
