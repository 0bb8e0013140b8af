from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenuBar, QToolButton

from golutra_py.gui.app.menus import fill_menu_bar
from golutra_py.gui.appearance.theme import theme
from golutra_py.protocol.models import Settings
from golutra_py.protocol.requests import GetSettings
from tests.gui.driving import accept, activate, click, close_window, dialog_of, named, refusal, until

CONTROL = Qt.KeyboardModifier.ControlModifier


async def test_settings_reach_the_engine_and_the_next_window(bare_world, windows, window):
    click(named(window.sidebar, QToolButton, "Settings"))
    dialog = await dialog_of()
    QTest.keyClicks(dialog.display_name, "[Ann]")
    assert await refusal(dialog) == "A display name cannot hold square brackets."
    dialog.display_name.setText("安")
    dialog.shell.setText("zsh")
    dialog.budget.setValue(5)
    dialog.font_size.setValue(17)
    click(dialog.notifications)
    for select, value in ((dialog.language, "zh_CN"), (dialog.mode, "light"), (dialog.ui_font, "DejaVu Serif")):
        select.choose(value)
    window.resize(1000, 640)
    await accept()
    await until(lambda: window.wants_reopening and not window.isVisible())
    await close_window(window)

    window = await windows(bare_world)
    expected = Settings(
        display_name="安", language="zh_CN", default_shell="zsh", handoff_budget=5, light_terminals=True
    )
    await until(lambda: bare_world.call(GetSettings()) == expected)
    assert window.chat.composer.editor.placeholderText() == "发消息给 #general"
    assert (theme().is_dark, window.chat.composer.editor.font().family()) == (False, "DejaVu Serif")
    assert (window.preferences.get("notifications", True), window.preferences.get("terminal_font_size", 0)) == (
        False,
        17,
    )
    window.commands["theme_dark"].trigger()
    await until(lambda: not bare_world.call(GetSettings()).light_terminals)


async def test_shortcuts_are_rebound_checked_and_restored(window):
    async def shortcuts_page():
        window.commands["settings"].trigger()
        dialog = await dialog_of()
        dialog.tabs.setCurrentWidget(dialog.shortcuts)
        return dialog

    dialog = await shortcuts_page()
    edit = dialog.shortcuts.bindings["shortcuts/switcher"].edit
    QTest.keyClick(edit, Qt.Key.Key_P)
    assert "needed for typing" in await refusal(dialog)
    QTest.keyClick(edit, Qt.Key.Key_N, CONTROL)
    assert "both “Add member” and “Go to”" in await refusal(dialog)
    click(named(dialog, QToolButton, "No keys for “Add member”"))
    await accept()
    await activate(window)
    QTest.keyClick(window.chat.composer.editor, Qt.Key.Key_N, CONTROL)
    assert window.finding.picker.isVisible()

    click((await shortcuts_page()).shortcuts.reset_button)
    await accept()
    assert window.commands["switcher"].shortcut() == QKeySequence("Ctrl+K")


async def test_the_macos_menu_bar_gives_roles_only_where_meant(window):
    bar = QMenuBar()
    fill_menu_bar(bar, window.commands)
    offered = [action for menu in bar.actions() for action in menu.menu().actions() if not action.isSeparator()]
    role = QAction.MenuRole
    assert {each.objectName(): each.menuRole() for each in offered if each.menuRole() != role.NoRole} == {
        "settings": role.PreferencesRole,
        "about": role.AboutRole,
        "quit": role.QuitRole,
        "quit_and_stop": role.ApplicationSpecificRole,
    }
    window.hide()
    window._on_dock_clicked(Qt.ApplicationState.ApplicationActive)
    assert window.isVisible()
