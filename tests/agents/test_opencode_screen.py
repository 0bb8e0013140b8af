"""OpenCode's screen in the theme `lucent-orng`, which has no backgrounds and a reddish bar, as recorded."""

from dataclasses import replace

import pytest

from golutra_py.agents.adapters.opencode.screen import LAYOUT
from golutra_py.agents.screen.layout import plain_line
from golutra_py.agents.screen.reader import read_screen
from tests.agents import screens
from tests.agents.test_extractor import block, reading, remarks


@pytest.mark.parametrize("case", ["transparent", "transparent-wide"])
def test_a_transparent_theme_shows_an_empty_box_and_the_reply_alone(case):
    assert (reading("opencode", case).idle, reading("opencode", case).draft) == (True, None)
    found = block("opencode", case, prompt="[ann]: do-tool")
    assert (remarks(found), found.ending) == (["Looking.", "Found"], None)


def test_a_summary_is_not_taken_for_a_reply():
    found = block("opencode", "compacting", prompt="[ann]: do-overflow")
    assert (reading("opencode", "compacting").busy, found.prompt, remarks(found)) == (True, "[ann]: do-overflow", [])


@pytest.mark.parametrize(
    ("tip", "asks"),
    [("add API keys for 75+ supported LLM providers", False), ("add an AI provider and start coding", True)],
)
def test_only_the_tip_for_those_with_no_provider_asks_to_sign_in(tip, asks):
    view = screens.load("opencode", "ready")[0]
    lines = [*view.lines[:-3], plain_line(f"   ● Tip Run /connect to {tip}"), *view.lines[-2:]]
    assert bool(read_screen(replace(view, lines=lines), LAYOUT).question) is asks
