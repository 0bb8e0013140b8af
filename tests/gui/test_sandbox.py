"""The sandbox's choices, marks and questions, through the window on a real engine."""

import os
import sqlite3
import sys
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.gui.members.cli_list import CliChoice
from golutra_py.gui.members.dialog import MemberDialog
from golutra_py.gui.members.reach import ReachDialog
from golutra_py.gui.merging.dialog import MergeDialog
from golutra_py.gui.merging.sandbox_dialog import SandboxDialog
from golutra_py.protocol.sandbox import Allowance, GetSandbox, SandboxChoices
from tests.gui.board.crew import Crew
from tests.gui.driving import (
    accept,
    activate,
    choose,
    click,
    dialog_of,
    from_menu,
    member_named,
    named,
    show_chat,
    until,
)
from tests.merging.project import Tree
from tests.rig.sshd import write_program

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs bubblewrap")]


def choices(world):
    return world.call(GetSandbox(workspace_id=world.team().workspace.id))


def store_choices(world, **values):
    """Writes them straight into the database, as the upgrade does."""
    with closing(sqlite3.connect(world.data / "chat.sqlite3")) as database, database:
        row = SandboxChoices(**values).model_dump_json(), str(world.project)
        database.execute("UPDATE workspaces SET sandbox = ? WHERE path = ?", row)


async def merge_until_asked(window, world, crew):
    ada = crew.add("ada", "true")
    await show_chat(window, "ada")
    await until(lambda: member_named(window, "ada").running and window.commands["merge"].isEnabled())
    Tree(ada.folder, world.env).commit("Add b", b="b\n")
    window.commands["merge"].trigger()
    dialog = await dialog_of(MergeDialog)
    await until(dialog.form.isVisible)
    click(dialog.action_button)
    await until(dialog.sandbox.isVisible)
    return dialog


async def run_from_switcher(window, words):
    await until(lambda: QApplication.activeModalWidget() is None)
    await activate(window)
    window.commands["switcher"].trigger()
    picker = window.finding.picker
    QTest.keyClicks(picker.query, words)
    await until(lambda: picker.results.choices and picker.results.choices[0].title.startswith(words))
    QTest.keyClick(picker.query, Qt.Key.Key_Return)


async def test_a_member_works_unasked_in_a_sandbox_and_shows_what_it_can_reach(world, windows):
    (world.home / ".ssh").mkdir(exist_ok=True)
    window = await windows(world)
    window.commands["add_member"].trigger()
    dialog = await dialog_of(MemberDialog)
    click(named(dialog, CliChoice, "Claude Code"))
    await until(dialog.approval.confine.isVisible)
    assert not dialog.approval.confine.isChecked()
    choose(dialog.approval.mode, "Work unasked, in a sandbox")
    assert dialog.approval.confine.isChecked()
    await accept("ada")
    spec = world.member("ada").spec
    assert (spec.approval, spec.sandbox) == ("never", None)

    await until(window.chat.header.sandbox_mark.isVisible)
    assert not window.chat.header.gauges.approval.warns and window.chat.unconfined_bar.isHidden()
    click(window.chat.header.sandbox_mark)
    reach = await dialog_of(ReachDialog)
    await until(lambda: str(world.project) in reach.writes.toPlainText().splitlines())
    assert str(world.home / ".ssh") in reach.hidden.toPlainText().splitlines()
    reach.reject()

    from_menu(window, "Edit…")
    controls = (await dialog_of(MemberDialog)).approval
    controls.confine.click()
    assert controls.mode.currentText() == "Never ask" and "change any file" in controls.warning.text()
    await accept()
    await until(lambda: member_named(window, "ada").spec.sandbox is False)
    from_menu(window, "Duplicate…")
    await accept("bob")
    assert world.member("bob").spec.sandbox is False
    await show_chat(window, "bob")
    assert not window.chat.header.sandbox_mark.isVisible() and not window.commands["reach"].isEnabled()


