"""Opening a board of 2,000 tasks in the window under Xvfb, through the engine, beside a plain `QTableWidget`."""

import asyncio
import os
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing

import psutil
from PySide6.QtWidgets import QApplication, QTableWidget, QTableWidgetItem

from golutra_py.gui.board.lanes import Lane
from golutra_py.protocol.tasks import ListTasks, TaskSpec
from tests.benchmarks.bench_window import run_with_qt
from tests.gui.board.crew import cards_of
from tests.gui.driving import close_window, open_window
from tests.rig.display import start_display
from tests.rig.world import World

TASKS, ROUNDS = 2000, 5
BODY = "The call in `upload()` **never retries**, so one timeout loses the file. " * 4
STATES = [("todo", None)] * 4 + [("done", "accepted")] * 4 + [("failed", "failed"), ("cancelled", "stopped")]
ADD_TASK = "INSERT INTO tasks (id, workspace_id, spec, state, position, round, created_at) VALUES (?, ?, ?, ?, ?, 1, 0)"
ADD_ATTEMPT = """
    INSERT INTO attempts (task_id, round, member_id, member, state, passed, files, added, removed, seconds, started_at)
    VALUES (?, 1, 1, 'ada', ?, ?, 3, 40, 12, 95, 0)
"""


def store_tasks(world):
    """Writes tasks straight into the database. Six in ten have been tried."""
    workspace_id = world.team().workspace.id
    with closing(sqlite3.connect(world.data / "chat.sqlite3")) as database, database:
        for number in range(1, TASKS + 1):
            state, outcome = STATES[number % len(STATES)]
            spec = TaskSpec(title=f"Retry the upload of part {number}", body=BODY, member_ids=[1] if outcome else [])
            database.execute(ADD_TASK, (number, workspace_id, spec.model_dump_json(), state, number))
            if outcome:
                database.execute(ADD_ATTEMPT, (number, outcome, outcome == "accepted"))


async def timed(engine, work):
    """Returns the time that passes, and that of CPU in window and engine, which a busy machine stretches less."""

    def clocks():
        return time.perf_counter(), time.process_time() + sum(engine.cpu_times()[:2])

    before = clocks()
    await work
    return [1000 * (end - start) for start, end in zip(before, clocks(), strict=True)]


async def open_board(window):
    loaded = asyncio.Event()
    window.board.tasks.changed.connect(lambda: window.board.tasks.loaded and loaded.set())
    window.commands["board"].trigger()
    await loaded.wait()
    window.repaint()
    assert sum(len(cards_of(window, lane).tasks) for lane in Lane) == TASKS


def list_tasks(window):
    return window.mirror.call(ListTasks(workspace_id=window.mirror.workspace.id))


async def open_table(window):
    """The peer: the same request, and its tasks as rows of plain text."""
    tasks = await list_tasks(window)
    table = QTableWidget(len(tasks), 3)
    for row, task in enumerate(tasks):
        for column, text in enumerate((str(task.id), task.title, task.state.value)):
            table.setItem(row, column, QTableWidgetItem(text))
    table.resize(window.size())
    table.grab()


async def measure(world):
    engine = psutil.Process(world.address()["pid"])
    cases = {"The board": open_board, "The request alone": list_tasks, "A QTableWidget": open_table}
    times = {title: [] for title in cases}
    for _ in range(ROUNDS):
        window = await open_window(world.project)  # a new one, which has neither the page nor its tasks
        await asyncio.sleep(1)
        for title, case in cases.items():
            times[title].append(await timed(engine, case(window)))
        await close_window(window)
    times["The board, the first time, with its imports"] = times["The board"][:1]
    for title, rounds in times.items():
        passed, cpu = map(statistics.median, zip(*rounds, strict=True))
        print(f"{title}: {passed:.0f} ms; {cpu:.0f} ms of CPU")
    print(f"Load: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    display = start_display()
    with tempfile.TemporaryDirectory() as folder, World(folder, agents=False) as world:
        store_tasks(world)
        os.environ.clear()
        os.environ.update(world.env, DISPLAY=display, QT_QPA_PLATFORM="xcb")
        run_with_qt(QApplication([]), measure(world))
