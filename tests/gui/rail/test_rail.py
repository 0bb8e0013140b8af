"""Several workspaces of one machine in one window."""

import copy

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.gui.widgets.marks import initials
from golutra_py.protocol.places import Place
from tests.gui.driving import activate, click, close_window, dialog_of, texts, until

pytestmark = pytest.mark.slow

CONTROL = Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def other(bare_world, tmp_path):
    """The same user in a second project."""
    other = copy.copy(bare_world)
    other.project = tmp_path.resolve() / "other"
    other.project.mkdir()
    return other


async def tile_of(window, world):
    return await until(lambda: window.rail.tiles.get(Place(None, str(world.project))))


async def opened(window, name):
    await until(lambda: window.windowTitle() == f"{name} – golutra-py" and window.chat.composer.editor.hasFocus())


async def test_the_rail_appears_with_a_second_workspace_and_marks_what_goes_on_there(bare_world, other, window):
    assert window.rail.isHidden()
    news = []
    window.machines.news.connect(lambda title, body, target: news.append((title, target)))
    other.add("sh", "shell")
    tile = await tile_of(window, other)
    assert window.rail.isVisible() and not tile.is_current
    other.send("sh", "until [ -e go ]; do sleep 0.05; done")
    await until(lambda: tile.accessibleDescription() == "1 working")
    (other.project / "go").touch()
    await until(lambda: tile.accessibleDescription() == "1 unread" and news)
    assert news[0][0] == "sh replied · other"

    window.commands["switcher"].trigger()
    results = window.finding.picker.results
    await until(lambda: ("other", "1 unread") in [(each.title, each.detail) for each in results.choices])
    window.finding.dismiss()
    window.tray.notification_clicked.emit(news[0][1])
    await until(lambda: len(texts(window)) == 2 and tile.accessibleDescription() == "")
    assert (window.chat.conversation.name, tile.is_current) == ("sh", True)


async def test_keys_and_clicks_switch_and_the_next_launch_opens_the_last(bare_world, other, windows):
    bare_world.team(), other.team()
    window = await windows(bare_world)
    for key, held, name in (
        (Qt.Key.Key_Tab, CONTROL, "other"),
        (Qt.Key.Key_1, CONTROL, "project"),
        (Qt.Key.Key_Backtab, CONTROL | Qt.KeyboardModifier.ShiftModifier, "other"),
        (Qt.Key.Key_Tab, CONTROL, "project"),
    ):
        QTest.keyClick(QApplication.focusWidget(), key, held)
        await opened(window, name)
    assert [tile.accessibleName() for tile in window.rail.tiles.values()] == ["project", "other"]
    tile = await tile_of(window, other)
    tile.setFocus()
    QTest.keyClick(tile, Qt.Key.Key_Return)
    await opened(window, "other")
    click(await tile_of(window, bare_world))
    await opened(window, "project")
    click(tile)
    await opened(window, "other")
    await close_window(window)

    window = await windows(bare_world, None)
    await opened(window, "other")
    window.commands["forget_workspace"].trigger()
    await opened(window, "project")
    await until(window.rail.isHidden)


async def test_the_overview_lists_every_member_and_leads_to_one(bare_world, other, window):
    window.commands["overview"].trigger()
    page = await dialog_of()
    other.add("far_off", "shell")
    other.send("far_off", "sleep 100")

    def row():
        return next((each.words() for each in page.rows if each.activity and each.listed.name == "other"), [])

    await until(lambda: row()[:2] == ["far_off", "Working"] and "sleep 100" in row())
    assert row()[-1].endswith(" MB")
    await activate(page)
    page.list.setFocus()
    page.list.setCurrentRow(next(at for at, each in enumerate(page.rows) if each.words()[0] == "far_off"))
    assert page.list.currentItem().data(Qt.ItemDataRole.AccessibleDescriptionRole) == str(other.project)
    QTest.keyClick(page.list, Qt.Key.Key_Return)
    await until(lambda: window.chat.conversation and window.chat.conversation.name == "far_off")
    other.control("far_off", "remove")


@pytest.mark.parametrize(
    ("name", "letters"),
    [("parser", "Pa"), ("web-app", "WA"), (".dotfiles", "Do"), ("项目", "项"), ("x", "X"), ("/", "/"), ("ß_x", "SS")],
)
def test_a_name_has_two_letters_at_most(name, letters):
    assert initials(name) == letters
