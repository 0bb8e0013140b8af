"""The scene of docs/images/review.png: a member in a worktree, its change, and a comment on one line."""

from tests.gui.driving import show_chat, until
from tests.gui.review.reading import click_control, in_view, keys, settled, write_comment
from tests.merging.project import Tree

UPLOAD = '''"""Sends a file to the server, in parts."""

from tidepool.client import Client

PART_BYTES = 4 * 2**20


def parts_of(path):
    with path.open("rb") as file:
        while part := file.read(PART_BYTES):
            yield part


def upload(client: Client, path):
    """Send the file, and return its address."""
    session = client.begin(path.name)
    for number, part in enumerate(parts_of(path)):
        session.send(number, part, timeout=5)
    return session.finish()
'''
RETRY = '''"""Calls that survive a flaky network."""


def retry(call, attempts=3):
    for _ in range(attempts):
        return call()
'''
CHANGED = {
    "tidepool/retry.py": '''"""Calls that survive a flaky network."""

import time


def retry(call, attempts=3):
    for attempt in range(1, attempts + 1):
        try:
            return call()
        except TimeoutError:
            if attempt == attempts:
                raise  # the caller decides
            time.sleep(0.2 * 2**attempt)
''',
    "tidepool/upload.py": UPLOAD.replace(
        "session.send(number, part, timeout=5)", "retry(lambda: session.send(number, part, timeout=30))"
    ).replace("import Client\n", "import Client\nfrom tidepool.retry import retry\n"),
    "tests/test_retry.py": """from tidepool.retry import retry


def test_a_timeout_is_tried_again(flaky):
    assert retry(flaky(failures=2)) == "sent"
""",
}
QUESTION = "Why do uploads fail on hotel Wi-Fi?"
FINDING = """There are two causes:

1. `retry()` returns on its first pass, so a failed call is **never tried again**.
2. `upload()` does not use it, and gives each part only 5 s."""
REQUEST = "Fix both, and add a test."
ANSWER = """Both are fixed.

- Timeouts are retried, with a back-off.
- A bad request still fails at once.
- A new test covers two failures in a row."""
COMMENT = "Add jitter here, or every client retries in step."


def prepare_review(world):
    """Have the member `ada` make the change, and return its reply."""
    project = Tree(world.project, world.env)
    project.git("config", "user.name", "you")
    project.git("config", "user.email", "you@example.com")
    project.commit("Upload in parts", **{"tidepool/retry.py": RETRY, "tidepool/upload.py": UPLOAD})
    world.add("ada", "claude", approval="never", worktree=True)
    steps = [{"shell": f"mkdir -p tests; cat > {path} <<'END'\n{text}END"} for path, text in CHANGED.items()]
    world.model.scripts[QUESTION] = [{"shell": "cat tidepool/*.py"}, {"text": FINDING, "tokens": 21_400}]
    world.model.scripts[REQUEST] = [*steps, {"text": ANSWER, "tokens": 24_900}]
    world.ask("ada", QUESTION)
    world.ask("ada", REQUEST)
    return world.until(lambda: (reply := world.history("ada")[-1]).changes and reply)


async def show_review(window, reply):
    await show_chat(window, "ada")
    window.chat.transcript.clear_unread_line()
    window.review.open_turn(reply)
    panel = await settled(window.review.panel)
    keys("V")
    click_control(panel.view, "+            time.sleep(0.2 * 2**attempt)", "comment")
    await write_comment(panel, COMMENT)
    await until(lambda: f"> {COMMENT}" in in_view(panel.view))
    window.chat.focus_composer()
