"""Makes cards of Gemini CLI's frames, with the help of the calls that are open, and presses the keys of an answer."""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from golutra_py.agents import timing
from golutra_py.agents.adapters.gemini.frame import Frame
from golutra_py.agents.adapters.gemini.permissions import options_of, whole_request
from golutra_py.agents.adapters.kit.edits import read_small_file
from golutra_py.agents.adapters.kit.forms import Asked, asked_in
from golutra_py.agents.adapters.kit.keystrokes import ENTER, ESCAPE_ALONE
from golutra_py.agents.adapters.tool_calls import text_in
from golutra_py.agents.facets import Dialogs
from golutra_py.agents.keys import Keys, ScreenChangedError
from golutra_py.agents.observations import Answer, QuestionKind, ShownQuestion, View
from golutra_py.agents.record_file import Json
from golutra_py.agents.screen.layout import letters
from golutra_py.protocol.models import Option
from golutra_py.terminal.keys import bracketed_paste

if TYPE_CHECKING:
    from golutra_py.agents.adapters.gemini.adapter import Gemini  # noqa: F401

_QUESTION_KEYS = re.compile("Enter to (?:select|submit) .*Esc to cancel")
_MENU_CHOICE = re.compile("Keep trying|Stop$|Switch to |Upgrade for |(?:Keep|Disable) loop detection")
_PLAN_OPTIONS = (
    Option(label="Yes, automatically accept edits", effect="always"),
    Option(label="Yes, manually accept edits", effect="once"),
    Option(label="Type your feedback", effect="refuse"),
)


