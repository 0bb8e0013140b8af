import pytest
from PySide6.QtGui import QColor

from golutra_py.gui.appearance.theme import load_colors, theme
from golutra_py.gui.terminal import shapes
from golutra_py.gui.terminal.palette import Palette, contrast, cursor_colors, inks
from golutra_py.gui.terminal.row_painter import RowPainter
from golutra_py.protocol.lines import Line, Run, Style

BLACK_AND_WHITE = Palette("#ffffff", "#000000", dark=True)
PLAIN = Style()


def lit(cell, text, style=PLAIN):
    image = cell.paint(Line((Run(text, len(text), style),)), BLACK_AND_WHITE)
    return {(x, y) for x in range(image.width()) for y in range(image.height()) if image.pixel(x, y) & 0xFFFFFF}


@pytest.fixture(params=[13, 16, 26])
def cell(request):
    return RowPainter(theme().mono_family, request.param)


@pytest.mark.parametrize("style", [PLAIN, Style(bold=True), Style(italic=True)])
def test_text_does_not_drift_off_the_grid(cell, style):
    near, far = lit(cell, " H", style), lit(cell, " " * 61 + "H", style)
    assert near
    assert {(x + 60 * cell.width, y) for x, y in near} == far


def test_a_proportional_font_is_held_to_the_grid():
    cell = RowPainter(theme().ui_family, 13)
    assert max(x for x, _ in lit(cell, "i" * 30)) // cell.width == 29


def test_lines_and_blocks_join(cell):
    whole = {(x, y) for x in range(cell.width) for y in range(cell.height)}
    assert lit(cell, "█") == whole
    for one, other in ("▀▄", "▌▐", "▚▞"):
        assert lit(cell, one) ^ lit(cell, other) == whole
    assert lit(cell, "┼") == lit(cell, "─") | lit(cell, "│") == lit(cell, "┌") | lit(cell, "┘")
    assert {x for x, _ in lit(cell, "───")} == set(range(3 * cell.width))
    for corner, upright in ("╭│", "╔║", "┏┃"):
        corner_foot, upright_foot = (
            {x for x, y in lit(cell, each) if y == cell.height - 1} for each in (corner, upright)
        )
        assert corner_foot == upright_foot


def test_every_drawn_character_has_a_shape():
    for code in (*range(0x2500, 0x25A0), *range(0x2801, 0x2900), *range(0xE0B0, 0xE0B4)):
        assert not shapes.shape(chr(code), 8, 17, 1).isEmpty()


def test_every_attribute_looks_different(cell):
    styles = [Style(**{name: True}) for name in ("bold", "faint", "italic", "inverse", "hidden", "strike", "overline")]
    styles += [Style(underline=kind) for kind in range(6)] + [Style(underline=1, underline_color=1), Style(bg=4)]
    images = [cell.paint(Line((Run("abc", 3, style),)), BLACK_AND_WHITE) for style in styles]
    assert len({bytes(image.constBits()) for image in images}) == len(styles)


def test_a_program_that_expects_dark_is_usable_on_light():
    light, box = Palette("#262930", "#f6f6f4", dark=False), "#38393d"
    white, grey = (contrast(inks(Style(fg=fg), light).text, QColor(light.background)) for fg in ("#ffffff", "#afafaf"))
    assert white > grey
    assert contrast(cursor_colors(Style(bg=box), light)[0], QColor(box)) >= 4.5
    assert contrast(inks(Style(bg=box, inverse=True), light).background, QColor(box)) >= 4.5


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_any_text_colour_is_readable(scheme):
    colors = load_colors(scheme)
    palette = Palette(colors.text.name(), colors.sunken.name(), scheme == "dark")
    for style in (*(Style(fg=index) for index in range(256)), *(Style(bg=index) for index in range(256))):
        painted = inks(style, palette)
        assert contrast(painted.text, painted.background) >= 4.5
    assert inks(Style(fg=colors.sunken.name()), palette).graphic == QColor(colors.sunken)
