"""A client's copy of one terminal, kept current over its socket."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple
from urllib.parse import quote

from websockets import ConnectionClosed
from websockets.asyncio.client import ClientConnection

from golutra_py.client.connection import Client
from golutra_py.protocol import frames
from golutra_py.protocol.errors import EngineUnavailableError, RefusedError
from golutra_py.protocol.lines import Line

FIRST_RETRY_S = 0.1
LAST_RETRY_S = 2.0
# Above this many lines, the scrollback far from what is being looked at is forgotten.
CACHED_LINES = 3000

Status = Literal["connecting", "connected", "lost", "refused"]
_Reply = frames.LinesRead | frames.TextRead


class Text(NamedTuple):
    """Consecutive rows, each as its text and whether it wraps."""

    epoch: int
    start: int
    rows: list[tuple[str, bool]]


class TerminalLink:
    """Await `run()` for as long as the terminal is open. It reconnects by itself and never starts an engine.

    `state` and `lines` mirror the engine while the terminal is on show; `lines` holds the screen and the scrollback
    that was seen or fetched. `on_change` is called after each change to them or to `status`.
    """

    def __init__(self, client: Client, key: str, on_change: Callable[[], None] = lambda: None) -> None:
        self.state = frames.ScreenState()
        self.lines: dict[int, Line] = {}
        self.status: Status = "connecting"
        self._on_change = on_change
        self._client = client.follower()
        self._path = f"/v1/terminals/{quote(key, safe='')}"
        self._outbox: asyncio.Queue[frames.ToEngine] = asyncio.Queue()
        self._replies: deque[asyncio.Future[_Reply | None]] = deque()
        self._settings: dict[str, frames.ToEngine] = {}
        self._looking_at = 0

    async def run(self) -> None:
        delay = FIRST_RETRY_S
        while True:
            ending: Status = "lost"
            try:
                async with self._client.socket(self._path) as socket:
                    delay = FIRST_RETRY_S
                    await self._converse(socket)
            except RefusedError as error:
                ending = "lost" if isinstance(error, EngineUnavailableError) else "refused"
            finally:
                self._drop_pending(ending)
            self._on_change()
            await asyncio.sleep(delay)
            delay = min(delay * 2, LAST_RETRY_S)

    def show(self, shown: bool) -> None:
        if not shown:
            self._settings.pop("resize", None)  # a hidden view has no say in the size after a reconnect
        self._set(frames.Show(shown=shown))

    def resize(self, rows: int, columns: int) -> None:
        self._set(frames.Resize(rows=min(rows, frames.MAX_ROWS), columns=min(columns, frames.MAX_COLUMNS)))

    def set_colors(self, foreground: str, background: str) -> None:
        self._set(frames.SetColors(foreground=foreground, background=background))

    def type(self, data: bytes) -> None:
        self._send(frames.Input(data=data))

    def report(self, data: bytes) -> None:
        """Input that is not a person's typing."""
        self._send(frames.Input(data=data, typed=False))

    def paste(self, text: str) -> None:
        self._send(frames.Paste(text=text))

    async def fetch(self, start: int, end: int) -> None:
        """Brings what still exists of these lines into `lines`."""
        self._looking_at = start
        for page in range(start, end, frames.MAX_READ_LINES):
            await self._ask(frames.ReadLines(start=page, count=min(end - page, frames.MAX_READ_LINES)))

    async def read_text(self, start: int = 0, end: int | None = None) -> Text:
        """By default all that the terminal holds now, on show or not. Rows that were dropped meanwhile are left out."""
        text = Text(-1, start, [])
        while end is None or text.start + len(text.rows) < end:
            wanted = text.start + len(text.rows)
            page = await self._ask(frames.ReadText(start=wanted, count=frames.MAX_READ_TEXT_LINES))
            assert isinstance(page, frames.TextRead)
            if text.rows and page.epoch != text.epoch:
                break
            if not text.rows or page.start != wanted:
                text = Text(page.epoch, page.start, [])
            end = page.end_line if end is None else min(end, page.end_line)
            text.rows.extend(page.rows[: max(0, end - page.start)])
        return text

    def _set(self, setting: frames.ToEngine) -> None:
        self._settings[setting.kind] = setting
        self._send(setting)

    def _send(self, message: frames.ToEngine) -> None:
        # Keys pressed during an outage are dropped: later they would land on a screen that the user has not seen.
        if self.status in ("connecting", "connected"):
            self._outbox.put_nowait(message)

    async def _ask(self, request: frames.ReadLines | frames.ReadText) -> _Reply:
        if self.status in ("connecting", "connected"):
            pending: asyncio.Future[_Reply | None] = asyncio.get_running_loop().create_future()
            self._replies.append(pending)
            self._send(request)
            if reply := await pending:
                return reply
        raise EngineUnavailableError("The connection to the terminal was lost.")

    def _drop_pending(self, status: Status) -> None:
        self.status = status
        self._outbox = asyncio.Queue()
        while self._replies:
            self._answer(None)

    def _answer(self, reply: _Reply | None) -> None:
        pending = self._replies.popleft()
        if not pending.cancelled():
            pending.set_result(reply)

    async def _converse(self, socket: ClientConnection) -> None:
        if self.status != "connecting":
            for setting in self._settings.values():
                self._outbox.put_nowait(setting)
        self.status = "connected"
        self._on_change()
        writer = asyncio.create_task(self._write(socket))
        try:
            with suppress(ConnectionClosed):
                async for message in socket:
                    self._take(frames.TO_CLIENT.validate_json(message))
        finally:
            writer.cancel()

    async def _write(self, socket: ClientConnection) -> None:
        with suppress(ConnectionClosed):  # the reader sees the same end
            while True:
                await socket.send((await self._outbox.get()).model_dump_json())

    def _take(self, message: frames.ToClient) -> None:
        if isinstance(message, frames.Frame):
            if message.reset:
                self.lines.clear()
            self.state = message.state
            self._send(frames.Acknowledge())
            self._store(message.changed.unpack())
            return
        self._answer(message)
        if isinstance(message, frames.LinesRead) and message.epoch == self.state.epoch:
            # The screen belongs to the frames, which are differences from each other.
            self._store(
                {number: line for number, line in message.found.unpack().items() if number < self.state.top_line}
            )

    def _store(self, lines: dict[int, Line]) -> None:
        self.lines.update(lines)
        if len(self.lines) > CACHED_LINES:
            reach, top = frames.MAX_ROWS, self.state.top_line
            self.lines = {
                number: line
                for number, line in self.lines.items()
                if number >= top - reach or abs(number - self._looking_at) <= reach
            }
        self._on_change()
