import pytest

from golutra_py.storage.database import Database
from golutra_py.storage.store import Store

TEXTS = ["The retry_helper gives up", "上传失败，请重试", "Café ＡＢＣ", "重新上传", 'say "NOT this" *']


@pytest.fixture
def store(tmp_path):
    store = Store(Database(tmp_path / "chat.sqlite3"), lambda event: None)
    for folder in (tmp_path, tmp_path.parent):
        channel = store.conversations.add_channel(store.workspaces.add(folder).id, "#general")
        for text in TEXTS:
            store.messages.add(channel.id, "ann", "user", text)
    yield store
    store.database.close()


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ("RETRY giv", [0]),
        ("retry_helper", [0]),
        ("上传", [3, 1]),
        ("重试", [1]),
        ("传上", []),
        ("cafe abc", [2]),
        ('"NOT', [4]),
        ("*", []),
    ],
)
async def test_search_finds_words_and_chinese_in_one_workspace_newest_first(store, query, hits):
    assert [message.text for message in await store.messages.search(1, query, 50)] == [TEXTS[at] for at in hits]


async def test_only_a_replys_final_text_is_found_and_a_cleared_one_is_not(store):
    reply = store.messages.add(1, "ada", "member", "", streaming=True)
    store.messages.grow_reply(reply, "draft", [], [])
    store.messages.finish_reply(reply, "final", [], None)
    assert [len(await store.messages.search(1, word, 50)) for word in ("draft", "final")] == [0, 1]
    store.messages.clear(1)
    assert await store.messages.search(1, "final", 50) == []
