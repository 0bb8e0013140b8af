"""Time asleep counts for no timeout."""

import asyncio
import contextlib
import time

import psutil
import pytest

from golutra_py.agents import timing
from golutra_py.server.clock import HEARTBEAT_S, AwakeClock
from golutra_py.server.loop import new_loop


def test_the_clock_counts_heartbeats_but_no_longer_gap():
    readings = iter([100, 100.5, 100.5 + HEARTBEAT_S, 5000, 5000.25])
    clock = AwakeClock(lambda: next(readings))
    assert [clock.now() for _ in range(4)] == [100.5, 100.5 + HEARTBEAT_S, 100.5 + HEARTBEAT_S, 100.75 + HEARTBEAT_S]


def test_a_timeout_on_the_engines_loop_outlasts_a_sleep():
    slept = []

    async def wait_through_a_sleep():
        async with asyncio.timeout(timing.CONFIRM_S) as timeout:
            slept.append(3600)
            await asyncio.sleep(0.01)
            return timeout.when() - asyncio.get_running_loop().time()

    with asyncio.Runner(loop_factory=lambda: new_loop(AwakeClock(lambda: time.monotonic() + sum(slept)))) as runner:
        assert 0 < runner.run(wait_through_a_sleep()) < timing.CONFIRM_S


def test_a_quiet_loop_keeps_time():
    async def wait_quietly():
        await asyncio.wait_for(asyncio.sleep(5 * HEARTBEAT_S), 6 * HEARTBEAT_S)

    now, waits = [0.0], []

    def select(seconds):
        waits.append(seconds)
        now[0] += seconds
        assert now[0] < 60, "its clock stands still"
        return []

    with contextlib.closing(new_loop(AwakeClock(lambda: now[0]))) as loop:
        loop._selector.select = select
        loop.run_until_complete(wait_quietly())
    assert sum(waits) == 5 * HEARTBEAT_S


@contextlib.contextmanager
def suspended(processes):
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.resume()


@pytest.mark.full
def test_a_message_sent_just_before_a_sleep_is_answered_once(world):
    world.add("ada", "claude")
    world.ask("ada", "warm up")
    world.until_status("ada", "online")
    engine, key = world.engine_process(), world.script("Good morning.")
    log = world.data / "logs/engine.log"
    with suspended(engine.children(recursive=True)):  # first, so that the CLI cannot confirm the message in time
        message = world.send("ada", key)
        world.until(lambda: log.read_text().count("Enter: True") == 2)
        with suspended([engine]):
            time.sleep(timing.CONFIRM_S + 3)  # the sleep itself
    sent, reply = world.settled(message)
    assert ([delivery.state for delivery in sent.deliveries], reply.text) == (["answered"], "Good morning.")
    assert sum(key in message.text for message in world.history("ada")) == 1
    assert "Unconfirmed" not in log.read_text()
