"""Reads the frame that Gemini CLI draws in place of its input box when it needs a person."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

from golutra_py.agents.observations import View
from golutra_py.agents.screen.reader import last_list

_ROWS_UNDER_FRAME = 2
_EDGES = re.compile(r"^ ?│ ?|\s*│[\s█▄▀]*$")
_CHOICE = re.compile(r"(?P<mark>[● ]) (?P<number>\d)\. +(?:\[(?P<tick>[ x])\] )?(?P<label>.*)")


@dataclass(frozen=True)
class Choice:
    number: int
    label: str
    is_ticked: bool


@dataclass(frozen=True)
class Frame:
    """The frame at the foot of the screen."""

    rows: tuple[str, ...]  # without its edges
    is_whole: bool  # its top is on the screen

    @classmethod
    def on(cls, view: View) -> Self | None:
        texts = "\n".join(line.text.rstrip(" █") for line in view.lines).rstrip("\n").split("\n")
        last = range(max(0, len(texts) - 1 - _ROWS_UNDER_FRAME), len(texts))
        foot = next((at for at in reversed(last) if texts[at].startswith(("╰", " ╰"))), None)
        if foot is None:
            return None
        inner = list(takewhile(lambda text: text.startswith(("│", " │")), reversed(texts[:foot])))
        return cls(tuple(_EDGES.sub("", text) for text in reversed(inner)), is_whole=len(inner) < foot)

    @property
    def footer(self) -> str:
        """The last paragraph, which in a question names its keys."""
        return " ".join("\n".join(self.rows).rstrip().rpartition("\n\n")[2].split())

    @property
    def _list(self) -> list[tuple[int, re.Match[str]]]:
        return last_list(self.rows, _CHOICE)

    @property
    def choices(self) -> list[Choice]:
        return [Choice(int(match["number"]), match["label"].strip(), match["tick"] == "x") for _, match in self._list]

    @property
    def above_choices(self) -> tuple[str, ...]:
        return self.rows[: self._list[0][0]] if self._list else self.rows

    @property
    def selected(self) -> int | None:
        """The number of the row that Enter would choose."""
        return next((int(match["number"]) for _, match in self._list if match["mark"] == "●"), None)
