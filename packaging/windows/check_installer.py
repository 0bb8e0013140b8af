"""Installs the app, uses it and uninstalls it. For a CI machine or Wine: it changes the user's PATH while it runs."""

import argparse
import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
import winreg
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

IN_WINE = hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")
APP = Path(os.environ["LOCALAPPDATA"], "Programs/golutra-py")
SHORTCUT = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/golutra-py.lnk")
LONG_PATH = ";".join(rf"%USERPROFILE%\工具 {number}" for number in range(500)) + f";{APP}-other;"
TEXT = '你好 100% & "quoted" ^'
# An agent CLI in miniature, behind a shim. Wine gives a program in a ConPTY no standard handles, and sends a wrapped
# line as several lines, so this one keeps its input on one row.
ECHO = r"""
import msvcrt, os, sys
sys.stdout = sys.stderr = open("CONOUT$", "w", 1, "utf-8")
with open("environment", "w", encoding="utf-8") as file:
    print(os.getpid(), *os.environ.values(), file=file)
line = ""
while True:
    print("\r>", line[-80:], end="", flush=True)
    line += msvcrt.getwch()
    if line.endswith("\r"):
        print("\n* You said", line.rpartition("]: ")[2].strip())
        line = ""
"""


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "Waited in vain."
        time.sleep(0.1)
    return result


def run(*arguments, stdin=b""):
    result = subprocess.run([APP / "golutra-py.exe", *arguments], input=stdin, capture_output=True, timeout=300)
    assert result.returncode == 0 or arguments[0] == "doctor", result
    return result.stdout.decode()


def engine():
    return json.loads(Path(os.environ["GOLUTRA_HOME"], "engine.json").read_bytes())


def member():
    def live_process():  # during a restart, the file still names the last one
        with suppress(IndexError, psutil.NoSuchProcess):
            return psutil.Process(int(Path("environment").read_text("utf-8").split()[0]))

    return until(live_process)


def user_path():
    with winreg.OpenKey(winreg.HKEY_CURRENT_USER, "Environment") as key, suppress(FileNotFoundError):
        return winreg.QueryValueEx(key, "Path")


@contextmanager
def path_set_to(value):
    def store(value):
        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key, suppress(FileNotFoundError):
            winreg.SetValueEx(key, "Path", 0, value[1], value[0]) if value else winreg.DeleteValue(key, "Path")

    before = user_path()
    store(value)
    try:
        yield
    finally:
        store(before)


def install(setup):
    return subprocess.run([setup, "/S"], timeout=600).returncode


def uninstall():
    subprocess.run([APP / "uninstall-golutra-py.exe", "/S"], check=True)  # it goes on as a copy of itself
    until(lambda: not APP.exists())
    assert not SHORTCUT.exists()


def check_the_command_line():
    assert run("--version").startswith("golutra-py ")
    verdicts = {check["subject"]: check["verdict"] for check in json.loads(run("doctor", "--json"))}
    assert {verdicts[subject] for subject in ("PTY", "Database", "Settings")} == {"ok"}, verdicts
    run("hook", ".", stdin=b"{}")
    assert Path("session.json").read_bytes() == b"{}"
    assert (APP / "_internal/winpty/OpenConsole.exe").exists()


def check_a_turn():
    Path("echo.py").write_text(ECHO)
    Path("echo.cmd").write_text(f'@"{sys._base_executable}" "%~dp0\\echo.py" %*', "utf-8")
    Path("echo.toml").write_text("command = '.\\echo'\nprompt = '>'\nreply = '*'\npaste = false")
    run("member", "add", "ada", "--cli", "echo.toml")
    sent = json.loads(run("send", "ada", TEXT, "--wait", "--timeout", "120", "--json"))
    assert [reply["text"] for reply in sent["replies"]] == [f"You said {TEXT}"], (sent, run("screen", "ada"))
    assert TEXT in run("history", "ada")
    assert "_internal" not in Path("environment").read_text("utf-8")


