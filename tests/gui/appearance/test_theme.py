import pytest
from PySide6.QtCore import Qt

from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.appearance.theme import load_colors, theme
from golutra_py.protocol.locations import resource_dir
from tests.gui.driving import until

SURFACES = ["sidebar", "background", "raised", "sunken", "hover", "selected", "warning_tint", "danger_tint"]
SURFACES += ["question"]
INKS = ["text", "text_strong", "text_muted", "accent", "success", "warning", "danger"]
PAIRS = [
    *((ink, surface) for ink in INKS for surface in SURFACES),
    *((ink, "sunken") for ink in ("code_keyword", "code_string", "code_number", "code_name")),
    *(
        (ink, surface)
        for ink in ("text", "text_muted", "code_keyword", "code_string", "code_number", "code_name")
        for surface in ("added_line", "removed_line", "gap")
    ),
    *((ink, surface) for ink in ("text", "code_keyword") for surface in ("added_word", "removed_word")),
    ("on_accent", "accent_fill"),
    ("on_accent", "accent_fill_hover"),
    ("text_strong", "selection"),
    ("text", "selection"),
]


def contrast(*colors):
    def luminance(color):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in color.getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, colors))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_text_meets_wcag_aa_on_every_surface(scheme):
    colors = load_colors(scheme)
    ratios = {pair: contrast(*(getattr(colors, name) for name in pair)) for pair in PAIRS}
    ratios |= {fill.name(): contrast(colors.on_accent, fill) for fill in colors.avatars}
    assert {pair: ratio for pair, ratio in ratios.items() if ratio < 4.5} == {}


async def test_a_change_of_mode_reaches_the_application(qapp):
    seen = []
    connection = theme().changed.connect(lambda: seen.append(theme().is_dark))
    theme().set_mode("light")
    assert qapp.palette().window().color() == load_colors("light").background
    theme().set_mode("system")
    await until(lambda: seen == [False, qapp.styleHints().colorScheme() != Qt.ColorScheme.Light])
    theme().disconnect(connection)


def test_the_system_is_followed_only_in_its_mode(qapp, monkeypatch):
    hints = qapp.styleHints()
    for mode, scheme, is_dark in (("system", "Light", False), ("dark", "Light", True), ("system", "Dark", True)):
        theme().set_mode(mode)
        monkeypatch.setattr(type(hints), "colorScheme", lambda _, scheme=scheme: Qt.ColorScheme[scheme])
        hints.colorSchemeChanged.emit(Qt.ColorScheme[scheme])
        assert theme().is_dark == is_dark


def test_every_icon_draws_something():
    for path in (resource_dir() / "icons").glob("*.svg"):
        image = icon(path.stem).pixmap(16).toImage()
        assert any(image.pixelColor(x, y).alpha() for x in range(16) for y in range(16)), path.name
