"""Key press to painted echo in the terminal panel, beside the echo through tmux (which paints nothing).

The terminals are served by another process. The flood runs in a second terminal that is also on show.
"""

import asyncio
import os
import random
import select
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import qasync
from ptyprocess import PtyProcess
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from golutra_py.client.connection import Client
from golutra_py.gui.terminal.panel import TerminalPanel
from golutra_py.protocol.locations import engine_file
from tests.gui.driving import until
from tests.rig.display import start_display
from tests.rig.terminal_server import TerminalServer

KEYS, INTERRUPTS = 150, 10
LETTERS = "qzjQZJ"  # none of them is in an escape sequence that tmux sends here
SHELL = ("bash", "--norc")
TARGETS_MS = {"echo": 30, "echo beside yes": 16, "Ctrl+C stops yes": 200}
rng = random.Random(1)


def typing_pause():
    return rng.uniform(0.02, 0.06)


async def serve(folder):
    async with TerminalServer(folder) as server:
        for key in ("typing", "flood"):
            server.add(key, *SHELL)
        await asyncio.to_thread(sys.stdin.read)


class PaintWatch(QObject):
    def __init__(self, view):
        super().__init__(view)
        self.view, self.awaited, self.painted = view, None, asyncio.Event()
        view.installEventFilter(self)

    def cursor_row(self):
        line = self.view.link.lines.get(self.view.viewport.cursor_place.line)
        return line.text if line else ""

    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint and self.cursor_row() == self.awaited:
            self.painted.set()  # the waiter wakes after this paint was flushed
        return False

    async def seconds_until(self, row, *key):
        self.awaited = row
        self.painted.clear()
        start = time.perf_counter()
        QTest.keyClick(self.view, *key)
        await asyncio.wait_for(self.painted.wait(), 30)
        return time.perf_counter() - start


async def measure_panel():
    await until(engine_file().exists)
    async with Client(autostart=False) as client:
        panel = TerminalPanel(client)
        panel.resize(1500, 900)
        panel.show()
        panel.set_layout("split")
        for key in ("flood", "typing"):
            panel.open_terminal(key, key)
        typing, flood = (PaintWatch(panel.panes[key].view) for key in ("typing", "flood"))
        await until(lambda: typing.cursor_row() == flood.cursor_row() == "$")
        await asyncio.sleep(0.5)

        async def echoes():
            times, row = [], "$ "
            for count in range(1, KEYS + 1):
                row += (letter := rng.choice(LETTERS))
                times.append(await typing.seconds_until(row, letter))
                if count % 50 == 0:
                    await typing.seconds_until("$", "u", Qt.KeyboardModifier.ControlModifier)
                    row = "$ "
                await asyncio.sleep(typing_pause())
            return times

        quiet, beside_flood, stops = await echoes(), [], []
        for _ in range(INTERRUPTS):
            QTest.keyClicks(flood.view, "yes\r")
            await asyncio.sleep(0.5)
            beside_flood = beside_flood or await echoes()
            stops.append(await flood.seconds_until("$", "c", Qt.KeyboardModifier.ControlModifier))
        for key in list(panel.panes):
            panel.close_terminal(key)
        return quiet, beside_flood, stops


def measure_tmux(folder):
    tmux = ["tmux", "-S", str(folder / "tmux"), "-f", os.devnull]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", "TERM": "xterm-256color"}
    shell = ["env", "PS1=$ ", *SHELL]
    layout = ["new", *shell, ";", "set", "status", "off", ";", "splitw", "-h", *shell]
    client = PtyProcess.spawn([*tmux, *layout], env=env, dimensions=(48, 186))

    def read(seconds):
        return client.read(65536) if select.select([client.fd], [], [], seconds)[0] else b""

    def drain(seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            read(left)

    def seconds_until(output, key):
        start = time.perf_counter()
        os.write(client.fd, key)
        while output not in read(1):
            assert time.perf_counter() < start + 30
        return time.perf_counter() - start

    def echoes():
        times = []
        for _ in range(KEYS):
            letter = rng.choice(LETTERS).encode()
            times.append(seconds_until(letter, letter))
            os.write(client.fd, b"\x15")
            drain(typing_pause())
        return times

    def type_in_other_pane(text):
        subprocess.run([*tmux, "selectp", "-t", ":.+"], check=True)
        os.write(client.fd, text)
        drain(0.5)

    try:
        drain(1)
        quiet, stops = echoes(), []
        type_in_other_pane(b"PS1='Z '; yes\r")
        type_in_other_pane(b"")
        beside_flood = echoes()
        type_in_other_pane(b"")
        for _ in range(INTERRUPTS):
            stops.append(seconds_until(b"Z", b"\x03"))
            os.write(client.fd, b"clear; yes\r")
            drain(0.5)
        return quiet, beside_flood, stops
    finally:
        subprocess.run([*tmux, "kill-server"], check=True)
        client.close()


def summary(times):
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"{statistics.median(times) * 1000:8.1f}{p95 * 1000:8.1f}"


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(GOLUTRA_HOME=folder, DISPLAY=start_display(), QT_QPA_PLATFORM="xcb")
        app = QApplication([])
        with (
            subprocess.Popen([sys.executable, "-m", __spec__.name, folder], stdin=subprocess.PIPE),
            asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(app)) as runner,
        ):
            ours = runner.run(measure_panel())
        peer = measure_tmux(Path(folder))
    print(f"{'ms':18}{'panel, painted':>16}{'tmux, bytes':>16}\n{'':18}{'  median     p95' * 2}  target p95")
    for (name, target), panel_times, tmux_times in zip(TARGETS_MS.items(), ours, peer, strict=True):
        print(f"{name:18}{summary(panel_times)}{summary(tmux_times)}{target:12}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        asyncio.run(serve(Path(sys.argv[1])))
    else:
        main()
