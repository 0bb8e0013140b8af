"""A cleared chat is gone at once, and then leaves nothing behind."""

import os

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.locations import attachments_dir
from golutra_py.protocol.models import Step

HANGING = ("messages", "deliveries", "turns", "steps", "chains", "message_words", "cleared")


async def clear(office, name, **options):
    await office.call(requests.ClearConversation(conversation_id=office.conversation(name).id, **options))


def fill(office, name, count):
    conversation_id = office.conversation(name).id
    with office.store.transaction():
        for number in range(count):
            office.store.messages.add(conversation_id, "ann", "user", f"needle {number} {os.urandom(300).hex()}")


def attach(name, *, age_s=0):
    folder = attachments_dir() / name
    folder.mkdir()
    (folder / "image.png").touch()
    os.utime(folder, (0, folder.stat().st_mtime - age_s))
    return folder / "image.png"


async def test_messages_are_gone_before_they_are_erased_and_new_ones_stay(office):
    ada = await office.add("ada")
    fill(office, "#general", 1000)
    await clear(office, "#general")
    assert (office.count("messages"), office.history("#general")) == (1000, [])
    await office.send("#general", "@ada new needle")
    found = await office.call(requests.SearchMessages(workspace_id=office.workspace_id, query="needle"))
    assert ([one.text for one in found], ada.prompts) == (["@ada new needle"], ["[ann in #general]: @ada new needle"])
    await office.until(lambda: office.count("cleared") == 0)
    assert office.count("messages") == len(office.history("#general")) == 2


async def test_the_file_shrinks_also_if_the_engine_is_killed_half_way(office, monkeypatch):
    def size():
        office.store.database.all("PRAGMA wal_checkpoint")
        return office.store.database.path.stat().st_size

    monkeypatch.setattr("golutra_py.storage.eraser._LARGE_CHAT", 150)
    empty = size()
    fill(office, "#general", 2000)
    assert size() > 10 * empty
    await clear(office, "#general")
    await office.until(lambda: office.count("messages") < 2000)
    await office.kill()
    office.open()
    assert (office.count("messages") > 0, office.history("#general")) == (True, [])
    await office.until(lambda: size() < 1.5 * empty)


@pytest.mark.parametrize("how", ["clear", "delete", "remove"])
async def test_nothing_that_hung_from_the_messages_is_left(office, how):
    ada, bob = await office.add("ada", None), await office.add("bob", None)
    await office.call(requests.CreateChannel(workspace_id=office.workspace_id, name="plans"))
    where = "ada" if how == "remove" else "#plans"
    await office.send(where, "@ada go")
    ada.finish("@bob go", steps=[Step(kind="tool", text="ls")])
    await office.rest()
    bob.finish("done")
    await office.send(where, "@ada waits")
    assert all(office.count(table) for table in HANGING[:-1])
    await (office.control("ada", "remove") if how == "remove" else clear(office, where, delete=how == "delete"))
    await office.until(lambda: not any(office.count(table) for table in HANGING))
    assert (len(ada.prompts), ada.state.busy) == (2, False)


async def test_an_attachment_goes_with_the_last_message_or_draft_that_names_it(office):
    await office.add("ada")
    alone, shared, drafted = attach("0a1b2c3d"), attach("11112222"), attach("33334444")
    unsent, forgotten = attach("55556666"), attach("77778888", age_s=2 * 24 * 3600)
    await office.send("#general", f"{alone} '{shared}' {drafted}")
    await office.send("ada", f"see {shared}")
    await office.call(requests.SaveDraft(conversation_id=office.conversation("ada").id, text=str(drafted)))
    await clear(office, "#general")
    await office.until(lambda: not alone.parent.exists() and not forgotten.parent.exists())
    assert [file.exists() for file in (shared, drafted, unsent)] == [True] * 3
