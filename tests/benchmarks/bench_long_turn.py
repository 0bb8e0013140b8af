"""The engine's CPU time and writes for a turn of 30 tool steps and one of 300, with a listener attached.

Arguments narrow it: names of CLIs, `record`, `screen`. Ten times the steps may cost at most 12 times the CPU.
"""

import asyncio
import contextlib
import os
import sys
import tempfile
import time

from golutra_py.client.connection import Client
from golutra_py.client.messages import wait_until_settled
from tests.rig.world import AGENT_CLIS, World

SHORT, LONG = 30, 300
SOURCES = ("record", "screen")
LAST_WORDS = "That was all."


def cost_so_far(engine):
    """Return the engine's own CPU seconds, the bytes that it has written to files and terminals, and the time."""
    times = engine.cpu_times()
    return times.user + times.system, engine.io_counters().write_chars, time.monotonic()


async def drain(events):
    async for _ in events:
        pass


async def measure(world, count):
    steps = [{"text": f"Step {number} of {count}.", "shell": f"echo {number}-{count}"} for number in range(count)]
    engine = world.engine_process()
    async with Client() as client, client.events() as events:
        listener = asyncio.create_task(drain(events))
        before = cost_so_far(engine)
        message = world.send("ada", world.script(*steps, LAST_WORDS))
        await wait_until_settled(client, message.id)
        after = cost_so_far(engine)
        listener.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await listener
    reply = world.thread(message)[-1]
    assert reply.text == LAST_WORDS, f"{reply.text!r}\n{world.report()}"
    return after[0] - before[0], after[1] - before[1], after[2] - before[2], len(reply.steps)


def run(cli, source):
    with tempfile.TemporaryDirectory() as folder, World(folder) as world:
        del world.env["GOLUTRA_TERMINAL_TRACE"]
        os.environ["GOLUTRA_HOME"] = str(world.data)
        world.add("ada", cli, approval="never", **({"replies": "screen"} if source == "screen" else {}))
        world.ask("ada", "warm up")
        short, long = (asyncio.run(measure(world, count)) for count in (SHORT, LONG))
    print(
        f"{cli:9}{source:7} CPU {short[0]:5.2f} s, {long[0]:5.2f} s: {long[0] / short[0]:4.1f} times; "
        f"written {short[1] / 1e6:5.2f} MB, {long[1] / 1e6:5.2f} MB: {long[1] / short[1]:4.1f} times; "
        f"took {short[2]:.0f} s, {long[2]:.0f} s; steps kept {short[3]}, {long[3]}",
        flush=True,
    )


if __name__ == "__main__":
    for cli in [name for name in AGENT_CLIS if name in sys.argv] or AGENT_CLIS:
        for source in [name for name in SOURCES if name in sys.argv] or SOURCES:
            run(cli, source)
