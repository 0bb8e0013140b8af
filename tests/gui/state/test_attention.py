"""Unread counts, notifications, and leaving."""

import sys

import pytest
from PySide6.QtWidgets import QPushButton, QSystemTrayIcon

from golutra_py.gui.overview.needs_you import NeedsYouPage
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import UpdateConversation
from tests.gui.driving import accept, activate, click, dialog_of, member_named, named, until
from tests.rig.world import is_alive


@pytest.mark.skipif(sys.platform != "linux", reason="notify-send")
@pytest.mark.slow
async def test_a_finished_turn_notifies_unless_muted_or_in_front(bare_world, window, tmp_path, monkeypatch):
    program, notified = tmp_path / "notify-send", tmp_path / "notified"
    program.write_text(f'#!/bin/sh\necho "$3: $4" >> "{notified}"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")
    news = []
    window.machines.news.connect(lambda title, *_: news.append(title))
    for name in ("loud", "quiet"):
        bare_world.add(name, "shell")
    bare_world.call(UpdateConversation(conversation_id=bare_world.conversation("quiet").id, muted=True))

    bare_world.send("loud", "echo in front")
    await until(lambda: news)
    window.hide()
    await until(lambda: not window.isActiveWindow())
    bare_world.ask("quiet", "echo muted")
    bare_world.send("loud", "echo '<b>behind'")
    await until(lambda: notified.exists() and notified.read_text())
    assert news == ["loud replied"] * 2
    assert notified.read_text() == "loud replied: &lt;b&gt;behind Exit code 0\n"
    assert {entry.title: entry.unread for entry in window.sidebar.conversations.entries if entry.member} == {
        "loud": 2,
        "quiet": 1,
    }


async def test_one_list_leads_to_whoever_waits_in_any_workspace(bare_world, window):
    bare_world.add("ada", "shell")
    member = await until(lambda: (found := member_named(window, "ada")) and found.status == "online" and found)
    window.mirror.open(str(bare_world.home))
    await until(lambda: (shown := window.chat.conversation) and shown.workspace_id != member.workspace_id)
    bare_world.keys("ada", "half a comm")
    await until(lambda: bare_world.member("ada").detail == Phrase.DRAFT.code())
    bare_world.send("ada", "echo held")
    await until(lambda: window.sidebar.waiting_count.text() == "1")
    click(window.sidebar.waiting_button)
    (entry,) = (await dialog_of(NeedsYouPage)).rows.values()
    assert entry.who.text() == "ada" and entry.where.text().startswith("project · since ")
    click(entry.open_button)
    await until(lambda: window.chat.conversation and window.chat.conversation.name == "ada")


async def test_closing_says_once_that_members_keep_running(bare_world, windows, monkeypatch):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    bare_world.add("sh", "shell")
    window = await windows(bare_world)
    closed = []
    window.closed.connect(lambda: closed.append(True))
    await until(lambda: member_named(window, "sh").running)
    window.commands["close_window"].trigger()
    assert (await dialog_of()).windowTitle() == "Your members keep running"
    await accept()
    assert (window.isVisible(), closed) == (False, [])

    window.tray.icon.activated.emit(QSystemTrayIcon.ActivationReason.Trigger)
    await activate(window)
    assert window.commands["quit_and_stop"] in window.tray.icon.contextMenu().actions()
    window.commands["quit"].trigger()
    assert closed == [True]
    assert bare_world.member("sh").running


async def test_quit_and_stop_ends_the_engine(own_world, windows):
    own_world.add("sh", "shell")
    window, engine = await windows(own_world), own_world.engine_process()
    await until(lambda: member_named(window, "sh").running)
    window.commands["quit"].trigger()
    click(named(await dialog_of(), QPushButton, "Quit and stop members"))
    await until(lambda: not window.isVisible() and not is_alive(engine))
