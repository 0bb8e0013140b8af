"""Claude Code's command line and keys, under the user's arguments and keybindings."""

import json
from pathlib import Path

import pytest

from golutra_py.agents.adapter import Launch, Provider
from golutra_py.agents.adapters.claude.adapter import Claude
from golutra_py.protocol.errors import RefusedError

QUEUE_SUBMIT = b"\x1b[120;5u\x1b[13;1u"


def claude(folder, *arguments, **options):
    env = {"CLAUDE_CONFIG_DIR": str(folder)}
    adapter = Claude(Launch(cwd=str(folder), env=env, scratch=folder, extra_args=list(arguments), **options))
    adapter.prepare()
    return adapter


def value(command, flag):
    assert command.count(flag) == 1
    return command[command.index(flag) + 1]


def bind(folder, bindings, context="Chat"):
    text = json.dumps({"bindings": [{"context": context, "bindings": bindings}]}, indent=1)
    (folder / "keybindings.json").write_text(text, "utf-8-sig", newline="\r\n")


@pytest.mark.parametrize("form", ["inline", "joined", "file"])
def test_the_users_settings_are_merged_with_ours(tmp_path, form):
    own = {
        "hooks": {"SessionStart": [{"hooks": []}]},
        "env": {"MINE": "1", "ANTHROPIC_BASE_URL": "mine"},
        "verbose": True,
    }
    text = json.dumps(own, indent=1)
    (tmp_path / "mine.json").write_text(text, "utf-8-sig", newline="\r\n")
    arguments = {"inline": ["--settings", text], "joined": [f"--settings={text}"], "file": ["--settings", "mine.json"]}
    command = claude(tmp_path, *arguments[form], provider=Provider("north", "key")).command()
    settings = json.loads(Path(value(command, "--settings")).read_bytes())
    assert [len(entry["hooks"]) for entry in settings["hooks"]["SessionStart"]] == [0, 1]
    assert (settings["env"]["MINE"], settings["env"]["ANTHROPIC_BASE_URL"], settings["verbose"]) == ("1", "north", True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--settings", "gone.json"], "gone.json"),
        (["--settings", "{oops"], "not valid JSON"),
        (["--settings"], "a value"),
    ],
)
def test_settings_that_cannot_be_read_are_named(tmp_path, arguments, cause):
    with pytest.raises(RefusedError, match=cause):
        claude(tmp_path, *arguments).command()


def test_the_users_instructions_follow_ours(tmp_path):
    (tmp_path / "more.md").write_text("Third.")
    arguments = ["--append-system-prompt", "Second.", "--append-system-prompt-file=more.md", "--verbose"]
    command = claude(tmp_path, *arguments, introduction="First.").command()
    assert value(command, "--append-system-prompt") == "First.\n\nSecond.\n\nThird."
    assert command[-1] == "--verbose"


@pytest.mark.parametrize("arguments", [["--resume", "old"], ["-r", "old", "--fork-session"], ["-c"], ["--resume"]])
def test_the_users_conversation_counts_until_the_member_has_its_own(tmp_path, arguments):
    first = claude(tmp_path, *arguments).command()
    assert first[-len(arguments) :] == arguments
    assert "--session-id" not in first
    assert claude(tmp_path, *arguments, session_id="own").command() == [*first[: -len(arguments)], "--resume", "own"]


@pytest.mark.parametrize(
    ("bindings", "keys"),
    [
        ({"ctrl+e": "chat:externalEditor"}, b"\r"),
        ({"enter": "chat:newline", "ctrl+enter": "chat:submit"}, QUEUE_SUBMIT),
        ({"Return": None}, QUEUE_SUBMIT),
        ({"enter enter": "chat:submit"}, QUEUE_SUBMIT),
        ({"enter": None, "Control+X Enter": None, "f5": "chat:submit", "meta+enter": "chat:submit"}, b"\x1b[13;3u"),
        ({"enter": None, "ctrl+x enter": None, "ctl+s": "chat:submit"}, b""),
    ],
)
def test_a_message_is_submitted_with_a_key_that_is_bound_to_that(tmp_path, bindings, keys):
    bind(tmp_path, bindings)
    adapter = claude(tmp_path)
    assert adapter.typing.enter_keys() == keys
    named = Claude.unsupported_settings(adapter.launch.env, str(tmp_path))
    assert ["keybindings.json" in setting for setting in named] == ([] if keys else [True])


def test_bindings_for_elsewhere_and_broken_files_change_nothing(tmp_path):
    bind(tmp_path, {"enter": None}, context="Select")
    assert claude(tmp_path).typing.enter_keys() == b"\r"
    (tmp_path / "keybindings.json").write_text("[oops")
    assert claude(tmp_path).typing.enter_keys() == b"\r"


def test_unbound_keys_are_not_relied_on_to_stop_it(tmp_path):
    bind(tmp_path, {"escape": None, "ctrl+x ctrl+k": None})
    assert (claude(tmp_path).typing.interrupt_keys(), claude(tmp_path).typing.stop_background_keys()) == (b"\x03", b"")
