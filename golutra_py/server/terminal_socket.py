"""One client's live view of one terminal."""

import asyncio
from collections import Counter
from contextlib import ExitStack, suppress

from pydantic import ValidationError
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.websockets import WebSocket, WebSocketDisconnect, WebSocketState

from golutra_py.protocol import frames
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.lines import Line
from golutra_py.terminal.keys import bracketed_paste, sanitize_for_bracketed_paste
from golutra_py.terminal.terminal import DEFAULT_COLS, DEFAULT_ROWS, Terminal

FRAME_S = 1 / 60
# How long a frame waits for a program to end its synchronized update (mode 2026).
SYNCHRONIZED_LIMIT_S = 0.15
# Frames not yet acknowledged. A slow client gets fewer frames, never a backlog.
FRAMES_IN_FLIGHT = 2

_views_shown: Counter[Terminal] = Counter()


def is_shown(terminal: Terminal) -> bool:
    """Say whether any client has the terminal on its screen."""
    return terminal in _views_shown


async def serve_terminal(socket: WebSocket, terminal: Terminal, *, is_read: bool = False) -> None:
    """Accept the socket and serve it until the client leaves.

    A terminal that `is_read` by the engine grows back to its default size when its last view goes, because on a
    small screen a CLI cuts its dialogs short.
    """
    await socket.accept()
    await _Viewer(socket, terminal, is_read).run()


class FrameMaker:
    """Remembers the screen as one client last got it, and makes the frame that brings that client up to date."""

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal
        self._state: frames.ScreenState | None = None
        self._lines: dict[int, Line] = {}

    def next_frame(self) -> frames.Frame | None:
        screen, before, state = self._terminal.screen, self._state, self._read_state()
        visible = dict(enumerate(screen.visible(), state.top_line))
        # A taller screen takes lines back from the scrollback, where they may then change.
        reset = before is None or (before.epoch, before.rows) != (state.epoch, state.rows)
        if before is None or reset:
            changed = visible
        else:
            # A row can change and then scroll away between two frames, and the client keeps it as scrollback.
            start, end = max(before.top_line, state.first_line), min(before.end_line, state.top_line)
            left = dict(enumerate(screen.read(start, end), start)) if start < end else {}
            changed = {number: line for number, line in (left | visible).items() if self._lines.get(number) != line}
        self._state, self._lines = state, visible
        if state == before and not changed:
            return None
        return frames.Frame(state=state, changed=frames.PackedLines.pack(changed), reset=reset)

    def _read_state(self) -> frames.ScreenState:
        screen = self._terminal.screen
        return frames.ScreenState(
            epoch=screen.epoch,
            rows=screen.lines,
            columns=screen.columns,
            first_line=screen.first_line,
            top_line=screen.top_line,
            cursor=frames.Cursor(
                min(screen.cursor.x, screen.columns - 1), screen.cursor.y, screen.cursor.hidden, screen.cursor_style
            ),
            modes=frames.Modes(*(getattr(screen, name) for name in frames.Modes._fields)),
            title=screen.title,
            bells=screen.bells,
            alive=self._terminal.alive,
            exit_code=self._terminal.exit_code,
        )


