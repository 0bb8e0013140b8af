"""The engine's settings and the window's preferences, in one dialog."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QLineEdit, QSpinBox, QTabWidget, QWidget

from golutra_py.gui.appearance.theme import UI_PX, theme
from golutra_py.gui.language.catalogues import LANGUAGES
from golutra_py.gui.language.wording import translate
from golutra_py.gui.settings.forges import ForgesDialog
from golutra_py.gui.settings.profiles import ProfilesDialog
from golutra_py.gui.settings.shortcuts import ShortcutsPage
from golutra_py.gui.state.editors import installed_editors, words_of
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import SCALES, Preferences
from golutra_py.gui.state.settings import EngineSettings
from golutra_py.gui.terminal.panel import LARGEST_FONT_PX, SMALLEST_FONT_PX
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import STRETCH, boxed, button, column, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import CheckBox, Select, field
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Settings

_PAGE_HEIGHT = 380


class SettingsDialog(FormDialog):
    """Edits the settings. Signals: saved, and fonts_changed after it if they did."""

    saved = Signal()
    fonts_changed = Signal()

    def __init__(
        self,
        mirror: Mirror,
        parent: QWidget,
        preferences: Preferences,
        actions: Actions,
        engine_settings: EngineSettings,
        settings: Settings,
    ) -> None:
        super().__init__(mirror, parent, translate("SettingsDialog", "Settings"))
        self._preferences = preferences
        self._actions = actions
        self._engine_settings = engine_settings
        self.display_name = QLineEdit(settings.display_name, maxLength=64, placeholderText=self.tr("Your login name"))
        self.language = Select(((title, code) for code, title in LANGUAGES.items()), settings.language)
        modes = [(self.tr("Follow the system"), "system"), (self.tr("Dark"), "dark"), (self.tr("Light"), "light")]
        self.mode = Select(modes, theme().mode)
        self.scale = Select([(f"{each}%", each) for each in SCALES], preferences.get("scale", 100))
        self.shell = QLineEdit(settings.default_shell, placeholderText=self.tr("Your login shell"))
        self.editor = Select((name, name) for name in installed_editors())
        self.editor.setLineEdit(QLineEdit(placeholderText=self.tr("The first that is installed, or a command")))
        self.editor.setEditText(preferences.get("editor", ""))
        families = QFontDatabase.families()
        automatic = (self.tr("Automatic"), "")
        self.ui_font = Select([automatic, *((each, each) for each in families)], preferences.get("ui_font", ""))
        fixed = [(each, each) for each in families if QFontDatabase.isFixedPitch(each)]
        self.mono_font = Select([automatic, *fixed], preferences.get("mono_font", ""))
        self.font_size = _number(SMALLEST_FONT_PX, LARGEST_FONT_PX, preferences.get("terminal_font_size", UI_PX))
        self.budget = _number(1, 1000, settings.handoff_budget)
        self.scrollback = _number(2_000, 200_000, settings.scrollback_lines)
        self.sleep = _number(0, 10_000, settings.sleep_after_minutes)
        self.sleep.setSpecialValueText(self.tr("Never"))
        self.notifications = CheckBox(
            self.tr("Notify me of replies and questions while the window is not in front"),
            preferences.get("notifications", True),
        )
        general = boxed(
            column(
                row(
                    field(self.tr("Display name"), self.display_name),
                    field(self.tr("Language"), self.language),
                    even=True,
                ),
                row(
                    field(self.tr("Theme"), self.mode),
                    field(self.tr("Size, from the next start"), self.scale),
                    field(self.tr("Default shell"), self.shell),
                    even=True,
                ),
                row(
                    field(self.tr("Text font"), self.ui_font),
                    field(self.tr("Code and terminal font"), self.mono_font),
                    field(self.tr("Terminal font size"), self.font_size),
                    even=True,
                ),
                row(
                    field(self.tr("Scrollback lines"), self.scrollback),
                    field(self.tr("Hand-offs before a pause"), self.budget),
                    field(self.tr("Idle minutes before sleep"), self.sleep),
                    even=True,
                ),
                field(self.tr("Editor"), self.editor),
                self.notifications,
                STRETCH,
                spacing=14,
                margins=(0, 16, 0, 0),
            )
        )
        self.shortcuts = ShortcutsPage(actions, preferences, _PAGE_HEIGHT - 10)
        self.shortcuts.setContentsMargins(0, 10, 0, 0)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName(self.windowTitle())
        self.tabs.addTab(general, self.tr("General"))
        self.tabs.addTab(self.shortcuts, self.tr("Shortcuts"))
        profiles = button(self.tr("Provider profiles…"), lambda: ProfilesDialog(mirror, self).open())
        forges = button(self.tr("Forges…"), lambda: ForgesDialog(mirror, self).open())
        self.build(self.tabs, action=self.tr("Save"), work=self._save, extra=(profiles, forges), width=540)
        self.display_name.setFocus()

    async def _save(self) -> None:
        preferences = self._preferences
        self.shortcuts.check()
        if {"[", "]"} & set(self.display_name.text()):
            raise RefusedError(self.tr("A display name cannot hold square brackets."))
        if (editor := self.editor.currentText().strip()) != preferences.get("editor", ""):
            words_of(editor)
        await self._engine_settings.save(
            display_name=self.display_name.text().strip(),
            language=self.language.value,
            default_shell=self.shell.text().strip(),
            handoff_budget=self.budget.value(),
            scrollback_lines=self.scrollback.value(),
            sleep_after_minutes=self.sleep.value(),
        )
        fonts = {"ui_font": self.ui_font.value, "mono_font": self.mono_font.value}
        fonts_changed = any(preferences.get(name, "") != family for name, family in fonts.items())
        chosen = {"notifications": self.notifications.isChecked(), "terminal_font_size": self.font_size.value()}
        for name, value in (fonts | chosen | {"scale": self.scale.value, "editor": editor}).items():
            preferences.set(name, value)
        self.shortcuts.save()
        self._actions.rebind()
        self._actions[f"theme_{self.mode.value}"].trigger()
        self.saved.emit()
        if fonts_changed:
            self.fonts_changed.emit()


def _number(lowest: int, highest: int, value: int) -> QSpinBox:
    box = QSpinBox(minimum=lowest, maximum=highest)
    box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
    box.setValue(value)
    return box
