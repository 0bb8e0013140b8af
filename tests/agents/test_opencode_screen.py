"""OpenCode's screen in the theme `lucent-orng`, which has no backgrounds and a reddish bar, as recorded."""

import pytest

from tests.agents.test_extractor import block, reading, remarks


@pytest.mark.parametrize("case", ["transparent", "transparent-wide"])
def test_a_transparent_theme_shows_an_empty_box_and_the_reply_alone(case):
    assert (reading("opencode", case).idle, reading("opencode", case).draft) == (True, None)
    found = block("opencode", case, prompt="[ann]: do-tool")
    assert (remarks(found), found.ending) == (["Looking.", "Found"], None)


def test_a_summary_is_not_taken_for_a_reply():
    found = block("opencode", "compacting", prompt="[ann]: do-overflow")
    assert (reading("opencode", "compacting").busy, found.prompt, remarks(found)) == (True, "[ann]: do-overflow", [])
