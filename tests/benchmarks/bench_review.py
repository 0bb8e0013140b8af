"""Opening and scrolling a diff of 500 files and 50,000 lines through the engine, beside git and a plain Qt text box."""

import asyncio
import os
import statistics
import sys
import tempfile
import time

from PySide6.QtWidgets import QApplication, QPlainTextEdit

from golutra_py.protocol.changes import Scope
from tests.benchmarks.bench_window import PIXELS_A_FRAME, run_with_qt
from tests.gui.driving import close_window, open_window, until
from tests.gui.review.reading import in_view
from tests.merging.project import Tree
from tests.rig.display import start_display
from tests.rig.world import World

FILES, FUNCTIONS, FRAMES = 500, 10, 400
# The turn rewrites the five lines that say `legacy`, so each file has 50 removed and 50 added lines in 10 hunks.
FUNCTION = '''def upload_{file}_{n}(client, part, attempts={n}):
    """Send part {n} of file {file}, and return the server's answer."""
    if not part.size:
        return None
    legacy = client.connect("host-{file}", port={n}, legacy_mode=True)
    for attempt in range(legacy.attempts + {n}):  # back off after failure {file}
        answer = legacy.send(part.data[{file}:], timeout={n}.5 * 2**attempt)
        if answer.status in legacy.accepted or answer.code == {file}{n}:
            return legacy.finish(answer, label=f"part {{part.name}} {file}-{n}")
    raise TimeoutError("part {n} of file {file} was not sent")


'''


def prepare(world):
    project = Tree(
        world.project,
        world.env | {f"GIT_{who}_{what}": "a" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
    )
    for file in range(FILES):
        source = "".join(FUNCTION.format(file=file, n=n) for n in range(1, FUNCTIONS + 1))
        project.write(f"package_{file // 20}/module_{file}.py", source)
    project.git("init", "--quiet")
    project.commit()
    member = world.add("sh", "shell")
    world.ask("sh", "sed -i s/legacy/session/g */*.py")
    reply = world.until(lambda: (last := world.history("sh")[-1]).changes and last)
    assert (len(reply.changes), sum(each.added + each.removed for each in reply.changes)) == (FILES, 50_000)
    return project, {
        "turn": Scope(kind="turn", member_id=member.id, message_id=reply.id),
        "unmerged": Scope(kind="unmerged", member_id=member.id),
    }


async def frame_times(scroll, widget):
    """The CPU time of the window's thread is given too, since it says more on a busy machine."""
    clocks = {"frame": time.perf_counter, "CPU": time.thread_time}
    times = {name: [] for name in clocks}
    for _ in range(FRAMES):
        began = {name: clock() for name, clock in clocks.items()}
        scroll()
        widget.repaint()
        await asyncio.sleep(0)  # files that arrive are part of the frame
        for name, clock in clocks.items():
            times[name].append(1000 * (clock() - began[name]))
    cuts = {name: statistics.quantiles(each, n=100) for name, each in times.items()}
    return "; ".join(f"{name} median {each[49]:.1f} ms, p95 {each[94]:.1f} ms" for name, each in cuts.items())


async def opening_time(window, scope):
    """From the click to the painted lines."""
    window.review.close_review()
    await asyncio.sleep(0.5)
    began = time.perf_counter()
    window.review.open(scope)
    panel = window.review.panel
    while not panel.follower.loaded or "(loading)" in in_view(panel.view):
        await asyncio.sleep(0.004)
    panel.repaint()
    return 1000 * (time.perf_counter() - began)


async def finding_time(find_bar, query, count):
    """From the typed text to the full count, and the longest that the window's thread worked at a stretch."""
    began, stall = time.perf_counter(), 0
    find_bar.field.setText(query)
    while find_bar.count.text() != count:
        worked = time.thread_time()
        await asyncio.sleep(0.002)
        stall = max(stall, time.thread_time() - worked)
    return time.perf_counter() - began, 1000 * stall


async def measure(world, project, scopes):
    window = await open_window(world.project, (1360, 860))
    await asyncio.sleep(2)
    print(f"First screen, the first time in this window: {await opening_time(window, scopes['turn']):.0f} ms")
    for name, scope in scopes.items():
        times = [await opening_time(window, scope) for _ in range(5)]
        print(f"First screen, {name}: {statistics.median(times):.0f} ms")
    view = window.review.panel.view
    for name in ("Unified", "Side by side"):
        start = view.viewport.scroller.top.file_index
        frames = await frame_times(lambda: view.viewport.scroll_by(PIXELS_A_FRAME), view)
        passed = view.document.sections[start : view.viewport.scroller.top.file_index]
        late = sum(not each.is_read for each in passed)
        print(f"{name}: {frames}; over {len(passed)} files, of which {late} were not read in time")
        view.commands["side_by_side"].trigger()

    box = QPlainTextEdit(readOnly=True)
    box.resize(view.size())
    box.show()
    await until(lambda: box.windowHandle().isExposed())
    began = time.perf_counter()
    box.setPlainText(project.git("diff"))
    box.repaint()
    opening, bar = 1000 * (time.perf_counter() - began), box.verticalScrollBar()
    frames = await frame_times(lambda: bar.setValue(bar.value() + PIXELS_A_FRAME // 18), box.viewport())
    print(f"`git diff` in a QPlainTextEdit, with no colours: first screen {opening:.0f} ms; {frames}")
    box.close()

    await opening_time(window, scopes["turn"])  # so that no file has been read by scrolling
    view.find_bar.open()
    for name, query, count in (("through every file", "host-499", "1 of 20"), ("again", 'host-77"', "1 of 20")):
        took, stall = await finding_time(view.find_bar, query, count)
        print(f"Find {name}, to the selected match: {took:.2f} s; the window was held for at most {stall:.0f} ms")
    await close_window(window)


def main():
    display = start_display()
    with tempfile.TemporaryDirectory() as folder, World(folder, agents=False) as world:
        project, scopes = prepare(world)
        os.environ.clear()
        os.environ.update(world.env, DISPLAY=display, QT_QPA_PLATFORM="xcb")
        run_with_qt(QApplication(sys.argv), measure(world, project, scopes))


if __name__ == "__main__":
    main()
