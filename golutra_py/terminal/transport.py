"""Moving bytes to and from a PTY without ever holding up the event loop."""

import asyncio
import logging
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakValueDictionary

from golutra_py.protocol.errors import RefusedError
from golutra_py.terminal.pty import Pty

_log = logging.getLogger(__name__)

MAX_PENDING_INPUT = 8 * 1024 * 1024
_WRITE_SIZE = 1024
_WRITES_PER_TURN = 64
_ATOMIC_WRITE = 256  # a PTY with any room takes this much whole

_MIN_BATCH, _MAX_BATCH = 1024, 131_072
_MIN_TEXT_BATCH = 32_768  # jump scroll needs several screenfuls, most of all on a slow machine
_FLOOD_BYTES = 1000 if sys.platform == "darwin" else 4000  # a read of this size emptied a full PTY
_READS_PER_TURN = 16
_GATHER_SECONDS = 0.004  # how long a flood is collected, since large batches are far cheaper to parse
_BATCH_SECONDS = 0.008  # what parsing one batch may cost; every other session waits that long
_REST_SECONDS = 0.0005  # between batches, so that a key press and its echo get all the loop turns they need
_MAX_LINES = 4096  # in one delivery, so that a listener sees each line before it leaves the scrollback
_WHOLE_LINES_FROM = 16_384  # bytes; the screen need not draw a flood that comes in whole lines
_MAX_FINAL_OUTPUT = 1024 * 1024  # more than a PTY holds

# Text and colours cost little for their size. Any other sequence can touch the whole screen, so a batch is
# parsed in slices from the first such one, and what the time does not allow waits for the next turn.
_COSTLY = re.compile(rb"\x1b(?!\[[0-;]*+[mK])")
_COSTLY_SLICE = 4096

# Windows counts a thread's time in steps of 16 ms, which is more than a batch.
_clock = time.perf_counter if sys.platform == "win32" else time.thread_time


class _Turns(asyncio.Lock):
    """Is held by the flood whose turn it is."""

    _worked = 0.0

    async def rest(self, seconds_worked: float) -> None:
        """Leave the loop to others: for a moment if one more such batch would overrun a turn, else for one round."""
        self._worked += seconds_worked
        if self._worked + seconds_worked < _BATCH_SECONDS:
            await asyncio.sleep(0)
        else:
            self._worked = 0
            await asyncio.sleep(_REST_SECONDS)


_flood_turns: WeakValueDictionary[asyncio.AbstractEventLoop, _Turns] = WeakValueDictionary()


class Writer:
    """An ordered, bounded queue of input."""

    def __init__(self, pty: Pty) -> None:
        self._pty = pty
        self._pending = bytearray()
        self._empty = asyncio.Event()
        self._empty.set()

    def write(self, data: bytes) -> None:
        if len(self._pending) + len(data) > MAX_PENDING_INPUT:
            raise RefusedError(f"A terminal holds at most {MAX_PENDING_INPUT >> 20} MB of input that is not yet read.")
        self._pending += data
        if self._empty.is_set():
            self._flush()

    async def drain(self) -> None:
        await self._empty.wait()

    def close(self) -> None:
        self._pending.clear()
        self._flush()

    def _flush(self) -> None:
        pending = self._pending
        for _ in range(_WRITES_PER_TURN):
            if not pending:
                break
            # An escape sequence starts a write of its own, so that a nearly full PTY does not cut it.
            escape = pending.find(b"\x1b", 1, _WRITE_SIZE + 1) if len(pending) > _ATOMIC_WRITE else -1
            written = self._pty.write(bytes(pending[: escape if escape > 0 else _WRITE_SIZE]))
            if not written:
                break
            del pending[:written]
        if pending and self._empty.is_set():
            self._empty.clear()
            self._pty.on_writable(self._flush)
        elif not pending and not self._empty.is_set():
            self._empty.set()
            self._pty.on_writable(None)


class Reader:
    """Delivers a trickle of output at once and a flood in batches.

    Floods take turns, so that any number of them delay a quiet session by one batch at most.
    While a batch waits the PTY is not read, which makes the program wait too.
    """

    def __init__(self, pty: Pty, deliver: Callable[[bytes], None]) -> None:
        self._pty = pty
        self._deliver = deliver
        self._batch = bytearray()
        self._limit = 4 * _MIN_BATCH
        self._full = asyncio.Event()
        self._turns = _flood_turns.setdefault(asyncio.get_running_loop(), _Turns())
        self._flood: asyncio.Task[None] | None = None
        pty.on_readable(self._on_readable)

    async def finish(self) -> None:
        """Deliver all that is left."""
        self.close()
        total = 0
        while total < _MAX_FINAL_OUTPUT:
            self._fill()
            if not self._batch:
                return
            total += self._flush()
            await asyncio.sleep(0)

    def close(self) -> None:
        self._pty.on_readable(None)
        if self._flood:
            self._flood.cancel()

    def _fill(self) -> None:
        for _ in range(_READS_PER_TURN):
            room = self._limit - len(self._batch)
            if room <= 0 or not (data := self._pty.read(room)):
                return
            self._batch += data

    def _on_readable(self) -> None:
        self._fill()
        if len(self._batch) >= self._limit:
            self._pty.on_readable(None)
            self._full.set()
        if self._flood:
            return
        if len(self._batch) < min(_FLOOD_BYTES, self._limit):
            self._flush()
        if self._batch:
            self._flood = asyncio.create_task(self._take_turns())

    async def _take_turns(self) -> None:
        while self._batch:
            with suppress(TimeoutError):
                async with asyncio.timeout(_GATHER_SECONDS):
                    await self._full.wait()
            async with self._turns:
                started = _clock()
                self._flush()
                self._full.clear()
                self._pty.on_readable(self._on_readable)
                await self._turns.rest(_clock() - started)
        self._flood = None

    def _flush(self) -> int:
        """Deliver for one turn, and size the next batch by what this one cost. Returns the bytes delivered."""
        batch = self._batch
        delivered, spent, started = 0, 0.0, _clock()
        costly, was_full = False, len(batch) >= self._limit
        end = len(batch) if len(batch) < _WHOLE_LINES_FROM else batch.rfind(b"\n") + 1 or len(batch)
        while delivered < end and spent <= _BATCH_SECONDS:
            size = _size_of_first_lines(batch, end - delivered)
            if found := _COSTLY.search(batch, 0, size):
                size, costly = min(size, found.start() + min(_COSTLY_SLICE, self._limit)), True
            data = bytes(batch[:size])
            del batch[:size]
            try:
                self._deliver(data)
            except Exception:
                _log.exception("Output could not be parsed")
            delivered, spent = delivered + len(data), _clock() - started
        if spent > _BATCH_SECONDS or was_full:
            affordable = int(delivered * _BATCH_SECONDS / max(spent, 1e-6))
            self._limit = max(_MIN_BATCH if costly else _MIN_TEXT_BATCH, min(affordable, 2 * self._limit, _MAX_BATCH))
        return delivered


def _size_of_first_lines(batch: bytearray, size: int) -> int:
    """`size`, or less if that many bytes hold too many lines for one delivery."""
    while batch.count(b"\n", 0, size) > _MAX_LINES:
        size = batch.rfind(b"\n", 0, size // 2) + 1 or batch.find(b"\n") + 1
    return size
