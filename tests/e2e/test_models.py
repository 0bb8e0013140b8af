"""Each real CLI lists its models, takes an effort, and works with an endpoint that has no key."""

import json
import re

import pytest

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import Profile
from golutra_py.protocol.requests import ListModels, SaveProfile
from tests.rig import homes
from tests.rig.model_server import ModelServer
from tests.rig.world import AGENT_CLIS

A_MODEL = {
    "claude": "sonnet",
    "codex": "gpt-5.5",
    "gemini": "gemini-2.5-pro",
    "qwen": "mine",
    "opencode": "anthropic/claude-sonnet-4-6",
    "copilot": "gpt-5.5",
    "pi": "scripted/scripted",
}


@pytest.mark.core(cli=["claude"])
@pytest.mark.parametrize("cli", AGENT_CLIS)
def test_a_cli_lists_its_models(world, cli):
    (world.home / ".qwen/settings.json").write_text(json.dumps({"modelProviders": {"openai": [{"id": "mine"}]}}))
    listed = {one.name: one for one in world.call(ListModels(cli=cli))}
    assert A_MODEL[cli] in listed
    if cli in ("claude", "codex", "opencode"):
        assert "high" in listed[A_MODEL[cli]].efforts
    assert world.model.calls == []


def test_an_effort_is_one_that_the_cli_has(world):
    for cli, problem in (("claude", "no reasoning effort off. It has: low"), ("gemini", "no setting for")):
        with pytest.raises(RefusedError, match=problem):
            world.add("ada", cli, effort="off")


def efforts_in(call):
    return set(re.findall(r'"(?:reasoning_)?effort": "(\w+)"', call.body))


@pytest.mark.core(cli=["pi"])
@pytest.mark.parametrize("cli", AGENT_CLIS)
def test_an_endpoint_without_a_key_gets_the_effort_and_none_of_the_users_keys(world, cli):
    with ModelServer() as local:
        local.scripts = world.model.scripts
        endpoint = local.url + ("" if cli in ("claude", "gemini") else "/v1")
        world.call(SaveProfile(profile=Profile(name="local", cli=cli, endpoint=endpoint, model="home-made")))
        effort = "" if cli == "gemini" else "low"
        world.add("ada", cli, profile="local", effort=effort)
        assert world.ask("ada", world.script("One.")).text == "One."
        assert efforts_in(local.calls[-1]) == {effort} - {""}
        assert world.member("ada").context_size is None

        local.pages["/v1/models"] = ({"data": [{"id": "home-made", "context_length": 96_000}]},)
        world.run("member", "set", "ada", "--effort", "")
        assert world.ask("ada", world.script("Two.")).text == "Two."
        assert ("low" in efforts_in(local.calls[-1])) == (cli == "copilot")  # whose conversation keeps it
        assert world.member("ada").context_size == (None if cli == "gemini" else 96_000)
        assert [value for value in local.header_values if homes.KEY in value] == []
        assert world.model.calls == []


@pytest.mark.full
def test_a_members_effort_beats_the_variable_of_claude_code(world):
    world.env["CLAUDE_CODE_EFFORT_LEVEL"] = "high"
    world.add("ada", "claude", effort="low")
    world.ask("ada", world.script("One."))
    assert efforts_in(world.model.calls[-1]) == {"low"}
