"""Box, block, Braille and Powerline characters as shapes that fill their cell exactly, so that neighbours join.

A font's glyphs leave gaps at most sizes. The geometry is read from each character's Unicode name.
"""

import re
import unicodedata
from functools import lru_cache

from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QPainterPath, QPainterPathStroker, QRegion

SHADES = {"░": 0.25, "▒": 0.5, "▓": 0.75}

_SIDES = {"VERTICAL": ("UP", "DOWN"), "HORIZONTAL": ("LEFT", "RIGHT")}
_STROKES = {"LIGHT": 1, "SINGLE": 1, "HEAVY": 2, "DOUBLE": 3}  # width in light strokes, a double line's gap included
_DOUBLE = _STROKES["DOUBLE"]
_COUNTS = {"ONE": 1, "THREE": 3, "FIVE": 5, "SEVEN": 7, "DOUBLE": 2, "TRIPLE": 3, "QUADRUPLE": 4}
_FRACTIONS = {"HALF": 2, "QUARTER": 4, "EIGHTH": 8}
_BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


def is_drawn(character: str) -> bool:
    return len(character) == 1 and (
        "\u2500" <= character <= "\u259f" or "\u2800" <= character <= "\u28ff" or "\ue0b0" <= character <= "\ue0b3"
    )


@lru_cache(maxsize=1024)
def shape(character: str, width: int, height: int, stroke: int) -> QPainterPath:
    """Return the shape of a character that we draw ourselves.

    In device pixels. Straight edges lie on pixel borders, so they stay sharp when filled with antialiasing.
    """
    cell, name = _Cell(width, height, stroke), unicodedata.name(character, "")
    if character >= "\ue0b0":
        return cell.powerline(ord(character) - 0xE0B0)
    if character >= "\u2800":
        return cell.braille(ord(character) - 0x2800)
    if " ARC " in name:
        return cell.arc(name)
    if "DIAGONAL" in name:
        return cell.diagonals(character)
    path = QPainterPath()
    path.addRegion(cell.block(name) if character >= "\u2580" else cell.box(name))
    return path


def _arms(name: str) -> dict[str, int]:
    """Read a box character's Unicode name.

    `DOWN LIGHT AND RIGHT HEAVY` and `LIGHT DOWN AND RIGHT` as a width for each side.
    """
    arms, strokes = {}, 1
    for words in map(str.split, name.split(" AND ")):
        strokes = next((_STROKES[word] for word in words if word in _STROKES), strokes)
        for word in words:
            for side in _SIDES.get(word, (word,)):
                if side in ("UP", "DOWN", "LEFT", "RIGHT"):
                    arms[side] = strokes
    return arms


