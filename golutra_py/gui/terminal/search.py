"""Finds a pattern in a terminal's text, within a time limit."""

import math
import time
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import regex

from golutra_py.client.terminal_link import Text

MAX_MATCHES = 5000
TIME_LIMIT_S = 2.0
# Compiling unrolls counted repeats, which the time limit does not cover.
MAX_REPEATS = 20_000


class Piece(NamedTuple):
    """The part of a match on one row, as offsets into that row's text."""

    line: int
    start: int
    end: int


Match = tuple[Piece, ...]


def compile_pattern(query: str, *, is_regex: bool, match_case: bool) -> regex.Pattern[str]:
    """Compile what the user searches for.

    Raises `regex.error` for a pattern that is wrong and `OverflowError` for one that is too large.
    """
    if is_regex:
        counts = regex.findall(r"(\)?)\{(\d+)", query)
        of_groups = math.prod(max(1, int(count)) for group, count in counts if group)
        if of_groups * max([1, *(int(count) for group, count in counts if not group)]) > MAX_REPEATS:
            raise OverflowError
    return regex.compile(query if is_regex else regex.escape(query), 0 if match_case else regex.IGNORECASE)


def find_matches(pattern: regex.Pattern[str], text: Text, time_limit_s: float = TIME_LIMIT_S) -> list[Match]:
    """The newest `MAX_MATCHES`, oldest first. Raises `TimeoutError`. Other threads run while it matches."""
    deadline = time.monotonic() + time_limit_s
    matches: list[Match] = []
    for first, rows in reversed(list(_paragraphs(text))):
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        starts = [0, *accumulate(map(len, rows))]
        spans = [each.span() for each in pattern.finditer("".join(rows), timeout=left, concurrent=True) if each[0]]
        for start, end in reversed(spans):
            touched = range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
            matches.append(
                tuple(
                    Piece(first + row, max(start - starts[row], 0), min(end - starts[row], len(rows[row])))
                    for row in touched
                )
            )
            if len(matches) == MAX_MATCHES:
                return matches[::-1]
    return matches[::-1]


def _paragraphs(text: Text) -> Iterator[tuple[int, list[str]]]:
    """Each line as the program wrote it: the number of its first row, and its rows."""
    rows: list[str] = []
    for number, (row, wrapped) in enumerate(text.rows, text.start):
        rows.append(row)
        if not wrapped or number == text.start + len(text.rows) - 1:
            yield number - len(rows) + 1, rows
            rows = []
