"""`usage`, `member set`, `send --now`, `send --check` and `approval answer --text`, as scripts use them."""

import json

import pytest

from tests.rig.world import ASKS_PERMISSION


def test_check_fails_unless_all_was_answered_and_unknown_usage_is_null(bare_world):
    assert bare_world.json("usage") == []
    bare_world.add("sh", "shell")
    answered = bare_world.json("send", "sh", "echo hi", "--now", "--wait", "--check")
    assert [("\nhi\n" in reply["text"], reply["usage"]) for reply in answered["replies"]] == [(True, None)]
    bare_world.run("member", "dnd", "sh", "on")
    for to, states in (("sh", ["skipped"]), ("#general", [])):
        result = bare_world.run("--json", "send", to, "echo hi", "--wait", "--check", check=False)
        deliveries = json.loads(result.stdout)["message"]["deliveries"]
        assert (result.returncode, [one["state"] for one in deliveries]) == (1, states)
    assert "--check needs --wait" in bare_world.run("send", "sh", "true", "--check", check=False).stderr
    assert "no approval mode" in bare_world.run("member", "set", "sh", "--approval", "never", check=False).stderr
    unknown = "model", "input_tokens", "output_tokens", "cached_tokens", "cost", "context_used", "context_size"
    assert bare_world.json("usage") == [{"member": "sh", **dict.fromkeys(unknown), "known_cost": None, "limits": []}]
    assert bare_world.run("usage").stdout.splitlines()[1].split() == ["sh", *"------"]


@pytest.mark.full
def test_a_script_refuses_with_a_reason_steers_and_changes_the_model(world):
    def told(words):
        return [call for call in world.model.calls if words in call.body]

    world.add("ada", "claude", *ASKS_PERMISSION["claude"])
    world.run("send", "ada", world.script({"shell": "touch made"}, "Left alone."))
    (question,) = world.until(lambda: [one for one in world.json("approval", "list") if one["id"]])
    refusal = [option["effect"] for option in question["options"]].index("refuse") + 1
    assert world.json("approval", "answer", question["id"], refusal, "--text", "Not on Fridays")["member"] == "ada"
    world.until(lambda: told("Not on Fridays"))
    world.until_status("ada", "online")
    assert not (world.project / "made").exists()

    first = world.send("ada", key := world.script({"shell": "sleep 8"}, "Slept."))
    world.until(lambda: told(key))
    world.run("send", "ada", "Use tabs", "--now", "--wait", "--check")
    assert told("Use tabs") and world.delivery(first).state.settled

    assert world.json("member", "set", "ada", "--model", "claude-haiku-4-5")["model"] == "claude-haiku-4-5"
    world.run("send", "ada", key := world.script("Back."), "--wait", "--check")
    assert "Not on Fridays" in told(key)[0].body
    assert json.loads(told(key)[0].body)["model"].startswith("claude-haiku-4-5")