class _Cell:
    def __init__(self, width: int, height: int, stroke: int) -> None:
        self.width, self.height, self.stroke = width, height, stroke

    def box(self, name: str) -> QRegion:
        arms = _arms(name)
        solid, gaps, over_gaps = QRegion(), QRegion(), QRegion()
        for along, across in (_SIDES.values(), reversed(_SIDES.values())):
            crossing = [arms[side] for side in across if side in arms]
            for side in arms.keys() & along:
                arm = self._arm(side, arms[side], max(crossing, default=arms[side]))
                solid += arm
                if arms[side] == _DOUBLE:
                    gaps += self._arm(side, 1, 1)
                elif len(crossing) < 2 or arms.keys() >= set(along):  # else it ends at the nearer of two lines
                    over_gaps += arm
        if dashes := re.search(r"(\w+) DASH", name):
            return solid - self._dash_gaps(_COUNTS[dashes[1]], vertical="UP" in arms)
        return solid - gaps + over_gaps

    def block(self, name: str) -> QRegion:
        if name.startswith("QUADRANT"):
            region = QRegion()
            for vertical, horizontal in re.findall(r"(UPPER|LOWER) (LEFT|RIGHT)", name):
                region += self._part(vertical, 0.5) & self._part(horizontal, 0.5)
            return region
        if part := re.fullmatch(r"(\w+) (?:(\w+) )?(HALF|QUARTER|EIGHTH)S? BLOCK", name):
            return self._part(part[1], _COUNTS[part[2] or "ONE"] / _FRACTIONS[part[3]])
        return QRegion(0, 0, self.width, self.height)

    def arc(self, name: str) -> QPainterPath:
        x, y = (self._band(size, 1)[0] + self.stroke / 2 for size in (self.width, self.height))
        end_x, start_y = (self.width if "RIGHT" in name else 0), (self.height if "DOWN" in name else 0)
        radius = abs(end_x - x)
        path = QPainterPath(QPointF(x, start_y))
        path.lineTo(x, y + (radius if start_y else -radius))
        path.quadTo(x, y, x + (end_x - x) * 0.9, y)
        path.lineTo(end_x, y)
        return self._outline(path)

    def diagonals(self, character: str) -> QPainterPath:
        path = QPainterPath()
        for start_x in {"╱": (self.width,), "╲": (0,), "╳": (0, self.width)}[character]:
            path.moveTo(start_x, 0)
            path.lineTo(self.width - start_x, self.height)
        return self._outline(path)

    def braille(self, bits: int) -> QPainterPath:
        path, radius = QPainterPath(), self.width / 7
        for bit, (column, row) in enumerate(_BRAILLE_DOTS):
            if bits >> bit & 1:
                path.addEllipse(QPointF((column + 0.5) * self.width / 2, (row + 0.5) * self.height / 4), radius, radius)
        return path

    def powerline(self, index: int) -> QPainterPath:
        base = self.width if index >= 2 else 0
        path = QPainterPath(QPointF(base, 0))
        path.lineTo(self.width - base, self.height / 2)
        path.lineTo(base, self.height)
        return self._outline(path) if index % 2 else path

    def _band(self, size: int, strokes: int) -> tuple[int, int]:
        start = (size - self.stroke) // 2 - (strokes - 1) * self.stroke // 2
        return start, start + strokes * self.stroke

    def _arm(self, side: str, strokes: int, crossing: int) -> QRegion:
        """From the edge of the cell to the far side of the line that it meets."""
        vertical = side in _SIDES["VERTICAL"]
        length, breadth = (self.height, self.width) if vertical else (self.width, self.height)
        (low, high), (near, far) = self._band(breadth, strokes), self._band(length, crossing)
        start, end = (0, far) if side in ("UP", "LEFT") else (near, length)
        if vertical:
            return QRegion(low, start, high - low, end - start)
        return QRegion(start, low, end - start, high - low)

    def _dash_gaps(self, count: int, *, vertical: bool) -> QRegion:
        gaps, length = QRegion(), self.height if vertical else self.width
        gap = max(1, length // (count * 3))
        for dash in range(1, count + 1):
            start = round(length * dash / count) - gap
            gaps += QRect(0, start, self.width, gap) if vertical else QRect(start, 0, gap, self.height)
        return gaps

    def _part(self, side: str, share: float) -> QRegion:
        # Opposite sides round the same border, so that two halves make a whole.
        border = share if side in ("UPPER", "LEFT") else 1 - share
        x, y = (min(max(round(size * border), 1), size - 1) for size in (self.width, self.height))
        return {
            "UPPER": QRegion(0, 0, self.width, y),
            "LOWER": QRegion(0, y, self.width, self.height - y),
            "LEFT": QRegion(0, 0, x, self.height),
            "RIGHT": QRegion(x, 0, self.width - x, self.height),
        }[side]

    def _outline(self, path: QPainterPath) -> QPainterPath:
        stroker = QPainterPathStroker()
        stroker.setWidth(self.stroke)
        stroker.setCapStyle(Qt.PenCapStyle.FlatCap)
        return stroker.createStroke(path)
