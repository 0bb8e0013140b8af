"""The window on a machine behind a real sshd, whose folders are not where the window could find them."""

import os
import shlex
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.gui.board.dialog import TaskDialog
from golutra_py.gui.chat.viewer.dialog import FileViewer
from golutra_py.gui.doctor.dialog import DoctorDialog
from golutra_py.gui.members.dialog import MemberDialog
from golutra_py.gui.merging.dialog import MergeDialog
from golutra_py.gui.skills.page import SkillsPage
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.transcript.links import FileReference
from golutra_py.gui.usage.page import UsagePage
from golutra_py.gui.widgets.path_picker import PathPicker
from golutra_py.protocol.machine_files import ATTACHMENT_MB, PIECE_BYTES
from golutra_py.protocol.models import MemberSpec
from golutra_py.protocol.places import Place
from tests.gui.board.crew import open_board
from tests.gui.driving import (
    accept,
    activate,
    click,
    close_window,
    controls,
    dialog_of,
    member_named,
    named,
    press,
    refusal,
    show_chat,
    terminal_text,
    texts,
    until,
    write,
)
from tests.gui.remote.visiting import arrive, banner, connect_to, drop, listed, pick, sign_in
from tests.gui.review.reading import in_view, settled
from tests.merging.project import Tree
from tests.rig.sshd import PASSWORD, write_program
from tests.rig.world import ASKS_PERMISSION, CONFINED

pytestmark = pytest.mark.slow
Key = Qt.Key


async def complete(window, typed):
    composer = window.chat.composer
    QTest.keyClicks(composer.editor, typed)
    await until(composer.completion.isVisible)
    QTest.keyClick(composer.editor, Key.Key_Tab)


async def test_a_shell_member_gets_far_files_an_upload_and_what_was_written_while_the_link_was_down(
    bare_world, hosts, windows
):
    far = hosts()
    (far.world.project / "only there.txt").write_text("far words\n")
    far.hide()
    (near_file := bare_world.project / "it's $(here).bin").write_bytes(content := os.urandom(2 * PIECE_BYTES + 1))
    window = await windows(bare_world)
    await connect_to(window)
    picker = await dialog_of(PathPicker)
    picker.path.setText(f"{far.world.project.parent}/pro")
    await until(lambda: listed(picker.suggestions) == ["project"])
    for key in (Key.Key_Down, Key.Key_Return, Key.Key_Return):
        QTest.keyClick(picker.path, key)
    await arrive(window, far)
    await window.members.add(MemberSpec(name="runner", cli="shell"))
    await show_chat(window, "runner")

    composer = window.chat.composer
    await complete(window, "cat @only")
    write(window, "; wc -c <", send=False)
    drop(window, near_file)
    write(window, "")  # Enter waits for the upload
    await until(lambda: "here" in composer.editor.text() and not composer.uploads.is_busy(window.chat.conversation.id))
    uploaded = Path(shlex.split(composer.editor.text())[-1])
    assert (uploaded.name, uploaded.exists(), far.on_disk(uploaded).read_bytes()) == (near_file.name, False, content)
    write(window, "")
    await until(lambda: all(part in "".join(texts(window)[1:]) for part in ("far words", str(len(content)))))

    far.link.down()
    await until(lambda: banner(window)[0].startswith("far is unreachable. Its members keep working"))
    for word in ("one", "two"):
        write(window, f"echo {word} >> log")
    assert composer.waiting.isVisible() and "far can be reached" in composer.waiting.heading.text()
    far.link.restore()
    window.banners.engine.button.click()
    log = far.on_disk(far.world.project / "log")
    await until(lambda: log.exists() and "two" in log.read_text() and composer.waiting.isHidden())
    assert (log.read_text(), banner(window), bare_world.history("#general")) == ("one\ntwo\n", ("", ""), [])


