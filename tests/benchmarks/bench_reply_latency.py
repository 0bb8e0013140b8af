"""From the model's last byte to the finished reply at a client, beside the CLI's own signal and record."""

import asyncio
import json
import os
import re
import statistics
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

from golutra_py.client.connection import Client
from golutra_py.client.messages import wait_until_settled
from tests.rig.world import AGENT_CLIS, World

TURNS = 15
OWN_SIGNAL = re.compile(r"^(\S+ \S+) \S+ OSC (?:7501 state=done|0 ◇|0 Qwen)", re.MULTILINE)
END_MARKS = {"claude": b'"end_turn"', "copilot": b'"assistant.idle"'}


def record_of(world, cli):
    scratch = world.data / f"members/{world.member('ada').id}"
    if cli == "copilot":
        return scratch / "events.jsonl"
    return Path(json.loads((scratch / "session.json").read_text())["transcript_path"])


def when_recorded(record, start, mark):
    """Return when the record has the end of the turn, looking each millisecond."""
    with record.open("rb") as file:
        file.seek(start)
        new = b""
        while mark not in (new := new + file.read()):
            time.sleep(0.001)
    return time.time()


async def measure(world, cli):
    ours, theirs, after_record = [], [], []
    record = record_of(world, cli) if cli in END_MARKS else None
    async with Client() as client:
        for _ in range(TURNS):
            if record:
                watching = asyncio.to_thread(when_recorded, record, record.stat().st_size, END_MARKS[cli])
                recorded = asyncio.create_task(watching)
            message = world.send("ada", world.script({"wait": 0.5, "text": "A reply of a few words. " * 10}))
            await wait_until_settled(client, message.id)
            arrived, last_byte = time.time(), world.model.calls[-1].finished
            ours.append(arrived - last_byte)
            after_record += [arrived - await recorded] if record else []
            world.until_status("ada", "online")
            stamps = OWN_SIGNAL.findall((world.data / "logs/engine.log").read_text())
            theirs += [datetime.fromisoformat(stamp).timestamp() - last_byte for stamp in stamps[-1:]]
    return ours, theirs, after_record


for cli in sys.argv[1:] or AGENT_CLIS:
    with tempfile.TemporaryDirectory() as folder, World(folder) as world:
        os.environ["GOLUTRA_HOME"] = str(world.data)
        world.add("ada", cli)
        world.ask("ada", "warm up")
        ours, theirs, after_record = asyncio.run(measure(world, cli))
    peer = f"its own signal {statistics.median(theirs) * 1000:.0f} ms" if theirs else "no signal in the terminal"
    peer += f"; {statistics.median(after_record) * 1000:.0f} ms after its own record" if after_record else ""
    print(f"{cli:9} median {statistics.median(ours) * 1000:4.0f} ms, max {max(ours) * 1000:4.0f} ms of {TURNS}; {peer}")
