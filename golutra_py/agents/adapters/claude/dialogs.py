"""Makes cards of Claude Code's dialogs, and answers them.

Its signal names the request, whatever the terminal's size. The transcript has that request whole, and the screen has
the choices.
"""

import base64
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from golutra_py.agents.adapters.kit.forms import Form
from golutra_py.agents.adapters.kit.keystrokes import DOWN, ENTER
from golutra_py.agents.adapters.kit.menus import Menu, Picker, RecordLag, Steady, read_menu
from golutra_py.agents.adapters.tool_calls import ToolCall
from golutra_py.agents.facets import Dialogs
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Answer, QuestionKind, ShownQuestion, View
from golutra_py.agents.screen.layout import letters
from golutra_py.agents.screen.reader import is_refusal, unframed
from golutra_py.protocol.models import Option

if TYPE_CHECKING:
    from golutra_py.agents.adapters.claude.adapter import Claude

_BLOCKED = re.compile(r"state=blocked:.*kind=(?:permission|question):msg=([\w+/=]+)")
_UNNAMED = "permission prompt"  # what the signal says of a request that is too long for it
_EDIT_HEADINGS = ("approve Write", "approve Update", "approve Create")
_RULE = re.compile("─{8}")
_ANY_RULE = re.compile("[─╌]{8}")


class ClaudeDialogs(Dialogs["Claude"]):
    def __init__(self, cli: "Claude") -> None:
        super().__init__(cli)
        self._request = ""
        self._signals = 0  # tells two requests with the same words apart
        self._shown_end = ""
        self._form: Form | None = None
        self._steady = Steady()
        self._lag = RecordLag()

    def on_signal(self, payload: str) -> None:
        request = ""
        if blocked := _BLOCKED.match(payload):
            with suppress(ValueError):
                request = base64.b64decode(blocked[1]).decode(errors="replace")
        if request != self._request:
            self._request, self._signals, self._shown_end = request, self._signals + 1, ""

    def follow(self, shown: ShownQuestion | None) -> ShownQuestion | None:
        if (shown is None and not self._request) or self.reading().box:
            return shown
        view = self.view()
        if self._request == _UNNAMED:
            self._shown_end = _end_of_request(view) or self._shown_end
        call = self._asking_call() if self._request else None
        if call and call.tool == "AskUserQuestion":
            self._form = self._form if self._form and self._form.call is call else Form(call)
            return self._form.follow(view)
        is_early = shown and shown.kind is QuestionKind.PERMISSION and self._request and call is None
        if is_early and not self._lag.wait_out(self._signals):
            return None
        if self._request:
            return self._steady.follow((self._signals, call), view, lambda: _card(shown, view, call))
        return _card(shown, view, None)

    async def answer(self, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        if question.kind is QuestionKind.QUESTION and self._form:
            await self._answer_question(self._form, question, answer, keys)
            return
        signals, choice = self._signals, answer.choices[0]
        picker = Picker(keys, self.view, lambda: self._signals == signals)
        await picker.move_to(choice)
        await picker.marked(lambda row: letters(question.choices[choice]).startswith(letters(row.label)[:8]))
        if answer.words and question.takes_reason and question.kind is QuestionKind.PLAN:
            await picker.write(answer.words)
        elif answer.words and question.takes_reason:
            if question.choices[choice] == "No":
                await picker.press(b"\t", lambda row: row.label != "No")
            await picker.write(answer.words, prefix="No")
        await keys.press(ENTER)

    async def _answer_question(self, form: Form, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        picker = Picker(keys, self.view, lambda: bool(self._request) and form.follow(self.view()) == question)
        await picker.fill_in(question, answer)
        if question.multiple:
            await picker.move_to(len(question.choices) - 1)
            await picker.press(DOWN, lambda row: row.label in ("Next", "Submit"))
        await keys.press(ENTER)
        if question.count > 1:
            await form.hand_in(question, keys)

    def _asking_call(self) -> ToolCall | None:
        """Return the call that the request is about, unless two agents have different calls that it could mean."""
        agents = (self.cli.record.transcript.calls, *self.cli.record.subagents.calls)
        firsts = (next(filter(self._is_meant, calls.open.values()), None) for calls in agents)
        meant = [call for call in firsts if call]
        return meant[0] if meant and all(call.arguments == meant[0].arguments for call in meant) else None

    def _is_meant(self, call: ToolCall) -> bool:
        heading, _, detail = self._request.partition(": ")
        if self._request == _UNNAMED:
            return bool(self._shown_end) and letters(call.text("command")).endswith(self._shown_end)
        if call.tool == "ExitPlanMode":
            return self._request == "approve plan" and bool(call.text("plan"))
        if call.tool == "AskUserQuestion":
            return heading.startswith("answer")
        if call.tool.startswith("mcp__"):
            return letters(call.tool.rpartition("__")[2]).lower() in letters(heading).lower()
        subject = " ".join((call.text("command") or call.path).split())
        is_its_kind = heading in _EDIT_HEADINGS if call.edits else heading == f"approve {call.tool}"
        return is_its_kind and bool(subject) and subject == detail


def _end_of_request(view: View) -> str:
    """Return the letters of as much of the request as is in sight, above its closing rule."""
    rows = [line.text for line in view.lines]
    end = _last(_ANY_RULE, rows[: view.cursor_row]) or 0
    return letters("".join(rows[_last(_ANY_RULE, rows[:end]) or 0 : end]))


def _card(shown: ShownQuestion | None, view: View, call: ToolCall | None) -> ShownQuestion | None:
    if shown is None and call is None:
        return None
    kind = shown.kind if shown else QuestionKind.PERMISSION
    menu = read_menu(view) if kind in (QuestionKind.PERMISSION, QuestionKind.MENU, QuestionKind.TRUST) else None
    if menu is None or len(menu.choices) < 2:
        return None if kind is QuestionKind.MENU else shown
    if call and call.tool == "ExitPlanMode":
        return _plan(call, menu)
    top = _last(_RULE, menu.above)
    if kind is not QuestionKind.PERMISSION:
        return ShownQuestion(kind, unframed(menu.above[top or 0 :]), menu.choices, menu.marked.index)
    if not any(map(is_refusal, menu.choices)):
        return shown
    takes_reason = "tab to amend" in " ".join(" ".join(menu.below).split())
    notes = unframed(menu.above[_last(_ANY_RULE, menu.above) or 0 :])  # its warnings, and its question
    if call and "this connection" not in notes:  # that is asked while the command runs, and is about a host
        text = f"{call.request()}\n\n{notes}".strip()
        return ShownQuestion(kind, text, menu.choices, diff=call.proposed_diff, takes_reason=takes_reason)
    return (
        shown
        if top is None
        else ShownQuestion(kind, unframed(menu.above[top:]), menu.choices, takes_reason=takes_reason)
    )


def _plan(call: ToolCall, menu: Menu) -> ShownQuestion | None:
    *approvals, last = menu.rows
    if last.label.startswith("Yes"):
        return None  # the way to ask for changes is out of sight
    options = (*(_approval(row.text) for row in approvals), Option(label=last.label, effect="refuse"))
    return ShownQuestion.of(QuestionKind.PLAN, call.text("plan"), options, takes_reason=True)


def _approval(label: str) -> Option:
    """Return a way to approve a plan. Any but the one that goes on asking also changes the mode for good."""
    if not label.startswith("Yes"):
        return Option(label=label)
    return Option(label=label, effect="once" if "manually" in label else "always")


def _last(pattern: re.Pattern[str], rows: list[str]) -> int | None:
    return max((at for at, row in enumerate(rows) if pattern.match(row)), default=None)