@pytest.mark.full
async def test_a_waiting_message_reaches_its_own_machine_from_the_next_window_and_a_lost_answer_doubles_nothing(
    bare_world, hosts, windows, monkeypatch
):
    far, other = hosts(), hosts("other")
    window = await windows(bare_world)
    for host in (other, far):
        await connect_to(window, host.place)
        await arrive(window, host)
    mirror, call = window.mirror, window.mirror.call

    async def cut_before_the_answer(request):
        if type(request).__name__ == "SendMessage":
            far.link.delay = 1
            mirror.spawn(cut_once_stored())
        return await call(request)

    async def cut_once_stored():
        await until(lambda: far.world.history("#general"))
        far.link.down()

    monkeypatch.setattr(mirror, "call", cut_before_the_answer)
    write(window, "first")
    await until(lambda: mirror.link.state is LinkState.UNREACHABLE)
    write(window, "second")
    assert [each.text for each in window.chat.composer.waiting.messages] == ["first", "second"]
    window.machines.open(Place.parse(other.place))
    await arrive(window, other)
    assert window.chat.composer.waiting.isHidden()
    await close_window(window)

    far.link.delay = 0
    far.link.restore()
    window = await windows(bare_world)
    await until(lambda: "far" in window.machines.by_host and not window.machines.by_host["far"].drafts.outbox.messages)
    chats = [[each.text for each in world.history("#general")] for world in (far.world, other.world, bare_world)]
    assert (chats, window.mirror.host) == ([["first", "second"], [], []], None)


@pytest.mark.full
async def test_pictures_files_skills_team_files_and_the_doctor_are_those_of_the_far_machine(
    bare_world, hosts, windows, tmp_path
):
    far = hosts()
    project = Tree(far.world.project, far.world.env)
    project.write("tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies.\n---\nTidy up.\n")
    project.write("team.toml", "old")
    far.hide()
    write_program(editor := bare_world.home / ".ssh/bin/code", 'echo "$@" > "$0.arguments"')
    window = await windows(bare_world)
    await connect_to(window, far.place)
    await arrive(window, far)

    (huge := tmp_path / "huge").touch()
    os.truncate(huge, ATTACHMENT_MB * 2**20 + 1)
    for refused in (huge, bare_world.project):
        drop(window, refused)
        await until(lambda name=refused.name: f"{name} is not an ordinary file" in window.chat.composer.error.text())
    image = QImage(30, 20, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.red)
    window.chat.composer.attach([image])
    await until(lambda: window.chat.composer.editor.text() and not window.chat.composer.uploads.is_busy(1))
    write(window, "")
    await until(lambda: "Show the image image.png" in controls(window.chat.transcript))

    window.chat.transcript.file_requested.emit(FileReference("SKILL.md", 5), None)
    viewer = await dialog_of(FileViewer)
    await until(viewer.editor_button.isEnabled)
    click(viewer.editor_button)
    given, expected = (
        editor.with_suffix(".arguments"),
        f"--remote ssh-remote+far --goto {project.root}/tidy/SKILL.md:5\n",
    )
    await until(lambda: given.exists() and given.read_text() == expected)
    viewer.reject()

    window.commands["skills"].trigger()
    skills = await dialog_of(SkillsPage)
    click(named(skills, type(skills.cancel_button), "Add a skill…"))
    await pick(project.root / "tidy")
    await until(lambda: skills.chosen == "tidy")
    skills.reject()

    await window.members.add(MemberSpec(name="runner", cli="shell"))
    window.commands["export_team"].trigger()
    picker, team_file = await dialog_of(PathPicker), far.on_disk(project.root / "team.toml")
    assert (await refusal(picker), picker.action_button.text()) == ("team.toml exists already.", "Replace")
    assert team_file.read_text() == "old"
    await accept(dialog=picker)
    await until(lambda: "runner" in team_file.read_text())
    team_file.write_text(team_file.read_text().replace("runner", "second"))
    window.commands["import_team"].trigger()
    picker = await pick(project.root / "gone.toml")
    await until(lambda: picker.error.text().endswith("gone.toml is not a file."))
    await pick(project.root / "team.toml")
    await until(lambda: (front := QApplication.activeModalWidget()) and front.windowTitle() == "Import team.toml?")
    await accept()
    await until(lambda: member_named(window, "second"))

    window.commands["doctor"].trigger()
    doctor = await dialog_of(DoctorDialog)
    await until(doctor.copy_button.isEnabled)
    assert doctor.windowTitle() == "Your set-up on far"
    assert str(project.root.with_name("data") / "logs") in [finding.detail for finding in doctor.findings]


