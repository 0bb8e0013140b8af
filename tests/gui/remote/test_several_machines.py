"""One window over several machines, whose engines give out the same ids."""

import asyncio

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.client.far_workspaces import far_workspaces, remember
from golutra_py.gui.overview.digest import DigestPage
from golutra_py.gui.state import far_link
from golutra_py.gui.state.link import LinkState
from golutra_py.protocol.places import Place
from golutra_py.protocol.requests import StopEngine
from tests.gui.away.asking import add_asker, open_list
from tests.gui.driving import (
    accept,
    activate,
    click,
    close_window,
    dialog_of,
    from_menu,
    member_named,
    show_chat,
    terminal_text,
    texts,
    until,
    write,
)
from tests.gui.remote.visiting import arrive, sign_in
from tests.rig.sshd import PASSWORD
from tests.rig.world import is_alive

pytestmark = pytest.mark.slow


def tile_of(window, far):
    return window.rail.tiles[Place.parse(far.place)]


async def switch_to(window, far, name):
    click(tile_of(window, far))
    await until(lambda: window.mirror.host == far.host and member_named(window, name) and window.chat.isVisible())
    await show_chat(window, name)


async def run_by_name(window, name):
    await activate(window)
    window.commands["switcher"].trigger()
    picker = window.finding.picker
    QTest.keyClicks(picker.query, name)
    await until(lambda: [each.title for each in picker.results.choices[:1]] == [name])
    QTest.keyClick(picker.query, Qt.Key.Key_Return)


def said(far, name):
    return [message.text for message in far.world.history(name) if message.author_kind == "user"]


async def test_nothing_crosses_from_one_machine_to_another(bare_world, hosts, windows):
    one, two = hosts("one"), hosts("two")
    ada, bob = one.world.add("ada", "shell"), two.world.add("bob", "shell")
    assert (ada.id, one.world.conversation("ada").id) == (bob.id, two.world.conversation("bob").id)
    window = await windows(bare_world, one.place)
    news = []
    window.machines.news.connect(lambda title, body, target: news.append((title, target)))
    await show_chat(window, "ada")
    write(window, "echo first")
    await until(lambda: len(texts(window)) == 2)
    window.work_area.open_terminal(ada.id)
    await until(lambda: "first" in terminal_text(window, "ada"))

    # A message is in flight to a silent host, and a draft waits, while the other host is used.
    one.link.stall()
    write(window, "echo in flight")
    write(window, "a draft for ada", send=False)
    window.summon(Place.parse(two.place))
    await until(lambda: member_named(window, "bob") and window.chat.composer.editor.hasFocus())
    assert (window.chat.conversation.name, window.work_area.terminal_shown) == ("#general", False)
    await show_chat(window, "bob")
    assert (texts(window), window.chat.composer.editor.text()) == ([], "")
    write(window, "echo second")
    await until(lambda: len(texts(window)) == 2)
    one.link.restore()
    await until(lambda: tile_of(window, one).accessibleDescription() == "1 unread")
    assert (said(one, "ada"), said(two, "bob")) == (["echo first", "echo in flight"], ["echo second"])
    assert len(texts(window)) == 2 and window.chat.composer.editor.hasFocus()
    target = (await until(lambda: [each for title, each in news if title == "ada replied · project · one"]))[0]

    # A dialog stays with its machine, and the notification's click waits for it.
    from_menu(window, "Rename…")
    dialog = await dialog_of()
    window.tray.notification_clicked.emit(target)
    assert window.mirror.host == "two"
    await accept("bobby", dialog)
    await until(lambda: window.mirror.host == "one" and len(texts(window)) == 4)
    assert (one.world.team().members[0].name, two.world.team().members[0].name) == ("ada", "bobby")
    assert (window.chat.composer.editor.text(), window.work_area.terminal_shown) == ("a draft for ada", True)

    await switch_to(window, two, "bobby")
    await show_chat(window, "#general")
    await close_window(window)
    window = await windows(bare_world, None)
    await until(lambda: window.windowTitle() == "project · two – golutra-py")
    assert (window.chat.conversation.name, window.work_area.terminal_shown) == ("#general", False)
    click(tile_of(window, one))
    await until(lambda: member_named(window, "ada") and "in flight" in terminal_text(window, "ada"))
    assert (window.chat.conversation.name, window.chat.composer.editor.text()) == ("ada", "a draft for ada")


