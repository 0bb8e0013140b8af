"""Channels, members, sessions and workspaces, driven through the window."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QPushButton, QToolButton

from golutra_py.gui.members.cli_list import CliChoice
from golutra_py.gui.members.dialog import MemberDialog
from golutra_py.gui.settings.profiles import ProfileDialog, ProfilesDialog
from golutra_py.gui.sidebar.entries import plus_area
from golutra_py.protocol import requests
from golutra_py.protocol.events import MemberChanged
from golutra_py.protocol.merging import SetWorkspaceCommands, WorkspaceCommands
from golutra_py.protocol.models import Profile, Settings
from golutra_py.protocol.roles import ROLES
from golutra_py.protocol.sessions import ListSessions
from tests.gui.driving import (
    accept,
    choose_path,
    click,
    close_window,
    controls,
    dialog_of,
    from_menu,
    member_named,
    named,
    press,
    refusal,
    show_chat,
    shown_text,
    terminal_text,
    texts,
    until,
    write,
)


def titles(window):
    return [entry.title for entry in window.sidebar.conversations.entries]


async def test_a_new_members_chat_opens_only_once_the_member_is_known(window, monkeypatch):
    held, added = [], []
    monkeypatch.setattr(window.mirror.link, "_apply", held.append)
    window.members.added.connect(added.append)
    window.members.add_shell()
    await until(lambda: added and any(isinstance(event, MemberChanged) for event in held))
    while window.chat.conversation.name != "shell":
        window.mirror.apply(held.pop(0))
    assert window.chat.composer.recipients.text() == "To shell (runs it as a command)"


async def test_a_newcomer_tries_a_shell_and_controls_its_queue(bare_world, window):
    await until(window.chat.empty.shell_button.isVisible)
    click(window.chat.empty.shell_button)
    await until(lambda: window.chat.conversation.name == "shell")
    transcript = window.chat.transcript
    assert window.chat.composer.recipients.text() == "To shell (runs it as a command)"
    write(window, "kept=$((6 * 7)); echo $kept")
    await until(lambda: "42" in shown_text(transcript))
    assert "kept=$((6 * 7)); echo $kept" in shown_text(transcript)
    assert "Quote" not in controls(transcript)
    write(window, "echo *a* >/dev/null; false")
    await until(lambda: shown_text(transcript).endswith("echo *a* >/dev/null; false\nExit code 1"))

    write(window, "sleep 100")
    await until(lambda: member_named(window, "shell").busy)
    write(window, "echo queued-$kept")
    await press(window, "Cancel")
    await until(lambda: "Send again" in controls(transcript))
    window.commands["stop_all"].trigger()
    await until(lambda: not member_named(window, "shell").busy)

    write(window, "sleep 100")
    await until(lambda: member_named(window, "shell").busy)
    from_menu(window, "Restart")
    await until(lambda: not member_named(window, "shell").busy and member_named(window, "shell").status == "online")
    from_menu(window, "Clear messages…")
    await accept()
    await until(window.chat.empty.isVisible)

    await until(lambda: member_named(window, "shell").running)  # it is online for a moment before its restart
    from_menu(window, "Stop member")
    await until(lambda: not member_named(window, "shell").running)
    bare_world.call(requests.SaveSettings(settings=Settings(default_shell="no-such-shell")))
    write(window, "echo [$kept]")
    await until(lambda: "Retry" in controls(transcript) and "no-such-shell" in shown_text(transcript))
    bare_world.call(requests.SaveSettings(settings=Settings()))
    await press(window, "Retry")
    await until(lambda: "[]" in shown_text(transcript))


async def test_sessions_show_their_owner_open_come_back_and_end(own_world, windows):
    window = await windows(own_world)
    own_world.post("/v1/tools/spawn_session", b'{"name": "build"}', headers={"X-Golutra-Agent": "robot"})
    sidebar = window.sidebar.conversations
    await until(lambda: "build" in titles(window))
    assert sidebar.entries[-1].caption.startswith("robot")

    def area(title):
        return sidebar.visualItemRect(sidebar.item(titles(window).index(title)))

    QTest.mouseClick(sidebar.viewport(), Qt.MouseButton.LeftButton, pos=area("build").center())
    QTest.mouseClick(
        sidebar.viewport(), Qt.MouseButton.LeftButton, pos=plus_area(area("Shell sessions")).center().toPoint()
    )
    await until(lambda: len(window.work_area.panel.panes) == 2)
    view = window.work_area.panel.current.view
    await until(lambda: view.link.state.alive and any(line.text.strip() for line in view.link.lines.values()))
    QTest.keyClicks(view, "touch typed\r")
    await until((own_world.project / "typed").exists)
    assert [session.owner for session in window.mirror.sessions.values()] == ["robot", "ann"]

    window.work_area.panel.set_layout("split")
    layout = window.work_area.panel.save_state()
    await close_window(window)
    window = await windows(own_world)
    assert window.work_area.terminal_shown
    assert window.work_area.panel.save_state() == layout

    window.sessions.menu(next(iter(window.mirror.sessions.values()))).actions()[-1].trigger()
    await accept()
    await until(lambda: "build" not in titles(window) and len(window.work_area.panel.panes) == 1)
    assert [session.owner for session in own_world.call(ListSessions())] == ["ann"]


async def test_a_channel_is_made_changed_exported_and_deleted(bare_world, window):
    window.commands["new_channel"].trigger()
    dialog = await dialog_of()
    dialog.findChild(QLineEdit).setText("General")
    assert "general" in (await refusal(dialog)).lower()
    await accept("plans")
    await until(lambda: window.chat.conversation.name == "#plans")
    from_menu(window, "Rename…")
    await accept("计划")
    from_menu(window, "Pin")
    from_menu(window, "Mute")
    await until(lambda: titles(window)[:2] == ["Pinned", "#计划"] and window.chat.conversation.muted)
    assert window.chat.composer.editor.placeholderText() == "Message #计划"

    write(window, "**Ship** it")
    await until(lambda: texts(window))
    from_menu(window, "Export as Markdown…")
    exported = bare_world.home / "plans.md"
    await choose_path(exported)
    await until(exported.exists)
    heading, author, text = exported.read_text().strip().split("\n\n")
    assert (heading, author[:7], text) == ("# #计划", "## ann ", "**Ship** it")

    from_menu(window, "Delete channel…")
    assert not (await dialog_of()).action_button.isDefault()
    await accept()
    await until(lambda: window.chat.conversation.name == "#general" and "Pinned" not in titles(window))


async def test_an_export_says_what_it_left_out(bare_world, window):
    commands = WorkspaceCommands(check="psql postgres://app:hunter2secret@db/app")
    bare_world.call(SetWorkspaceCommands(workspace_id=window.mirror.workspace.id, commands=commands))
    window.commands["export_team"].trigger()
    await choose_path(team := bare_world.home / "team.toml")
    await until(
        lambda: (dialog := QApplication.activeModalWidget()) and dialog.windowTitle() == "The team was exported"
    )
    shown = (dialog := await dialog_of()).findChild(QPlainTextEdit).toPlainText()
    assert "check" in shown and team.read_text().startswith(f"# Left out: {shown}\n")
    dialog.reject()


async def test_a_team_moves_to_another_workspace_by_file_and_a_moved_folder_is_located(bare_world, window):
    bare_world.add("sh", "shell")
    await show_chat(window, "sh")
    from_menu(window, "Duplicate…")
    await accept()
    await until(lambda: window.chat.conversation.name == "sh2")
    from_menu(window, "Rename…")
    await accept("runner")
    window.commands["export_team"].trigger()
    team = bare_world.home / "team.toml"
    await choose_path(team)
    await until(team.exists)

    other = bare_world.home / "other 项目"
    other.mkdir()
    window.mirror.open(str(other))
    await until(lambda: window.mirror.workspace.name == other.name)
    team.write_bytes(b"\xef\xbb\xbf" + team.read_bytes().replace(b"\n", b"\r\n"))
    window.commands["import_team"].trigger()
    await choose_path(team)
    plan = (await dialog_of()).findChild(QPlainTextEdit).toPlainText()
    assert "runner\n  $ " in plan
    assert not window.mirror.members
    await accept()
    await until(lambda: [member.name for member in window.mirror.members.values()] == ["sh", "runner"])

    moved = shutil.move(bare_world.project, bare_world.home / "moved")
    window.commands["workspaces"].trigger()
    picker = window.finding.picker
    await until(lambda: picker.results.choices and picker.results.choices[0].detail == "The folder is gone. Locate it…")
    picker.results.picked.emit(picker.results.choices[0])
    await choose_path(moved)
    await until(lambda: window.mirror.workspace.name == "moved" and member_named(window, "runner"))
    listed = next(each for each in window.machines.listed() if each.name == other.name)
    window.rail.menu(listed).actions()[-1].trigger()
    await until(lambda: [each.name for each in window.mirror.recent] == ["moved"])


async def test_profiles_keep_their_key_out_of_our_files(own_world, windows):
    own_world.env |= {
        "PYTHON_KEYRING_BACKEND": "keyrings.alt.file.PlaintextKeyring",
        "XDG_DATA_HOME": str(own_world.home),
    }
    window = await windows(own_world)
    window.commands["profiles"].trigger()
    listing = await dialog_of(ProfilesDialog)
    click(named(listing, QPushButton, "New profile…"))
    dialog = await dialog_of(ProfileDialog)
    dialog.preset.setCurrentIndex(1)
    preset = next(cli for cli in window.mirror.clis if cli.name == dialog.cli.value).presets[0]
    dialog.place.choose("variable")
    dialog.variable.setText("sk-secret-1")
    assert "not the key" in await refusal(dialog)
    dialog.place.choose("keyring")
    dialog.key.setText("sk-secret-1")
    await accept()
    click(named(listing, QToolButton, f"Edit {preset.name}"))
    (await dialog_of(ProfileDialog)).model.setEditText("other")
    await accept()
    (saved,) = own_world.call(requests.ListProfiles())
    assert (saved.endpoint, saved.model, saved.key_in_keyring) == (preset.endpoint, "other", True)
    assert not [path for path in own_world.data.rglob("*") if path.is_file() and b"sk-secret" in path.read_bytes()]
    click(named(listing, QToolButton, f"Delete {preset.name}"))
    await accept()
    assert own_world.call(requests.ListProfiles()) == []


@pytest.mark.slow
async def test_a_member_gets_a_worktree_or_comes_from_a_file(bare_world, window):
    window.commands["add_member"].trigger()
    dialog = await dialog_of(MemberDialog)
    click(dialog.worktree)
    assert "needs a git repository" in await refusal(dialog)
    for command in ("init -q", "-c user.name=a -c user.email=a@example.org commit -q --allow-empty -m first"):
        subprocess.run(["git", *command.split()], cwd=bare_world.project, env=bare_world.env, check=True)
    await accept("apart")
    assert bare_world.data in Path(bare_world.member("apart").folder).parents

    definition = bare_world.project / "repl.toml"
    definition.write_text(f"command = '{sys.executable} -q'\npromt = '>>>'\n")
    click(window.sidebar.add_button)
    dialog = await dialog_of(MemberDialog)
    click(dialog.file_button)
    await choose_path(definition)
    problem = await refusal(dialog)
    assert "repl.toml" in problem and "promt" in problem
    definition.write_text(definition.read_text().replace("promt", "prompt"))
    await accept(dialog=dialog)
    await until(lambda: member_named(window, "repl") and member_named(window, "repl").status == "online")


async def test_geminis_configuration_changes_only_once_the_user_agrees(world, windows):
    window, extension = await windows(world), world.home / ".gemini/extensions/golutra-py"
    window.commands["add_member"].trigger()
    dialog = await dialog_of(MemberDialog)
    assert not dialog.link_button.isVisible()
    click(named(dialog, CliChoice, "Gemini CLI"))
    click(dialog.link_button)
    click(QApplication.activeModalWidget().cancel_button)
    assert not extension.exists()
    click(dialog.link_button)
    await accept()
    assert extension.exists()
    await until(lambda: not dialog.link_button.isVisible())


async def test_an_agent_is_set_up_led_paused_and_commanded(world, windows):
    world.call(requests.SaveSettings(settings=Settings(handoff_budget=1)))
    profile = Profile(name="mine", cli="claude", endpoint=world.model.url, key_variable="MY_KEY")
    world.env["MY_KEY"] = "sk-test"
    world.call(requests.SaveProfile(profile=profile))
    world.add("bob", "claude")
    window = await windows(world)
    composer, transcript = window.chat.composer, window.chat.transcript
    window.commands["add_member"].trigger()
    dialog = await dialog_of(MemberDialog)
    click(named(dialog, CliChoice, "Claude Code"))
    dialog.avatar.setText("🦊")
    click(dialog.presets["lead"])
    dialog.arguments.setText("--name 'open")
    assert "open quote" in await refusal(dialog)
    dialog.arguments.clear()
    assert not dialog.approval.warning.isVisible()
    dialog.approval.mode.choose("edits")
    assert dialog.approval.warning.isVisible()
    await until(lambda: dialog.profile.findData("mine") > 0)
    dialog.profile.choose("mine")
    dialog.model.box.setEditText("sonnet")
    await accept("ada")
    spec = world.member("ada").spec
    assert (spec.avatar, spec.role, spec.approval) == ("🦊", ROLES["lead"], "edits")
    assert (spec.profile, spec.model) == ("mine", "sonnet")

    await until(lambda: window.chat.conversation.name == "ada")
    await show_chat(window, "#general")
    assert composer.recipients.text() == "To ada (becomes this channel's lead)"
    from_menu(window, "Lead", "ada")
    await until(lambda: composer.recipients.text() == "To ada")
    composer.editor.set_text("@BOB and `@ada`")
    assert composer.recipients.text() == "To bob"
    composer.editor.clear()
    write(window, world.script("@bob " + world.script("Bob's answer. " + world.script("Passed on."))))
    await until(lambda: "Continue" in controls(transcript), 90)
    assert "Passed on." not in texts(window)
    await press(window, "Continue")
    await until(lambda: "Passed on." in texts(window))

    await show_chat(window, "ada")
    write(window, "/unlisted")
    await until(lambda: any("[ann]: /unlisted" in call.body for call in world.model.calls))
    await until(lambda: not member_named(window, "ada").busy)
    write(window, "/clear", send=False)
    window.commands["send_command"].trigger()
    await until(lambda: "/clear" in texts(window) and "[ann]: /unlisted" not in world.screen("ada"))
    assert not any("[ann]: /clear" in call.body for call in world.model.calls)

    from_menu(window, "Edit…")
    (await dialog_of(MemberDialog)).approval.mode.choose("default")
    await accept()
    assert world.member("ada").spec == spec.model_copy(update={"approval": "default"})

    async def ask(text):
        """What the model was given."""
        write(window, key := world.script(text))
        await until(lambda: text in texts(window) and not member_named(window, "ada").busy)
        return next(call.body for call in world.model.calls if call.key == key)

    def restarts():
        return sum(member.name == "ada" and member.status == "starting" for member in changes)

    changes = []
    window.mirror.member_changed.connect(changes.append)
    await ask("A thing to remember.")
    click(window.banners.advice.button)
    await until(restarts)
    assert "A thing to remember." in await ask("Back.")
    changes.clear()
    click(window.chat.header.gauges.model)
    await accept("claude-haiku-4-5")
    await until(restarts)
    after = await ask("Changed.")
    assert "A thing to remember." in after and "claude-haiku-4-5" in after
    from_menu(window, "Restart without memory…")
    await accept()
    assert "A thing to remember." not in await ask("Fresh.")

    await until(lambda: not member_named(window, "ada").busy)
    world.keys("ada", "my draft ")
    await until(lambda: "my draft" in world.screen("ada"))
    write(window, "held words")
    await press(window, "Paste there")
    await until(lambda: "held words" in terminal_text(window, "ada") and "without Enter" in shown_text(transcript))
    assert not any("held words" in call.body for call in world.model.calls)
