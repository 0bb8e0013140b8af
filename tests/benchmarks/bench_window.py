"""Start-up, opening, scrolling, search, memory and idle cost of the window under Xvfb, beside plain Qt widgets."""

import asyncio
import itertools
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing

import psutil
import qasync
from PySide6.QtWidgets import QApplication, QTextBrowser

from golutra_py.gui.transcript.canvas import Canvas
from golutra_py.gui.transcript.markdown import write_growing_markdown, write_markdown
from golutra_py.protocol.requests import CreateChannel, OpenWorkspace
from tests.gui.driving import close_window, open_window, show_chat, store_messages, until
from tests.gui.samples import STEPS
from tests.rig.display import start_display
from tests.rig.world import ROOT, World

FRAMES, PIXELS_A_FRAME = 1500, 120
PEER_MESSAGES = 2000
IDLE_S = 10
TURN_STEPS = 500
REPLIES = [
    "Reply {n}: the call in `upload_{n}()` **never retries**, so one timeout loses the file. " * 3,
    "Step {n}:\n\n```python\n" + "for attempt in range({n}):  # back off\n    send('part', attempt)\n" * 6 + "```",
    "## Findings {n}\n\n" + "".join(f"- Item {k} of {{n}}, with a [link](https://example.org)\n" for k in range(5)),
    "| File | Change |\n|---|---|\n" + "".join(f"| `a{k}_{{n}}.py` | 修复 retry {k} of {{n}} |\n" for k in range(4)),
]
# Each prints a line at its first paint; ours prints another once it shows the workspace.
OUR_START = """
import os, sys
from golutra_py.gui.app.run import run
from golutra_py.gui.app.window import Window
connect = Window._connect
def report(window):
    print(flush=True)
    window.page.mirror.synced.connect(lambda: (print(flush=True), window.close()))
    connect(window)
Window._connect = report
sys.exit(run(sys.argv[1]))
"""
EMPTY_START = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
class Empty(QMainWindow):
    def paintEvent(self, event):
        print(flush=True)
        os._exit(0)
app = QApplication([]); window = Empty(); window.show(); app.exec()
"""


def conversation(count):
    replies = itertools.cycle(REPLIES)
    return [next(replies).format(n=n) if n % 2 else f"Please look at upload number {n}." for n in range(count)]


def start_times(world, source, *, stop_engine=False):
    """The median time to each line that the program prints."""
    runs = []
    for _ in range(5):
        if stop_engine:
            world.run("stop")
        began = time.perf_counter()
        command = [sys.executable, "-c", source, world.project]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as process:
            runs.append([time.perf_counter() - began for _ in process.stdout])
        assert process.returncode == 0
    return ", workspace shown ".join(f"{statistics.median(times):.2f} s" for times in zip(*runs, strict=True))


async def frame_times(scroll, widget):
    times, work = [], []
    for _ in range(FRAMES):
        began, used = time.perf_counter(), time.thread_time()
        scroll()
        widget.repaint()
        await asyncio.sleep(0)  # pages that arrive are part of the frame
        times.append(1000 * (time.perf_counter() - began))
        work.append(1000 * (time.thread_time() - used))
    cuts, busy = statistics.quantiles(times, n=100), statistics.quantiles(work, n=100)[94]
    return f"frame median {cuts[49]:.1f} ms, p95 {cuts[94]:.1f} ms ({busy:.1f} on a core), worst {max(times):.0f} ms"


async def search_time(window, query):
    """From the query's last key to the painted list."""
    picker, times = window.finding.picker, []
    for _ in range(5):
        window.finding.search()
        await until(picker.empty.isVisible)
        began = time.perf_counter()
        picker.query.setText(query)
        await picker._asking
        picker.results.repaint()
        times.append(1000 * (time.perf_counter() - began))
        assert picker.results.choices
        picker.dismiss()
    return f"“{query}” {statistics.median(times):.0f} ms"


def measure_costly_replies():
    def milliseconds(write, *arguments):
        began = time.perf_counter()
        write(Canvas(0, 800), *arguments)
        return 1000 * (time.perf_counter() - began)

    print(f"A reply of 50,000 brackets: laid out in {milliseconds(write_markdown, '[' * 50_000):.0f} ms")
    reply = "\n\n".join(conversation(600))
    updates = [milliseconds(write_growing_markdown, reply[:end], 1) for end in range(0, len(reply), 200)]
    print(
        f"A reply that streams to {len(reply):,} characters: an update takes {statistics.median(updates[-50:]):.1f} ms"
        f" near its end; laying out all of it takes {milliseconds(write_markdown, reply):.0f} ms"
    )


