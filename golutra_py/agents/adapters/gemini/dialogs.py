"""Makes cards of Gemini CLI's frames, with the help of the calls that are open, and presses the keys of an answer."""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path

from golutra_py.agents import timing
from golutra_py.agents.adapters.gemini.approvals import whole_request
from golutra_py.agents.adapters.gemini.frame import Frame
from golutra_py.agents.adapters.kit.edits import read_small_file
from golutra_py.agents.keys import Keys, ScreenChangedError
from golutra_py.agents.observations import Answer, Dialog, View
from golutra_py.agents.record_file import Json, text_of
from golutra_py.agents.screen.layout import letters
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import Option
from golutra_py.terminal.keys import bracketed_paste

_UP, _DOWN, _ENTER, _ESCAPE = b"\x1b[A", b"\x1b[B", b"\r", b"\x1b[27u"
_QUESTION_KEYS = re.compile("Enter to (?:select|submit) .*Esc to cancel")
_MENU_CHOICE = re.compile("Keep trying|Stop$|Switch to |Upgrade for |(?:Keep|Disable) loop detection")
_PLAN_OPTIONS = (
    Option(label="Yes, automatically accept edits", effect="always"),
    Option(label="Yes, manually accept edits", effect="once"),
    Option(label="Type your feedback", effect="refuse"),
)


class Dialogs:
    def __init__(self, view: Callable[[], View], cwd: str, plans_folder: Callable[[], Path]) -> None:
        self._view = view
        self._cwd = cwd
        self._plans_folder = plans_folder
        self._seen: tuple[Frame | None, list[Json]] = (None, [])
        self._dialog: Dialog | None = None

    def describe(self, calls: list[Json]) -> Dialog | None:
        """Return the card for the frame on the screen, or None if that is not known for sure."""
        frame = Frame.on(self._view())
        if (frame, calls) != self._seen:
            self._seen = (frame, calls)
            try:
                self._dialog = self._read(frame, calls) if frame else None
            except (LookupError, TypeError, AttributeError):
                self._dialog = None  # a call's arguments are a model's, and are recorded before they are checked
        return self._dialog

    def _read(self, frame: Frame, calls: list[Json]) -> Dialog | None:
        if "to edit plan" in frame.footer:
            names = [call["args"]["plan_filename"] for call in calls if call["name"] == "exit_plan_mode"]
            text = names and (
                read_small_file(self._plans_folder() / names[0]) or read_small_file(Path(self._cwd, names[0]))
            )
            return Dialog.of(Phrase.PLAN, text, _PLAN_OPTIONS, takes_reason=True) if text else None
        if _QUESTION_KEYS.match(frame.footer):
            return None if _is_review(frame) else _question_shown(frame, calls)
        if any(call["name"] == "invoke_agent" for call in calls):
            calls = []  # the frame may be about a sub-agent's call, which this recording does not have
        return read_menu(frame) or whole_request(frame, calls, self._cwd)

    async def answer(self, dialog: Dialog, answer: Answer, keys: Keys, submit: bytes) -> None:
        option = dialog.options[answer.choices[0]]
        if dialog.kind in (Phrase.PERMISSION, Phrase.MENU):
            await keys.press(_digit_for(self._frame(), option.label))
        elif dialog.kind is Phrase.PLAN and option.effect == "refuse" and not answer.words:
            await keys.press(_ESCAPE)
        else:
            await self._answer_question(dialog, answer, keys, submit)
            if dialog.count > 1 and dialog.number == dialog.count:
                await self._expect(keys, lambda frame: _is_review(frame) and "unanswered" not in " ".join(frame.rows))
                await _enter(keys)

    async def _answer_question(self, dialog: Dialog, answer: Answer, keys: Keys, submit: bytes) -> None:
        listed = len(dialog.options) - 1  # the last is for words
        if dialog.multiple:
            for at in range(listed):
                await self._tick(keys, at + 1, wanted=at in answer.choices)
        elif not answer.words:
            await self._select(keys, answer.choices[0] + 1)
            await _enter(keys)
            return
        if listed:  # the row for words sends what is ticked too
            await self._select(keys, listed + 1 + (dialog.multiple and listed > 1))  # after "All of the above"
        await self._expect(keys, lambda frame: "Enter to submit" in frame.footer)
        if answer.words:
            before = self._frame()
            await keys.press(bracketed_paste(answer.words))
            await self._expect(keys, lambda frame: frame != before)
        await _enter(keys, submit)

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
        step = 1 if number > start else -1
        for row in range(start + step, number + step, step):
            await keys.press(_DOWN if step > 0 else _UP)
            await self._expect(keys, lambda frame: frame.selected == row)  # noqa: B023

    async def _expect(self, keys: Keys, is_right: Callable[[Frame], bool]) -> None:
        await keys.expect(
            lambda view: (frame := Frame.on(view)) and _QUESTION_KEYS.match(frame.footer) and is_right(frame)
        )

    def _frame(self) -> Frame:
        if frame := Frame.on(self._view()):
            return frame
        raise ScreenChangedError


