"""What the sandbox adds to a start, and to a terminal's throughput and echo. Two members differ only in it."""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.protocol import requests
from tests.benchmarks.bench_shells import Tools
from tests.rig.world import World
from tests.sandbox.workshop import Workshop
from tests.terminal.samples import sample

MEMBERS = {"free": False, "confined": True}
STARTS, FLOODS, KEYS, MEGABYTES = 20, 5, 60, 10
KEY_PAUSE_S = 0.04  # so that no frame is held back for the one before it


async def compare(title, rounds, measure):
    times = {name: [] for name in MEMBERS}
    for _ in range(1 + rounds):  # in turn, so that both meet the same load
        for name in MEMBERS:
            times[name].append(await measure(name) * 1000)
    free, confined = (statistics.median(values[1:]) for values in times.values())
    print(f"{title}, median of {rounds}")
    print(f"  {free:.1f} ms, confined {confined:.1f} ms: {confined - free:+.1f} ms")


async def member_starts(world):
    async def measure(name):
        member_id = world.member(name).id
        world.control(name, "stop")
        world.until_status(name, "offline")
        start = time.perf_counter()
        world.call(requests.ControlMember(member_id=member_id, action="start"))
        while world.member(name).status != "online":
            await asyncio.sleep(0.002)
        return time.perf_counter() - start

    await compare("A member's start, until it is online (the sandbox may add 50 ms)", STARTS, measure)


async def session_starts(tools):
    async def measure(name):
        start = time.perf_counter()
        session = tools[name].call("spawn_session", shell="bash")
        assert tools[name].call("exec_command", command="true", **session)["exit_code"] == 0
        seconds = time.perf_counter() - start
        tools[name].call("destroy_session", **session)
        return seconds

    await compare("A session's start, until its first command has run (the sandbox may add 50 ms)", STARTS, measure)


async def floods(tools, file):
    async def measure(name):
        session = tools[name].call("spawn_session", shell="bash")
        tools[name].call("exec_command", command="true", **session)
        start = time.perf_counter()
        result = tools[name].call("exec_command", command=f"cat {file}", wait_for_seconds=120, **session)
        seconds = time.perf_counter() - start
        assert result["exit_code"] == 0, result
        tools[name].call("destroy_session", **session)
        return seconds

    await compare(f"`cat` of {MEGABYTES} MB", FLOODS, measure)


async def echoes(world):
    changed = {name: asyncio.Event() for name in MEMBERS}

    async def measure(name):
        await asyncio.sleep(KEY_PAUSE_S)
        changed[name].clear()
        start = time.perf_counter()
        links[name].type(b"x")
        await changed[name].wait()
        return time.perf_counter() - start

    async with Client() as client:
        links = {name: TerminalLink(client, world.member(name).terminal, changed[name].set) for name in MEMBERS}
        running = [asyncio.create_task(link.run()) for link in links.values()]
        for link in links.values():
            link.show(True)
        while not all(link.lines for link in links.values()):
            await asyncio.sleep(0.01)
        await compare("A key's echo, at the client", KEYS, measure)
        for task in running:
            task.cancel()


async def measure_all(world):
    workshop = Workshop(world)
    for name, sandbox in MEMBERS.items():
        assert workshop.add(name, sandbox=sandbox).sandbox == sandbox
    tools = {name: Tools(world.address() | {"token": workshop.tools_of(name).token}) for name in MEMBERS}
    (file := Path(workshop.folder, "output")).write_bytes(sample("plain", MEGABYTES * 10**6))
    await session_starts(tools)
    await floods(tools, file)
    await member_starts(world)
    await echoes(world)


def main():
    with tempfile.TemporaryDirectory() as folder, World(folder, agents=False) as world:
        del world.env["GOLUTRA_TERMINAL_TRACE"]
        os.environ["GOLUTRA_HOME"] = str(world.data)
        asyncio.run(measure_all(world))


if __name__ == "__main__":
    main()
