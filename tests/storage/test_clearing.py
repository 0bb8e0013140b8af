"""A cleared chat is gone at once, and then leaves nothing behind."""

import os

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.attachment_copies import copy_attachment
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


async def test_no_file_of_the_database_keeps_a_cleared_word(office):
    def holders():
        return [one.name for one in path.parent.glob(f"{path.name}*") if b"xyzzyplugh" in one.read_bytes()]

    await office.add("ada")
    await office.send("ada", "the word is xyzzyplugh")
    await office.send("#general", "this stays")
    path = office.store.database.path
    office.store.database.all("VACUUM INTO ?", f"{path}.format-7")
    assert f"{path.name}.format-7" in holders()
    await clear(office, "ada")
    await office.until(lambda: not holders())
    assert office.flow("#general") == [("ann", "this stays")]


async def test_a_migrations_copy_expires(office):
    old, new = (office.store.database.path.with_suffix(f".sqlite3.format-{number}") for number in (6, 7))
    await office.close()
    for copy, days in ((old, 31), (new, 29)):
        copy.touch()
        os.utime(copy, (0, copy.stat().st_mtime - days * 86400))
    office.open()
    await office.rest()
    assert (old.exists(), new.exists()) == (False, True)


async def test_a_clis_copy_of_an_attachment_is_private_and_goes_with_it(office, tmp_path):
    gone, kept = attach("aaaa1111"), attach("bbbb2222")
    await office.add("ada")
    await office.send("ada", f"see {gone}")
    await office.send("#general", f"see {kept}")
    copy, other = (copy_attachment(one, attachments_dir(), tmp_path / "cli/attachments") for one in (gone, kept))
    assert [one.stat().st_mode & 0o777 for one in (copy, copy.parent)] == [0o600, 0o700]
    await clear(office, "ada")
    await office.until(lambda: not gone.exists())
    assert (copy.parent.exists(), other.exists()) == (False, True)
