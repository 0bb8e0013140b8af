"""Memory and idle cost of terminals: 50 shells with full scrollback beside tmux, and one that prints a gigabyte."""

import asyncio
import os
import shlex
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from golutra_py.terminal.terminal import Terminal
from tests.benchmarks.bench_terminal import COLS, ENV, ROWS, SCROLLBACK
from tests.terminal.samples import sample

SESSIONS = 50
IDLE_SECONDS = 5
SETTLE_SECONDS = 3


def megabytes(pid=None):
    return psutil.Process(pid).memory_info().rss / 1e6


def shell_after(path):
    return ["sh", "-c", f"cat {shlex.quote(str(path))}; printf '\\033]2;full\\007'; exec sh"]


async def full_sessions(path):
    before = megabytes()
    terminals = [Terminal(ROWS, COLS, SCROLLBACK) for _ in range(SESSIONS)]
    for terminal in terminals:
        terminal.spawn(shell_after(path), cwd=str(path.parent), env=ENV)
    peak = 0
    while not all(terminal.screen.title == "full" for terminal in terminals):
        await asyncio.sleep(0.1)
        peak = max(peak, megabytes())
    assert all(terminal.screen.top_line - terminal.screen.first_line == SCROLLBACK for terminal in terminals)
    await asyncio.sleep(SETTLE_SECONDS)
    start = time.process_time()
    await asyncio.sleep(IDLE_SECONDS)
    load = (time.process_time() - start) / IDLE_SECONDS
    print(f"{SESSIONS} shells, {SCROLLBACK} coloured lines each (the whole engine may take 350 MB and 1% of a core)")
    print(f"  golutra-py: +{megabytes() - before:.0f} MB, peak +{peak - before:.0f} MB, idle {load:.2%} of a core")
    await asyncio.gather(*(terminal.stop() for terminal in terminals))


def full_tmux_sessions(path):
    config = path.with_name("tmux.conf")
    config.write_text(f"set -g history-limit {SCROLLBACK}\n")

    def tmux(*arguments):
        command = ["tmux", "-S", str(path.with_name("tmux.socket")), "-f", str(config), *arguments]
        return subprocess.run(command, env=ENV, check=True, capture_output=True, text=True).stdout

    try:
        for _ in range(SESSIONS):
            tmux("new", "-d", "-x", str(COLS), "-y", str(ROWS), *shell_after(path))
        while tmux("list-panes", "-aF", "#{pane_title}").split() != ["full"] * SESSIONS:
            time.sleep(0.25)
        print(f"  tmux: {megabytes(int(tmux('display', '-p', '#{pid}'))):.0f} MB")
    finally:
        tmux("kill-server")


async def long_output(path):
    terminal = Terminal(ROWS, COLS, SCROLLBACK)
    total = 0

    def count(data):
        nonlocal total
        total += len(data)

    terminal.output.connect(count)
    terminal.spawn(["sh", "-c", 'while cat "$0"; do :; done', str(path)], cwd=str(path.parent), env=ENV)
    for mark in (100, 1000):
        while total < mark * 1e6:
            await asyncio.sleep(0.05)
        print(f"After {mark} MB of output: {megabytes():.1f} MB")
    await terminal.stop()


async def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GOLUTRA_HOME"] = folder
        plain, coloured = Path(folder, "plain"), Path(folder, "coloured")
        plain.write_bytes(sample("plain", 2_000_000))
        coloured.write_bytes(sample("colour", 2_500_000))
        await long_output(plain)
        await full_sessions(coloured)
        full_tmux_sessions(coloured)


if __name__ == "__main__":
    asyncio.run(main())
