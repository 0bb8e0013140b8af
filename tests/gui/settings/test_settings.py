import subprocess
import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenuBar, QToolButton

from golutra_py import __version__
from golutra_py.gui.app.menus import fill_menu_bar
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.state.link import LinkState
from golutra_py.protocol.models import Settings
from golutra_py.protocol.requests import GetSettings
from tests.gui.driving import accept, activate, click, close_window, dialog_of, named, refusal, until
from tests.rig.world import wait_for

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


async def test_an_engine_of_an_earlier_protocol_is_not_used_but_replaced_on_request(own_world, windows):
    window = await windows(own_world)
    banner, link = window.banners.engine, window.mirror.link
    await link.stop_engine()
    await until(lambda: link.state is LinkState.STOPPED)
    older = "import golutra_py.protocol.handshake as h; h.PROTOCOL -= 1; from golutra_py.__main__ import main; main()"
    with subprocess.Popen([sys.executable, "-I", "-c", older, "serve"], env=own_world.env) as engine:
        try:
            await until(lambda: link.state is LinkState.FAILED)
            assert banner.button.text() == "Restart the engine"
            click(banner.button)
            await until(lambda: banner.isHidden() and link.state is LinkState.UP)
            assert engine.poll() == 0
        finally:
            engine.terminate()


async def test_an_engine_of_another_version_is_replaced_on_request(own_world, windows):
    older = "import golutra_py; golutra_py.__version__ = '0.0.1'; from golutra_py.__main__ import main; main()"
    with subprocess.Popen([sys.executable, "-I", "-c", older, "serve"], env=own_world.env) as engine:
        try:
            wait_for((own_world.data / "engine.json").exists)
            window = await windows(own_world)
            banner, link = window.banners.engine, window.mirror.link
            assert f"version 0.0.1, and this window is {__version__}" in banner.label.text()
            click(banner.button)
            await until(lambda: banner.isHidden() and link.state is LinkState.UP)
            assert (engine.poll(), link.version) == (0, __version__)
        finally:
            engine.terminate()