async def _enter(keys: Keys, key: bytes = _ENTER) -> None:
    await asyncio.sleep(timing.ENTER_GAP_S)  # right after another key, it counts as a pasted line break
    await keys.press(key)


def _digit_for(frame: Frame, label: str) -> bytes:
    """Return the digit of the choice with that label."""
    for choice in frame.choices:
        if choice.label and label.startswith(choice.label):
            return str(choice.number).encode()
    raise ScreenChangedError


def read_menu(frame: Frame) -> Dialog | None:
    """Return the menu that opens when a turn cannot go on: at a limit, or when the model keeps repeating itself."""
    if not (frame.selected and frame.choices and all(_MENU_CHOICE.match(choice.label) for choice in frame.choices)):
        return None
    said = re.split(r"(?m)^/", "\n".join(frame.above_choices))[0]  # what follows names commands for the terminal
    heading, *rest = (" ".join(part.split()) for part in said.strip("\n? ").split("\n\n"))
    return Dialog.of(Phrase.MENU, "\n\n".join([heading, *rest]), [Option(label=one.label) for one in frame.choices])


def _is_review(frame: Frame) -> bool:
    return "to edit answers" in frame.footer


def _question_shown(frame: Frame, calls: list[Json]) -> Dialog | None:
    """Return the open question that has the most rows in common with the frame, if that singles one out."""
    asked = [call["args"]["questions"] for call in calls if call["name"] == "ask_user"]
    cards = {_question(one, number, len(several)) for several in asked for number, one in enumerate(several, 1)}
    rows = [row for row in (*map(letters, frame.above_choices), *(letters(one.label) for one in frame.choices)) if row]

    def agreement(card: Dialog) -> tuple[int, bool, bool]:
        words = letters(card.text + "".join(option.label + option.description for option in card.options))
        has_list = len(card.options) > 1
        return sum(row in words for row in rows), letters(card.text) in "".join(rows), has_list == bool(frame.choices)

    ranked = sorted(cards, key=agreement, reverse=True)
    return ranked[0] if len(ranked) == 1 or (ranked and agreement(ranked[0]) > agreement(ranked[1])) else None


def _question(asked: Json, number: int, count: int) -> Dialog:
    kind = asked.get("type", "choice")
    listed: list[Json] = [{"label": "Yes"}, {"label": "No"}] if kind == "yesno" else asked.get("options", [])
    listed = [] if kind == "text" else listed
    options = [Option(label=text_of(one["label"]), description=text_of(one.get("description"))) for one in listed]
    options.append(Option(label="Enter a custom value" if listed else "Enter your response", effect="words"))
    multiple = kind == "choice" and bool(asked.get("multiSelect"))
    return Dialog.of(
        Phrase.QUESTION, text_of(asked["question"]), options, multiple=multiple, number=number, count=count
    )