async def test_a_denied_path_is_allowed_in_the_merge_dialog_and_taken_away_again(bare_world, window, tmp_path):
    (data := tmp_path.resolve() / "data").write_text("words\n")
    crew = Crew(bare_world, f"cat {data}")
    dialog = await merge_until_asked(window, bare_world, crew)
    assert str(data) in dialog.sandbox.denied.label.text() and window.banners.sandbox.denied.isVisible()
    click(dialog.sandbox.denied.yes_button)
    await until(lambda: crew.project.subjects == ["Add b", "first"] and not window.banners.sandbox.has_question)

    await run_from_switcher(window, "Sandbox and allowed paths")
    dialog = await dialog_of(SandboxDialog)
    assert dialog.allowed.item(0).text().startswith(str(data))
    click(dialog.remove_button)
    await until(lambda: dialog.allowed.count() == 0)
    (bare_world.home / "models").mkdir(exist_ok=True)
    dialog.read_only.click()
    QTest.keyClicks(dialog.path, "~/models")
    QTest.keyClick(dialog.path, Qt.Key.Key_Return)
    await until(lambda: dialog.error.isVisible() or (dialog.allowed.count() and not dialog.path.text()))
    assert dialog.error.text() == ""
    assert choices(bare_world).allowed == [Allowance(path=str(bare_world.home / "models"), read_only=True)]
    dialog.confine.click()
    await until(lambda: dialog.consequence.text() == "They run agents' code with your own rights.")
    assert choices(bare_world).checks == "off"


async def test_the_bars_ask_one_thing_at_a_time_and_only_in_their_workspace(world, windows, tmp_path):
    ada = world.add("ada", "claude", approval="never", sandbox=False)
    denied = [Allowance(path="/srv/<b>one\u202e", read_only=True), Allowance(path="/srv/two")]
    store_choices(world, denied=denied, offered=[ada.id])
    window = await windows(world)
    bars = window.banners.sandbox
    await until(bars.denied.isVisible)
    assert all(part in bars.denied.label.text() for part in ("/srv/<b>one\\u202e", "read only", "1 of 2"))
    await run_from_switcher(window, "Turn down the path")
    await until(lambda: "/srv/two" in bars.denied.label.text())
    assert "read and write" in bars.denied.label.text() and choices(world).allowed == []

    assert "ada" in bars.offered.label.text()
    click(bars.offered.yes_button)
    await until(lambda: bars.offered.isHidden() and member_named(window, "ada").sandbox)
    assert not window.commands["confine_members"].isEnabled()
    (other := tmp_path / "other").mkdir()
    window.mirror.open(str(other))
    await until(lambda: window.mirror.workspace.name == "other")
    assert not bars.has_question and not window.commands["allow_denied"].isEnabled()


@pytest.mark.full
async def test_with_no_sandbox_nothing_claims_one_and_the_merge_asks_first(own_world, windows, tmp_path):
    write_program(tmp_path / "bin/bwrap", "echo 'bwrap: No permissions to create new namespace' >&2; exit 1")
    own_world.env["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{own_world.env['PATH']}"
    crew = Crew(own_world)
    window = await windows(own_world)
    dialog = await merge_until_asked(window, own_world, crew)
    assert "There is no sandbox" in dialog.sandbox.asks.label.text() and crew.project.subjects == ["first"]
    click(dialog.sandbox.asks.yes_button)
    await until(lambda: crew.project.subjects == ["Add b", "first"] and not window.banners.sandbox.has_question)
    assert choices(own_world).checks == "off"

    own_world.add("bob", str(crew.folder / "ada.toml"), sandbox=True)
    await show_chat(window, "bob")
    await until(window.chat.unconfined_bar.isVisible)
    assert "There is no sandbox" in window.chat.unconfined_bar.label.text()
    assert not window.chat.header.sandbox_mark.isVisible()
    from_menu(window, "Edit…")
    controls = (await dialog_of(MemberDialog)).approval
    assert controls.confine.isHidden()
    assert "There is no sandbox" in controls.warning.text()
    await accept()
    assert own_world.member("bob").spec.sandbox is True