class GeminiDialogs(Dialogs["Gemini"]):
    menu: ShownQuestion | None = None  # the last in this turn, unless the model has answered since
    _seen: tuple[Frame | None, list[Json]] | None = None
    _card: ShownQuestion | None = None  # of what was seen

    def on_entered(self, text: str) -> None:
        self.menu = None

    def follow(self, shown: ShownQuestion | None) -> ShownQuestion | None:
        seen = (Frame.on(self.view()), self.cli.record.recording.open_calls)
        if seen != self._seen:
            self._seen, self._card = seen, self.card_of(*seen)
        if (card := self._card) and card.kind is QuestionKind.MENU:
            is_cut = self.menu and self.menu.choices == card.choices and self.menu.text.endswith(card.text)
            self.menu = self.menu if is_cut else card
            return self.menu
        if card is None and shown and shown.kind is QuestionKind.PERMISSION and shown.choices:
            return ShownQuestion.of(shown.kind, shown.text, options_of(list(shown.choices)))
        return card or shown

    def _plan_in(self, name: str) -> str:
        folder, record = Path(self.launch.cwd), self.cli.record
        if chosen := self.cli.setting("general.plan.directory"):
            folder /= chosen
        elif record.file:
            folder = record.file.path.parents[1] / str(record.session_id) / "plans"
        return read_small_file(folder / name) or read_small_file(Path(self.launch.cwd, name))

    def card_of(self, frame: Frame | None, calls: list[Json]) -> ShownQuestion | None:
        """Return the card for a frame, given the open calls; None if that is not known for sure."""
        if frame is None:
            return None
        if "to edit plan" in frame.footer:
            names = [text_in(call["args"], "plan_filename") for call in calls if call["name"] == "exit_plan_mode"]
            text = names and self._plan_in(names[0])
            return ShownQuestion.of(QuestionKind.PLAN, text, _PLAN_OPTIONS, takes_reason=True) if text else None
        if _QUESTION_KEYS.match(frame.footer):
            return None if _is_review(frame) else _question_shown(frame, calls)
        if any(call["name"] == "invoke_agent" for call in calls):
            calls = []  # the frame may be about a sub-agent's call, which this recording does not have
        return read_menu(frame) or whole_request(frame, calls, self.launch.cwd)

    async def answer(self, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        option = question.options[answer.choices[0]]
        if question.kind in (QuestionKind.PERMISSION, QuestionKind.MENU):
            await keys.press(_digit_for(self._frame(), option.label))
        elif question.kind is QuestionKind.PLAN and option.effect == "refuse" and not answer.words:
            await keys.press(ESCAPE_ALONE)
        else:
            await self._answer_question(question, answer, keys)
            if question.count > 1 and question.number == question.count:
                await self._expect(keys, lambda frame: _is_review(frame) and "unanswered" not in " ".join(frame.rows))
                await _enter(keys)

    async def _answer_question(self, question: ShownQuestion, answer: Answer, keys: Keys) -> None:
        listed = len(question.options) - 1  # the last is for words
        if question.multiple:
            for at in range(listed):
                await self._tick(keys, at + 1, wanted=at in answer.choices)
        elif not answer.words:
            await self._select(keys, answer.choices[0] + 1)
            await _enter(keys)
            return
        if listed:  # the row for words sends what is ticked too
            await self._select(keys, listed + 1 + (question.multiple and listed > 1))  # after "All of the above"
        await self._expect(keys, lambda frame: "Enter to submit" in frame.footer)
        if answer.words:
            before = self._frame()
            await keys.press(bracketed_paste(answer.words))
            await self._expect(keys, lambda frame: frame != before)
        await _enter(keys, self.cli.typing.enter_keys())

    async def _tick(self, keys: Keys, number: int, *, wanted: bool) -> None:
        def is_right(frame: Frame) -> bool:
            return any(choice.number == number and choice.is_ticked == wanted for choice in frame.choices)

        await self._select(keys, number)
        if not is_right(self._frame()):
            await _enter(keys)
            await self._expect(keys, is_right)

    async def _select(self, keys: Keys, number: int) -> None:
        """Move to a row. Its digit would not do: in the row for words, it would be typed."""
        start = self._frame().selected
        if start is None:
            raise ScreenChangedError
        await keys.move(start, number, lambda view, row: _is_question(view, lambda frame: frame.selected == row))

    async def _expect(self, keys: Keys, is_right: Callable[[Frame], bool]) -> None:
        await keys.expect(lambda view: _is_question(view, is_right))

    def _frame(self) -> Frame:
        if frame := Frame.on(self.view()):
            return frame
        raise ScreenChangedError


async def _enter(keys: Keys, key: bytes = ENTER) -> None:
    await asyncio.sleep(timing.ENTER_GAP_S)  # right after another key, it counts as a pasted line break
    await keys.press(key)


def _digit_for(frame: Frame, label: str) -> bytes:
    """Return the digit of the choice with that label."""
    for choice in frame.choices:
        if choice.label and label.startswith(choice.label):
            return str(choice.number).encode()
    raise ScreenChangedError


def read_menu(frame: Frame) -> ShownQuestion | None:
    """Return the menu that opens when a turn cannot go on: at a limit, or when the model keeps repeating itself."""
    if not (frame.selected and frame.choices and all(_MENU_CHOICE.match(choice.label) for choice in frame.choices)):
        return None
    said = re.split(r"(?m)^/", "\n".join(frame.above_choices))[0]  # what follows names commands for the terminal
    heading, *rest = (" ".join(part.split()) for part in said.strip("\n? ").split("\n\n"))
    return ShownQuestion.of(
        QuestionKind.MENU, "\n\n".join([heading, *rest]), [Option(label=one.label) for one in frame.choices]
    )


def _is_question(view: View, is_right: Callable[[Frame], bool]) -> bool:
    return bool((frame := Frame.on(view)) and _QUESTION_KEYS.match(frame.footer) and is_right(frame))


def _is_review(frame: Frame) -> bool:
    return "to edit answers" in frame.footer


def _question_shown(frame: Frame, calls: list[Json]) -> ShownQuestion | None:
    """Return the open question that has the most rows in common with the frame, if that singles one out."""
    asked = [asked_in(call["args"]) for call in calls if call["name"] == "ask_user"]
    cards = {_question(one, number, len(several)) for several in asked for number, one in enumerate(several, 1)}
    rows = [row for row in (*map(letters, frame.above_choices), *(letters(one.label) for one in frame.choices)) if row]

    def agreement(card: ShownQuestion) -> tuple[int, bool, bool]:
        words = letters(card.text + "".join(option.label + option.description for option in card.options))
        has_list = len(card.options) > 1
        return sum(row in words for row in rows), letters(card.text) in "".join(rows), has_list == bool(frame.choices)

    ranked = sorted(cards, key=agreement, reverse=True)
    return ranked[0] if len(ranked) == 1 or (ranked and agreement(ranked[0]) > agreement(ranked[1])) else None


def _question(asked: Asked, number: int, count: int) -> ShownQuestion:
    options = {"yesno": [Option(label="Yes"), Option(label="No")], "text": []}.get(asked.type, asked.offered)
    options.append(Option(label="Enter a custom value" if options else "Enter your response", effect="words"))
    multiple = asked.type == "choice" and asked.multiple
    return ShownQuestion.of(
        QuestionKind.QUESTION, asked.question, options, multiple=multiple, number=number, count=count
    )
