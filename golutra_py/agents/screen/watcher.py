"""Turns a live terminal into what the turn machine reads."""

from dataclasses import replace

from golutra_py.agents import timing
from golutra_py.agents.observations import ScreenReading, View
from golutra_py.agents.screen.extractor import Extraction, extract, is_echo
from golutra_py.agents.screen.last_block import LastBlock
from golutra_py.agents.screen.layout import SCROLLED_AWAY, Layout
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.models import Step
from golutra_py.terminal.screen import Screen

_ROWS_PER_S = 2000  # a single item is read whole each time, so a very long one is read less often
_LAST_CHARS = 80


def view_of(screen: Screen) -> View:
    return View(screen.visible(), screen.cursor.y, screen.cursor.x, screen.cursor.hidden, screen.columns)


class Watcher:
    """One launch's screen, with what was last read from it."""

    def __init__(self, screen: Screen, layout: Layout, now: float) -> None:
        self._screen = screen
        self._layout = layout
        self.output_at = now
        self.disturbed_at = float("-inf")
        self._reading: ScreenReading | None = None
        self._floor = (screen.epoch, 0)
        self._last_block = LastBlock(screen, layout)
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
        self._last_block.forget()

    def reading(self) -> ScreenReading:
        self._reading = self._reading or read_screen(view_of(self._screen), self._layout)
        return self._reading

    def rows_above_box(self, start: int) -> list[str]:
        """Return the rows from that line to the input box or, without one, to the end of the screen."""
        screen, box = self._screen, self.reading().box
        end = screen.top_line + (box.top if box else screen.lines)
        return [text.rstrip() for text, _ in screen.read_text(min(max(start, screen.first_line), end), end)]

    def begin_turn(self) -> None:
        """Rule out every echo so far: an earlier message may have had the same words."""
        if self._layout.full_screen:
            old = self._extract(None)
            self._old_block = (old.prompt, old.steps)
        else:
            last = self._last_block.read(self._end_line(), idle=True).echo_row
            self._floor = (self._screen.epoch, self._screen.first_line if last is None else last + 1)
        self.forget_block()

    def adopt_turn(self) -> None:
        self._floor = (self._screen.epoch, self._screen.first_line)
        self._old_block = None
        self.forget_block()

    def forget_block(self) -> None:
        self._extraction, self._extraction_is_current = Extraction(), False

    def block(self, prompt: str | None, now: float, *, working: bool = False) -> Extraction:
        """Return the block under the echo of `prompt`. While the CLI is busy or `working`, it may lag a little."""
        interval = max(timing.STREAM_INTERVAL_S, self._last_block.rows_read / _ROWS_PER_S)
        due = (self.reading().idle and not working) or now - self._extracted_at >= interval
        if not self._extraction_is_current and due:
            self._extraction = _with_same_steps(self._extract(prompt), self._extraction.steps)
            if self._is_old(self._extraction):
                self._extraction = Extraction()
            elif self._extraction.echo_row is not None:
                self._old_block = None
            self._extracted_at, self._extraction_is_current = now, True
        return self._extraction

    def _is_old(self, block: Extraction) -> bool:
        """Say whether it is the last turn's block. One whose start has left the screen is known by its last words."""
        if self._old_block is None:
            return False
        _, old_steps = self._old_block
        if block.prompt == SCROLLED_AWAY and block.steps and old_steps:
            return old_steps[-1].text.endswith(block.steps[-1].text[-_LAST_CHARS:])
        return (block.prompt, block.steps) == self._old_block

    def _extract(self, prompt: str | None) -> Extraction:
        screen = self._screen
        if self._layout.full_screen:
            if self.reading() == ScreenReading():
                return Extraction()  # a menu or a crash report, which nothing would tell from a long reply
            rows = screen.read(screen.top_line, self._end_line())
            return extract(rows, self._layout, screen.columns, prompt=prompt, idle=self.reading().idle)
        epoch, floor = self._floor
        block = self._last_block.read(self._end_line(), idle=self.reading().idle)
        if block.echo_row is None or (epoch == screen.epoch and block.echo_row < floor):
            return Extraction()
        return block if prompt is None or is_echo(block.prompt, prompt) else Extraction()

    def _end_line(self) -> int:
        """Return where the conversation ends: at the box or, failing that, at a dialog or the last row."""
        box = self.reading().box
        if box:
            return self._screen.top_line + box.top
        top = self._layout.dialog_top
        rows = [row for row, text in enumerate(self._screen.display) if top and top.match(text)]
        return self._screen.top_line + (rows[-1] if rows else self._screen.lines)


def _with_same_steps(block: Extraction, earlier: tuple[Step, ...]) -> Extraction:
    """Return the block with the earlier objects for steps that did not change, which makes comparing them cheap."""
    same = [old if old is new or old == new else new for old, new in zip(earlier, block.steps, strict=False)]
    return replace(block, steps=(*same, *block.steps[len(same) :]))
