"""A key's echo and a chat message through ssh, alone and beside a flooding terminal, next to plain ssh and tmux.

All use one real sshd and one relay, which adds the delay. Each echo is the kernel's, in a terminal that runs `cat`.
"""

import asyncio
import contextlib
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.protocol import requests
from golutra_py.protocol.events import MessageChanged
from tests.rig.sshd import Sshd
from tests.rig.world import World

DELAYS_MS = (0, 50)  # added to a round trip
SAMPLES = 40
KEY_GAP_S = 0.06  # a fast typist's
SETTLE_S = 1
FLOOD = "base64 /dev/urandom"
ECHO_TARGET_MS, FLOOD_TARGET_MS = 15, 200
_keys = map(chr, itertools.count(0x4E00))  # each is new, so that no redraw can pass for its echo


async def timed(exchange):
    """Return the median and the 95th percentile, in milliseconds."""
    await exchange(next(_keys))
    await asyncio.sleep(SETTLE_S)
    times = []
    for _ in range(SAMPLES):
        await asyncio.sleep(KEY_GAP_S)
        began = time.perf_counter()
        await asyncio.wait_for(exchange(next(_keys)), 60)
        times.append((time.perf_counter() - began) * 1000)
    return statistics.median(times), statistics.quantiles(times, n=20)[-1]


@contextlib.asynccontextmanager
async def ssh(*arguments, stdout=subprocess.PIPE):
    process = await asyncio.create_subprocess_exec(
        "ssh", *arguments, stdin=subprocess.PIPE, stdout=stdout, stderr=subprocess.DEVNULL
    )
    try:
        yield process
    finally:
        process.terminate()
        await process.communicate()


@contextlib.asynccontextmanager
async def echo_through_ssh(*arguments):
    """Yield a function that types a key and waits for it to come back."""
    seen, arrived = bytearray(), asyncio.Event()

    async def read():
        while chunk := await process.stdout.read(2**16):
            seen.extend(chunk)
            arrived.set()

    async def exchange(key):
        seen.clear()
        process.stdin.write(key.encode())
        while key.encode() not in seen:
            arrived.clear()
            await arrived.wait()

    async with ssh(*arguments) as process:
        reading = asyncio.create_task(read())
        await arrived.wait()  # the far shell's greeting
        await asyncio.sleep(SETTLE_S)
        yield exchange
        reading.cancel()
        await asyncio.wait([reading])


async def round_trip(far):
    async with echo_through_ssh(far.host, "cat") as exchange:
        return (await timed(exchange))[0]


async def plain_ssh(far):
    """The flood is a second session of the same connection."""
    shared = ("-tt", "-oControlMaster=auto", f"-oControlPath={far.folder}/master", far.host)
    async with echo_through_ssh(*shared, "cat") as exchange:
        alone = await timed(exchange)
        async with ssh(*shared, FLOOD, stdout=subprocess.DEVNULL):
            return alone, await timed(exchange)


async def tmux(far):
    """The flood is a second pane."""
    command = ["tmux", "-u", "-f", "/dev/null", "-S", str(far.folder / "tmux")]
    start = f"stty rows 80 cols 120; TERM=xterm LANG=C.UTF-8 {' '.join(command)} new cat"
    async with echo_through_ssh("-tt", far.host, start) as exchange:
        try:
            alone = await timed(exchange)
            subprocess.run([*command, "split-window", "-d", FLOOD], check=True)
            return alone, await timed(exchange)
        finally:
            subprocess.run([*command, "kill-server"], check=True)


@contextlib.asynccontextmanager
async def shown(client, member, command):
    """Watch a member's terminal as the window does while a command runs there. Yield a function as for ssh."""
    changed = asyncio.Event()
    link = TerminalLink(client, member.terminal, changed.set)

    async def exchange(key):
        link.type(key.encode())
        while not any(key in line.text for line in link.lines.values()):
            changed.clear()
            await changed.wait()

    link.resize(40, 120)
    link.show(True)
    link.type(f"{command}\r".encode())
    running = asyncio.create_task(link.run())
    yield exchange
    await client.call(requests.PressKeys(member_id=member.id, keys=["C-c"]))
    running.cancel()


async def ours(far):
    """Return the times of a key and of a message, each alone and beside the flood."""
    chat_id = far.world.conversation("#general").id
    async with Client(far.host) as client, shown(client, far.world.member("keys"), "cat") as key:

        async def message(text):
            """From sending until the client has both the answer and the event that shows the message."""
            await client.call(requests.SendMessage(conversation_id=chat_id, text=text))
            async for event in events:
                if isinstance(event, MessageChanged) and event.message.text == text:
                    return

        async with client.events() as events:
            alone = await timed(key), await timed(message)
            async with shown(client, far.world.member("flood"), FLOOD):
                return zip(alone, (await timed(key), await timed(message)), strict=True)


async def main(far):
    for name in ("keys", "flood"):
        far.world.add(name, "shell")
        far.world.ask(name, "true")
    for delay in DELAYS_MS:
        far.link.delay = delay / 2000
        trip = await round_trip(far)
        key, message = await ours(far)
        rows = {"golutra-py, key": key, "ssh, key": await plain_ssh(far), "tmux, key": await tmux(far)}
        print(f"{delay} ms of delay, a round trip of {trip:.1f} ms. Median and p95 of {SAMPLES}, in ms:")
        print(f"{'':22}{'alone':>16}{'beside a flood':>16}")
        for name, pairs in (rows | {"golutra-py, message": message}).items():
            print(f"{name:22}" + "".join(f"{value:8.1f}" for pair in pairs for value in pair))
        print(f"A key's echo takes a round trip and {key[0][0] - trip:.1f} ms (target {ECHO_TARGET_MS})")
        print(f"A flood delays chat by {message[1][1] - message[0][0]:.0f} ms at p95 (target {FLOOD_TARGET_MS})\n")


if __name__ == "__main__":
    sys.setswitchinterval(0.0002)  # the relay's threads share this process
    with (
        tempfile.TemporaryDirectory(dir="/tmp") as folder,  # short, for the sockets
        Sshd(Path(folder, "far")) as far,
        World(Path(folder, "near"), agents=False) as near,
    ):
        os.environ.clear()
        os.environ.update(far.introduce(near).env)
        asyncio.run(main(far))
