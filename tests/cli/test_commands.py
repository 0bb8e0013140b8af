"""The command line as scripts use it."""

import json
import re
import subprocess
import sys

import pytest

from golutra_py.cli import COMMANDS

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("commands")]


@pytest.fixture(scope="module")
def world(shared_bare_world):
    shared_bare_world.run("member", "add", "sh", "--cli", "shell")
    return shared_bare_world


def test_help_lists_every_command_and_a_slip_gets_a_suggestion(world):
    listed = world.run("--help").stdout.partition("Commands:")[2]
    assert re.findall(r"^  ([\w-]+) ", listed, re.MULTILINE) == sorted(COMMANDS)
    assert "'member'" in world.run("membr", "list", check=False).stderr


def test_a_plain_command_imports_no_large_library(world):
    command = [sys.executable, "-X", "importtime", *world.command[1:], "member", "list"]
    imports = subprocess.run(command, cwd=world.project, env=world.env, capture_output=True, text=True).stderr.split()
    assert {"PySide6", "starlette", "mcp", "pyte", "websockets", "click"} & set(imports) == {"click"}


def test_json_and_workspace_stand_anywhere(world):
    world.until_status("sh", "online")
    unset = {"detail": "", "model": None, "branch": None, "target": None, "asleep": False, "sandbox": False}
    unset |= {"profile": "", "fallback": ""}
    expected = [{"name": "sh", "cli": "shell", "status": "online", "folder": str(world.project), "ports": [], **unset}]
    assert json.loads(world.run("member", "--json", "list").stdout) == expected
    assert json.loads(world.run("member", "list", "--workspace", world.home, "--json").stdout) == []


def test_send_reads_standard_input_and_history_has_the_public_fields(world):
    sent = world.json("send", "SH", "-", "--wait", stdin="\ufeffecho 你好\r\n")
    assert (sent["message"]["text"], "你好" in sent["replies"][0]["text"]) == ("echo 你好", True)
    assert world.json("history", "sh")[-2:] == [sent["message"], *sent["replies"]]
    assert set(sent["message"]) == {
        *("changes", "changes_notice", "undone", "folded"),
        "id",
        "author",
        "text",
        "streaming",
        "steps",
        "notice",
        "reply_to",
        "created_at",
        "deliveries",
        "usage",
    }


def test_on_a_timeout_send_prints_what_it_has(world):
    result = world.run("--json", "send", "sh", "echo begun; sleep 600", "--wait", "--timeout", "1", check=False)
    assert (result.returncode, json.loads(result.stdout)["message"]["text"]) == (1, "echo begun; sleep 600")
    world.until(lambda: "begun" in world.json("history", "sh")[-1]["text"])
    world.run("keys", "sh", "C-c")
    world.until_status("sh", "online")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["send", "nobody", "hi"], "There are: #general, sh"),
        (["send", "sh", " "], "empty"),
        (["member", "add", "x", "--cli", "claude"], "npm install -g @anthropic-ai/claude-code"),
        (["member", "add", "x", "--cli", "nope"], "Unknown CLI"),
        (["member", "add", "x", "--cli", "missing.toml"], "missing.toml cannot be read"),
        (["member", "list", "--workspace", "missing"], "does not exist"),
        (["channel", "remove", "general"], "not deleted"),
        (["channel", "lead", "general", "sh"], "a shell would run everything"),
        (["profile", "add", "p", "--cli", "claude", "--preset", "nobody"], "has no preset"),
    ],
)
def test_a_mistake_goes_to_stderr_and_says_what_to_do(world, arguments, complaint):
    result = world.run(*arguments, check=False)
    assert (result.returncode, result.stdout, complaint in result.stderr) == (1, "", True), result.stderr


def test_the_doctor_says_how_to_get_a_missing_cli(world):
    checks = {check["subject"]: check for check in world.json("doctor")}
    assert "npm install" in checks["Claude Code"]["detail"]
    assert (checks["PTY"]["verdict"], checks["Logs"]["detail"]) == ("ok", str(world.data / "logs"))
