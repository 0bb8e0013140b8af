"""The page's script, in real Chromium. The members are scripted runners."""

import re

import pytest
from playwright.async_api import expect

from golutra_py.agents.observations import Answer
from golutra_py.protocol.phone import PairPhone, RevokeDevice
from tests.phone.device import ask
from tests.rig.browser import pair, phone_browser, press
from tests.rig.scripted_runner import READY

pytestmark = pytest.mark.slow

# Presses a button in the very moment in which the card above it goes.
PRESS_AS_IT_MOVES = """key => {
    window.pressed = new Promise(resolve => new MutationObserver((_, observer) => {
        if (document.getElementById(key)) return;
        observer.disconnect();
        document.querySelector("button.primary").click();
        resolve(document.querySelector("[aria-busy]") !== null);
    }).observe(document.getElementById("main"), {childList: true}));
}"""


@pytest.fixture
async def page(office, tmp_path):
    async with phone_browser(tmp_path / "browser") as page:
        await pair(page, (await office.call(PairPhone())).url)
        yield page


async def test_an_update_keeps_typed_words_and_a_moved_button_takes_no_press(office, page):
    ada, bob = await office.add("ada"), await office.add("bob")
    first = await ask(office, "ada", "ls")
    await ask(office, "bob", "rm -r build")
    reason = page.locator(".card", has_text="rm -r build").get_by_role("textbox")
    await reason.fill("Not th")
    await page.evaluate(PRESS_AS_IT_MOVES, first.key)
    ada.set_state(READY)
    assert await page.evaluate("window.pressed") is False
    await page.keyboard.type("at one")
    await press(page, "Refuse")
    assert await office.until(lambda: bob.given) == [Answer((2,), "Not that one")]

    await page.get_by_text("Yes, and do not ask again").tap()
    assert len(bob.given) == 1
    await press(page, "Yes, I am sure")
    await office.until(lambda: bob.given[1:] == [Answer((1,), "")])


async def test_the_page_catches_up_after_it_was_offline_or_frozen_or_the_engine_was_away(office, page):
    await office.add("ada", lambda prompt: f"Heard {prompt.split()[-1]}")
    await page.get_by_role("link", name="Team").tap()
    async with page.expect_response(re.compile("/live.*chat-")):
        await page.get_by_role("link", name="ada").tap()
    composer = page.get_by_role("textbox")
    await composer.fill("draft")

    await page.context.set_offline(True)
    await office.send("ada", "one")
    await expect(page.get_by_text("No connection")).to_be_visible()
    await press(page, "Send")
    await expect(page.get_by_role("alert")).to_contain_text("No answer came")
    await page.context.set_offline(False)
    await expect(page.get_by_text("Heard one")).to_be_visible()
    await expect(page.get_by_text("No connection")).to_be_hidden()

    debugger = await page.context.new_cdp_session(page)
    await debugger.send("Page.setWebLifecycleState", {"state": "frozen"})
    await office.send("ada", "two")
    await debugger.send("Page.setWebLifecycleState", {"state": "active"})
    await expect(page.get_by_text("Heard two")).to_be_visible()

    await office.close()
    await expect(page.get_by_text("No connection")).to_be_visible()
    office.open()
    await office.send("ada", "three")
    await expect(page.get_by_text("three")).to_be_visible()

    await expect(composer).to_have_value("draft")
    await press(page, "Send")
    await expect(composer).to_have_value("")
    assert [one.text for one in office.history("ada")].count("draft") == 1
    await office.until(lambda: office.conversation("ada").unread == 0)

    await office.call(PairPhone())
    await office.call(RevokeDevice(name="phone"))
    await expect(page.get_by_text("This device is not paired.")).to_be_visible()
    assert "Heard" not in await page.content()
