import asyncio
import json
import os
import re
import sys

import pytest

from golutra_py.agents import timing
from golutra_py.agents.adapter import Launch
from golutra_py.agents.catalog import adapter_for, adapter_for_stored
from golutra_py.agents.cli_runner import CliRunner
from golutra_py.agents.reports import Notice, ResumeIdChanged
from golutra_py.agents.screen.extractor import extract
from golutra_py.agents.screen.reader import read_screen
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.terminal.terminal import Terminal
from tests.agents import screens

BASE = "command = 'tool'\nprompt = '>'\n"
# It asks a question first, and shows its session id only from the start that is named.
FORGETFUL = """
import pathlib, sys
with open("starts", "a") as starts:
    starts.write(".")
answer = input("Colours? ")
if len(pathlib.Path("starts").read_text()) >= int(sys.argv[1]):
    print("session abc-" + answer)
while True:
    input("> ")
"""


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("prompt = '>'", "command: Field required"),
        ("command = ''\nprompt = '>'", "command: "),
        ("command = 'a \"b'\nprompt = '>'", "command: cannot be split"),
        ("command = 'tool'\nprompt = ' '", "prompt: must be the visible text"),
        ("command = 'tool'\nbox = '|'", "prompt: is required"),
        ("command = 'tool'\nshaded = true", "frame: is required"),
        (BASE + "shaded = true", "shaded: is for a CLI without glyphs"),
        (BASE + "box = '|'\nframe = '--'", "frame: is for a box without a glyph"),
        (BASE + "promt = '>'", "promt: is not a known key"),
        (BASE + "busy = '(oops'", "busy: is not a valid regular expression: missing )"),
        (BASE + "busy = 'a{99999999999999999999}'", "busy: is not a valid regular expression"),
        (BASE + "ready = 'x|'", "ready: matches an empty screen"),
        (BASE + "ready = 3", "ready: must be a regular expression"),
        (BASE + "resume = '--continue'", "resume: must contain {session_id}"),
        (BASE + "resume = '-r {session_id}'", "resume: needs new_session"),
        (BASE + "[dialogs]\ntrust = '['", "dialogs.trust: is not a valid"),
        (BASE + "[[step]]\ninput = 'a'\nwait_for = 'b'", "step.0: needs exactly one of"),
        (BASE + "[[step]]\nsession_id = '(a)(b)'", "step.0.session_id: may have one (group)"),
        (BASE + "busy = oops", "line 3"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(text, complaint):
    with pytest.raises(RefusedError, match=rf"^my\.toml: .*{re.escape(complaint)}"):
        adapter_for("my.toml", text)


def test_a_stored_definition_fails_only_when_it_is_started(tmp_path):
    adapter = adapter_for_stored("my.toml", "nonsense")(Launch(cwd="", env={}, scratch=tmp_path))
    assert adapter.record.recover(0) == []
    with pytest.raises(RefusedError, match=r"my\.toml"):
        adapter.command()


def test_the_command_line_and_the_environment(tmp_path):
    text = "Command = './run --name \"a b\"'\r\nprompt = '>'\r\nnew_session = '--id={session_id}'\r\n"
    kind = adapter_for(str(tmp_path / "my.toml"), text + "resume = ['-r', '{session_id}']\r\n[env]\r\nWidth = 80")
    fresh = kind(Launch(cwd="", env={"A": "b"}, scratch=tmp_path, extra_args=["-x"]))
    fresh.prepare()
    assert fresh.command() == [str(tmp_path / "run"), "--name", "a b", f"--id={fresh.record.session_id}", "-x"]
    assert fresh.environment() == {"A": "b", "Width": "80"}
    assert kind(Launch(cwd="", env={}, scratch=tmp_path, session_id="old")).command()[3:] == ["-r", "old"]


@pytest.mark.parametrize(
    ("cli", "prompt", "reply"), [("claude", "❯", "●"), ("codex", "›", "•"), ("gemini", ">", "✦"), ("qwen", ">", "◆")]
)
def test_bare_glyphs_are_found_wherever_they_are_indented(cli, prompt, reply):
    text = f"command = 'x'\nprompt = '{prompt}'\nreply = '{reply}'\nplaceholder = 'Type your'\nignore = 'Worked|Tip:'"
    layout = adapter_for("my.toml", text).layout
    view, rows = screens.load(cli, "lookalikes")
    box = read_screen(view, layout).box
    assert box.draft is None
    found = extract(rows[: len(rows) - len(view.lines) + box.top], layout, 120, prompt="ann do-lookalikes", idle=True)
    assert [step.text for step in found.steps] == [screens.LOOKALIKES]
    assert read_screen(screens.load(cli, "draft")[0], layout).draft == "half a thought"
    asking = read_screen(screens.load(cli, "permission")[0], layout)
    assert asking.box is None or asking.draft, "a dialog never reads as an empty box"


@pytest.mark.parametrize(
    ("shown_from", "starts", "outcome"),
    [(3, 3, ResumeIdChanged("abc-no")), (9, 4, Notice(Phrase.NO_SESSION_ID.code()))],
)
@pytest.mark.slow
async def test_a_missing_session_id_costs_at_most_three_restarts(tmp_path, monkeypatch, shown_from, starts, outcome):
    for name, seconds in {"SILENCE_S": 0.2, "PATTERN_TIMEOUT_S": 0.6}.items():
        monkeypatch.setattr(timing, name, seconds)
    text = f"""
        command = {json.dumps([sys.executable, "-S", "-c", FORGETFUL, str(shown_from)])}
        prompt = '>'
        resume = '{{session_id}}'
        step = [{{input = 'no', screen = 'Colours'}}, {{wait_for = '^>'}}, {{session_id = 'session (\\S+)'}}]
    """
    reports = []
    runner = CliRunner(lambda: adapter_for("my.toml", text), reports.append, scrollback=2000, spawn=Terminal.spawn)
    runner.start(Launch(cwd=str(tmp_path), env={"PATH": os.defpath}, scratch=tmp_path))
    try:
        async with asyncio.timeout(60):
            while not runner.state.ready:
                await asyncio.sleep(0.02)
    finally:
        await runner.stop()
    assert len((tmp_path / "starts").read_text()) == starts
    assert [report for report in reports if isinstance(report, Notice | ResumeIdChanged)] == [outcome]
