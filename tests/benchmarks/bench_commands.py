"""How long a command takes while the engine runs, beside a Python that only imports what every command needs."""

import statistics
import subprocess
import sys
import tempfile
import time

from tests.rig.world import World

ROUNDS = 15


def main():
    with tempfile.TemporaryDirectory() as folder, World(folder, agents=False) as world:
        world.add("sh", "shell")
        world.until_status("sh", "online")
        commands = {
            "member list": [*world.command, "member", "list"],
            "history": [*world.command, "history", "sh"],
            "send": [*world.command, "send", "sh", "true"],
            "send --wait": [*world.command, "send", "sh", "true", "--wait"],
            "Python with asyncio, click and pydantic": [
                *(sys.executable, "-I", "-c"),
                "import asyncio, click; from pydantic import BaseModel",
            ],
        }
        times = {name: [] for name in commands}
        for _ in range(ROUNDS):
            for name, command in commands.items():
                began = time.perf_counter()
                subprocess.run(command, cwd=world.project, env=world.env, check=True, stdout=subprocess.DEVNULL)
                times[name].append(time.perf_counter() - began)
    for name, seconds in times.items():
        print(f"{name}: {1000 * statistics.median(seconds):.0f} ms, median of {ROUNDS}")


if __name__ == "__main__":
    main()