async def measure_window(count):
    window = await open_window(os.environ["PROJECT"], (1360, 860))
    transcript, process = window.chat.transcript, psutil.Process()
    await until(lambda: transcript.scroller.placed)
    general, openings = window.chat.conversation, []
    for _ in range(5):
        transcript.history.conversation_id = None
        transcript._on_theme_changed()  # empties the layout caches
        loaded = asyncio.Event()
        connection = transcript.history.reloaded.connect(lambda loaded=loaded: loaded.set())
        began = time.perf_counter()
        transcript.show_conversation(general)
        await loaded.wait()
        transcript.repaint()
        openings.append(1000 * (time.perf_counter() - began))
        transcript.history.disconnect(connection)
    frames = await frame_times(lambda: transcript.scroll_by(-PIXELS_A_FRAME), transcript)
    passed = count - transcript.scroller.placed[0].message.id
    searches = [await search_time(window, query) for query in ("4321", "upload", "never retr", "修复", "u")]
    await asyncio.sleep(1)
    used = time.process_time()
    await asyncio.sleep(IDLE_S)
    idle = 100 * (time.process_time() - used) / IDLE_S
    print(f"{count:,} messages: opens in {statistics.median(openings):.0f} ms; {frames} over {passed:,} messages;")
    print(f"    search: {', '.join(searches)};")
    print(f"    {process.memory_info().rss / 2**20:.0f} MB resident; idle {idle:.2f}% of a core")
    await close_window(window)


def store_long_turn(world):
    """Store a reply of remarks, failed commands with their output, and edits, in the channel #turn."""
    workspace = world.call(OpenWorkspace(path=str(world.project))).workspace
    channel = world.call(CreateChannel(workspace_id=workspace.id, name="turn"))
    reply_id = store_messages(world, channel.id, ["Fix it.", "Fixed."])[-1]
    steps = (
        (reply_id, position, step.model_copy(update={"text": f"{step.text} {position}"}).model_dump_json())
        for position, step in zip(range(TURN_STEPS), itertools.cycle(STEPS))
    )
    with closing(sqlite3.connect(world.data / "chat.sqlite3")) as database, database:
        database.executemany("INSERT INTO steps VALUES (?, ?, ?)", steps)


async def measure_long_turn():
    window = await open_window(os.environ["PROJECT"], (1360, 860))
    transcript = window.chat.transcript
    await show_chat(window, "#turn")
    reply = transcript.history.messages[-1]

    def scroll():
        transcript.scroll_by(-PIXELS_A_FRAME)
        if transcript.scroller.placed[-1].top >= 0:
            transcript.jump_to_latest()

    for unfolded, part in (("its list", "steps from"), ("every output and diff", "step")):
        for position in range(TURN_STEPS):
            transcript.rows.toggle(reply.id, f"{part} {position}")
        transcript.jump_to_latest()
        print(f"A turn of {len(reply.steps)} steps, {unfolded} unfolded: {await frame_times(scroll, transcript)}")
    await close_window(window)


async def measure_peer():
    browser = QTextBrowser()
    browser.resize(1140, 750)
    browser.show()
    await until(lambda: browser.windowHandle().isExposed())
    began = time.perf_counter()
    browser.setMarkdown("\n\n".join(conversation(PEER_MESSAGES)))
    browser.document().size()  # finishes the layout
    opening, bar = 1000 * (time.perf_counter() - began), browser.verticalScrollBar()
    bar.setValue(bar.maximum())
    frames = await frame_times(lambda: bar.setValue(bar.value() - PIXELS_A_FRAME), browser.viewport())
    print(f"QTextBrowser, {PEER_MESSAGES:,} messages, no highlighting: opens in {opening:.0f} ms; {frames}")


def main():
    display = start_display()
    with tempfile.TemporaryDirectory() as folder, World(folder, agents=False) as world:
        os.environ.clear()
        os.environ.update(world.env, DISPLAY=display, QT_QPA_PLATFORM="xcb", PROJECT=str(world.project))
        app = QApplication([])  # also keeps the display open between the other processes
        general = world.conversation("#general").id
        print("First paint, an empty Qt window:", start_times(world, EMPTY_START))
        print("First paint, engine running:", start_times(world, OUR_START))
        print("First paint, no engine:", start_times(world, OUR_START, stop_engine=True), flush=True)
        for added, count in ((10_000, 10_000), (90_000, 100_000)):
            store_messages(world, general, conversation(added))
            subprocess.run([sys.executable, "-m", __spec__.name, str(count)], cwd=ROOT, check=True)
        store_long_turn(world)
        subprocess.run([sys.executable, "-m", __spec__.name, "turn"], cwd=ROOT, check=True)
        run_with_qt(app, measure_peer())
        measure_costly_replies()


def run_with_qt(app, work):
    app.setQuitOnLastWindowClosed(False)
    with qasync.QEventLoop(app) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(work)


if __name__ == "__main__":
    if sys.argv[1:] == ["turn"]:
        run_with_qt(QApplication([]), measure_long_turn())
    elif sys.argv[1:]:  # a process of its own for each size, so that memory can be compared
        run_with_qt(QApplication([]), measure_window(int(sys.argv[1])))
    else:
        main()