class _Viewer:
    def __init__(self, socket: WebSocket, terminal: Terminal, is_read: bool) -> None:
        self._socket = socket
        self._is_read = is_read
        self._terminal = terminal
        self._frames = FrameMaker(terminal)
        self._changed = asyncio.Event()
        self._credit = asyncio.Semaphore(FRAMES_IN_FLIGHT)
        self._subscriptions = ExitStack()
        self._shown = False
        self._update_overdue = False

    async def run(self) -> None:
        try:
            with self._subscriptions:
                async with asyncio.TaskGroup() as tasks:
                    sender = tasks.create_task(self._send_frames())
                    async for text in self._socket.iter_text():
                        with suppress(RefusedError):  # input for a program that has left megabytes unread
                            await self._handle(frames.TO_ENGINE.validate_json(text))
                    sender.cancel()
        except* WebSocketDisconnect:
            pass
        except* ValidationError:
            await self._socket.close(WS_1008_POLICY_VIOLATION, "That is not a valid terminal message.")

    async def _handle(self, message: frames.ToEngine) -> None:
        terminal, screen = self._terminal, self._terminal.screen
        match message:
            case frames.Acknowledge():
                self._credit.release()
            case frames.Input(data=frames.SHIFT_ENTER) if terminal.alive and not screen.modify_other_keys:
                terminal.type(b"\x1b\r")
            case frames.Input() if terminal.alive:
                (terminal.type if message.typed else terminal.report)(message.data)
            case frames.Paste() if terminal.alive:
                terminal.type(_pasted(message.text, bracketed=screen.bracketed_paste))
            case frames.Show():
                self._show(message.shown)
            case frames.Resize():
                terminal.resize(message.rows, message.columns)
            case frames.SetColors():
                screen.default_colors = (message.foreground, message.background)
            case frames.ReadLines():
                start = max(message.start, screen.first_line)
                lines = dict(enumerate(screen.read(start, max(start, message.start + message.count)), start))
                await self._reply(frames.LinesRead(epoch=screen.epoch, found=frames.PackedLines.pack(lines)))
            case frames.ReadText():
                start = max(message.start, screen.first_line)
                rows = screen.read_text(start, start + message.count)
                end_line = screen.top_line + screen.lines
                await self._reply(frames.TextRead(epoch=screen.epoch, start=start, end_line=end_line, rows=rows))

    def _show(self, shown: bool) -> None:
        terminal = self._terminal
        if shown:  # first, so that a view that is shown twice never counts as gone
            _views_shown[terminal] += 1
        self._subscriptions.close()
        self._shown = shown
        if shown:
            self._subscriptions.callback(self._leave)
            self._frames = FrameMaker(terminal)
            for signal in (terminal.output, terminal.started, terminal.exited, terminal.disturbed):
                self._subscriptions.callback(signal.connect(lambda *_: self._changed.set()))
            terminal.disturbed.emit()

    def _leave(self) -> None:
        terminal, screen = self._terminal, self._terminal.screen
        _views_shown[terminal] -= 1
        if not _views_shown[terminal]:
            del _views_shown[terminal]
            if self._is_read:
                terminal.resize(max(screen.lines, DEFAULT_ROWS), max(screen.columns, DEFAULT_COLS))

    async def _send_frames(self) -> None:
        while True:
            await self._credit.acquire()
            await self._changed.wait()
            await self._wait_for_whole_update()
            self._changed.clear()
            if self._shown and (frame := self._frames.next_frame()):
                await self._send(frame)
            else:
                self._credit.release()
            await asyncio.sleep(FRAME_S)

    async def _wait_for_whole_update(self) -> None:
        """A program that never ends its update is waited for once, not at every frame."""
        screen = self._terminal.screen
        if screen.synchronized and not self._update_overdue:
            with suppress(TimeoutError):
                async with asyncio.timeout(SYNCHRONIZED_LIMIT_S):
                    while screen.synchronized:
                        self._changed.clear()
                        await self._changed.wait()
        self._update_overdue = screen.synchronized

    async def _reply(self, message: frames.ToClient) -> None:
        await self._send(message)
        await asyncio.sleep(0)  # neither sending nor taking the next read has to yield

    async def _send(self, message: frames.ToClient) -> None:
        if WebSocketState.DISCONNECTED in (self._socket.client_state, self._socket.application_state):
            raise WebSocketDisconnect
        await self._socket.send_text(message.model_dump_json())


def _pasted(text: str, *, bracketed: bool) -> bytes:
    if bracketed:
        return bracketed_paste(text)
    return sanitize_for_bracketed_paste(text).replace("\n", "\r").encode()
