import asyncio
import sqlite3
from contextlib import closing

import pytest
from PySide6.QtCore import QTimer

from golutra_py.gui.state.faults import uncaught_errors_to
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.widgets.dialogs import confirm
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import AddMember, ControlMember
from tests.gui.driving import dialog_of, member_named, refusal, terminal_text, until

FAULT = "The window ran into a fault of its own.\nZeroDivisionError: division by zero"


def divide(*_):
    return 1 / 0


async def fail():
    divide()


async def failure_shown(window):
    await until(window.banners.error.isVisible)
    return window.banners.error.label.text()


async def add_shell(window):
    return await window.mirror.call(AddMember(workspace_id=window.mirror.workspace.id, name="sh", cli="shell"))


async def test_a_member_and_its_chat_come_and_go_together(window):
    mirror, seen = window.mirror, set()
    mirror.team_changed.connect(lambda: seen.add((len(mirror.members), len(mirror.conversations))))
    member = await add_shell(window)
    await until(lambda: mirror.members)
    await mirror.call(ControlMember(member_id=member.id, action="remove"))
    await until(lambda: not mirror.members)
    assert seen == {(1, 2), (0, 1)}


async def test_a_fault_in_background_work_is_shown_and_logged(window, caplog):
    window.mirror.spawn(fail())
    assert await failure_shown(window) == FAULT
    assert "in divide" in caplog.text


async def test_a_fault_in_a_dialogs_work_is_shown_in_it(window):
    confirm(window.mirror, window, "Sure?", "", "Yes", fail)
    dialog = await dialog_of()
    assert await refusal(dialog) == FAULT
    dialog.reject()


@pytest.mark.parametrize("place", ["slot", "terminal"])
async def test_a_fault_that_nothing_catches_is_shown(window, place):
    with uncaught_errors_to(window.mirror.report, asyncio.get_running_loop()):
        if place == "slot":
            QTimer.singleShot(0, divide)
        else:
            member = await add_shell(window)
            await until(lambda: member_named(window, "sh"))
            window.work_area.open_terminal(member.id)
            await until(lambda: terminal_text(window, "sh").strip())
            window.work_area.panel.panes[member.terminal].view.start_task(fail())
        assert await failure_shown(window) == FAULT


async def test_a_fault_while_following_events_is_shown_and_the_window_catches_up(window, monkeypatch):
    link, states = window.mirror.link, []
    link.changed.connect(lambda: states.append(link.state))
    with monkeypatch.context() as patch:
        patch.setattr(link, "_apply", divide)
        await add_shell(window)
        assert await failure_shown(window) == FAULT
    await until(lambda: link.state is LinkState.UP and member_named(window, "sh"))
    assert LinkState.LOST not in states


@pytest.mark.parametrize("during", ["a request", "catching up"])
async def test_a_fault_of_the_engine_is_shown_as_one(own_world, windows, during):
    window = await windows(own_world)
    mirror, states = window.mirror, []
    mirror.link.changed.connect(lambda: states.append(mirror.link.state))
    with closing(sqlite3.connect(own_world.data / "chat.sqlite3")) as database, database:
        database.execute("INSERT INTO workspaces (path, opened_at) VALUES (x'ff', 1)")  # no record can hold this path
    if during == "a request":
        mirror.spawn(mirror.load_recent())
    else:
        mirror.link.connect_now()
    assert (await failure_shown(window)).startswith(Phrase.UNEXPECTED)
    assert LinkState.LOST not in states and window.banners.engine.isHidden()
