"""Turns a live terminal into what the turn machine reads."""

from golutra_py.agents import timing
from golutra_py.agents.observations import ScreenReading, View
from golutra_py.agents.screen.extractor import Extraction, echo_rows, extract
from golutra_py.agents.screen.layout import SCROLLED_AWAY, Layout
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.records import Step
from golutra_py.terminal.screen import Screen

_FIRST_REACH = 200
_LAST_CHARS = 80


def view_of(screen: Screen) -> View:
    return View(screen.visible(), screen.cursor.y, screen.cursor.x, screen.cursor.hidden, screen.columns)


class Watcher:
    def __init__(self, screen: Screen, layout: Layout, now: float) -> None:
        self._screen = screen
        self._layout = layout
        self.output_at = now
        self.disturbed_at = float("-inf")
        self._reading: ScreenReading | None = None
        self._floor = (screen.epoch, 0)
        self._known_echo = (screen.epoch, 0)
        self._old_block: tuple[str, tuple[Step, ...]] | None = None
        self._extraction = Extraction()
        self._extracted_at = float("-inf")
        self._extraction_is_current = False

    def on_output(self, now: float) -> None:
        self._reading = None
        self._extraction_is_current = False
        if now - self.disturbed_at > timing.REDRAW_S:
            self.output_at = now

    def on_disturbed(self, now: float) -> None:
        self._reading = None
        self.disturbed_at = now

    def reading(self) -> ScreenReading:
        self._reading = self._reading or read_screen(view_of(self._screen), self._layout)
        return self._reading

    def begin_turn(self) -> None:
        """Rules out every echo so far: an earlier message may have had the same words."""
        if self._layout.full_screen:
            old = self._extract(None)
            self._old_block = (old.prompt, old.steps)
        else:
            last = self._last_echo_line()
            self._floor = (self._screen.epoch, self._screen.first_line if last is None else last + 1)
        self.forget_block()

    def adopt_turn(self) -> None:
        self._floor = (self._screen.epoch, self._screen.first_line)
        self._old_block = None
        self.forget_block()

    def forget_block(self) -> None:
        self._extraction, self._extraction_is_current = Extraction(), False

    def block(self, prompt: str | None, now: float) -> Extraction:
        reading = self.reading()
        due = reading.idle or now - self._extracted_at >= timing.STREAM_INTERVAL_S
        if not self._extraction_is_current and due:
            self._extraction = self._extract(prompt)
            if self._is_old(self._extraction):
                self._extraction = Extraction()
            elif self._extraction.echo_row is not None:
                self._old_block = None
            self._extracted_at, self._extraction_is_current = now, True
        return self._extraction

    def _is_old(self, block: Extraction) -> bool:
        """Without its echo, a block is known by its last words: its first move off the screen."""
        if self._old_block is None:
            return False
        _, old_steps = self._old_block
        if block.prompt == SCROLLED_AWAY and block.steps and old_steps:
            return old_steps[-1].text.endswith(block.steps[-1].text[-_LAST_CHARS:])
        return (block.prompt, block.steps) == self._old_block

    def _extract(self, prompt: str | None) -> Extraction:
        screen = self._screen
        if self._layout.full_screen and self.reading() == ScreenReading():
            return Extraction()  # a menu or a crash report, which nothing would tell from a long reply
        epoch, floor = self._floor
        start = screen.top_line if self._layout.full_screen else self._last_echo_line()
        if start is None or (epoch == screen.epoch and start < floor):
            return Extraction()
        rows = screen.read(start, self._end_line())
        return extract(rows, self._layout, screen.columns, prompt=prompt, idle=self.reading().idle)

    def _end_line(self) -> int:
        """Where the conversation ends: at the box or, failing that, at a dialog or the last row."""
        box = self.reading().box
        if box:
            return self._screen.top_line + box.top
        top = self._layout.dialog_top
        rows = [row for row, text in enumerate(self._screen.display) if top and top.match(text)]
        return self._screen.top_line + (rows[-1] if rows else self._screen.lines)

    def _last_echo_line(self) -> int | None:
        end, reach = self._end_line(), _FIRST_REACH
        if restate := self._layout.restate:
            epoch, known = self._known_echo
            for start in dict.fromkeys((known if epoch == self._screen.epoch else 0, 0)):
                start = max(start, self._screen.first_line)
                layout, lines = restate(self._screen.read(start, end))
                if echoes := echo_rows(lines, layout):
                    self._known_echo = (self._screen.epoch, start + echoes[-1])
                    return start + echoes[-1]
            return None
        while end > self._screen.first_line:
            start = max(self._screen.first_line, end - reach)
            rows = self._screen.read_text(start, end)
            for at in reversed(range(len(rows))):
                if self._layout.prompt.match(rows[at][0]) and not (at and rows[at - 1][1]):
                    return start + at
            end, reach = start, reach * 4
        return None
