"""Merge, Update, Commit and set-up through the window, on a real engine and real git."""

from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel

from golutra_py.gui.merging.dialog import MergeDialog
from golutra_py.gui.merging.set_up import SetUpDialog
from golutra_py.gui.merging.workspace_commands import WorkspaceCommandsDialog
from golutra_py.protocol.merging import GetWorkspaceCommands, SetWorkspaceCommands, WorkspaceCommands
from golutra_py.protocol.sessions import DestroySession
from tests.gui.board.crew import Crew
from tests.gui.driving import accept, activate, choose, click, dialog_of, member_named, show_chat, texts, until
from tests.merging.project import Tree

pytestmark = pytest.mark.slow


@pytest.fixture
def project(bare_world):
    project = Tree(bare_world.project, bare_world.env)
    project.git("init", "--quiet", "--initial-branch=main")
    project.git("config", "user.name", "Ann")
    project.git("config", "user.email", "ann@example.com")
    project.commit("first", a="a\n", **{".gitignore": ".env\n"})
    return project


async def add_ada(world, window, cli="shell"):
    ada = Tree(world.add("ada", cli, worktree=True).folder, world.env)
    await show_chat(window, "ada")
    await until(lambda: member_named(window, "ada").running)  # what appears before that is the set-up's
    return ada


async def open_form(window):
    await until(window.chat.branch_bar.merge_button.isVisible)
    click(window.chat.branch_bar.merge_button)
    dialog = await dialog_of(MergeDialog)
    await until(dialog.form.isVisible)
    return dialog


def listed(files):
    return [files.item(index).text() for index in range(files.count())]


async def test_a_check_is_set_watched_and_passed_and_the_work_is_merged(bare_world, project, window):
    ada, bar = await add_ada(bare_world, window), window.chat.branch_bar
    ada.commit("Add b", b="b\n")
    project.commit("second", c="c\n")
    await until(lambda: bar.position.text() == "1 file, +1 −0 · 1 behind")
    assert (bar.branch.text(), bar.target.text()) == ("golutra/ada", "→ main")

    dialog = await open_form(window)
    assert (listed(dialog.form.files), dialog.form.message.toPlainText()) == (["b"], "Add b")
    dialog.form.message.insertPlainText("Please: ")
    click(dialog.form.check_button)
    commands = await dialog_of(WorkspaceCommandsDialog)
    await until(commands.action_button.isEnabled)
    commands.check.setPlainText("[ -e b ] || exit 0; echo Ready?; read answer; echo Got $answer; [ $answer = y ]")
    await accept(dialog=commands)
    await until(lambda: "echo Ready?" in dialog.form.check.text())

    click(dialog.action_button)
    view = dialog.terminal.view
    await until(lambda: view.isVisible() and any("Ready?" in line.text for line in view.link.lines.values()))
    QTest.keyClicks(view, "n")
    QTest.keyClick(view, Qt.Key.Key_Return)
    await until(dialog.output.isVisible)
    assert dialog.output.toPlainText().endswith("Got n")
    assert (dialog.summary.text(), project.subjects) == (
        "The check failed with exit code 1, so nothing was merged.",
        ["second", "first"],
    )
    assert not dialog.send_button.isVisible()  # a shell would run the message

    click(dialog.back_button)
    click(dialog.action_button)
    await until(lambda: view.isVisible() and view.link.state.alive)
    click(dialog.cancel_button)
    await until(lambda: bar.position.text() == "Running the check…")
    click(bar.merge_button)
    view = (await dialog_of(MergeDialog)).terminal.view
    await until(lambda: view.isVisible() and view.link.state.alive)
    QTest.keyClicks(view, "y")
    QTest.keyClick(view, Qt.Key.Key_Return)
    await until(lambda: bar.position.text() == "Nothing to merge" and bar.merge_button.text() == "Merge…")
    assert project.subjects == ["Please: Add b", "second", "first"]
    await until(lambda: texts(window) == [f"ada's work was merged into main as {project.head[:7]}."])


async def test_the_conflicts_of_an_update_go_to_the_member_with_one_click(bare_world, project, window, tmp_path):
    (cli := tmp_path / "echo.toml").write_text('command = ["cat"]\nprompt = ">"\n')
    ada, bar = await add_ada(bare_world, window, str(cli)), window.chat.branch_bar
    ada.write("a", "ada\n")
    project.commit("second", a="ann\n")
    await until(bar.update_button.isVisible)
    click(bar.update_button)
    await until(
        lambda: bar.merge_button.text() == "Show…" and not window.merges.run(member_named(window, "ada").id).under_way
    )
    click(bar.merge_button)
    dialog = await dialog_of(MergeDialog)
    assert listed(dialog.problem_files) == ["a"]
    click(dialog.send_button)
    await until(lambda: texts(window) and "left conflicts in these files" in texts(window)[0])
    assert ("<<<<<<<" in ada.read("a"), project.read("a")) == (True, "ann\n")


