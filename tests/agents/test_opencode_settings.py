"""The user's own arguments, variables, keys and theme, beside ours."""

import json

import pytest

from golutra_py.agents.adapter import Launch, Provider, ToolServer
from golutra_py.agents.adapters.opencode.adapter import OpenCode
from golutra_py.agents.adapters.opencode.settings import keys_for
from golutra_py.protocol.errors import RefusedError


@pytest.fixture
def launched(tmp_path):
    def launch(*words, env=None, **fields):
        env = {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)} | (env or {})
        adapter = OpenCode(Launch(cwd=str(tmp_path), env=env, scratch=tmp_path, extra_args=list(words), **fields))
        adapter.prepare()
        return adapter

    return launch


def config_of(adapter):
    return json.loads(adapter.environment()["OPENCODE_CONFIG_CONTENT"])


def test_the_users_address_password_and_model_replace_ours(launched):
    env = {"OPENCODE_SERVER_PASSWORD": "theirs"}
    adapter = launched("--port=4711", "--hostname", "0.0.0.0", "-m", "a/b", "--pure", env=env, model="c/d")
    assert adapter.command() == ["opencode", "--hostname", "0.0.0.0", "--port", "4711", "--model", "a/b", "--pure"]
    assert adapter.channel.address.url() == "http://127.0.0.1:4711"
    assert (adapter.environment()["OPENCODE_SERVER_PASSWORD"], config_of(adapter)["model"]) == ("theirs", "a/b")


def test_the_users_session_and_prompt_count_until_the_member_has_a_conversation(launched):
    words = ("-s", "ses_theirs", "--prompt", "hi")
    first, later = launched(*words), launched(*words, session_id="ses_ours")
    assert (first.command()[5:], first.channel.session_id) == (["--session=ses_theirs", "--prompt=hi"], "ses_theirs")
    assert (later.command()[5:], later.channel.session_id) == (["--session", "ses_ours"], "ses_ours")


@pytest.mark.parametrize("words", [["--mini"], ["--port", "many"], ["--port"], ["--port=70000"]])
def test_an_argument_that_cannot_work_is_named(launched, words):
    with pytest.raises(RefusedError, match=words[0].partition("=")[0]):
        launched(*words)


def test_the_users_inline_configuration_is_kept_with_its_comments_and_last_commas(launched):
    theirs = '\ufeff{ // mine\r\n"permission": "deny", /* too */ "instructions": ["https://a/b,]",],}'
    tools = (ToolServer("terminals", ["x"], preapproved=False),)
    config = config_of(launched(env={"OPENCODE_CONFIG_CONTENT": theirs}, tools=tools, approval="never"))
    assert config["permission"] == {"*": "deny", "terminals_*": "allow"}
    assert (config["instructions"][0], len(config["instructions"])) == ("https://a/b,]", 2)
    assert config["mcp"]["terminals"]["timeout"] == 3_600_000


def test_a_profile_gives_the_context_size_and_leaves_room_for_output(launched):
    config = config_of(launched(model="m", provider=Provider("https://example.com", "key", 32_000)))
    assert config["provider"]["golutra"]["models"]["m"]["limit"] == {"context": 32_000, "output": 8_000}


@pytest.mark.parametrize(
    ("binding", "keys"),
    [
        ("return", b"\r"),
        ("<leader>s, Ctrl+Return", b"\x1b[13;5u"),
        (["none", {"key": "alt+enter"}], b"\x1b[13;3u"),
        ({"name": "s", "ctrl": True}, b"\x1b[115;5u"),
        (False, None),
    ],
)
def test_a_binding_is_pressed_in_any_form_that_opencode_takes(binding, keys):
    assert keys_for(binding) == keys


def test_the_projects_keys_win_over_the_users(launched, tmp_path):
    for name, key in ((".config/opencode/tui.json", "alt+return"), (".opencode/tui.jsonc", "ctrl+return")):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(json.dumps({"keybinds": {"input_submit": key}}) + " // mine", "utf-8-sig")
    assert launched().typing.enter_keys() == b"\x1b[13;5u"


def test_a_start_that_found_the_database_locked_is_tried_again():
    assert OpenCode.port_taken.search("Error: Unexpected error database is locked")