def call_tool(name, **arguments):
    headers = {
        "Authorization": f"Bearer {engine()['token']}",
        "Content-Type": "application/json",
        "X-Golutra-Agent": "check",
    }
    request = urllib.request.Request(f"{engine()['url']}/v1/tools/{name}", json.dumps(arguments).encode(), headers)
    try:
        with urllib.request.urlopen(request) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        raise AssertionError(error.read().decode()) from error


def check_the_tools():
    assert call_tool("list_sessions")["sessions"] == []
    if not IN_WINE:  # it has no PowerShell, and its cmd.exe ends at once for lack of standard handles
        session = call_tool("spawn_session", shell="powershell")["session_id"]
        result = call_tool("exec_command", session_id=session, command="'你好'; cmd /c exit 3", wait_for_seconds=60)
        assert (result["output"].strip(), result["exit_code"]) == ("你好", 3), result
        call_tool("destroy_session", session_id=session)
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "check", "version": "1"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([APP / "golutra-py.exe", "mcp"], text=True, encoding="utf-8", **pipes) as server:

        def ask(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline() or server.stderr.read()) if "id" in message else None

        ask(id=1, method="initialize", params=client)
        ask(method="notifications/initialized")
        assert (
            "sessions"
            in ask(id=2, method="tools/call", params={"name": "list_sessions"})["result"]["structuredContent"]
        )


def check_the_window(setup, screenshot):
    window = subprocess.Popen([APP / "golutra-pyw.exe", "."])
    try:
        handle = until(lambda: ctypes.windll.user32.FindWindowW(None, f"{Path.cwd().name} – golutra-py"))
        assert install(setup) == 2, "The installer must leave an open window alone."
        if screenshot:
            from PySide6.QtGui import QGuiApplication

            assert QGuiApplication([]).primaryScreen().grabWindow(handle).save(str(screenshot))
    finally:
        window.kill()
        window.wait()


def check_a_killed_engine():
    agent = member()
    psutil.Process(engine()["pid"]).kill()
    agent.wait(30)
    Path("environment").unlink()
    run("member", "restart", "ada")
    until(Path("environment").exists)


def check_an_update(setup):
    processes = [member(), psutil.Process(engine()["pid"])]
    (APP / "_internal/stale").touch()
    assert install(setup) == 0
    assert not any(process.is_running() for process in processes)
    assert not (APP / "_internal/stale").exists()


def check_uninstalling():
    assert TEXT in run("history", "ada")  # so an engine runs
    kept = Path(os.environ["LOCALAPPDATA"], "golutra-py/kept-by-the-check")
    kept.parent.mkdir(exist_ok=True)
    kept.touch()
    uninstall()
    kept.unlink()


def check_an_unset_path(setup):
    with path_set_to(None):
        assert install(setup) == 0
        assert user_path() == (str(APP), winreg.REG_EXPAND_SZ)
        uninstall()
        assert user_path() is None


def step(check, *arguments):
    check(*arguments)
    print("ok:", check.__name__.removeprefix("check_").replace("_", " "), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds one installer")
    parser.add_argument("--screenshot", type=lambda name: Path(name).absolute())
    options = parser.parse_args()
    (setup,) = options.folder.absolute().glob("*-setup.exe")
    if APP.exists():
        sys.exit(f"Uninstall the app in {APP} first.")
    project = Path(tempfile.mkdtemp(), "R&D 项目")
    project.mkdir()
    os.chdir(project)
    os.environ["GOLUTRA_HOME"] = str(project.with_name("用户 data"))
    with path_set_to((LONG_PATH, winreg.REG_EXPAND_SZ)):
        assert install(setup) == 0
        try:
            assert SHORTCUT.exists()
            step(check_the_command_line)
            step(check_a_turn)
            step(check_the_tools)
            step(check_the_window, setup, options.screenshot)
            step(check_a_killed_engine)
            step(check_an_update, setup)
            assert user_path() == (f"{LONG_PATH};{APP}", winreg.REG_EXPAND_SZ)
        except BaseException:
            uninstall()
            raise
        step(check_uninstalling)
        assert user_path() == (LONG_PATH, winreg.REG_EXPAND_SZ)
    step(check_an_unset_path, setup)


if __name__ == "__main__":
    main()
