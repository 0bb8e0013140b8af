"""Colours, fonts and the stylesheet, all from one set of design tokens."""

import tomllib
from dataclasses import dataclass
from functools import cache
from string import Template
from typing import Literal, cast

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from golutra_py.protocol.locations import resource_dir

Mode = Literal["system", "dark", "light"]

CAPTION_PX = 12
UI_PX = 13
BODY_PX = 14
TITLE_PX = 15
DISPLAY_PX = 22
HEADER_HEIGHT = 48

_UI_FAMILIES = ("Inter", "Segoe UI Variable Text")
# Without these, a system that is not set up for Chinese may draw it with Japanese letter forms.
_CHINESE_FAMILIES = ("PingFang SC", "Microsoft YaHei UI", "Noto Sans CJK SC", "Source Han Sans SC")
_MONO_FAMILIES = ("JetBrains Mono", "SF Mono", "Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono")


@dataclass(frozen=True)
class Colors:
    """One table of `resources/themes/tokens.toml`."""

    sidebar: QColor
    background: QColor
    raised: QColor
    sunken: QColor
    hover: QColor
    selected: QColor
    border: QColor
    outline: QColor
    border_strong: QColor
    text: QColor
    text_strong: QColor
    text_muted: QColor
    accent: QColor
    accent_fill: QColor
    accent_fill_hover: QColor
    on_accent: QColor
    selection: QColor
    success: QColor
    warning: QColor
    warning_tint: QColor
    warning_outline: QColor
    question: QColor
    danger: QColor
    danger_tint: QColor
    added_line: QColor
    added_word: QColor
    removed_line: QColor
    removed_word: QColor
    gap: QColor
    code_keyword: QColor
    code_string: QColor
    code_number: QColor
    code_name: QColor
    avatars: tuple[QColor, ...]


@cache
def load_colors(scheme: Literal["dark", "light"]) -> Colors:
    table = tomllib.loads((resource_dir() / "themes" / "tokens.toml").read_text("utf-8"))[scheme]
    avatars = tuple(QColor(value) for value in table.pop("avatars"))
    return Colors(avatars=avatars, **{name: QColor(value) for name, value in table.items()})


class Theme(QObject):
    """The look of the application. Read `colors` while painting; drop anything derived from it on `changed`."""

    changed = Signal()

    def __init__(self, app: QApplication) -> None:
        super().__init__(app)
        self._app = app
        self.mode: Mode = "system"
        self.is_dark = True
        self.colors = load_colors("dark")
        self.ui_family = _installed(_UI_FAMILIES, QFontDatabase.SystemFont.GeneralFont)
        self.mono_family = _installed(_MONO_FAMILIES, QFontDatabase.SystemFont.FixedFont)
        self._fallbacks: list[str] = []
        app.setStyle("Fusion")
        app.styleHints().colorSchemeChanged.connect(self._follow_scheme)
        self._apply()

    def set_mode(self, mode: Mode) -> None:
        if mode != self.mode:
            self.mode = mode
            schemes = {"system": Qt.ColorScheme.Unknown, "dark": Qt.ColorScheme.Dark, "light": Qt.ColorScheme.Light}
            self._app.styleHints().setColorScheme(schemes[mode])  # for title bars and the system's own dialogs
            self._follow_scheme()

    def set_fonts(self, ui_family: str, mono_family: str, *, chinese: bool = False) -> None:
        """Set the font families. One that is empty or not installed is chosen automatically."""
        ui_family = _installed((ui_family, *_UI_FAMILIES), QFontDatabase.SystemFont.GeneralFont)
        mono_family = _installed((mono_family, *_MONO_FAMILIES), QFontDatabase.SystemFont.FixedFont)
        fallbacks = [name for name in _CHINESE_FAMILIES if chinese and name in QFontDatabase.families()]
        if (ui_family, mono_family, fallbacks) != (self.ui_family, self.mono_family, self._fallbacks):
            self.ui_family, self.mono_family, self._fallbacks = ui_family, mono_family, fallbacks
            self._apply()

    def ui_font(self, pixels: int = UI_PX, weight: QFont.Weight = QFont.Weight.Normal) -> QFont:
        font = QFont([self.ui_family, *self._fallbacks])
        font.setPixelSize(pixels)
        font.setWeight(weight)
        font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
        return font

    def mono_font(self, pixels: int = UI_PX) -> QFont:
        font = QFont([self.mono_family, *self._fallbacks])
        font.setStyleHint(QFont.StyleHint.Monospace)
        font.setPixelSize(pixels)
        return font

    def stylesheet(self) -> str:
        tokens = {name: value.name() for name, value in vars(self.colors).items() if isinstance(value, QColor)}
        template = Template((resource_dir() / "themes" / "window.qss").read_text("utf-8"))
        return template.substitute(
            tokens, caption_px=CAPTION_PX, body_px=BODY_PX, title_px=TITLE_PX, display_px=DISPLAY_PX
        )

    def _wants_dark(self) -> bool:
        system_is_light = self._app.styleHints().colorScheme() == Qt.ColorScheme.Light
        return self.mode == "dark" or (self.mode == "system" and not system_is_light)

    def _follow_scheme(self) -> None:
        if self._wants_dark() != self.is_dark:
            self._apply()

    def _apply(self) -> None:
        self.is_dark = self._wants_dark()
        self.colors = load_colors("dark" if self.is_dark else "light")
        self._app.setFont(self.ui_font())
        self._app.setPalette(_palette(self.colors))
        self._app.setStyleSheet(self.stylesheet())
        self.changed.emit()
        for widget in self._app.allWidgets():
            QWidget.update(widget)


@cache
def theme() -> Theme:
    """Return the one theme. The first call, which needs a QApplication, applies it."""
    return Theme(cast(QApplication, QApplication.instance()))


def set_role(widget: QWidget, role: str) -> None:
    """Gives a widget one of the looks that `resources/themes/window.qss` names."""
    widget.setProperty("role", role)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().polish(widget)


def _installed(preferred: tuple[str, ...], fallback: QFontDatabase.SystemFont) -> str:
    families = set(QFontDatabase.families())
    return next((name for name in preferred if name in families), QFontDatabase.systemFont(fallback).family())


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(colors.raised, colors.background)
    for roles, color in (
        ((role.Base,), colors.background),
        ((role.AlternateBase, role.ToolTipBase), colors.raised),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), colors.text),
        ((role.PlaceholderText,), colors.text_muted),
        ((role.Highlight,), colors.selection),
        ((role.HighlightedText,), colors.text_strong),
        ((role.Link, role.Accent), colors.accent),
    ):
        for each in roles:
            palette.setColor(each, color)
    return palette
