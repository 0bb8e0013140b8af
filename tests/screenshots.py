"""Makes docs/images/*.png from the running window, with real CLIs on the scripted model: `make screenshots`."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import qasync
from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication

from golutra_py.gui.state.preferences import Preferences
from golutra_py.protocol import requests
from golutra_py.protocol.models import Settings
from tests.board_screenshot import prepare_board
from tests.gui.board.crew import open_board
from tests.gui.driving import (
    activate,
    close_window,
    dialog_of,
    member_named,
    open_window,
    show_chat,
    terminal_text,
    until,
)
from tests.remote_screenshot import window_with_a_cut_link
from tests.review_screenshot import prepare_review, show_review
from tests.rig.display import start_display
from tests.rig.world import ASKS_PERMISSION, ROOT, World

SOURCE = "def retry(call, attempts=3):\n    for _ in range(attempts):\n        return call()\n"
FIX = """`retry()` returns on its first pass, so a failed call is **never tried again**. This version backs off and \
keeps the last error:

```python
def retry(call, attempts=3):
    for attempt in range(1, attempts + 1):
        try:
            return call()
        except TimeoutError:
            if attempt == attempts:
                raise  # the caller decides
            time.sleep(0.2 * 2**attempt)
```

- Only timeouts are retried; a bad request still fails at once.
- The longest wait is 1.2 s in all."""
REVIEW = """The logic is right. Two things before it ships:

| Where | Finding | Risk |
|---|---|---|
| `retry.py:8` | No jitter, so clients retry in step | Medium |
| `retry.py:2` | `attempts=0` returns `None` silently | Low |"""
ASK = "@reviewer the fix is in `retry.py`. Please check the back-off before I hand it over."
VERDICT = "Both findings are fixed, and the **12 tests pass**. It is ready to merge."
CHINESE = """`retry()` 第一次循环就返回了，所以失败的请求**从来不会重试**。我改成了指数退避：

```python
for attempt in range(1, attempts + 1):
    try:
        return call()
    except TimeoutError:
        time.sleep(0.2 * 2**attempt)  # 最后一次会抛出
```

