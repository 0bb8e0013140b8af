"""Snapshots of a repository of 50,000 files beside `git status`, and a review of 500 files, in an engine."""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.changes.desk import Desk
from tests.rig.office import Office

FILES = 50_000
ROUNDS = 15


def name_of(number):
    return f"package{number % 50}/module{number // 50 % 40}/file{number}.py"


def bytes_in(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


async def milliseconds(work):
    started = time.perf_counter()
    await work
    return (time.perf_counter() - started) * 1000


async def beside_git_status(desk, snapshots, title, edited):
    ours, theirs = [], []
    for round_number in range(ROUNDS):
        desk.write({name_of(number * 997): f"{title} {round_number}\n" for number in range(edited)})
        ours.append(await milliseconds(snapshots.take()))
        theirs.append(await milliseconds(asyncio.to_thread(desk.git, "status", "--porcelain")))
    ours, theirs = statistics.median(ours), statistics.median(theirs)
    print(f"Snapshot, {title}: {ours:.0f} ms; git status {theirs:.0f} ms; {ours / theirs:.2f} times")


async def measure(root):
    async with Office(root / "project") as office:
        desk = Desk(office)
        desk.git("init")
        desk.git("config", "gc.auto", "0")
        desk.commit({name_of(number): f"value_{number} = {number}\n" * 100 for number in range(FILES)})
        desk.git("repack", "-adq", "--window=0")
        first = await milliseconds(desk.add("ada"))  # which waits for the first snapshot
        snapshots = (await office.engine.changes.open(office.store.members.get(1))).snapshots
        (store,) = (root / "data/snapshots").glob("*/*")
        objects, whole = bytes_in(store / "objects"), bytes_in(store)
        print(f"First snapshot: {first:.0f} ms; {objects} bytes of objects; {whole / 2**20:.1f} MB with its index")
        await beside_git_status(desk, snapshots, "nothing changed", 0)
        await beside_git_status(desk, snapshots, "3 files changed", 3)

        print(f"From sending to typing: {await milliseconds(desk.begin()):.0f} ms")
        desk.write({name_of(number): f"other_{number} = {number}\n" * 100 for number in range(1, 501)})
        print(f"From a reply to its 500 changes: {await milliseconds(desk.end()):.0f} ms")
        reply = office.history("ada")[-1]
        for title, scope in (("the turn", reply), ("all that is not merged", "unmerged")):
            print(f"List of {title}: {await milliseconds(desk.changes(scope)):.0f} ms")
        file = await desk.file(name_of(1), reply)
        print(f"One file's hunks: {await milliseconds(desk.diff(file)):.0f} ms")
        print(f"Undo of 500 files: {await milliseconds(desk.undo(reply)):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GOLUTRA_HOME"] = str(Path(folder, "data"))
        asyncio.run(measure(Path(folder)))
