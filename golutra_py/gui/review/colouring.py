"""Syntax colours for the lines of a file, worked out only as far as they are asked for."""

from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, get_all_lexers

from golutra_py.gui.transcript.highlight import color_of, lexer_named

LONGEST_COLOURED = 1000  # characters; some lexers take seconds over a minified line

Runs = tuple[tuple[int, str], ...]  # the length and the colour's name of each piece of a line


class Colouring:
    """Lexes some lines from the first one on. `reached` says how many are done."""

    def __init__(self, lines: list[str], path: str) -> None:
        self._done: list[Runs] = []
        lexer = lexer_for(path)
        self._rest = _lex(lines, lexer) if lexer else iter(())

    @property
    def reached(self) -> int:
        return len(self._done)

    def line(self, index: int) -> Runs:
        while len(self._done) <= index:
            self._done.append(next(self._rest, ()))
        return self._done[index]


def lexer_for(path: str) -> Lexer | None:
    name = PurePosixPath(path)
    return _lexer_for_pattern(name.name) or _lexer_for_pattern(f"*{name.suffix.lower()}")


@cache
def _languages() -> dict[str, list[str]]:
    """Return the languages of each file pattern. Pygments' own look-up would search every package for plug-ins."""
    languages: dict[str, list[str]] = {}
    for _, aliases, patterns, _ in get_all_lexers(plugins=False):
        for pattern in patterns if aliases else ():
            languages.setdefault(pattern, []).append(aliases[0])
    return languages


def _lexer_for_pattern(pattern: str) -> Lexer | None:
    names = _languages().get(pattern)
    return lexer_named(max(names, key=lambda name: find_lexer_class_by_name(name).priority)) if names else None


def _lex(lines: list[str], lexer: Lexer) -> Iterator[Runs]:
    source = "".join(f"{line.removesuffix(chr(13)) if len(line) <= LONGEST_COLOURED else ''}\n" for line in lines)
    runs: list[tuple[int, str]] = []
    for _, kind, value in lexer.get_tokens_unprocessed(source):
        color = color_of(kind)
        for number, piece in enumerate(value.split("\n")):
            if number:
                yield tuple(runs)
                runs = []
            if piece:
                runs.append((len(piece) + (runs.pop()[0] if runs and runs[-1][1] == color else 0), color))
