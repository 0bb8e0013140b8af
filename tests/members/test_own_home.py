"""A profile with a configuration home of its own."""

from pathlib import Path

import pytest

from golutra_py.agents import catalog
from golutra_py.members.profiles import without_credentials
from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Profile


@pytest.fixture
def claude(monkeypatch):
    monkeypatch.setattr(catalog.adapter_for("claude"), "home_variable", "CLAUDE_CONFIG_DIR")


async def environment_of(office, name, profile):
    env = {"ANTHROPIC_API_KEY": "first", "CLAUDE_CONFIG_DIR": "/first", "EDITOR": "vi"}
    request = requests.AddMember(workspace_id=office.workspace_id, name=name, cli="claude", profile=profile, env=env)
    await office.call(request)
    return (await office.until(lambda: office.runner(name).launches))[0].env


async def test_its_members_share_an_empty_private_folder_and_get_no_key_of_the_first_account(office, claude):
    await office.call(requests.SaveProfile(profile=Profile(name="Work", cli="claude", own_home=True)))
    ada, bob, cy = [await environment_of(office, *each) for each in (("ada", "work"), ("bob", "WORK"), ("cy", ""))]
    home = Path(ada["CLAUDE_CONFIG_DIR"])
    assert (bob["CLAUDE_CONFIG_DIR"], list(home.iterdir()), home.stat().st_mode & 0o777) == (str(home), [], 0o700)
    assert ("ANTHROPIC_API_KEY" in ada, ada["EDITOR"]) == (False, "vi")
    assert (cy["ANTHROPIC_API_KEY"], cy["CLAUDE_CONFIG_DIR"]) == ("first", "/first")


async def test_a_key_that_the_profile_names_still_reaches_the_cli(office, claude):
    profile = Profile(name="work", cli="claude", own_home=True, key_variable="ANTHROPIC_API_KEY")
    await office.call(requests.SaveProfile(profile=profile))
    await environment_of(office, "ada", "work")
    assert office.runner("ada").launches[0].provider.key == "first"


async def test_a_cli_whose_home_cannot_be_moved_is_refused(office):
    with pytest.raises(RefusedError, match="cannot be given another configuration home"):
        await office.call(requests.SaveProfile(profile=Profile(name="work", cli="openclaw", own_home=True)))


async def test_a_new_profile_does_not_get_the_sign_in_of_a_deleted_one_but_an_edited_one_keeps_its_own(office, claude):
    save = requests.SaveProfile(profile=Profile(name="work", cli="claude", own_home=True))
    await office.call(save)
    home = Path((await environment_of(office, "ada", "work"))["CLAUDE_CONFIG_DIR"])
    (home / "sign-in").touch()
    await office.call(save)
    assert (home / "sign-in").exists()
    await office.control("ada", "remove")
    await office.call(requests.DeleteProfile(name="work"))
    await office.call(save)
    assert list(Path((await environment_of(office, "bob", "work"))["CLAUDE_CONFIG_DIR"]).iterdir()) == []
    assert len(list(home.parent.glob("work~deleted-*/sign-in"))) == 1


@pytest.mark.parametrize(
    ("cli", "keys"),
    [
        ("claude", "CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CODE_OAUTH_REFRESH_TOKEN ANTHROPIC_PROFILE"),
        ("codex", "CODEX_ACCESS_TOKEN CODEX_API_KEY"),
        ("gemini", "GEMINI_API_KEY GOOGLE_CLOUD_ACCESS_TOKEN"),
        ("qwen", "DASHSCOPE_API_KEY"),
        ("opencode", "ANTHROPIC_API_KEY OPENCODE_AUTH_CONTENT"),
        ("copilot", "GH_TOKEN GITHUB_TOKEN COPILOT_GITHUB_TOKEN"),
        ("pi", "OPENROUTER_API_KEY"),
    ],
)
def test_no_variable_of_the_first_account_beats_the_profiles_sign_in(cli, keys):
    env = dict.fromkeys([*keys.split(), "NPM_TOKEN"], "first")
    assert list(without_credentials(Profile(name="work", cli=cli, own_home=True), env)) == ["NPM_TOKEN"]
