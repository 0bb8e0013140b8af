"""A call's estimate follows its model under any name, and prices each kind of token as what it is."""

import pytest

from golutra_py.agents.adapters.claude.usage import Meter
from golutra_py.agents.adapters.codex.usage import spent_in
from golutra_py.agents.observations import Spent
from golutra_py.members.prices import estimate

SONNET = 0.315  # 100,000 tokens in at $3 a million, and 1,000 out at $15
SONNET_IN_ONE_REGION = 0.3465  # Bedrock adds a tenth


@pytest.mark.parametrize(
    ("model", "cost"),
    [
        ("claude-sonnet-4.5", SONNET),
        ("Claude-Sonnet-4-5[1m]", SONNET),
        ("claude-sonnet-4-5@20250929", SONNET),
        ("vertex_ai/claude-sonnet-4-5@20250929", SONNET),
        ("publishers/anthropic/models/claude-sonnet-4-5", SONNET),
        ("openrouter/anthropic/claude-sonnet-4.5:nitro", SONNET),
        ("anthropic--claude-4.5-sonnet", SONNET),
        ("anthropic/claude-4.5-sonnet-20250929", SONNET),
        ("databricks-claude-sonnet-4-5", SONNET),
        ("global.anthropic.claude-sonnet-4-5-20250929-v1:0", SONNET),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", SONNET_IN_ONE_REGION),
        ("bedrock/converse/eu.anthropic.claude-sonnet-4-5-20250929-v1:0", SONNET_IN_ONE_REGION),
        ("arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-sonnet-4-5-20250929-v1:0", 0.3465),
        ("azure/gpt-5", 0.135),
        ("openai.gpt-5", 0.135),
        ("z-ai/glm-4.6", 0.0622),
        ("@cf/meta/llama-3.1-8b-instruct", 0.029027),
        ("deepseek/deepseek-r1:free", 0),
        ("deepseek-r1:8b", None),
        ("home-made", None),
        ("my.gateway/", None),
    ],
)
def test_a_price_follows_the_model_under_a_gateways_or_a_clouds_name(model, cost):
    assert estimate(Spent("a", model, 100_000, 1000)) == pytest.approx(cost)


@pytest.mark.parametrize(("for_an_hour", "cost"), [(0, 0.39), (100_000, 0.615)])
def test_writing_to_the_cache_costs_more_than_plain_input(for_an_hour, cost):
    usage = {"input_tokens": 0, "output_tokens": 1000, "cache_creation_input_tokens": 100_000}
    usage["cache_creation"] = {"ephemeral_1h_input_tokens": for_an_hour}
    message = {"id": "m", "model": "claude-sonnet-4-5", "usage": usage}
    call, _ = Meter().parse({"type": "assistant", "uuid": "u", "sessionId": "s", "message": message})
    assert estimate(call) == pytest.approx(cost)


def test_writing_to_the_cache_is_plain_input_for_a_model_with_no_price_for_it():
    usage = {"input_tokens": 100_000, "output_tokens": 1000, "cache_write_input_tokens": 60_000}
    call = spent_in({"turn_id": "t", "model": "gpt-5", "usage": usage, "turn_token_usage": {"total_tokens": 1}})
    assert (call.cache_write_tokens, estimate(call)) == (60_000, pytest.approx(0.135))
