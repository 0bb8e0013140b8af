import pytest

from tests.changes.desk import Desk


@pytest.fixture
async def desk(office):
    return Desk(office)


@pytest.fixture
async def repo(desk):
    """A desk with a repository of two files, and the member ada."""
    desk.commit({"a.txt": Desk.numbered(30), "src/b.txt": "bee\n"})
    await desk.add("ada")
    return desk
