"""Trying out a file, on a small program in a real terminal."""

import json
import os
import sys

import pytest

from golutra_py.agents import timing
from golutra_py.agents.adapter import Launch
from golutra_py.agents.catalog import adapter_for
from golutra_py.agents.trial import try_cli
from golutra_py.terminal.terminal import Terminal

pytestmark = pytest.mark.slow

# It reports its state, which spares the waits for silence, and notes every line that it is given.
PROGRAM = r"""
import sys, time
mode = sys.argv[1]
def read(prompt):
    line = input(prompt + "\x1b]7501;state=idle\a")
    with open("heard", "a") as heard:
        heard.write(line + "\n")
    return line
if mode == "exit":
    sys.exit("no such option")
if mode == "dialog":
    read("Trust this folder? ")
while True:
    line = read("in: hint\b\b\b\b" if mode == "hint" else "in: ")
    print("\x1b]7501;state=working\a\x1b[A\x1b[2Kyou: " + line + "\nbot: " + line.upper(), flush=True)
    time.sleep(0.3)
"""
RIGHT = "box = 'in:'\nprompt = 'you:'\nreply = 'bot:'\npaste = false\n"


def definition(mode, keys):
    return f"command = {json.dumps([sys.executable, '-S', '-c', PROGRAM, mode])}\n{keys}"


@pytest.mark.parametrize(
    ("mode", "keys", "problem", "seen"),
    [
        ("exit", RIGHT, "exit", "no such option"),
        ("dialog", RIGHT + "[dialogs]\ntrust = 'Trust this'", "dialog", "Trust this folder?"),
        ("plain", RIGHT.replace("in:", ">"), "box", "in:"),
        ("hint", RIGHT, "draft", "in: hint"),
        pytest.param("plain", RIGHT.replace("you:", "me:"), "echo", "you: hello", marks=pytest.mark.full),
        pytest.param("plain", RIGHT.replace("bot:", "ai:"), "reply", "bot: HELLO", marks=pytest.mark.full),
    ],
    ids=lambda value: value if len(value) < 8 else "",
)
async def test_the_first_problem_is_named_and_no_dialog_is_answered(tmp_path, monkeypatch, mode, keys, problem, seen):
    for name in ("SILENCE_S", "STALE_SIGNAL_S", "UNKNOWN_SCREEN_S", "RECORD_GRACE_S"):
        monkeypatch.setattr(timing, name, 1)
    launch = Launch(cwd=str(tmp_path), env={"PATH": os.defpath}, scratch=tmp_path)
    trial = await try_cli(adapter_for("my.toml", definition(mode, keys)), launch, Terminal.spawn, "hello", timeout_s=60)
    assert (trial.problem, trial.reply, seen in trial.screen) == (problem, None, True)
    assert (tmp_path / "heard").exists() == (problem in ("echo", "reply"))


def test_the_command_shows_the_three_parts_and_leaves_nothing_behind(bare_world):
    world, file = bare_world, bare_world.project / "my.toml"
    file.write_text(definition("plain", RIGHT))
    printed = world.run("member", "try", "my.toml", "--message", "hi").stdout
    assert printed.startswith("Box:\n  | in:\n\nEcho:\n  | [ann]: hi\n\nReply:\n  | [ANN]: HI\n\nAll three")
    assert (world.json("member", "list"), world.engine_process().children()) == ([], [])

    file.write_text(definition("exit", RIGHT))
    failed = world.run("--json", "member", "try", "my.toml", check=False)
    trial = json.loads(failed.stdout)
    assert (failed.returncode, trial["problem"], trial["detail"], trial["box"]) == (1, "exit", "Exit code 1", None)

    file.write_text("command = 'sh'")
    refused = world.run("member", "try", "my.toml", check=False)
    assert (refused.returncode, "my.toml: prompt: is required" in refused.stderr) == (1, True)
