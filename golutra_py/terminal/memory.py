"""Measures the memory and the CPU time of process trees."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import psutil


def tree_memory(roots: Iterable[int]) -> dict[int, int]:
    """Return the resident bytes of each process with its descendants. It reads every process, so it blocks."""
    children = defaultdict(list)
    for pid in psutil.pids():
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            children[process.ppid()].append(process)

    def measure(process: psutil.Process) -> int:
        own = 0
        with suppress(psutil.Error):
            own = process.memory_info().rss
        return own + sum(map(measure, children.pop(process.pid, [])))

    sizes = {}
    for root in roots:
        with suppress(psutil.Error):
            sizes[root] = measure(psutil.Process(root))
    return sizes


def tree_cpu_seconds(root: int) -> float:
    """Return the CPU time that a process and its descendants have used. It reads every process, so it blocks."""
    total = 0.0
    with suppress(psutil.Error):
        for process in (first := psutil.Process(root), *first.children(recursive=True)):
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
    return total
