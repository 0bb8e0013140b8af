import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtTest import QTest

from golutra_py.gui.chat.viewer.dialog import FileViewer
from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.links import file_reference
from golutra_py.gui.transcript.markdown import write_markdown
from tests.gui.driving import click, controls, dialog_of, member_named, press, shown_text, until, write
from tests.gui.samples import show_reply
from tests.merging.project import Tree


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("See utils.py:452, then `src/a b`.", [("utils.py", 452)]),
        ("问题在src/utils.py:452中", [("src/utils.py", 452)]),
        ("`src/工具.py:3:14` `docs/a.md` `a.py:1-9`", [("src/工具.py", 3), ("docs/a.md", None), ("a.py", 1)]),
        (
            "[x](src/utils.py#L472) [y](a.py#L1-L5) [z](/p/a%20b.py:7)",
            [("src/utils.py", 472), ("a.py", 1), ("/p/a b.py", 7)],
        ),
        ("[x](utils.py:452) [y](README.md#usage)", [("utils.py", 452), ("README.md", None)]),
        ("`os.path` at 10.30:15 on example.com:8080 or 127.0.0.1:80, http://a.b/c.py:3", []),
        ("[a](mailto:a@example.org) [b](smb://host/a.py) [c](//host/a.py) [d](#top)", []),
    ],
)
def test_which_words_name_a_file(source, expected):
    write_markdown(canvas := Canvas(0, 400), source)
    links = [link for text in canvas.texts for *_, link in text.paragraph.links]
    assert [*filter(None, map(file_reference, links))] == expected


async def open_link(window, markdown, **fields):
    show_reply(window, markdown, **fields)
    placed = window.chat.transcript.scroller.placed[-1]
    point = placed.canvas.texts[0].origin + QPointF(5, placed.top + 10)
    QTest.mouseClick(window.chat.transcript, Qt.MouseButton.LeftButton, pos=point.toPoint())
    return await dialog_of(FileViewer)


async def test_a_link_opens_the_copy_that_its_message_is_about(bare_world, window):
    project = Tree(bare_world.project, bare_world.env)
    project.git("init", "--quiet", "--initial-branch=main")
    project.git("config", "user.name", "Ann")
    project.git("config", "user.email", "ann@example.com")
    project.commit("first", **dict.fromkeys(("src/x.py", "src/y.py", "src/z.py", "src/same.py"), "user"))
    ids = {}
    for name, paths in {"other": ["x", "y"], "builder": ["x", "z"], "reviewer": ["z"]}.items():
        member = bare_world.add(name, "shell", worktree=True)
        await until(lambda name=name: (found := member_named(window, name)) and found.running)
        ids[name] = member.id
        for path in paths:
            Tree(member.folder, bare_world.env).write(f"src/{path}.py", name)
    project.write("src/same.py", "edited by the user")
    show_reply(window, "Done.", id=999_999, member_id=ids["builder"])

    async def shown(link):
        viewer = await open_link(window, link, member_id=ids["reviewer"], reply_to=999_999)
        text = await until(viewer.source.toPlainText)
        viewer.reject()
        return text

    links = ("src/x.py:1", "x.py:1", "src/y.py:1", "src/z.py:1", "src/same.py:1")
    assert [await shown(link) for link in links] == ["builder", "builder", "other", "reviewer", "user"]


async def test_a_file_opens_at_its_line_and_in_an_editor_but_never_runs(bare_world, window, tmp_path, monkeypatch):
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: pytest.fail(f"{url} went to the desktop"))
    for folder in ("src", "src/old"):
        (script := bare_world.project / folder / "run.sh").parent.mkdir()
        script.write_text("#!/bin/sh\n" + f'touch "{tmp_path}/ran"  # {folder}\n' * 600)
        script.chmod(0o755)
    (editor := tmp_path / "code").write_text('#!/bin/sh\necho "$@" > "$0.arguments"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    viewer = await open_link(window, "run.sh:452")
    await until(viewer.editor_button.isEnabled)
    assert (viewer.title.text(), viewer.source.line) == ("src/run.sh", 452)
    assert 451 in viewer.source.lines_in_view()
    await until(lambda: viewer.source.textCursor().block().layout().formats())
    viewer.namesakes.setFocus()
    QTest.keyClick(viewer.namesakes, Qt.Key.Key_Down)
    await until(lambda: "# src/old" in viewer.source.toPlainText())
    click(viewer.editor_button)
    given = tmp_path / "code.arguments"
    await until(lambda: given.exists() and given.read_text() == f"--goto {script}:452\n")
    assert not (tmp_path / "ran").exists()
    viewer.reject()


async def test_a_missing_file_says_so(window):
    viewer = await open_link(window, "[it](gone.py#L3)")
    await until(lambda: viewer.state.text().startswith("There is no file gone.py in"))
    assert not viewer.editor_button.isEnabled()
    viewer.reject()


async def test_a_pasted_image_shows_as_a_thumbnail_and_a_damaged_one_as_its_path(bare_world, window):
    (damaged := bare_world.project / "damaged.png").write_text("<svg/>")
    (image := QImage(900, 300, QImage.Format.Format_RGB32)).fill(Qt.GlobalColor.red)
    window.chat.composer.attach([image])
    await until(window.chat.composer.editor.text)
    write(window, f"is like {damaged}")
    await press(window, "Show the image image.png")
    assert shown_text(window.chat.transcript) == f"is like {damaged}"
    assert "Show the image damaged.png" not in controls(window.chat.transcript)
    viewer = await dialog_of(FileViewer)
    await until(viewer.picture.isVisible)
    assert viewer.picture.pixmap().toImage().pixelColor(5, 5) == Qt.GlobalColor.red
    viewer.reject()
