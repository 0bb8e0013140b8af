import pytest

from golutra_py.storage.database import Database
from golutra_py.storage.store import Store


@pytest.mark.parametrize("bound", ["before", "after"])
def test_a_page_late_in_a_chat_costs_no_more_than_an_early_one(tmp_path, bound):
    store = Store(Database(tmp_path / "chat.sqlite3"), lambda event: None)
    channel = store.conversations.add_channel(store.workspaces.add(tmp_path).id, "#general")
    with store.transaction():
        for _ in range(2000):
            store.database.insert(
                "messages", conversation_id=channel.id, author="ann", author_kind="user", text="x", created_at=1
            )

    def instructions(at):
        counted = []
        store.database._connection.set_progress_handler(lambda: counted.append(1), 1)
        page = store.messages.page(channel.id, **{"before": None, "after": None, bound: at}, limit=3)
        assert [message.id - at for message in page] == ([1, 2, 3] if bound == "after" else [-3, -2, -1])
        return len(counted)

    assert instructions(1990) <= instructions(10) * 1.5
    store.database.close()
