"""A team of real CLIs takes a change from a request to a merge, through the window alone."""

import pytest

from golutra_py.gui.merging.dialog import MergeDialog
from golutra_py.gui.review.sending import SendDialog
from golutra_py.protocol.merging import SetWorkspaceCommands, WorkspaceCommands
from golutra_py.protocol.requests import UpdateConversation
from tests.gui.driving import (
    accept,
    activate,
    click,
    controls,
    dialog_of,
    member_named,
    press,
    show_chat,
    texts,
    until,
    write,
)
from tests.gui.review.reading import click_control, in_view, open_review, settled, write_comment
from tests.merging.project import Tree

ASKS_FOR_MESSAGE = "Answer with only"


def start_team(world):
    project = Tree(world.project, world.env)
    project.git("init", "--quiet", "--initial-branch=main")
    project.git("config", "user.name", "Ann")
    project.git("config", "user.email", "ann@example.com")
    project.commit("first", **{"retry.py": "ATTEMPTS = 1\n", "notes.txt": "notes\n"})
    lead = world.add("lead", "codex", approval="never")
    builder = world.add("builder", "claude", approval="never", worktree=True)
    world.add("reviewer", "claude", approval="never")
    general = world.conversation("#general")
    world.call(UpdateConversation(conversation_id=general.id, lead_id=lead.id))
    return project, Tree(builder.folder, world.env)


@pytest.mark.full
async def test_a_change_goes_from_a_request_through_a_comment_an_undo_and_a_failed_check_to_a_merge(world, windows):
    project, worktree = start_team(world)
    window = await windows(world)
    transcript = window.chat.transcript
    mend = world.script({"shell": "echo 'Three attempts.' > CHANGES"}, "I added the change log.")
    check = f"test -e CHANGES || {{ echo No change log: {mend}; exit 3; }}"
    world.call(SetWorkspaceCommands(workspace_id=window.mirror.workspace.id, commands=WorkspaceCommands(check=check)))

    reviewed = world.script("Reviewed, and ready for you.")
    review = world.script({"tool": "read_changes", "args": {"member": "builder"}}, f"It looks right. {reviewed}")
    built = world.script(f"@reviewer check the builder's work. {review}")
    build = world.script({"shell": "echo 'ATTEMPTS = 30' > retry.py"}, f"It retries now. {built}")
    write(window, "Make uploads retry. " + world.script(f"@builder raise the attempts. {build}"))
    await until(lambda: texts(window)[-1:] == ["Reviewed, and ready for you."], 120)
    assert any("+ATTEMPTS = 30" in call.body for call in world.model.calls if call.key == review)

    await press(window, "Show the changes: 1 file, +1 −1")
    panel = await settled(window.review.panel)
    assert (panel.title.text(), in_view(panel.view)) == ("builder", ["# retry.py", "-ATTEMPTS = 1", "+ATTEMPTS = 30"])
    fix = world.script({"shell": "echo 'ATTEMPTS = 3' > retry.py"}, "Three it is.")
    click_control(panel.view, "+ATTEMPTS = 30", "comment")
    await write_comment(panel, f"Three are enough. {fix}")
    await until(panel.footer.send_button.isVisible)
    click(panel.footer.send_button)
    await accept(dialog=await dialog_of(SendDialog))
    await activate(window)
    await show_chat(window, "builder")
    await until(lambda: "Three it is." in texts(window) and "Undo" in controls(transcript))
    assert all(part in world.prompts(fix)[0] for part in ("retry.py:1", "ATTEMPTS = 30", "Three are enough."))

    write(window, "Tidy up. " + world.script({"shell": "rm notes.txt"}, "I removed the notes."))
    await until(lambda: "Show the changes: 1 file, +0 −1" in controls(transcript))
    await press(window, "Undo")
    await until(lambda: "Redo" in controls(transcript))
    assert worktree.read("notes.txt") == "notes\n"

    click(window.chat.header.review_button)
    await open_review(window)
    assert in_view(panel.view) == ["# retry.py", "-ATTEMPTS = 1", "+ATTEMPTS = 3", f">> Three are enough. {fix}"]
    world.model.scripts[ASKS_FOR_MESSAGE] = [{"text": "```commit\nRetry uploads three times\n```"}]
    dialog = await merge(panel)
    await until(dialog.send_button.isVisible)
    assert ("No change log" in dialog.output.toPlainText(), project.subjects) == (True, ["first"])
    click(dialog.send_button)
    await until(lambda: "# CHANGES" in in_view(panel.view) and not member_named(window, "builder").busy)
    assert "notes.txt" in world.prompts(ASKS_FOR_MESSAGE)[0]  # the undo is told with the next message

    await activate(window)
    await merge(panel)
    await until(lambda: panel.message.isVisible() and panel.message.text() == "There is nothing to merge.")
    assert project.git("show", "--name-only", "--format=").split() == ["CHANGES", "retry.py"]
    assert (project.read("retry.py"), project.read("notes.txt"), project.status) == ("ATTEMPTS = 3\n", "notes\n", [])
    assert project.subjects == ["Retry uploads three times", "first"]
    assert window.work_area.panel is None


async def merge(panel):
    click(panel.footer.merge_button)
    dialog = await dialog_of(MergeDialog)
    await until(lambda: dialog.form.isVisible() and dialog.action_button.isEnabled())  # once it has a message
    click(dialog.action_button)
    return dialog