async def test_a_member_without_a_worktree_gets_commit(bare_world, project, window):
    bare_world.add("sh", "shell")
    await show_chat(window, "sh")
    project.write("b", "b\n")
    project.write("mine", "mine\n")
    dialog = await open_form(window)
    assert (window.chat.branch_bar.merge_button.text(), dialog.action_button.isEnabled()) == ("Commit…", False)
    dialog.form.files.item(0).setCheckState(Qt.CheckState.Checked)
    dialog.form.message.setPlainText("Add b")
    await accept(dialog=dialog)
    assert (project.subjects, project.status) == (["Add b", "first"], ["?? mine"])


async def test_set_up_is_retried_a_shell_opens_there_and_removal_warns(bare_world, project, window):
    commands = WorkspaceCommands(setup="[ -e .env ] || { touch .env; echo No network; exit 7; }")
    bare_world.call(SetWorkspaceCommands(workspace_id=window.mirror.workspace.id, commands=commands))
    bare_world.run("member", "add", "ada", "--cli", "shell", "--worktree")
    await show_chat(window, "ada")
    await until(lambda: window.chat.branch_bar.position.text() == "Set-up failed")
    click(window.chat.branch_bar.set_up_button)
    dialog = await dialog_of(SetUpDialog)
    assert dialog.output.toPlainText() == "No network"
    click(dialog.retry_button)
    await until(lambda: member_named(window, "ada").running)

    await activate(window)
    before = set(window.mirror.sessions)
    window.commands["new_session"].trigger()
    (session_id,) = await until(lambda: window.mirror.sessions.keys() - before)
    assert window.mirror.sessions[session_id].cwd == member_named(window, "ada").folder
    bare_world.call(DestroySession(session_id=session_id))

    Path(member_named(window, "ada").folder, ".env").write_text("KEY=1\n")  # what the set-up left can be made again
    window.members.remove(member_named(window, "ada"))
    dialog = await dialog_of()
    assert any("ignored files" in each.text() and ".env" in each.text() for each in dialog.findChildren(QLabel))
    await accept(dialog=dialog)


@pytest.mark.parametrize("ticked", [False, True])
async def test_ignored_files_go_with_a_member_only_if_the_box_is_ticked(bare_world, project, window, ticked):
    ada = await add_ada(bare_world, window)
    ada.write(".env", "KEY=1\n")
    window.members.remove(member_named(window, "ada"))
    box = (await dialog_of()).findChild(QCheckBox)
    assert not box.isChecked()
    box.setChecked(ticked)
    await accept()
    assert Path(ada.root, ".env").exists() is not ticked


async def test_the_merge_key_is_for_the_member_whose_changes_are_shown(bare_world, project, window):
    await add_ada(bare_world, window)
    bare_world.add("builder", "shell", worktree=True)

    async def offered(start):
        start()
        title = (dialog := await dialog_of(MergeDialog)).windowTitle()
        dialog.reject()
        return [name for name in ("ada", "builder") if name in title]

    key = window.commands["merge"]
    await show_chat(window, "builder")
    window.review.open_member(member_named(window, "ada"))
    assert await offered(key.trigger) == ["ada"]
    assert await offered(window.chat.branch_bar.merge_button.click) == ["builder"]
    await show_chat(window, "#general")
    assert await offered(key.trigger) == ["ada"]
    window.review.close_review()
    assert not key.isEnabled()
    await show_chat(window, "builder")
    assert await offered(key.trigger) == ["builder"]


async def test_a_closed_dialog_starts_nothing_when_the_end_of_a_merge_is_heard_late(bare_world, project, window):
    (await add_ada(bare_world, window)).commit("Add b", b="b\n")
    dialog, member, faults = await open_form(window), member_named(window, "ada"), []
    window.mirror.failed.connect(faults.append)
    window.mirror.member_changed.emit(member.model_copy(update={"merge_stage": "merging"}))
    dialog.accept()
    window.mirror.member_changed.emit(member)
    QApplication.sendPostedEvents(dialog, QEvent.Type.DeferredDelete)
    await window.mirror.load_recent()
    assert faults == []


def set_check(window, world, check):
    world.call(SetWorkspaceCommands(workspace_id=window.mirror.workspace.id, commands=WorkspaceCommands(check=check)))


async def test_only_the_work_that_was_shown_is_merged_into_the_branch_that_was_chosen(bare_world, project, window):
    project.git("branch", "release")
    project.commit("unreleased", u="u\n")
    ada = await add_ada(bare_world, window)
    ada.commit("Add b", b="b\n")
    dialog = await open_form(window)
    assert dialog.form.branch.currentText() == "main"
    choose(dialog.form.branch, "release")
    assert dialog.summary.text().startswith("This work was made for main. Only its own changes go into release")

    ada.write("unseen", "x\n")
    click(dialog.action_button)
    await until(dialog.again_button.isVisible)
    assert dialog.summary.text() == "ada's work has changed since it was shown, so nothing was merged."
    click(dialog.again_button)
    await until(dialog.form.isVisible)
    assert (listed(dialog.form.files), dialog.form.branch.currentText()) == (["b", "unseen"], "release")
    await accept(dialog=dialog)
    assert project.git("ls-tree", "--name-only", "release").split() == [".gitignore", "a", "b", "unseen"]
    assert project.subjects == ["unreleased", "first"]


