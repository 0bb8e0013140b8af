"""The engine's event loop, whose time leaves out any time asleep."""

import asyncio
import socket
import sys
from typing import Any

from golutra_py.server.clock import HEARTBEAT_S, AwakeClock

if sys.platform == "win32":
    _NETNAME_DELETED, _CONNECTION_ABORTED, _WSA_CONNECTION_RESET = 64, 1236, 10054

    class _Proactor(asyncio.IocpProactor):
        """WORKAROUND Python 3.13: asyncio closes a listener for good when one client hangs up as it is accepted."""

        def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
            return asyncio.ensure_future(self._accept_next(listener))

        async def _accept_next(self, listener: socket.socket) -> Any:
            while True:
                try:
                    return await super().accept(listener)
                except OSError as error:
                    if error.winerror not in (_NETNAME_DELETED, _CONNECTION_ABORTED, _WSA_CONNECTION_RESET):
                        raise

    class _SystemLoop(asyncio.ProactorEventLoop):
        def __init__(self) -> None:
            super().__init__(_Proactor())

else:
    _SystemLoop = asyncio.SelectorEventLoop


class _AwakeLoop(_SystemLoop):
    def __init__(self, clock: AwakeClock) -> None:
        self._clock = clock
        super().__init__()
        self._beat()

    def time(self) -> float:
        return self._clock.now()

    def _beat(self) -> None:
        self.call_later(HEARTBEAT_S, self._beat)


def new_loop(clock: AwakeClock | None = None) -> asyncio.AbstractEventLoop:
    return _AwakeLoop(clock or AwakeClock())
