"""Makes cards of Qwen Code's dialogs, and answers them.

Its events have each request whole. The choices are on the screen, in the user's language, so their order tells what
they do.
"""

import asyncio
from dataclasses import replace
from pathlib import Path

from golutra_py.agents import timing
from golutra_py.agents.adapter import Adapter
from golutra_py.agents.adapters.kit.forms import Form
from golutra_py.agents.adapters.kit.keystrokes import ENTER, LEFT
from golutra_py.agents.adapters.kit.menus import Menu, Picker, RecordLag, Steady, read_menu
from golutra_py.agents.adapters.qwen.events import Event
from golutra_py.agents.adapters.tool_calls import ToolCall
from golutra_py.agents.facets import Dialogs
from golutra_py.agents.keys import Keys
from golutra_py.agents.observations import Answer, QuestionKind, ShownQuestion, View
from golutra_py.agents.screen.layout import letters
from golutra_py.agents.screen.reader import is_refusal, unframed
from golutra_py.protocol.models import Option

_TELLING_LETTERS = 20
_EDITOR_CHOICE = 2  # of an edit's four choices, this one opens an editor


class QwenDialogs(Dialogs[Adapter]):
    def __init__(self, cli: Adapter) -> None:
        super().__init__(cli)
        self._requests: dict[str, ToolCall] = {}  # it shows the first
        self._shown: ToolCall | None = None
        self._form: Form | None = None
        self._steady = Steady()
        self._lag = RecordLag()
        self._events = 0

    def on_event(self, event: Event) -> None:
        self._events += event.type != "stream_event"
        if event.type == "control_request" and event.subtype == "can_use_tool":
            self._requests[event.request_id] = ToolCall(event.call_id, event.tool, event.arguments, self.launch.cwd)
        elif event.type == "control_response":
            self._requests.pop(event.request_id, None)
        elif event.type in ("user", "assistant") and event.stop_reason != "tool_use":
            self._requests.clear()  # a refusal or an answered question gets no response

    def follow(self, shown: ShownQuestion | None) -> ShownQuestion | None:
        if shown and shown.kind is not QuestionKind.PERMISSION:
            return shown
        if not (shown or (self._requests and self.reading().box is None)):
            # The request's dialog has given way to the box. Kept, it would be taken for the next menu.
            self._requests = {key: call for key, call in self._requests.items() if call is not self._shown}
            return None
        call, view = next(iter(self._requests.values()), None), self.view()
        if call is None:
            return shown if self._lag.wait_out(self._events) else None
        if call.tool == "ask_user_question":
            self._form = self._form if self._form and self._form.call is call else Form(call)
            card = self._form.follow(view)
        else:
            card = self._steady.follow(call, view, lambda: _card(call, view) or shown)
        self._shown = call if card else self._shown
        return card

    async def answer(self, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        if question.kind is QuestionKind.QUESTION and self._form:
            await self._answer_question(self._form, question, answer, keys)
        else:
            await super().answer(question, answer, keys)

    async def _answer_question(self, form: Form, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        picker = Picker(keys, self.view, lambda: form.follow(self.view()) == question)
        await picker.fill_in(question, replace(answer, words=" ".join(answer.words.split())))  # its field has one line
        await keys.press(ENTER)
        if answer.words and question.number < question.count:
            await self._undo_skip(form, question, keys)
        elif question.count > 1:
            await form.hand_in(question, keys)

    async def _undo_skip(self, form: Form, answered: ShownQuestion, keys: Keys) -> None:
        """Go back to the next question: Enter in the field for words can turn two pages at once."""
        await keys.expect(lambda view: form.follow(view) != answered)
        await asyncio.sleep(timing.STABLE_S)
        shown = form.follow(self.view())
        if self._requests and (shown is None or shown.number > answered.number + 1):
            await keys.press(LEFT)


def _card(call: ToolCall, view: View) -> ShownQuestion | None:
    menu = read_menu(view)
    if menu is None or len(menu.choices) < 2 or not (is_refusal(last := menu.choices[-1]) or "esc" in last.lower()):
        return None
    top = max((at for at, row in enumerate(menu.above) if row.startswith("  ? ")), default=0)
    body = menu.above[top:]
    if call.tool == "exit_plan_mode":
        return ShownQuestion.of(QuestionKind.PLAN, call.text("plan"), _options(menu, once=len(menu.choices) - 2))
    if letters(call.text("command") or Path(call.path).name)[:_TELLING_LETTERS] not in letters("".join(body)):
        return None  # a sub-agent's request, of which the events say nothing
    options = _options(menu, once=0)
    if call.edits and len(options) > _EDITOR_CHOICE + 1:
        options = tuple(Option(label=one.label) if at == _EDITOR_CHOICE else one for at, one in enumerate(options))
    text = f"{call.request()}\n\n{_notes(body)}".strip()
    return ShownQuestion.of(QuestionKind.PERMISSION, text, options, diff=call.proposed_diff)


def _options(menu: Menu, once: int) -> tuple[Option, ...]:
    last = len(menu.choices) - 1
    return tuple(
        Option(label=label, effect="refuse" if at == last else "once" if at == once else "always")
        for at, label in enumerate(menu.choices)
    )


def _notes(body: list[str]) -> str:
    """Return the dialog's warnings and its question."""
    *paragraphs, question = unframed(body).split("\n\n")
    warnings = [text[text.index("⚠") :] for text in paragraphs if "⚠" in text]
    return "\n".join([*warnings, question.strip()])