async def test_work_without_a_target_is_merged_only_once_a_branch_is_chosen(bare_world, project, window):
    project.git("checkout", "--quiet", "--detach")
    (await add_ada(bare_world, window)).commit("Add b", b="b\n")
    dialog = await open_form(window)
    assert (dialog.form.branch.currentText(), dialog.action_button.isEnabled()) == ("Choose a branch…", False)
    choose(dialog.form.branch, "main")
    await accept(dialog=dialog)
    assert project.git("log", "--format=%s", "main").splitlines() == ["Add b", "first"]


async def test_push_takes_only_what_was_shown_and_its_check_can_be_stopped(bare_world, project, window, tmp_path):
    project.git("init", "--quiet", "--bare", str(remote := tmp_path / "remote.git"))
    project.git("remote", "add", "origin", str(remote))
    set_check(window, bare_world, "echo Testing; sleep 600")
    ada = await add_ada(bare_world, window)
    ada.commit("Add b", b="b\n")
    dialog = await open_form(window)
    ada.write("unseen", "x\n")
    click(dialog.push_button)
    await until(dialog.again_button.isVisible)
    click(dialog.again_button)
    await until(dialog.form.isVisible)
    click(dialog.push_button)
    view = dialog.terminal.view
    await until(lambda: view.isVisible() and any("Testing" in line.text for line in view.link.lines.values()))
    click(dialog.stop_button)
    await until(dialog.form.isVisible)
    assert project.git("ls-remote", "origin") == ""


async def test_a_check_that_cannot_run_leads_to_the_suggested_commands(bare_world, project, window):
    project.commit("Lock", **{"package-lock.json": "{}\n"})
    set_check(window, bare_world, "no-such-test-runner")
    (await add_ada(bare_world, window)).commit("Add b", b="b\n")
    dialog = await open_form(window)
    click(dialog.action_button)
    await until(dialog.commands_button.isVisible)
    assert dialog.summary.text().startswith("A clean checkout cannot run the check.")
    assert "no-such-test-runner" in dialog.output.toPlainText()
    click(dialog.commands_button)
    commands = await dialog_of(WorkspaceCommandsDialog)
    await until(commands.setup_suggestion.isVisible)
    assert (commands.setup.toPlainText(), commands.check_suggestion.label.text()) == ("", "Suggested: npm test")
    click(commands.setup_suggestion.use_button)
    assert commands.setup_suggestion.isHidden()
    await accept(dialog=commands)
    saved = bare_world.call(GetWorkspaceCommands(workspace_id=window.mirror.workspace.id))
    assert saved == WorkspaceCommands(setup="npm ci", check="no-such-test-runner")


async def agent_with_work(world, window, words):
    crew = Crew(world, check="")
    ada = Tree(crew.add("ada", "").folder, world.env)
    crew.words_commits("ada", words)
    await show_chat(window, "ada")
    await until(lambda: member_named(window, "ada").status == "online")
    ada.write("b", "b\n")
    return crew


async def test_the_agent_writes_the_message_and_rewrites_one_that_a_hook_refuses(bare_world, window):
    crew = await agent_with_work(bare_world, window, "echo Add the letter b")
    crew.project.hook("commit-msg", 'grep -q ^feat: "$1" || { echo Start with feat:; exit 1; }')
    dialog = await open_form(window)
    await until(lambda: dialog.form.message.toPlainText() == "Add the letter b")
    click(dialog.action_button)
    await until(dialog.rewrite_button.isVisible)
    assert (dialog.summary.text(), dialog.output.toPlainText().strip()) == (
        "Your commit-msg hook refused the message.",
        "Start with feat:",
    )
    crew.words_commits("ada", "echo feat: add the letter b")
    click(dialog.rewrite_button)
    await until(lambda: dialog.form.message.toPlainText() == "feat: add the letter b")
    assert any("A hook refused" in text and "Start with feat:" in text for text in texts(window))
    await accept(dialog=dialog)
    assert crew.project.subjects == ["feat: add the letter b", "first"]


async def test_a_message_that_the_user_types_meanwhile_is_kept(bare_world, window, tmp_path):
    go = tmp_path / "go"
    crew = await agent_with_work(bare_world, window, f"until [ -e {go} ]; do sleep 0.05; done; echo Add the letter b")
    dialog = await open_form(window)
    assert dialog.form.message.placeholderText().startswith("ada is writing a message.")
    assert (dialog.form.message.toPlainText(), dialog.action_button.isEnabled()) == ("", False)
    QTest.keyClicks(dialog.form.message, "My words")
    assert dialog.action_button.isEnabled()
    go.touch()
    await until(dialog.form.write_button.isVisible)
    await accept(dialog=dialog)
    assert crew.project.subjects == ["My words", "first"]