| 情况 | 之前 | 现在 |
|---|---|---|
| 网络超时 | 直接失败 | 最多重试三次 |
| 请求有误 | 直接失败 | 不变 |"""


def script(world, cue, *steps):
    """What the model does when the message that it is given holds `cue`."""
    world.model.scripts[cue[-24:]] = [{"text": step} if isinstance(step, str) else step for step in steps]


def say(world, to, text, *steps):
    script(world, text, *steps)
    return world.send(to, text)


def prepare(world):
    (world.project / "retry.py").write_text(SOURCE)
    subprocess.run(["git", "init", "-q"], cwd=world.project, env=world.env, check=True)
    team = {"builder": ("claude", *ASKS_PERMISSION["claude"]), "reviewer": ("codex",), "writer": ("gemini",)}
    for name, command in team.items():
        world.add(name, *command)
    for name in team:
        world.until(lambda name=name: world.member(name).status == "online", 180)
    reading = {"text": "Reading the retry helper.", "shell": "cat retry.py"}
    world.settled(say(world, "builder", "Uploads fail on a flaky network. Find out why.", reading, FIX))
    world.settled(say(world, "writer", "Describe the retries in the user guide.", "I added a **Retries** section."))

    general = world.conversation("#general")
    world.call(requests.UpdateConversation(conversation_id=general.id, lead_id=world.member("builder").id))
    script(world, ASK, REVIEW)
    script(world, REVIEW, VERDICT)
    say(world, "#general", "Get the retry fix ready to merge.", ASK)
    world.until(lambda: world.history("#general")[-1].text == VERDICT)

    world.call(requests.CreateChannel(workspace_id=general.workspace_id, name="release"))
    as_builder = {"X-Golutra-Agent": "builder"}
    session = {"name": "editor", "cwd": str(world.project)}
    _, body = world.post("/v1/tools/spawn_session", json.dumps(session).encode(), headers=as_builder)
    command = json.loads(body) | {"command": "vim retry.py", "wait_for_seconds": 1}
    world.post("/v1/tools/exec_command", json.dumps(command).encode(), headers=as_builder)


async def save(window, folder, name, pause=0.7):
    await asyncio.sleep(pause)  # for the CLIs to redraw at their new size
    window.grab().save(str(folder / f"{name}.png"))


async def take_terminals(world, window, folder):
    say(
        world,
        "#general",
        "@reviewer now add a test for the back-off.",
        {"shell": "cat retry.py"},
        {"wait": 600, "text": "Done."},
    )
    await show_chat(window, "#general")
    window.chat.transcript.clear_unread_line()
    window.chat.transcript.jump_to_latest()
    window.work_area.open_terminal(member_named(window, "builder").id)
    await until(lambda: "ready to merge" in terminal_text(window, "builder") and member_named(window, "reviewer").busy)
    window.chat.focus_composer()
    await save(window, folder, "window-dark", 3)

    window.resize(1600, 960)
    for name in ("reviewer", "writer"):
        window.work_area.open_terminal(member_named(window, name).id)
    window.work_area.open_session(*window.mirror.sessions.values())
    window.work_area.panel.set_layout("grid")
    window.work_area.panel.set_font("", 11)
    await asyncio.sleep(0.5)
    window.work_area.setSizes([430, 950])
    await save(window, folder, "terminal-grid", 6)
    window.work_area.close_terminals()


async def take_chats(world, window, folder):
    window.resize(1040, 640)
    window.commands["theme_light"].trigger()
    await show_chat(window, "builder")
    window.chat.transcript.clear_unread_line()
    await save(window, folder, "window-light")

    window.commands["theme_dark"].trigger()
    window.resize(900, 600)
    window.finding.search("retry")
    await until(lambda: window.finding.picker.results.choices)
    await save(window, folder, "search")
    window.finding.picker.dismiss()

    window.members.show_dialog()
    dialog = await dialog_of()
    dialog.presets["developer"].click()
    await save(dialog, folder, "add-member")
    dialog.reject()
    await activate(window)

    await show_chat(window, "builder")
    say(world, "builder", "Push the fix.", {"text": "Pushing the branch.", "shell": "git push origin retry"}, "Done.")
    window.resize(900, 640)
    await until(lambda: window.chat.question.choices and window.chat.question.choices[0].isEnabled(), 60)
    await save(window, folder, "needs-you")
    world.control("builder", "interrupt")


async def take_review(world, window, folder):
    window.resize(1440, 860)
    await activate(window)
    await show_review(window, prepare_review(world))
    await save(window, folder, "review")


async def take_board(folder):
    with tempfile.TemporaryDirectory() as temporary, World(temporary, project="home/calendar") as world:
        os.environ.update(world.env)
        await take_tasks(world, folder)


async def take_tasks(world, folder):
    task_id = prepare_board(world)
    window = await open_window(world.project, (1200, 640))
    window.commands["theme_dark"].trigger()
    page = await open_board(window)
    await save(window, folder, "board")
    window.commands["theme_light"].trigger()
    window.resize(1040, 560)
    page.open_task(task_id)
    await until(lambda: page.details.changes.follower.loaded)
    await save(window, folder, "best-of-three")
    await close_window(window)


async def take_chinese(world, folder):
    world.call(requests.SaveSettings(settings=Settings(display_name="我", language="zh_CN")))
    preferences = Preferences()
    preferences.set("language", "zh_CN")
    preferences.flush()
    world.settled(say(world, "#release", "@builder 网络不稳定时上传会失败，帮我查一下原因。", CHINESE))
    window = await open_window(world.project, (1040, 640))
    await show_chat(window, "#release")
    window.chat.composer.editor.set_text("@reviewer 请审查这次改动")
    await save(window, folder, "window-chinese")
    await close_window(window)


async def take_remote(folder):
    async with window_with_a_cut_link() as window:
        window.commands["theme_dark"].trigger()
        await save(window, folder, "remote")


async def take_all(world, folder):
    QCursor.setPos(QPoint(1690, 990))
    window = await open_window(world.project, (1400, 760))
    window.commands["theme_dark"].trigger()
    await take_terminals(world, window, folder)
    await take_chats(world, window, folder)
    await take_review(world, window, folder)
    await close_window(window)
    await take_chinese(world, folder)
    await take_board(folder)
    await take_remote(folder)


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs/images"
    folder.mkdir(exist_ok=True)
    # Inside the home folder, the CLIs show the project as ~/tidepool.
    with tempfile.TemporaryDirectory() as temporary, World(temporary, project="home/tidepool") as world:
        world.env["USER"] = "you"
        prepare(world)
        display = start_display("3400x2000")
        os.environ.clear()
        os.environ.update(world.env, DISPLAY=display, QT_QPA_PLATFORM="xcb", QT_SCALE_FACTOR="2")
        app = QApplication(["golutra-py"])
        app.setQuitOnLastWindowClosed(False)
        with qasync.QEventLoop(app) as loop:
            asyncio.set_event_loop(loop)
            loop.run_until_complete(take_all(world, folder))


if __name__ == "__main__":
    main()
