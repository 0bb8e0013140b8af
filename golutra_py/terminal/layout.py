"""Works out how lines of text fill rows, without drawing them.

A line's "cells" are a string with one character for each cell: `RIGHT_HALF` follows a wide character, and a
character that joins the one before it is left out.
"""

import re
from functools import lru_cache

from golutra_py.terminal.widths import JOINER, MAX_CLUSTER, NARROW, WIDE, joins, may_join, widens, width

TAB_WIDTH = 8
RIGHT_HALF = "\0"
COMMON_TEXT = rf"[\t{NARROW}{WIDE}]*+"

_UNCOMMON = rf"[^\0- \x7f-\x9f{NARROW}{WIDE}]"
_UNCOMMON_RUN = re.compile(f"{_UNCOMMON}{_UNCOMMON}*")  # several times quicker to search for than with +
# A run of the common wide characters, which sets the group, or else a run of uncommon ones.
_NOT_NARROW = re.compile(rf"[^\0- {NARROW}](?:(?<=[{WIDE}])([{WIDE}]*)|{_UNCOMMON}*)")
_BREAKS = "\t\r\nmK"  # how a tab, a line end, a colour and an erase end


def has_joining(text: str) -> bool:
    return not text.isascii() and any(map(may_join, "".join(_UNCOMMON_RUN.findall(text))))


def measurable_end(pattern: re.Pattern[str], text: str, position: int) -> int:
    """How far the text can be laid out here. `pattern` takes `COMMON_TEXT` and the controls that the caller knows."""
    while True:
        match = pattern.match(text, position)
        assert match
        run = _UNCOMMON_RUN.match(text, match.end())
        if not run or not _is_measurable(run):
            return match.end()
        position = run.end()


def _is_measurable(run: re.Match[str]) -> bool:
    """Say whether the run's cells can be counted without drawing it.

    Only drawing can tell what joins across a control, and what is dropped from a cell that is full.
    """
    chars = run[0]
    reaches_back = may_join(chars[0]) and (run.start() == 0 or run.string[run.start() - 1] in _BREAKS)
    may_overflow = len(chars) >= MAX_CLUSTER and any(map(may_join, chars))
    return not (reaches_back or may_overflow or chars.endswith(JOINER))


def to_cells(lines: list[str], columns: int) -> list[str]:
    """A line that fits in a row even if all its characters are wide is left as it is."""
    fits = columns // 2
    return [
        line if (line.isascii() or len(line) <= fits) and "\t" not in line else _expand_tabs(widen(line), columns)
        for line in lines
    ]


def count_rows(cells: list[str], columns: int) -> int:
    further_rows = [
        len(_break(line, columns)) - 1 if RIGHT_HALF in line else (len(line) - 1) // columns
        for line in cells
        if len(line) > columns
    ]
    return len(cells) + sum(further_rows)


def text_rows(cells: list[str], columns: int) -> list[tuple[str, bool]]:
    """The text of each row, and whether it is wrapped."""
    rows = []
    for line in cells:
        *wrapped, last = _break(line, columns)
        rows += [(text.replace(RIGHT_HALF, ""), True) for text in wrapped]
        rows.append((last.replace(RIGHT_HALF, "").rstrip(" "), False))
    return rows


def widen(text: str) -> str:
    """The cells of a text, but for its tabs."""
    return text if text.isascii() else _NOT_NARROW.sub(_cells_of, text)


def _cells_of(run: re.Match[str]) -> str:
    if run[1] is not None:
        return RIGHT_HALF.join(run[0]) + RIGHT_HALF
    return _cells_after(run.string[run.start() - 1 : run.start()], run[0])


def _cells_after(cluster: str, chars: str) -> str:
    """The cells that `chars` add to those of the character before them, if there is one."""
    cells, is_wide = "", bool(cluster) and width(cluster) == 2
    for char in chars:
        if cluster and joins(cluster, char):
            if not is_wide and widens(cluster, char):
                cells, is_wide = cells + RIGHT_HALF, True
            cluster += char
        else:
            cluster, is_wide = char, width(char) == 2
            cells += char + RIGHT_HALF * is_wide
    return cells


def _expand_tabs(line: str, columns: int) -> str:
    if "\t" not in line:
        return line
    expanded = line.expandtabs(TAB_WIDTH)
    if len(expanded) - len(line.rpartition("\t")[2]) < columns:
        return expanded
    # A tab stops at the last column, and the stops start over on each row.
    *before_tabs, rest = line.split("\t")
    rows = [""]
    for text in before_tabs:
        rows[-1:] = _break(rows[-1] + text, columns)
        rows[-1] = rows[-1].ljust(min((len(rows[-1]) // TAB_WIDTH + 1) * TAB_WIDTH, columns - 1))
    return "".join(rows) + rest


def _break(cells: str, columns: int) -> list[str]:
    """The rows of one line. A wide character that does not fit moves to the next row whole."""
    return [cells] if len(cells) <= columns else _row_pattern(columns).findall(cells)


@lru_cache(maxsize=64)
def _row_pattern(columns: int) -> re.Pattern[str]:
    return re.compile(rf".{{1,{columns}}}(?!{RIGHT_HALF})", re.S)
