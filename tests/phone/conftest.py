import pytest

from tests.board.conftest import project
from tests.phone.device import new_device

__all__ = ["project"]


@pytest.fixture
async def device(office):
    """A paired device that has its forms' token."""
    async with await new_device(office) as device:
        await device.pair()
        await device.read(f"/chats/{office.conversation('#general').id}")
        yield device
