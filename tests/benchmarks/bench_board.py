"""Opening a board of 2,000 tasks in the window under Xvfb, through the engine, beside a plain `QTableWidget`."""

import asyncio
import os
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing

from PySide6.QtWidgets import QApplication, QTableWidget, QTableWidgetItem

from golutra_py.gui.board.lanes import Lane
from golutra_py.protocol.tasks import ListTasks, TaskSpec
from tests.benchmarks.bench_window import run_with_qt
from tests.gui.board.crew import cards_of
from tests.gui.driving import close_window, open_window
from tests.rig.display import start_display
from tests.rig.world import World

TASKS, ROUNDS, FRAMES = 2000, 7, 300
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


def milliseconds_since(started):
    return (time.perf_counter() - started) * 1000


async def open_board(window):
    started = time.perf_counter()
    window.commands["board"].trigger()
    while not window.board.tasks.loaded:
        await asyncio.sleep(0.001)
    window.repaint()
    assert sum(len(cards_of(window, lane).tasks) for lane in Lane) == TASKS
    return milliseconds_since(started)


async def open_table(window):
    """The peer: the same request, and its tasks as rows of plain text."""
    started = time.perf_counter()
    tasks = await window.mirror.call(ListTasks(workspace_id=window.mirror.workspace.id))
    request = milliseconds_since(started)
    table = QTableWidget(len(tasks), 3)
    for row, task in enumerate(tasks):
        for column, text in enumerate((str(task.id), task.title, task.state.value)):
            table.setItem(row, column, QTableWidgetItem(text))
    table.resize(window.size())
    table.grab()
    return request, milliseconds_since(started)


def scroll(window):
    cards = cards_of(window, Lane.TODO)
    for frame in range(FRAMES):
        started = time.perf_counter()
        cards.verticalScrollBar().setValue(frame * 120)
        cards.viewport().repaint()
        yield milliseconds_since(started)


async def measure(world):
    ours, peers, frames = [], [], []
    for _ in range(ROUNDS):
        window = await open_window(world.project)  # a new one, which has neither the page nor its tasks
        await asyncio.sleep(0.5)
        ours.append(await open_board(window))
        peers.append(await open_table(window))
        frames = frames or sorted(scroll(window))
        await close_window(window)
    request, table = map(statistics.median, zip(*peers, strict=True))
    print(f"Opening {TASKS} tasks: {statistics.median(ours):.0f} ms; the first time, with imports, {ours[0]:.0f} ms")
    print(f"The request alone: {request:.0f} ms; with a QTableWidget: {table:.0f} ms")
    print(f"A frame of scrolling, p95: {frames[FRAMES * 95 // 100]:.1f} ms; load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    display = start_display()
    with tempfile.TemporaryDirectory() as folder, World(folder, agents=False) as world:
        store_tasks(world)
        os.environ.clear()
        os.environ.update(world.env, DISPLAY=display, QT_QPA_PLATFORM="xcb")
        run_with_qt(QApplication([]), measure(world))
