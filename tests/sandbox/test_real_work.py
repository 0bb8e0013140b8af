"""A developer's usual work goes on in a confined member's shell session."""

import asyncio
import json
import os
import re
import shutil
import sys
import urllib.request
import zipfile

import pytest

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from tests.merging.project import Tree
from tests.sandbox.workshop import Workshop

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("real-work")]
WHEEL = "greeting-1-py3-none-any.whl"
SERVER = "python3 -u -m http.server --bind 127.0.0.1 0"


@pytest.fixture(scope="module")
def workshop(shared_bare_world):
    workshop = Workshop(shared_bare_world)
    workshop.add("ada", sandbox=True)
    return workshop


@pytest.fixture
def tree(workshop):
    return Tree(workshop.world.member("ada").folder, workshop.world.env)


@pytest.fixture
def ada(workshop):
    return workshop.tools_of("ada")


@pytest.fixture
def session(workshop, ada):
    session = ada.spawn()
    assert ada.run(session, f"touch {workshop.project.root}/outside")[1], "It is not confined."
    yield session
    ada.call("destroy_session", **session)


def installed(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def write_wheel(tree):
    files = {"METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n", "RECORD": ""}
    files["WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    with zipfile.ZipFile(tree.root / WHEEL, "w") as wheel:
        wheel.writestr("greeting.py", "print('hello')")
        for name, text in files.items():
            wheel.writestr(f"greeting-1.dist-info/{name}", text)


def serve(workshop, ada, session):
    """Start a web server in the session, and return its address."""
    ada.call("exec_command", command=SERVER, wait_for_seconds=0, **session)
    screen = lambda: "\n".join(ada.call("read_screen", **session)["lines"])  # noqa: E731
    return workshop.world.until(lambda: re.search(r"\((http://\S+/)\)", screen()))[1]


def test_a_commit(workshop, ada, session, tree):
    ada.output(session, "echo new > new && git add new && git commit -m 'Add new'")
    assert workshop.project.git("log", "-1", "--format=%an: %s", "golutra/ada") == "Ann: Add new"


def test_a_test_server_answers_the_user_until_ctrl_c(workshop, ada, session):
    address = serve(workshop, ada, session)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}README") as response:
        assert response.read() == b"A project.\n"
    ada.call("send_input", keys=["C-c"], **session)
    assert ada.output(session, "echo still here") == "still here"


async def test_the_user_resizes_its_terminal_and_types_in_it(workshop, ada, session, tree, become):
    become(workshop.world)
    (shown,) = (one for one in ada.call("list_sessions")["sessions"] if session["session_id"] in one.values())
    waiting = """bash -c 'trap "stty size > size; exit" WINCH; touch waits; while :; do sleep 0.02; done'"""

    async def until_written(name, text):
        file = tree.root / name
        await asyncio.to_thread(workshop.world.until, lambda: file.exists() and file.read_text() == text)

    ada.call("exec_command", command=waiting, wait_for_seconds=0, **session)
    await until_written("waits", "")
    async with Client() as client:
        link = TerminalLink(client, shown["terminal"])
        running = asyncio.create_task(link.run())
        link.show(True)
        link.resize(31, 97)
        await until_written("size", "31 97\n")
        link.type(b"echo mine > typed\r")
        await until_written("typed", "mine\n")
        running.cancel()
        await asyncio.wait([running])


@pytest.mark.full
def test_npm(workshop, ada, session, tree):
    installed("npm")
    tree.write("left/package.json", json.dumps({"name": "left", "version": "1.0.0"}))
    tree.write("left/index.js", "console.log('hello')")
    tree.write("package.json", "{}")
    ada.output(session, "npm pack --offline ./left && npm install --offline --no-audit ./left-1.0.0.tgz")
    assert ada.output(session, "node -e 'require(\"left\")'") == "hello"
    assert ada.output(session, "ls ~/.npm") and not (workshop.world.home / ".npm").exists()


@pytest.mark.full
def test_pip(ada, session, tree):
    write_wheel(tree)
    ada.output(session, f"{sys.executable} -m venv with-pip && with-pip/bin/pip install --no-index {WHEEL}")
    assert ada.output(session, "with-pip/bin/python -m greeting") == "hello"


@pytest.mark.full
def test_uv(workshop, ada, session, tree):
    shutil.copy(installed("uv"), tree.root)
    write_wheel(tree)
    ada.output(session, f"./uv venv --offline with-uv && ./uv pip install --offline --python with-uv {WHEEL}")
    assert ada.output(session, "with-uv/bin/python -m greeting") == "hello"
    assert ada.output(session, "ls ~/.cache/uv") and not (workshop.world.home / ".cache/uv").exists()


@pytest.mark.full
def test_a_headless_browser(workshop, ada, session, tree):
    browser = installed("chromium")
    tree.write("page.html", "<body><script>document.write(6 * 7)</script>")
    address = serve(workshop, ada, session)
    options = "--no-sandbox" * (os.getuid() == 0)  # as root it starts in no other way, also unconfined
    assert "</script>42" in ada.output(ada.spawn(), f"{browser} --headless {options} --dump-dom {address}page.html")
