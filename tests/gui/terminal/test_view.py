import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QDesktopServices, QInputMethodEvent, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.terminal.cells import CellEdge
from golutra_py.protocol.frames import MAX_PASTE_CHARACTERS
from tests.gui.driving import until
from tests.gui.terminal.actions import LEFT, NO_KEYS, click, drag, in_view, numbered, point, press, turn_wheel

pytestmark = pytest.mark.slow

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


async def show(view, terminal, output):
    seen = view.link.state
    terminal.feed(output if isinstance(output, bytes) else output.encode())
    await until(lambda: view.link.state != seen)


async def copied():
    QApplication.clipboard().clear()
    press("Ctrl+Shift+C")
    return await until(QApplication.clipboard().text)


def ink_in(view, place):
    image = view.grab(view.viewport.area_of(place)).toImage()
    pixels = [image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height())]
    return sum(pixel != theme().colors.sunken for pixel in pixels) / len(pixels)


async def test_a_real_shell_takes_keys_and_learns_the_size(server, open_view):
    server.add("shell-1", "bash", "--norc")
    view = await open_view("shell-1")
    QTest.keyClicks(view, "stty size; sleep 600\r")
    await until(lambda: f"{view.viewport.fitting_rows} {view.viewport.fitting_columns}" in in_view(view))
    press("Ctrl+C")
    QTest.keyClicks(view, "echo $((6*7))\r")
    await until(lambda: "42" in in_view(view))


async def test_the_program_gets_keys_before_the_window(panel, recorder):
    view, _, received = recorder
    taken = []
    for keys in ("Ctrl+C", "Esc", "Ctrl+K", "Ctrl+Shift+K"):
        QShortcut(keys, panel).activated.connect(lambda keys=keys: taken.append(keys))
    for keys in ("Ctrl+C", "Esc", "Ctrl+Shift+K", "Ctrl+K", "Tab", "Shift+Tab", "Shift+Return"):
        press(keys)
    await until(lambda: received() == b"\x03\x1b\x0b\t\x1b[Z\x1b\r")
    assert taken == ["Ctrl+Shift+K"]
    assert view.hasFocus()


async def test_paste_is_bracketed_and_has_a_limit(panel, recorder):
    _, terminal, received = recorder
    terminal.feed(b"\x1b[?2004h")
    for text in ("x" * (MAX_PASTE_CHARACTERS + 1), "一\n二"):
        QApplication.clipboard().setText(text)
        press("Ctrl+Shift+V")
    await until(lambda: received() == "\x1b[200~一\n二\x1b[201~".encode())
    assert "1,000,000" in panel.current.status_label.text()


async def test_composition_shows_at_the_cursor_and_only_its_result_is_sent(recorder):
    view, terminal, received = recorder
    await show(view, terminal, "\r\n> ")
    assert view.inputMethodQuery(Qt.InputMethodQuery.ImCursorRectangle) == view.viewport.area_of(CellEdge(1, 2))
    QApplication.sendEvent(view, QInputMethodEvent("ni hao", []))
    assert ink_in(view, CellEdge(1, 7)) > 0
    commit = QInputMethodEvent()
    commit.setCommitString("你好")
    QApplication.sendEvent(view, commit)
    assert await until(received) == "你好".encode()
    assert ink_in(view, CellEdge(1, 7)) == 0


@pytest.mark.parametrize(
    ("sequence", "least", "most"), [("2 q", 1, 1), ("4 q", 0.05, 0.2), ("6 q", 0.2, 0.4), ("?25l", 0, 0)]
)
async def test_cursor_shapes(recorder, sequence, least, most):
    view, terminal, _ = recorder
    await show(view, terminal, f"\x1b[{sequence}")
    assert least <= ink_in(view, CellEdge(0, 0)) <= most


async def test_nothing_ticks_once_the_focus_has_left(panel, recorder):
    view, terminal, _ = recorder
    await show(view, terminal, "\x1b[1 q\x1b[5mblink")
    await until(lambda: ink_in(view, CellEdge(0, 0)) == ink_in(view, CellEdge(0, 5)) == 0)
    view.clearFocus()
    await until(lambda: not any(timer.isActive() for timer in panel.findChildren(QTimer)))
    assert ink_in(view, CellEdge(0, 0)) > 0


