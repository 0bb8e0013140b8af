"""A task on 20,000 files with an instant check, from its request to its commit, beside the same by hand.

By hand is `git worktree add`, an edit, a commit and a merge. The target is at most twice that time. The engine is in
this process and its agent answers at once, so that only the engine's own work is timed.
"""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.bench_changes import name_of
from tests.board.team import BoardProject
from tests.merging.project import Tree
from tests.rig.office import Office

FILES = 20_000
PROJECTS, TASKS_IN_EACH = 3, 4


def fill(project):
    project.git("init", "--quiet")
    project.git("config", "gc.auto", "0")
    project.commit("first", **{name_of(number): f"value_{number} = {number}\n" * 100 for number in range(FILES)})
    project.git("repack", "-adq", "--window=0")


def by_hand(project, number):
    started, branch = time.perf_counter(), f"by-hand-{number}"
    worktree = Tree(project.root.with_name(branch), project.env)
    project.git("worktree", "add", "--quiet", "-b", branch, worktree.root)
    worktree.commit("Edit by hand", **{name_of(number): "by hand\n"})
    project.git("merge", "--quiet", branch)
    return time.perf_counter() - started


async def by_task(project, number):
    project.does("ada", {name_of(number): "by a task\n"})
    started = time.perf_counter()
    await project.reaches(await project.add_task("Edit by a task", "ada", merge=True), "done")
    seconds = time.perf_counter() - started
    assert project.git("show", "--name-only", "--format=") == name_of(number)
    await project.office.rest()
    return seconds


async def measure_project(root):
    """Return the seconds of adding the member, and of each task with those of the same by hand just before it."""
    os.environ["GOLUTRA_HOME"] = str(root / "data")
    async with Office(root / "project") as office:
        project = BoardProject(office, root / "home")
        fill(project)
        await project.set_commands(check="true")
        started = time.perf_counter()
        await project.add("ada")
        adding = time.perf_counter() - started
        return adding, [(by_hand(project, 2 * at), await by_task(project, 2 * at + 1)) for at in range(TASKS_IN_EACH)]


def report(title, pairs):
    hand, ours = map(statistics.median, zip(*pairs, strict=True))
    print(f"{title}: {ours:.2f} s; by hand {hand:.2f} s; {ours / hand:.2f} times (medians of {len(pairs)})")


def main():
    with tempfile.TemporaryDirectory() as folder:
        results = [asyncio.run(measure_project(Path(tempfile.mkdtemp(dir=folder)))) for _ in range(PROJECTS)]
    report("The first task, which makes the checking folder", [pairs[0] for _, pairs in results])
    report("Later tasks", [pair for _, pairs in results for pair in pairs[1:]])
    report("Adding the member, once before its tasks", [(pairs[0][0], adding) for adding, pairs in results])
    print(f"Load: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
