"""Drives an installed golutra-py as its user would. Usage: python -m tests.packaging.smoke EXECUTABLE [PICTURE_FOLDER]

For Linux, under tests/rig/loopback-only, and macOS. The checkout supplies only the scripted model and the agent CLIs.
"""

import asyncio
import re
import secrets
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from mcp import Client, StdioServerParameters, stdio_client

from golutra_py import __version__
from tests.attention.receiver import Receiver
from tests.packaging.desktop import Screen, keyring_service, open_window
from tests.rig.sshd import Sshd
from tests.rig.world import ROOT, World, wait_for

BUNDLE_VARIABLE = re.compile(r"_PYI|_MEI|LD_|DYLD_|PYTHON|PYSIDE|QT_|QML|OPENSSL|SSL_CERT")
BUNDLE_PATH = re.compile(r"/_internal|/PySide6|\.app/Contents|lib/golutra-py")
REPLY = "It **works**, 你好:\n\n```python\nprint(6 * 7)\n```"


def app_folder(world):
    """The frozen app's folder, or the virtual environment."""
    engine = world.engine_process()
    program = Path(engine.exe())
    if program.stem != "golutra-py":
        return Path(engine.cmdline()[0]).parents[1]
    return program.parents[1] if sys.platform == "darwin" else program.parent


def assert_nothing_leaked(world, env, own=None):
    assert env["GOLUTRA_HOME"], "This is not the environment of a member or a session."
    leaked = {name: value for name, value in env.items() if BUNDLE_VARIABLE.match(name) or BUNDLE_PATH.search(value)}
    assert leaked == (own or {}), leaked
    assert app_folder(world) not in {Path(entry).resolve() for entry in env["PATH"].split(":")}, env["PATH"]


def agent_environment(world):
    (agent,) = [child for child in world.engine_process().children() if "claude" in child.name()]
    return agent.environ()


def check_the_command_line(world):
    assert world.run("--version").stdout.split() == ["golutra-py", __version__]
    assert "member" in world.run("--help").stdout
    verdicts = {check["subject"]: check["verdict"] for check in world.json("doctor", check=False)}
    assert {verdicts[subject] for subject in ("PTY", "Database", "Settings", "Claude Code")} == {"ok"}, verdicts


def check_the_files(world):
    def files(folder):
        return {file.relative_to(folder) for file in folder.rglob("*") if file.is_file()}

    app = app_folder(world)
    resources = next(app.rglob("golutra_py/resources"))
    missing = files(ROOT / "resources") - files(resources)
    assert not missing, missing
    if (app / "pyvenv.cfg").exists():
        return
    licences = next(app.rglob("THIRD-PARTY-LICENCES.txt")).read_text("utf-8")
    assert all(name in licences for name in ("PySide6", "pyte", "GNU LESSER GENERAL PUBLIC LICENSE"))
    unused = [file.name for file in app.rglob("*Qt*") if re.search("Qml|Quick|Network|Pdf|Sql|Designer", file.name)]
    assert not unused, unused


def check_a_turn_with_a_team_tool(world):
    world.run("member", "add", "ada", "--cli", "claude")
    key = world.script({"tool": "list_team"}, REPLY)
    sent = world.json("send", "ada", key, "--wait", "--timeout", 180)
    assert [reply["text"] for reply in sent["replies"]] == [REPLY], world.report()
    results = [text for call in world.model.calls for role, text in call.history if role == "result"]
    assert "general" in results[-1], results
    assert list(world.data.glob("members/*/session.json")), "The hook did not run."
    assert_nothing_leaked(world, agent_environment(world))


def check_the_clis_that_load_an_extension_of_ours(world):
    for cli in ("copilot", "pi"):
        world.run("member", "add", cli, "--cli", cli)
        assert world.ask(cli, world.script(REPLY)).text == REPLY
        world.run("member", "remove", cli)


def check_changes_and_undo(world):
    world.run("member", "add", "sh", "--cli", "shell")
    (reply,) = world.json("send", "sh", "echo 'print(42)' > answer.py", "--wait")["replies"]
    assert "+print(42)" in world.json("changes", "--turn", reply["id"])["patch"]
    world.run("undo", reply["id"])
    assert not (world.project / "answer.py").exists()
    world.run("member", "remove", "sh")


def check_a_task_that_is_checked_and_merged(world):
    (world.home / ".gitconfig").write_text("[user]\nname = Ann\nemail = ann@example.com\n")
    world.run("member", "add", "sh", "--cli", "shell")
    world.ask("sh", "git init -q && git commit -q --allow-empty -m Begin")  # the app's user must own it
    world.run("member", "remove", "sh")
    world.run("member", "add", "cy", "--cli", "pi", "--worktree", "--approval", "never")
    if world.member("cy").sandbox is None:  # the kernel gives a chroot no user namespace
        print("There is no sandbox here, so the task runs without one.")
        world.run("workspace", "set", "sandbox", "off")
    key = world.script({"shell": "echo done > made.txt"}, "Made.")
    task = world.json("task", "add", "Make a file", "--body", key, "--for", "cy", "--check", "ls made.txt", "--merge")
    world.until(lambda: world.json("task", "show", task["id"])["state"] == "done", 120)
    assert (world.project / "made.txt").read_text() == "done\n"
    world.run("member", "remove", "cy")
    schedule = world.json("schedule", "add", "nightly", "ada", "Hello", "--cron", "0 3 1 1 *")
    assert schedule["next_at"], schedule