async def test_scrollback_by_wheel_keys_and_scrollbar(panel, recorder):
    view, terminal, _ = recorder
    await show(view, terminal, numbered(1000))
    bottom = view.viewport.top
    turn_wheel(view, 0.5)
    turn_wheel(view, 0.5)
    press("Shift+PgUp")
    assert view.viewport.top == bottom - 3 - (view.viewport.fitting_rows - 1)
    panel.current.scrollbar.setValue(300)
    await until(lambda: in_view(view)[0] == "line 300")
    await show(view, terminal, numbered(50))
    assert in_view(view)[0] == "line 300"
    assert panel.current.latest_button.isVisible()
    press("Ctrl+Shift+Home")
    await until(lambda: in_view(view)[0] == "line 0")
    press("X")
    assert view.viewport.top == terminal.screen.top_line


async def test_selection_by_character_word_and_line(recorder):
    view, terminal, _ = recorder
    long = "w" * view.viewport.fitting_columns + " tail"
    await show(view, terminal, f"中文 src/a.py done\r\n{long}\r\nend")
    drag(view, (3, 2), (0, 2))
    assert await copied() == f"文 src/a.py done\n{long}\nen"
    click(view, 0, 7, times=2)
    assert await copied() == "src/a.py"
    assert ink_in(view, CellEdge(0, 7)) == 1
    click(view, 0, 16, held=SHIFT)
    assert await copied() == "src/a.py do"
    click(view, 2, 1, times=3)
    assert await copied() == long


async def test_select_all_copies_scrollback_that_was_never_in_view(recorder):
    view, terminal, _ = recorder
    await show(view, terminal, numbered(2500))
    press("Ctrl+Shift+A")
    assert (await copied()).split("\n") == [f"line {number}" for number in range(2500)]


async def test_a_program_can_neither_set_nor_read_the_clipboard(recorder):
    view, terminal, received = recorder
    QApplication.clipboard().setText("mine")
    await show(view, terminal, "\x1b]52;c;dGhlaXJz\x07\x1b]52;c;?\x07done")
    press("X")
    assert (await until(received), QApplication.clipboard().text()) == (b"x", "mine")


async def test_dragging_past_the_edge_scrolls(recorder):
    view, terminal, _ = recorder
    await show(view, terminal, numbered(view.viewport.fitting_rows + 10))
    QTest.mousePress(view, LEFT, NO_KEYS, point(view, 0, 0))
    QTest.mouseMove(view, QPoint(0, -40))
    await until(lambda: view.viewport.top == 0)
    QTest.mouseRelease(view, LEFT, NO_KEYS, QPoint(0, -40))
    assert (await copied()).startswith("line 0\nline 1\n")


async def test_a_link_opens_with_control_click_or_the_menu(recorder, monkeypatch):
    view, terminal, _ = recorder
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    await show(view, terminal, "\x1b]8;;https://a.test/real\x1b\\label\x1b]8;;\x1b\\ file:///etc/hosts")
    click(view, 0, 1)
    click(view, 0, 12, held=CONTROL)
    assert opened == []
    click(view, 0, 2, held=CONTROL)
    at = point(view, 0, 2)
    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, view.mapToGlobal(at)))
    menu = view.findChild(QMenu)
    menu.actions()[0].trigger()
    menu.close()
    assert opened == ["https://a.test/real"] * 2


async def test_mouse_reports_and_shift_to_select(recorder):
    view, terminal, received = recorder
    await show(view, terminal, "\x1b[?1002h\x1b[?1006hsome text")
    click(view, 0, 1, times=2, held=SHIFT)
    assert await copied() == "some"
    drag(view, (1, 2), (3, 4))
    turn_wheel(view, -1)
    await until(lambda: received() == b"\x1b[<0;3;2M\x1b[<32;5;4M\x1b[<0;5;4m\x1b[<65;1;1M")
    await show(view, terminal, "\x1b[?1006l")
    click(view, 0, 0)
    await until(lambda: received().endswith(b"\x1b[M !!\x1b[M#!!"))


async def test_the_wheel_moves_in_a_pager(server, open_view):
    (server.folder / "text").write_bytes(numbered(200).replace(b"\r", b""))
    server.add("shell-1", "less", "text")
    view = await open_view("shell-1")
    await until(lambda: in_view(view)[0] == "line 0")
    turn_wheel(view, -2)
    await until(lambda: in_view(view)[0] == "line 6")


async def test_focus_is_reported_but_is_not_typing(recorder):
    view, terminal, received = recorder
    typed = []
    terminal.typed.connect(typed.append)
    await show(view, terminal, "\x1b[?1004h")
    view.clearFocus()
    await until(lambda: received() == b"\x1b[I\x1b[O")
    assert typed == []


async def test_the_program_is_told_the_themes_colours(recorder):
    _, terminal, _ = recorder
    try:
        theme().set_mode("light")
        await until(lambda: terminal.screen.default_colors[1] == theme().colors.sunken.name())
    finally:
        theme().set_mode("system")
