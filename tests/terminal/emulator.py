"""A screen and parser with no process, for tests."""

from golutra_py.protocol.lines import Run
from golutra_py.terminal.commands import Commands
from golutra_py.terminal.parser import Parser
from golutra_py.terminal.screen import Screen

EVERYTHING = (0, 10**12)


class Emulator:
    def __init__(self, text="", *, rows=4, cols=10, scrollback=1000, shortcuts=True):
        self.screen = Screen(cols, rows, scrollback)
        self.replies = []
        self.markers = []
        self.parser = Parser(self.screen, Commands(self.screen, self.replies.append, self._on_osc), shortcuts=shortcuts)
        self.feed(text)

    def _on_osc(self, code, payload):
        screen = self.screen
        self.markers.append((code, payload, screen.top_line + screen.cursor.y, screen.cursor.x))

    def feed(self, data):
        self.parser.feed(data.encode() if isinstance(data, str) else data)
        return self

    @property
    def shown(self):
        """The rows, joined by |."""
        return "|".join(row.rstrip() for row in self.screen.display).rstrip("|")

    @property
    def cursor(self):
        return self.screen.cursor.x, self.screen.cursor.y

    @property
    def texts(self):
        return self.screen.read_text(*EVERYTHING)

    def state(self):
        screen = self.screen
        return (
            screen.read(*EVERYTHING),
            self.texts,
            (screen.first_line, screen.top_line, screen.epoch, screen.title, screen.bells),
            (self.cursor, screen.style, screen.mode, screen.margins),
            self.replies,
            self.markers,
        )

    def check(self):
        """What must hold after any input."""
        screen = self.screen
        lines = screen.read(*EVERYTHING)
        assert len(lines) == screen.top_line - screen.first_line + screen.lines
        assert 0 <= screen.cursor.x <= screen.columns
        assert 0 <= screen.cursor.y < screen.lines == len(screen.visible())
        assert self.texts == [(line.text if line.wrapped else line.text.rstrip(" "), line.wrapped) for line in lines]
        for line in lines:
            assert sum(run.cells for run in line.runs) <= screen.columns
            assert all(isinstance(run, Run) and run.text and run.cells > 0 for run in line.runs)
