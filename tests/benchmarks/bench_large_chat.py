"""How long another request waits while a chat of 1,000,000 messages is searched, exported and cleared.

The other request stores a draft, so it needs the database too. Its peer is the same request to an idle engine.
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress

import psutil

from golutra_py.protocol import requests
from tests.benchmarks.filling import FILL
from tests.rig.world import World, wait_for

COUNT = int(sys.argv[1]) if sys.argv[1:] else 1_000_000


@contextmanager
def others_wait(world, name):
    request, waits, done = requests.SaveDraft(conversation_id=world.conversation("#general").id, text="x"), [], []

    def ask():
        while not done:
            began = time.perf_counter()
            world.call(request)
            waits.append(time.perf_counter() - began)
            time.sleep(0.005)

    asker, began = threading.Thread(target=ask), time.perf_counter()
    asker.start()
    try:
        yield
    finally:
        done.append(True)
        asker.join()
    waits.sort()
    print(
        f"{name:7} {time.perf_counter() - began:6.1f} s; of {len(waits)} other requests the median took "
        f"{waits[len(waits) // 2] * 1000:.0f} ms and the slowest {waits[-1] * 1000:.0f} ms (target 100)"
    )


def export(world):
    began = time.perf_counter()
    command = [*world.command, "history", "sh", "--json"]
    with subprocess.Popen(command, env=world.env, cwd=world.project, stdout=subprocess.PIPE) as history:
        size, first, memory = len(history.stdout.read(100)), time.perf_counter() - began, 0
        while part := history.stdout.read(2**22):
            size += len(part)
            with suppress(psutil.Error):
                memory = max(memory, psutil.Process(history.pid).memory_info().rss)
    print(f"history printed {size / 2**20:.0f} MB, the first after {first:.1f} s, and took {memory / 2**20:.0f} MB")


with tempfile.TemporaryDirectory() as folder, World(folder, agents=False) as world:
    member, path = world.add("sh", "shell"), world.data / "chat.sqlite3"
    chat = world.conversation("sh")
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(FILL.format(count=COUNT, chat=chat.id, member=member.id))
    full = path.stat().st_size
    os.sync()  # or the engine's first flush would wait for all that was just written
    world.ask("sh", "true")

    with others_wait(world, "idle"):
        for _ in range(20):
            world.ask("sh", "true")
    with others_wait(world, "search"):
        for query in ("parser", "m", "p l a", "line 1", "parser absent"):
            world.call(requests.SearchMessages(workspace_id=chat.workspace_id, query=query))
    with others_wait(world, "export"):
        export(world)
    with others_wait(world, "clear"):
        began = time.perf_counter()
        world.call(requests.ClearConversation(conversation_id=chat.id))
        print(f"the chat was empty after {(time.perf_counter() - began) * 1000:.0f} ms")
        world.call(requests.SearchMessages(workspace_id=chat.workspace_id, query="parser"))
        world.ask("sh", "true")
        wait_for(lambda: path.stat().st_size < 2**20, lambda: path.stat().st_size, timeout=900)
    print(f"the file went from {full / 2**20:.0f} MB to {path.stat().st_size / 2**20:.1f} MB")
