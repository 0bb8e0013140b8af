"""The terminal panel after the window was closed and opened again."""

from tests.gui.driving import close_window, member_named, until


async def test_the_tabs_are_back_and_can_be_seen(bare_world, windows, window):
    for name in ("ada", "bob"):
        bare_world.add(name, "shell")
        window.work_area.open_terminal((await until(lambda name=name: member_named(window, name))).id)
    await close_window(window)
    window = await windows(bare_world)
    tabs = window.work_area.panel.header.tabs
    assert ([tabs.tabText(0), tabs.tabText(1)], tabs.currentIndex()) == (["ada", "bob"], 1)
    await until(lambda: tabs.visibleRegion().boundingRect().contains(tabs.tabRect(1)), 10)

    window.work_area.hide_terminal()
    await close_window(window)
    area = (await windows(bare_world)).work_area
    assert (area.terminal_shown, len(area.panel.header.tab_keys)) == (False, 2)
