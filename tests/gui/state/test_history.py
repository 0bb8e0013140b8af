import asyncio

from golutra_py.gui.state.history import History
from golutra_py.protocol.events import MessageChanged
from tests.gui.driving import store_messages, until


async def test_an_event_that_overtakes_a_page_is_neither_lost_nor_doubled(bare_world, window):
    mirror, general = window.mirror, window.chat.conversation.id
    store_messages(bare_world, general, ["first", "second"])
    second = bare_world.history("#general")[-1]
    history = History(mirror)
    history.open(general)
    await asyncio.sleep(0)
    assert history.fetching
    third = second.model_copy(update={"id": second.id + 1, "text": "third"})
    for message in (second.model_copy(update={"text": "second, grown"}), third, third):
        mirror.apply(MessageChanged(message=message))
    await until(lambda: history.loaded)
    assert [message.text for message in history.messages] == ["first", "second, grown", "third"]