@pytest.mark.full
async def test_a_cut_host_is_unreachable_and_what_began_meanwhile_is_told(bare_world, hosts, windows):
    far = hosts()
    far.world.add("ada", "shell")
    bare_world.team()
    window = await windows(bare_world, far.place)
    news = []
    window.machines.news.connect(lambda title, *_: news.append(title))
    await show_chat(window, "ada")
    far.link.down()
    await until(lambda: window.mirror.link.state is LinkState.UNREACHABLE)
    assert window.chat.header.status.text() == "Unreachable · Shell"
    assert window.sidebar.conversations.currentItem().text() == "ada, Shell, Unreachable"
    assert tile_of(window, far).accessibleDescription() == "Unreachable"

    click(window.rail.tiles[Place(None, str(bare_world.project))])
    far.world.keys("ada", "half a command")
    far.world.send("ada", "true")
    far.world.until_status("ada", "needs_you")
    far.link.restore()
    await until(lambda: news and tile_of(window, far).accessibleDescription() == "1 waiting for you")
    assert (news, window.sidebar.waiting_count.text()) == (["ada needs you · project · far"], "1")

    window.rail.menu(tile_of(window, far).listed).actions()[-1].trigger()
    await until(lambda: window.rail.isHidden() and not far.sessions())
    assert (far_workspaces(), window.sidebar.waiting_count.text(), far.world.member("ada").running) == ([], "", True)


@pytest.mark.full
async def test_a_far_engine_is_restarted_after_a_crash_but_not_after_a_stop(bare_world, hosts, windows, monkeypatch):
    monkeypatch.setattr(far_link, "STOPPED_RETRY_S", 0.1)
    far = hosts()
    window = await windows(bare_world, far.place)
    link, states, first = window.mirror.link, [], far.world.address()
    link.changed.connect(lambda: states.append(link.state))
    far.world.kill_engine()
    await until(lambda: LinkState.UP in states)
    assert far.world.address() != first and LinkState.STOPPED not in states

    engine = far.world.engine_process()
    far.world.call(StopEngine())
    await until(lambda: states.count(LinkState.STOPPED) > 1)
    far.link.cut()
    await until(lambda: far.link.connections == 2)
    states.clear()
    await until(lambda: states.count(LinkState.STOPPED) > 1)
    assert not is_alive(engine) and not (far.world.data / "engine.json").exists()
    await asyncio.to_thread(far.world.team)
    await until(lambda: link.state is LinkState.UP)


async def test_a_launch_asks_for_no_password_until_that_workspace_is_chosen(bare_world, hosts, windows, become):
    far = hosts(sign_in="password")
    become(bare_world)
    remember(Place.parse(far.place))
    window = await windows(bare_world)
    await until(lambda: tile_of(window, far).accessibleDescription() == "Sign-in needed")
    assert QApplication.activeModalWidget() is None and "Failed password" not in far.log
    await activate(window)
    assert far.link.connections == 1
    assert not window.commands["reconnect"].isEnabled()

    click(tile_of(window, far))
    (await dialog_of()).reject()
    await until(lambda: window.mirror.link.state is LinkState.SIGN_IN)
    assert (window.mirror.host, far.link.connections) == ("far", 2)

    await run_by_name(window, "Reconnect")
    await sign_in(PASSWORD)
    await arrive(window, far)
    await run_by_name(window, "Take this workspace off the list")
    await until(lambda: window.rail.isHidden() and not far.sessions())
    assert (far_workspaces(), window.mirror.place) == ([], Place(None, str(bare_world.project)))


async def test_the_list_and_the_digest_cover_both_machines_and_a_reply_reaches_its_own(bare_world, hosts, windows):
    far = hosts()
    for world in (bare_world, far.world):
        add_asker(world, "ada")
        world.ask("ada", "choose")
    window = await windows(bare_world, far.place)
    page = await open_list(window, 2)
    here, there = page.rows.values()
    assert there.where.text().startswith("project · far · since")
    QTest.keyClicks(here.reply, "Redis\r")
    await until(lambda: [*page.rows.values()] == [there])
    assert (bare_world.history("ada")[2].text, len(far.world.history("ada"))) == ("Redis", 2)
    page.reject()

    window.commands["digest"].trigger()
    digest = await dialog_of(DigestPage)
    await until(lambda: any(line.note.startswith("project · far") for line in digest.lines))
    digest.reject()
