import pytest

from tests.changes.desk import Desk


@pytest.fixture
async def desk(office, monkeypatch):
    """An office that records changes. Its time limits are long, so that a busy machine loses no record."""
    for limit in ("watch.BEFORE_LIMIT_S", "watch.AFTER_LIMIT_S", "review.BEFORE_LIMIT_S", "notes._LIMIT_S"):
        monkeypatch.setattr(f"golutra_py.members.changes.{limit}", 60)
    office.record_changes()
    return Desk(office)


@pytest.fixture
async def repo(desk):
    """A desk with a repository of two files, and the member ada."""
    desk.commit({"a.txt": Desk.numbered(30), "src/b.txt": "bee\n"})
    await desk.add("ada")
    return desk
