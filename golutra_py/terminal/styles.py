"""SGR: how `CSI ... m` changes the style of the text that follows."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from golutra_py.protocol.lines import Color, Style

PLAIN = Style()

_CHANGES: dict[int, dict[str, Any]] = {
    0: {field: value for field, value in PLAIN._asdict().items() if field != "link"},
    1: {"bold": True},
    2: {"faint": True},
    3: {"italic": True},
    4: {"underline": 1},
    5: {"blink": True},
    6: {"blink": True},
    7: {"inverse": True},
    8: {"hidden": True},
    9: {"strike": True},
    21: {"underline": 2},
    22: {"bold": False, "faint": False},
    23: {"italic": False},
    24: {"underline": 0},
    25: {"blink": False},
    27: {"inverse": False},
    28: {"hidden": False},
    29: {"strike": False},
    39: {"fg": None},
    49: {"bg": None},
    53: {"overline": True},
    55: {"overline": False},
    59: {"underline_color": None},
    **{30 + index: {"fg": index} for index in range(8)},
    **{40 + index: {"bg": index} for index in range(8)},
    **{90 + index: {"fg": 8 + index} for index in range(8)},
    **{100 + index: {"bg": 8 + index} for index in range(8)},
}
_COLOR_FIELDS = {38: "fg", 48: "bg", 58: "underline_color"}
_RGB, _INDEXED = 2, 5


@lru_cache(maxsize=4096)
def apply_sgr(style: Style, parameters: str) -> Style:
    """Return the style after an SGR sequence. `parameters` holds only digits, colons and semicolons."""
    changed = Style._make(map(_changes(parameters).get, Style._fields, style))
    return PLAIN if changed == PLAIN else changed


@lru_cache(maxsize=4096)
def _changes(parameters: str) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    groups = iter(parameters.split(";"))
    for group in groups:
        code, *details = (int(number or 0) for number in group.split(":"))
        if code in _COLOR_FIELDS:
            if details[:1] == [_RGB] and len(details) > 4:
                del details[1]  # the colour space of 38:2::r:g:b
            color = _color(iter(details) if details else (int(g.partition(":")[0] or 0) for g in groups))
            if color is not None:
                changes[_COLOR_FIELDS[code]] = color
        elif code == 4 and details:
            changes["underline"] = details[0] if details[0] <= 5 else 1
        else:
            changes.update(_CHANGES.get(code, ()))
    return changes


def _color(numbers: Iterator[int]) -> Color:
    kind = next(numbers, None)
    if kind == _INDEXED:
        index = next(numbers, 0)
        return index if index < 256 else None
    if kind == _RGB:
        channels = list(islice(numbers, 3))
        if len(channels) == 3 and max(channels) < 256:
            return "#" + bytes(channels).hex()
    return None


@lru_cache(maxsize=256)
def background(color: Color) -> Style:
    """The style of cells that are erased while this background is set."""
    return PLAIN if color is None else Style(bg=color)
