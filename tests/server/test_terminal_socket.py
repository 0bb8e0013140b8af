import asyncio
import contextlib
import random

import pytest
from websockets import ConnectionClosedError

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.protocol import frames
from golutra_py.protocol.errors import EngineUnavailableError
from golutra_py.protocol.lines import Line, Run, Style
from golutra_py.server import terminal_socket
from golutra_py.terminal.terminal import Terminal
from tests.gui.driving import until


@pytest.fixture
async def client(server):
    async with Client() as client:
        yield client


@pytest.fixture
async def terminal(server):
    return server.add("t", rows=5, cols=20, scrollback=3000)


class Wire:
    """The socket without a link, so that a test decides what is acknowledged."""

    def __init__(self, socket):
        self.socket = socket

    async def send(self, message):
        await self.socket.send(message.model_dump_json())

    async def receive(self):
        return frames.TO_CLIENT.validate_json(await asyncio.wait_for(self.socket.recv(), 20))

    async def frame(self):
        frame = await self.receive()
        await self.send(frames.Acknowledge())
        return frame

    async def assert_no_frame(self):
        """Frames are not paced here, so one that is due arrives before the answer to a second request."""
        for _ in range(2):
            await self.send(frames.ReadText(start=0, count=0))
            assert isinstance(await self.receive(), frames.TextRead)


@pytest.fixture
async def wire(client, terminal, monkeypatch):
    monkeypatch.setattr(terminal_socket, "FRAME_S", 0)
    async with client.socket("/v1/terminals/t") as socket:
        wire = Wire(socket)
        await wire.send(frames.Show(shown=True))
        assert (await wire.frame()).reset
        yield wire


@contextlib.asynccontextmanager
async def linked(client, key="t", **options):
    link = TerminalLink(client, key, **options)
    task = asyncio.create_task(link.run())
    link.show(True)
    try:
        yield link
    finally:
        task.cancel()


def texts(frame):
    return {number: line.text for number, line in frame.changed.unpack().items()}


def test_packed_lines_survive_the_wire():
    lines = {7: Line((Run("ab", 2, Style(fg=1, bg="#102030", link="https://a.test")), Run("中", 2)), wrapped=True)}
    sent = frames.LinesRead(epoch=1, found=frames.PackedLines.pack(lines)).model_dump_json()
    assert frames.TO_CLIENT.validate_json(sent).found.unpack() == lines


@pytest.mark.parametrize("seed", range(20))
async def test_frames_keep_every_line_that_a_client_holds_right(seed):
    rng, terminal, held = random.Random(seed), Terminal(5, 12, scrollback=30), {}
    maker, screen = terminal_socket.FrameMaker(terminal), terminal.screen
    pieces = ["abc", "中", "\r\n", "\r\n" * 7, "\x1b[31m", "\x1b[H", "\x1b[2J", "\x1b[3J", "\x1b[?1049h", "\x1b[?1049l"]
    for _ in range(200):
        terminal.feed("".join(rng.choices(pieces, [9, 3, 9, 1, 1, 2, 1, 0.2, 0.2, 1], k=rng.randrange(8))).encode())
        if rng.random() < 0.05:
            terminal.resize(rng.randrange(3, 8), rng.choice([12, 12, 9]))
        if frame := maker.next_frame():
            held = ({} if frame.reset else held) | frame.changed.unpack()
        truth = dict(enumerate(screen.read(screen.first_line, screen.top_line + screen.lines), screen.first_line))
        assert all(
            held[number] == line for number, line in truth.items() if number in held or number >= screen.top_line
        )


async def test_only_changed_rows_are_sent(wire, terminal):
    terminal.feed(b"1\r\n2\r\n3\r\n4\r\n5")
    await wire.frame()
    terminal.feed(b"\r\n6")
    assert texts(await wire.frame()) == {5: "6"}
    terminal.feed(b"\x1b[0m")
    await wire.assert_no_frame()


async def test_a_hidden_terminal_sends_nothing_and_catches_up_when_shown(wire, terminal):
    await wire.send(frames.Show(shown=False))
    await wire.assert_no_frame()
    terminal.feed(b"unseen")
    await wire.assert_no_frame()
    disturbances = []
    terminal.disturbed.connect(lambda: disturbances.append(1))
    await wire.send(frames.Show(shown=True))
    assert texts(await wire.frame())[0] == "unseen"
    assert disturbances == [1]


