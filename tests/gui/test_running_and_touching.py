"""Running a member's app, opening its work in an editor and editing it, through the window."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import QApplication, QPushButton

from golutra_py.gui.chat.viewer.dialog import FileViewer
from golutra_py.gui.merging.own_edits import OwnEditsDialog
from golutra_py.gui.merging.workspace_commands import WorkspaceCommandsDialog
from golutra_py.gui.review.editing import EditDialog, lines_to_edit
from golutra_py.gui.state.editors import find_editor
from golutra_py.gui.state.preferences import Preferences
from golutra_py.gui.transcript.pictures import images_named
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.running import app_terminal
from tests.gui.board.crew import Crew, open_board
from tests.gui.driving import accept, activate, click, controls, dialog_of, from_menu, member_named, show_chat, until
from tests.gui.review.reading import in_view, keys, open_review
from tests.gui.samples import show_reply
from tests.gui.test_merging import open_form
from tests.merging.project import Tree
from tests.rig.web import RUN, SERVER, page_at

pytestmark = pytest.mark.slow


@pytest.fixture
def crew(bare_world):
    crew = Crew(bare_world)
    crew.project.commit(**{"serve.pl": SERVER, "page": "one\ntwo\nthree\nfour\nfive\n"})
    return crew


@pytest.fixture
def visited(monkeypatch):
    addresses = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: addresses.append(url.toString()))
    return addresses


@pytest.fixture
def editor(tmp_path):
    """A program called `code`, which notes its arguments in the file that this returns."""
    (program := tmp_path / "my bin/code").parent.mkdir()
    program.write_text('#!/bin/sh\necho "$@" > "$0.new"; mv "$0.new" "$0.arguments"\n')
    program.chmod(0o755)
    return program.with_suffix(".arguments")


async def open_port(buttons, visited):
    """Click the first port, and return the address that the browser got."""
    visited.clear()
    click((await until(lambda: [each for each in buttons.findChildren(QPushButton) if each.isVisible()]))[0])
    return (await until(lambda: visited))[0]


async def test_run_asks_for_the_command_shows_the_terminal_and_rivals_run_side_by_side(crew, window, visited):
    for name in ("ada", "bob"):
        crew.add(name, f"echo {name} > page")
    task_id = crew.add_task("Greet", "ada", "bob")
    await until(lambda: crew.task(task_id).state == "review")
    await show_chat(window, "ada")
    buttons = window.chat.header.app_buttons
    click(buttons.run_button)
    dialog = await dialog_of(WorkspaceCommandsDialog)
    await until(dialog.action_button.isEnabled)
    dialog.run_box.setPlainText(RUN)
    await accept()
    await activate(window)
    assert page_at(adas := await open_port(buttons, visited)) == "ada"
    pane = window.work_area.panel.panes[app_terminal(member_named(window, "ada").id)]
    await until(lambda: "serving" in [line.text.strip() for line in pane.view.link.lines.values()])

    page = await open_board(window)
    page.open_task(task_id)
    details = page.shown_details
    click(
        await until(
            lambda: next(
                (one for one in details.attempts.rows if one.attempt.member == "bob" and one.isVisible()), None
            )
        )
    )
    click(details.app_buttons.run_button)
    assert (page_at(await open_port(details.app_buttons, visited)), page_at(adas)) == ("bob", "ada")
    window.commands["task_path"].trigger()
    assert QApplication.clipboard().text() == member_named(window, "bob").folder
    click(details.app_buttons.stop_button)
    await until(lambda: details.app_buttons.run_button.isVisible() and not member_named(window, "bob").ports)
    await show_chat(window, "ada")
    visited.clear()
    window.commands["open_app"].trigger()
    assert await until(lambda: visited) == [adas] and window.commands["app_output"].isEnabled()
    from_menu(window, "Stop the app")
    await until(lambda: not member_named(window, "ada").app_runs)
    assert not window.commands["app_output"].isEnabled()


async def test_a_long_title_and_a_port_push_nothing_out_of_the_smallest_window(crew, window):
    crew.world.run("workspace", "set", "run", RUN)
    like = crew.add("ada", "echo new > page").spec
    task_id = crew.add_task("修复登录页面的错误，并且添加一个很长很长的测试标题以便换行", agents=[like])
    await until(lambda: crew.task(task_id).state == "review")
    window.resize(760, 560)
    (page := await open_board(window)).open_task(task_id)
    details = page.shown_details
    click(details.app_buttons.run_button)
    await until(lambda: member_named(window, "ada-1").ports)
    await until(lambda: window.width() == 760 and details.tabs.width() >= details.tabs.sizeHint().width())
    await show_chat(window, "ada-1")
    bar = window.chat.branch_bar
    await until(lambda: (bar.target.text(), bar.position.text()) == ("→ main", "1 file, +1 −5"))
    await until(lambda: all(each.width() >= each.sizeHint().width() for each in (bar.target, bar.position)))


async def test_a_line_is_opened_copied_and_edited_which_makes_the_verdict_stale(crew, window, editor):
    ada = Tree(crew.add("ada", "sed -i s/two/tow/ page").folder, crew.world.env)
    task_id = crew.add_task("Count", "ada")
    await until(lambda: crew.task(task_id).state == "review")
    window.preferences.set("editor", str(editor.with_suffix("")))
    await show_chat(window, "ada")
    from_menu(window, "Open in editor")
    await until(lambda: editor.exists() and editor.read_text() == f"{ada.root}\n")
    panel = await open_review(window)
    keys("N", "O", "Shift+Y")
    await until(lambda: editor.read_text() == f"--goto {ada.root}/page:2\n")
    assert QApplication.clipboard().text() == f"{ada.root}/page:2"

    keys("Down", "Ctrl+E")
    dialog = await dialog_of(EditDialog)
    assert dialog.box.toPlainText() == "tow"
    dialog.box.setPlainText("2")
    await accept()
    await until(lambda: "+2" in in_view(panel.view))
    await until(lambda: [flag.kind for flag in crew.task(task_id).attempts[0].flags] == ["stale"])
    click(panel.notice.button)
    await until(lambda: "+tow" in in_view(panel.view) and not crew.task(task_id).attempts[0].flags)


@pytest.mark.parametrize("text", ["one\u2028two", "one\rtwo"])
def test_a_line_that_the_box_would_break_in_two_is_not_edited(text):
    selection = SimpleNamespace(lines=lambda: [(0, SimpleNamespace(new=1, text=text))])
    with pytest.raises(RefusedError, match="only your editor"):
        lines_to_edit(None, selection)


async def test_the_merge_dialog_says_first_what_is_in_the_way_and_commits_it(crew, window):
    ada = Tree(crew.add("ada", "").folder, crew.world.env)
    await show_chat(window, "ada")
    await until(lambda: member_named(window, "ada").running)
    ada.edit("page", "one", "1")
    ada.commit("Count")
    crew.project.edit("page", "five", "5")
    dialog = await open_form(window)
    assert dialog.form.in_the_way.text() == "Your own uncommitted changes to page will stop this merge."
    click(dialog.form.commit_button)
    await accept("Mine", await dialog_of(OwnEditsDialog))
    await until(dialog.form.in_the_way.isHidden)
    click(dialog.action_button)
    await until(lambda: crew.project.subjects[:2] == ["Count", "Mine"])
    assert crew.project.read("page").split() == ["1", "two", "three", "four", "5"]


async def test_a_screenshot_that_an_agent_names_shows_in_its_reply(crew, window, tmp_path):
    ada = crew.add("ada", "")
    (image := QImage(90, 30, QImage.Format.Format_RGB32)).fill(Qt.GlobalColor.red)
    for path in (f"{ada.folder}/after.png", f"{ada.folder}/my shot.png", f"{tmp_path}/before.png"):
        image.save(path)
    await show_chat(window, "ada")
    words = f"见after.png、`my shot.png` and ![it]({tmp_path}/before.png), not gone.png or https://a.example/after.png"
    show_reply(window, words, member_id=ada.id)
    wanted = {f"Show the image {name}.png" for name in ("after", "my shot", "before")}
    await until(lambda: {each for each in controls(window.chat.transcript) if "the image" in each} == wanted)


@pytest.mark.parametrize(
    ("words", "path"),
    [
        ("Saved to /home/张三/app/shot.png.", "/home/张三/app/shot.png"),
        ("截图已保存到/tmp/登录页.png，请查看", "/tmp/登录页.png"),
        ("请看登录页.png的效果", "登录页.png"),
        ("改了CSS之后见shot.png", "shot.png"),
        ("对比/tmp/a.png和/tmp/b.png", "/tmp/b.png"),
        ("See café.png", "café.png"),
        ("![it](shots/my%20shot.png)", "shots/my shot.png"),
        ("![it](/web app/shot.png)", "/web app/shot.png"),
        ("See file:///tmp/my%20shot.png", "/tmp/my shot.png"),
        ("见C:\\shots\\one.png", "C:\\shots\\one.png"),
    ],
)
def test_an_image_is_found_however_its_path_is_spelled(words, path):
    assert path in images_named(words)[-1]


async def test_a_tasks_page_shows_the_screenshot_and_opens_the_links_of_the_last_words(
    crew, window, tmp_path, monkeypatch
):
    (image := QImage(90, 30, QImage.Format.Format_RGB32)).fill(Qt.GlobalColor.red)
    image.save(f"{tmp_path}/登录页.png")
    ada = crew.add("ada", f"echo new > page; echo '[page](page) [app](http://localhost:8000/) 见{tmp_path}/登录页.png'")
    task_id = crew.add_task("Greet", "ada")
    await until(lambda: crew.task(task_id).state == "review")
    (page := await open_board(window)).open_task(task_id)
    words = page.shown_details.last_words
    (thumbnail,) = await until(lambda: list(words.canvas.controls_between(0, 1000)))
    assert thumbnail.label == "Show the image 登录页.png"

    opened = []
    monkeypatch.setattr(window.mirror, "open_in_browser", lambda address, member: opened.append((address, member.id)))
    words.link_clicked.emit("http://localhost:8000/")  # only that way leads through ssh
    assert opened == [("http://localhost:8000/", ada.id)]
    words.link_clicked.emit("./page")
    viewer = await dialog_of(FileViewer)
    await until(lambda: viewer.source.toPlainText().strip() == "new")
    viewer.reject()


@pytest.mark.parametrize(
    ("setting", "host", "for_folder", "arguments"),
    [
        ("'{}' --new-window", None, False, ("--new-window", "--goto", "{path}:{line}")),
        ("'{}' +{{line}} {{path}}", None, True, ("{path}",)),
        ("'{}' {{path}}:{{line}}:1", None, True, ("{path}",)),
        ("'{}' -n -l {{line}} {{path}}", None, True, ("-n", "{path}")),
        ("'{}' +{{line}}", None, False, ("+{line}", "{path}")),
        ("~/my bin/code", None, True, ("{path}",)),
        ("{}", "far", True, ("--remote", "ssh-remote+{host}", "{path}")),
    ],
)
def test_the_editors_setting(editor, tmp_path, monkeypatch, setting, host, for_folder, arguments):
    monkeypatch.setenv("GOLUTRA_HOME", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    (preferences := Preferences()).set("editor", setting.format(editor.with_suffix("")))
    assert find_editor(host, for_folder=for_folder).arguments == arguments
    preferences.set("editor", "no-such-editor --wait")
    with pytest.raises(RefusedError, match="no-such-editor was not found"):
        find_editor(host)
