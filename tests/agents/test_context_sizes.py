"""A context's size is shown only if somebody knows it, and a CLI is told the true one."""

import json

import pytest

from golutra_py.agents.adapter import Launch, Provider
from golutra_py.agents.adapters.pi.models import described
from golutra_py.agents.catalog import BUILT_IN
from golutra_py.agents.observations import Gauges

UNSIZED, SMALL = Provider("http://127.0.0.1:1", "key"), Provider("http://127.0.0.1:1", "key", 4096)


@pytest.mark.parametrize(
    ("cli", "provider", "model", "reported", "shown"),
    [
        ("claude", None, "claude-haiku-4-5", 200_000, 200_000),
        ("claude", UNSIZED, "claude-haiku-4-5", 200_000, 200_000),
        ("claude", None, "glm-5", 200_000, 0),
        ("claude", SMALL, "glm-5", 200_000, 4096),
        ("codex", None, "gpt-5.5", 258_400, 258_400),
        ("codex", None, "gpt-oss:20b", 258_400, 0),
        ("codex", None, "gpt-oss:20b", 30_400, 30_400),
        ("qwen", UNSIZED, "qwen3-coder", 262_144, 0),
        ("qwen", SMALL, "qwen3-coder", None, 4096),
        ("copilot", None, "gpt-4.1", 128_000, 128_000),
        ("pi", None, "gpt-4o", 128_000, 128_000),
        ("pi", None, "sized", 128_000, 128_000),
        ("pi", None, "unsized", 128_000, 0),
    ],
)
def test_a_size_that_the_cli_only_assumes_is_dropped(tmp_path, cli, provider, model, reported, shown):
    declared = [{"id": "sized", "contextWindow": 128_000}, {"id": "unsized"}]
    (tmp_path / "models.json").write_text(json.dumps({"providers": {"mine": {"models": declared}}}))
    env = {"PI_CODING_AGENT_DIR": str(tmp_path)}
    adapter = BUILT_IN[cli](Launch(cwd=str(tmp_path), env=env, scratch=tmp_path, provider=provider))
    adapter.without_guesses(Gauges(model=model))
    assert adapter.without_guesses(Gauges(context_used=5, context_size=reported)) == Gauges(None, 5, shown)


def test_pi_has_room_for_a_reply_beside_its_margin_in_a_small_context(tmp_path):
    (model,) = described(SMALL, Launch(cwd="", env={}, scratch=tmp_path, model="m"))["models"]
    assert (model["contextWindow"], model["maxTokens"]) == (8192, 2048)
