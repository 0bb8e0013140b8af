"""The scene of docs/images/remote.png: workspaces on three machines, and the link to one of them is down."""

import asyncio
import contextlib
import copy
import os
import tempfile
from pathlib import Path

from golutra_py.client.far_workspaces import remember
from golutra_py.protocol.places import Place
from tests.gui.driving import close_window, open_window, show_chat, texts, until, write
from tests.gui.remote.visiting import banner
from tests.rig.sshd import Sshd
from tests.rig.world import World

ASKED = "The nightly import takes 40 minutes. Find out where the time goes."
FOUND = """Nearly all of it is in `load_rows()`, which commits after **every row**.

| Step | Time |
|---|---|
| Download | 2 min |
| `load_rows()` | 37 min |
| Rebuild the indexes | 1 min |

One transaction for each file should fix that. Shall I change it and time the whole import again?"""


def in_project(world, name):
    """Return the same user in another project."""
    other = copy.copy(world)
    other.project = world.home / name
    other.project.mkdir()
    return other


def prepare(near, build_box, gpu):
    near.add("tests", "shell")
    near.ask("tests", "echo 12 tests passed")
    in_project(near, "calendar").team()
    trainer, importer = gpu.world, build_box.world
    trainer.add("train", "shell")
    trainer.send("train", "sleep 600")
    importer.model.scripts[ASKED[-24:]] = [{"text": FOUND}]
    importer.add("builder", "codex")
    places = Place.parse(build_box.place), Place.parse(gpu.place)
    for place in places:
        remember(place)
    return places[0]


@contextlib.asynccontextmanager
async def window_with_a_cut_link():
    with (
        tempfile.TemporaryDirectory() as folder,
        World(Path(folder, "near"), agents=False, project="home/tidepool") as near,
        Sshd(Path(folder, "build-box"), host="build-box", agents=True, project="home/importer") as build_box,
        Sshd(Path(folder, "gpu"), host="gpu", project="home/ranker") as gpu,
    ):
        os.environ.update(gpu.introduce(build_box.introduce(near)).env, USER="you")
        window = await open_window(await asyncio.to_thread(prepare, near, build_box, gpu), (1100, 640))
        try:
            await show_chat(window, "builder")
            write(window, ASKED)
            await until(lambda: FOUND in texts(window) and not window.mirror.busy_in(window.chat.conversation), 180)
            await until(lambda: all(each.counts for each in window.machines.listed()))
            build_box.link.down()
            await until(lambda: "unreachable" in banner(window)[0])
            write(window, "Yes, change it, and compare the row counts afterwards.")
            yield window
        finally:
            await close_window(window)
