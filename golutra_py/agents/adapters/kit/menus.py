"""Reads and operates the lists of choices that Claude Code and Qwen Code draw."""

import asyncio
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from golutra_py.agents import timing
from golutra_py.agents.adapters.kit.keystrokes import DOWN, UP
from golutra_py.agents.keys import Keys, ScreenChangedError
from golutra_py.agents.observations import Answer, ShownQuestion, View
from golutra_py.agents.screen.layout import indentation, letters
from golutra_py.terminal.keys import bracketed_paste

_RECORD_LAG_S = 1.5  # less than `timing.UNKNOWN_SCREEN_S`
_MARKED = re.compile(r" {1,6}[❯›] ")  # the echo of a prompt starts in the first column
_NUMBERED = re.compile(r" +(?:[❯›↑↓] +)?(?:\[(?P<box>.)\] )?(?P<number>\d+)\. (?:\[(?P<later_box>[ ✔✓√])\] )?")


@dataclass(frozen=True)
class Row:
    index: int  # counted from 0, also if the list has scrolled
    label: str  # as far as its first line goes
    more: str = ""
    is_ticked: bool = False

    @property
    def text(self) -> str:
        return f"{self.label} {self.more}".strip()


@dataclass(frozen=True)
class Menu:
    above: list[str]
    rows: list[Row]
    marked: Row
    below: list[str]
    is_numbered: bool

    @property
    def choices(self) -> tuple[str, ...]:
        """Every choice; none if the first has scrolled away."""
        return () if self.rows[0].index else tuple(row.text for row in self.rows)


def read_menu(view: View) -> Menu | None:
    """Return the list around the last mark on the screen."""
    texts = [line.text.rstrip() for line in view.lines]
    at = next((at for at in reversed(range(len(texts))) if _MARKED.match(texts[at])), None)
    if at is None:
        return None
    texts[at] = re.sub("[❯›]", " ", texts[at], count=1)
    numbered = _NUMBERED.match(texts[at])
    column = numbered.start("number") if numbered else indentation(texts[at])

    def begins_a_row(text: str) -> bool:
        if numbered:
            return bool((found := _NUMBERED.match(text)) and found.start("number") == column)
        return bool(text) and indentation(text) == column

    def belongs(text: str) -> bool:
        return begins_a_row(text) or bool(numbered and (not text or indentation(text) > column))

    top = next((row + 1 for row in reversed(range(at)) if not belongs(texts[row])), 0)
    end = next((row for row in range(at, len(texts)) if not belongs(texts[row])), len(texts))
    starts = [row for row in range(top, end) if begins_a_row(texts[row])]
    ends = [*starts[1:], end]
    rows = [_row(place, texts[start : ends[place]]) for place, start in enumerate(starts)]
    return Menu(texts[: starts[0]], rows, rows[starts.index(at)], texts[end:], bool(numbered))


def _row(place: int, texts: list[str]) -> Row:
    more = " ".join(" ".join(texts[1:]).split())
    if found := _NUMBERED.match(texts[0]):
        is_ticked = bool((found["box"] or found["later_box"] or "").strip())
        return Row(int(found["number"]) - 1, texts[0][found.end() :], more, is_ticked)
    return Row(place, texts[0].strip(), more)


class Steady:
    """A request's card as it was before the terminal changed its size, which may hide most of the dialog."""

    def __init__(self) -> None:
        self._request: object = None
        self._card: ShownQuestion | None = None
        self._size: tuple[int, int] | None = None  # None once it has changed

    def follow(self, request: object, view: View, read: Callable[[], ShownQuestion | None]) -> ShownQuestion | None:
        size = (len(view.lines), view.columns)
        if request != self._request or self._card is None or not self._card.choices:
            self._request, self._card, self._size = request, read(), size
        elif size != self._size:
            self._size = None
        elif (fresh := read()) and fresh.choices:
            self._card = fresh
        return self._card


class RecordLag:
    """The wait for the record. Its whole card would replace one made of the screen's words, and drop its answer."""

    def __init__(self) -> None:
        self._request: object = None
        self._since = 0.0

    def wait_out(self, request: object) -> bool:
        """Note that this request waits for the record. Return True once it has waited long enough."""
        if request != self._request:
            self._request, self._since = request, time.monotonic()
        return time.monotonic() - self._since >= _RECORD_LAG_S


class Picker:
    """One dialog's list, in which keys are pressed for as long as `is_same` says that it is that dialog."""

    def __init__(self, keys: Keys, view: Callable[[], View], is_same: Callable[[], bool]) -> None:
        self._keys = keys
        self._view = view
        self._is_same = is_same

    async def marked(self, is_right: Callable[[Row], object] = bool) -> Row:
        """Wait until the marked row is right, and return it."""
        await self._keys.expect(lambda view: (menu := read_menu(view)) and is_right(menu.marked))
        menu = read_menu(self._view())
        if menu is None or not self._is_same():
            raise ScreenChangedError
        return menu.marked

    async def press(self, keys: bytes, then: Callable[[Row], object]) -> Row:
        await self._keys.press(keys)
        return await self.marked(then)

    async def move_to(self, index: int) -> Row:
        row = await self.marked()
        while row.index != index:
            row = await self._step(row, 1 if row.index < index else -1)
        return row

    async def _step(self, row: Row, step: int) -> Row:
        return await self.press(DOWN if step > 0 else UP, lambda now: now.index == row.index + step)

    async def _tick(self, index: int, *, wanted: bool) -> None:
        if (await self.move_to(index)).is_ticked != wanted:
            await self.press(b" ", lambda row: row.is_ticked == wanted)

    async def write(self, words: str, prefix: str = "") -> None:
        """Paste words into the marked row's field. If a person has left words of their own there, stop."""
        before, ours = await self.marked(), letters(prefix + words)
        await self.press(
            bracketed_paste(words),
            lambda row: row.label != before.label and (letters(row.label) in ours or "[Pasted" in row.label),
        )
        await asyncio.sleep(timing.ENTER_GAP_S)
        await self.marked()

    async def fill_in(self, question: ShownQuestion, answer: Answer) -> None:
        """Set the answer to a model's question, so that only the key that confirms it is missing."""
        other = len(question.choices) - 1
        for index in range(other) if question.multiple else ():
            await self._tick(index, wanted=index in answer.choices)
        if other in answer.choices:
            await self.move_to(other)
            await self.write(answer.words)
        elif not question.multiple:
            await self.move_to(answer.choices[0])
