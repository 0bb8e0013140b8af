import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from golutra_py.gui.transcript.diff import read_diff
from golutra_py.protocol.events import ReplyGrew
from golutra_py.protocol.models import Step
from tests.gui.driving import controls, member_named, press, show_chat, shown_text, texts, until, write
from tests.gui.samples import DIFF, STEPS, show_reply


async def test_steps_and_remarks_stand_in_order_and_unfold(window):
    transcript = window.chat.transcript
    show_reply(window, steps=STEPS, text_at=4)
    finding = ["The loop in src/retry.py:9 returns on its first pass.", "Find the cause", "Back off"]
    assert shown_text(transcript).split("\n") == [*finding, "Fixed.", "Find it", "Fix it", "Tell bob"]

    await press(window, "Show steps")  # the lower group
    await press(window, "Show steps")
    assert shown_text(transcript).split("\n")[:8] == [
        *("Let me look at the uploader.", "Read src/retry.py", "Bash pytest -q"),
        *(*finding, "Fixed.", "Edit src/retry.py"),
    ]
    assert "Unfold Read src/retry.py" not in controls(transcript)  # it has nothing to show
    await press(window, "Unfold Bash pytest -q")
    assert "1 failed, 60 passed" in shown_text(transcript) and "test_0 " not in shown_text(transcript)
    next(each for each in transcript.scroller.placed[-1].canvas.controls if each.label == "Show all").run()
    assert "test_0 " in shown_text(transcript)


async def test_a_step_that_ends_changes_its_look_and_the_others_are_not_laid_out_again(window):
    transcript = window.chat.transcript
    running = Step(kind="tool", tool="Bash", text="make", status="running")
    reply = show_reply(window, "", steps=[STEPS[3], running], streaming=True)
    await press(window, "Show steps")
    before = transcript.scroller.placed[-1].canvas.texts[0]
    assert "Unfold Bash make" not in controls(transcript)
    ended = {1: running.model_copy(update={"status": "failed", "output": "no rule"})}
    place = {"workspace_id": 1, "conversation_id": reply.conversation_id, "message_id": reply.id}
    window.mirror.apply(ReplyGrew(**place, text="", step_count=2, steps=ended))
    await press(window, "Unfold Bash make")
    assert shown_text(transcript).endswith("no rule")
    assert transcript.scroller.placed[-1].canvas.texts[0] is before


async def test_a_search_hit_in_a_passing_remark_is_shown_selected_and_in_view(window):
    transcript = window.chat.transcript
    reply = show_reply(window, steps=[*[STEPS[3]] * 30, *STEPS[:3], *[STEPS[3]] * 30])
    assert "uploader" not in shown_text(transcript)
    window.finding._hit(reply, window.chat.conversation, "UPLOAD").run()
    assert transcript.selected_text() == "upload"
    placed = transcript.scroller.placed[-1]
    assert 0 < placed.top + placed.canvas.texts[transcript.pointer.selection.origin.text].top < transcript.height()
    assert "uploader" in window.finding._hit(reply, window.chat.conversation, "upload").detail


@pytest.mark.parametrize("text", ["@bob check it", "**@bob** check it", "一" * 60])
async def test_a_hand_off_or_a_long_remark_is_never_folded(window, text):
    show_reply(window, steps=[Step(kind="remark", text=text)])
    assert text.replace("*", "") in shown_text(window.chat.transcript)


def test_a_diff_is_numbered_and_no_changed_line_is_taken_for_a_header():
    assert [(line.kind, line.number) for line in read_diff(DIFF.replace("\n", "\r\n"))][:5] == [
        *(("file", None), ("kept", 8), ("kept", 9), ("removed", 10), ("added", 10))
    ]
    tricky = "@@ -1 +1 @@\n--- a comment\n+++ more\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
    assert [line[:2] for line in read_diff(tricky)] == [
        *(("removed", "--- a comment"), ("added", "+++ more"), ("file", "gone"), ("removed", "-x"))
    ]


@pytest.mark.parametrize("by", ["button", "action"])
async def test_send_now_does_not_wait_for_the_turn(bare_world, windows, by):
    bare_world.add("sh", "shell")
    window = await windows(bare_world)
    await show_chat(window, "sh")
    write(window, "echo be''gun; sleep 600")
    await until(lambda: any("begun" in text for text in texts(window)))
    write(window, "echo ur''gent")
    await until(lambda: "Send now" in controls(window.chat.transcript))
    if by == "button":
        QTest.mouseClick(
            window.chat.transcript, Qt.MouseButton.LeftButton, pos=controls(window.chat.transcript)["Send now"]
        )
    else:
        window.commands["send_now"].trigger()
    await until(lambda: any("urgent" in text for text in texts(window)) and not member_named(window, "sh").busy)
