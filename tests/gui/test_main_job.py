"""From first run to a reply and a terminal takeover, with key and mouse events from the X server."""

import asyncio
import shutil
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QApplication, QPushButton

from golutra_py.gui.members.cli_list import CliChoice
from golutra_py.gui.members.dialog import MemberDialog
from golutra_py.gui.sidebar.entries import avatar_area
from tests.gui.driving import activate, controls, member_named, press, show_chat, shown_text, terminal_text, until
from tests.rig.world import AGENT_CLIS, ASKS_PERMISSION

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="drives an X server")
XDOTOOL = shutil.which("xdotool")


async def xdotool(*arguments):
    await asyncio.to_thread(subprocess.run, [XDOTOOL, *map(str, arguments)], check=True)


async def click(widget, point=None):
    where = widget.mapToGlobal(widget.rect().center() if point is None else point)
    await xdotool("mousemove", where.x(), where.y(), "click", 1)


async def choose_from_menu(window, text):
    await click(window.chat.header.menu_button)
    menu = await until(QApplication.activePopupWidget)
    await click(menu, menu.actionGeometry(next(each for each in menu.actions() if each.text() == text)).center())
    await until(lambda: not QApplication.activePopupWidget())


async def say(window, text):
    await click(window.chat.composer.editor)
    await xdotool("type", text)
    await xdotool("key", "Return")


def has_come_to_rest(transcript):
    """The view follows its end, so it moves when the last reply loses its "Working" line or gains its changes."""
    drawn = transcript.scroller.placed[-1].message
    return not (drawn.streaming or drawn.changes_pending)


@pytest.mark.parametrize("cli", AGENT_CLIS)
async def test_from_first_run_to_a_reply_and_a_terminal_takeover(world, windows, cli):
    window = await windows(world, None)
    await click(window.welcome.open_button)
    await activate(await until(QApplication.activeModalWidget))
    await xdotool("type", world.project)
    await xdotool("key", "Return")
    await until(lambda: not QApplication.activeModalWidget())
    await activate(window)
    chat, transcript = window.chat, window.chat.transcript
    await until(chat.empty.add_button.isVisible)
    await click(chat.empty.add_button)
    dialog = await until(lambda: window.findChild(MemberDialog))
    await activate(dialog)
    await click(next(each for each in dialog.findChildren(CliChoice) if each.cli.name == cli))
    await click(dialog.name)
    await xdotool("key", "ctrl+a", "type", "builder")
    await xdotool("key", "Return")
    await until(lambda: chat.header.title.text() == "builder")
    await activate(window)

    key = world.script({"wait": 1.5, "text": "Looking.", "shell": "pwd"}, "All **done** here.")
    await say(window, f"do {key}")
    await until(lambda: chat.header.status.text().startswith("Working") and chat.header.stop_button.isVisible())
    await until(lambda: "All done here." in shown_text(transcript) and not chat.header.stop_button.isVisible())
    await until(lambda: has_come_to_rest(transcript))
    assert [message.text for message in transcript.history.messages] == [f"do {key}", "All **done** here."]
    assert chat.composer.editor.text() == ""
    await click(transcript, controls(transcript)["Show steps"])
    await until(lambda: "Looking." in shown_text(transcript) and "pwd" in shown_text(transcript))

    members = window.sidebar.conversations
    await click(members.viewport(), avatar_area(members.visualItemRect(members.currentItem())).center().toPoint())
    await until(lambda: "All done here." in terminal_text(window, "builder"))
    await until(window.work_area.panel.has_terminal_focus)
    typed = world.script("Typed by hand.")
    await xdotool("type", typed)
    await until(lambda: typed in terminal_text(window, "builder"))
    assert window.work_area.panel.current.view.link.state.columns >= 80

    held = world.script("No longer held.")
    await say(window, held)
    await until(lambda: "Paste there" in controls(transcript))
    assert "There is a draft in its terminal." in shown_text(transcript)
    await press(window, "Open terminal")  # not through X: the card that comes next would move the button first
    await until(window.work_area.panel.has_terminal_focus)
    await xdotool("key", "Return")
    await until(lambda: "Typed by hand." in shown_text(transcript) and "No longer held." in shown_text(transcript))

    await choose_from_menu(window, "Do not disturb")
    await until(lambda: member_named(window, "builder").dnd)
    await say(window, world.script({"wait": 100, "text": "Never."}))
    await press(window, "Send now")
    await until(lambda: transcript.history.messages[-1].streaming)
    await click(chat.header.stop_button)
    await until(lambda: shown_text(transcript).count("Interrupted.") == 1)

    await choose_from_menu(window, "Stop member")
    await until(lambda: not member_named(window, "builder").running)
    await choose_from_menu(window, "Start")
    await until(lambda: member_named(window, "builder").running)
    await choose_from_menu(window, "Remove…")
    question = await until(QApplication.activeModalWidget)
    await activate(question)
    await click(next(each for each in question.findChildren(QPushButton) if each.text() == "Remove"))
    await until(lambda: not window.mirror.members and not window.work_area.terminal_shown)
    assert chat.header.title.text() == "general"