async def test_a_slow_client_gets_the_latest_screen_and_no_backlog(wire, terminal):
    for _ in range(terminal_socket.FRAMES_IN_FLIGHT):
        terminal.feed(b"x")
        await wire.receive()
    for number in range(3):
        terminal.feed(b"\r%d " % number)
        await wire.assert_no_frame()
    await wire.send(frames.Acknowledge())
    assert texts(await wire.frame()) == {0: "2"}
    await wire.assert_no_frame()


async def test_a_synchronized_update_arrives_whole(wire, terminal, monkeypatch):
    monkeypatch.setattr(terminal_socket, "SYNCHRONIZED_LIMIT_S", 60)
    terminal.feed(b"\x1b[?2026hhalf")
    await wire.assert_no_frame()
    terminal.feed(b" and half\x1b[?2026l")
    assert texts(await wire.frame()) == {0: "half and half"}


async def test_an_update_that_never_ends_is_waited_for_once(wire, terminal, monkeypatch):
    terminal.feed(b"\x1b[?2026ha")
    assert texts(await wire.frame()) == {0: "a"}
    monkeypatch.setattr(terminal_socket, "SYNCHRONIZED_LIMIT_S", 60)
    terminal.feed(b"b")
    assert texts(await wire.frame()) == {0: "ab"}


@pytest.mark.parametrize(
    "message", ["nonsense", '{"kind":"resize","rows":0,"columns":80}', '{"kind":"read_lines","start":0,"count":99999}']
)
async def test_a_bad_message_closes_the_socket_with_a_reason(wire, terminal, message):
    await wire.socket.send(message)
    with pytest.raises(ConnectionClosedError) as closing:
        await wire.receive()
    assert closing.value.rcvd.code == 1008
    assert terminal.screen.lines == 5


async def test_reports_are_not_typing_and_a_paste_cannot_escape(server, client):
    terminal, received = server.add_recorder("r")
    typed = []
    terminal.typed.connect(typed.append)
    await until(lambda: received() is not None)
    async with linked(client, "r") as link:
        link.report(b"\x1b[M\xff")
        link.paste("a\r\nb\x03")
        await until(lambda: received() == b"\x1b[M\xffa\rb")
        terminal.feed(b"\x1b[?2004h")
        link.paste("c\x1b[201~\nd")
        await until(lambda: received().endswith(b"\x1b[200~c[201~\nd\x1b[201~"))
    assert typed == [b"a\rb", b"\x1b[200~c[201~\nd\x1b[201~"]


async def test_scrollback_is_read_on_demand(client, terminal):
    terminal.feed(b"".join(b"%d\r\n" % number for number in range(5000)))
    first = terminal.screen.first_line
    async with linked(client) as link:
        await until(lambda: link.state.rows)
        assert len(link.lines) == 5
        await link.fetch(first - 300, first + 250)
        assert min(link.lines) == first
        assert link.lines[first + 249].text == str(first + 249)
        text = await link.read_text()
        assert (text.start, [row for row, _ in text.rows]) == (first, [*map(str, range(first, 5000)), ""])
        assert (await link.read_text(4000, 4002)).rows == [("4000", False), ("4001", False)]
        assert (await link.read_text(0, 10)).rows == []


async def test_the_link_outlives_an_engine_and_never_starts_one(server, client, terminal, monkeypatch):
    monkeypatch.setattr("golutra_py.client.launcher.start_engine", lambda _: pytest.fail("an engine was started"))
    statuses = []
    async with linked(client, on_change=lambda: statuses.append(link.status)) as link:
        link.resize(12, 50)
        await until(lambda: link.state.columns == 50)
        await server.hang_up()
        await until(lambda: link.status == "lost")
        link.type(b"typed blind")
        with pytest.raises(EngineUnavailableError):
            await link.read_text()
        await until(lambda: statuses.count("lost") >= 3)  # the loss, and two attempts to reconnect
        reborn, received = server.add_recorder("t")
        reborn.feed(b"again")
        await until(lambda: received() is not None)
        await server.listen()
        await until(lambda: link.lines[0].text == "again" and link.state.columns == 50)
        link.type(b"seen")
        assert await until(received) == b"seen"


async def test_an_unknown_terminal_is_refused(client):
    async with linked(client, "no such") as link:
        await until(lambda: link.status == "refused")
        assert link.lines == {}
