import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton

from golutra_py.gui.terminal.view import MINIMUM_COLUMNS, MINIMUM_ROWS
from tests.gui.driving import until
from tests.gui.terminal.actions import click, in_view, numbered, press, turn_wheel

pytestmark = pytest.mark.slow


def record(signal):
    emitted = []
    signal.connect(lambda *arguments: emitted.append(arguments))
    return emitted


def on_show(panel):
    return "".join(pane.key for pane in panel.stage.panes if pane.isVisible())


@pytest.fixture
async def five(server, panel):
    for key in "abcde":
        server.add(key).feed(f"this is {key}\r\n".encode())
        panel.open_terminal(key, key.upper())
    await until(panel.has_terminal_focus)


async def test_tabs_switch_and_close(panel, five):
    emptied, left = record(panel.emptied), record(panel.leave_requested)
    press("Ctrl+PgDown")
    assert on_show(panel) == "a"
    await until(lambda: in_view(panel.current.view)[0] == "this is a")
    press("Ctrl+Shift+L")
    for remaining in (4, 3, 2, 1):
        press("Ctrl+Shift+W")
        assert (len(on_show(panel)), len(panel.header.tab_keys)) == (1, remaining)
        assert panel.has_terminal_focus()
    assert (left, emptied) == ([()], [])
    press("Ctrl+Shift+W")
    assert (emptied, panel.panes) == ([()], {})


async def test_a_tab_takes_the_place_of_the_current_terminal_in_a_grid(panel, five):
    panel.header.layout_buttons["grid"].click()
    assert on_show(panel) == "bcde"
    await until(lambda: all(in_view(pane.view)[0] == f"this is {pane.key}" for pane in panel.stage.panes))
    click(panel.panes["c"].view, 0, 0)
    panel.header.tabs.setCurrentIndex(0)
    assert on_show(panel) == "bade"
    assert panel.panes["a"].view.hasFocus()
    panel.header.layout_buttons["split"].click()
    assert len(on_show(panel)) == 2
    assert panel.current.key == "a"


async def test_a_terminal_is_resized_once_and_never_below_the_minimum(panel, recorder):
    view, terminal, _ = recorder
    terminal.feed(numbered(100) + b"prompt")
    sizes = []
    terminal.disturbed.connect(lambda: sizes.append((terminal.screen.lines, terminal.screen.columns)))
    for width in range(800, 290, -50):
        panel.resize(width, width // 2)
    await until(lambda: view.link.state.rows == MINIMUM_ROWS)
    assert sizes == [(MINIMUM_ROWS, MINIMUM_COLUMNS)]
    assert view.viewport.fitting_rows < MINIMUM_ROWS
    assert in_view(view)[-1] == "prompt"


async def test_zoom(panel, recorder):
    view, terminal, _ = recorder
    sizes, rows = record(panel.font_size_changed), terminal.screen.lines
    press("Ctrl+=")
    turn_wheel(view, 1, Qt.KeyboardModifier.ControlModifier)
    await until(lambda: terminal.screen.lines < rows)
    press("Ctrl+0")
    assert sizes == [(14,), (15,), (13,)]


@pytest.mark.parametrize(("key", "startable"), [("member-1", True), ("shell-1", False)])
async def test_an_ended_program_leaves_its_screen_and_exit_code(server, panel, key, startable):
    terminal = server.add(key, "sh", "-c", "echo last words; exit 3")
    starts = record(panel.start_requested)
    panel.open_terminal(key, "Ada")
    pane = panel.current
    await until(lambda: pane.status_label.text() == "Exited with code 3.")
    assert in_view(pane.view)[0] == "last words"
    assert pane.start_button.isVisible() == startable
    if startable:
        press("Tab")
        press("Space")
        assert starts == [(key,)]
    terminal.spawn(["/bin/cat"], cwd=str(server.folder), env={})
    await until(pane.status_bar.isHidden)


async def test_an_outage_is_shown_and_ends_by_itself(server, panel, recorder):
    await server.hang_up()
    await until(lambda: "Not connected" in panel.current.status_label.text())
    await server.listen()
    await until(panel.current.status_bar.isHidden)


async def test_detach_and_move_back(panel, recorder):
    view, _, received = recorder
    emptied, wanted = record(panel.emptied), record(panel.show_requested)
    panel.header.detach_button.click()
    window = panel.windows["member-1"]
    await until(lambda: view.hasFocus() and view.window() is window)
    press("X")
    assert await until(received) == b"x"
    window.return_button.click()
    await until(lambda: view.hasFocus() and view.window() is panel)
    assert (emptied, wanted, on_show(panel)) == ([()], [()], "member-1")
    panel.detach("member-1")
    panel.windows["member-1"].close()
    assert panel.panes == {}


async def test_the_layout_is_remembered(panel, five):
    panel.detach("b")
    panel.set_layout("split")
    panel.open_terminal("a", "A & <b>")
    state, shown, emptied = json.loads(json.dumps(panel.save_state())), on_show(panel), record(panel.emptied)
    panel.restore_state({"tabs": "damaged"})
    assert panel.panes == {}
    panel.restore_state(state)
    assert (panel.header.tab_keys, list(panel.windows), on_show(panel)) == (list("acde"), ["b"], shown)
    assert (panel.current.title, emptied) == ("A & <b>", [])


async def test_find_in_scrollback_and_across_terminals(server, panel, open_view):
    server.add("a").feed("中 Needle 1\r\n".encode() + numbered(3000))
    server.add("b").feed(numbered(200) + b"needle 22\r\n" + numbered(200) + b"needle 333\r\n")
    panel.open_terminal("a", "a")
    view, bar = await open_view("b"), panel.find_bar
    press("Ctrl+Shift+F")
    QTest.keyClicks(bar.field, r"needle \d+")
    await until(lambda: bar.count.text() == "No matches")
    bar.regex_button.click()
    await until(lambda: bar.count.text() == "2 of 2")
    press("Return")
    await until(lambda: "needle 22" in in_view(view))
    bar.everywhere_button.click()
    await until(lambda: bar.count.text() == "3 of 3")
    press("Shift+Return")
    view = panel.panes["a"].view
    await until(lambda: view.isVisible() and view.link.state.columns == view.viewport.fitting_columns)
    await until(lambda: "中 Needle 1" in in_view(view))
    server.terminals["b"].feed(b"needle 4444")
    server.terminals["a"].feed(b"needle 55555")
    await until(lambda: bar.count.text() == "1 of 5")
    QTest.keyClicks(bar.field, "(")
    await until(lambda: bar.count.text() == "Invalid pattern")
    press("Esc")
    assert bar.isHidden()
    assert view.hasFocus()


async def test_find_reaches_a_match_that_scrolled_away_while_its_tab_was_hidden(server, panel, open_view):
    server.add("a").feed(numbered(10) + b"needle\r\n")
    server.add("b")
    view = await open_view("a")
    await open_view("b")
    server.terminals["a"].feed(numbered(200))
    panel.find_bar.open()
    panel.find_bar.everywhere_button.click()
    panel.find_bar.field.setText("needle")
    await until(lambda: view.link.state.top_line > 100 and "needle" in in_view(view))


async def test_every_control_has_a_name(panel, five):
    buttons = panel.findChildren(QAbstractButton)
    assert len(buttons) > 10
    assert all(button.accessibleName() or button.text() for button in buttons)
    assert panel.current.view.accessibleName() == "Terminal of E"
