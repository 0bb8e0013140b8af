import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.gui.state.history import MOST_KEPT
from golutra_py.protocol.events import MessageChanged
from tests.gui.driving import controls, shown_text, store_messages, until

pytestmark = pytest.mark.slow

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def transcript_of(bare_world, windows):
    async def show(texts, *, read=True):
        ids = store_messages(bare_world, bare_world.conversation("#general").id, texts, read=read)
        transcript = (await windows(bare_world)).chat.transcript
        await until(lambda: transcript.scroller.placed)
        return transcript, ids

    return show


def in_view(transcript):
    return [(each.message.id, each.top) for each in transcript.scroller.placed if each.top + each.canvas.y > 0]


def point_in(transcript, words):
    """The left end of the paragraph that begins so."""
    for placed in transcript.scroller.placed:
        for text in placed.canvas.texts:
            if text.paragraph.text.startswith(words):
                return text.origin.toPoint() + QPoint(1, int(placed.top) + 10)
    raise AssertionError(shown_text(transcript))


async def test_scrolling_visits_every_message_with_bounded_memory(transcript_of):
    transcript, ids = await transcript_of(f"message {number}" for number in range(800))
    for direction, goal in ((-1, ids[0]), (1, ids[-1])):
        seen = set()
        while goal not in seen:
            seen |= {message_id for message_id, _ in in_view(transcript)}
            transcript.scroll_pages(direction)
            before = in_view(transcript)
            await until(lambda: not transcript.history.fetching)
            transcript.refresh()
            assert in_view(transcript) == before
            assert len(transcript.history.messages) <= MOST_KEPT
        assert seen == set(ids)

    transcript.jump_to(ids[123])
    await until(lambda: "message 123\n" in shown_text(transcript))
    transcript.latest_button.click()
    await until(lambda: "message 799" in shown_text(transcript) and transcript.latest_button.isHidden())


async def test_it_opens_at_the_unread_line_and_marks_what_was_seen(bare_world, transcript_of):
    transcript, ids = await transcript_of((f"message {number}" for number in range(200)), read=False)
    assert transcript.rows.first_unread == ids[1]
    assert ids[1] in dict(in_view(transcript))
    await until(lambda: 80 < bare_world.conversation("#general").unread < 100)
    QTest.keyClick(transcript, Qt.Key.Key_End)
    await until(lambda: bare_world.conversation("#general").unread == 0)


async def test_streaming_follows_the_end_but_never_pulls_a_reader(transcript_of):
    transcript, _ = await transcript_of(f"message {number}" for number in range(40))

    def stream(lines, streaming=True):
        update = {"text": "line\n\n" * lines + "end", "streaming": streaming}
        transcript.window().mirror.apply(
            MessageChanged(message=transcript.history.messages[-1].model_copy(update=update))
        )
        transcript.refresh()

    stream(50)
    last = transcript.scroller.placed[-1]
    assert 0 < last.top + last.canvas.y <= transcript.height()
    transcript.scroll_by(-200)
    reading = in_view(transcript)
    stream(100)
    stream(120, streaming=False)
    assert in_view(transcript) == reading
    assert "Show less" in controls(transcript)


async def test_a_long_reply_folds_and_copies_whole(transcript_of):
    code = "\n".join(f"x{number} = '😀'\t# {number}" for number in range(200))
    source = f"Here:\n\n```python\n{code}\n```"
    transcript, _ = await transcript_of([source])
    assert "x199" not in shown_text(transcript)
    for label, expected in (("Copy code", code), ("Copy as Markdown", source)):
        QTest.mouseClick(transcript, LEFT, pos=controls(transcript)[label])
        assert QApplication.clipboard().text() == expected
    QTest.mouseClick(transcript, LEFT, pos=controls(transcript)["Show all"])
    assert shown_text(transcript) == f"Here:\n{code}"
    assert point_in(transcript, "Here").y() > 0


async def test_text_is_selected_across_messages_and_the_keyboard_reaches_everything(transcript_of):
    transcript, _ = await transcript_of(
        ["😀 **one**\n\n- two\n- `three`", "| a | b |\n|-|-|\n| 1 | 2 |\n\n```\nlast\n```"]
    )
    QTest.mousePress(transcript, LEFT, pos=point_in(transcript, "😀"))
    QTest.mouseMove(transcript, point_in(transcript, "last") + QPoint(300, 0))
    QTest.mouseRelease(transcript, LEFT, pos=point_in(transcript, "last") + QPoint(300, 0))
    QTest.keyClick(transcript, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text() == "😀 one\n\n- two\n- three\n\na\tb\n1\t2\n\nlast"
    QTest.mouseDClick(transcript, LEFT, pos=point_in(transcript, "two"))
    assert transcript.selected_text() == "two"

    QTest.keyClick(transcript, Qt.Key.Key_Up)
    QTest.keyClick(transcript, Qt.Key.Key_Return)
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text() == "Copy code").trigger()
    menu.close()
    assert QApplication.clipboard().text() == "last"


async def test_html_stays_text_and_only_web_links_open(transcript_of, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toString()))
    html = '<img src="x.png"><b>bold</b>'
    links = [
        "[web](https://example.org/a)",
        "http://example.org/b.",
        "[mail](mailto:a@example.org)",
        "[path](smb://example.org/x.py)",
    ]
    transcript, _ = await transcript_of(["\n\n".join([html, *links, "![picture](ftp://example.org/c.png)"])])
    assert html in shown_text(transcript)
    for words in ("web", "http", "mail", "path", "picture"):
        QTest.mouseClick(transcript, LEFT, pos=point_in(transcript, words))
    await until(lambda: len(opened) >= 2)
    assert opened == ["https://example.org/a", "http://example.org/b"]
