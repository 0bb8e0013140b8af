"""Qwen Code under people's settings and flags. The screens are from the real CLI."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from golutra_py.agents.adapter import Launch, ToolServer
from golutra_py.agents.adapters.qwen.adapter import Qwen
from golutra_py.agents.adapters.qwen.screen import countdown
from golutra_py.agents.observations import Ended, Outcome, QuestionKind
from golutra_py.agents.screen.extractor import extract
from golutra_py.agents.screen.layout import plain_line
from golutra_py.agents.screen.reader import is_refusal, read_screen
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.tools import MAX_WAIT_S
from tests.agents.screens import load


def view(case):
    return load("qwen", case)[0]


def launched(folder, *extra_args, env=None, **options):
    adapter = Qwen(Launch(cwd=str(folder), env=env or {}, scratch=folder, extra_args=list(extra_args), **options))
    adapter.prepare()
    return adapter


def values(command, flag):
    return [command[at + 1] for at, word in enumerate(command) if word == flag]


@pytest.mark.parametrize(("case", "busy"), [("ready", False), ("small", False), ("busy", True)])
def test_a_hint_in_chinese_is_no_draft(case, busy):
    reading = read_screen(view(f"chinese-vim-{case}"), Qwen.layout)
    assert (reading.box.draft, reading.busy) == (None, busy)


def test_the_same_text_before_the_cursor_is_a_draft():
    assert read_screen(replace(view("chinese-vim-ready"), cursor_column=30), Qwen.layout).draft


def test_a_request_in_chinese_is_a_card():
    question = read_screen(view("chinese-permission"), Qwen.layout).question
    assert (question.kind, "touch x" in question.text) == (QuestionKind.PERMISSION, True)
    assert [is_refusal(choice) for choice in question.choices] == [False, False, False, True]


@pytest.mark.parametrize("choice", ["いいえ、変更を提案 (Esc)", "Nein, weiter", "Non (échap)", "Não", "Нет (esc)"])
def test_a_no_is_known_in_its_other_languages(choice):
    assert is_refusal(choice)


def test_only_in_vim_mode_is_the_box_cleared_with_ctrl_c(tmp_path):
    assert launched(tmp_path, view=lambda: view("chinese-vim-ready")).typing.clear_keys("a") == b"\x03"
    assert b"\x03" not in launched(tmp_path, view=lambda: view("ready")).typing.clear_keys("a")


def test_a_blocked_prompt_has_its_reason():
    shown, rows = load("qwen", "blocked")
    block = extract(rows, Qwen.layout, shown.columns, prompt="[ann]: k-FORBID", idle=True)
    assert (block.steps, block.ending) == ((), Ended(Outcome.BLOCKED, "No secrets here"))


@pytest.mark.parametrize(("indent", "expected"), [(2, (2, 115)), (4, None)])
def test_a_reply_cannot_imitate_the_countdown(indent, expected):
    line = plain_line(" " * indent + "↻ Retrying in 115 seconds… (attempt 2/10)")
    assert countdown(replace(view("ready"), lines=[line])) == expected


def test_the_users_flags_are_merged_with_ours(tmp_path):
    (tmp_path / "theirs.json").write_bytes(b'\xef\xbb\xbf// mine\r\n{"db": {"url": "http://db/*x*/"}}')
    theirs = ("--mcp-config=theirs.json", "--append-system-prompt", "Theirs.", "-y", "-m", "big")
    tools = (ToolServer("team", ["serve"], preapproved=True),)
    command = launched(tmp_path, *theirs, introduction="Ours.", tools=tools, model="small", approval="ask").command()
    (config,) = values(command, "--mcp-config")
    servers = json.loads(Path(config).read_text())["mcpServers"]
    assert servers["db"] == {"url": "http://db/*x*/"}
    assert servers["team"]["timeout"] > MAX_WAIT_S * 1000
    assert values(command, "--append-system-prompt") == ["Ours.\n\nTheirs."]
    assert command[-3:] == ["-y", "-m", "big"]
    assert not {"--model", "--approval-mode"} & set(command)


def test_the_users_flags_pick_only_the_first_conversation(tmp_path):
    first = launched(tmp_path, "--continue").command()
    assert ("--continue" in first, "--session-id" in first) == (True, False)
    later = launched(tmp_path, "--continue", "-r", "theirs", session_id="ours").command()
    assert (values(later, "--resume"), {"--continue", "theirs"} & set(later)) == (["ours"], set())


@pytest.mark.parametrize(
    ("argument", "named"),
    [("--json-file=x", "--json-file"), ("--mcp-config=gone.json", "gone.json"), ("--mcp-config={", "--mcp-config")],
)
def test_a_flag_that_cannot_work_is_named(tmp_path, argument, named):
    with pytest.raises(RefusedError, match=named):
        launched(tmp_path, argument).command()


def test_the_administrators_settings_are_kept(tmp_path):
    theirs = tmp_path / "system.json"
    theirs.write_bytes(b'\xef\xbb\xbf{/* policy */ "ui": {"theme": "Ayu", "hideWindowTitle": true},\r\n"tools": {}}')
    env = launched(tmp_path, env={"QWEN_CODE_SYSTEM_SETTINGS_PATH": str(theirs)}).environment()
    settings = json.loads(Path(env["QWEN_CODE_SYSTEM_SETTINGS_PATH"]).read_text())
    assert (settings["ui"]["theme"], settings["ui"]["hideWindowTitle"], settings["tools"]) == ("Ayu", False, {})
