"""Messages that are written while the engine is away, or whose answer is lost. The far cases are in `remote`."""

import json

from PySide6.QtWidgets import QApplication, QPushButton

from golutra_py.gui.state.link import LinkState
from golutra_py.protocol.errors import ConnectionLostError
from golutra_py.protocol.requests import ClearConversation, CreateChannel, SendMessage
from tests.gui.driving import click, close_window, named, show_chat, texts, until, write


def lose_answers(window, monkeypatch):
    """Lets each message reach the engine, and then fails as a link that broke does. Returns the keys that were sent."""
    call, keys = window.mirror.call, []

    async def lossy(request):
        result = await call(request)
        if isinstance(request, SendMessage):
            keys.append(request.key)
            raise ConnectionLostError
        return result

    monkeypatch.setattr(window.mirror, "call", lossy)
    return keys


def stored(world, chat="#general"):
    return [message.text for message in world.history(chat)]


async def test_a_message_whose_answer_was_lost_outlives_the_window_and_arrives_once_and_first(
    bare_world, windows, window, monkeypatch, tmp_path
):
    monkeypatch.setenv("SECRET_OF_THIS_COMPUTER", "hush-hush")
    keys = lose_answers(window, monkeypatch)
    write(window, "first")
    write(window, "second")
    await until(window.chat.composer.waiting.isVisible)
    assert [each.text for each in window.chat.composer.waiting.messages] == ["first", "second"]
    kept = (bare_world.data / "window.ini").read_text()  # before the window closes, as after a crash
    assert "second" in kept and "hush-hush" not in kept
    await close_window(window)
    assert len(set(keys)) == 1 and stored(bare_world) == ["first"]

    (other := tmp_path / "other").mkdir()
    window = await windows(bare_world, other)
    await until(lambda: not window.drafts.outbox.messages)
    assert (stored(bare_world), texts(window)) == (["first", "second"], [])
    assert "second" not in (bare_world.data / "window.ini").read_text()


async def test_taking_back_says_when_it_may_have_arrived_and_sending_it_again_is_harmless(
    bare_world, window, monkeypatch
):
    composer = window.chat.composer
    with monkeypatch.context() as patch:
        keys = lose_answers(window, patch)
        write(window, "maybe")
        await until(lambda: keys and composer.waiting.isVisible() and not window.drafts.outbox.under_way)
        window.commands["take_back"].trigger()
    assert (composer.editor.text(), composer.waiting.isVisible()) == ("maybe", False)
    assert composer.error.text().startswith("It may have arrived")
    write(window, "")
    await until(lambda: not window.drafts.outbox.messages)
    assert stored(bare_world) == ["maybe"]


async def test_a_waiting_message_is_taken_back_or_kept_when_its_chat_is_gone(bare_world, window):
    channel = bare_world.call(CreateChannel(workspace_id=window.mirror.workspace.id, name="plans"))
    await show_chat(window, "#plans")
    composer, link = window.chat.composer, window.mirror.link
    link._set_state(LinkState.LOST)
    write(window, "regretted")
    await until(lambda: any(each.isVisible() for each in composer.waiting.findChildren(QPushButton)))
    click(named(composer.waiting, QPushButton, "Take back"))
    assert (composer.editor.text(), composer.error.isVisible()) == ("regretted", False)
    composer.editor.clear()
    write(window, "too late")
    await show_chat(window, "#general")
    assert composer.waiting.isHidden()

    bare_world.call(ClearConversation(conversation_id=channel.id, delete=True))
    link.connect_now()
    await until(window.banners.advice.isVisible)
    window.banners.advice.button.click()
    assert QApplication.clipboard().text() == "too late"
    QApplication.clipboard().clear()
    assert stored(bare_world) == []


async def test_a_damaged_outbox_does_not_keep_the_window_from_opening(bare_world, windows):
    (bare_world.data / "window.ini").write_text(f"[General]\noutbox={json.dumps([1])}\n")
    assert (await windows(bare_world)).drafts.outbox.messages == []
