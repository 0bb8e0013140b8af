"""Takes the pictures of docs/phone.md: `tests/rig/loopback-only .venv/bin/python -m tests.phone.screenshots FOLDER`."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from golutra_py.protocol.models import Step
from golutra_py.protocol.phone import PairPhone
from tests.board.team import BoardProject
from tests.phone.device import ask
from tests.rig.browser import phone_browser, press
from tests.rig.office import Office

OLD = "def retry(call, attempts=3):\n    for attempt in range(attempts):\n        return call()\n"
NEW = OLD.replace("        return call()\n", "        try:\n            return call()\n") + (
    "        except TimeoutError:\n            time.sleep(0.2 * 2**attempt)\n"
)
EDIT = "@@ -4,2 +4,2 @@\n def upload(file):\n-    return send(file)\n+    return retry(lambda: send(file))\n"
REPLY = (
    "`retry()` returns on its first pass, so a failed call is **never tried again**.\n\n"
    "```python\nfor attempt in range(attempts):\n    return call()\n```\n\n"
    "- Only timeouts should be retried.\n- The longest wait would be 1.2 s.\n\nShall I change it?"
)


async def stage(office, home):
    """Return a task in review, in a team that also has a card, a question and a turn under way."""
    project = BoardProject(office, home)
    project.init()
    project.commit(**{"retry.py": OLD})
    await project.add("ada")
    await project.set_commands(check="echo 12 tests passed")
    project.does("ada", {"retry.py": NEW})
    task = await project.reaches(await project.add_task("Retry uploads that time out", "ada"), "review")
    await office.add("builder")
    await ask(office, "builder", "Edit upload.py", diff=EDIT)
    reviewer = await office.add("reviewer", None)
    await office.send("reviewer", "Uploads fail on a flaky network. Find out why.")
    reviewer.finish(REPLY, steps=[Step(kind="tool", tool="Read", text="retry.py")] * 2)
    await office.add("writer", None)
    await office.send("writer", "Describe the retries.")
    return task


async def take(folder, into):
    async with Office(folder / "tidepool") as office, phone_browser(folder / "browser") as page:
        task, pairing = await stage(office, folder / "home"), await office.call(PairPhone())
        await page.goto(pairing.url)
        await page.screenshot(path=into / "phone-pair.png")
        await press(page, "Pair")
        await page.get_by_text("Allow once").wait_for()
        for name, path, scheme, language in (
            ("light", "/", "light", "en"),
            ("dark", f"/chats/{office.conversation('reviewer').id}", "dark", "en"),
            ("chinese", f"/tasks/{task.id}", "light", "zh_CN"),
            ("team", "/team", "dark", "zh_CN"),
        ):
            office.configure(language=language)
            await page.emulate_media(color_scheme=scheme)
            await page.goto(pairing.url.partition("/pair")[0] + path)
            await page.screenshot(path=into / f"phone-{name}.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["GOLUTRA_HOME"] = f"{temporary}/data"
        asyncio.run(take(Path(temporary), Path(sys.argv[1])))
