"""What is read from a provider's refusal: when its limit resets, and that it is a rate limit."""

from datetime import datetime

import pytest

from golutra_py.agents.adapters.kit.resets import reset_named
from golutra_py.agents.observations import retry_code

NOW = 1_800_000_000  # 2027-01-15 08:00 UTC


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ('429: {"type":"usage_limit_reached","resets_at": 1800000500}', 500),
        ("The quota will reset at 01-15 17:00:00 UTC+8.", 3600),
        ("You have hit your ChatGPT usage limit (plus plan). Try again in ~42 min.", 43 * 60),
        ("Please wait for your limit to reset in 2 hours 5 minutes or switch to auto model.", 126 * 60),
        ("Try again in 1 day, 2 hours and 30 seconds", 93630),
        ("Please try again in 6m20.5s.", 380.5),
        ("Please retry in 500ms", 0.5),
        ("Server requested 7200s retry delay (max: 60s). Quota exceeded", 7200),
    ],
)
def test_a_time_or_a_wait_gives_the_reset(words, seconds):
    assert reset_named(words, NOW) == NOW + seconds


def test_a_date_in_words_is_this_machines():
    words = "Please wait for your limit to reset on January 18, 2027 at 12:30 PM or switch to auto model."
    assert reset_named(words, NOW) == datetime(2027, 1, 18, 12, 31).timestamp()


@pytest.mark.parametrize(
    "words",
    ["No quota left", "Try again in a moment", "Try again in 2 months", "reset on February 31, 2027 at 1:00 AM"],
)
def test_other_words_give_none(words):
    assert reset_named(words, NOW) is None


@pytest.mark.parametrize("words", ["429 slow down · attempt 3/10", "HTTP 429", "Reconnecting 1/5: status: 429"])
def test_a_bare_429_is_called_a_rate_limit(words):
    assert retry_code(words).detail == f"Rate limit: {words}"


@pytest.mark.parametrize("words", ["API error · attempt 1/10", "503 request 429 failed", "429 Rate limit reached"])
def test_other_reasons_stay_as_they_are(words):
    assert retry_code(words).detail == words
