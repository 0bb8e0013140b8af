import asyncio

import pytest

from golutra_py.gui.state.history import PAGE, History
from golutra_py.protocol.events import MessageChanged, MessagesRemoved, ReplyGrew
from golutra_py.protocol.models import Step
from tests.gui.driving import shown_text, store_messages, until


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


async def test_an_event_that_a_page_has_overtaken_does_not_bring_the_past_back(bare_world, window):
    mirror, general = window.mirror, window.chat.conversation.id
    sent = bare_world.send("#general", "as it is now")
    history = History(mirror)
    history.open(general)
    await until(lambda: history.loaded)
    before = list(history.messages)
    mirror.apply(MessageChanged(number=1, message=sent.model_copy(update={"text": "as it was"})))
    assert history.messages == before and before[0].text == "as it is now"


async def test_folded_ranges_leave_and_come_back_in_their_places_while_the_view_stays(bare_world, window):
    mirror, transcript, general = window.mirror, window.chat.transcript, window.chat.conversation.id
    ids, history = store_messages(bare_world, general, (f"line {n}" for n in range(400))), transcript.history
    transcript.jump_to(ids[200])
    await until(lambda: "line 200" in shown_text(transcript) and not history.fetching)
    loaded, before = list(history.messages), shown_text(transcript)
    assert history.has_older and history.has_newer and len(loaded) == 2 * PAGE
    everything = bare_world.history("#general")
    ranges = everything[10:20], everything[201:203], everything[204:206], everything[390:]
    for folded in ranges:
        mirror.apply(MessagesRemoved(conversation_id=general, first_id=folded[0].id, last_id=folded[-1].id))
    await until(lambda: "line 200\nline 203\nline 206" in shown_text(transcript))
    for folded in reversed(ranges):
        for message in folded:
            mirror.apply(MessageChanged(message=message))
    assert history.messages == loaded
    await until(lambda: shown_text(transcript) == before)


def grown(message, text, count, *changed):
    steps = {number: Step(kind="tool", tool="Bash", text=f"step {number} of {count}") for number in changed}
    return ReplyGrew(
        conversation_id=message.conversation_id, message_id=message.id, text=text, step_count=count, steps=steps
    )


@pytest.fixture
def reply(bare_world, window):
    """A streaming reply, as the engine announces it."""
    store_messages(bare_world, window.chat.conversation.id, ["ask", ""])
    return bare_world.history("#general")[-1].model_copy(update={"streaming": True})


@pytest.mark.parametrize("announced_during_the_fetch", [False, True])
async def test_increments_that_overtake_a_page_are_applied_to_it(
    window, reply, monkeypatch, announced_during_the_fetch
):
    mirror, page = window.mirror, asyncio.Future()
    history = History(mirror)
    monkeypatch.setattr(history, "_page", lambda *_, **__: page)
    history.open(reply.conversation_id)
    await asyncio.sleep(0)
    if announced_during_the_fetch:
        mirror.apply(MessageChanged(message=reply))
    mirror.apply(grown(reply, "a", 2, 0, 1))
    mirror.apply(grown(reply, "ab", 3, 1, 2))
    page.set_result([] if announced_during_the_fetch else [reply])
    await until(lambda: history.loaded)
    (message,) = history.messages
    assert (message.text, [step.text for step in message.steps]) == (
        "ab",
        ["step 0 of 2", "step 1 of 3", "step 2 of 3"],
    )


async def test_a_growing_reply_is_shown_and_lays_out_only_its_new_steps(window, reply):
    mirror, transcript = window.mirror, window.chat.transcript
    mirror.apply(MessageChanged(message=reply))
    mirror.apply(grown(reply, "So far", 1500, *range(1500)))
    await until(lambda: "So far" in shown_text(transcript))
    transcript.toggle(reply.id, "steps from 0")
    before = {text.paragraph for text in transcript.rows[0].texts}
    mirror.apply(grown(reply, "So far", 1501, 1500))
    assert [text.paragraph.text for text in transcript.rows[0].texts if text.paragraph not in before] == [
        "Bash step 1500 of 1501"
    ]
