"""Turns a cell's style into the colours that are painted."""

from functools import lru_cache
from typing import NamedTuple

from PySide6.QtGui import QColor

from golutra_py.gui.appearance.theme import theme
from golutra_py.protocol.lines import Color, Style

# Programs pick colours for a background that they guess, so text closer to its background than this is moved away.
MINIMUM_CONTRAST = 4.5
MINIMUM_FAINT_CONTRAST = 3.0
FAINT_FADE = 0.4

_DARK_ANSI = (
    *("#2a2d35", "#f27983", "#6fcf97", "#e8c170", "#78a9ff", "#c79bf2", "#5ccfd6", "#c9cdd6"),
    *("#7d8494", "#ff9aa0", "#92e3b1", "#f7d994", "#9fc1ff", "#dbb8ff", "#8ae4e9", "#f6f7f9"),
)
_LIGHT_ANSI = (
    *("#262930", "#bd2f35", "#1c7a43", "#8a6200", "#2a5fc9", "#8b3fc0", "#0f7480", "#c9cbd1"),
    *("#666b76", "#d9434a", "#26944f", "#a87a00", "#3f78e6", "#a459d9", "#168d9b", "#ffffff"),
)
_CUBE_LEVELS = (0, 95, 135, 175, 215, 255)
_CUBE = tuple(f"#{r:02x}{g:02x}{b:02x}" for r in _CUBE_LEVELS for g in _CUBE_LEVELS for b in _CUBE_LEVELS)
_GREYS = tuple("#" + f"{8 + 10 * step:02x}" * 3 for step in range(24))


class Palette(NamedTuple):
    foreground: str
    background: str
    dark: bool

    def reversed(self) -> "Palette":
        return Palette(self.background, self.foreground, self.dark)

    def color(self, color: Color, default: str) -> QColor:
        if isinstance(color, int):
            return QColor(((_DARK_ANSI if self.dark else _LIGHT_ANSI) + _CUBE + _GREYS)[color % 256])
        return QColor(color or default)


class Inks(NamedTuple):
    text: QColor
    graphic: QColor  # for box and block characters, which are often meant to blend in
    underline: QColor
    background: QColor


def current_palette() -> Palette:
    colors = theme().colors
    return Palette(colors.text.name(), colors.sunken.name(), theme().is_dark)


@lru_cache(maxsize=4096)
def inks(style: Style, palette: Palette) -> Inks:
    ink, paper = palette.color(style.fg, palette.foreground), palette.color(style.bg, palette.background)
    if style.inverse:
        # Some programs draw their own cursor as an inverse cell, in the default colour on a background of theirs.
        ink, paper = paper, _readable(ink, paper, MINIMUM_CONTRAST) if style.fg is None else ink
    text = ink
    if contrast(ink, paper) < MINIMUM_FAINT_CONTRAST and min(ink.lightnessF(), paper.lightnessF()) > 0.6:
        # Meant for a dark background, where the lightest text is the most prominent.
        text = QColor.fromHslF(ink.hslHueF(), ink.hslSaturationF(), 1 - ink.lightnessF())
    if style.faint:
        ink, text = _mix(ink, paper, FAINT_FADE), _mix(text, paper, FAINT_FADE)
    text = _readable(text, paper, MINIMUM_FAINT_CONTRAST if style.faint else MINIMUM_CONTRAST)
    return Inks(text, ink, palette.color(style.underline_color, text.name()), paper)


def cursor_colors(under: Style, palette: Palette) -> tuple[QColor, QColor]:
    """For the cursor and for a character inside it: the default colours, whichever way round stands out."""
    paper = inks(under._replace(inverse=False), palette).background
    one, other = QColor(palette.foreground), QColor(palette.background)
    return (one, other) if contrast(one, paper) >= contrast(other, paper) else (other, one)


def contrast(one: QColor, other: QColor) -> float:
    """The WCAG ratio, from 1 to 21."""
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(color: QColor) -> float:
    red, green, blue = (
        value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4
        for value in (color.redF(), color.greenF(), color.blueF())
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _readable(ink: QColor, paper: QColor, minimum: float) -> QColor:
    if contrast(ink, paper) >= minimum:
        return ink
    extreme = max(QColor("#ffffff"), QColor("#000000"), key=lambda color: contrast(color, paper))
    steps = (_mix(ink, extreme, step / 12) for step in range(1, 12))
    return next((color for color in steps if contrast(color, paper) >= minimum), extreme)


def _mix(start: QColor, end: QColor, share: float) -> QColor:
    pairs = ((start.red(), end.red()), (start.green(), end.green()), (start.blue(), end.blue()))
    red, green, blue = (round(low + (high - low) * share) for low, high in pairs)
    return QColor(red, green, blue)