async def test_a_command_runs_only_after_allow_on_the_card(world, windows):
    world.add("ada", "claude", *ASKS_PERMISSION["claude"])
    window = await windows(world)
    card, transcript = window.chat.question, window.chat.transcript

    async def ask(name):
        await say(window, "@ada " + world.script({"shell": f"touch {name}"}, f"Made {name}."))
        await until(lambda: card.isVisible() and card.choices and name in card.sheet.source())
        assert not any(choice.isEnabled() for choice in card.choices)
        assert window.chat.composer.editor.hasFocus()
        await until(lambda: card.choices and card.choices[0].isEnabled())
        return {choice.accessibleName(): choice for choice in card.choices}

    choices = await ask("denied")
    await until(lambda: window.sidebar.waiting_count.text() == "1")
    await xdotool("key", "1", "space", "BackSpace", "BackSpace", "Return")  # typing on answers nothing
    asked_before = member_named(window, "ada")
    await click(choices["Refuse"])
    await until(lambda: not card.isVisible() and not member_named(window, "ada").busy)

    await ask("allowed")
    card.show_members([asked_before])
    await until(lambda: card.choices and card.choices[0].isEnabled())
    await click(card.choices[0])
    await until(lambda: "no longer on the screen" in window.banners.error.label.text())
    await click(window.banners.error.button)
    await until(window.banners.error.isHidden)
    assert not list(world.project.glob("*ed"))

    card.show_members([member_named(window, "ada")])
    await until(lambda: card.choices and card.choices[0].isEnabled())
    await xdotool("key", "ctrl+j", "Tab", "space")
    await until(lambda: "Made allowed." in shown_text(transcript))
    assert [path.name for path in world.project.glob("*ed")] == ["allowed"]
    await until(lambda: window.sidebar.waiting_count.text() == "")

    await show_chat(window, "ada")
    await click(window.chat.composer.editor)
    await xdotool("type", "/permissions")
    await xdotool("key", "ctrl+shift+Return")
    await until(lambda: card.isVisible() and "Allow" in card.sheet.source() and card.terminal_button.isEnabled())
    assert card.choices == []
    await click(card.terminal_button)
    await until(lambda: window.work_area.panel and window.work_area.panel.has_terminal_focus())
    assert not card.sheet.isVisible()  # the terminal below shows the same
    await xdotool("key", "Escape")
    await until(card.isHidden)


@pytest.mark.full
async def test_a_card_is_whole_again_after_the_terminal_was_small(world, windows):
    world.add("ada", "claude", *ASKS_PERMISSION["claude"])
    window = await windows(world, size=(800, 560))
    card, ada = window.chat.question, member_named(window, "ada")
    await say(window, "@ada " + world.script({"shell": "touch made"}, "Made it."))
    await until(lambda: card.choices and "touch made" in card.sheet.source())
    window.work_area.open_terminal(ada.id)
    link = window.work_area.panel.panes[ada.terminal].view.link
    await until(lambda: link.lines and link.state.rows < 20)
    window.work_area.hide_terminal()

    def allowed():
        if card.choices and "touch made" in card.sheet.source():
            card.choices[0].click()  # which does nothing until the card has settled
        return (world.project / "made").exists()

    await until(allowed)
