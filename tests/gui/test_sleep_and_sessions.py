"""Sleep, and the shell sessions of a workspace, in the window."""

import pytest
from PySide6.QtWidgets import QPushButton

from golutra_py.protocol.events import MemoryLow
from golutra_py.protocol.requests import GetSettings, OpenWorkspace
from golutra_py.protocol.sessions import OpenSession
from tests.gui.driving import accept, click, member_named, named, show_chat, texts, until, write

pytestmark = pytest.mark.slow


def entries(window):
    return window.sidebar.conversations.entries


async def test_a_member_sleeps_and_the_next_message_wakes_it(world, windows):
    world.add("ada", "codex")
    world.ask("ada", world.script("Noted."))
    window = await windows(world)
    await show_chat(window, "ada")
    await until(lambda: member_named(window, "ada").status == "online")
    window.commands["sleep"].trigger()
    await until(lambda: window.chat.header.status.text() == "Asleep · The next message wakes it, with its memory.")
    assert [entry.status_label for entry in entries(window) if entry.member] == ["Asleep"]
    write(window, world.script("Awake."))
    await until(lambda: texts(window)[-1] == "Awake." and window.chat.header.status.text().startswith("Online"))


async def test_low_memory_offers_sleep_once(bare_world, window):
    window.mirror.apply(MemoryLow())
    click(named(window.banners.advice, QPushButton, "Let them sleep"))
    await until(lambda: bare_world.call(GetSettings()).sleep_after_minutes == 15)
    window.mirror.apply(MemoryLow())
    assert not window.banners.advice.isVisible()


async def test_sessions_stay_in_their_workspace_and_can_be_renamed(own_world, windows, tmp_path):
    (other := tmp_path / "other").mkdir()
    own_world.call(OpenWorkspace(path=str(other)))
    own_world.call(OpenSession(cwd=str(other), env=own_world.env))
    window = await windows(own_world)
    window.commands["rename_session"].trigger()
    assert window.banners.error.isVisible()
    own_world.call(OpenSession(cwd=str(other), env=own_world.env))
    window.commands["new_session"].trigger()
    await until(lambda: window.work_area.shown_session)
    window.commands["rename_session"].trigger()
    await accept("builds")
    await until(lambda: window.work_area.panel.current.title == "builds")
    assert [entry.title for entry in entries(window) if entry.session] == ["builds"]
