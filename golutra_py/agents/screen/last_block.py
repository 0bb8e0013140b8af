"""Follows the last block of a conversation that scrolls into scrollback, reading each row there only once."""

from dataclasses import dataclass, replace

from golutra_py.agents.observations import Ended
from golutra_py.agents.screen.extractor import Extraction, Verdict, echo_rows, extract
from golutra_py.agents.screen.layout import Layout
from golutra_py.protocol.lines import Line
from golutra_py.protocol.models import Step
from golutra_py.terminal.screen import Screen

_FIRST_REACH = 200


@dataclass(frozen=True)
class _Bookmark:
    """The part of a block that lies in scrollback, where nothing changes, and the line at which to read on."""

    epoch: int
    line: int
    echo_line: int
    echo: Line  # its first row, which the extractor needs above the rest
    prompt: str
    steps: tuple[Step, ...]
    ending: Ended | None


class LastBlock:
    def __init__(self, screen: Screen, layout: Layout) -> None:
        self._screen = screen
        self._layout = layout
        self._bookmark: _Bookmark | None = None
        self._known_echo = (screen.epoch, 0)  # an epoch and the line of the last echo that was found
        self._no_echo_above = (screen.epoch, 0)
        self.rows_read = 0  # by the last call of `read`

    def forget(self) -> None:
        """Drop what was read: a taller terminal takes rows back from scrollback, and they may change again."""
        self._bookmark, self._no_echo_above = None, (self._screen.epoch, 0)

    def read(self, end: int, *, idle: bool) -> Extraction:
        """Return the block under the last echo above the line `end`. Its `echo_row` is a line of the screen."""
        screen, mark = self._screen, self._bookmark
        if mark and mark.epoch == screen.epoch and screen.first_line <= mark.line < screen.top_line:
            return self._read_from(mark.line, end, idle, mark)
        self._bookmark, self.rows_read = None, 0
        start = self._last_echo_line(end)
        return Extraction() if start is None else self._read_from(start, end, idle, None)

    def _read_from(self, start: int, end: int, idle: bool, mark: _Bookmark | None) -> Extraction:
        screen = self._screen
        rows = screen.read(start, end)
        self.rows_read = len(rows)
        if mark:
            rows, start = [mark.echo, *rows], start - 1
        found = extract(rows, self._layout, screen.columns, prompt=None, idle=idle, fixed_rows=screen.top_line - start)
        if found.echo_row is None:
            return found
        echo_line, earlier = start + found.echo_row, None
        if mark and found.echo_row == 0:
            echo_line, earlier = mark.echo_line, mark
        prompt, steps, ending = (earlier.prompt, earlier.steps, earlier.ending) if earlier else (found.prompt, (), None)
        if fixed := found.fixed:
            self._bookmark = _Bookmark(
                epoch=screen.epoch,
                line=start + fixed.rows,
                echo_line=echo_line,
                echo=rows[found.echo_row]._replace(wrapped=False),
                prompt=prompt,
                steps=steps + found.steps[: fixed.steps],
                ending=fixed.ending or ending,
            )
        block = Extraction(found.verdict, echo_line, prompt, steps + found.steps, found.ending or ending)
        if block.verdict is Verdict.DROP and any(step.kind == "remark" for step in steps):
            return replace(block, verdict=Verdict.ALLOW)
        return block

    def _last_echo_line(self, end: int) -> int | None:
        screen = self._screen
        lowest = screen.first_line
        for epoch, line in (self._known_echo, self._no_echo_above):
            found = self._search(max(line, lowest) if epoch == screen.epoch else lowest, end)
            if found is not None:
                self._known_echo = (screen.epoch, found)
                return found
        self._known_echo = self._no_echo_above = (screen.epoch, screen.top_line - 1)
        return None

    def _search(self, first: int, end: int) -> int | None:
        if restate := self._layout.restate:
            layout, lines = restate(self._screen.read(first, end))
            return next((first + row for row in reversed(echo_rows(lines, layout))), None)
        reach = _FIRST_REACH
        while end > first:
            start = max(first, end - reach)
            rows = self._screen.read_text(start, end)
            for at in reversed(range(len(rows))):
                if self._layout.prompt.match(rows[at][0]) and not (at and rows[at - 1][1]):
                    return start + at
            end, reach = start, reach * 4
        return None