@pytest.mark.full
async def test_the_main_job_on_a_real_cli_after_a_password(agent_clis, bare_world, hosts, windows):
    far = hosts(agents=True, sign_in="password")
    there, project = far.world, Tree(far.world.project, far.world.env)
    (there.home / ".gitconfig").write_text("[user]\nname = Ann\nemail = ann@example.com\n")
    project.git("init", "--quiet", "--initial-branch=main")
    project.commit("first", **{"retry.py": "ATTEMPTS = 1\n"})
    far.hide()
    project.root = far.on_disk(project.root)
    bare_world.env["KEY_OF_THIS_COMPUTER"] = "stays-here"
    (notes := bare_world.project / "notes.txt").write_text("Three attempts.\n")
    window = await windows(bare_world, None)
    click(named(window.welcome, type(window.welcome.open_button), "Open on another machine…"))
    QTest.keyClicks((await dialog_of()).host, "far\r")
    await sign_in(PASSWORD)
    await pick(there.project)
    await arrive(window, far)

    window.members.show_dialog()
    dialog = await dialog_of(MemberDialog)
    assert dialog.chooser.name == "claude"  # which this computer lacks
    dialog.name.setText("ada")
    dialog.arguments.setText(shlex.join(ASKS_PERMISSION["claude"]))
    dialog.worktree.setChecked(True)
    if CONFINED:
        dialog.approval.confine.click()
    await accept(dialog=dialog)
    await activate(window)
    await show_chat(window, "ada")
    assert member_named(window, "ada").sandbox == CONFINED
    card, composer = window.chat.question, window.chat.composer

    async def allow():
        await until(lambda: card.isVisible() and card.choices and card.choices[0].isEnabled(), 120)
        click(card.choices[0])

    await complete(window, "Change @retr")
    drop(window, notes)
    await until(lambda: "notes.txt" in composer.editor.text())
    assert composer.editor.text().startswith("Change retry.py ")
    command = f"cat {composer.editor.text().split()[-1]}; env; echo 'ATTEMPTS = 3' > retry.py"
    write(window, key := there.script({"shell": command}, "It retries now."))
    await until(lambda: card.isVisible() and "retry.py" in card.sheet.source(), 120)
    await allow()
    await until(lambda: texts(window)[-1:] == ["It retries now."])
    told = "".join(call.body for call in there.model.calls if call.key == key)
    assert "Three attempts." in told and "GOLUTRA_HOME=" in told and "stays-here" not in told

    window.work_area.open_terminal(member_named(window, "ada").id)
    await until(lambda: "It retries now." in terminal_text(window, "ada") and not member_named(window, "ada").busy)
    view, typed = window.work_area.panel.current.view, there.script("Typed by hand.")
    QTest.keyClicks(view, typed)
    await until(lambda: typed in terminal_text(window, "ada"))
    QTest.keyClick(view, Key.Key_Return)
    await until(lambda: "Typed by hand." in texts(window) and not member_named(window, "ada").busy)

    window.commands["new_session"].trigger()
    await until(lambda: len(window.work_area.panel.panes) == 2)
    view = window.work_area.panel.current.view
    await until(lambda: view.link.state.alive and any(line.text.strip() for line in view.link.lines.values()))
    QTest.keyClicks(view, "touch ~/typed\r")
    await until((there.home / "typed").exists)
    window.work_area.hide_terminal()

    await press(window, "Show the changes: 1 file, +1 −1")
    panel = await settled(window.review.panel)
    assert in_view(panel.view) == ["# retry.py", "-ATTEMPTS = 1", "+ATTEMPTS = 3"]
    window.commands["merge"].trigger()
    merging = await dialog_of(MergeDialog)
    await until(lambda: merging.form.isVisible() and merging.action_button.isEnabled())  # once it has a message
    click(merging.action_button)
    await until(lambda: len(project.subjects) > 1 and not QApplication.activeModalWidget())
    assert project.read("retry.py") == "ATTEMPTS = 3\n"
    await activate(window)

    window.commands["new_task"].trigger()
    task_dialog = await dialog_of(TaskDialog)
    task_dialog.prefill("Log it", there.script({"shell": "touch CHANGES"}, "Logged."), list(window.mirror.members))
    await accept(dialog=task_dialog)
    await activate(window)
    await show_chat(window, "ada")
    await allow()
    await open_board(window)
    await until(lambda: [task.state for task in window.board.tasks.by_id.values()] == ["review"], 120)

    window.commands["usage"].trigger()
    usage = await dialog_of(UsagePage)
    await until(lambda: usage.table.topLevelItemCount() == 1 and usage.headline.text() != "0 tokens")
    assert (far.link.connections, far.log.count("Accepted password"), there.project.exists()) == (1, 1, False)
