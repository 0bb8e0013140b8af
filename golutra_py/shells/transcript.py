"""A shell's output as numbered lines of plain text, and the commands that it came from."""

from dataclasses import dataclass, field

from golutra_py.protocol.tools import MAX_RESULT_CHARS

MAX_CHARS = 2 * 1024 * 1024
_NOTE_CHARS = 120


class OutputLines:
    """The lines numbered from `first` up to `end`. A line keeps its number when older ones are dropped."""

    def __init__(self, max_lines: int) -> None:
        self.end = 0
        self._max_lines = max_lines
        self._lines: list[str] = []
        self._chars = 0

    @property
    def first(self) -> int:
        return self.end - len(self._lines)

    def extend(self, lines: list[str]) -> None:
        self._lines += lines
        self.end += len(lines)
        self._chars += sum(map(len, lines))
        if (excess := len(self._lines) - self._max_lines) > 0:
            self._chars -= sum(map(len, self._lines[:excess]))
            del self._lines[:excess]
        excess = 0
        while self._chars > MAX_CHARS:
            self._chars -= len(self._lines[excess])
            excess += 1
        del self._lines[:excess]

    def read(self, start: int, end: int) -> list[str]:
        return self._lines[max(start - self.first, 0) : max(end - self.first, 0)]


@dataclass(eq=False)
class Command:
    text: str
    agent: str | None  # None for a person
    typed: bool = False  # at the prompt, key by key
    began: bool = False
    done: bool = False
    exit_code: int | None = None
    first_line: int = 0
    end_line: int = 0  # once it is done
    head: list[str] = field(default_factory=list)  # outlives the transcript's copy
    _head_chars: int = 0

    def start_at(self, line: int) -> None:
        self.first_line, self.head, self._head_chars = line, [], 0

    def remember(self, lines: list[str]) -> None:
        for line in lines:
            if self._head_chars > MAX_RESULT_CHARS:
                return
            self.head.append(line)
            self._head_chars += len(line) + 1


@dataclass(frozen=True)
class Excerpt:
    text: str
    truncated: bool
    first_line: int
    next_line: int


def shorten(head: list[str], tail: list[str], start: int, end: int, limit: int) -> tuple[str, bool]:
    """Lines `start` up to `end` within `limit` characters, and whether some were left out.

    `head` and `tail` are what is known from each end. They may overlap.
    """
    missing = end - start - len(tail)
    if missing <= len(head):
        head = tail = head[:missing] + tail
        if len(whole := "\n".join(tail)) <= limit:
            return whole, False
    # A line is cut only if it does not fit by itself.
    opening = "\n".join([*head, ""])[: limit // 4]
    closing = "\n".join(["", *tail])[-(limit - limit // 4 - _NOTE_CHARS) :]
    first, last = start + opening.count("\n"), end - closing.count("\n") - 1
    note = f"[... lines {first} to {last} are left out ...]"
    return "\n".join([opening.rsplit("\n", 1)[0], note, closing.split("\n", 1)[-1]]), True
