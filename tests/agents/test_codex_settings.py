"""What Codex is started with, given the user's own settings and flags."""

import tomllib

import pytest

from golutra_py.agents.adapter import Launch, ToolServer
from golutra_py.agents.adapters.codex.adapter import Codex

TOOLS = (ToolServer("team", ["ours", "team"], True), ToolServer("terminal", ["ours", "terminal"], False))


@pytest.fixture
def launch(tmp_path):
    def codex(*arguments, config="", **fields):
        (tmp_path / "config.toml").write_text(config, "utf-8-sig", newline="\r\n")
        env = {"CODEX_HOME": str(tmp_path)}
        return Codex(
            Launch(cwd=str(tmp_path), env=env, scratch=tmp_path, extra_args=[*arguments], tools=TOOLS, **fields)
        )

    return codex


def settings(codex):
    """Parse the `-c` flags together, which fails if two of them set one table."""
    words = codex.command()
    return tomllib.loads("\n".join(words[at + 1] for at, word in enumerate(words) if word == "-c"))


def test_never_may_write_only_what_a_commit_needs_and_what_the_user_has_opened(launch, tmp_path):
    objects, pointer = tmp_path / "objects", tmp_path / "commondir"
    config = '[sandbox_workspace_write]\nwritable_roots = ["/cache"]\nexclude_slash_tmp = true\n'
    codex = launch(config=config, approval="never", commit_folders=(objects,), git_settings=(pointer,))
    assert settings(codex)["permissions"]["golutra"] == {
        "extends": ":workspace",
        "filesystem": {"/cache": "write", str(objects): "write", ":slash_tmp": "read", str(pointer): "read"},
        "network": {"enabled": False},
    }
    assert "--sandbox" not in codex.command()


def test_the_users_own_sandbox_flag_is_not_widened(launch, tmp_path):
    codex = launch("-s", "read-only", approval="never", commit_folders=(tmp_path,))
    assert ("permissions" in settings(codex), "--sandbox" in codex.command()) == (False, False)


@pytest.mark.parametrize(
    ("approval", "arguments", "mode"),
    [("never", (), "approve"), ("never", ("-a", "on-request"), "prompt"), ("edits", (), "prompt")],
)
def test_our_terminal_runs_unasked_only_where_nobody_can_be_asked(launch, approval, arguments, mode):
    server = settings(launch(*arguments, approval=approval))["mcp_servers"]["terminal"]
    assert (server["default_tools_approval_mode"], server["tool_timeout_sec"]) == (mode, 86_400)


def test_the_users_hooks_servers_and_flags_are_joined_with_ours(launch):
    hooks = 'hooks.SessionStart=[{hooks=[{type="command",command="theirs"}]}]'
    codex = launch("-c", hooks, "--config=mcp_servers.theirs.command=x", "--no-daemon", "-mbig", model="small")
    both = settings(codex)
    assert set(both["mcp_servers"]) == {"team", "terminal", "theirs"}
    assert [hook["hooks"][0]["command"] for hook in both["hooks"]["SessionStart"]] == [
        "theirs",
        codex.record.hook_command(),
    ]
    assert (codex.command().count("--no-daemon"), "small" in codex.command()) == (1, False)


def test_a_rebound_enter_gets_a_key_beside_the_users(launch):
    codex = launch(config='[tui]\nraw_output_mode = true\n[tui.keymap]\ncomposer.submit = "ctrl-s"\n')
    assert settings(codex)["tui"] == {"keymap": {"composer": {"submit": ["ctrl-s", "f24"]}}, "raw_output_mode": False}
    assert (codex.typing.enter_keys(), launch().typing.enter_keys()) == (b"\x1b[57387u", b"\r")
