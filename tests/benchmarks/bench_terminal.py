"""A large output through the engine's `exec_command` beside tmux, and what a flood costs a neighbour.

Both get the same bytes and the same script, in a new bash at the same size and with the same scrollback.
The engine is timed from the request to its result, and tmux only from the script's first line to its last.
"""

import asyncio
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

import psutil

from golutra_py.terminal.terminal import Terminal
from tests.benchmarks.bench_shells import Tools
from tests.rig.world import World, wait_for
from tests.terminal.samples import sample

ROWS, COLS, SCROLLBACK = 40, 120, 10_000
RUNS = 5
ENV = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
MEGABYTES = {"plain": 20, "colour": 20, "progress": 20, "json": 20, "chinese": 10, "tests": 5, "binary": 2}
TARGETS = {"plain": 1, "colour": 0.5, "progress": 0.4, "tests": 1, "binary": 0.25}
WRITERS = {"tests": "grep --line-buffered ^"}  # one write for each line; the other kinds are written by cat

# A terminal answers the query only after it has parsed everything before it. ST ends a string that binary left open.
SCRIPT = r"""
stty -echo -icanon; start=$EPOCHREALTIME
"${@:2}" "$1"; printf '\033\\\033[5n'; read -rd n
echo "$start $EPOCHREALTIME" > "$1.time"; stty sane
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def script_for(path):
    return f"bash {path.with_name('script')} {path} {WRITERS.get(path.name, 'cat')}"


def through_engine(world, tools, path):
    engine = world.engine_process()
    session = tools.call("spawn_session", shell="bash", rows=ROWS, cols=COLS)
    tools.call("exec_command", command="true", **session)
    cpu, start = cpu_seconds(engine), time.perf_counter()
    result = tools.call("exec_command", command=script_for(path), wait_for_seconds=120, **session)
    cost = Cost(time.perf_counter() - start, cpu_seconds(engine) - cpu)
    assert result["exit_code"] == 0, result
    if path.name != "binary":
        assert result["next_line"] == path.read_bytes().count(b"\n"), "The transcript lacks lines."
    tools.call("destroy_session", **session)
    return cost


def through_tmux(world, path):
    def tmux(*arguments):
        command = ["tmux", "-u", "-S", world.home / "tmux.socket", "-f", world.home / "tmux.conf", *arguments]
        return subprocess.run(command, env=ENV, check=True, capture_output=True, text=True).stdout

    times = path.with_suffix(".time")
    times.unlink(missing_ok=True)
    server = psutil.Process(int(tmux("new", "-dPF", "#{pid}", "-x", str(COLS), "-y", str(ROWS), "bash --norc")))
    try:
        tmux("send-keys", script_for(path), "Enter")
        start, end = map(float, wait_for(lambda: times.exists() and times.read_text().split(), "tmux", 120))
        return Cost(end - start, cpu_seconds(server))
    finally:
        tmux("kill-server")
        (world.home / "tmux.socket").unlink(missing_ok=True)


def compare(world, tools, kind):
    path, size = world.home / kind, MEGABYTES[kind]
    runs = []
    for seed in range(RUNS):  # in turn, so that both meet the same load
        path.write_bytes(sample(kind, size * 10**6, seed))
        runs.append((through_engine(world, tools, path), through_tmux(world, path)))
    speeds = [statistics.median(size / cost.seconds for cost in costs) for costs in zip(*runs, strict=True)]
    shares = [peer.seconds / own.seconds for own, peer in runs]
    by_cpu = statistics.median(peer.cpu_seconds / own.cpu_seconds for own, peer in runs)
    print(
        f"{kind:10}{size:4}{speeds[0]:12.1f}{speeds[1]:8.1f}{statistics.median(shares):9.2f}"
        f"{min(shares):8.2f} to {max(shares):.2f}{TARGETS.get(kind, ''):>8}{by_cpu:13.2f}",
        flush=True,
    )


async def echo_p95(folder):
    terminal = Terminal(ROWS, COLS)
    echoed = asyncio.Event()
    terminal.output.connect(lambda _: echoed.set())
    terminal.spawn(["cat"], cwd=folder, env=ENV)
    delays = []
    for _ in range(200):
        await asyncio.sleep(0.005)
        echoed.clear()
        start = time.perf_counter()
        terminal.type(b"x")
        await echoed.wait()
        delays.append(time.perf_counter() - start)
    await terminal.stop()
    return statistics.quantiles(delays, n=20)[-1] * 1000


async def beside_a_flood(folder):
    quiet = await echo_p95(folder)
    flood = Terminal(ROWS, COLS)
    flood.spawn(["yes"], cwd=folder, env=ENV)
    loaded = await echo_p95(folder)
    start = time.perf_counter()
    flood.type(b"\x03")
    await flood.wait()
    print(f"Key to parsed echo, p95: {quiet:.1f} ms alone, {loaded:.1f} ms beside `yes`")
    print(f"Ctrl+C to the end of `yes`: {(time.perf_counter() - start) * 1000:.0f} ms (target 200)")


def main():
    if not shutil.which("tmux"):
        raise SystemExit("This benchmark needs tmux as its peer.")
    with tempfile.TemporaryDirectory() as folder, World(folder, agents=False) as world:
        del world.env["GOLUTRA_TERMINAL_TRACE"]
        (world.home / "script").write_text(SCRIPT)
        (world.home / "tmux.conf").write_text(f"set -g history-limit {SCROLLBACK}\nset -g status off\n")
        tools = Tools(world.address())
        print(f"Output through exec_command at {COLS}x{ROWS}, in MB/s: the median of {RUNS} runs, each with new input")
        print(
            f"{'':10}{'MB':>4}{'golutra-py':>12}{'tmux':>8}{'of tmux':>9}{'spread':>16}{'target':>8}{'by CPU time':>13}"
        )
        for kind in sys.argv[1:] or MEGABYTES:
            compare(world, tools, kind)
        os.environ["GOLUTRA_HOME"] = folder
        asyncio.run(beside_a_flood(folder))


if __name__ == "__main__":
    main()
