"""What an idle window costs with ten hosts of five members each, beside ten plain ssh connections.

Each host is a real sshd with its own engine and five running shells. The figures are CPU time, in percent of a core.
"""

import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from PySide6.QtWidgets import QApplication

from golutra_py.client.far_workspaces import remember
from golutra_py.gui.state.link import LinkState
from golutra_py.protocol.places import Place
from tests.benchmarks.bench_window import run_with_qt
from tests.gui.driving import close_window, dialog_of, open_window, until
from tests.rig.display import start_display
from tests.rig.sshd import Sshd
from tests.rig.world import ROOT, World

HOSTS, MEMBERS = 10, 5
SETTLE_S, IDLE_S = 2, 15
TARGET_PERCENT = 2


def cpu_seconds(processes):
    return sum(times.user + times.system for times in map(psutil.Process.cpu_times, processes))


async def idle_percent(connections):
    """Return the share of a core that this process takes, and that which the ssh processes take."""
    await asyncio.sleep(SETTLE_S)
    own, theirs = time.process_time(), cpu_seconds(connections)
    await asyncio.sleep(IDLE_S)
    return 100 * (time.process_time() - own) / IDLE_S, 100 * (cpu_seconds(connections) - theirs) / IDLE_S


async def measure_window(place):
    window = await open_window(place, (1360, 860))
    links = [machine.mirror.link for host, machine in window.machines.by_host.items() if host]
    await until(lambda: all(link.state is LinkState.UP for link in links))
    connections = [child for child in psutil.Process().children() if child.name() == "ssh"]
    assert len(links) == len(connections) == HOSTS
    own, ssh = await idle_percent(connections)
    memory = psutil.Process().memory_info().rss / 2**20
    print(f"The idle window: {own:.2f}%, and {ssh:.2f}% in ssh (target {TARGET_PERCENT}%); {memory:.0f} MB resident")

    window.commands["overview"].trigger()
    page = await dialog_of()
    await until(lambda: sum(row.activity.member.running for row in page.rows if row.activity) == HOSTS * MEMBERS)
    own, ssh = await idle_percent(connections)
    print(f"With the overview open: {own:.2f}%, and {ssh:.2f}% in ssh", flush=True)
    page.reject()
    await close_window(window)


async def measure_plain_ssh(hosts):
    """They keep their links alive as often as ours do."""
    command = ("ssh", "-oServerAliveInterval=5")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    started = [await asyncio.create_subprocess_exec(*command, far.host, "echo; cat", **pipes) for far in hosts]
    for process in started:
        await process.stdout.readline()
    _, ssh = await idle_percent([psutil.Process(process.pid) for process in started])
    print(f"{HOSTS} idle connections of plain ssh: {ssh:.2f}%")
    for process in started:
        await process.communicate(b"")


def add_members(far):
    for number in range(MEMBERS):
        far.world.add(f"member{number}", "shell")
    for number in range(MEMBERS):
        far.world.ask(f"member{number}", "echo ready")


def main():
    display = start_display()
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        near = stack.enter_context(World(Path(folder, "near"), agents=False))
        hosts = [stack.enter_context(Sshd(Path(folder, f"box{n}"), host=f"box{n}")) for n in range(HOSTS)]
        for far in hosts:
            far.introduce(near)
        with ThreadPoolExecutor() as pool:
            list(pool.map(add_members, hosts))
        os.environ.clear()
        os.environ.update(near.env, DISPLAY=display, QT_QPA_PLATFORM="xcb")
        for far in hosts:
            remember(Place.parse(far.place))
        print(f"{HOSTS} hosts with {MEMBERS} members each. CPU time over {IDLE_S} s, in percent of a core:", flush=True)
        # The window has a process of its own, since the links' relays run in this one.
        subprocess.run([sys.executable, "-m", __spec__.name, hosts[0].place], cwd=ROOT, check=True)
        asyncio.run(measure_plain_ssh(hosts))


if __name__ == "__main__":
    if sys.argv[1:]:
        run_with_qt(QApplication([]), measure_window(sys.argv[1]))
    else:
        main()
