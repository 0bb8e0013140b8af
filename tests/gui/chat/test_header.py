"""What the header says of an agent."""

from golutra_py.gui.usage.page import UsagePage
from tests.gui.driving import click, dialog_of, show_chat, until
from tests.gui.usage.spending import limit, show_as_agent


async def test_the_gauges_warn_shorten_and_lead_to_the_usage_page(bare_world, window):
    def shown():
        return [(each.words, each.warns) for each in each_gauge if each.isVisible()]

    gauges = window.chat.header.gauges
    each_gauge = gauges.model, gauges.approval, gauges.context, gauges.limit
    for name in ("ada", "bob"):
        bare_world.add(name, "shell")
    await show_chat(window, "ada")
    assert (shown(), window.commands["change_model"].isEnabled()) == ([], False)
    await show_as_agent(window, "ada", limits=[limit("5h", 79.9, 2), limit("7d", 99, -1)])
    assert shown() == [("Default model", False), ("Default approvals", False)]

    await show_as_agent(window, "ada", model="claude-sonnet-4-5-20250929", context_used=84_000, context_size=200_000)
    await show_as_agent(window, "bob", limits=[limit("5h", 80, 2)])  # on the same subscription
    await until(lambda: shown()[2:] == [("42% of context", False), ("5-hour limit 80%", True)])
    assert gauges.model.words == "claude-sonnet-4-5"
    window.resize(800, 560)
    await until(lambda: window.width() == 800 and gauges.limit.geometry().right() < gauges.width() < 500)
    assert gauges.context.words == "42%"
    click(gauges.limit)
    (await dialog_of(UsagePage)).reject()
