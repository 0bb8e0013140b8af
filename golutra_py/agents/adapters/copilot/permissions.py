"""Makes cards of Copilot CLI's requests for permission, and answers them by keyboard.

An extension is not told of a request, so each is read from the CLI's own record. The choices are on the screen.
"""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from golutra_py.agents import timing
from golutra_py.agents.adapters.copilot.lines import Event
from golutra_py.agents.adapters.copilot.screen import Choices, read_choices
from golutra_py.agents.adapters.copilot.steps import plain_diff
from golutra_py.agents.adapters.kit.edits import short_path
from golutra_py.agents.adapters.kit.keystrokes import ENTER, ESCAPE_ALONE, UP
from golutra_py.agents.adapters.kit.menus import RecordLag, Steady
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Answer, QuestionKind, ShownQuestion, View
from golutra_py.agents.record_file import Json
from golutra_py.agents.screen.layout import letters
from golutra_py.agents.screen.reader import is_refusal
from golutra_py.agents.shapes import CamelShape, Flag, at
from golutra_py.terminal.keys import bracketed_paste

_ASKS_FOR_A_REASON = "No, and tell Copilot"


class _Asked(CamelShape):
    kind: str
    subject: str = at("fullCommandText", "fileName", "path", "url", "toolName", default="")
    intention: str = ""
    warning: str = ""
    diff: str = ""
    tool_title: str = ""
    args: Json = at("args", default={})
    request_sandbox_bypass: Flag = False


class _Requested(CamelShape):
    request_id: str
    permission_request: _Asked
    paths: tuple[str, ...] = at("promptRequest.paths", default=())


@dataclass(frozen=True)
class Request:
    id: str
    text: str
    subject: str  # what tells its dialog from another's
    diff: str = ""


class Permissions:
    """The requests for permission that have no answer yet."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._open: dict[str, Request] = {}
        self._completed: set[str] = set()  # the extension may tell of an answer before the record has the request
        self._steady = Steady()
        self._lag = RecordLag()

    def follow(self, record: Json) -> None:
        event = Event.of(record)
        if event.type == "permission.requested" and event.data.request_id not in self._completed:
            if request := _request(_Requested.of(event.raw), self._folder):
                self._open[request.id] = request
        elif event.type == "permission.completed":
            self._completed.add(event.data.request_id)
            self._open.pop(event.data.request_id, None)
        elif event.type == "golutra.joined":
            self._open.clear()

    def follow_screen(self, shown: ShownQuestion, view: View) -> ShownQuestion | None:
        """Return the whole card of the request on the screen or, if the record lacks it, what the screen has."""
        choices = read_choices(view)
        request = self._shown_request(choices) if choices else None
        if choices is None or request is None:
            return shown if self._lag.wait_out(len(self._completed)) else None
        return self._steady.follow(request, view, lambda: _card(request, choices))

    def _shown_request(self, choices: Choices) -> Request | None:
        above, waiting = letters(choices.above), list(self._open.values())
        named = [request for request in waiting if letters(request.subject) in above]
        if named:
            return max(named, key=lambda request: len(request.subject))
        return waiting[0] if len(waiting) == 1 else None


def _card(request: Request, choices: Choices) -> ShownQuestion:
    labels = choices.labels if is_refusal(choices.labels[-1]) else ()
    takes_reason = choices.labels[-1].startswith(_ASKS_FOR_A_REASON)
    return ShownQuestion(QuestionKind.PERMISSION, request.text, labels, diff=request.diff, takes_reason=takes_reason)


def _request(data: _Requested, folder: str) -> Request | None:
    """Return the request, unless it is of a kind that only the screen can put into words."""
    key, asked, paths = data.request_id, data.permission_request, "\n".join(data.paths)
    remarks = (f"It is outside the allowed folders:\n{paths}" if paths else "", asked.warning)

    def text(*parts: str) -> str:
        return "\n\n".join(filter(None, (*parts, *remarks)))

    if asked.request_sandbox_bypass or not (subject := asked.subject):
        return None
    match asked.kind:
        case "shell":
            return Request(key, text(asked.intention, subject), paths or subject)
        case "write":
            heading = f"{asked.intention}: {short_path(subject, folder)}"
            return Request(key, text(heading), Path(subject).name, plain_diff(asked.diff, folder))
        case "read":
            return Request(key, text(asked.intention), subject)
        case "url":
            return Request(key, text(asked.intention, subject), subject)
        case "mcp":
            arguments = json.dumps(asked.args, ensure_ascii=False, indent=2)
            return Request(key, text(subject, arguments), asked.tool_title + arguments)
    return None


async def press_answer(question: ShownQuestion, answer: Answer, keys: Keys, view: Callable[[], View]) -> None:
    """Answer the request on the screen. The choice that asks for a reason is a field, in which a digit is only text."""
    last, choice = len(question.choices) - 1, answer.choices[0]
    has_field = question.choices[last].startswith(_ASKS_FOR_A_REASON)

    def is_in_field(seen: View) -> bool:
        choices = read_choices(seen)
        return has_field and choices is not None and choices.marked == last

    if choice == last and has_field and not (answer.words and question.takes_reason):
        await keys.press(ESCAPE_ALONE)
        return
    if is_in_field(view()):
        await keys.press(UP)
        await keys.expect(lambda seen: read_choices(seen) and not is_in_field(seen))
    await keys.press_number(choice)
    if choice == last and has_field:
        await keys.expect(is_in_field)
        before = read_choices(view())
        await keys.press(bracketed_paste(" ".join(answer.words.split())))
        await keys.expect(lambda seen: is_in_field(seen) and read_choices(seen) != before)
        await asyncio.sleep(timing.ENTER_GAP_S)
        await keys.expect(is_in_field)
        await keys.press(ENTER)
