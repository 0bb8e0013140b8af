"""Edit and resend, the fold that it leaves, and a fork, with a real agent CLI."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from golutra_py.gui.chat.rewind.dialogs import BringBackDialog, ResendDialog
from golutra_py.gui.chat.rewind.folded import FoldedDialog
from golutra_py.gui.chat.rewind.summary import RewindSummary
from golutra_py.gui.members.accounts import ForkDialog
from golutra_py.protocol.hand_overs import RewindPlan
from golutra_py.protocol.phrases import Phrase
from tests.board.real_project import make_repository
from tests.gui.driving import (
    accept,
    click,
    controls,
    dialog_of,
    from_message,
    member_named,
    options_of,
    press,
    refusal,
    show_chat,
    shown_text,
    texts,
    until,
    write,
)


class Chat:
    """A window on the chat with ada, who has answered twice, and has written `notes.txt` each time."""

    def __init__(self, world, window):
        self.world, self.window, self.notes = world, window, world.project / "notes.txt"
        self.transcript = window.chat.transcript

    async def ask(self, words, reply):
        key = self.world.script({"tool": "write", "args": {"path": "notes.txt", "content": words}}, reply)
        write(self.window, f"Note {words} {key}")
        await until(lambda: reply in texts(self.window) and self.message(reply).changes)
        return f"Note {words} {key}"

    def message(self, text):
        return next(each for each in self.transcript.history.messages if each.text == text)

    def said(self):
        return [each.text for each in self.transcript.history.messages if each.author_kind != "system"]


@pytest.fixture
async def chat(world, windows):
    make_repository(world, "true")
    world.add("ada", "pi", approval="edits")
    chat = Chat(world, await windows(world))
    await show_chat(chat.window, "ada")
    chat.first, chat.second = await chat.ask("one", "First."), await chat.ask("two", "Second.")
    return chat


async def planned(kind):
    dialog = await dialog_of(kind)
    await until(lambda: "forget" in dialog.summary.effects.text())
    return dialog


async def test_the_last_message_is_resent_and_its_fold_is_read_and_brought_back(chat):
    window, editor = chat.window, chat.window.chat.composer.editor
    QTest.keyClick(editor, Qt.Key.Key_Up, Qt.KeyboardModifier.ControlModifier)
    assert editor.text() == chat.second
    editor.clear()
    QTest.keyClick(editor, Qt.Key.Key_Up)
    dialog = await planned(ResendDialog)
    assert dialog.summary.effects.text() == "ada forgets 1 turn.\nThese files go back: notes.txt"
    assert dialog.text.toPlainText() == chat.second
    dialog.text.setPlainText(" ")
    assert not dialog.action_button.isEnabled()
    dialog.text.setPlainText(instead := chat.world.script("Other."))
    await until(dialog.isActiveWindow)
    QTest.keyClick(dialog.text, Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    await until(lambda: chat.said() == [chat.first, "First.", instead, "Other."])
    assert chat.notes.read_text() == "one"

    await press(window, "Show")
    folded = await dialog_of(FoldedDialog)
    await until(lambda: "Second." in shown_text(folded.transcript))
    assert chat.second in shown_text(folded.transcript)
    assert not {"Undo", "Edit and resend…", "Open the terminal of ada"} & controls(folded.transcript).keys()
    folded.reject()

    await until(lambda: not member_named(window, "ada").busy)
    window.commands["bring_back"].trigger()
    await accept(dialog=await planned(BringBackDialog))
    await until(lambda: chat.said() == [chat.first, "First.", chat.second, "Second."])
    await until(lambda: texts(window) == [each.text_or_notice for each in chat.world.history("ada")])
    assert chat.notes.read_text() == "two"


async def test_a_conflict_refuses_with_the_text_kept_and_only_keeping_the_files_goes_on(chat):
    from_message(chat.window, chat.message(chat.first), "Edit and resend…")
    dialog = await planned(ResendDialog)
    assert "ada forgets 2 turns." in dialog.summary.accessibleDescription()
    dialog.text.setPlainText(instead := chat.world.script("Other."))
    chat.notes.write_text("mine")
    assert "notes.txt" in await refusal(dialog)
    assert "notes.txt" in dialog.summary.conflicts.text()
    assert (dialog.text.toPlainText(), dialog.action_button.isEnabled()) == (instead, False)
    click(dialog.keep_files)
    await until(dialog.action_button.isEnabled)
    assert not dialog.summary.conflicts.isVisible()
    await accept(dialog=dialog)
    await until(lambda: chat.said() == [instead, "Other."])
    assert chat.notes.read_text() == "mine"


async def test_a_fork_on_another_cli_opens_with_the_chat_up_to_its_reply(chat):
    window = chat.window
    from_message(window, chat.message("First."), "Fork from here…")
    dialog = await dialog_of(ForkDialog)
    await until(lambda: "Codex" in options_of(dialog.account))
    assert (dialog.name.text(), dialog.account.currentText()) == ("ada2", "Pi")
    assert options_of(dialog.account).count("Pi") == 1
    dialog.name.setText("ada")
    assert "ada" in await refusal(dialog)
    dialog.account.setCurrentText("Codex")
    await accept("bea", dialog)
    await until(lambda: window.chat.conversation.name == "bea" and chat.said() == [chat.first, "First."])
    assert member_named(window, "bea").cli == "codex"


async def test_a_shells_chat_keeps_up_for_its_commands_and_offers_no_fork(bare_world, window):
    offered = ("resend", "fork", "show_folded", "bring_back", "continue_with")
    bare_world.add("runner", "shell")
    await show_chat(window, "runner")
    assert not any(window.commands[name].isEnabled() for name in offered)
    write(window, "echo $((6 * 7))")
    await until(lambda: "42" in shown_text(window.chat.transcript) and not member_named(window, "runner").busy)
    assert [name for name in offered if window.commands[name].isEnabled()] == ["resend"]
    QTest.keyClick(window.chat.composer.editor, Qt.Key.Key_Up)
    assert window.chat.composer.editor.text() == "echo $((6 * 7))"


def test_a_summary_names_who_is_interrupted_and_what_lasts_within_its_height():
    summary = RewindSummary(300, 150)
    lasting = [Phrase.STAYS_MERGED.code(branch="main"), Phrase.STAYS_UNSURE.code("a.bin\nb.bin")]
    files = [f"{n}.py" for n in range(500)]
    plan = RewindPlan(members=["ada", "bob"], turns=3, files=files, conflicts=[], lasting=lasting, interrupts=["bob"])
    summary.show_plan(plan, keep_files=False)
    assert summary.accessibleDescription().splitlines() == [
        "ada, bob forget 3 turns in all.",
        "The turn under way is interrupted first: bob.",
        "These files go back: 0.py, 1.py, 2.py, 3.py, 4.py, 5.py, 6.py, 7.py and 492 more",
        "This cannot be taken back:",
        "• Work of these turns is merged into main, and stays there.",
        f"• {Phrase.STAYS_UNSURE} a.bin, b.bin",
    ]
    assert summary.height() == 150