def check_another_machine(world):
    """The app installs itself there: as its bundle, or as a wheel that it makes."""
    with tempfile.TemporaryDirectory(prefix="far") as folder, Sshd(folder, agents=True, installed=False) as far:
        far.introduce(world)
        far.give_an_index()
        world.run("install", far.host)
        world.run("--workspace", far.place, "member", "add", "dee", "--cli", "claude")
        sent = world.json("--workspace", far.place, "send", "dee", far.world.script(REPLY), "--wait", "--timeout", 180)
        assert [reply["text"] for reply in sent["replies"]] == [REPLY]
        assert str(far.program.parent) in " ".join(far.world.engine_process().cmdline())


def check_a_shell_session_over_mcp(world):
    async def session_environment(own):
        server = StdioServerParameters(command=world.command[0], args=["mcp"], env=world.env | own, cwd=world.project)
        async with Client(stdio_client(server)) as client:
            session = (await client.call_tool("spawn_session", {"cols": 500})).structured_content
            result = (await client.call_tool("exec_command", session | {"command": "env"})).structured_content
            assert result["exit_code"] == 0, result
            await client.call_tool("destroy_session", session)
            return dict(re.findall(r"(?m)^(\w+)=(.*)", result["output"]))

    # The bundle's loader replaces this variable, and the user's own value must come back.
    for own in ({}, {"LD_LIBRARY_PATH": "/opt/mine/lib"}):
        assert_nothing_leaked(world, asyncio.run(session_environment(own)), own)


def check_an_alert_and_the_phone_page(world):
    """Apprise finds its services by looking through folders, and the page reads its templates from one."""
    with Receiver() as receiver:
        world.run("alert", "add", receiver.url)
        world.run("alert", "test")
        assert len(receiver.alerts) == 1
    for address in ("ntfys://ntfy.example.org/topic", "mailtos://ann:secret@example.org"):
        world.run("alert", "remove", world.json("alert", "add", address)["name"])
    world.run("alert", "remove", receiver.url)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(world.json("phone", "pair")["local_url"]) as page:
        assert "<form" in page.read().decode()


def check_the_keyring(world):
    name, key = "mine", secrets.token_hex(16)
    world.run("stop")  # the next engine finds the service
    with keyring_service(world):
        world.run("profile", "add", name, "--cli", "claude", "--endpoint", world.model.url, "--key-stdin", stdin=key)
        world.run("stop")  # the key must come from the keyring, not from memory
        world.run("member", "add", "bob", "--cli", "claude", "--profile", name)
        assert world.ask("bob", world.script("Signed in.")).text == "Signed in."
        assert key in world.model.header_values
        world.run("member", "remove", "bob")
        world.run("profile", "remove", name)


def check_the_window(world, screen):
    """The window starts the engine here, so members get whatever it passes on."""
    world.run("stop")
    with open_window(world, screen) as window:
        wait_for((world.data / "engine.json").exists, "the window to start the engine")
        key = world.script(REPLY)
        if screen.takes_keys:
            screen.type_message(f"@ada {key}")
        else:
            world.send("#general", f"@ada {key}")
        world.until(lambda: [one for one in world.history("#general") if one.text == REPLY and not one.streaming], 120)
        assert_nothing_leaked(world, agent_environment(world))
        # A second launch ends only if the first window's event loop takes its request.
        subprocess.run([*world.command, world.project], env=world.env | screen.env, check=True, timeout=60)
        screen.save("window")
        assert window.is_running()


def check_the_window_in_chinese(world, screen):
    (world.data / "window.ini").unlink()  # only a first run follows the system's language
    with open_window(world, screen, LANGUAGE="zh_CN") as window:
        screen.find_window()
        screen.save("window-chinese")
        loaded = {Path(region.path).name for region in window.memory_maps()}
        assert {"zh_CN.qm", "qtbase_zh_CN.qm"} <= loaded, [name for name in loaded if name.endswith(".qm")]


def run(check, *arguments):
    started = time.monotonic()
    check(*arguments)
    print(f"ok  {check.__name__.removeprefix('check_').replace('_', ' ')} ({time.monotonic() - started:.0f} s)")


def main(executable, pictures=None):
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory(prefix="smoke", ignore_cleanup_errors=True) as folder, World(folder) as world:
        world.command = [str(Path(executable).absolute())]
        del world.env["COPILOT_PKG_CACHE_HOME"]  # the app's user may not see the checkout
        run(check_the_command_line, world)
        run(check_the_files, world)
        run(check_a_turn_with_a_team_tool, world)
        run(check_the_clis_that_load_an_extension_of_ours, world)
        run(check_changes_and_undo, world)
        run(check_a_task_that_is_checked_and_merged, world)
        run(check_a_shell_session_over_mcp, world)
        run(check_an_alert_and_the_phone_page, world)
        run(check_the_keyring, world)
        screen = Screen(pictures)
        run(check_the_window, world, screen)
        if sys.platform == "linux":
            run(check_the_window_in_chinese, world, screen)
            run(check_another_machine, world)
    print(f"{executable} passed the smoke test.")


if __name__ == "__main__":
    main(*sys.argv[1:])
