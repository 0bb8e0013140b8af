"""The files in docs/examples, each on its real CLI. Codex's is in test_unusual_set_ups.py."""

import json
import os

import pytest

from tests.rig.world import ROOT

pytestmark = pytest.mark.full

SENTENCE = "This sentence is long enough that it is wrapped at the right edge of the terminal. " * 2 + "End."


def set_up_aider(world):
    """It would ask about an unknown model and a folder without git, and look the model up on the web."""
    settings = {
        "model": "openai/scripted",
        "git": False,
        "analytics": False,
        "openai-api-base": f"{world.model.url}/v1",
    }
    (world.home / ".aider.conf.yml").write_text(json.dumps(settings))
    model = {"max_input_tokens": 100_000, "litellm_provider": "openai", "mode": "chat"}
    (world.home / ".aider.model.metadata.json").write_text(json.dumps({"openai/scripted": model}))
    world.env["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    world.env["PATH"] += f"{os.pathsep}{ROOT / '.tools/aider/bin'}"


def script(world, text):
    """Aider offers the model no tools, which makes each of its requests a side request, with all earlier keys."""
    step = {"wait": 1, "text": text}
    key = world.script(step)
    world.model.side_steps = {key: step}
    return key


@pytest.mark.parametrize(("name", "resumes"), [("pi", True), ("copilot", True), ("aider", False)])
def test_an_example_passes_its_trial_and_takes_two_turns(world, name, resumes):
    if name == "aider":
        set_up_aider(world)
    file = ROOT / f"docs/examples/{name}.toml"
    key = script(world, "Tried.")
    trial = world.json("member", "try", file, "--message", f"please {key}")
    assert (trial["problem"], trial["echo"], trial["reply"]) == (None, f"[ann]: please {key}", "Tried.")

    world.run("member", "add", "ada", "--cli", file)
    first = script(world, f"Found **this**:\n\n> quoted\n\n{SENTENCE}")
    words = world.ask("ada", f"first\n{first}").text.split()
    assert [word for word in words if word not in "│▌"] == f"Found this: quoted {SENTENCE}".split()
    if resumes:
        world.control("ada", "restart")
    assert world.ask("ada", script(world, "Second.")).text == "Second."
    last_request = world.model.calls[-1].body if resumes else world.model.side_bodies[-1]
    assert (first in last_request, last_request.count("You are ada")) == (True, 1)
